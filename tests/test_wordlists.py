"""Reading wordlists with irregular layouts, encodings and cells."""

import shutil

import pycldf
import pytest
from conftest import CASES, read_csv, read_rows, write_csv

import lexibank_roboborrow as rb
from lexibank_roboborrow.quiet_lingpy import lingpy

REJECTED_CASE_NAMES = ("cldf-overflow", "language-name-contains-spanish.csv")
READABLE_CASE_PATHS = sorted(
    path for path in CASES.glob("wordlists/*") if path.name not in REJECTED_CASE_NAMES
)


def annotate_case(name, tmp_path):
    """Annotate the case whose name starts with `name`, and return the output rows by form."""
    annotation_result = rb.annotate(next(CASES.glob(f"wordlists/{name}*")), tmp_path / "out.csv")
    forms = [lexeme.spelling or lexeme.cells[0] for lexeme in annotation_result.wordlist.lexemes]
    return dict(zip(forms, read_rows(tmp_path / "out.csv"), strict=True))


@pytest.mark.parametrize("path", READABLE_CASE_PATHS, ids=lambda path: path.name)
def test_annotate_preserves_rows_and_is_idempotent(tmp_path, path):
    first_output, second_output = (
        tmp_path / (name if path.is_dir() else f"{name}.tsv") for name in "ab"
    )
    annotation_result = rb.annotate(path, first_output)
    rb.annotate(first_output, second_output)
    if path.is_dir():
        assert pycldf.Dataset.from_metadata(first_output / "Wordlist-metadata.json").validate()
        assert {file.name for file in first_output.iterdir()} >= {
            file.name for file in path.iterdir()
        }
        assert all(
            file.read_bytes() == (second_output / file.name).read_bytes()
            for file in first_output.glob("*.csv")
        )
    else:
        assert len(lingpy.Wordlist(str(first_output))) == len(annotation_result.wordlist.lexemes)
        assert first_output.read_bytes() == second_output.read_bytes()


def test_annotate_rejects_row_with_more_cells_than_columns(tmp_path):
    with pytest.raises(rb.RoboborrowError, match="8 cells under 7 columns"):
        annotate_case("cldf-overflow", tmp_path)


@pytest.mark.parametrize(
    ("name", "form", "column", "expected"),
    [
        ("false-sister-loans", "aquel", "JUDGED_LOAN", "false"),
        ("false-sister-loans", "afilado", "JUDGED_LOAN", "false"),
        ("false-sister-loans", "gelar", "JUDGED_SOURCE", ""),
        ("homograph-etymon", "pena", "JUDGED_ETYMON", "penna"),
        ("homograph-etymon", "a dura", "JUDGED_LOAN", "true"),
        ("homograph-etymon", "coș", "JUDGED_ETYMON", ""),
        ("null-cogid", "perro", "DIRECTION_PARTNER", ""),
        ("cldf-null", "perro", "DIRECTION_PARTNER", ""),
        ("cldf-empty-set", "perro", "DIRECTION_PARTNER", ""),
        ("cldf-separator", "jardín", "DIRECTION_VERDICT", "fr>es"),
        ("several-concepts", "bagaj", "DIRECTION_VERDICT", "fr>ro"),
        ("compound-two-sets", "girasole", "ORIGIN_VERDICT", "formed"),
        ("partial-cogids", "bagaj", "DIRECTION_VERDICT", "fr>ro"),
        ("edictor-bang", "jardín", "DIRECTION_VERDICT", "fr>es"),
        ("loan-flag", "mangiare", "JUDGED_BY", "expert"),
        ("merged-concept", "bagaj", "DIRECTION_VERDICT", "fr>ro"),
        ("merged-cogid", "notte", "SPLIT_COGID", "1"),
        ("two-forms-in-cell", "frêle, fragile", "JUDGED_LOAN", ""),
        ("dialect-glottocode.tsv", "leite", "ORIGIN_VERDICT", "inherited"),
        ("glottolog-column", "llet", "ORIGIN_VERDICT", "inherited"),
        ("gaps", "bagaj", "JUDGED_SOURCE", "French bagage"),
        ("edited", "bagaj", "JUDGED_BY", "dictionary"),
        ("unreadable-form-no-note", "aceite", "JUDGED_LOAN", "true"),
        ("unreadable-form-no-note", "jardín", "JUDGED_SOURCE", "French jardin"),
        ("concept-starts-with-hash", "día", "CONCEPT", "# of days"),
        ("line-break-then-tab", "noche", "COMMENT", "see\n\tCorominas"),
        ("cldf-reviewed", "bagaj", "JUDGED_LOAN", "false"),
        ("cldf-latin1", "été", "ORIGIN_VERDICT", "inherited"),
    ],
)
def test_annotate_writes_expected_cell(tmp_path, name, form, column, expected):
    assert annotate_case(name, tmp_path)[form][column] == expected


@pytest.mark.parametrize("name", ["ortho-column", "spelling-in-braces"])
def test_annotate_uses_spelling_that_accompanies_transcription(tmp_path, name):
    verdicts = [row["ORIGIN_VERDICT"] for row in annotate_case(name, tmp_path).values()]
    assert verdicts[:2] == ["inherited"] * 2


def test_annotate_preserves_comment_on_predicted_borrowing(tmp_path):
    rb.annotate(CASES / "wordlists/cldf-reviewed", tmp_path / "out")
    assert ("Checked in DEX: confirmed", "a[12]") in [
        (row["Comment"], row["Source"]) for row in read_csv(tmp_path / "out/borrowings.csv")
    ]


def test_varieties_of_one_language_share_split_cogid_of_loan(tmp_path):
    records = [
        ("Lisbon", "port1283", "vomitar"),
        ("Rio", "braz1246", "vomitar"),
        ("Latin", "lati1261", "vomitare"),
    ]
    rows = [
        {
            "doculect": doculect,
            "glottocode": glottocode,
            "concept": "vomit",
            "form": form,
            "cogid": 1,
        }
        for doculect, glottocode, form in records
    ]
    rb.annotate(write_csv(tmp_path / "t.csv", rows), tmp_path / "out.csv")
    lisbon, rio, latin = (row["SPLIT_COGID"] for row in read_csv(tmp_path / "out.csv"))
    assert lisbon == rio != latin


def test_model_trained_on_loan_flags_predicts_held_out_forms(tmp_path):
    words = [
        (f"{onset}{vowel}{medial}{vowel}³³", onset in "bdg")
        for onset in "ptkbdg"
        for vowel in "aeiou"
        for medial in "lmn"
    ]
    rows = [
        {"doculect": "Testish", "concept": index, "form": word, "loan": is_loan}
        for index, (word, is_loan) in enumerate(words)
    ]
    model = rb.train("inheritance", write_csv(tmp_path / "flagged.csv", rows[::2]))
    unflagged_path = write_csv(tmp_path / "bare.csv", [row | {"loan": ""} for row in rows[1::2]])
    rb.annotate(unflagged_path, tmp_path / "out.csv", [model])
    assert [float(row["P_LOAN"]) > 0.5 for row in read_csv(tmp_path / "out.csv")] == [
        row["loan"] for row in rows[1::2]
    ]


def test_format_conversion_preserves_flags_columns_and_comments(tmp_path):
    row = {
        "doculect": "French",
        "Language_ID": "mine",
        "concept": "night",
        "form": "nuit",
        "cogid": -1,
    }
    rb.annotate(write_csv(tmp_path / "t.csv", [row]), tmp_path / "a")
    rb.annotate(tmp_path / "a", tmp_path / "b.csv")
    (output_row,) = read_rows(tmp_path / "b.csv")
    assert (output_row["JUDGED_LOAN"], output_row["JUDGED_BY"]) == ("true", "expert")
    assert "mine" in output_row.values()
    rb.annotate(CASES / "wordlists/cldf-reviewed", tmp_path / "c.csv")
    assert "Checked in DEX" in (tmp_path / "c.csv").read_text("utf-8")


def test_unnamed_language_table_column_keeps_cells_and_is_not_named_comment(tmp_path):
    source = shutil.copytree(CASES / "wordlists/loan-flag", tmp_path / "in")
    languages = [row | {"": f"remark {row['ID']}"} for row in read_csv(source / "languages.csv")]
    write_csv(source / "languages.csv", languages)
    rb.annotate(source, tmp_path / "out.csv")
    rows = read_rows(tmp_path / "out.csv")
    expected = [f"remark {row['Language_ID']}" for row in read_csv(source / "forms.csv")]
    assert expected in [[row[column] for row in rows] for column in rows[0]]
    assert "LANGUAGE_COMMENT" not in rows[0]
