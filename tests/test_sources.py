"""Extraction of etymologies from each dictionary format."""

import gzip
import json

import pytest
from conftest import (
    CASES,
    ROOT,
    get_active_directory,
    get_shared_path,
    read_csv,
    run_roboborrow,
    write_csv,
)

import lexibank_roboborrow as rb
from lexibank_roboborrow.lexicon.lexicon_builder import list_cited_bases
from lexibank_roboborrow.sources.dictionary import ANCESTOR, CONFLICT, TWO_WAY

ETYMOLOGY_CHAINS = """\
French|école|inherited_from|Old French|escole
French|école|borrowed_from|Latin|schola
French|nuit|inherited_from|Old French|nuit
French|nuit|inherited_from|Latin|noctem
Romanian|direct|borrowed_from|French|direct
Romanian|direct|borrowed_from|Latin|dīrēctus
Spanish|jamón|borrowed_from|Old French|jambon
Spanish|jamón|derived_from|Late Latin|gamba
Italian|plebe|learned_borrowing_from|Late Latin|plēbem
Italian|Roma|inherited_from|Latin|Rōma
Italian|-ale|inherited_from|Latin|-ālis
German|Piano|borrowed_from|Italian|piano
German|Piano|derived_from|Latin|plānus
"""


def collect_etymology_tuples(extract):
    return {
        (
            etymology.word,
            etymology.relation,
            etymology.source_stage or etymology.source_language,
            etymology.source_word,
        )
        for etymology in extract.etymologies
    }


@pytest.mark.parametrize("layout", ["upstream", "flattened"])
def test_etymology_db_chains_resolve_to_relation_and_source(tmp_path, layout):
    header = ["lang", "term", "reltype", "related_lang", "related_term"]
    rows = [
        dict(zip(header, line.split("|"), strict=True)) for line in ETYMOLOGY_CHAINS.splitlines()
    ]
    path = write_csv(
        tmp_path / "db.csv", [{"term_id": "x", **row, "group_tag": ""} for row in rows]
    )
    if layout == "flattened":
        path.write_bytes(gzip.compress(path.read_bytes().replace(b",", b"\t")))
    extract = rb.extract("etymology-db", path)
    assert collect_etymology_tuples(extract) == {
        ("école", "borrowed", "la", "schola"),
        ("nuit", "inherited", "la", "noctem"),
        ("direct", "borrowed", "fr", "direct"),
        ("direct", "borrowed", "la", "dīrēctus"),
        ("jamón", "borrowed", "Old French", "jambon"),
        ("plebe", "learned", "Late Latin", "plēbem"),
    }
    assert extract.exclusions == {"word: proper name": 1, "word: affix": 1}
    assert extract.witnesses == {("it", "piano", "German", "Piano")}, "only the direct source"


@pytest.mark.slow
def test_committed_etymologies_match_corpus_extract():
    extract = rb.extract("etymology-db", get_shared_path("corpus/etymology-db.tsv.gz"))
    committed_rows = read_csv(ROOT / "raw/wiktionary/etymologies.csv")
    rows = extract.build_tables()["etymologies.csv"].rows
    assert set(rows) ^ {tuple(row.values()) for row in committed_rows} == set()


def build_wiktextract_line(word, language_code, *templates, **extra_fields):
    template_records = [
        {
            "name": name,
            "args": {
                str(position): value for position, value in enumerate([language_code, *values], 1)
            },
        }
        for name, *values in templates
    ]
    return json.dumps(
        {
            "word": word,
            "lang": language_code,
            "lang_code": language_code,
            "etymology_templates": template_records,
            **extra_fields,
        }
    )


def test_wiktextract_parses_etymology_templates(tmp_path):
    lines = [
        build_wiktextract_line("candidato", "pt", ("ety", ":lbor", "la:candidātus<id:x>")),
        '{"title": "x", "redirect": "y"}',
        build_wiktextract_line("gamba", "it", ("inh+", "LL.", "gamba"), ("inh", "LL.", "gamba")),
        build_wiktextract_line(
            "oreja", "es", ("inh", "la-vul", "-"), ("inh", "la-lat", "", "auricula")
        ),
        build_wiktextract_line(
            "siglo", "es", ("slbor", "la", "saeculum"), senses=[{"glosses": ["century"]}]
        ),
        build_wiktextract_line("vela", "es", ("inh", "la", "vēla"), etymology_number=1),
        build_wiktextract_line("vela", "es", ("ubor", "it", "vela"), etymology_number=2),
        build_wiktextract_line("golo", "pt", ("ety", ":bor", "en:goal<ety:bor<fr:gaule>>")),
        build_wiktextract_line("école", "fr", ("etymon", ":inh", "fro:escole<ety:bor<la:schola>>")),
        build_wiktextract_line("perro", "es", ("cog", "la", "canis")),
    ]
    (tmp_path / "dump.jsonl").write_text("\n".join(lines))
    extract = rb.extract("wiktextract", tmp_path / "dump.jsonl")
    assert collect_etymology_tuples(extract) == {
        ("candidato", "learned", "la", "candidātus"),
        ("gamba", "inherited", "Late Latin", "gamba"),
        ("oreja", "inherited", "Late Latin", "auricula"),
        ("siglo", "semi-learned", "la", "saeculum"),
        ("vela", "inherited", "la", "vēla"),
        ("vela", "unadapted", "it", "vela"),
        ("golo", "borrowed", "english", "goal"),
        ("école", "borrowed", "la", "schola"),
    }
    homographs = [entry.homograph for entry in extract.etymologies if entry.word == "vela"]
    assert homographs == ["1", "2"]
    assert [entry.gloss for entry in extract.etymologies if entry.word == "siglo"] == ["century"]


def test_wiktextract_parses_real_sample():
    etymologies = collect_etymology_tuples(
        rb.extract("wiktextract", get_shared_path("samples/wiktextract-2023.jsonl"))
    )
    assert {("lup", "inherited", "la", "lupus"), ("credo", "learned", "la", "credō")} <= etymologies


def write_dex_dump(path, *definitions):
    body = "".join(
        f"<Definition><SourceId>{source_id}</SourceId><Text>{text}</Text></Definition>"
        for source_id, text in definitions
    )
    path.write_text(f"<Definitions>{body}</Definitions>", "utf-8")
    return path


def test_dex_distinguishes_inherited_from_borrowed(tmp_path):
    path = write_dex_dump(
        tmp_path / "dex.xml",
        (1, "@FOC^1,@ $focuri,$ #s. n.# Un text de probă. - #Lat.# @focus.@"),
        (1, "@D'EMN, -Ă,@ $demni,$ #adj.# Un text de probă. - Din #lat.# @dignus.@"),
        (1, "@CALITÁTE,@ #s. f.# Un text. - Din #fr.# @qualité,@ #lat.# @qualitas, -atis.@"),
        (5, "@LUP,@ #s. m.# Din alt dicționar. - #Lat.# @lupus.@"),
        (27, "@APĂ,@ $ape,$ #s. f...."),
    )
    result = run_roboborrow("extract dex", path)
    assert [(row["word"], row["relation"], row["source_word"]) for row in result.rows] == [
        ("calitate", "borrowed", "qualité"),
        ("calitate", "borrowed", "qualitas"),
        ("demn", "borrowed", "dignus"),
        ("foc", "inherited", "focus"),
    ]
    assert "DEX '09 is cut to 20 characters" in result.log


def test_extract_table_writes_raw_source_with_citation(small_dataset, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("Lemma;Lang;From;FromLang\ncompleànno;Italian;cumpleaños;spa\n", "utf-8")
    command_line = "extract table --column word=Lemma --column etymon=From"
    assert "--column" in run_roboborrow(command_line, path).log
    command_line += " --column source_language=FromLang --raw --name mine"
    assert "--citation" in run_roboborrow(command_line, path).log
    command_line += " --citation 'A private list'"
    assert run_roboborrow(command_line, path).status == 0
    assert "borrowed from Spanish cumpleaños" in rb.explain("it:compleanno").dictionary
    (small_dataset / "raw/mine/notes.txt").write_text("mine")
    assert run_roboborrow(command_line, path, "--overwrite").status == 0
    assert (small_dataset / "raw/mine/notes.txt").read_text() == "mine"
    assert "A private list" in (small_dataset / "raw/mine/source.bib").read_text()


def test_conflicting_statements_are_excluded_from_training():
    dictionary = get_active_directory().dictionary
    excluded_words = {
        statement.word
        for statement in dictionary.statements
        if statement.exclusion_reason in (CONFLICT, TWO_WAY)
    }
    reasons = {statement.exclusion_reason for statement in dictionary.statements}
    assert reasons >= {CONFLICT, TWO_WAY}
    assert not excluded_words & {statement.word for statement in dictionary.list_distinct(ANCESTOR)}


def test_corrections_override_dictionary_statements(small_dataset):
    with (small_dataset / "etc/corrections.csv").open("a", encoding="utf-8") as stream:
        stream.write("French,nuit,Latin,,learned,a test\nes,noche,la,,none,\n")
    statements_by_word = get_active_directory().dictionary.statements_by_word
    assert [statement.label for statement in statements_by_word["fr", "nuit"]] == ["borrowed"]
    assert not statements_by_word.get(("es", "noche"))


def test_table_without_relation_column_infers_no_inheritance(tmp_path):
    rows = "notte,it,noctem,lat.\nfútbol,es,football,English\n"
    rows += "fijo,Ladino,filius,Latin\nbagaj,ro,bagage,fr."
    (tmp_path / "t.csv").write_text(f"word,language,etymon,source_language\n{rows}", "utf-8")
    extract = rb.extract("table", tmp_path / "t.csv")
    assert {etymology.word: etymology.relation for etymology in extract.etymologies} == {
        "notte": "derived",
        "fijo": "derived",
        "bagaj": "borrowed",
        "fútbol": "borrowed",
    }


FORMATS_BY_PREFIX = {"dex": "dex", "etydb": "etymology-db", "table": "table", "wikt": "wiktextract"}


def extract_case(name):
    return rb.extract(
        FORMATS_BY_PREFIX[name.split("-")[0]], next(CASES.glob(f"dictionaries/{name}.*"))
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("etydb-affix-group", "assez inherited la ad + satis|horchata borrowed ca orxata"),
        ("wikt-tree-only", "hacer inherited la facere"),
        ("wikt-tree-plus-prose", "chefe borrowed fr chef|hoja inherited la folia"),
        ("wikt-codes", "tamal borrowed es tamal|poutine borrowed fr poutine"),
        ("wikt-codes", "paella borrowed ca paella|samba borrowed pt samba"),
        ("wikt-codes", "album borrowed german album|album borrowed fr album"),
        ("wikt-abor", "flirtear adapted fr flirter|xa derived fr xa"),
        ("dex-markup", "fapt inherited la factum|casă inherited la casa|bleu unadapted fr bleu"),
        ("table-variants", "artista borrowed it artista|cânta inherited la cantare"),
        ("table-caps", "lait inherited la lactem"),
    ],
)
def test_extract_parses_format_specific_markup(name, expected):
    etymologies = collect_etymology_tuples(extract_case(name))
    assert {" ".join(fields) for fields in etymologies} >= set(expected.split("|"))


def test_extract_flags_doubt_and_ignores_null_markers_and_affixes():
    etymologies = extract_case("wikt-uncertain").etymologies
    assert [etymology.word for etymology in etymologies if not etymology.doubt] == ["notte"]
    etymologies = extract_case("table-null").etymologies
    assert {etymology.source_word for etymology in etymologies} == {"", "nox"}
    formations = [formation.to_etymology() for formation in extract_case("wikt-witness").formations]
    assert {
        base
        for etymology in formations
        for base in list_cited_bases(etymology.word, etymology.source_word)
    } == {"hacer", "lave"}
    assert len(extract_case("dex-markup").etymologies) == 8


def test_extract_accepts_custom_language_and_ancestor(tmp_path):
    lines = [
        build_wiktextract_line("night", "en", ("inh", "enm", "night"), ("inh", "ang", "niht")),
        build_wiktextract_line("sky", "en", ("inh", "enm", "sky"), ("bor", "non", "ský")),
        build_wiktextract_line("notte", "it", ("inh", "la", "noctem")),
    ]
    (tmp_path / "dump.jsonl").write_text("\n".join(lines))
    command_line = "extract wiktextract --language en --ancestor 'Old English'"
    rows = run_roboborrow(command_line, tmp_path / "dump.jsonl").rows
    assert [(row["word"], row["relation"], row["source_language"]) for row in rows] == [
        ("night", "inherited", "Old English"),
        ("sky", "borrowed", "Old Norse"),
    ]


def test_compound_etymon_without_template_is_parsed_from_text():
    extract = rb.extract("wiktextract", CASES / "dictionaries/wiktextract-plus-without-m.jsonl")
    assert {etymology.word: etymology.source_word for etymology in extract.etymologies} == {
        "dentro": "dē + intrō",
        "assai": "ad + satis",
        "dietro": "dē + retrō",
    }


def test_doubt_is_preserved_when_tree_template_repeats_step():
    extract = rb.extract("wiktextract", CASES / "dictionaries/wiktextract-hedge-under-tree.jsonl")
    doubts = [(etymology.word, etymology.doubt) for etymology in extract.etymologies]
    assert doubts == [("charco", "true"), ("pizarra", "true"), ("zurdo", "true")]


@pytest.mark.parametrize("ancestor", ["Turkic", "Persian"])
def test_invalid_ancestor_error_lists_valid_ancestors(tmp_path, ancestor):
    (tmp_path / "dump").write_text(
        build_wiktextract_line("su", "tr", ("inh", "trk-pro", "*sub"))
        + "\n"
        + build_wiktextract_line("kitap", "tr", ("bor", "ar", "كتاب"))
    )
    with pytest.raises(rb.RoboborrowError, match=r"Wiktionary has .*Proto-Turkic"):
        rb.extract("wiktextract", tmp_path / "dump", language="Turkish", ancestor=ancestor)


def test_extract_logs_ancestor_without_reflexes(tmp_path):
    (tmp_path / "dump").write_text(build_wiktextract_line("kitap", "tr", ("bor", "ar", "كتاب")))
    options = "--language Turkish --ancestor Proto-Turkic"
    result = run_roboborrow(f"extract wiktextract {options}", tmp_path / "dump")
    assert "0 words of Turkish are inherited from Proto-Turkic" in result.log


def test_etymon_excludes_prose_after_plus_sign(tmp_path):
    record = json.loads(build_wiktextract_line("oreja", "es", ("inh", "la", "auris")))
    record["etymology_templates"][0]["expansion"] = "Latin auris"
    record["etymology_text"] = "From Latin auris + a diminutive suffix."
    (tmp_path / "dump").write_text(json.dumps(record))
    extract = rb.extract("wiktextract", tmp_path / "dump")
    assert [etymology.source_word for etymology in extract.etymologies] == ["auris"]
