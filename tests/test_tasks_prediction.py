"""`predict` with the shipped pair models: verdicts, options, input cells and errors."""

import subprocess
import sys
import unicodedata

import pytest
from conftest import CASES, run_roboborrow, write_csv
from hypothesis import example, given
from hypothesis import strategies as st

import lexibank_roboborrow as rb
from lexibank_roboborrow.quiet_lingpy import lingpy

WORDS = st.text("abcdefgilmnoprstuv", min_size=1, max_size=10)


def predict_inheritance(language, word, etymon="", **extra_cells):
    row = {"language": language, "word": word, "etymon": etymon, **extra_cells}
    return rb.predict("inheritance", [row])[0]


def predict_direction(*cells, **options):
    row = dict(zip(["language1", "word1", "language2", "word2"], cells, strict=True))
    return rb.predict("direction", [row], **options)[0]


def predict_case_file(name, task="inheritance", **options):
    return rb.predict(task, next(CASES.glob(f"tables/{name}.*")), **options)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("fr droit directus", "inherited"),
        ("fr direct directus", "borrowed"),
        ("es razón ratio", "inherited"),
        ("es nocturno nocturnus", "borrowed"),
        ("ro noapte nox", "inherited"),
        ("fr août augustus", "inherited"),
        ("pt olho oculus", "inherited"),
        ("es ojo oculus", "inherited"),
        ("fr chien felis", "unrelated"),
        ("es ajedrez", "other"),
        ("es hotel hospitalis", "other"),
        ("fr nuit n/a", "inherited"),
        ("fr chien", "inherited"),
    ],
)
def test_predict_returns_inheritance_verdict(line, verdict):
    assert predict_inheritance(*line.split())["verdict"] == verdict


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("es noche it notte", "cognate"),
        ("es perro it finestra", "unrelated"),
        ("es espagueti it spaghetti", "it>es"),
        ("it torero es torero", "es>it"),
        ("ro garaj fr garage", "fr>ro"),
    ],
)
def test_predict_returns_direction_verdict(line, verdict):
    assert predict_direction(*line.split())["verdict"] == verdict


@pytest.mark.parametrize(
    "variants",
    [
        [("fr", "nuit", etymon) for etymon in ("nox", "noctem", "*NOX", "nŏctem", "nox, noctis")],
        [("es", "cantar", etymon) for etymon in ("cantō", "cantare", "cantāre")],
        [("it", "ragione", etymon) for etymon in ("ratio, -onis", "ratiōnem")],
        [
            ("ro", word, "teneo")
            for word in ("ține", "a ţine", unicodedata.normalize("NFD", "Ține"))
        ],
        [(name, "tàvola", "tabula") for name in ("it", "ITALIAN", "ital1282")]
        + [("ita", "tavola", "tabula")],
    ],
)
def test_probability_is_independent_of_citation_form(variants):
    assert len({predict_inheritance(*cells)["p_borrowed"] for cells in variants}) == 1


@given(st.permutations(["ca", "es", "fr", "it", "pt", "ro"]), WORDS, WORDS)
@example(["ca", "es"], "a", "na")
def test_swapping_words_complements_p_donor1(languages, word, ending):
    first = (languages[0], word)
    second = (languages[1], word[:-1] + ending[:2])
    original = predict_direction(*first, *second)
    swapped = predict_direction(*second, *first)
    assert (original["verdict"], original["p_loan"]) == (swapped["verdict"], swapped["p_loan"])
    if "missing" in original["note"]:  # A generated word may be a null marker such as `na`.
        assert (original["p_donor1"], swapped["p_donor1"]) == (None, None)
    else:
        assert round(original["p_donor1"] + swapped["p_donor1"], 10) == 1


def test_even_prior_replaces_prior_and_keeps_evidence():
    default = predict_direction("fr", "cravate", "ro", "cravată", even_prior=False)
    even = predict_direction("fr", "cravate", "ro", "cravată", even_prior=True)
    assert "the prior decides" in default["note"]
    assert default["prior_donor1"] > 0.99
    assert even["prior_donor1"] == 0.5
    assert even["evidence"] == default["evidence"]
    assert even["p_donor1"] < default["p_donor1"]


def test_known_loan_excludes_cognate_verdict():
    prediction = predict_direction("es", "noche", "it", "notte", known_loan=True)
    assert prediction["p_loan"] == 1
    assert prediction["verdict"] != "cognate"


def test_inheritance_rejects_known_loan_and_names_known_etymon():
    row = {"language": "fr", "word": "nuit", "etymon": "nox"}
    with pytest.raises(rb.RoboborrowError, match=r"takes no --known-loan\..*--known-etymon"):
        rb.predict("inheritance", [row], known_loan=True)


def test_direction_rejects_known_etymon_and_names_known_loan():
    with pytest.raises(rb.RoboborrowError, match=r"takes no --known-etymon\..*--known-loan"):
        predict_direction("es", "noche", "it", "notte", known_etymon=True)


def test_dictionary_column_does_not_override_verdict():
    prediction = predict_inheritance("fr", "constructeur", "constructor")
    assert prediction["verdict"] == "borrowed"
    assert "inherited from" in prediction["dictionary"]


@pytest.mark.parametrize(("etymon", "has_conflict"), [("deus", True), ("dies", False)])
def test_note_reports_conflicting_dictionary_etymon(etymon, has_conflict):
    assert ("says otherwise" in predict_inheritance("es", "día", etymon)["note"]) == has_conflict


def test_boolean_cell_is_missing_word():
    assert "missing" in predict_inheritance("fr", True, "verus")["note"]


def test_predict_rejects_cyrillic_file_in_legacy_encoding(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes("language,word\nRussian,массаж\n".encode("cp1251"))
    with pytest.raises(rb.RoboborrowError, match="--encoding"):
        rb.predict("inheritance", path)


def test_predict_uses_letter_alignment_column():
    def predict_with_alignment(alignment):
        return predict_inheritance("fr", "nuit", "noctem", letter_alignment=alignment)

    default = predict_inheritance("fr", "nuit", "noctem")
    unchanged = predict_with_alignment(default["letter_alignment"])
    assert unchanged["p_borrowed"] == default["p_borrowed"]
    corrected = predict_with_alignment("n u i - t - - / n o - c t e m")
    assert corrected["roboborrow_letter_alignment"] == "fr: n u i - t / la: n o - c t"
    assert corrected["evidence"] != default["evidence"]
    assert predict_with_alignment(lingpy.nw_align("nuit", "noctem"))["verdict"] == "inherited"


def test_invalid_rows_are_preserved_in_order_with_uncertain_verdict(tmp_path):
    reason_by_word = {
        "Ã©cole": "garbled",
        "": "empty",
        "ночь": "not in French spelling",
        "a" * 5000: "longer than",
    }
    words = [*reason_by_word, "nuit"]
    rows = [{"Language": "fr", "Word": word, "Etymon": "nox", "custom": "nan"} for word in words]
    rows.append({"Language": "Klingon", "Word": "ram", "Etymon": "", "custom": "007"})
    table_path = write_csv(tmp_path / "table.csv", rows)
    predictions = run_roboborrow("predict inheritance", table_path).rows
    assert [{column: row[column] for column in rows[0]} for row in predictions] == rows
    expected_reasons = [*reason_by_word.values(), "", "does not know Klingon"]
    for row, reason in zip(predictions, expected_reasons, strict=True):
        assert reason in row["note"]
        assert row["verdict"] == ("uncertain" if reason else "inherited")


def test_predict_command_logs_error_for_invalid_arguments(tmp_path):
    table_path = write_csv(tmp_path / "table.csv", [{"language": "fr", "word": "nuit"}])
    for arguments, message in [
        (["direction", table_path], "no column language1"),
        (["inheritance", tmp_path / "missing.csv"], "No such file"),
        (["inheritance", table_path, "--output", table_path], "--overwrite"),
        (["inheritance", table_path, "--output", table_path, "--overwrite"], "never changed"),
        (["inheritance", table_path, "--model", table_path], "not a roboborrow model"),
    ]:
        result = run_roboborrow("predict", *arguments)
        assert (result.status, result.stdout) == (1, "")
        assert message in result.log


def test_predict_command_exits_silently_on_broken_pipe(tmp_path, inheritance_rows):
    table_path = write_csv(tmp_path / "table.csv", inheritance_rows[:3000])
    command = [sys.executable, "-m", "lexibank_roboborrow", "predict", "inheritance", table_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_null_markers_are_missing_words():
    assert {row["letter_alignment"] or "" for row in predict_case_file("null-etymon")} == {""}
    verdicts = {row["verdict"] for row in predict_case_file("null-partner", "direction")}
    assert verdicts == {"uncertain"}


def test_predict_parses_variants_colons_merged_cells_and_duplicate_columns():
    assert predict_case_file("comma-variants")[0]["note"] == "only frêle is judged, not fragile"
    colon_rows = predict_case_file("colon-length")
    assert {row["verdict"] for row in colon_rows if row["word"] == "ciudad"} == {"inherited"}
    assert len({row["etymon"] for row in predict_case_file("merged-etymon")}) == 1
    assert sum("comment" in column for column in predict_case_file("same-named-columns")[0]) == 2


@pytest.mark.parametrize(
    ("name", "encoding", "word"),
    [("windows-1250", "cp1250", "ţară"), ("mac-roman", "mac-roman", "école")],
)
def test_legacy_encoding_requires_encoding_option(name, encoding, word):
    with pytest.raises(rb.RoboborrowError, match="--encoding"):
        predict_case_file(name)
    assert predict_case_file(name, encoding=encoding)[0]["word"] == word
