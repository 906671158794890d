"""Normalisation, stemming, alignment and transcription of words."""

import unicodedata

import pytest
from conftest import ROOT
from hypothesis import example, given
from hypothesis import strategies as st

from lexibank_roboborrow.quiet_lingpy import lingpy
from lexibank_roboborrow.text.alignment import align_sequences
from lexibank_roboborrow.text.phonemes import transcribe_words
from lexibank_roboborrow.text.profile import Profile

PROFILE = Profile.from_directories(ROOT / "etc")
LANGUAGE_STRATEGY = st.sampled_from(["ca", "es", "fr", "it", "la", "pt", "ro"])
WORD_STRATEGY = st.text("abcdeilmnorstuàéíāōñçăîșț", min_size=1, max_size=12)


@pytest.mark.parametrize("name", ["fr", "FR", "Fr.", "French", "fra", "stan1290", " français "])
def test_get_language_accepts_codes_and_aliases(name):
    assert PROFILE.get_language(name).id == "fr"


@pytest.mark.parametrize(
    ("language_id", "cited_form", "expected"),
    [
        ("la", "*Dīrēctus", "directus"),
        ("la", "ratio, -onis", "ratio"),
        ("la", "CVLTVRA", "cultura"),
        ("la", "< Lat. ueritas 'truth'", "veritas"),
        ("ro", "a zbura", "zbura"),
        ("ro", "ţară (1)", "țară"),
        ("it", "compleànno", "compleanno"),
        ("it", "città", "città"),
        ("es", "razón", "razón"),
    ],
)
def test_normalize_word_removes_dictionary_notation(language_id, cited_form, expected):
    assert PROFILE.normalize_word(language_id, cited_form) == expected


@pytest.mark.parametrize(
    "forms", ["nox noctem", "canto cantare", "ratio rationem", "rosa rosam", "veritas veritatem"]
)
def test_get_stem_is_equal_for_citation_forms_of_one_lemma(forms):
    assert len({PROFILE.get_stem("la", form) for form in forms.split()}) == 1


@given(LANGUAGE_STRATEGY, WORD_STRATEGY)
def test_normalize_word_is_idempotent_and_ignores_case_and_normal_form(language_id, word):
    normalized = PROFILE.normalize_word(language_id, word)
    decomposed = unicodedata.normalize("NFD", word.upper())
    assert PROFILE.normalize_word(language_id, decomposed) == normalized
    assert PROFILE.normalize_word(language_id, f"\u00a0*{word} ") == normalized
    assert PROFILE.normalize_word(language_id, normalized) == normalized


@given(WORD_STRATEGY, WORD_STRATEGY)
@example("nuit", "nuit")  # `align_sequences` bypasses LingPy for equal sequences.
@example("ab", "ba")  # Two alignments have the best score.
@example(["k", "a", "sː", "a"], ["k", "a", "z", "a"])
def test_align_sequences_matches_lingpy_nw_align(first, second):
    assert list(align_sequences(first, second)) == list(lingpy.nw_align(first, second)[:2])


def test_transcribe_words_preserves_positions_around_empty_word():
    transcriptions = transcribe_words(PROFILE, "it", ["cassa", "", "gatto"])
    assert [transcription.segments for transcription in transcriptions] == [
        ["k", "a", "sː", "a"],
        [],
        ["g", "a", "tː", "o"],
    ]


@pytest.mark.parametrize(
    ("language_id", "word", "expected"),
    [("ro", "câine", "k ɨɪ n e"), ("fr", "nuit", "n ɥ i"), ("fr", "algorithme", "a l g o ʁ i t m")],
)
def test_transcribe_words_uses_language_specific_phonemes(language_id, word, expected):
    assert transcribe_words(PROFILE, language_id, [word])[0].segments == expected.split()


def test_transcribe_words_returns_no_segments_without_espeak_voice():
    assert transcribe_words(PROFILE, "gl", ["noite"])[0].segments == []
