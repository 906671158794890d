"""The tables and figures of Cristea et al. (2021), computed from our experiments."""

import collections
from collections.abc import Iterator, Sequence

import numpy as np
lazy from sklearn.feature_extraction.text import CountVectorizer
lazy from sklearn.metrics import mutual_info_score

from ..evaluation.protocols import BALANCED_VARIANT, DEX_VARIANT, ExperimentData, ExperimentResult
from ..models.baselines.cristea import compute_pair_distances
from ..models.baselines.mismatches import extract_padded_ngrams
from ..models.methods import PHONEMIC_SUFFIX
from ..tasks import metrics
from ..tasks.metrics import ConfidenceInterval
from .artifacts import (
    INTERVAL_COLUMNS,
    Artifact,
    ArtifactRow,
    FigureArtifact,
    TableArtifact,
    round_interval,
)
from .plots import LEGEND_ANCHOR, SERIES_COLORS, BarKey, create_figure, draw_grouped_bars
from .published_values import get_published_value

PAPER_NAME = "cristea"
TITLE = "Cristea et al. (2021): inherited or borrowed from Latin"
WORD_SVM = "svm"
ETYMON_SVM = "svm-etymon"
BASELINES = ("majority", "edit-distance")
#: The three systems that the paper's Figure 3 compares.
BEST_LEARNERS = (WORD_SVM, "bilstm", ETYMON_SVM)
#: The bootstrap win rate from which a difference in accuracy is starred as significant.
MIN_SIGNIFICANT_WIN_RATE = 0.99

# The two representations of a word.
_ORTHOGRAPHIC = "orthographic"
_PHONEMIC = "phonemic"

_TOP_BIGRAM_COUNT = 10
#: The range of the y axis in Figure 2, in per cent.
_BALANCED_ACCURACY_RANGE = (50, 100)
#: The y axis of Figure 3 starts here, in per cent, unless an interval extends lower.
_DEFAULT_MIN_ACCURACY = 70
#: The legend label and colour of the boxes in Figure 4, indexed by the true class.
_ERROR_STYLES = (
    ("inherited, taken for borrowed", SERIES_COLORS[1]),
    ("borrowed, taken for inherited", SERIES_COLORS[4]),
)
_BOX_WIDTH = 0.3
#: The distance between the centres of a language's two boxes, where languages are 1 apart.
_BOX_SPACING = 0.36


def build_artifacts(
    datasets: Sequence[ExperimentData], results: Sequence[ExperimentResult]
) -> Iterator[Artifact]:
    """Yield Tables 3 to 6, and those of Figures 2 to 4 that `results` have the methods for."""
    unmodified_datasets = [
        data for data in datasets if data.is_splittable and data.variant in ("", DEX_VARIANT)
    ]
    balanced_results = [result for result in results if result.data.variant == BALANCED_VARIANT]
    main_results = [result for result in results if result.data.variant != BALANCED_VARIANT]
    yield _build_bigram_table(unmodified_datasets)
    yield _build_statistics_table(unmodified_datasets)
    yield _build_baseline_table(main_results)
    yield _build_score_table(main_results)
    if balanced_results:
        yield from _build_balanced_artifacts(balanced_results)
    if best_results := [result for result in main_results if _get_learner(result) in BEST_LEARNERS]:
        yield _build_comparison_figure(best_results)
    etymon_results = [
        result
        for result in main_results
        if result.method == ETYMON_SVM and result.data in unmodified_datasets
    ]
    if etymon_results:
        yield _build_error_distance_figure(etymon_results)


def _get_learner(result: ExperimentResult) -> str:
    return result.method.removesuffix(PHONEMIC_SUFFIX)


def _get_representation(result: ExperimentResult) -> str:
    return _PHONEMIC if result.method.endswith(PHONEMIC_SUFFIX) else _ORTHOGRAPHIC


def _get_published_score(result: ExperimentResult, metric: str) -> str:
    row_label = f"{result.data.title} {_get_representation(result)}"
    return get_published_value(PAPER_NAME, row_label, f"{_get_learner(result)} {metric}")


def _get_published_statistic(data: ExperimentData, column: str) -> str:
    return get_published_value(PAPER_NAME, f"{data.title} {_ORTHOGRAPHIC}", column)


def _compute_percentage(result: ExperimentResult, metric: str) -> ConfidenceInterval:
    """Return the weighted F1 if `metric` is "f1", and otherwise the accuracy, in per cent."""
    counts = metrics.bootstrap_counts(metrics.count_confusion(result.y_true, result.y_pred))
    if metric == "f1":
        scores = metrics.compute_f1(counts, weighted=True)
    else:
        scores = metrics.compute_accuracy(counts)
    return round_interval(metrics.compute_interval(scores), scale=100, digits=1)


def _build_bigram_table(datasets: Sequence[ExperimentData]) -> TableArtifact:
    return TableArtifact.from_rows(
        "cristea-table-3",
        "Table 3. The most informative bigrams, by information gain",
        ["data", "ours", "published"],
        [
            [data.title, " ".join(_rank_bigrams(data)), _get_published_statistic(data, "bigrams")]
            for data in datasets
        ],
    )


def _rank_bigrams(data: ExperimentData) -> list[str]:
    """Return the bigrams of the training words with the highest information gain, best first."""
    pairs, y_true = data.get_split(test=False)
    vectorizer = CountVectorizer(analyzer=_extract_bigrams, binary=True)
    X = vectorizer.fit_transform(pair.word1 for pair in pairs)
    contingency_tables = [metrics.count_confusion(y_true, column > 0) for column in X.T.toarray()]
    gains = np.array(
        [mutual_info_score(None, None, contingency=table) for table in contingency_tables]
    )
    top_indices = np.argsort(-gains, kind="stable")[:_TOP_BIGRAM_COUNT]
    return list(vectorizer.get_feature_names_out()[top_indices])


def _extract_bigrams(word: str) -> list[str]:
    return [ngram for ngram in extract_padded_ngrams(word, 2) if len(ngram) == 2]


def _build_statistics_table(datasets: Sequence[ExperimentData]) -> TableArtifact:
    """Return the size, mean word length and mean edit distance of each training set, by class."""
    rows: list[ArtifactRow] = []
    for data in datasets:
        pairs, y_true = data.get_split(test=False)
        class_masks = (~y_true, y_true, np.ones(len(y_true), dtype=bool))
        lengths = np.array([len(pair.word1) for pair in pairs])
        distances = compute_pair_distances(pairs, phonemic=False)
        statistics: dict[str, list[float]] = {
            "size": [int(mask.sum()) for mask in class_masks],
            "length": [round(float(lengths[mask].mean()), 2) for mask in class_masks],
            "distance": [round(float(distances[mask].mean()), 2) for mask in class_masks],
        }
        for name, values in statistics.items():
            rows.append([data.title, name, *values, _get_published_statistic(data, name)])
    header = ["data", "measure", "inherited", "borrowed", "all", "published"]
    return TableArtifact.from_rows("cristea-table-4", "Table 4. The training rows", header, rows)


def _build_baseline_table(results: Sequence[ExperimentResult]) -> TableArtifact:
    rows: list[ArtifactRow] = [
        [
            result.data.title,
            _get_representation(result),
            _get_learner(result),
            *_compute_percentage(result, "accuracy"),
            _get_published_score(result, "accuracy"),
        ]
        for result in results
        if _get_learner(result) in BASELINES
    ]
    header = ["data", "form", "baseline", "accuracy", *INTERVAL_COLUMNS, "published"]
    return TableArtifact.from_rows("cristea-table-5", "Table 5. The baselines", header, rows)


def _build_score_table(results: Sequence[ExperimentResult]) -> TableArtifact:
    rows: list[ArtifactRow] = [
        [
            result.data.title,
            _get_representation(result),
            _get_learner(result),
            *_compute_percentage(result, "f1"),
            _get_published_score(result, "f1"),
            _compute_percentage(result, "accuracy").value,
            _get_published_score(result, "accuracy"),
            _format_win_rate(result, results),
            _get_published_score(result, "lead"),
        ]
        for result in results
        if _get_learner(result) not in BASELINES
    ]
    header = ["data", "form", "method", "f1", *INTERVAL_COLUMNS, "published_f1"]
    header += ["accuracy", "published_accuracy", "lead", "published_lead"]
    caption = (
        "Table 6. Weighted F1 and accuracy. lead is the share of bootstrap samples in which "
        f"svm-etymon beats svm, starred from {MIN_SIGNIFICANT_WIN_RATE} up"
    )
    return TableArtifact.from_rows("cristea-table-6", caption, header, rows)


def _format_win_rate(result: ExperimentResult, all_results: Sequence[ExperimentResult]) -> str:
    """Return the win rate of an svm-etymon result over svm on the same input; otherwise ""."""
    if _get_learner(result) != ETYMON_SVM:
        return ""
    for other in all_results:
        if (
            other.data is result.data
            and _get_representation(other) == _get_representation(result)
            and _get_learner(other) == WORD_SVM
        ):
            win_rate = metrics.compute_win_rate(result.y_true, result.y_pred, other.y_pred)
            star = "*" if win_rate >= MIN_SIGNIFICANT_WIN_RATE else ""
            return f"{win_rate:.4f}{star}"
    return ""


def _build_balanced_artifacts(results: Sequence[ExperimentResult]) -> Iterator[Artifact]:
    """Yield the data table of Figure 2, and then the figure."""
    accuracies = {
        (result.data.name, _get_representation(result)): _compute_percentage(result, "accuracy")
        for result in results
    }
    class_sizes = {result.data.name: len(result.data.pairs) // 2 for result in results}
    rows: list[ArtifactRow] = [
        [language_id, representation, class_sizes[language_id], *accuracy]
        for (language_id, representation), accuracy in accuracies.items()
    ]
    caption = "Figure 2. svm-etymon on equal numbers of inherited and borrowed words"
    header = ["language", "form", "words_per_class", "accuracy", *INTERVAL_COLUMNS]
    yield TableArtifact.from_rows("cristea-balanced", f"The data of {caption}", header, rows)

    figure, (axes,) = create_figure()
    draw_grouped_bars(axes, accuracies, published_values={}, y_label="accuracy")
    axes.set_ylim(*_BALANCED_ACCURACY_RANGE)
    yield FigureArtifact.from_figure("cristea-figure-2", caption, figure)


def _build_comparison_figure(results: Sequence[ExperimentResult]) -> FigureArtifact:
    """Return Figure 3, with one panel per representation."""
    panel_results: dict[str, dict[BarKey, ExperimentResult]] = collections.defaultdict(dict)
    for result in results:
        panel_results[_get_representation(result)][result.data.title, _get_learner(result)] = result
    figure, panels = create_figure(len(panel_results))
    for axes, (representation, bars) in zip(panels, panel_results.items(), strict=True):
        accuracies = {key: _compute_percentage(result, "accuracy") for key, result in bars.items()}
        published = {key: _get_published_score(result, "accuracy") for key, result in bars.items()}
        draw_grouped_bars(axes, accuracies, published, y_label=f"accuracy, {representation}")
        lowest_bound = min(accuracy.low for accuracy in accuracies.values())
        axes.set_ylim(min(_DEFAULT_MIN_ACCURACY, lowest_bound), 100)
    caption = "Figure 3. The three best systems"
    return FigureArtifact.from_figure("cristea-figure-3", caption, figure)


def _build_error_distance_figure(results: Sequence[ExperimentResult]) -> FigureArtifact:
    """Return Figure 4: box plots of the distance from each misclassified word to its etymon."""
    figure, (axes,) = create_figure()
    legend_handles = {}
    for result_index, result in enumerate(results):
        pairs, y_true = result.data.get_split(test=True)
        distances = compute_pair_distances(pairs, phonemic=False)
        for true_class, (legend_label, color) in enumerate(_ERROR_STYLES):
            is_misclassified = (y_true == true_class) & (result.y_pred != true_class)
            (box,) = axes.boxplot(
                distances[is_misclassified],
                positions=[result_index - _BOX_SPACING / 2 + _BOX_SPACING * true_class],
                patch_artist=True,
                widths=_BOX_WIDTH,
                medianprops={"color": "black"},
            )["boxes"]
            box.set_facecolor(color)
            legend_handles[legend_label] = box
    axes.set_xticks(range(len(results)), [result.data.title for result in results])
    axes.set_ylabel("normalised edit distance")
    axes.legend(
        list(legend_handles.values()),
        list(legend_handles),
        loc="lower center",
        bbox_to_anchor=LEGEND_ANCHOR,
        ncols=len(_ERROR_STYLES),
        frameon=False,
    )
    caption = "Figure 4. How far svm-etymon's errors are from their etymons"
    return FigureArtifact.from_figure("cristea-figure-4", caption, figure)
