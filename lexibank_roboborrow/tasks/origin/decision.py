"""The decision policy of the task `origin`: from the model's probabilities to a verdict."""

import dataclasses
from typing import NamedTuple, Self

from ...models.origin.labels import get_origin_kind
from ...models.origin.model import Hypothesis, OriginModel, OriginPrediction
from ...sources.records import BORROWED, FORMED, INHERITED
from ..base import DECIMAL_PLACES, UNCERTAIN

ORIGIN_KINDS = (INHERITED, BORROWED, FORMED)
MAX_ALTERNATIVE_COUNT = 3


class OriginJudgement(NamedTuple):
    """The output for one word. All probabilities are None if it could not be judged."""

    verdict: str
    p_inherited: float | None = None
    p_borrowed: float | None = None
    p_formed: float | None = None
    #: The most probable origin, and its probability.
    origin: str = ""
    p_origin: float | None = None
    #: The most probable source with that origin, if any is plausible.
    source: Hypothesis | None = None
    note: str = ""
    prediction: OriginPrediction | None = None
    #: The next most probable hypotheses.
    alternatives: tuple[Hypothesis, ...] = ()
    #: Whether `p_origin` reaches the policy's `min_confidence`.
    is_origin_confident: bool = False

    @property
    def probability(self) -> float | None:
        """The probability of `origin`."""
        return self.p_origin

    @property
    def kind_probabilities(self) -> dict[str, float]:
        """The probabilities of `inherited`, `borrowed` and `formed`."""
        return {
            INHERITED: self.p_inherited or 0,
            BORROWED: self.p_borrowed or 0,
            FORMED: self.p_formed or 0,
        }


@dataclasses.dataclass(frozen=True)
class OriginPolicy:
    """The thresholds of the task. Model files store them under these names."""

    #: The probability that a verdict other than `uncertain` requires.
    min_confidence: float = 0.8
    #: The note on an uncertain verdict names the kinds of origin with a higher probability.
    min_noted_kind: float = 0.1
    #: A source is reported if it has this share of its origin's probability.
    min_source_share: float = 0.08
    #: The probability that a listed alternative requires.
    min_alternative: float = 0.02

    # The others apply to `annotate`.
    #: An undecided form is flagged for review from this `p_borrowed` on.
    min_review: float = 0.35
    #: A loan from a sister language requires this `p_borrowed`, or a confident donor.
    min_sister_loan: float = 0.95
    #: A donor is named if it has this share of the probability of a loan.
    min_donor_share: float = 0.5
    #: A source word is named if it has this share of its donor's probability.
    min_source_word_share: float = 0.3
    #: The probability from which a predicted source in the ancestor serves as the etymon.
    min_etymon: float = 0.5
    #: A dictionary's statement is ignored if the model gives it a lower probability.
    min_statement: float = 0.03
    #: The same, if the gloss of the statement does not match the form's meaning.
    min_statement_with_other_meaning: float = 0.5
    #: From this probability on, a source with the form's meaning displaces an etymon without it.
    min_displacing_source: float = 0.25

    @classmethod
    def from_model(cls, model: OriginModel) -> Self:
        """Return the policy that `model` stores."""
        return cls(**model.thresholds)

    def decide_verdict(self, prediction: OriginPrediction) -> OriginJudgement:
        """Return the judgement for the model's `prediction` on one word."""
        best_kind, probabilities = _sum_by_kind(prediction)
        if probabilities[best_kind] >= self.min_confidence:
            verdict = best_kind
            note = ""
        else:
            verdict = UNCERTAIN
            kinds = sorted(ORIGIN_KINDS, key=lambda kind: -probabilities[kind])
            note = " or ".join(kind for kind in kinds if probabilities[kind] > self.min_noted_kind)
        origin, p_origin = next(iter(prediction.origin_probabilities.items()))
        p_origin = min(round(p_origin, DECIMAL_PLACES), probabilities[get_origin_kind(origin)])
        source = prediction.find_best_hypothesis(origin, self.min_source_share)
        # A hypothesis without a word stands for all unknown sources of its origin.
        alternatives = [
            hypothesis
            for hypothesis in prediction.hypotheses
            if hypothesis.probability >= self.min_alternative
            and hypothesis != source
            and (hypothesis.word or hypothesis.origin != origin)
        ]
        return OriginJudgement(
            verdict,
            p_inherited=probabilities[INHERITED],
            p_borrowed=probabilities[BORROWED],
            p_formed=probabilities[FORMED],
            origin=origin,
            p_origin=p_origin,
            source=source,
            note=note,
            prediction=prediction,
            alternatives=tuple(alternatives[:MAX_ALTERNATIVE_COUNT]),
            is_origin_confident=p_origin >= self.min_confidence,
        )


def _sum_by_kind(prediction: OriginPrediction) -> tuple[str, dict[str, float]]:
    """Return the most probable kind of origin, and the probability of each kind.

    The probabilities are rounded so that they add up to 1, and so that none is 0 or 1.
    """
    totals = dict.fromkeys(ORIGIN_KINDS, 0.0)
    for origin, probability in prediction.origin_probabilities.items():
        totals[get_origin_kind(origin)] += probability
    best_kind = max(totals, key=totals.__getitem__)
    rounded = {
        kind: max(round(total, DECIMAL_PLACES), 10**-DECIMAL_PLACES)
        for kind, total in totals.items()
        if kind != best_kind
    }
    rounded[best_kind] = round(1 - sum(rounded.values()), DECIMAL_PLACES)
    return best_kind, rounded
