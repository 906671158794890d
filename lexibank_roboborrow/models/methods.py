"""The named training methods for word pairs, and the estimators that they build."""

import dataclasses

from ..lexicon.lexicon import Lexicon
from ..text.profile import Profile
from .extras import require_library
from .head_config import ALL_EVIDENCE, FORM_EVIDENCE, NGRAM_EVIDENCE

# These modules import scikit-learn or torch, which prediction does not need.
lazy from .baselines.cristea import NgramSearchClassifier, SimpleBaselineClassifier
lazy from .baselines.dinu import StackedEnsembleClassifier
lazy from .baselines.neural import BiLSTMClassifier, TransformerClassifier
lazy from .baselines.per_language import PerLanguageClassifier
lazy from .estimators import HeadClassifier, PairClassifier

DEFAULT_METHOD = "default"
#: By name of one of roboborrow's own methods, the `evidence` of its estimators.
OWN_METHODS = {DEFAULT_METHOD: ALL_EVIDENCE, "forms": FORM_EVIDENCE, "ngrams": NGRAM_EVIDENCE}
#: The inheritance method that ignores the etymon.
WORD_ONLY_METHOD = "word-only"
_SIMPLE_BASELINE_METHODS = ("majority", "edit-distance")
#: The methods of Cristea et al. (2021), on spelling.
CRISTEA_METHODS = (
    *_SIMPLE_BASELINE_METHODS,
    "random-forest",
    "gradient-boosting",
    "mlp",
    "xgboost",
    "svm",
    "bilstm",
    "svm-etymon",
)
#: The methods of Dinu et al. (2024).
DINU_METHODS = (
    "ensemble-graphic",
    "ensemble-phonemic",
    "ensemble-both",
    "transformer-graphic",
    "transformer-phonemic",
)
PHONEMIC_SUFFIX = "-phonemic"
#: `CRISTEA_METHODS` and their variants on phonemes.
ALL_CRISTEA_METHODS = (
    *CRISTEA_METHODS,
    *(name + PHONEMIC_SUFFIX for name in CRISTEA_METHODS if name != "majority"),
)
#: The head for a word without its etymon reads either the dataset's lexicon or the word's wordlist.
LEXICON_ARCHITECTURE = "lexicon"
WORDLIST_ARCHITECTURE = "wordlist"
ARCHITECTURES = (LEXICON_ARCHITECTURE, WORDLIST_ARCHITECTURE)
#: By the part of a method's name before the first hyphen, the optional dependency that it needs.
_LIBRARY_BY_PREFIX = {"xgboost": "xgboost", "bilstm": "torch", "transformer": "torch"}


@dataclasses.dataclass(frozen=True)
class Method:
    """A training method and its seed. Construction fails if a required library is missing."""

    name: str = DEFAULT_METHOD
    seed: int = 0
    #: One of `ARCHITECTURES`, for the head that classifies a word without its etymon. If None, it
    #: is chosen by whether the dataset covers the languages.
    architecture: str | None = None

    def __post_init__(self) -> None:
        prefix, _, _ = self.name.partition("-")
        if library := _LIBRARY_BY_PREFIX.get(prefix):
            require_library(library, f"The method {self.name!r}")

    @property
    def is_baseline(self) -> bool:
        """Whether this is a published method, which aligns the whole etymon and not its stem."""
        return self.name not in (*OWN_METHODS, WORD_ONLY_METHOD)

    @property
    def needs_etymon(self) -> bool:
        """Whether this is a published inheritance method that reads the etymon."""
        return self.name.removesuffix(PHONEMIC_SUFFIX) in ("edit-distance", "svm-etymon")

    def build_estimator(
        self, estimator_class: type[HeadClassifier], lexicon: Lexicon
    ) -> PairClassifier:
        """Return an unfitted estimator: the published one, or else an `estimator_class`."""
        if self.is_baseline:
            return self.build_baseline(lexicon.profile)
        evidence = OWN_METHODS.get(self.name, ALL_EVIDENCE)
        return estimator_class(evidence=evidence, random_state=self.seed, lexicon=lexicon)

    def build_baseline(self, profile: Profile) -> PerLanguageClassifier:
        """Return the unfitted estimator of a published method."""
        return PerLanguageClassifier(self._build_base_estimator(profile))

    def _build_base_estimator(self, profile: Profile) -> PairClassifier:
        """Return the estimator that `PerLanguageClassifier` clones for each pair of languages."""
        algorithm = self.name.removesuffix(PHONEMIC_SUFFIX)
        phonemic = self.name.endswith(PHONEMIC_SUFFIX)
        if algorithm == "bilstm":
            return BiLSTMClassifier(phonemic, self.seed)
        if algorithm.startswith("transformer"):
            return TransformerClassifier(phonemic, self.seed)
        if self.name in DINU_METHODS:
            return StackedEnsembleClassifier(self.name.removeprefix("ensemble-"), self.seed)
        if algorithm in _SIMPLE_BASELINE_METHODS:
            return SimpleBaselineClassifier(algorithm, phonemic, self.seed)
        return NgramSearchClassifier(algorithm, phonemic, self.seed, profile)
