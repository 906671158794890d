"""Review columns, edits of computed cells, and migration of files from earlier releases."""

import pytest
from conftest import (
    CASES,
    DATA,
    ROOT,
    annotate_rows,
    read_csv,
    read_rows,
    run_roboborrow,
    write_csv,
)

import lexibank_roboborrow as rb

WORDLIST_PATH = ROOT / "examples/words.csv"
EXPECTED_LOANS = {"aceite", "fragile", "frágil", "bagaj", "bagaglio", "equipaje"}


def get_loans(rows):
    return {form for form, row in rows.items() if row["JUDGED_LOAN"] == "true"}


def get_nonempty_cells(rows, column):
    return {form: row[column] for form, row in rows.items() if row[column]}


def annotate_with_edits(directory, edits, source=WORDLIST_PATH, transform_rows=list):
    """Annotate `source`, apply `edits` by form, and return the rows after two more runs."""
    rows = annotate_rows(source, directory).values()
    edited_path = write_csv(
        directory / "edited.csv", transform_rows([row | edits.get(row["FORM"], {}) for row in rows])
    )
    rb.annotate(edited_path, directory / "second.csv", overwrite=True)
    return annotate_rows(directory / "second.csv", directory)


def test_review_columns_override_predictions(tmp_path):
    edits = {
        "bagaj": {"REVIEW": "No loan"},
        "aceite": {"REVIEW": "unsure"},
        "huile": {"REVIEW": "loan", "REVIEW_SOURCE": "Ancient Greek elaion"},
        "fragile": {"REVIEW_SOURCE": "Italian", "REVIEW_NOTE": "not borrowed before 1361"},
    }
    rows = annotate_with_edits(tmp_path, edits)
    columns = ("JUDGED_LOAN", "JUDGED_BY", "JUDGED_SOURCE", "JUDGED_SOURCE_BY")
    assert {form: [rows[form][column] for column in columns] for form in edits} == {
        "bagaj": ["false", "review", "", ""],
        "aceite": ["", "review", "", ""],
        "huile": ["true", "review", "Ancient Greek elaion", "review"],
        "fragile": ["true", "dictionary", "Italian", "review"],
    }
    assert rows["bagaj"]["SPLIT_COGID"] == "6"
    assert all(rows[form].items() >= cells.items() for form, cells in edits.items())


@pytest.mark.parametrize(
    "cells",
    [
        {"REVIEW": "check later"},
        {"REVIEW": "✓"},
        {"REVIEW_SOURCE": "inherited"},
        {"REVIEW_SOURCE": "Occitan"},
    ],
)
def test_review_input_without_decision_is_preserved_and_reported(tmp_path, cells):
    rows = annotate_with_edits(tmp_path, {"leche": cells})
    assert get_loans(rows) == EXPECTED_LOANS and rows["leche"].items() >= cells.items()
    assert "leche (10)" in str(rb.annotate(tmp_path / "edited.csv", tmp_path / "again.csv"))


def test_edited_split_cogid_does_not_change_verdict(tmp_path):
    rows = annotate_with_edits(
        tmp_path, {"bagaj": {"SPLIT_COGID": "6"}, "lait": {"SPLIT_COGID": "77"}}
    )
    assert (rows["bagaj"]["SPLIT_COGID"], rows["lait"]["SPLIT_COGID"]) == ("6", "77")
    assert get_loans(rows) == EXPECTED_LOANS and not get_nonempty_cells(rows, "REVIEW")


@pytest.mark.parametrize(
    ("column", "text"),
    [
        ("Judged_Source", "Greek elaion"),
        ("Judged_Loan", "true"),
        ("P_Loan", "0.9"),
        ("Computed_Cogid", "9"),
    ],
)
def test_edited_computed_cell_is_moved_to_review_note(tmp_path, column, text):
    rows = annotate_with_edits(tmp_path, {"huile": {column.upper(): text}})
    assert get_nonempty_cells(rows, "REVIEW_NOTE") == {"huile": f"{column}: {text}"}
    assert get_loans(rows) == EXPECTED_LOANS and rows["huile"]["SPLIT_COGID"] == "3"


def test_spreadsheet_localization_is_not_detected_as_edit(tmp_path):
    def localize_row(row):
        probabilities = {
            name: cell.replace(".", ",") for name, cell in row.items() if name.startswith("P_")
        }
        localized_boolean = {"true": "VERDADERO", "false": "FALSO", "": ""}[row["JUDGED_LOAN"]]
        cells = row | probabilities | {"JUDGED_LOAN": localized_boolean}
        return {
            name: cell.encode("cp1252", "replace").decode("cp1252") for name, cell in cells.items()
        }

    for source in (WORDLIST_PATH, CASES / "review/method-column-cleared.csv"):
        rows = (
            annotate_rows(source, tmp_path).values()
            if source == WORDLIST_PATH
            else read_rows(source)
        )
        saved_path = write_csv(tmp_path / "saved.csv", list(map(localize_row, rows)))
        rows = annotate_rows(saved_path, tmp_path)
        assert get_loans(rows) == EXPECTED_LOANS and not get_nonempty_cells(rows, "REVIEW")
        assert not get_nonempty_cells(rows, "REVIEW_NOTE")


def test_edited_split_cogid_survives_reordering_of_named_sets(tmp_path):
    def reverse_rows(rows):
        return rows[::-1]

    rows = [row | {"Cogid": f"set {row['Cogid']}"} for row in read_csv(WORDLIST_PATH)]
    source = write_csv(tmp_path / "named.csv", rows)
    rows = annotate_with_edits(
        tmp_path, {"lait": {"SPLIT_COGID": "1"}}, source, transform_rows=reverse_rows
    )
    assert [rows[form]["SPLIT_COGID"] for form in ("lait", "nuit", "latte")] == ["1", "1", "2"]


def test_edited_split_cogid_follows_renumbered_cogids(tmp_path):
    def renumber_sets(rows):
        return [row | {"COGID": str(int(row["COGID"]) + 100)} for row in rows]

    rows = annotate_with_edits(
        tmp_path, {"lait": {"SPLIT_COGID": "1"}}, transform_rows=renumber_sets
    )
    assert rows["lait"]["SPLIT_COGID"] == rows["nuit"]["SPLIT_COGID"] == "101"


def test_edits_in_annotated_cldf_tables_are_moved_to_review_note(tmp_path):
    rb.annotate(WORDLIST_PATH, tmp_path / "a")
    loans = read_csv(tmp_path / "a/borrowings.csv")
    write_csv(tmp_path / "a/borrowings.csv", [loans[0] | {"Predicted_Source": "Mozarabic"}])
    first_row, *other_rows = read_csv(tmp_path / "a/inheritance_predictions.csv")
    write_csv(
        tmp_path / "a/inheritance_predictions.csv", [first_row | {"Note": "see FEW"}, *other_rows]
    )
    rows = annotate_rows(tmp_path / "a", tmp_path)
    assert get_loans(rows) == EXPECTED_LOANS, "deleting a borrowing must not change its verdict"
    assert get_nonempty_cells(rows, "REVIEW_NOTE") == {
        "nuit": "Note of 2--1 in inheritance_predictions.csv: see FEW",
        "aceite": "Predicted_Source: Mozarabic",
    }


@pytest.mark.parametrize(
    "text", ["inherited", "none", "no", "-", "?", "n/a", "not French", "see FEW"]
)
def test_release_2_migration_moves_non_donor_source_to_review_note(tmp_path, text):
    rows = read_rows(CASES / "review/source-cell-says-inherited.csv")
    rows[9]["JUDGED_SOURCE"] = text
    rows = annotate_rows(write_csv(tmp_path / "t.csv", rows), tmp_path)
    assert get_loans(rows) == EXPECTED_LOANS
    assert get_nonempty_cells(rows, "REVIEW_NOTE") == {"leche": f"Judged_Source: {text}"}


def test_release_2_migration_infers_no_review_from_note(tmp_path):
    rows = annotate_rows(CASES / "review/comment-with-not-borrowed.csv", tmp_path)
    assert get_loans(rows) == EXPECTED_LOANS
    assert get_nonempty_cells(rows, "REVIEW_NOTE") == {
        "bagaj": "Judged_Note: not borrowed before 1830"
    }


@pytest.mark.parametrize(
    "column",
    [
        "PREDICTED_METHOD",
        "JUDGED_BY",
        "JUDGED_LOAN",
        "JUDGED_SOURCE",
        "COMPUTED_CHECK",
        "COMPUTED_COGID",
        "SPLIT_COGID",
    ],
)
def test_release_2_migration_ignores_cleared_column(tmp_path, column):
    rows = [row | {column: ""} for row in read_rows(CASES / "review/method-column-cleared.csv")]
    rows = annotate_rows(write_csv(tmp_path / "t.csv", rows), tmp_path)
    assert get_loans(rows) == EXPECTED_LOANS
    assert not get_nonempty_cells(rows, "REVIEW") | get_nonempty_cells(rows, "REVIEW_NOTE")


def test_edits_survive_deletion_of_helper_columns(tmp_path):
    rows = annotate_rows(CASES / "review/helper-columns-deleted.csv", tmp_path)
    assert get_nonempty_cells(rows, "REVIEW_SOURCE") == {"lait": "Occitan lach"}
    assert get_nonempty_cells(rows, "REVIEW_NOTE") == {"lait": "Judged_Note: see FEW"}
    assert rows["leche"]["SPLIT_COGID"] == "99"


def test_added_row_keeps_entered_split_cogid(tmp_path):
    rows = annotate_rows(CASES / "review/added-row-with-split-cogid.csv", tmp_path)
    assert rows["noite"]["SPLIT_COGID"] == "1"


def test_overwritten_expert_judgement_is_moved_to_note_with_warning(tmp_path):
    source = CASES / "review/judged-loan-typed-over-expert.csv"
    result = run_roboborrow("annotate", source, "-o", tmp_path / "a.csv")
    leche = read_rows(tmp_path / "a.csv")[9]
    assert (leche["JUDGED_LOAN"], leche["REVIEW_NOTE"]) == ("true", "Judged_Loan: false")
    assert "Decide in REVIEW" in result.log and "leche (10)" in result.stdout


@pytest.mark.parametrize(
    "path", sorted(DATA.glob("reviewed-*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_migration_preserves_all_reviews_and_is_idempotent(tmp_path, path):
    expected = {"huile": "loan", "frágil": "no loan"}
    if path.parent.name == "reviewed-2":
        expected |= {"bagaglio": "no loan", "notte": "loan"}
    if path.is_dir():
        expected["equipaje"] = "no loan"  # Its row of the BorrowingTable was deleted.
    rb.annotate(path, tmp_path / "migrated.csv")
    assert "release" not in str(rb.annotate(tmp_path / "migrated.csv", tmp_path / "again.csv"))
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "migrated.csv").read_bytes()
    rows = {row["FORM"]: row for row in read_rows(tmp_path / "again.csv")}
    assert get_nonempty_cells(rows, "REVIEW") == expected
    assert get_nonempty_cells(rows, "REVIEW_SOURCE") == {"huile": "Ancient Greek elaion"}
    assert (rows["leche"]["SPLIT_COGID"], rows["frágil"]["SPLIT_COGID"]) == ("77", "5")
    assert rows["lait"]["REVIEW_NOTE"].endswith(": see FEW")


def test_merged_loans_stay_merged_when_new_cogid_collides(tmp_path):
    def add_row(rows):
        cells = {"DOCULECT": "French", "CONCEPT": "dog", "FORM": "chien", "COGID": "11"}
        return [*rows, dict.fromkeys(rows[0], "") | cells]

    rows = annotate_with_edits(
        tmp_path, {"bagaglio": {"SPLIT_COGID": "11"}}, transform_rows=add_row
    )
    assert rows["bagaglio"]["SPLIT_COGID"] == rows["bagaj"]["SPLIT_COGID"] != "11"


def test_release_2_migration_converts_inverted_prediction_to_review(tmp_path):
    rows = read_rows(CASES / "review/method-column-cleared.csv")
    edits = {"aceite": {"JUDGED_LOAN": "false"}, "noche": {"JUDGED_LOAN": "TRUE"}}
    rows = annotate_rows(
        write_csv(tmp_path / "t.csv", [row | edits.get(row["FORM"], {}) for row in rows]), tmp_path
    )
    assert get_nonempty_cells(rows, "REVIEW") == {"noche": "loan", "aceite": "no loan"}
    assert not get_nonempty_cells(rows, "REVIEW_NOTE")


def test_release_1_migration_runs_despite_empty_review_columns(tmp_path):
    review_cells = dict.fromkeys(["REVIEW", "REVIEW_SOURCE", "REVIEW_NOTE"], "")
    rows = [row | review_cells for row in read_csv(DATA / "reviewed-1/words.tsv", delimiter="\t")]
    rows = annotate_rows(write_csv(tmp_path / "t.csv", rows), tmp_path)
    assert get_nonempty_cells(rows, "REVIEW") == {"huile": "loan", "frágil": "no loan"}
