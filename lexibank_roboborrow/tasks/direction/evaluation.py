"""The metrics of the task `direction`, and the doubt of a label."""

from collections.abc import Sequence

import numpy as np

from ...sources.dictionary import WordKey, find_two_way_claims
from ...sources.records import BORROWED
from ...text.alignment import Pair
from ...text.profile import Profile
from .. import metrics
from ..base import DECIMAL_PLACES, LabelDoubt
from ..pairs.decision import PairJudgement
from ..protocols import Evaluator
from .decision import COGNATE, PARALLEL
from .labels import FIRST_LENDS, LOAN_LABELS


class DirectionEvaluator(Evaluator[Pair, str, PairJudgement]):
    """Scores the direction of loans by language pair, as Dinu et al. (2024) do."""

    premise_labels = (COGNATE,)

    def compute_scores(
        self,
        profile: Profile,
        cases: Sequence[Pair],
        labels: Sequence[str],
        judgements: Sequence[PairJudgement],
    ) -> metrics.Scores:
        label_array = np.array(labels)
        is_loan = np.isin(label_array, LOAN_LABELS)
        groups = np.array(["-".join(sorted([pair.language1, pair.language2])) for pair in cases])
        # Each class is one direction, whichever word a row names first.
        is_swapped = np.array([pair.language1 > pair.language2 for pair in cases])
        y_true = (label_array == FIRST_LENDS) ^ is_swapped
        p_donor1 = np.array([judgement.probability for judgement in judgements])
        probabilities = np.where(is_swapped, 1 - p_donor1, p_donor1)
        scores = metrics.compute_binary_scores(
            groups[is_loan],
            y_true[is_loan],
            probabilities[is_loan],
            weighted=False,
            benchmark_groups=metrics.PAPER_PAIRS,
        )
        p_loan = np.array([judgement.p_loan for judgement in judgements], float)
        is_scored = (label_array != PARALLEL) & ~np.isnan(p_loan)
        if COGNATE in labels and is_scored.any():
            counts = metrics.count_confusion(is_loan[is_scored], p_loan[is_scored] > 0.5)
            recalls = metrics.compute_class_metrics(counts)["recall"]
            scores.overall["balanced accuracy, loan against cognate"] = float(recalls.mean())
        return scores

    def compute_doubt(
        self, cited_words: Sequence[str], case: Pair, label: str, judgement: PairJudgement
    ) -> LabelDoubt | None:
        if judgement.probability is None or label not in LOAN_LABELS:
            return None
        first = (case.language1, cited_words[0])
        second = (case.language2, cited_words[1])
        if label == FIRST_LENDS:
            donor, recipient = first, second
            doubt = round(1 - judgement.probability, DECIMAL_PLACES)
        else:
            donor, recipient = second, first
            doubt = judgement.probability
        suggestion = recipient[0] if doubt > 0.5 else ""
        return LabelDoubt(donor[0], doubt, suggestion, (*donor, *recipient, BORROWED))

    def find_disputed_rows(self, cases: Sequence[Pair | str], labels: Sequence[str]) -> list[bool]:
        claims = list(map(_get_claim, cases, labels, strict=True))
        two_way_claims = find_two_way_claims(filter(None, claims))
        return [claim in two_way_claims for claim in claims]


def _get_claim(case: Pair | str, label: str) -> tuple[WordKey, WordKey] | None:
    """Return the borrowed word and its source, or None if the row is no loan."""
    if isinstance(case, str) or label not in LOAN_LABELS:
        return None
    first = (case.language1, case.word1)
    second = (case.language2, case.word2)
    return (second, first) if label == FIRST_LENDS else (first, second)
