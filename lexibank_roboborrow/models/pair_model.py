"""The trained model of a task on word pairs: its heads, and the data that they read."""

import dataclasses

from ..lexicon.lexicon import Lexicon
from ..sound_laws.sound_change import SoundChangeModel
from ..text.profile import Profile
from .donor_classifier import DonorClassifier
from .head import Scorer
from .origin.model import OriginModel
from .provenance import Provenance, TrainedModel


@dataclasses.dataclass(eq=False)
class PairModel(TrainedModel):
    """A trained model for the inheritance or the direction task."""

    task: str
    provenance: Provenance
    lexicon: Lexicon
    #: By supported language, the letters that occur in its training words.
    letters: dict[str, str]
    #: The languages whose training words had phonemes or segments.
    segmented_languages: list[str]
    #: For inheritance, the ancestor of each language.
    ancestors: dict[str, str]
    #: By the head names that the task defines. Any head may be missing.
    heads: dict[str, Scorer]
    #: For inheritance, the sound changes from the ancestor to each language.
    sound_change: SoundChangeModel | None = None
    #: Predicts a word's donor language when the task's premise is doubtful for that word.
    donor_classifier: DonorClassifier | None = None
    #: By name, the thresholds of the task's decision policy.
    thresholds: dict[str, float] = dataclasses.field(default_factory=dict)

    @property
    def profile(self) -> Profile:
        return self.lexicon.profile


# Not a `type` statement, since `isinstance` rejects those aliases.
Model = PairModel | OriginModel
