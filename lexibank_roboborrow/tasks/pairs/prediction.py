"""Batched prediction on pairs, and the output cells that both pair tasks share."""

import abc
import collections
import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.special import expit

from ...features.batch import PairBatch
from ...models.head import BATCH_SIZE
from ...models.pair_model import PairModel
from ...text.alignment import Pair, align_sequences, remove_gaps
from ...text.notation import format_alignment
from ..base import DECIMAL_PLACES, UNCERTAIN, PredictionOptions
from ..protocols import Predictor
from .decision import PairJudgement

EVIDENCE_DECIMAL_PLACES = 3
MIN_PROBABILITY = 10**-DECIMAL_PLACES


class HeadOutputs(NamedTuple):
    """The rounded outputs of the head that answers the task's question, with one value per pair."""

    probabilities: list[float]
    priors: list[float]
    #: In log odds.
    evidence: list[float]
    #: Not rounded, and of shape (n_pairs,).
    prior_log_odds: np.ndarray


class PairPredictor(Predictor[PairModel, Pair, PairJudgement]):
    """Validates pairs against a model, and judges them in batches that share a head."""

    @abc.abstractmethod
    def list_judged_sides(self, pair: Pair) -> list[Pair]:
        """Return `pair` once for each word that is judged, with that word first."""

    @abc.abstractmethod
    def select_head(self, model: PairModel, pair: Pair) -> str:
        """Return the name of the head that answers the task's question for `pair`."""

    @abc.abstractmethod
    def judge_batch(
        self, model: PairModel, head: str, pairs: Sequence[Pair], options: PredictionOptions
    ) -> list[PairJudgement]:
        """Return the judgements of valid `pairs`, for all of which `head` was selected."""

    def judge_cases(
        self, model: PairModel, cases: Sequence[Pair | str], options: PredictionOptions
    ) -> list[PairJudgement]:
        judgements: dict[int, PairJudgement] = {}
        indexed_pairs_by_head = collections.defaultdict(list)
        for row_index, case in enumerate(cases):
            pair = case if isinstance(case, str) else self.validate_pair(model, case)
            if isinstance(pair, str):
                judgements[row_index] = self.build_rejection(pair)
            else:
                indexed_pairs_by_head[self.select_head(model, pair)].append((row_index, pair))
        for head, indexed_pairs in indexed_pairs_by_head.items():
            # Look-ups of similar words are faster in sequence.
            indexed_pairs.sort(key=lambda indexed_pair: indexed_pair[1].key)
            for batch in itertools.batched(indexed_pairs, BATCH_SIZE, strict=False):
                row_indices, pairs = zip(*batch, strict=True)
                batch_judgements = self.judge_batch(model, head, pairs, options)
                judgements.update(zip(row_indices, batch_judgements, strict=True))
        return [judgements[row_index] for row_index in range(len(cases))]

    def build_rejection(self, reason: str) -> PairJudgement:
        return PairJudgement(UNCERTAIN, note=reason)

    def validate_pair(self, model: PairModel, pair: Pair) -> Pair | str:
        """Return `pair` without segments that `model` cannot read, or the reason to reject it."""
        for side_index, side in enumerate(self.list_judged_sides(pair)):
            language_id = side.language1
            if reason := model.get_rejection_reason(language_id, side.word1):
                return reason
            if model.profile.get_language(language_id).voice:
                continue
            has_segments = bool(remove_gaps(pair.sounds[side_index]))
            requires_segments = language_id in model.segmented_languages
            if requires_segments and not has_segments:
                return "the model was trained with segments, and this row has none"
            if has_segments and not requires_segments:
                segments = [remove_gaps(row) for row in pair.sounds]
                segments[side_index] = []
                pair = dataclasses.replace(pair, sounds=align_sequences(*segments))
        return pair if self.select_head(model, pair) in model.heads else "the model needs an etymon"


def apply_main_head(model: PairModel, head: str, batch: PairBatch, even_prior: bool) -> HeadOutputs:
    """Return the outputs of `head`. With `even_prior`, the prior's log odds are replaced by 0."""
    prior_log_odds = model.heads[head].compute_priors(batch)
    evidence = model.heads[head].compute_scores(batch) - prior_log_odds
    if even_prior:
        prior_log_odds = np.zeros(batch.row_count)
    return HeadOutputs(
        _to_clipped_probabilities(evidence + prior_log_odds),
        _to_clipped_probabilities(prior_log_odds),
        (evidence.round(EVIDENCE_DECIMAL_PLACES) + 0.0).tolist(),  # The sum turns -0.0 into 0.0.
        prior_log_odds,
    )


def apply_premise_head(
    model: PairModel, head: str, batch: PairBatch, is_enabled: bool = True
) -> Sequence[float | None]:
    """Return a probability per pair, or None per pair if `head` is disabled or `model` lacks it."""
    if not is_enabled or head not in model.heads:
        return [None] * batch.row_count
    log_odds = model.heads[head].compute_scores(batch)
    probabilities: list[float] = expit(log_odds).round(DECIMAL_PLACES).tolist()
    return probabilities


def _to_clipped_probabilities(log_odds: np.ndarray) -> list[float]:
    rounded = expit(log_odds).round(DECIMAL_PLACES)
    probabilities: list[float] = rounded.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY).tolist()
    return probabilities


def format_common_cells(case: Pair | str, judgement: PairJudgement) -> dict[str, Any]:
    """Return the cells of the output columns that both pair tasks have."""
    return {
        "verdict": judgement.verdict,
        "evidence": judgement.evidence,
        "p_related": judgement.p_related,
        "letter_alignment": "" if isinstance(case, str) else format_alignment(case, case.letters),
        "sound_alignment": "" if isinstance(case, str) else format_alignment(case, case.sounds),
    }
