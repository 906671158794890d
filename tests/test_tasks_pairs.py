"""If the premise of a pair task fails, the verdict is not confident and the note says why."""

import pytest
from conftest import ROOT, get_shared_path, read_csv
from hypothesis import given
from hypothesis import strategies as st

import lexibank_roboborrow as rb
from lexibank_roboborrow.lexicon.phonetic_index import PhoneticIndex, PhoneticKeys

INHERITANCE_COLUMNS = ("language", "word", "etymon")
DIRECTION_COLUMNS = ("language1", "word1", "language2", "word2")


def predict_inheritance(line):
    row = dict(zip(INHERITANCE_COLUMNS, line.split(), strict=False))
    return rb.predict("inheritance", [row])[0]


def compute_inherited_share(rows):
    return sum(row["verdict"] == "inherited" for row in rb.predict("inheritance", rows)) / len(rows)


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("es hotel hospitalis", "French hôtel"),
        ("it mangiare manducare", "Old French mangier"),
        ("fr cavalier caballarius", "from Italian"),
        ("es alcalde calidus", "from Arabic"),
        ("es aceite oleum", "from Arabic"),
        ("es mucho mucus", "mult- fits better"),
        ("es ajedrez", "from Arabic"),
        ("ro război", "from Slavic"),
        ("es líder", "from English"),
    ],
)
def test_word_of_other_origin_is_not_inherited_and_note_names_source(line, note):
    prediction = predict_inheritance(line)
    assert prediction["verdict"] in ("other", "unrelated", "uncertain")
    assert note in prediction["note"]


@pytest.mark.parametrize("line", ["fr rançon redemptio", "es echar iactare", "es viejo vetulus"])
def test_divergent_reflex_is_not_unrelated_to_etymon(line):
    assert predict_inheritance(line)["verdict"] != "unrelated"


@pytest.mark.parametrize(
    ("line", "donor"), [("es almohada pt almofada", "Arabic"), ("es fútbol pt futebol", "English")]
)
def test_note_names_donor_of_parallel_loans(line, donor):
    row = dict(zip(DIRECTION_COLUMNS, line.split(), strict=True))
    (prediction,) = rb.predict("direction", [row])
    assert prediction["verdict"] == "parallel"
    assert prediction["note"].startswith(f"both likely borrowed from {donor}")


def test_explanation_includes_alternative_source():
    assert "French ‹hôtel›" in " ".join(str(rb.explain("es:hotel", "la:hospitalis")).split())


def test_held_out_indirect_loans_are_rarely_inherited_unlike_held_out_reflexes():
    indirect_loans = read_csv(get_shared_path("external/es-2026-through-a-sister.csv"))
    labelled_rows = read_csv(get_shared_path("external/es-2026-new-words.csv"))
    # The shipped model was trained on raw/, which has most of the indirect loans.
    training_words = {
        row["word"]
        for name in ("etymologies", "formations")
        for row in read_csv(ROOT / f"raw/wiktionary/{name}.csv")
        if row["language"] == "es"
    }
    held_out_loans = [row for row in indirect_loans if row["word"] not in training_words]
    held_out_reflexes = [
        row
        for row in labelled_rows
        if row["label"] == "inherited" and row["word"] not in training_words
    ]
    assert len(held_out_loans) >= 25
    # The measured shares are 4 of 30 and 207 of 381.
    assert compute_inherited_share(held_out_loans) <= 0.15
    assert compute_inherited_share(held_out_reflexes) >= 0.5


def test_held_out_foreign_words_are_rarely_inherited():
    rows = [
        {"language": "es", "word": row["word"]}
        for row in read_csv(get_shared_path("external/es-2026-origins.csv"))
        if row["origin"] not in ("inherited", "Latin", "formed")
    ]
    assert compute_inherited_share(rows) <= 0.015


def test_prediction_is_independent_of_other_rows(inheritance_rows):
    rows = inheritance_rows[::300]
    single_predictions = [rb.predict("inheritance", [row])[0] for row in rows[::10]]
    assert rb.predict("inheritance", rows)[::10] == single_predictions


@given(st.lists(st.text("abcéhilnorstuy-ж", max_size=11), min_size=1))
def test_nearest_neighbor_of_indexed_word_has_same_phonetic_key(words):
    phonetic_keys = PhoneticKeys.from_words(words)
    indices, similarities = PhoneticIndex(phonetic_keys).find_neighbors(phonetic_keys, 2)
    nearest_keys = phonetic_keys.keys[indices[range(len(words)), similarities.argmax(1)]]
    assert [key[:12] for key in nearest_keys] == [key[:12] for key in phonetic_keys.keys]
