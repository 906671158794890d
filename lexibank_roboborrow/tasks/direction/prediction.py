"""Prediction with a direction model, and its output cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...features.batch import PairBatch
from ...models.pair_model import PairModel
from ...sources.records import DERIVED, FORMED, Etymology
from ...text.alignment import Pair
from ...text.profile import Profile
from ..base import DECIMAL_PLACES, UNCERTAIN, PredictionOptions
from ..pairs.alternatives import OriginGuesser
from ..pairs.decision import MAIN_HEAD, RELATEDNESS_HEAD, PairJudgement
from ..pairs.prediction import (
    PairPredictor,
    apply_main_head,
    apply_premise_head,
    format_common_cells,
)
from ..protocols import OutputFormatter
from .decision import LOAN_HEAD, PARALLEL_HEAD, DirectionPolicy, format_direction


class DirectionPredictor(PairPredictor):
    """Judges each pair in the order of its languages, so that swapping the words is symmetric."""

    def list_judged_sides(self, pair: Pair) -> list[Pair]:
        return [pair, pair.swap_words()]

    def select_head(self, model: PairModel, pair: Pair) -> str:
        return MAIN_HEAD

    def judge_batch(
        self, model: PairModel, head: str, pairs: Sequence[Pair], options: PredictionOptions
    ) -> list[PairJudgement]:
        policy = DirectionPolicy.from_model(model)
        sorted_pairs = [pair.sort_by_language() for pair in pairs]
        batch = PairBatch(sorted_pairs, model.lexicon)
        outputs = apply_main_head(model, head, batch, options.even_prior)
        tests_premise = not options.known_loan
        p_loan = (
            apply_premise_head(model, LOAN_HEAD, batch) if tests_premise else [1.0] * len(pairs)
        )
        p_related = apply_premise_head(model, RELATEDNESS_HEAD, batch, tests_premise)
        p_parallel = apply_premise_head(model, PARALLEL_HEAD, batch, tests_premise)
        judgements = [
            PairJudgement(
                UNCERTAIN,
                probability=outputs.probabilities[row],
                prior=outputs.priors[row],
                evidence=outputs.evidence[row],
                p_loan=p_loan[row],
                p_related=p_related[row],
                p_elsewhere=p_parallel[row],
            )
            for row in range(len(pairs))
        ]

        rows = [row for row in range(len(pairs)) if policy.is_parallel_possible(judgements[row])]
        notes = _guess_common_donors(model, policy, [sorted_pairs[row] for row in rows])
        for row, note in zip(rows, notes, strict=True):
            judgements[row] = judgements[row]._replace(alternative=note)

        for row, prior_log_odds in enumerate(outputs.prior_log_odds.tolist()):
            judgement = policy.decide_verdict(sorted_pairs[row], judgements[row], prior_log_odds)
            is_swapped = sorted_pairs[row] is not pairs[row]
            judgements[row] = _swap_judgement(judgement) if is_swapped else judgement
        return judgements


def _guess_common_donors(
    model: PairModel, policy: DirectionPolicy, pairs: Sequence[Pair]
) -> list[str]:
    """Return for each pair a note on the third language that may have lent both words."""
    if not model.donor_classifier or not pairs:
        return [""] * len(pairs)
    batch = PairBatch(pairs, model.lexicon)
    guesser = OriginGuesser(model, model.donor_classifier, policy, batch, np.arange(len(pairs)))
    has_etymon = np.zeros(len(pairs), bool)
    # The geometric mean of both words' probabilities, for every origin that is a language.
    scores = np.array([origin != FORMED for origin in model.donor_classifier.origins])
    for side in (batch, batch.swap_words()):
        scores = scores * np.sqrt(guesser.predict_origins(side, has_etymon))
    sources = guesser.find_source_words(guesser.get_best_origins(scores))
    return [f"both {note}" for note in guesser.format_notes(scores, sources)]


def _swap_judgement(judgement: PairJudgement) -> PairJudgement:
    """Return `judgement` for the same words in the opposite order."""
    return judgement._replace(
        probability=round(1 - (judgement.probability or 0), DECIMAL_PLACES),
        prior=round(1 - (judgement.prior or 0), DECIMAL_PLACES),
        evidence=0.0 - (judgement.evidence or 0),
    )


class DirectionFormatter(OutputFormatter[Pair, PairJudgement]):
    """Formats the probabilities of a loan, of its direction and of parallel loans."""

    def format_cells(self, case: Pair | str, judgement: PairJudgement) -> dict[str, Any]:
        return format_common_cells(case, judgement) | {
            "p_loan": judgement.p_loan,
            "p_donor1": judgement.probability,
            "prior_donor1": judgement.prior,
            "p_parallel": judgement.p_elsewhere,
        }

    def get_alignment(self, case: Pair, judgement: PairJudgement) -> Pair:
        return case

    def is_contradicted(
        self,
        profile: Profile,
        case: Pair,
        judgement: PairJudgement,
        etymologies: Sequence[Etymology],
    ) -> bool:
        languages = {case.language1, case.language2}
        stated_directions = {
            format_direction(etymology.source_language, etymology.language)
            for etymology in etymologies
            if etymology.relation != FORMED
            and {etymology.language, etymology.source_language} == languages
        }
        if judgement.verdict == UNCERTAIN or judgement.verdict in stated_directions:
            return False
        recipient_id = judgement.verdict.partition(">")[2]
        has_other_source = any(
            etymology.language == recipient_id and etymology.relation not in (DERIVED, FORMED)
            for etymology in etymologies
        )
        return bool(stated_directions) or has_other_source
