"""Loan detection in a language that the lexicon does not cover."""

import random

import numpy as np
import pytest
from conftest import get_active_directory, get_shared_path, read_csv, write_csv
from hypothesis import given
from hypothesis import strategies as st

import lexibank_roboborrow as rb
from lexibank_roboborrow.features.base import FitContext
from lexibank_roboborrow.features.batch import PairBatch
from lexibank_roboborrow.features.kernels import KernelRegression
from lexibank_roboborrow.lexicon.contacts import ContactLanguages
from lexibank_roboborrow.lexicon.lexicon import Lexicon
from lexibank_roboborrow.lexicon.phonetic_keys import PhoneticVocabulary, to_loan_key
from lexibank_roboborrow.models.classifiers import WordClassifier, WordlistClassifier
from lexibank_roboborrow.tasks.inheritance.decision import WORD_HEAD

SPANISH_WORDS = (
    "caballo camisa cuchara escuela iglesia ventana semana domingo gallina oveja naranja tijeras "
    "jabon dinero zapato botella cuchillo bandera cebolla soldado mercado puente abogado"
)


def generate_wordlist(seed, native_count):
    """Return rows of native words with open syllables, and one Spanish loan for every ten."""
    rng = random.Random(seed)
    onsets = ("k", "t", "p", "m", "n", "w", "ts", "s")
    syllables = [onset + vowel for onset in onsets for vowel in "aiu"]
    native_words = {
        "".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(native_count)
    }
    loans = rng.sample(SPANISH_WORDS.split(), native_count // 10)
    return [
        *build_rows("Testish", sorted(native_words), label="inherited"),
        *build_rows("Testish", loans, label="borrowed"),
    ]


def build_rows(language, words, **extra_cells):
    return [{"language": language, "word": word, **extra_cells} for word in words]


def list_configured_features(estimator_class):
    return [*estimator_class.config.form_features, *estimator_class.config.lexicon_features]


def list_fitted_features(model):
    return [type(feature) for feature in model.heads[WORD_HEAD].pipeline.features]


@pytest.fixture(scope="module")
def wordlist_model(tmp_path_factory):
    table_path = tmp_path_factory.mktemp("wordlist") / "table.csv"
    return rb.train("inheritance", write_csv(table_path, generate_wordlist(0, 150)))


def test_model_trained_on_few_loans_predicts_correctly_after_saving(tmp_path, wordlist_model):
    rb.save_model(wordlist_model, tmp_path / "model.npz")
    test_rows = build_rows("Testish", ["cerveza", "tsakumi"])
    predictions = rb.predict("inheritance", test_rows, tmp_path / "model.npz")
    assert [row["verdict"] for row in predictions] == ["borrowed", "inherited"]
    assert predictions == rb.predict("inheritance", test_rows, wordlist_model)
    explanation = rb.explain("Testish:cerveza", model=wordlist_model)
    total_weight = sum(reason.weight for reason in explanation.reasons[1:])
    assert total_weight == pytest.approx(predictions[0]["evidence"], abs=0.01)


def test_alphabet_of_non_daughter_language_does_not_change_features(wordlist_model, small_dataset):
    path = small_dataset / "etc/languages.csv"
    languages = read_csv(path)
    new_cells = {"ID": "testish", "Name": "Testish", "Alphabet": "a-z"}
    write_csv(path, [*languages, dict.fromkeys(languages[0], "") | new_cells])
    model = rb.train("inheritance", generate_wordlist(0, 50))
    assert model.profile.get_language("Testish").alphabet == "a-z"
    assert "testish" not in get_active_directory().profile.daughters
    assert list_fitted_features(model) == list_fitted_features(wordlist_model)


def test_lexicon_architecture_changes_features(wordlist_model):
    model = rb.train("inheritance", generate_wordlist(0, 50), architecture="lexicon")
    assert list_fitted_features(wordlist_model) == list_configured_features(WordlistClassifier)
    assert list_fitted_features(model) == list_configured_features(WordClassifier)
    assert list_fitted_features(model) != list_fitted_features(wordlist_model)


@pytest.mark.parametrize("row_index", [0, -1])
def test_features_are_independent_of_own_label(row_index):
    rows = generate_wordlist(0, 50)
    pairs = rb.aligned_pairs("inheritance", rows)

    def compute_features(positive_indices):
        positive_pairs = [pairs[index] for index in positive_indices]
        context = FitContext(Lexicon(), pairs, ["testish"], positive_pairs=positive_pairs)
        values_by_key = {}
        for feature_class in list_configured_features(WordlistClassifier):
            batch = PairBatch([pairs[row_index]], Lexicon())
            values_by_key |= feature_class.fit(context).compute_values(batch)
        return {key: values.item() for key, values in values_by_key.items()}

    loan_indices = {index for index, row in enumerate(rows) if row["label"] == "borrowed"}
    flipped_indices = loan_indices ^ {row_index % len(rows)}
    expected = compute_features(loan_indices)
    assert compute_features(flipped_indices) == pytest.approx(expected, abs=0.001)


def test_explanation_names_similar_foreign_word_and_wordlist_neighbors():
    model = rb.train("inheritance", generate_wordlist(0, 200))

    def format_reasons(word):
        reasons = rb.explain(f"Testish:{word}", model=model).reasons
        return "\n".join(reason.text for reason in reasons)

    assert "‹ospital› sounds like Spanish ‹hospital›" in format_reasons("ospital")
    neighbor_text = "‹gallinero› is more like the list's loans, such as ‹gallina›"
    assert neighbor_text in format_reasons("gallinero")
    assert "sounds like" not in format_reasons("tsakumi")
    assert "such as" not in format_reasons("zzz")


def test_loan_label_in_other_language_is_evidence_of_loan():
    # The donor has no wordlist, and its words have the same phonotactics as the native ones.
    words = [row["word"] for row in generate_wordlist(1, 230) if len(row["word"]) > 6]
    loans = words[::4]
    native_words = [word for index, word in enumerate(words) if index % 4]
    training_rows = [
        *build_rows("Testish", loans[5:], label="borrowed"),
        *build_rows("Testish", native_words[5::2], label="inherited"),
        *build_rows("Otherish", loans, label="borrowed"),
        *build_rows("Otherish", native_words[6::2], label="inherited"),
    ]
    test_rows = build_rows("Testish", loans[:5] + native_words[:5])
    predictions = rb.predict("inheritance", test_rows, rb.train("inheritance", training_rows))
    assert [row["evidence"] > 0 for row in predictions] == [True] * 5 + [False] * 5


@given(st.lists(st.text("ab -'1ŋ́水", min_size=1, max_size=9), min_size=1, max_size=40, unique=True))
def test_kernel_regression_scores_are_finite_for_any_wordlist(words):
    is_loan = np.arange(len(words)) % 3 == 0
    contacts = ContactLanguages({}, {"x": words, "y": ["abab"]}, {"x": words[::3], "y": []})
    regression = KernelRegression("x", contacts, is_loan.astype(float)).fit()
    assert np.isfinite(regression.compute_scores([*words, "baba"])).all()


@pytest.mark.parametrize(
    ("word", "source"), [("kabayu", "caballo"), ("eskwela", "escuela"), ("салдат", "soldado")]
)
def test_most_similar_word_to_loan_is_its_source(word, source):
    vocabulary = PhoneticVocabulary("es", SPANISH_WORDS.split())
    assert vocabulary.find_most_similar(to_loan_key(word)) == source


def test_loan_key_is_independent_of_script():
    assert to_loan_key("chai") == to_loan_key("чай") == to_loan_key("čaj")


def test_loan_f1_on_ket_wordlist_meets_bound():
    wold_rows = read_csv(get_shared_path("external/wold-41.csv"))
    ket_rows = [row for row in wold_rows if row["language"] == "Ket"]
    evaluation = rb.evaluate("inheritance", ket_rows, verdicts=False)
    assert evaluation.overall["mean F1 of the loans, under an even prior"] > 0.5


def test_predict_accepts_unseen_characters_only_in_training_script():
    training_rows = [
        *build_rows("Hakka", "水火山手人口天心", label="inherited"),
        *build_rows("Hakka", ["咖啡", "沙发", "巧克力", "葡萄", "坦克", "逻辑"], label="borrowed"),
        *build_rows("Hakka", ["да"], label="borrowed"),
    ]
    model = rb.train("inheritance", training_rows)
    test_rows = build_rows("Hakka", ["月", "三明治", "вода"])
    moon, sandwich, cyrillic = rb.predict("inheritance", test_rows, model)
    assert moon["p_borrowed"] < 0.5 < sandwich["p_borrowed"]
    assert cyrillic["note"] == "the model never saw the letters of вода"
