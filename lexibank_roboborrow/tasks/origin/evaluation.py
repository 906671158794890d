"""The metrics of the task `origin`, and the doubt of a label."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...models.origin.candidates import Query
from ...models.origin.labels import OriginExample, get_origin_kind
from ...sources.records import FORMED
from ...text.profile import Profile
from .. import metrics
from ..base import DECIMAL_PLACES, UNCERTAIN, LabelDoubt
from ..protocols import Evaluator
from .decision import OriginJudgement
from .labels import OriginLabel
lazy from ...models.origin.training_data import to_comparison_key

#: An origin counts towards the macro-F1 if it has this many rows, or this share of them.
MIN_CLASS_SIZE = 25
MIN_CLASS_SHARE = 0.01
BOOTSTRAP_SAMPLE_COUNT = 300
#: The audit suggests a correction only for a source with this probability.
MIN_CORRECTION_PROBABILITY = 0.5


class OriginEvaluator(Evaluator[Query, OriginLabel, OriginJudgement]):
    """Scores the origin, the source word and the retrieval of candidates."""

    fold_count = 3

    def get_stratum(self, label: OriginLabel) -> str:
        return label if isinstance(label, str) else label.origin

    def compute_scores(
        self,
        profile: Profile,
        cases: Sequence[Query],
        labels: Sequence[OriginLabel],
        judgements: Sequence[OriginJudgement],
    ) -> metrics.Scores:
        examples = [label for label in labels if not isinstance(label, str)]
        stated_origins = [example.origin for example in examples]
        predicted_origins = [judgement.origin for judgement in judgements]
        origins, class_indices = np.unique(stated_origins + predicted_origins, return_inverse=True)
        y_true, y_pred = np.split(class_indices, 2)
        languages = np.array([example.language for example in examples])

        checks = [
            _check_judgement(profile, example, judgement)
            for example, judgement in zip(examples, judgements, strict=True)
        ]
        is_verdict_correct, is_source_correct, is_retrieved = np.array(checks).T
        is_fully_correct = (y_true == y_pred) & is_source_correct
        has_source = np.array([bool(example.sources) for example in examples])
        is_confident = np.array([judgement.verdict != UNCERTAIN for judgement in judgements])

        overall = {
            metrics.ACCURACY: float((y_true == y_pred).mean()),
            metrics.MAJORITY_ACCURACY: metrics.compute_majority_accuracy(languages, y_true),
            "share of uncertain verdicts": float(1 - is_confident.mean()),
            "share of the other verdicts that are right": float(
                is_verdict_correct.sum() / max(is_confident.sum(), 1)
            ),
        }
        if has_source.any():
            overall["origin and source both right"] = float(is_fully_correct.mean())
            overall["stated sources that the search finds"] = float(is_retrieved[has_source].mean())
        groups = []
        for language in np.unique(languages).tolist():
            mask = languages == language
            groups.append(_score_group(language, y_true[mask], y_pred[mask], len(origins)))
        return metrics.Scores(
            metric="macro-F1",
            groups=groups,
            mean=_score_group("all", y_true, y_pred, len(origins)),
            overall=overall,
            details=_format_origin_table(origins, y_true, y_pred, is_retrieved, is_fully_correct),
        )

    def compute_doubt(
        self,
        cited_words: Sequence[str],
        case: Query,
        label: OriginLabel,
        judgement: OriginJudgement,
    ) -> LabelDoubt | None:
        if not judgement.prediction:
            return None
        origin = self.get_stratum(label)
        probability = judgement.prediction.origin_probabilities.get(origin, 0)
        doubt = round(1 - probability, DECIMAL_PLACES)
        if judgement.origin == origin:
            return LabelDoubt(origin, doubt, "", ())
        source = judgement.source
        kind = get_origin_kind(judgement.origin)
        correction: tuple[str, ...] = ()
        if source and source.probability >= MIN_CORRECTION_PROBABILITY and kind != FORMED:
            correction = (case.language, cited_words[0], source.language, source.word, kind)
        return LabelDoubt(origin, doubt, judgement.origin, correction)


def _check_judgement(
    profile: Profile, example: OriginExample, judgement: OriginJudgement
) -> tuple[bool, bool, bool]:
    """Return whether the verdict is correct, the source is, and a stated source is a candidate."""

    def to_keys(words: Iterable[str]) -> set[str]:
        return {to_comparison_key(profile, example.source_language, word) for word in words}

    stated_keys = to_keys(example.sources)
    predicted_words = [judgement.source.word] if judgement.source else []
    candidates = judgement.prediction.candidates if judgement.prediction else []
    return (
        judgement.verdict == get_origin_kind(example.origin),
        bool(stated_keys & to_keys(predicted_words)),
        bool(stated_keys & to_keys(candidates)),
    )


def _score_group(
    name: str, y_true: np.ndarray, y_pred: np.ndarray, class_count: int
) -> metrics.Score:
    flat_counts = np.bincount(y_true * class_count + y_pred, minlength=class_count**2)
    counts = flat_counts.reshape(class_count, class_count)
    is_frequent = counts.sum(1) >= min(MIN_CLASS_SIZE, MIN_CLASS_SHARE * counts.sum())
    samples = metrics.bootstrap_counts(counts, sample_count=BOOTSTRAP_SAMPLE_COUNT)
    macro_f1 = metrics.compute_class_metrics(samples)["f1"][:, is_frequent].mean(1)
    accuracy = float(metrics.compute_accuracy(counts))
    return metrics.Score(name, len(y_true), *metrics.compute_interval(macro_f1), accuracy)


def _format_origin_table(
    origins: np.ndarray,
    y_true: np.ndarray,
    y_pred: np.ndarray,
    is_retrieved: np.ndarray,
    is_fully_correct: np.ndarray,
) -> str:
    """Return a text table with a line per stated origin, the most frequent first."""
    lines = [f"{'origin':20}  {'rows':>7}  {'F1':>5}  source found  source right"]
    class_sizes = np.bincount(y_true, minlength=len(origins))
    for class_index in np.argsort(-class_sizes, kind="stable"):
        mask = y_true == class_index
        if mask.any():
            counts = metrics.count_confusion(mask, y_pred == class_index)
            f1 = metrics.compute_class_metrics(counts)["f1"][1]
            lines.append(
                f"{origins[class_index]:20}  {mask.sum():7}  {f1:5.3f}  "
                f"{is_retrieved[mask].mean():12.3f}  {is_fully_correct[mask].mean():12.3f}"
            )
    return "\n".join(lines)
