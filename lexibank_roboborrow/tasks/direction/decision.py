"""The decision policy of the task `direction`: from the heads' probabilities to a verdict."""

import dataclasses

from ...text.alignment import Pair
from ..base import UNCERTAIN, join_notes
from ..pairs.decision import (
    MAIN_HEAD,
    RELATEDNESS_HEAD,
    UNRELATED,
    PairJudgement,
    PairPolicy,
    append_alternative,
)

COGNATE = "cognate"
PARALLEL = "parallel"
#: Keys of `PairModel.heads`: a loan or cognates, and whether both are from a third language.
LOAN_HEAD = "loan"
PARALLEL_HEAD = "parallel"


@dataclasses.dataclass(frozen=True)
class DirectionPolicy(PairPolicy):
    """The thresholds of the task. Model files store them under these names."""

    #: The `p_parallel` that the verdict `parallel` requires.
    min_parallel: float = 0.6
    #: From this `p_parallel` on, the words are called neither a loan nor cognates.
    max_parallel_if_related: float = 0.35
    #: Beyond these prior log odds, about 100 to 1, the note says that the prior decides.
    one_sided_log_odds: float = 4.6

    def is_parallel_possible(self, judgement: PairJudgement) -> bool:
        """Return whether `p_parallel` casts doubt on a direct relation."""
        return (judgement.p_elsewhere or 0) >= self.max_parallel_if_related

    def decide_verdict(
        self, pair: Pair, judgement: PairJudgement, prior_log_odds: float
    ) -> PairJudgement:
        """Return `judgement` with the verdict, the note and the deciding head."""
        verdict, note, head = self._apply_rules(pair, judgement)
        is_one_sided = abs(prior_log_odds) > self.one_sided_log_odds
        if is_one_sided and verdict not in (COGNATE, UNRELATED, PARALLEL):
            note = join_notes(note, "the prior decides the direction: such loans run one way")
        return judgement._replace(verdict=verdict, note=note, head=head)

    def _apply_rules(self, pair: Pair, judgement: PairJudgement) -> tuple[str, str, str]:
        """Return the verdict, note and head of the first rule that applies."""
        if self.is_relation_doubtful(judgement):
            return *self.decide_relation(judgement), RELATEDNESS_HEAD
        if (judgement.p_elsewhere or 0) >= self.min_parallel:
            note = judgement.alternative or "both were taken from a third language"
            return PARALLEL, note, PARALLEL_HEAD
        if self.is_parallel_possible(judgement):
            note = append_alternative("both may be from a third language", judgement.alternative)
            return UNCERTAIN, note, PARALLEL_HEAD
        p_loan = judgement.p_loan
        if p_loan is not None and p_loan <= 1 - self.min_confidence:
            return COGNATE, "", LOAN_HEAD
        if p_loan is not None and p_loan < self.min_confidence:
            return UNCERTAIN, "a loan or cognates", LOAN_HEAD
        p_donor1 = judgement.probability or 0
        if max(p_donor1, 1 - p_donor1) < self.min_confidence:
            return UNCERTAIN, "a loan, in either direction", MAIN_HEAD
        if p_donor1 > 0.5:
            verdict = format_direction(pair.language1, pair.language2)
        else:
            verdict = format_direction(pair.language2, pair.language1)
        return verdict, "a loan is presumed" if p_loan is None else "", MAIN_HEAD


def format_direction(donor_id: str, recipient_id: str) -> str:
    """Return the verdict for a loan between the two languages, such as `it>es`."""
    return f"{donor_id}>{recipient_id}"
