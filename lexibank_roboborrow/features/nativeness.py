"""How typical a spelling is of a language, by Markov chains over the words in wordfreq's lists."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from ..lexicon.frequencies import iter_words_by_frequency
from ..text.normalization import strip_accents
from .base import Feature, FeatureObservation, FeatureValues, add_topic
from .batch import PairBatch
from .markov import collect_ngram_buckets, estimate_log_probabilities
from .packed_sequences import PackedSequences, hash_words, search_sorted

#: The size of the hash table that holds one language's n-gram counts for all chains.
COUNT_TABLE_SIZE = 1 << 21
#: The number of words whose n-grams are counted at a time.
CHUNK_SIZE = 20_000


class MarkovChainSpec(NamedTuple):
    """The settings of a Markov chain over the letters of a frequency list's words."""

    order: int
    #: The chain is fitted on this many of the most frequent words.
    word_count: int
    #: Whether to strip accents, which would otherwise identify the language on their own.
    strips_accents: bool

    def normalize_words(self, words: list[str]) -> list[str]:
        """Return `words` as this chain reads them."""
        return list(map(strip_accents, words)) if self.strips_accents else words

    def build_salts(self, word_count: int) -> np.ndarray:
        """Return salts of shape (word_count,) that separate this chain's n-grams from others'."""
        return np.full(word_count, self.order, np.uint64)


#: The chain that explanations describe.
MAIN_CHAIN_SPEC = MarkovChainSpec(order=5, word_count=200_000, strips_accents=False)
CHAIN_SPECS = (MAIN_CHAIN_SPEC, MarkovChainSpec(order=3, word_count=15_000, strips_accents=True))


class _FrequencyListChain(NamedTuple):
    """A Markov chain fitted on one frequency list."""

    spec: MarkovChainSpec
    #: By bucket modulo COUNT_TABLE_SIZE. All chains of one list share this array.
    ngram_counts: np.ndarray
    #: The sorted hashes of the training words.
    word_hashes: np.ndarray

    def compute_mean_log_probabilities(self, words: list[str]) -> np.ndarray:
        """Return the mean log probability of each word's symbols, as if the list lacked that word.

        The result has shape (n_words,). The mean covers the letters and the end boundary.
        """
        words = self.spec.normalize_words(words)
        sequences = PackedSequences.from_words(words)
        _, is_training_word = search_sorted(self.word_hashes, hash_words(words))

        def get_counts(buckets: np.ndarray, rows: np.ndarray) -> np.ndarray:
            counts = self.ngram_counts[buckets % COUNT_TABLE_SIZE] - is_training_word[rows]
            held_out_counts: np.ndarray = np.maximum(counts, 0)
            return held_out_counts[:, None]

        log_probabilities = estimate_log_probabilities(
            sequences, self.spec.order, self.spec.build_salts(len(words)), get_counts
        )
        symbol_counts = sequences.count_tokens() + 1
        means: np.ndarray = sequences.sum_by_row(log_probabilities[:, 0]) / symbol_counts
        return means


@functools.cache
def _fit_chains(list_name: str) -> list[_FrequencyListChain]:
    """Return a chain for each of CHAIN_SPECS, or none if wordfreq has no list `list_name`."""
    max_word_count = max(spec.word_count for spec in CHAIN_SPECS)
    entries = itertools.islice(iter_words_by_frequency(list_name), max_word_count)
    frequent_words = [word for word, _ in entries]
    if not frequent_words:
        return []
    ngram_counts = np.zeros(COUNT_TABLE_SIZE, np.int32)
    chains = []
    for spec in CHAIN_SPECS:
        words = list(dict.fromkeys(spec.normalize_words(frequent_words[: spec.word_count])))
        for start in range(0, len(words), CHUNK_SIZE):
            sequences = PackedSequences.from_words(words[start : start + CHUNK_SIZE])
            buckets = collect_ngram_buckets(sequences, spec.order, spec.build_salts(CHUNK_SIZE))
            np.add.at(ngram_counts, buckets % COUNT_TABLE_SIZE, np.int32(1))
        chains.append(_FrequencyListChain(spec, ngram_counts, np.sort(hash_words(words))))
    return chains


def _score_first_words(batch: PairBatch, *, in_other_language: bool) -> np.ndarray:
    """Return the first words' mean log probabilities, of shape (n_chains, n_pairs).

    The chains are those of each pair's first language, or of its second if `in_other_language`.
    The value is 0 where that language has no frequency list.
    """
    scores = np.zeros((len(CHAIN_SPECS), batch.row_count))
    language_batch = batch.swap_words() if in_other_language else batch
    for language_id, rows in language_batch.iter_languages():
        words = [batch.words[row] for row in rows]
        for chain_index, chain in enumerate(_fit_chains(batch.select_frequency_list(language_id))):
            scores[chain_index, rows] = chain.compute_mean_log_probabilities(words)
    return scores


class Nativeness(Feature):
    """How typical the word's spelling is of its language, and how much more than of the other."""

    name = "nativeness"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        scores = _score_first_words(batch, in_other_language=False)
        margins = scores - _score_first_words(batch, in_other_language=True)
        values = {}
        for chain_index, spec in enumerate(CHAIN_SPECS):
            values[f"own {spec.order}"] = scores[chain_index]
            values[f"lead {spec.order}"] = margins[chain_index]
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        language_name = observation.language_name
        other_name = observation.other_language_name
        score = observation.values[f"own {MAIN_CHAIN_SPEC.order}"]
        margin = observation.values[f"lead {MAIN_CHAIN_SPEC.order}"]
        # A language without a frequency list scores 0. For the other one, `margin` is then `score`.
        if score in (0, margin):
            return f"running text is not at hand for both {language_name} and {other_name}"
        subject = f"{language_name} ‹{observation.pair.word1}›"
        if margin >= 0:
            return f"{subject} is spelt more like {language_name} than like {other_name}"
        return f"{subject} is spelt more like {other_name} than like {language_name}"
