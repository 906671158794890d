"""Class priors by language pair: what the languages suggest before the words are read."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..features.batch import PairBatch
from ..text.alignment import Pair

#: Beyond these log odds, about 100 to 1, a language pair's prior decides the direction.
ONE_SIDED_LOG_ODDS = 4.6
#: The limit of a direction prior, about 1,000 to 1.
MAX_DIRECTION_LOG_ODDS = 7.0
#: The pseudo-count of loans between two languages, which smooths their direction prior.
PSEUDO_LOAN_COUNT = 2
#: A language whose loans the dictionaries omit gets synthetic loans, up to this ratio of loans to
#: inherited words.
LOANS_PER_INHERITED = 0.4


def format_language_pair(pair: Pair) -> str:
    """Return the key of the pair's languages in `Prior.log_odds`, such as `es>it`."""
    return _format_key(pair.language1, pair.language2)


def _format_key(language1: str, language2: str) -> str:
    return f"{language1}>{language2}"


@dataclasses.dataclass
class Prior:
    """The prior log odds of the positive class for each ordered pair of languages."""

    #: By `format_language_pair`.
    log_odds: dict[str, float]
    #: Added to every score, to correct for class proportions that differ in the training sample.
    shift: float = 0.0
    #: Log odds of a larger magnitude are added to the score instead of being a network input,
    #: since the minority class is too rare to fit. The default is high enough to disable this.
    offset_threshold: float = 2 * MAX_DIRECTION_LOG_ODDS

    @classmethod
    def from_class_counts(
        cls, pairs: Sequence[Pair], labels: np.ndarray, *, symmetric: bool
    ) -> Self:
        """Return the ratios of the `labels` (0 or 1), with add-one smoothing.

        If `symmetric`, each pair counts for both orders of its languages.
        """
        counts_by_key: dict[str, np.ndarray] = {}
        for pair, label in zip(pairs, labels, strict=True):
            orientations = (pair, pair.swap_words()) if symmetric else (pair,)
            for oriented_pair in orientations:
                key = format_language_pair(oriented_pair)
                counts_by_key.setdefault(key, np.ones(2))[label] += 1
        log_odds = {
            key: float(np.log(positive_count) - np.log(negative_count))
            for key, (negative_count, positive_count) in sorted(counts_by_key.items())
        }
        return cls(log_odds)

    @classmethod
    def from_loan_directions(cls, pairs: Sequence[Pair], first_is_donor: np.ndarray) -> Self:
        """Return the log odds that the first language is the donor.

        Each pair of languages starts from `PSEUDO_LOAN_COUNT` loans, divided between the two
        directions in proportion to how often each language is the donor overall.
        """
        languages = sorted({pair.language1 for pair in pairs} | {pair.language2 for pair in pairs})
        index_by_language = {language: index for index, language in enumerate(languages)}
        loan_counts = np.zeros((len(languages), len(languages)))  # By donor and recipient.
        for pair, is_donor in zip(pairs, first_is_donor, strict=True):
            first_index = index_by_language[pair.language1]
            second_index = index_by_language[pair.language2]
            if is_donor:
                loan_counts[first_index, second_index] += 1
            else:
                loan_counts[second_index, first_index] += 1
        donor_counts = loan_counts.sum(axis=1)
        recipient_counts = loan_counts.sum(axis=0)
        donor_rates = (donor_counts + 1) / (donor_counts + recipient_counts + 2)
        rate_sums = donor_rates[:, None] + donor_rates
        log_counts = np.log(loan_counts + PSEUDO_LOAN_COUNT * donor_rates[:, None] / rate_sums)
        matrix = (log_counts - log_counts.T).clip(-MAX_DIRECTION_LOG_ODDS, MAX_DIRECTION_LOG_ODDS)
        log_odds = {
            _format_key(donor, recipient): float(matrix[donor_index, recipient_index])
            for donor_index, donor in enumerate(languages)
            for recipient_index, recipient in enumerate(languages)
            if donor != recipient
        }
        return cls(log_odds, offset_threshold=ONE_SIDED_LOG_ODDS)

    def get_log_odds(self, batch: PairBatch) -> np.ndarray:
        """Return log odds of shape (n_pairs,), which are 0 for an unknown pair of languages."""
        log_odds = np.zeros(batch.row_count)
        for language1, language2, rows in batch.iter_language_pairs():
            log_odds[rows] = self.log_odds.get(_format_key(language1, language2), 0.0)
        return log_odds

    def compute_offsets(self, batch: PairBatch) -> np.ndarray:
        """Return the log odds that are added to the network's scores, of shape (n_pairs,)."""
        log_odds = self.get_log_odds(batch)
        return self.shift + np.where(np.abs(log_odds) > self.offset_threshold, log_odds, 0)

    def compute_informative_mask(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Return a mask of shape (n_pairs,): whether the prior is within `offset_threshold`.

        Where all loans run in one direction, the words carry no information about direction.
        """
        log_odds = np.array([self.log_odds[format_language_pair(pair)] for pair in pairs])
        return np.abs(log_odds) <= self.offset_threshold
