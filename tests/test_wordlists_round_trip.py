"""Conversions between CSV, TSV, XLSX and CLDF preserve cells, reviews and judgements."""

import csv
import json
import shutil

import openpyxl
import pycldf
import pytest
import xlsxwriter
from conftest import CASES, ROOT, annotate_rows, read_csv, read_rows, write_csv
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import lexibank_roboborrow as rb
from lexibank_roboborrow.wordlists.computed import CHECKSUM_COLUMN, COMPUTED_COLUMNS

WORDLIST_ROWS = read_rows(ROOT / "examples/words.csv")
WORDLIST_ROWS += [{"DOCULECT": "Basque", "CONCEPT": "milk", "FORM": "esne", "COGID": "9"}]
WORDLIST_ROWS += [{"DOCULECT": "Old French", "CONCEPT": "# of days", "FORM": "jor", "COGID": ""}]
SUFFIXES = (".csv", ".tsv", ".xlsx", "")
COMPUTED_HEADERS = [name.upper() for name in (*COMPUTED_COLUMNS, CHECKSUM_COLUMN)]
JUDGEMENT_COLUMNS = ("JUDGED_LOAN", "JUDGED_BY", "JUDGED_SOURCE", "JUDGED_SOURCE_BY", "P_LOAN")
TEXT_STRATEGY = st.sampled_from(
    [
        "",
        "not borrowed before 1830",
        "loan",
        "=1+1",
        '"a, b"',
        "a\n\tb",
        "a\r\nb",
        "# 3",
        "007",
        " x|y; ",
    ]
)
INPUT_CELLS_STRATEGY = st.fixed_dictionaries(
    {},
    optional={
        "REVIEW": st.sampled_from(["loan", "no loan", "unsure", ""]),
        "REVIEW_SOURCE": st.sampled_from(["Arabic", "Old Norse skip", ""]),
        "REVIEW_NOTE": TEXT_STRATEGY,
        "SPLIT_COGID": st.sampled_from(["1", "2", "6", "77"]),
    },
)


def annotate_through_formats(source, suffixes, directory):
    """Annotate `source` into each format in turn, and return the last output."""
    directory.mkdir()
    for step, suffix in enumerate(suffixes):
        rb.annotate(source, source := directory / f"{step}{suffix}")
        if not suffix:
            assert pycldf.Dataset.from_metadata(next(source.glob("*metadata.json"))).validate()
    return source


def build_matrix(source, directory):
    rb.annotate(source, directory / "m.nex", overwrite=True)
    return (directory / "m.nex").read_text()


@st.composite
def draw_wordlist(draw):
    rows = draw(
        st.lists(
            st.sampled_from(WORDLIST_ROWS),
            min_size=4,
            max_size=9,
            unique_by=lambda row: row["FORM"],
        )
    )
    rows = [WORDLIST_ROWS[1], *(row for row in rows if row is not WORDLIST_ROWS[1])]
    has_named_sets, id_prefix = draw(st.booleans()), draw(st.sampled_from(["", "w-", "w "]))
    return [
        row
        | {"COGID": row["COGID"] and f"set {row['COGID']}" if has_named_sets else row["COGID"]}
        | {"ID": f"{id_prefix}{row_number}", "NOTE": draw(TEXT_STRATEGY)}
        | {"LOAN": draw(st.sampled_from(["", "", "", "true", "no", "?", "Arabic"]))}
        for row_number, row in enumerate(rows, 1)
    ]


def apply_neutral_edits(data, rows):
    """Shuffle the rows, delete some, and clear or delete computed columns."""
    rows = [
        row
        for row in data.draw(st.permutations(rows))
        if row["FORM"] == "nuit" or data.draw(st.integers(0, 7))
    ]
    columns_strategy = st.one_of(
        st.sets(st.sampled_from(COMPUTED_HEADERS), max_size=3),
        st.just({"COMPUTED_CHECK", "COMPUTED_COGID"}),
        st.just(set(COMPUTED_HEADERS)),
    )
    cleared_columns, deleted_columns = data.draw(columns_strategy), data.draw(columns_strategy)
    return [
        {
            column: "" if column in cleared_columns else cell
            for column, cell in row.items()
            if column not in deleted_columns
        }
        for row in rows
    ]


@settings(max_examples=25, phases=[Phase.generate])  # Shrinking would take minutes.
@given(wordlist=draw_wordlist(), data=st.data())
def test_random_format_conversions_preserve_reviews_and_judgements(
    tmp_path_factory, wordlist, data
):
    directory = tmp_path_factory.mktemp("round_trip")
    original_rows = {row["FORM"]: row for row in wordlist}
    current_rows = annotate_rows(write_csv(directory / "list.csv", wordlist), directory)
    entered_cells = {
        form: {"REVIEW": "", "REVIEW_SOURCE": "", "REVIEW_NOTE": ""} for form in original_rows
    }
    for round_index in range(2):
        for form in data.draw(st.sets(st.sampled_from(sorted(current_rows)), max_size=4)):
            cells = data.draw(INPUT_CELLS_STRATEGY)
            # Entering the current or the computed cognate set ID does not count as an edit.
            if cells.get("SPLIT_COGID", "none") in (
                current_rows[form]["SPLIT_COGID"],
                current_rows[form]["COMPUTED_COGID"],
            ):
                del cells["SPLIT_COGID"]
            current_rows[form] |= cells
            entered_cells[form] |= cells
        rows = apply_neutral_edits(data, list(current_rows.values()))
        edited_path = write_csv(directory / "edited.csv", rows)
        suffixes = data.draw(st.lists(st.sampled_from(SUFFIXES), min_size=1, max_size=2))
        output = annotate_through_formats(edited_path, suffixes, directory / str(round_index))
        direct_rows, current_rows = (
            annotate_rows(edited_path, directory),
            annotate_rows(output, directory),
        )
        assert list(current_rows) == [row["FORM"] for row in rows]
        assert build_matrix(output, directory) == build_matrix(edited_path, directory)
        unreviewed_rows = annotate_rows(
            write_csv(directory / "bare.csv", [original_rows[form] for form in current_rows]),
            directory,
        )
        for form, row in current_rows.items():
            assert set(original_rows[form].values()) <= set(row.values())
            assert [row[name] for name in JUDGEMENT_COLUMNS] == [
                direct_rows[form][name] for name in JUDGEMENT_COLUMNS
            ]
            assert_review_applied(row, entered_cells[form], unreviewed_rows[form])
        assert_split_cogids_consistent(current_rows, entered_cells, original_rows)
        for form, row in current_rows.items():
            entered_cells[form]["REVIEW_NOTE"] = row["REVIEW_NOTE"]


def assert_review_applied(row, entered_cells, unreviewed_row):
    assert (row["REVIEW"], row["REVIEW_SOURCE"]) == (
        entered_cells["REVIEW"],
        entered_cells["REVIEW_SOURCE"],
    )
    assert row["REVIEW_NOTE"].startswith(entered_cells["REVIEW_NOTE"])
    judgements_by_review = {"loan": "true", "no loan": "false", "unsure": ""}
    expected = (
        (judgements_by_review[entered_cells["REVIEW"]], "review")
        if entered_cells["REVIEW"]
        else (unreviewed_row["JUDGED_LOAN"], unreviewed_row["JUDGED_BY"])
    )
    assert (row["JUDGED_LOAN"], row["JUDGED_BY"]) == expected
    has_reviewed_source = row["JUDGED_LOAN"] == "true" and bool(entered_cells["REVIEW_SOURCE"])
    assert (row["JUDGED_SOURCE_BY"] == "review") == has_reviewed_source


def assert_split_cogids_consistent(rows, entered_cells, original_rows):
    """Assert that edited IDs persist, and that other forms share an ID iff native cognates."""
    cogids_by_key = {}
    for form, row in rows.items():
        if "SPLIT_COGID" in entered_cells[form]:
            assert row["SPLIT_COGID"] == entered_cells[form]["SPLIT_COGID"]
        else:
            key = form if row["JUDGED_LOAN"] == "true" else original_rows[form]["COGID"]
            assert cogids_by_key.setdefault(key, row["SPLIT_COGID"]) == row["SPLIT_COGID"]
    assert len(set(cogids_by_key.values())) == len(cogids_by_key)


def compute_judgements(source, directory):
    rb.annotate(source, directory / "answers.csv", overwrite=True)
    columns = (*JUDGEMENT_COLUMNS, "JUDGED_NOTE", "REVIEW", "SPLIT_COGID")
    return [[row.get(column) for column in columns] for row in read_rows(directory / "answers.csv")]


ROUND_TRIP_CASES = [
    "review/cogid-edited-after-cldf.csv",
    "review/loan-column-in-capitals.tsv",
    "review/ortho-column-through-cldf.tsv",
    "flags/likelihood-and-donor",
    "flags/xenolog-clusters",
    "flags/wold-style",
    "flags/ids-style",
    "export/cldf-ids-with-spaces.tsv",
    "wordlists/concept-in-two-cases.csv",
    "wordlists/compound-two-sets",
    "wordlists/several-concepts",
    "wordlists/partial-cogids.tsv",
    "wordlists/edictor-bang.tsv",
    "wordlists/cldf-separator",
    "wordlists/cldf-null",
    "wordlists/dialect-glottocodes.csv",
]


@pytest.mark.parametrize("name", ROUND_TRIP_CASES)
def test_chained_conversions_preserve_judgements_and_matrix(tmp_path, name):
    source = CASES / name
    output = annotate_through_formats(source, ["", ".tsv", "", ".xlsx"], tmp_path / "outputs")
    expected = compute_judgements(source, tmp_path)
    assert compute_judgements(output, tmp_path) == expected
    if any(row[-1] for row in expected):
        assert build_matrix(output, tmp_path) == build_matrix(source, tmp_path)


def test_cogid_edited_in_table_from_cldf_survives_conversion(tmp_path):
    output = annotate_through_formats(
        CASES / "review/cogid-edited-after-cldf.csv", [""], tmp_path / "outputs"
    )
    lait = annotate_rows(output, tmp_path)["lait"]
    assert (lait["COGID"], lait["SPLIT_COGID"]) == ("50", "50")


def test_round_trip_restores_joined_cells_to_cldf_tables(tmp_path):
    source = CASES / "flags/wold-style"
    output = annotate_through_formats(source, [".csv", ""], tmp_path / "outputs")
    for table in ("languages.csv", "borrowings.csv"):
        for source_row, output_row in zip(
            read_csv(source / table), read_csv(output / table), strict=True
        ):
            assert {
                column: cell
                for column, cell in source_row.items()
                if cell and column != "Target_Form_ID"
            }.items() <= output_row.items()


def test_varieties_with_equal_names_remain_distinct(tmp_path):
    source = shutil.copytree(CASES / "wordlists/loan-flag", tmp_path / "in")
    write_csv(
        source / "languages.csv",
        [row | {"Name": "Romance"} for row in read_csv(source / "languages.csv")],
    )
    output = annotate_through_formats(source, [".tsv"], tmp_path / "outputs")
    assert build_matrix(output, tmp_path) == build_matrix(source, tmp_path)
    assert "NTAX=1 " not in build_matrix(output, tmp_path)


def test_cldf_output_has_recommended_ids_terms_and_provenance(tmp_path):
    output = annotate_through_formats(
        CASES / "export/cldf-ids-with-spaces.tsv", ["", ""], tmp_path / "outputs"
    )
    dataset = pycldf.Dataset.from_metadata(output / "Wordlist-metadata.json")
    concepts = dataset.iter_rows("ParameterTable", "id", "name", "concepticonReference")
    assert [(row["id"], row["name"], row["concepticonReference"]) for row in concepts] == [
        ("the_night", "the night", "1233"),
        ("oil_food", "oil (food)", "1484"),
    ]
    forms = list(dataset.iter_rows("FormTable", "languageReference", "cognatesetReference"))
    assert (forms[0]["languageReference"], forms[0]["cognatesetReference"]) == ("Old_French", "1")
    versions_by_tool = {
        tool["dc:title"]: tool["dc:description"]
        for tool in dataset.properties["prov:wasGeneratedBy"]
    }
    assert (
        versions_by_tool["roboborrow"] == rb.__version__
        and "+" in versions_by_tool["roboborrow origin model"]
    )
    (attribution,) = dataset.properties["prov:wasDerivedFrom"]
    assert "Wiktionary" in attribution["dc:title"] and "by-sa" in attribution["dc:license"]
    assert "by-sa" in json.dumps(dataset["FormTable", "Dictionary_Etymology"].common_props)


def test_xlsx_output_preserves_sheets_comments_and_formulas(tmp_path):
    source = CASES / "review/formula-and-cell-comment.xlsx"
    output = annotate_through_formats(source, [".xlsx", ".xlsx"], tmp_path / "outputs")
    source_workbook, output_workbook = map(openpyxl.load_workbook, (source, output))
    assert output_workbook.sheetnames == source_workbook.sheetnames
    for sheet in source_workbook:
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            output_cell = output_workbook[sheet.title][cell.coordinate]
            assert output_cell.value == cell.value
            assert getattr(output_cell.comment, "text", None) == getattr(cell.comment, "text", None)


def test_xlsx_output_preserves_cached_formula_values(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["My list"])
        sheet.write_row(2, 1, ["Doculect", "Concept", "Form", "Cogid"])
        sheet.write_row(3, 1, ["Spanish", "night", "noche", 7])
        sheet.write_row(5, 1, ["French", None, "nuit"])
        sheet.write_formula(5, 2, "=C4", value="night")
        sheet.write_formula(5, 4, "=E4", value=7)
    output = annotate_through_formats(
        tmp_path / "in.xlsx", [".xlsx", ".xlsx"], tmp_path / "outputs"
    )
    assert openpyxl.load_workbook(output).active["E6"].value == "=E4"
    nuit = annotate_rows(output, tmp_path)["nuit"]
    assert (nuit["CONCEPT"], nuit["SPLIT_COGID"], nuit["JUDGED_LOAN"]) == ("night", "7", "false")


def test_tsv_reader_accepts_quoted_newline_and_tab(tmp_path):
    with (tmp_path / "in.tsv").open("w", newline="") as stream:
        csv.writer(stream, delimiter="\t").writerows(
            [
                ["#", "Doculect", "Concept", "Form", "Note"],
                [1, "French", "night", "nuit", "a\n\tb\n# c"],
            ]
        )
    assert annotate_rows(tmp_path / "in.tsv", tmp_path)["nuit"]["NOTE"] == "a\n\tb\n# c"


@pytest.mark.parametrize(
    ("forms", "set_count"),
    [
        (("homme", "homme", "homme"), 1),
        (("homme", "mari", "homme"), 1),
        (("nuit", "lait", "eau"), 3),
    ],
)
def test_cognate_set_spans_concepts_only_for_similar_forms(tmp_path, forms, set_count):
    rows = [
        {"Doculect": "French", "Concept": concept, "Form": form, "Cogid": 1}
        for concept, form in zip(("man", "person", "husband"), forms, strict=True)
    ]
    rb.annotate(write_csv(tmp_path / "t.csv", rows), tmp_path / "a.csv")
    assert len({row["SPLIT_COGID"] for row in read_rows(tmp_path / "a.csv")}) == set_count


def test_xlsx_autofilter_covers_added_columns(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        columns = [{"header": name} for name in ("Doculect", "Concept", "Form")]
        sheet.add_table("A1:C2", {"columns": columns, "data": [["French", "night", "nuit"]]})
        sheet.write("E2", "a note under no header")
    sheet = openpyxl.load_workbook(
        annotate_through_formats(tmp_path / "in.xlsx", [".xlsx"], tmp_path / "outputs")
    ).active
    (table,) = sheet.tables.values()
    assert table.ref == table.autoFilter.ref == sheet.dimensions
    assert table.column_names == [cell.value for cell in sheet[1]]
    assert sheet["E2"].value == "a note under no header"


def test_load_annotated_returns_integer_cogids_for_cldf(tmp_path):
    rb.annotate(ROOT / "examples/words.csv", tmp_path / "a")
    wordlist = rb.load_annotated(tmp_path / "a")
    assert [wordlist[14, name] for name in ("form", "cogid", "split_cogid")] == ["aceite", 4, 8]


def test_summary_reports_borrowing_of_missing_form(tmp_path):
    source = shutil.copytree(CASES / "flags/likelihood-and-donor", tmp_path / "in")
    forms = [row for row in read_csv(source / "forms.csv") if row["ID"] != "es-oil"]
    write_csv(source / "forms.csv", forms)
    assert "keeps those rows: es-oil." in str(rb.annotate(source, tmp_path / "a.csv"))
