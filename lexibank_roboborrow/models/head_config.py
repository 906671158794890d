"""The inputs and hyperparameters of a head."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from ..features.base import Feature
from ..features.ngrams import NgramSpec

#: Values of an estimator's `evidence`: every input; only those computed from the spelling and
#: phonemes of the words; or only the n-grams.
ALL_EVIDENCE = "all"
FORM_EVIDENCE = "forms"
NGRAM_EVIDENCE = "ngrams"
EVIDENCE_CHOICES = (ALL_EVIDENCE, FORM_EVIDENCE, NGRAM_EVIDENCE)

#: Values of `parity`: swapping the two words keeps the score, negates it, or is meaningless.
SYMMETRIC = 1
ANTISYMMETRIC = -1
ASYMMETRIC = 0


class MarkovSpec(NamedTuple):
    """The track and the order of one of a head's Markov models."""

    track_name: str
    order: int


@dataclasses.dataclass(frozen=True)
class HeadConfig:
    """The inputs that a head computes from a pair, and the hyperparameters of its training."""

    ngram_specs: Sequence[NgramSpec]
    markov_specs: Sequence[MarkovSpec] = ()
    #: Features computed from the forms alone.
    form_features: Sequence[type[Feature]] = ()
    #: Features that read the lexicon or corpus frequencies.
    lexicon_features: Sequence[type[Feature]] = ()
    #: `SYMMETRIC`, `ANTISYMMETRIC` or `ASYMMETRIC`.
    parity: int = ASYMMETRIC
    #: The log odds of the positive class in real input, if the training rows do not reflect them.
    base_log_odds: float | None = None
    #: The parameter `C` of the n-gram SVMs.
    svm_cost: float = 1.0
    #: The network's L2 penalty, before division by the number of rows.
    weight_decay: float = 40.0
    #: The number of networks that are averaged.
    ensemble_size: int = 2
    #: If true, the fitted head keeps only the mean of its folds. Its scores for training words are
    #: then not out-of-fold.
    merge_folds: bool = False
    #: If true, the network is fitted with balanced classes in each pair of languages, and the prior
    #: is added to its score.
    balance_classes: bool = False
