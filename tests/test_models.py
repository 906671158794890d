"""The shipped models, and the training of new ones."""

import dataclasses
import pickle
import random
import zipfile

import numpy as np
import pytest
from conftest import CASES, DATA, get_active_directory, run_roboborrow, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import lexibank_roboborrow as rb
from lexibank_roboborrow.lexicon.corpus import Corpus
from lexibank_roboborrow.models import linear
from lexibank_roboborrow.models.storage import load_pretrained_model
from lexibank_roboborrow.tasks.direction.decision import DirectionPolicy
from lexibank_roboborrow.tasks.inheritance.decision import InheritancePolicy


def get_training_rules(profile):
    """Return the profile's tables without the catalog codes, which training does not read."""
    blank_codes = {"Glottocode": "", "ISO639P3code": ""}
    return {name: [row | blank_codes for row in rows] for name, rows in profile.tables.items()}


def generate_family(seed, row_count=120):
    """Return labelled rows in which inherited words voice their stops, and loans do not."""
    rng = random.Random(seed)
    rows = []
    for index in range(row_count):
        etymon = "".join(rng.choice("ptk") + rng.choice("aeiou") for _ in range(3))
        is_inherited = index % 2 == 1
        word = etymon.translate(str.maketrans("ptk", "bdg")) if is_inherited else etymon
        rows.append(
            {
                "language": "Testish",
                "segments": " ".join(word),
                "etymon_segments": " ".join(etymon),
                "label": "inherited" if is_inherited else "borrowed",
            }
        )
    return rows


@pytest.mark.parametrize("task", ["origin", "inheritance", "direction"])
def test_shipped_model_matches_profile_and_release(task):
    hint = "Run: roboborrow retrain"
    model = load_pretrained_model(task)
    current_rules = get_training_rules(get_active_directory().profile)
    assert get_training_rules(model.profile) == current_rules, hint
    assert model.provenance.release == rb.__version__, hint


@pytest.mark.parametrize("task", ["inheritance", "direction"])
def test_shipped_lexicon_matches_raw_data(task):
    stored_indexes = load_pretrained_model(task).lexicon.citation_indexes
    current_indexes = Corpus.from_directory(get_active_directory()).lexicon.citation_indexes
    for name, stored_index in stored_indexes.items():
        assert stored_index.words == current_indexes[name].words
        assert stored_index.spellings == current_indexes[name].spellings


def test_sharded_training_is_accurate(french_rows, monkeypatch):
    monkeypatch.setattr(linear, "SHARD_ROWS", len(french_rows) // 5)
    assert rb.evaluate("inheritance", french_rows, "ngrams", verdicts=False).mean.accuracy > 0.8


@pytest.mark.slow
def test_model_version_depends_on_rows_method_and_seed_but_not_row_order(french_rows):
    rows = french_rows[::8]
    model = rb.train("inheritance", rows)
    reordered_model = pickle.loads(pickle.dumps(rb.train("inheritance", rows[::-1])))
    predictions = rb.predict("inheritance", french_rows, model)
    assert predictions == rb.predict("inheritance", french_rows, reordered_model)
    other_models = [
        rb.train("inheritance", rows[1:]),
        rb.train("inheritance", rows, method="forms"),
        rb.train("inheritance", rows, seed=1),
    ]
    assert len({model.version, *(other.version for other in other_models)}) == 4


def test_ten_training_rows_give_low_confidence(french_rows):
    model = rb.train("inheritance", CASES / "tables/ten-training-rows.csv")
    predictions = rb.predict("inheritance", french_rows, model)
    probabilities = [row["p_borrowed"] for row in predictions if row["p_borrowed"]]
    assert 0.05 < min(probabilities) < max(probabilities) < 0.95


def test_estimator_supports_scikit_learn_api(french_rows):
    pairs = rb.aligned_pairs("inheritance", french_rows)
    labels = [row["label"] for row in french_rows]
    estimator = clone(rb.InheritanceClassifier(evidence="forms"))
    with pytest.raises(NotFittedError):
        estimator.predict(pairs)
    assert cross_val_score(estimator, pairs, labels, cv=2).mean() > 0.8


def test_fit_rejects_invalid_evidence():
    rows = generate_family(0, 20)
    pairs = rb.aligned_pairs("inheritance", rows)
    estimator = rb.InheritanceClassifier(evidence="form")
    with pytest.raises(rb.RoboborrowError, match=r"`evidence`.* all, forms, ngrams; got 'form'"):
        estimator.fit(pairs, [row["label"] for row in rows])


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_saved_model_of_custom_family_keeps_predictions_and_thresholds(tmp_path_factory, seed):
    model = rb.train("inheritance", generate_family(seed))
    path = tmp_path_factory.mktemp("model") / "model.npz"
    rb.save_model(model, path)
    test_rows = generate_family(seed + 1, 20)
    predictions = rb.predict("inheritance", test_rows, path)
    assert predictions == rb.predict("inheritance", test_rows, model)
    assert [row["verdict"] for row in predictions] == [row["label"] for row in test_rows]
    assert rb.load_model(path).thresholds == dataclasses.asdict(InheritancePolicy())


@pytest.fixture(scope="module")
def direction_model_path(tmp_path_factory, spanish_italian_rows):
    directory = tmp_path_factory.mktemp("direction")
    table_path = write_csv(directory / "table.csv", spanish_italian_rows)
    model_path = directory / "model.npz"
    assert run_roboborrow("train direction", table_path, "-o", model_path).status == 0
    return model_path


def test_commands_use_model_from_train_command(
    tmp_path, spanish_italian_rows, direction_model_path
):
    table_path = write_csv(tmp_path / "table.csv", spanish_italian_rows)
    result = run_roboborrow("predict direction", table_path, "--model", direction_model_path)
    is_correct = [
        (float(row["p_donor1"]) > 0.5) == (row["donor"] == "es")
        for row in result.rows
        if row["p_donor1"]
    ]
    assert np.mean(is_correct) > 0.8
    result = run_roboborrow("explain fr:nuit --model", direction_model_path)
    assert "trained for direction" in result.log


def test_trained_direction_model_stores_policy_thresholds(direction_model_path):
    assert rb.load_model(direction_model_path).thresholds == dataclasses.asdict(DirectionPolicy())


def test_model_file_holds_only_arrays_and_load_rejects_corruption(tmp_path):
    path = DATA / "format-1-inheritance.npz"
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(path).namelist())
    content = path.read_bytes()
    for corrupted in (content[:-200], content[:5000] + bytes(50) + content[5050:], b""):
        (tmp_path / "model.npz").write_bytes(corrupted)
        with pytest.raises(rb.RoboborrowError, match="damaged"):
            rb.load_model(tmp_path / "model.npz")


def test_train_rejects_too_few_examples():
    with pytest.raises(rb.RoboborrowError, match="at least 5"):
        rb.train("inheritance", generate_family(0, 6))


@pytest.mark.parametrize(
    ("task", "architecture", "message"),
    [
        ("inheritance", "forest", "--architecture must be one of lexicon, wordlist; got forest"),
        ("direction", "lexicon", "direction takes no --architecture"),
        ("origin", "wordlist", "origin takes no --architecture"),
    ],
)
def test_train_rejects_invalid_architecture(task, architecture, message):
    with pytest.raises(rb.RoboborrowError, match=message):
        rb.train(task, generate_family(0), architecture=architecture)
