"""The benchmarks' metrics, with bootstrap intervals.

`y_true` and `y_pred` are arrays of shape (n_rows,). `counts` are confusion matrices of shape
(..., n_classes, n_classes), indexed by true class and then by predicted class.
"""

from typing import NamedTuple

import numpy as np

#: The language pairs of Dinu et al. (2024), over which direction is averaged.
PAPER_PAIRS = ("es-it", "it-pt", "fr-it", "es-pt", "es-fr", "fr-pt")
#: The languages of Cristea et al. (2021), over which inheritance is averaged.
PAPER_LANGUAGES = ("ca", "es", "fr", "it", "pt", "ro")
#: The metrics count a prediction as confident from this probability on.
CONFIDENCE_CUTOFF = 0.75
BOOTSTRAP_SAMPLE_COUNT = 10_000
INTERVAL_PERCENTILES = (2.5, 97.5)
CALIBRATION_BIN_COUNT = 10

# Keys of `Scores.overall`.
ACCURACY = "accuracy"
MAJORITY_ACCURACY = "accuracy of the majority baseline"
LOAN_F1 = "mean F1 of the loans, under an even prior"
LOAN_RECALL = f"share of the loans that get {CONFIDENCE_CUTOFF} or more"
LOAN_PRECISION = "share of loans among the words that do"


class ConfidenceInterval(NamedTuple):
    """An estimate, and the bounds of the central 95% of its bootstrap distribution."""

    value: float
    low: float
    high: float


class Score(NamedTuple):
    """The scores of a language or language pair. `low` and `high` bound the interval of F1."""

    group: str
    rows: int
    f1: float
    low: float
    high: float
    accuracy: float


class Scores(NamedTuple):
    """All metrics of one evaluation."""

    #: The name of the variant of F1.
    metric: str
    groups: list[Score]
    mean: Score
    #: Metrics over all rows, by name.
    overall: dict[str, float]
    #: Further tables or remarks, as text.
    details: str = ""


def count_confusion(y_true: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
    """Return the confusion matrix of two Boolean arrays, of shape (2, 2)."""
    return np.bincount(2 * y_true.astype(int) + y_pred, minlength=4).reshape(2, 2)


def bootstrap_counts(
    counts: np.ndarray, seed: int = 0, sample_count: int = BOOTSTRAP_SAMPLE_COUNT
) -> np.ndarray:
    """Return `counts` and then its resamples, of shape (1 + sample_count, n_classes, n_classes)."""
    cells = counts.ravel()
    generator = np.random.default_rng(seed)
    samples = generator.multinomial(cells.sum(), cells / cells.sum(), sample_count)
    return np.vstack([cells, samples]).reshape(-1, *counts.shape)


def compute_interval(values: np.ndarray) -> ConfidenceInterval:
    """Return `values[0]` with the interval of `values[1:]`, as `bootstrap_counts` orders them."""
    low, high = np.percentile(values[1:], INTERVAL_PERCENTILES).tolist()
    return ConfidenceInterval(float(values[0]), low, high)


def compute_class_metrics(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return `f1`, `precision` and `recall`, each of shape (..., n_classes)."""
    correct_counts = np.diagonal(counts, axis1=-2, axis2=-1)
    true_counts = counts.sum(-1)
    predicted_counts = counts.sum(-2)
    return {
        "f1": 2 * correct_counts / np.maximum(true_counts + predicted_counts, 1),
        "precision": correct_counts / np.maximum(predicted_counts, 1),
        "recall": correct_counts / np.maximum(true_counts, 1),
    }


def compute_accuracy(counts: np.ndarray) -> np.ndarray:
    """Return the accuracy of each confusion matrix, of shape (...)."""
    accuracy: np.ndarray = np.trace(counts, axis1=-2, axis2=-1) / counts.sum((-2, -1))
    return accuracy


def compute_f1(counts: np.ndarray, weighted: bool) -> np.ndarray:
    """Return F1 of shape (...): weighted by class size, or else averaged over occurring classes."""
    weights = counts.sum(-1) if weighted else (counts.sum(-1) + counts.sum(-2)) > 0
    f1: np.ndarray = (compute_class_metrics(counts)["f1"] * weights).sum(-1) / weights.sum(-1)
    return f1


def compute_calibration_error(y_true: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the expected calibration error over equal-width bins of probability."""
    bins = np.minimum(probabilities * CALIBRATION_BIN_COUNT, CALIBRATION_BIN_COUNT - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - y_true)).sum() / len(y_true))


def compute_selective_accuracy(
    y_true: np.ndarray, probabilities: np.ndarray, coverage: float = 0.8
) -> float:
    """Return the accuracy on the most confident rows, whose share is `coverage`."""
    order = np.argsort(-np.abs(probabilities - 0.5), kind="stable")
    selected = order[: max(round(coverage * len(y_true)), 1)]
    return float(((probabilities > 0.5) == y_true)[selected].mean())


def compute_win_rate(
    y_true: np.ndarray, y_pred: np.ndarray, y_baseline: np.ndarray, seed: int = 0
) -> float:
    """Return the share of paired bootstrap samples in which `y_pred` wins (Koehn 2004)."""
    samples = bootstrap_counts(count_confusion(y_pred == y_true, y_baseline == y_true), seed)[1:]
    return float((samples[:, 1, 0] > samples[:, 0, 1]).mean())


def compute_majority_accuracy(groups: np.ndarray, y_true: np.ndarray) -> float:
    """Return the accuracy of predicting each group's most frequent class."""
    majority_counts = [
        np.unique(y_true[groups == group], return_counts=True)[1].max() for group in set(groups)
    ]
    return float(sum(majority_counts) / len(y_true))


def compute_binary_scores(
    groups: np.ndarray,
    y_true: np.ndarray,
    probabilities: np.ndarray,
    *,
    weighted: bool,
    benchmark_groups: tuple[str, ...],
) -> Scores:
    """Return the scores of `probabilities` cut at 0.5, by the group of each row.

    The mean is over `benchmark_groups` if all of them occur, and otherwise over all groups.
    """
    y_pred = probabilities > 0.5
    samples_by_group = {}
    for seed, group in enumerate(np.unique(groups)):
        counts = count_confusion(y_true[groups == group], y_pred[groups == group])
        samples_by_group[str(group)] = bootstrap_counts(counts, seed)

    def average_groups(name: str, members: list[str]) -> Score:
        f1 = np.mean([compute_f1(samples_by_group[member], weighted) for member in members], axis=0)
        counts = np.array([samples_by_group[member][0] for member in members])
        accuracy = float(compute_accuracy(counts).mean())
        return Score(name, int(counts.sum()), *compute_interval(f1), accuracy)

    is_correct = y_pred == y_true
    is_confident = np.maximum(probabilities, 1 - probabilities) >= CONFIDENCE_CUTOFF
    confident_accuracy = is_correct[is_confident].sum() / max(is_confident.sum(), 1)
    overall = {
        ACCURACY: float(is_correct.mean()),
        MAJORITY_ACCURACY: compute_majority_accuracy(groups, y_true),
        "accuracy on the surest 80%": compute_selective_accuracy(y_true, probabilities),
        "expected calibration error": compute_calibration_error(y_true, probabilities),
        f"share where the likelier answer has under {CONFIDENCE_CUTOFF}": float(
            1 - is_confident.mean()
        ),
        f"accuracy where it is {CONFIDENCE_CUTOFF} or more": float(confident_accuracy),
    }
    has_other_groups = bool(benchmark_groups) and set(benchmark_groups) < set(samples_by_group)
    return Scores(
        metric="weighted F1" if weighted else "macro-F1",
        groups=[average_groups(group, [group]) for group in samples_by_group],
        mean=average_groups(
            "mean", list(benchmark_groups if has_other_groups else samples_by_group)
        ),
        overall=overall,
        details=f"The mean is over {', '.join(benchmark_groups)}." if has_other_groups else "",
    )


def compute_loan_metrics(
    groups: np.ndarray, is_loan: np.ndarray, evidence: np.ndarray, probabilities: np.ndarray
) -> dict[str, float]:
    """Return the metrics of the loan class. `evidence` is in log odds under an even prior."""
    counts_by_group = [
        count_confusion(is_loan[groups == group], evidence[groups == group] > 0)
        for group in np.unique(groups)
    ]
    confident = compute_class_metrics(count_confusion(is_loan, probabilities >= CONFIDENCE_CUTOFF))
    return {
        LOAN_F1: float(compute_class_metrics(np.array(counts_by_group))["f1"][:, 1].mean()),
        LOAN_RECALL: float(confident["recall"][1]),
        LOAN_PRECISION: float(confident["precision"][1]),
    }
