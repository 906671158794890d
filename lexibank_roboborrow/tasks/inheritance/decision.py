"""The decision policy of the task `inheritance`: from the heads' probabilities to a verdict."""

import dataclasses

from ...sources.records import BORROWED, INHERITED
from ..base import UNCERTAIN, join_notes
from ..pairs.decision import (
    MAIN_HEAD,
    RELATEDNESS_HEAD,
    PairJudgement,
    PairPolicy,
    append_alternative,
)

#: The verdict for a word that does not come directly from the ancestor.
OTHER = "other"
# Keys of `PairModel.heads`.
#: Inherited or borrowed, without an etymon.
WORD_HEAD = "alone"
#: Whether the word came from its etymon by way of another language.
INDIRECT_LOAN_HEAD = "detour"
#: Whether a word without an etymon has any other origin than the ancestor.
OTHER_ORIGIN_HEAD = "elsewhere"
#: For each head that gives `p_borrowed`, the head that gives `p_other`.
OTHER_HEADS = {MAIN_HEAD: INDIRECT_LOAN_HEAD, WORD_HEAD: OTHER_ORIGIN_HEAD}


@dataclasses.dataclass(frozen=True)
class InheritancePolicy(PairPolicy):
    """The thresholds of the task. Model files store them under these names."""

    #: The `p_other` that the verdict `other` requires.
    min_other: float = 0.75
    #: From this `p_other` on, a word with `p_borrowed` < 0.5 is `uncertain`. It is low because
    #: loans from a sister language show regular sound changes too.
    max_other_if_inherited: float = 0.2
    max_other_if_inherited_without_etymon: float = 0.25
    #: The same for `p_borrowed` >= 0.5, and for a doubtful etymon, which inflates `p_other`.
    max_other_if_borrowed: float = 0.6
    #: The phonetic similarity from which a note names a sister's reflex as the source.
    min_reflex_similarity: float = 0.75
    #: A note names another stem if it has this similarity, and this margin over the etymon.
    min_rival_stem_similarity: float = 0.7
    min_rival_stem_margin: float = 0.1

    # The others apply to `annotate`.
    #: The `p_related` from which an ancestor's word in the wordlist precedes other etymons.
    min_preferred_etymon: float = 0.9
    #: An undecided form is flagged for review from this `p_borrowed` on.
    min_review: float = 0.35

    def is_other_possible(self, judgement: PairJudgement) -> bool:
        """Return whether `p_other` casts doubt on a direct descent from the ancestor."""
        if (judgement.probability or 0) >= 0.5 or self.is_relation_doubtful(judgement):
            threshold = self.max_other_if_borrowed
        elif judgement.head == MAIN_HEAD:
            threshold = self.max_other_if_inherited
        else:
            threshold = self.max_other_if_inherited_without_etymon
        return (judgement.p_elsewhere or 0) >= threshold

    def decide_verdict(self, judgement: PairJudgement) -> PairJudgement:
        """Return `judgement` with the verdict, the note and the deciding head.

        `judgement.head` must be the head that gave `judgement.probability`.
        """
        verdict, note, head = self._apply_rules(judgement)
        return judgement._replace(verdict=verdict, note=note, head=head)

    def _apply_rules(self, judgement: PairJudgement) -> tuple[str, str, str]:
        """Return the verdict, note and head of the first rule that applies."""
        if (judgement.p_elsewhere or 0) >= self.min_other:
            note = judgement.alternative or "it came by way of another language"
            return OTHER, note, OTHER_HEADS[judgement.head]
        if self.is_relation_doubtful(judgement):
            verdict, note = self.decide_relation(judgement)
            return verdict, join_notes(note, judgement.alternative), RELATEDNESS_HEAD
        if self.is_other_possible(judgement):
            note = append_alternative("it may have come by another way", judgement.alternative)
            return UNCERTAIN, note, OTHER_HEADS[judgement.head]
        p_borrowed = judgement.probability or 0
        if max(p_borrowed, 1 - p_borrowed) < self.min_confidence:
            return UNCERTAIN, "weak evidence", judgement.head
        return BORROWED if p_borrowed > 0.5 else INHERITED, "", judgement.head
