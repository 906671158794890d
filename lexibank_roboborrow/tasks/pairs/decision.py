"""The judgement on a pair of words, and the decision rules that both pair tasks share."""

import dataclasses
from typing import NamedTuple, Self

from ...models.pair_model import PairModel
from ..base import UNCERTAIN

UNRELATED = "unrelated"
#: Keys of `PairModel.heads`: the task's own question, and whether the words are related at all.
MAIN_HEAD = "main"
RELATEDNESS_HEAD = "related"


class PairJudgement(NamedTuple):
    """The output for one pair. A probability is None if it was not computed."""

    verdict: str
    #: That the word is a loan from the ancestor or, for direction, that the first is the donor.
    probability: float | None = None
    #: The same probability from the languages alone.
    prior: float | None = None
    #: The log odds that the words add to the prior's.
    evidence: float | None = None
    #: For direction, that the words are a loan rather than cognates.
    p_loan: float | None = None
    p_related: float | None = None
    #: That the word has another source or, for direction, that both came from a third language.
    p_elsewhere: float | None = None
    note: str = ""
    regular_reflex: str = ""
    #: Another possible origin, if the premise is in doubt. `note` includes it.
    alternative: str = ""
    #: The head whose probability decided the verdict.
    head: str = MAIN_HEAD


@dataclasses.dataclass(frozen=True)
class PairPolicy:
    """The thresholds common to the pair tasks. Model files store them under these names."""

    #: The probability that a verdict other than `uncertain` requires.
    min_confidence: float = 0.75
    #: A lower `p_related` makes the verdict `uncertain`.
    min_related: float = 0.5
    #: A lower `p_related` makes the verdict `unrelated`.
    max_unrelated: float = 0.12
    #: A note names one alternative origin if it has this probability, and otherwise two.
    min_named_origin_share: float = 0.55

    @classmethod
    def from_model(cls, model: PairModel) -> Self:
        """Return the policy that `model` stores."""
        return cls(**model.thresholds)

    def is_relation_doubtful(self, judgement: PairJudgement) -> bool:
        """Return whether `p_related` is too low for the words to be taken as related."""
        return judgement.p_related is not None and judgement.p_related < self.min_related

    def decide_relation(self, judgement: PairJudgement) -> tuple[str, str]:
        """Return the verdict and note for a pair whose relation is doubtful."""
        if (judgement.p_related or 0) < self.max_unrelated:
            return UNRELATED, ""
        return UNCERTAIN, "the words may be unrelated"


def append_alternative(note: str, alternative: str) -> str:
    """Return `note`, which doubts the premise, with the `alternative` origin if there is one."""
    return f"{note}; if so, {alternative}" if alternative else note
