"""Features that compare a word with the rest of its wordlist, for a language not in the lexicon.

Each is fitted on the wordlist's own labels, and computes a word's values without that word's label.
"""

import collections
import dataclasses
import zlib
from collections.abc import Iterable
from typing import Self

import numpy as np

from ..lexicon.contacts import ContactLanguages
from .base import Feature, FeatureObservation, FeatureValues, FitContext, add_topic
from .batch import PairBatch
from .kernels import LOAN_SHARE_THRESHOLD, KernelRegression
from .markov import MarkovModel, fit_loan_model
from .packed_sequences import PackedSequences, hash_tokens

#: The most words of one language that a regression is fitted on.
MAX_WORD_COUNT = 3000
#: The most loans, of all wordlists together, that are searched for similar words.
MAX_LOAN_COUNT = 40_000
#: The most similar words that a description names.
MAX_EXAMPLE_COUNT = 2
#: A shorter substring is a part of a word only if spaces delimit it.
MIN_PART_LENGTH = 3
#: The number of a word's parts is clipped to this value.
MAX_PART_COUNT = 3
MARKOV_ORDER = 4
MARKOV_FOLD_COUNT = 8
_CONTACT_TOPIC = "contacts"


def _compute_loan_shares(context: FitContext) -> dict[str, dict[str, float]]:
    """Return the share of each word's rows that are loans, by language ID and word, both sorted."""
    row_counts = collections.Counter((pair.language1, pair.word1) for pair in context.pairs)
    loan_counts = collections.Counter(
        (pair.language1, pair.word1) for pair in context.positive_pairs
    )
    loan_shares: dict[str, dict[str, float]] = collections.defaultdict(dict)
    for (language_id, word), row_count in sorted(row_counts.items()):
        loan_shares[language_id][word] = min(loan_counts[language_id, word] / row_count, 1)
    return dict(loan_shares)


def _hash_word(word: str) -> int:
    return zlib.crc32(word.encode())


def _sample_words(words: Iterable[str], max_count: int) -> list[str]:
    """Return a sorted, deterministic sample of at most `max_count` words."""
    return sorted(sorted(words, key=_hash_word)[:max_count])


@dataclasses.dataclass(eq=False)
class WordlistNeighbors(Feature):
    """Whether the words similar to this one, or to the same foreign words, are loans."""

    name = "neighbours"
    #: By language ID.
    regressions: dict[str, KernelRegression]

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        loan_shares = _compute_loan_shares(context)
        words_by_language = {}
        loans_by_language = {}
        for language_id, share_by_word in loan_shares.items():
            words_by_language[language_id] = _sample_words(share_by_word, MAX_WORD_COUNT)
            loans = [word for word, loan_share in share_by_word.items() if loan_share]
            max_loan_count = MAX_LOAN_COUNT // len(loan_shares)
            loans_by_language[language_id] = _sample_words(loans, max_loan_count)
        contact_rows = context.lexicon.profile.get_rows("contacts")
        major_donors = {row["ID"]: row["Name"] for row in contact_rows}
        contacts = ContactLanguages(major_donors, words_by_language, loans_by_language)
        contacts.precompute_similarities(
            [word for words in words_by_language.values() for word in words]
        )
        regressions = {}
        for language_id, words in words_by_language.items():
            labels = np.array([loan_shares[language_id][word] for word in words])
            regressions[language_id] = KernelRegression(language_id, contacts, labels).fit()
        return cls(regressions)

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        scores = np.zeros((batch.row_count, 2))
        for language_id, rows in batch.iter_languages():
            if regression := self.regressions.get(language_id):
                scores[rows] = regression.compute_scores([batch.words[row] for row in rows])
        form_scores, contact_scores = scores.T
        return {f"{self.name}/score": form_scores, f"{_CONTACT_TOPIC}/score": contact_scores}

    def describe_values(self, observation: FeatureObservation) -> str:
        word = observation.pair.word1
        regression = self.regressions[observation.pair.language1]
        suggests_loan = observation.is_above_typical("score")
        word_class = "loans" if suggests_loan else "other words"
        if observation.topic != _CONTACT_TOPIC:
            similar_words = regression.find_similar_words(word, among_loans=suggests_loan)
            examples = " and ".join(f"‹{other}›" for other in similar_words[:MAX_EXAMPLE_COUNT])
            description = f"‹{word}› is more like the list's {word_class}"
            return f"{description}, such as {examples}" if examples else description
        if suggests_loan and (source := regression.find_foreign_source(word)):
            source_language_id, source_word = source
            source_name = (
                regression.contacts.major_donors.get(source_language_id)
                or f"the {observation.lexicon.profile.get_name(source_language_id)} loan"
            )
            return f"‹{word}› sounds like {source_name} ‹{source_word}›"
        return f"‹{word}› resembles other languages as the list's {word_class} do"


@dataclasses.dataclass(eq=False)
class KnownParts(Feature):
    """Whether another word of the wordlist is a part of this one, and whether that is a loan."""

    name = "known parts"
    #: By language ID and word, the share of the word's rows that are loans.
    loan_shares: dict[str, dict[str, float]]

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        return cls(_compute_loan_shares(context))

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        loan_coverages, native_coverages, part_counts, is_phrase = np.zeros((4, batch.row_count))
        language_ids = batch.languages.tolist()
        for row, (language_id, word) in enumerate(zip(language_ids, batch.words, strict=True)):
            parts = self._find_parts(language_id, word)
            for part, loan_share in parts.items():
                coverage = len(part) / len(word)
                loan_coverages[row] = max(loan_coverages[row], coverage * loan_share)
                native_coverages[row] = max(native_coverages[row], coverage * (1 - loan_share))
            part_counts[row] = min(len(parts), MAX_PART_COUNT)
            is_phrase[row] = " " in word
        values = {
            "loan": loan_coverages,
            "native": native_coverages,
            "count": part_counts,
            "phrase": is_phrase,
        }
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        word = observation.pair.word1
        share_by_part = self._find_parts(observation.pair.language1, word)
        if not share_by_part:
            return f"no other word of the list is within ‹{word}›"
        longest_part = max(share_by_part, key=len)
        word_class = "loan" if share_by_part[longest_part] > LOAN_SHARE_THRESHOLD else "word"
        return f"‹{word}› has within it the list's {word_class} ‹{longest_part}›"

    def _find_parts(self, language_id: str, word: str) -> dict[str, float]:
        """Return the loan share of each other word of the wordlist that `word` contains."""
        share_by_word = self.loan_shares.get(language_id, {})
        substrings = {
            word[start:stop]
            for start in range(len(word))
            for stop in range(start + MIN_PART_LENGTH, len(word) + 1)
        }
        candidates = substrings.union(word.split()) - {word}
        return {part: share_by_word[part] for part in sorted(candidates) if part in share_by_word}


@dataclasses.dataclass(eq=False)
class ReverseMarkov(Feature):
    """Log likelihood ratios of a loan, from Markov chains that read each word from its end.

    The values cover the whole word, its most foreign letter and its most native letter.
    """

    name = "oddest letter"
    markov_model: MarkovModel

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        examples = (
            (_get_fold(word), language_id, word[::-1], loan_share > LOAN_SHARE_THRESHOLD)
            for language_id, share_by_word in _compute_loan_shares(context).items()
            for word, loan_share in share_by_word.items()
        )
        return cls(fit_loan_model(examples, order=MARKOV_ORDER, fold_count=MARKOV_FOLD_COUNT))

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        sequences = PackedSequences.from_words([word[::-1] for word in batch.words])
        salts = hash_tokens(batch.languages.tolist())
        folds = np.array(list(map(_get_fold, batch.words)), int)
        log_probabilities = self.markov_model.compute_log_probabilities(sequences, salts, folds)
        native_log_probabilities, loan_log_probabilities = log_probabilities.T
        log_ratios = loan_log_probabilities - native_log_probabilities
        start_indices = np.flatnonzero(sequences.positions == 0)
        # The letters and the end boundary have probabilities.
        symbol_counts = sequences.count_tokens() + 1
        values = {
            "whole": sequences.sum_by_row(log_ratios) / np.sqrt(symbol_counts),
            "foreign": np.maximum.reduceat(log_ratios, start_indices),
            "native": np.minimum.reduceat(log_ratios, start_indices),
            "usual": sequences.sum_by_row(native_log_probabilities) / symbol_counts,
        }
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        return f"how foreign the letters of ‹{observation.pair.word1}› are, read from its end"


def _get_fold(word: str) -> int:
    return _hash_word(word) % MARKOV_FOLD_COUNT
