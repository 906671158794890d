"""The metrics of the task `inheritance`, and the doubt of a label."""

from collections.abc import Sequence

import numpy as np

from ...sources.records import BORROWED, INHERITED
from ...text.alignment import Pair
from ...text.profile import Profile
from .. import metrics
from ..base import DECIMAL_PLACES, LabelDoubt
from ..pairs.decision import PairJudgement
from ..protocols import Evaluator


class InheritanceEvaluator(Evaluator[Pair, str, PairJudgement]):
    """Scores inherited against borrowed by language, as Cristea et al. (2021) do."""

    def compute_scores(
        self,
        profile: Profile,
        cases: Sequence[Pair],
        labels: Sequence[str],
        judgements: Sequence[PairJudgement],
    ) -> metrics.Scores:
        languages = np.array([pair.language1 for pair in cases])
        is_loan = np.array(labels) == BORROWED
        p_borrowed = np.array([judgement.probability for judgement in judgements])
        evidence = np.array([judgement.evidence for judgement in judgements])
        scores = metrics.compute_binary_scores(
            languages, is_loan, p_borrowed, weighted=True, benchmark_groups=metrics.PAPER_LANGUAGES
        )
        scores.overall.update(
            metrics.compute_loan_metrics(languages, is_loan, evidence, p_borrowed)
        )
        return scores

    def compute_doubt(
        self, cited_words: Sequence[str], case: Pair, label: str, judgement: PairJudgement
    ) -> LabelDoubt | None:
        p_borrowed = judgement.probability
        if p_borrowed is None:
            return None
        opposite_label = INHERITED if label == BORROWED else BORROWED
        doubt = round(1 - p_borrowed if label == BORROWED else p_borrowed, DECIMAL_PLACES)
        word, etymon = cited_words
        correction = (case.language1, word, case.language2, etymon, opposite_label)
        return LabelDoubt(label, doubt, opposite_label if doubt > 0.5 else "", correction)
