"""The tables and figures of Dinu et al. (2024), computed from our experiments."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from sklearn.feature_extraction.text import CountVectorizer
lazy from sklearn.feature_selection import chi2

from ..evaluation.protocols import ExperimentData, ExperimentResult
from ..models.baselines.mismatches import extract_mismatch_ngrams
from ..models.methods import DINU_METHODS
from ..tasks import metrics
from ..tasks.metrics import ConfidenceInterval
from ..text.alignment import Pair
from .artifacts import (
    INTERVAL_COLUMNS,
    Artifact,
    ArtifactRow,
    FigureArtifact,
    TableArtifact,
    round_interval,
)
from .plots import BarKey, create_figure, draw_grouped_bars
from .published_values import get_published_value

PAPER_NAME = "dinu"
TITLE = "Dinu et al. (2024): the direction of borrowing"
_METRIC_NAMES = ("f1", "precision", "recall")
#: The n-gram lengths of Table 5, and the number of n-grams that it lists for each.
_NGRAM_LENGTHS = (2, 3)
_TOP_NGRAM_COUNT = 3
#: Also the label of this row in published/dinu.csv.
_BEST_MODELS_LABEL = "best of each pair"


class _DirectionScores(NamedTuple):
    """Rounded scores of one method, for one direction or macro-averaged over both."""

    f1: ConfidenceInterval
    precision: float
    recall: float


def build_artifacts(
    datasets: Sequence[ExperimentData], results: Sequence[ExperimentResult]
) -> Iterator[Artifact]:
    """Yield Tables 1 to 5, two tables for Section 4.1, and Figures 1 and 2."""
    yield _build_count_table(datasets)
    if not results:
        return
    results_by_data = collections.defaultdict(list)
    macro_scores = {}
    direction_scores = {}
    for result in results:
        results_by_data[result.data].append(result)
        macro_scores[result.data.name, result.method] = _compute_scores(result, class_index=None)
        directions = _get_direction_names(result.data)
        for class_index in (1, 0):
            scores = _compute_scores(result, class_index)
            direction_scores[directions[class_index], result.method] = scores
    best_results = [max(group, key=_compute_macro_f1) for group in results_by_data.values()]

    yield _build_example_table(best_results)
    yield _build_score_table("dinu-table-3", "Table 3. Macro-averaged scores", macro_scores)
    yield _build_score_table("dinu-table-4", "Table 4. Scores for each direction", direction_scores)
    yield _build_mean_table(results, best_results)
    yield _build_ngram_table(results_by_data)
    yield _build_overlap_table(results_by_data.values())
    yield _build_f1_figure(1, "F1 for each direction", direction_scores)
    yield _build_f1_figure(2, "Macro-F1", macro_scores)


def _get_direction_names(data: ExperimentData) -> tuple[str, str]:
    """Return the names of classes 0 and 1, each as `donor>recipient`."""
    pair = data.pairs[0]
    return f"{pair.language2}>{pair.language1}", f"{pair.language1}>{pair.language2}"


def _get_published_score(row_label: str, method: str, metric: str) -> str:
    """Return the published score if it is that of `method`. The paper prints only its best."""
    if get_published_value(PAPER_NAME, row_label, "model") != method:
        return ""
    return get_published_value(PAPER_NAME, row_label, metric)


def _bootstrap_class_metrics(result: ExperimentResult, seed: int = 0) -> dict[str, np.ndarray]:
    """Return each metric with shape (1 + n_bootstrap_samples, 2). Row 0 is the observed value."""
    counts = metrics.count_confusion(result.y_true, result.y_pred)
    return metrics.compute_class_metrics(metrics.bootstrap_counts(counts, seed))


def _compute_macro_f1(result: ExperimentResult) -> float:
    return float(_bootstrap_class_metrics(result)["f1"][0].mean())


def _compute_scores(result: ExperimentResult, class_index: int | None) -> _DirectionScores:
    """Return the scores of one class or, if `class_index` is None, the mean of both."""
    samples = {
        name: values.mean(axis=1) if class_index is None else values[:, class_index]
        for name, values in _bootstrap_class_metrics(result).items()
    }
    return _DirectionScores(
        f1=round_interval(metrics.compute_interval(samples["f1"])),
        precision=round(float(samples["precision"][0]), 3),
        recall=round(float(samples["recall"][0]), 3),
    )


def _build_count_table(datasets: Sequence[ExperimentData]) -> TableArtifact:
    rows: list[ArtifactRow] = []
    for data in datasets:
        for class_index, direction in enumerate(_get_direction_names(data)):
            loan_count = int((data.y_true == class_index).sum())
            published_count = get_published_value(PAPER_NAME, direction, "count")
            rows.append([direction, loan_count, published_count])
    header = ["direction", "ours", "published"]
    return TableArtifact.from_rows("dinu-table-1", "Table 1. Loans, donor first", header, rows)


def _build_example_table(results: Sequence[ExperimentResult]) -> TableArtifact:
    """Return the first correct and the first incorrect test prediction of each direction."""
    rows: list[ArtifactRow] = []
    for result in results:
        pairs, y_true = result.data.get_split(test=True)
        is_correct = result.y_pred == y_true
        for class_index, direction in enumerate(_get_direction_names(result.data)):
            is_predicted = result.y_pred == class_index
            correct = _format_first_example(pairs, is_predicted & is_correct, class_index)
            incorrect = _format_first_example(pairs, is_predicted & ~is_correct, class_index)
            rows.append([direction, result.method, correct, incorrect])
    caption = "Table 2. Predictions of the best model"
    header = ["predicted", "model", "correct", "incorrect"]
    return TableArtifact.from_rows("dinu-table-2", caption, header, rows)


def _format_first_example(pairs: Sequence[Pair], mask: np.ndarray, class_index: int) -> str:
    """Return the first pair in `mask` as `donor > recipient` by `class_index`, or "" if none."""
    if not mask.any():
        return ""
    pair = pairs[int(mask.argmax())]
    return f"{pair.word1} > {pair.word2}" if class_index else f"{pair.word2} > {pair.word1}"


def _build_score_table(
    name: str, caption: str, scores_by_key: Mapping[BarKey, _DirectionScores]
) -> TableArtifact:
    rows: list[ArtifactRow] = []
    for (languages, method), scores in sorted(scores_by_key.items()):
        published = [_get_published_score(languages, method, metric) for metric in _METRIC_NAMES]
        rows.append([languages, method, *scores.f1, scores.precision, scores.recall, *published])
    header = ["languages", "model", "f1", *INTERVAL_COLUMNS, "precision", "recall"]
    header += [f"published_{metric}" for metric in _METRIC_NAMES]
    caption += ". The paper gives its best model's"
    return TableArtifact.from_rows(name, caption, header, rows)


def _build_mean_table(
    results: Sequence[ExperimentResult], best_results: Sequence[ExperimentResult]
) -> TableArtifact:
    results_by_method = collections.defaultdict(list)
    for result in results:
        results_by_method[result.method].append(result)
    rows = [_build_mean_row(method, group) for method, group in results_by_method.items()]
    # The paper selects its best model of each pair from all five.
    has_all_methods = set(results_by_method) == set(DINU_METHODS)
    rows.append(_build_mean_row(_BEST_MODELS_LABEL, best_results, is_comparable=has_all_methods))
    return TableArtifact.from_rows(
        "dinu-means",
        "Section 4.1. Macro-F1, averaged over the pairs; published only beside a run as complete",
        ["model", "pairs", "f1", *INTERVAL_COLUMNS, "published"],
        rows,
    )


def _build_mean_row(
    label: str, results: Sequence[ExperimentResult], *, is_comparable: bool = True
) -> ArtifactRow:
    """Return the macro-F1 averaged over `results`, which has one result per language pair.

    The published mean is included only if `is_comparable` and the pairs are the paper's six.
    """
    macro_f1_samples = [
        _bootstrap_class_metrics(result, seed)["f1"].mean(axis=1)
        for seed, result in enumerate(results)
    ]
    mean_f1 = round_interval(metrics.compute_interval(np.mean(macro_f1_samples, axis=0)))
    has_paper_pairs = {result.data.name for result in results} == set(metrics.PAPER_PAIRS)
    published_f1 = ""
    if is_comparable and has_paper_pairs:
        published_f1 = get_published_value(PAPER_NAME, label, "f1")
    return [label, len(results), *mean_f1, published_f1]


def _build_ngram_table(datasets: Iterable[ExperimentData]) -> TableArtifact:
    rows: list[ArtifactRow] = []
    for data, ngram_length in itertools.product(datasets, _NGRAM_LENGTHS):
        ngrams = ", ".join(_rank_mismatch_ngrams(data, ngram_length))
        published_ngrams = get_published_value(PAPER_NAME, data.name, f"{ngram_length}-grams")
        rows.append([data.name, ngram_length, ngrams, published_ngrams])
    caption = "Table 5. The most informative alignment n-grams, by chi-squared"
    header = ["pair", "n", "ours", "published"]
    return TableArtifact.from_rows("dinu-table-5", caption, header, rows)


def _rank_mismatch_ngrams(data: ExperimentData, ngram_length: int) -> list[str]:
    """Return the training set's alignment n-grams with the highest chi-squared, best first."""
    pairs, y_true = data.get_split(test=False)
    # An alignment n-gram such as `em>im` has `ngram_length` letters on each side of the separator.
    text_length = 2 * ngram_length + 1
    ngrams_by_pair = []
    for pair in pairs:
        ngrams = extract_mismatch_ngrams(pair.letters, ngram_length)
        ngrams_by_pair.append([ngram for ngram in ngrams if len(ngram) == text_length])
    if not any(ngrams_by_pair):
        return []
    vectorizer = CountVectorizer(analyzer=list, binary=True)
    chi2_statistics, _ = chi2(vectorizer.fit_transform(ngrams_by_pair), y_true)
    top_indices = np.argsort(-chi2_statistics, kind="stable")[:_TOP_NGRAM_COUNT]
    return list(vectorizer.get_feature_names_out()[top_indices])


def _build_overlap_table(result_groups: Iterable[Sequence[ExperimentResult]]) -> TableArtifact:
    """Return the Jaccard index of the errors of every two methods on the same test set."""
    rows: list[ArtifactRow] = []
    for group in result_groups:
        for first, second in itertools.combinations(group, 2):
            first_errors = first.y_pred != first.y_true
            second_errors = second.y_pred != second.y_true
            shared_count = (first_errors & second_errors).sum()
            union_count = (first_errors | second_errors).sum()
            overlap = round(float(shared_count / union_count), 2) if union_count else None
            error_counts = int(first_errors.sum()), int(second_errors.sum())
            rows.append([first.data.name, first.method, second.method, *error_counts, overlap])
    return TableArtifact.from_rows(
        "dinu-overlap",
        "Section 4.1. Errors that two models share, as a share of those that either makes",
        ["pair", "model1", "model2", "errors1", "errors2", "shared"],
        rows,
    )


def _build_f1_figure(
    figure_number: int, title: str, scores_by_key: Mapping[BarKey, _DirectionScores]
) -> FigureArtifact:
    intervals = {key: scores.f1 for key, scores in scores_by_key.items()}
    published_values = {
        (languages, method): _get_published_score(languages, method, "f1")
        for languages, method in scores_by_key
    }
    figure, (axes,) = create_figure()
    draw_grouped_bars(axes, intervals, published_values, y_label=title)
    caption = f"Figure {figure_number}. {title}; the paper prints figures for its best models only"
    return FigureArtifact.from_figure(f"dinu-figure-{figure_number}", caption, figure)
