"""Languages, identified by Glottolog's and Wiktionary's tables."""

import pytest
from conftest import CASES, ROOT, annotate_rows, get_active_directory, read_csv, write_csv
from test_features_wordlist_context import generate_wordlist

import lexibank_roboborrow as rb
from lexibank_roboborrow.languages import glottolog, wiktionary
from lexibank_roboborrow.lexicon.frequencies import load_common_words
from lexibank_roboborrow.wordlists.varieties import assign_languages_and_spellings
from lexibank_roboborrow.wordlists.wordlist import Lexeme, Variety


def test_configured_language_codes_match_glottolog():
    rows = read_csv(ROOT / "etc/languages.csv") + read_csv(ROOT / "etc/donors.csv")
    for row in (row for row in rows if row["Glottocode"]):
        languoid = glottolog.find_by_code(row["Glottocode"])
        assert languoid, row["Name"]
        assert glottolog.find_by_code(row.get("ISO639P3code", "")) in (None, languoid)


def test_load_common_words_preserves_hindi_vowel_signs():
    assert {"के", "है", "में"} <= set(load_common_words("hi").words[:10])


def identify_language(name, glottocode="", iso=""):
    profile = get_active_directory().profile
    lexeme = Lexeme("1", Variety(name, glottocode, iso), (), "", ["casa"])
    matches = assign_languages_and_spellings(profile, [lexeme], profile.languages)
    return matches[lexeme.variety].language


def test_dialects_of_configured_languages_are_identified_by_glottocode():
    configured_codes = {row["Glottocode"] for row in read_csv(ROOT / "etc/languages.csv")}
    dialect_codes = [
        row["glottocode"]
        for row in read_csv(glottolog.PATH)
        if configured_codes
        & {ancestor.glottocode for ancestor in glottolog.get_lineage(glottolog.Languoid(**row))[1:]}
    ]
    assert len(dialect_codes) >= 174
    assert [code for code in dialect_codes if not identify_language("a dialect", code)] == []


@pytest.mark.parametrize(
    ("name", "glottocode", "expected"),
    [
        ("Spanish Basque", "", ""),
        ("French Flemish", "", ""),
        ("Ron", "", ""),
        ("ron", "", "ro"),
        ("Spanish", "basq1248", ""),
        ("Old Catalan", "stan1289", ""),
        ("Old French", "stan1290", "fro"),
        ("Jersey", "jerr1238", "nrf"),
        ("Chilean_Spanish", "", "es"),
        ("algh1238", "", "ca"),
        ("Vulgar Latin", "", "la"),
        ("Italian", "roma1334", "it"),
    ],
)
def test_language_identification_prefers_code_and_matches_full_name(name, glottocode, expected):
    assert identify_language(name, glottocode) == expected


def test_summary_reports_identification_method_of_varieties(tmp_path):
    summary = str(rb.annotate(CASES / "wordlists/dialect-glottocodes.csv", tmp_path / "a.csv"))
    assert "Identified by Glottocode: Algherese as Catalan, Muntenian as Romanian" in summary


def test_is_ancestor_rejects_sister_language():
    profile = get_active_directory().profile
    wiktionary.get_lineage("French")
    assert profile.is_ancestor("Late Latin", "Sardinian")
    assert not profile.is_ancestor("French", "Spanish")


def test_annotate_routes_each_language_to_model_that_supports_it(tmp_path):
    models = [
        rb.train("inheritance", [row | {"language": name} for row in generate_wordlist(0, 100)])
        for name in ("Swahili", "Testish")
    ]
    rows = [
        {"doculect": "Zanzibar", "glottocode": "swah1253", "concept": "beer", "form": "cerveza"},
        {"doculect": "Testish", "glottocode": "", "concept": "water", "form": "tsakumi"},
        {"doculect": "Spanish", "glottocode": "", "concept": "oil", "form": "aceite"},
        {"doculect": "Spanish", "glottocode": "", "concept": "night", "form": "noche"},
    ]
    rows += [rows[-1] | {"form": form} for form in ("agua", "c4n3")]
    rows = annotate_rows(write_csv(tmp_path / "t.csv", rows), tmp_path, models=models)
    assert [row["JUDGED_LOAN"] for row in rows.values()][:4] == ["true", "false", "true", "false"]
    assert rows["noche"]["INHERITANCE_VERDICT"] == "inherited"
    assert rows["c4n3"]["JUDGED_NOTE"] == "not judged: the word has digits"
