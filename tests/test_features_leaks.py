"""The features of a word must not depend on its own dictionary entry."""

import collections
import itertools

import numpy as np
import pytest
from conftest import get_active_directory, read_csv, write_csv

import lexibank_roboborrow as rb
from lexibank_roboborrow.features.base import FitContext
from lexibank_roboborrow.features.batch import PairBatch
from lexibank_roboborrow.features.phonetic_similarity import Doublets
from lexibank_roboborrow.lexicon.corpus import Corpus
from lexibank_roboborrow.lexicon.frequencies import iter_words_by_frequency
from lexibank_roboborrow.lexicon.lexicon import Lexicon
from lexibank_roboborrow.models import classifiers
from lexibank_roboborrow.models.etymon_search import EtymonSearch
from lexibank_roboborrow.models.origin.candidates import Candidates, Query
from lexibank_roboborrow.models.origin.ranker_features import RankerFeatures
from lexibank_roboborrow.models.origin.training_data import build_training_data
from lexibank_roboborrow.tasks.labelled_data import load_labelled_data
from lexibank_roboborrow.tasks.registry import ORIGIN


def edit_entry(directory, language_id, word, edit_row):
    """Apply `edit_row` to the word's etymologies, and delete the word's citations.

    `edit_row` returns the new row, or None to delete the row.
    """
    etymology_path = directory / "raw/wiktionary/etymologies.csv"
    rows = read_csv(etymology_path)
    entry_rows = [row for row in rows if (row["language"], row["word"]) == (language_id, word)]
    assert entry_rows
    other_rows = [row for row in rows if row not in entry_rows]
    write_csv(etymology_path, other_rows + list(filter(None, map(edit_row, entry_rows))))

    citation_path = directory / "raw/wiktionary/witnesses.csv"
    citing_word = (get_active_directory().profile.get_name(language_id), word)
    other_citations = [
        row
        for row in read_csv(citation_path)
        if (row["witness_language"], row["witness_word"]) != citing_word
    ]
    write_csv(citation_path, other_citations)


def delete_row(row):
    return None


def relabel_as_borrowed(row):
    return row | {"relation": "borrowed"}


def reverse_direction(row):
    return row | {
        "language": row["source_language"],
        "word": row["source_word"],
        "source_language": row["language"],
        "source_word": row["word"],
    }


def compute_word_lengths(pairs):
    return np.array([len(pair.word1) for pair in pairs], float)


def compute_lexicon_features(pairs, estimator_classes):
    lexicon = Corpus.from_directory(get_active_directory()).lexicon
    languages = sorted({pairs[0].language1, pairs[0].language2})
    context = FitContext(lexicon, pairs, languages, form_scores=compute_word_lengths)
    feature_classes = dict.fromkeys(
        feature_class
        for estimator_class in estimator_classes
        for feature_class in estimator_class.config.lexicon_features
    )
    values_by_key = {}
    for feature_class in feature_classes:
        values_by_key |= feature_class.fit(context).compute_values(PairBatch(pairs, lexicon))
    return {key: values.tolist() for key, values in values_by_key.items()}


def compute_ranker_inputs(language_name, query):
    """Return the ranker's inputs for all possible sources with the first 3 letters of `query`.

    The key is (language, cited form) for a candidate, and the name for a feature of the query.
    """
    labelled_data = load_labelled_data(ORIGIN, None)
    parsed_rows = labelled_data.parse_rows(quiet=True)
    labels = parsed_rows.examples[parsed_rows.is_trainable].labels
    training_data = build_training_data(labels, labelled_data.corpus, 0)
    lexicon = training_data.lexicon
    query_word_indices = np.array([lexicon.get_word_indices(language_name)[query.word]])
    prefix_matches = np.flatnonzero([word.startswith(query.word[:3]) for word in lexicon.words])
    word_indices = prefix_matches[lexicon.is_attested(prefix_matches, query_word_indices)][None]
    language_indices = lexicon.get_language_indices(word_indices)
    cited_forms = list(map(lexicon.get_spelling, word_indices[0]))
    zeros = np.zeros(word_indices.shape)
    candidates = Candidates(
        queries=[query],
        query_word_indices=query_word_indices,
        word_indices=word_indices,
        mask=np.ones(word_indices.shape, bool),
        language_indices=language_indices,
        similarities=zeros,
        rule_log_odds=zeros,
        is_extra=zeros,
        cited_forms=cited_forms,
        search_keys=lexicon.get_search_keys(word_indices[0]),
    )
    features = RankerFeatures.from_candidates(candidates, lexicon, training_data.labels)
    matrix = np.column_stack([values[0] for values in features.candidate_features.values()])
    languages = [lexicon.languages[index] for index in language_indices[0]]
    candidate_keys = zip(languages, cited_forms, strict=True)
    candidate_inputs = dict(zip(candidate_keys, matrix.tolist(), strict=True))
    word_inputs = {name: values.tolist() for name, values in features.word_features.items()}
    return candidate_inputs | word_inputs


@pytest.mark.parametrize("edit_row", [delete_row, relabel_as_borrowed])
def test_inheritance_features_are_independent_of_own_entry(small_dataset, edit_row):
    pairs = rb.aligned_pairs("inheritance", [{"language": "fr", "word": "nuit", "etymon": "nox"}])
    estimator_classes = (
        classifiers.InheritanceClassifier,
        classifiers.IndirectLoanClassifier,
        classifiers.WordClassifier,
        classifiers.OtherOriginClassifier,
    )
    expected = compute_lexicon_features(pairs, estimator_classes)
    assert expected["etymon's witnesses/relatives"] > [1]
    edit_entry(small_dataset, "fr", "nuit", edit_row)
    assert compute_lexicon_features(pairs, estimator_classes) == expected


@pytest.mark.parametrize("edit_row", [delete_row, reverse_direction])
def test_direction_features_are_independent_of_own_entry(small_dataset, edit_row):
    row = {"language1": "fr", "word1": "banque", "language2": "it", "word2": "banca"}
    (pair,) = rb.aligned_pairs("direction", [row])
    pairs = [pair, pair.swap_words()]
    estimator_classes = (
        classifiers.DirectionClassifier,
        classifiers.LoanClassifier,
        classifiers.ParallelClassifier,
    )
    expected = compute_lexicon_features(pairs, estimator_classes)
    assert max(expected["witnesses/outside"]) > 0
    edit_entry(small_dataset, "fr", "banque", edit_row)
    assert compute_lexicon_features(pairs, estimator_classes) == expected


def test_candidates_exclude_rare_word_cited_only_by_own_entry(small_dataset):
    rare_words = itertools.islice(iter_words_by_frequency("it"), 100_000, None)
    rare_word = next(word for word, _ in rare_words if word.startswith("ban"))
    edit_entry(small_dataset, "fr", "banque", lambda row: row | {"source_word": rare_word})
    assert ("Italian", rare_word) not in compute_ranker_inputs("French", Query("fr", "banque"))


def test_ranker_inputs_are_independent_of_own_entry(small_dataset):
    expected = compute_ranker_inputs("French", Query("fr", "banque"))
    assert ("Italian", "banca") in expected
    edit_entry(small_dataset, "fr", "banque", delete_row)
    assert compute_ranker_inputs("French", Query("fr", "banque")) == expected


def test_doublets_exclude_word_itself_in_other_citation_form():
    row = {"language": "ca", "word": "penedir-se", "etymon": "paeniteo"}
    lexicon = Corpus.from_directory(get_active_directory()).lexicon
    batch = PairBatch(rb.aligned_pairs("inheritance", [row]), lexicon)
    assert batch.reflexes.rows.size
    assert Doublets().compute_values(batch)["other reflex/any"].tolist() == [0]


def test_etymon_search_excludes_stem_cited_only_by_word_itself(french_rows):
    pairs = rb.aligned_pairs("inheritance", french_rows)
    search = EtymonSearch.fit(FitContext(Lexicon(), pairs, ["fr"], positive_pairs=pairs))
    stem_counts = collections.Counter(pair.word2 for pair in pairs)
    unique_pairs = [pair for pair in pairs if stem_counts[pair.word2] == 1]
    assert any(
        pair.word2 in embedding.stems for pair in unique_pairs for embedding in search.embeddings
    )
    for pair in unique_pairs:
        assert pair.word2 not in search.embeddings[Lexicon.get_partition(pair.word1) % 2].stems
