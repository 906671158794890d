"""The default estimators, each defined by the configuration of its head."""

import dataclasses

import numpy as np

from ..features.citations import (
    AncestorStemOverlap,
    EtymonCitations,
    ExternalCitations,
    NearestReflex,
    WordCitations,
)
from ..features.dates import FirstQuotation
from ..features.distances import Distances, Length
from ..features.frequency import ForeignSpellingOverlap, Frequency, StemFrequency
from ..features.loan_likelihood import LoanLikelihood
from ..features.nativeness import Nativeness
from ..features.ngrams import NgramSpec
from ..features.phonetic_similarity import (
    Doublets,
    ForeignSimilarity,
    RivalEtymon,
    SisterReflexSimilarity,
)
from ..features.reflexes import SiblingReflexes
from ..features.wordlist_context import KnownParts, ReverseMarkov, WordlistNeighbors
from ..text.alignment import Pair, align_sequences, remove_gaps
from .estimators import HeadClassifier
from .etymon_search import EtymonSearch
from .head_config import ANTISYMMETRIC, SYMMETRIC, HeadConfig, MarkovSpec
from .head_training import SyntheticPair
from .priors import LOANS_PER_INHERITED

ALL_NGRAM_SCOPES = ("all", "own", "other", "pair")


class _LoanAugmentedClassifier(HeadClassifier):
    """Classifies words as inherited or borrowed (positive class), and adds synthetic loans."""

    def _generate_synthetic_pairs(
        self, pairs: list[Pair], labels: np.ndarray
    ) -> list[SyntheticPair]:
        """Return a sister language's loans, relabelled, for each language with too few of its own.

        They replace the loans that the dictionary of a small language does not list.
        """
        languages = np.array([pair.language1 for pair in pairs])
        synthetic_pairs = []
        for language_id in np.unique(languages).tolist():
            sister_id = self.lexicon_.profile.get_language(language_id).loans_like
            sister_loan_rows = np.flatnonzero((languages == sister_id) & (labels == 1))
            inherited_count, loan_count = np.bincount(labels[languages == language_id], minlength=2)
            missing_count = max(round(LOANS_PER_INHERITED * inherited_count) - loan_count, 0)
            rng = np.random.default_rng(self.random_state)
            for row in rng.permutation(sister_loan_rows)[:missing_count]:
                synthetic_pairs.append(SyntheticPair(row, _relabel_pair(pairs[row], language_id)))
        return synthetic_pairs


def _relabel_pair(pair: Pair, language_id: str) -> Pair:
    """Return `pair` with `language_id` as `language1`, and no phonemes for the first word."""
    _, etymon_sounds = pair.sounds
    sounds = align_sequences((), remove_gaps(etymon_sounds))
    return dataclasses.replace(pair, language1=language_id, sounds=sounds)


class WordClassifier(_LoanAugmentedClassifier):
    """Classifies a word as inherited or borrowed, without its etymon.

    `X` is a sequence of pairs from `aligned_pairs`. `evidence` is `all`, `forms` or `ngrams`.
    If `lexicon` is None, the installed one is used.
    """

    config = HeadConfig(
        ngram_specs=(NgramSpec("word", 5), NgramSpec("phonemes", 3)),
        markov_specs=(MarkovSpec("word", order=4), MarkovSpec("phonemes", order=3)),
        form_features=(Length,),
        lexicon_features=(Frequency, ForeignSpellingOverlap, WordCitations, AncestorStemOverlap),
    )


class WordlistClassifier(HeadClassifier):
    """Classifies a word alone as a loan or not, in languages that the lexicon does not cover."""

    uses_segments = False
    config = HeadConfig(
        ngram_specs=(NgramSpec("word", 5),),
        markov_specs=(MarkovSpec("word", order=4),),
        form_features=(Length, KnownParts, ReverseMarkov),
        lexicon_features=(Frequency, WordlistNeighbors),
        balance_classes=True,
    )


class InheritanceClassifier(_LoanAugmentedClassifier):
    """Classifies a word as inherited or borrowed, from its alignment with its etymon's stem.

    `X` is a sequence of pairs from `aligned_pairs`. `evidence` is `all`, `forms` or `ngrams`.
    If `lexicon` is None, the installed one is used.
    """

    config = HeadConfig(
        ngram_specs=(
            NgramSpec("word", 5),
            NgramSpec("other word", 4, ["all"]),
            NgramSpec("letters", 3),
            NgramSpec("sounds", 3),
            NgramSpec("changes", 4),
            NgramSpec("skeleton", 5),
        ),
        markov_specs=(MarkovSpec("word", order=4), MarkovSpec("letters", order=3)),
        form_features=(Length, Distances),
        lexicon_features=(
            SiblingReflexes,
            Frequency,
            ForeignSpellingOverlap,
            StemFrequency,
            WordCitations,
            EtymonCitations,
            NearestReflex,
            FirstQuotation,
        ),
    )


class IndirectLoanClassifier(HeadClassifier):
    """Predicts whether a word came from its etymon via another language (positive class)."""

    config = HeadConfig(
        ngram_specs=(NgramSpec("word", 4, ["own"]), NgramSpec("letters", 3, ["own"])),
        markov_specs=(MarkovSpec("letters", order=2),),
        form_features=(Length, Distances),
        lexicon_features=(
            Frequency,
            ForeignSpellingOverlap,
            WordCitations,
            EtymonCitations,
            NearestReflex,
            LoanLikelihood,
            ForeignSimilarity,
            SisterReflexSimilarity,
            RivalEtymon,
            Doublets,
        ),
        merge_folds=True,
    )


class OtherOriginClassifier(HeadClassifier):
    """Predicts from a word alone whether its origin is not the ancestor (positive class)."""

    config = HeadConfig(
        ngram_specs=(NgramSpec("word", 5),),
        markov_specs=(MarkovSpec("word", order=4),),
        form_features=(Length,),
        lexicon_features=(
            Frequency,
            ForeignSpellingOverlap,
            WordCitations,
            AncestorStemOverlap,
            LoanLikelihood,
            ForeignSimilarity,
            RivalEtymon,
        ),
        merge_folds=True,
    )


class DirectionClassifier(HeadClassifier):
    """Predicts whether the first word of a loan pair is the donor (positive class).

    `X` is a sequence of pairs from `aligned_pairs`. `evidence` is `all`, `forms` or `ngrams`.
    If `lexicon` is None, the installed one is used.
    """

    config = HeadConfig(
        ngram_specs=(
            NgramSpec("word", 4, ["own"]),
            NgramSpec("letters", 3, ALL_NGRAM_SCOPES),
            NgramSpec("sounds", 2),
        ),
        markov_specs=(MarkovSpec("word", order=3), MarkovSpec("letters", order=2)),
        form_features=(Length, Nativeness),
        lexicon_features=(ExternalCitations, FirstQuotation, LoanLikelihood),
        parity=ANTISYMMETRIC,
        weight_decay=10.0,
        ensemble_size=8,
    )


class LoanClassifier(HeadClassifier):
    """Classifies two related words as a loan (positive class) or as cognates."""

    config = HeadConfig(
        ngram_specs=(
            NgramSpec("word", 5),
            NgramSpec("letters", 3, ["all", "pair"]),
            NgramSpec("sounds", 2, ["pair"]),
        ),
        form_features=(Length, Distances, Nativeness),
        lexicon_features=(Frequency, WordCitations, AncestorStemOverlap, LoanLikelihood),
        parity=SYMMETRIC,
        base_log_odds=0.0,
        weight_decay=20.0,
    )


class ParallelClassifier(HeadClassifier):
    """Predicts whether two related words are both loans from a third language (positive class)."""

    config = HeadConfig(
        ngram_specs=(NgramSpec("word", 4),),
        form_features=(Length, Distances, Nativeness),
        lexicon_features=(
            Frequency,
            WordCitations,
            AncestorStemOverlap,
            FirstQuotation,
            LoanLikelihood,
        ),
        parity=SYMMETRIC,
        merge_folds=True,
        base_log_odds=-1.5,
        weight_decay=20.0,
        ensemble_size=1,
    )


class RelatednessClassifier(HeadClassifier):
    """Predicts whether two words are related (positive class)."""

    config = HeadConfig(
        ngram_specs=(
            NgramSpec("letters", 3),
            NgramSpec("skeleton", 3, ["all"]),
            NgramSpec("sounds", 1, ["own"]),
        ),
        markov_specs=(MarkovSpec("letters", order=2),),
        form_features=(Length, Distances),
        base_log_odds=1.0,
        weight_decay=10.0,
        ensemble_size=1,
        merge_folds=True,
    )


class EtymonClassifier(HeadClassifier):
    """Predicts whether a word derives from the stated etymon in any way (positive class)."""

    config = dataclasses.replace(
        RelatednessClassifier.config,
        lexicon_features=(NearestReflex, Frequency, RivalEtymon, Doublets, EtymonSearch),
        ensemble_size=2,
    )
