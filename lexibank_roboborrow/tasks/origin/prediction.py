"""Prediction with an origin model, and its output cells."""

from collections.abc import Sequence
from typing import Any

from ...models.origin.candidates import Query
from ...models.origin.labels import OTHER
from ...models.origin.model import Hypothesis, OriginModel
from ...sources.records import BORROWED, DERIVED, Etymology
from ...text.alignment import Pair, align_spellings
from ...text.notation import format_alignment
from ...text.profile import Profile
from ..base import DECIMAL_PLACES, UNCERTAIN, PredictionOptions
from ..protocols import OutputFormatter, Predictor
from .decision import OriginJudgement, OriginPolicy
from .labels import get_donor_group, get_stated_kind


class OriginPredictor(Predictor[OriginModel, Query, OriginJudgement]):
    """Ranks the possible sources of each word, and applies the model's policy."""

    max_serial_rows = 15_000

    def judge_cases(
        self, model: OriginModel, cases: Sequence[Query | str], options: PredictionOptions
    ) -> list[OriginJudgement]:
        policy = OriginPolicy.from_model(model)
        cases = [_validate_query(model, case) for case in cases]
        predictions = iter(model.predict([case for case in cases if not isinstance(case, str)]))
        return [
            self.build_rejection(case)
            if isinstance(case, str)
            else policy.decide_verdict(next(predictions))
            for case in cases
        ]

    def build_rejection(self, reason: str) -> OriginJudgement:
        return OriginJudgement(UNCERTAIN, note=reason)

    def preload_model(self, model: OriginModel) -> None:
        model.retriever.index.load_clusters()


def _validate_query(model: OriginModel, case: Query | str) -> Query | str:
    if isinstance(case, str):
        return case
    return model.get_rejection_reason(case.language, case.word) or case


class OriginFormatter(OutputFormatter[Query, OriginJudgement]):
    """Formats the predicted origin, its source and the alternatives."""

    def format_cells(self, case: Query | str, judgement: OriginJudgement) -> dict[str, Any]:
        source = judgement.source
        pair = None if isinstance(case, str) else self.get_alignment(case, judgement)
        return {
            "verdict": judgement.verdict,
            "p_inherited": judgement.p_inherited,
            "p_borrowed": judgement.p_borrowed,
            "p_formed": judgement.p_formed,
            "predicted_origin": judgement.origin,
            "p_origin": judgement.p_origin,
            "predicted_source": source.source if source else "",
            "p_source": round(source.probability, DECIMAL_PLACES) if source else None,
            "alternatives": "; ".join(map(_format_hypothesis, judgement.alternatives)),
            "letter_alignment": format_alignment(pair, pair.letters) if pair else "",
        }

    def get_alignment(self, case: Query, judgement: OriginJudgement) -> Pair | None:
        if not (source := judgement.source):
            return None
        spelling = source.search_key if source.word.isascii() else source.word.lower().strip("*-")
        letters = align_spellings(case.word, spelling)
        return Pair(case.language, case.word, source.language, source.word, letters, ((), ()))

    def is_contradicted(
        self,
        profile: Profile,
        case: Query,
        judgement: OriginJudgement,
        etymologies: Sequence[Etymology],
    ) -> bool:
        if judgement.verdict == UNCERTAIN or not etymologies:
            return False
        ancestor_id = profile.get_language(case.language).ancestor
        for etymology in etymologies:
            kind = get_stated_kind(profile, etymology)
            donor = etymology.source_language
            if donor != ancestor_id:
                donor = etymology.source_stage or donor
            compatible_origins = (get_donor_group(profile, donor), profile.get_name(donor), OTHER)
            has_other_donor = (
                kind == BORROWED
                and judgement.is_origin_confident
                and judgement.origin not in compatible_origins
            )
            if kind in (DERIVED, judgement.verdict) and not has_other_donor:
                return False
        return True


def _format_hypothesis(hypothesis: Hypothesis) -> str:
    source = f": {hypothesis.source}" if hypothesis.word else ""
    return f"{hypothesis.origin}{source} ({hypothesis.probability:.2f})"
