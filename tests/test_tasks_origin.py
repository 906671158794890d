"""The task `origin`: the origin and the source of a word without an etymon."""

import dataclasses
import random

import pytest
from conftest import get_shared_path, read_csv, run_roboborrow, write_csv

import lexibank_roboborrow as rb
from lexibank_roboborrow.tasks.origin.decision import OriginPolicy

CONSONANTS_BY_ORIGIN = {"native": "ptkmn", "Norse": "bdgrs", "French": "fvlzj"}


def predict_origin(language, word, meaning=""):
    return rb.predict("origin", [{"language": language, "word": word, "meaning": meaning}])[0]


def generate_words(seed, row_count):
    """Return rows in which each origin has its own consonants, and a loan is its source plus n."""
    rng = random.Random(seed)
    rows = []
    for origin in rng.choices(list(CONSONANTS_BY_ORIGIN), k=row_count):
        consonants = CONSONANTS_BY_ORIGIN[origin]
        stem = "".join(rng.choice(consonants) + rng.choice("aeiou") for _ in range(3))
        rows.append(
            {
                "language": "Testish",
                "word": stem + "n",
                "origin": origin,
                "source_word": "" if origin == "native" else stem,
            }
        )
    return rows


def select_loans(rows):
    return [row for row in rows if row["source_word"]]


def format_source(row):
    return f"{row['origin']} {row['source_word']}"


def write_donor_words(path, loans):
    return write_csv(
        path, [{"language": row["origin"], "word": row["source_word"]} for row in loans]
    )


@pytest.mark.parametrize(
    ("language", "word", "verdict", "origin", "accepted_sources"),
    [
        ("es", "noche", "inherited", "inherited", {"Latin nox"}),
        ("es", "almohada", "borrowed", "Arabic", {"Andalusian Arabic مخدة", "Arabic مخدة"}),
        ("es", "líder", "borrowed", "English", {"English leader"}),
        # No source is accepted too, but not a false one such as Bulgarian разбити or Romanian boi.
        ("ro", "război", "borrowed", "Slavic", {"Proto-Slavic *orzbojь", ""}),
        ("ro", "garaj", "borrowed", "French", {"French garage"}),
        ("it", "velocemente", "formed", "formed", {"Italian veloce"}),
        ("fr", "arc-en-ciel", "formed", "formed", {"French arc", "French ciel"}),
        ("gl", "noite", "inherited", "inherited", {"Latin nox"}),
    ],
)
def test_predict_returns_origin_and_source(language, word, verdict, origin, accepted_sources):
    prediction = predict_origin(language, word)
    assert (prediction["verdict"], prediction["predicted_origin"]) == (verdict, origin)
    assert prediction["predicted_source"] in accepted_sources


@pytest.mark.parametrize(
    ("language", "reflex", "latinism"),
    [("fr", "droit", "direct"), ("es", "derecho", "directo"), ("it", "freddo", "frigido")],
)
def test_probabilities_separate_reflex_from_learned_doublet(language, reflex, latinism):
    assert predict_origin(language, reflex)["p_inherited"] > 0.8
    assert predict_origin(language, latinism)["p_borrowed"] > 0.8


def test_meaning_disambiguates_homographs():
    assert predict_origin("es", "pez", "fish")["predicted_source"] == "Latin piscis"
    assert predict_origin("es", "pez", "pitch")["predicted_source"] == "Latin pix"


def test_latinism_in_low_resource_language_is_not_inherited():
    assert predict_origin("rup", "constitutsie")["verdict"] != "inherited"


def test_origin_accuracy_on_held_out_words():
    predictions = rb.predict("origin", read_csv(get_shared_path("external/es-2026-origins.csv")))
    correct_count = sum(row["origin"] == row["predicted_origin"] for row in predictions)
    assert correct_count >= 0.52 * len(predictions)
    loans = [row for row in predictions if row["origin"] not in ("inherited", "Latin", "formed")]
    assert sum(row["verdict"] == "inherited" for row in loans) <= 0.015 * len(loans)


@pytest.fixture(scope="module")
def custom_origin_training(tmp_path_factory):
    """Return the result of `train` on synthetic words, the model's path, and held-out rows."""
    pytest.importorskip("torch", reason="needs .[papers]")
    directory = tmp_path_factory.mktemp("origin")
    training_rows = generate_words(0, 240)
    test_rows = generate_words(1, 30)
    table_path = write_csv(directory / "table.csv", training_rows)
    donor_path = write_donor_words(
        directory / "donors.csv", select_loans(training_rows + test_rows)
    )
    model_path = directory / "model.npz"
    result = run_roboborrow("train origin", table_path, "-o", model_path, "--donors", donor_path)
    return result, model_path, test_rows


def test_train_accepts_custom_origins_and_donor_words(custom_origin_training):
    result, model_path, test_rows = custom_origin_training
    assert "majority" in result.stdout, result.log
    loans = select_loans(rb.predict("origin", test_rows, model_path))
    assert [row["predicted_origin"] for row in loans] == [row["origin"] for row in loans]
    assert [row["predicted_source"] for row in loans] == list(map(format_source, loans))


def test_trained_origin_model_stores_policy_thresholds(custom_origin_training):
    _, model_path, _ = custom_origin_training
    assert rb.load_model(model_path).thresholds == dataclasses.asdict(OriginPolicy())


@pytest.mark.slow
def test_model_trained_without_source_words_predicts_only_similar_sources(tmp_path):
    pytest.importorskip("torch", reason="needs .[papers]")
    training_rows = generate_words(0, 150)
    loans = select_loans(generate_words(1, 90))
    listed_loans = select_loans(training_rows[::2]) + loans[::2]
    donor_path = write_donor_words(tmp_path / "donors.csv", listed_loans)
    rows_without_sources = [row | {"source_word": ""} for row in training_rows]
    model = rb.train("origin", rows_without_sources, donors=[donor_path])
    predicted = [row["predicted_source"] for row in rb.predict("origin", loans, model)]
    expected = list(map(format_source, loans))
    assert len(set(predicted[::2]) & set(expected[::2])) > 0.8 * len(expected[::2])
    # The sources of the loans with odd indices are not among the donor words.
    assert sum(map(bool, predicted[1::2])) < 0.4 * len(expected[1::2])


def test_few_random_labels_give_low_confidence():
    pytest.importorskip("torch", reason="needs .[papers]")
    rng = random.Random(1)
    origins = ["native", "Norse", "Saami"]
    rows = [
        row | {"origin": rng.choice(origins), "source_word": ""} for row in generate_words(1, 120)
    ]
    predictions = rb.predict("origin", rows[20:], rb.train("origin", rows[:20]))
    assert sum(row["p_origin"] > 0.8 for row in predictions) < 10
    # No training word is `formed`, so that kind of origin must have no probability.
    assert [row["p_formed"] for row in predictions] == pytest.approx([0] * 100, abs=0.001)


def test_train_accepts_wordlist_with_only_loan_flags(tmp_path):
    pytest.importorskip("torch", reason="needs .[papers]")
    rows = [
        {"doculect": "Testish", "concept": i, "form": row["word"], "loan": row["origin"] == "Norse"}
        for i, row in enumerate(generate_words(0, 90))
    ]
    model = rb.train("origin", write_csv(tmp_path / "table.csv", rows))
    test_rows = [{"language": "Testish", "word": word} for word in ("bagodun", "pikamon")]
    predictions = rb.predict("origin", test_rows, model)
    assert [row["predicted_origin"] for row in predictions] == ["other", "inherited"]
