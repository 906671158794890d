"""`evaluate` and `audit`."""

import random

import pytest
from conftest import ROOT, get_shared_path, read_csv, run_roboborrow, write_csv
from sklearn.metrics import f1_score

import lexibank_roboborrow as rb

CALIBRATION_METRIC = "expected calibration error"


@pytest.mark.slow
def test_inheritance_benchmark_meets_score_bounds():
    evaluation = rb.evaluate("inheritance", ROOT / "benchmarks/inheritance.csv", verdicts=False)
    assert evaluation.mean.f1 >= 0.918
    assert evaluation.overall["accuracy on the surest 80%"] >= 0.965
    assert evaluation.overall[CALIBRATION_METRIC] < 0.03


@pytest.mark.slow
def test_direction_benchmark_meets_score_bounds():
    evaluation = rb.evaluate("direction", ROOT / "benchmarks/direction.csv", verdicts=False)
    assert evaluation.mean.f1 >= 0.8
    assert evaluation.overall[CALIBRATION_METRIC] < 0.03


@pytest.mark.parametrize("task", ["inheritance", "direction"])
def test_benchmark_matches_shared_copy(task):
    shared_rows = read_csv(get_shared_path(f"benchmark/{task}.csv"))
    assert read_csv(ROOT / f"benchmarks/{task}.csv") == shared_rows


def test_saved_predictions_reproduce_printed_f1(tmp_path, french_rows):
    table_path = write_csv(tmp_path / "table.csv", french_rows)
    result = run_roboborrow("evaluate inheritance", table_path, "-o", tmp_path / "output.csv")
    rows = read_csv(tmp_path / "output.csv")
    assert [row["word"] for row in rows] == [row["word"] for row in french_rows]
    y_true = [row["label"] for row in rows]
    y_pred = ["borrowed" if float(row["p_borrowed"] or 0) > 0.5 else "inherited" for row in rows]
    assert f"{f1_score(y_true, y_pred, average='weighted'):.4f}" in result.stdout


def test_random_labels_give_chance_accuracy(french_rows):
    labels = random.Random(0).choices(["inherited", "borrowed"], k=len(french_rows))
    rows = [row | {"label": label} for row, label in zip(french_rows, labels, strict=True)]
    assert rb.evaluate("inheritance", rows, verdicts=False).mean.accuracy < 0.57


@pytest.mark.slow
def test_audit_finds_labels_that_editors_later_corrected():
    corrections = read_csv(get_shared_path("external/es-2026-corrections.csv"))
    corrected_words = {row["word"] for row in corrections}
    findings = rb.audit("inheritance", ROOT / "benchmarks/inheritance.csv").findings
    spanish_words = [finding.words[1] for finding in findings if finding.words[0] == "es"]
    assert len(corrected_words & set(spanish_words[:100])) >= 56


def test_audit_outputs_applicable_correction_for_injected_error(small_dataset):
    path = small_dataset / "raw/wiktionary/etymologies.csv"
    rows = [
        row | {"relation": "borrowed"} if row["word"] == "nuit" else row for row in read_csv(path)
    ]
    write_csv(path, rows)
    result = run_roboborrow("audit inheritance --as-corrections --top 15")
    assert ("nuit", "inherited") in [(row["word"], row["relation"]) for row in result.rows]
    (small_dataset / "etc/corrections.csv").write_text(result.stdout, "utf-8")
    assert "nuit: inherited" in rb.explain("fr:nuit").dictionary


def test_audit_lists_pairs_labelled_in_both_directions(spanish_italian_rows):
    conflicting_row = {
        "language1": "it",
        "word1": "taccagno",
        "language2": "es",
        "word2": "tacaño",
        "donor": "es",
        "fold": "0",
    }
    audit = rb.audit("direction", [*spanish_italian_rows, conflicting_row])
    assert audit.two_way == ["es tacaño ~ it taccagno"]
    doubts = [row["doubt"] for row in audit.table().dicts() if row["doubt"] is not None]
    assert doubts == sorted(doubts, reverse=True)
    correction = audit.corrections().dicts()[0]
    assert correction["source_language"] == audit.findings[0].suggestion != correction["language"]


def test_invalid_rows_do_not_affect_scores(french_rows):
    invalid_rows = [french_rows[0] | {"language": ""}, *[french_rows[0] | {"word": "ночь"}] * 50]
    expected = rb.evaluate("inheritance", french_rows, "forms", verdicts=False)
    actual = rb.evaluate("inheritance", french_rows + invalid_rows, "forms", verdicts=False)
    assert actual.mean == expected.mean
    assert "could not be judged" in str(actual)
