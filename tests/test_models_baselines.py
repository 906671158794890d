"""The methods of Cristea et al. (2021) and Dinu et al. (2024), and `reproduce`."""

import importlib.util
import random

import numpy as np
import pytest
from conftest import ROOT, read_csv, run_roboborrow, write_csv

import lexibank_roboborrow as rb
from lexibank_roboborrow.evaluation import protocols
from lexibank_roboborrow.models.baselines.cristea import apply_edit_rules
from lexibank_roboborrow.models.baselines.mismatches import extract_mismatch_ngrams
from lexibank_roboborrow.models.baselines.shifts import find_consonant_shifts, list_lenitions
from lexibank_roboborrow.models.methods import ALL_CRISTEA_METHODS, DINU_METHODS, Method
from lexibank_roboborrow.text.alignment import align_sequences
from lexibank_roboborrow.text.profile import Profile

PROFILE = Profile.from_directories(ROOT / "etc")
#: The phonemic variants differ only in their input, so only two of them are tested.
TESTED_CRISTEA_METHODS = [
    *(name for name in ALL_CRISTEA_METHODS if name != "majority" and "phonemic" not in name),
    "svm-etymon-phonemic",
    "edit-distance-phonemic",
]


def skip_without_extra(method):
    if method.startswith(("xgboost", "bilstm", "transformer")):
        pytest.importorskip("xgboost" if "xgboost" in method else "torch", reason="needs .[papers]")


def test_mismatch_ngrams_of_empostar():
    ngrams = extract_mismatch_ngrams(align_sequences("empostar", "impostare"), 2)
    assert sorted(ngrams) == sorted(["-$>e$", "em>im", "e>i", "r->re", "->e", "$e>$i"])


def test_alignment_ngrams_and_consonant_shifts_of_sacudir():
    alignment = align_sequences("sacudir", "succutere")
    assert alignment == (list("sac-udir-"), list("succutere"))
    assert {"d>t", "ud>ut", "udi>ute", "$sa>$su"} <= set(extract_mismatch_ngrams(alignment, 3))
    shifts = find_consonant_shifts(alignment, list_lenitions(PROFILE, phonemic=False))
    assert {"t>d", "cc>c"} <= set(shifts)


def test_edit_rules_match_cristea_footnote_6():
    assert apply_edit_rules(PROFILE, "ro", "foc", "focus") == "focu"
    assert apply_edit_rules(PROFILE, "la", "focus", "focus") == "focu"
    assert apply_edit_rules(PROFILE, "ro", "cânta", "cantare") == "cântare"


@pytest.mark.parametrize("method", TESTED_CRISTEA_METHODS)
def test_cristea_method_exceeds_majority_baseline(method, french_rows):
    skip_without_extra(method)
    pairs = rb.aligned_pairs("inheritance", french_rows)
    labels = np.array([row["label"] for row in french_rows])
    estimator = Method(method).build_baseline(PROFILE).fit(pairs[::2], labels[::2])
    majority_share = max(np.mean(labels == label) for label in set(labels))
    assert estimator.score(pairs[1::2], labels[1::2]) > majority_share + 0.05


@pytest.mark.parametrize(
    "method",
    [
        pytest.param(name, marks=[pytest.mark.slow] if "transformer" in name else [])
        for name in DINU_METHODS
    ],
)
def test_dinu_method_learns_synthetic_suffix(method, spanish_italian_rows):
    skip_without_extra(method)
    rng = random.Random(0)
    labels = [rng.random() < 0.5 for _ in range(300)]
    rows = [
        row | {"word1": row["word1"][:4] + ("ux" if label else ""), "word2": row["word2"][:4]}
        for row, label in zip(spanish_italian_rows, labels, strict=False)
    ]
    pairs = rb.aligned_pairs("direction", rows)
    estimator = Method(method).build_baseline(PROFILE).fit(pairs[:240], labels[:240])
    assert estimator.score(pairs[240:], labels[240:]) > 0.8


def test_missing_extra_error_includes_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    result = run_roboborrow("evaluate inheritance --method bilstm")
    assert (result.status, result.log.count("\n")) == (1, 1)
    assert "pip install" in result.log


def test_reproduce_accepts_custom_table_and_reruns_only_uncached_experiments(
    tmp_path, inheritance_rows, monkeypatch
):
    rows = [row for row in inheritance_rows if row["language"] == "ro"]
    table_path = write_csv(tmp_path / "table.csv", rows[::8])
    dex_path = write_csv(tmp_path / "dex.csv", rows[1::8])
    output_directory = tmp_path / "output"
    command_line = (
        f"reproduce {table_path} -o {output_directory} --dex {dex_path}"
        " --method majority --method svm --method svm-etymon"
    )
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert run_roboborrow(command_line).status == 0
    scores = {
        (row["data"], row["method"]): row
        for row in read_csv(output_directory / "cristea-table-6.csv")
    }
    assert scores["ro", "svm-etymon"]["published_f1"] == "90.5"
    assert scores["ro DEX edit", "svm"]["published_f1"] == "92.1"
    for row in scores.values():
        assert 55 < float(row["low"]) <= float(row["f1"]) <= float(row["high"])
    page = (output_directory / "index.html").read_text("utf-8")
    assert all(f"cristea-figure-{number}.png" in page for number in (2, 3, 4))

    deleted_path = next((output_directory / "runs").glob("svm-*"))
    deleted_path.unlink()
    recomputed_paths = []
    run_experiment = protocols._run_experiment

    def record_experiment(job):
        recomputed_paths.append(job.cache_path)
        run_experiment(job)

    monkeypatch.setattr(protocols, "_run_experiment", record_experiment)
    assert run_roboborrow(command_line).status == 0
    assert recomputed_paths == [deleted_path]
    assert (output_directory / "index.html").read_text("utf-8") == page


def test_reproduce_writes_tables_and_page_for_both_papers(tmp_path, small_dataset):
    output_directory = tmp_path / "output"
    methods = ["svm", "svm-etymon", "ensemble-graphic", "ensemble-phonemic"]
    rb.reproduce(output_directory, languages=["es", "Italian", "fr"], methods=methods)
    counts = {row["direction"]: row for row in read_csv(output_directory / "dinu-table-1.csv")}
    assert (counts["it>fr"]["published"], counts["fr>it"]["published"]) == ("915", "1981")
    assert [row["model"] for row in read_csv(output_directory / "dinu-table-3.csv")] == methods[2:]
    page = (output_directory / "index.html").read_text("utf-8")
    assert all(figure.name in page for figure in output_directory.glob("*.png"))
    assert all(name in page for name in ("Cristea", "Dinu", *methods))
