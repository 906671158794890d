"""Reproduction of both papers, as a directory of tables and figures with an index page."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import RoboborrowError
from ..evaluation.protocols import (
    DEX_VARIANT,
    MIN_ROWS_PER_CLASS,
    Experiment,
    ExperimentData,
    ExperimentResult,
    run_experiments,
    split_by_language,
)
from ..io.atomic import replace_atomically, write_text
from ..io.tables import MissingColumnError, TableLike
from ..models.methods import ALL_CRISTEA_METHODS, DINU_METHODS, Method
from ..progress import logger
from ..sources.dataset_directory import DatasetDirectory
from ..tasks.labelled_data import load_labelled_data
from ..tasks.metrics import PAPER_LANGUAGES, PAPER_PAIRS
from ..tasks.registry import DIRECTION, INHERITANCE
from ..tasks.task import AnyTask
from ..tasks.wordlist_labels import NoLabelsError
from ..type_aliases import PathLike
from . import cristea, dinu
from .artifacts import Artifact
from .rendering import render_template

#: The subdirectory of the output directory that holds the cached predictions.
CACHE_DIRECTORY_NAME = "runs"


class Paper(NamedTuple):
    """The specification of a paper's experiments and of its report."""

    title: str
    task: AnyTask
    methods: Sequence[str]
    #: The languages or language pairs that the paper reports on, as in `ExperimentData.name`.
    reported_names: Collection[str]
    build_artifacts: Callable[
        [Sequence[ExperimentData], Sequence[ExperimentResult]], Iterable[Artifact]
    ]


PAPERS = {
    dinu.PAPER_NAME: Paper(dinu.TITLE, DIRECTION, DINU_METHODS, PAPER_PAIRS, dinu.build_artifacts),
    cristea.PAPER_NAME: Paper(
        cristea.TITLE, INHERITANCE, ALL_CRISTEA_METHODS, PAPER_LANGUAGES, cristea.build_artifacts
    ),
}


def reproduce(
    output: PathLike,
    table: TableLike | None = None,
    *,
    paper: str | None = None,
    languages: Collection[str] = (),
    methods: Collection[str] = (),
    dex: TableLike | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> Path:
    """Write the papers' tables and figures to the directory `output`; return its index.html.

    Experiments whose predictions `output` already holds are not run again. `table` replaces the
    bundled dictionary, and `dex` adds the rows for DEX to Cristea et al.'s tables. `paper` ("dinu"
    or "cristea"), `languages` and `methods` restrict the experiments.
    """
    profile = DatasetDirectory.get_active().profile
    language_ids = {profile.get_language(language).id for language in languages}
    methods_by_paper = _select_methods(paper, methods)
    output_directory = Path(output)
    _check_output_directory(output_directory)

    datasets_by_paper = {}
    load_errors = []
    for name in methods_by_paper:
        try:
            datasets = _load_datasets(PAPERS[name].task, table, dex, seed, encoding)
        except (MissingColumnError, NoLabelsError) as error:  # A table may suit only one paper.
            load_errors.append(error)
        else:
            datasets_by_paper[name] = _select_datasets(PAPERS[name], datasets, language_ids)
    if not datasets_by_paper:
        raise load_errors[0]

    experiments = []
    for name, datasets in datasets_by_paper.items():
        experiments += _plan_experiments(PAPERS[name], datasets, methods_by_paper[name])
    if not experiments:
        raise RoboborrowError(
            f"There is no experiment to run. A language needs {MIN_ROWS_PER_CLASS} rows of each "
            "class, and the method svm-etymon also needs etymons."
        )
    cache_directory = output_directory / CACHE_DIRECTORY_NAME
    cache_directory.mkdir(parents=True, exist_ok=True)
    results = run_experiments(experiments, cache_directory)

    artifacts_by_title = _build_artifacts(datasets_by_paper, results)
    for artifact in itertools.chain.from_iterable(artifacts_by_title.values()):
        with replace_atomically(output_directory / artifact.filename) as temporary_path:
            artifact.write_file(temporary_path)
    page = render_template(
        "reproduction",
        title="Two papers, rerun",
        artifacts_by_title=artifacts_by_title,
        data_source="the bundled dictionary" if table is None else "the user's table",
        seed=seed,
    )
    page_path = output_directory / "index.html"
    write_text(page_path, page)
    return page_path


def _select_methods(paper_name: str | None, methods: Collection[str]) -> dict[str, list[str]]:
    """Return the selected methods by paper name, without the papers that have none."""
    if paper_name and paper_name not in PAPERS:
        raise RoboborrowError(f"`paper` must be {' or '.join(PAPERS)}; got {paper_name!r}.")
    paper_names = [paper_name] if paper_name else list(PAPERS)
    available_methods = [method for name in paper_names for method in PAPERS[name].methods]
    for method in methods:
        if method not in available_methods:
            raise RoboborrowError(
                f"Unknown method {method!r}. Choose from {', '.join(available_methods)}."
            )
    methods_by_paper = {}
    for name in paper_names:
        # Constructing a Method fails early if its optional dependency is not installed.
        selected_methods = [
            Method(method).name
            for method in PAPERS[name].methods
            if not methods or method in methods
        ]
        if selected_methods:
            methods_by_paper[name] = selected_methods
    return methods_by_paper


def _check_output_directory(directory: Path) -> None:
    """Raise unless `directory` is missing, is empty, or holds an earlier reproduction."""
    is_nonempty = directory.exists() and any(directory.iterdir())
    if is_nonempty and not (directory / CACHE_DIRECTORY_NAME).is_dir():
        raise RoboborrowError(
            f"The output directory {directory} is not empty and does not contain a reproduction. "
            "Specify a new directory."
        )


def _load_datasets(
    task: AnyTask, table: TableLike | None, dex: TableLike | None, seed: int, encoding: str | None
) -> list[ExperimentData]:
    datasets = split_by_language(load_labelled_data(task, table, encoding=encoding), seed)
    if dex is not None and task is INHERITANCE:
        try:
            datasets += split_by_language(load_labelled_data(task, dex), seed, DEX_VARIANT)
        except (MissingColumnError, NoLabelsError) as error:
            # The caller skips a paper on these two types, but an invalid `dex` must be fatal.
            raise RoboborrowError(str(error)) from error
    return datasets


def _select_datasets(
    paper: Paper, datasets: list[ExperimentData], language_ids: set[str]
) -> list[ExperimentData]:
    """Return the datasets that `language_ids` select.

    Two languages select their pair, and one language selects all of its pairs. Without any, the
    datasets that the paper reports on are selected or, if there are none of those, all datasets.
    """
    if not language_ids:
        return [data for data in datasets if data.name in paper.reported_names] or datasets
    selected_datasets = []
    for data in datasets:
        data_language_ids = {
            language_id for language_id, _ in data.task.parser.list_headwords(data.pairs[0])
        }
        if data_language_ids <= language_ids or language_ids <= data_language_ids:
            selected_datasets.append(data)
    return selected_datasets


def _plan_experiments(
    paper: Paper, datasets: Sequence[ExperimentData], methods: Sequence[str]
) -> list[Experiment]:
    splittable_datasets = []
    for data in datasets:
        if data.is_splittable:
            splittable_datasets.append(data)
        else:
            logger.warning(
                "Skipping %s: one class has fewer than %s rows.", data.title, MIN_ROWS_PER_CLASS
            )
    if paper.task is INHERITANCE:
        return _plan_cristea_experiments(splittable_datasets, methods)
    return _combine_experiments(splittable_datasets, methods)


def _plan_cristea_experiments(
    datasets: Sequence[ExperimentData], methods: Sequence[str]
) -> list[Experiment]:
    """Return each method on the original and edited data, and svm-etymon on balanced data."""
    variants = []
    for data in datasets:
        variants.append(data)
        if data.profile.get_rows("edits", data.name):
            variants.append(data.apply_edits())
    balanced_datasets = [data.balance_classes() for data in datasets if not data.variant]
    balanced_methods = [method for method in methods if method.startswith(cristea.ETYMON_SVM)]
    experiments = _combine_experiments(variants, methods)
    experiments += _combine_experiments(balanced_datasets, balanced_methods)
    return [
        experiment
        for experiment in experiments
        if not Method(experiment.method).needs_etymon
        or all(pair.word2 for pair in experiment.data.pairs)
    ]


def _combine_experiments(
    datasets: Sequence[ExperimentData], methods: Sequence[str]
) -> list[Experiment]:
    return [Experiment(data, method) for data, method in itertools.product(datasets, methods)]


def _build_artifacts(
    datasets_by_paper: Mapping[str, Sequence[ExperimentData]], results: Sequence[ExperimentResult]
) -> dict[str, list[Artifact]]:
    """Return the non-empty artifacts of each paper that has results, by the paper's title."""
    artifacts_by_title = {}
    for name, datasets in datasets_by_paper.items():
        paper = PAPERS[name]
        paper_results = [result for result in results if result.data.task is paper.task]
        if not paper_results:
            continue
        evaluated_names = {result.data.name for result in paper_results}
        evaluated_datasets = [data for data in datasets if data.name in evaluated_names]
        artifacts_by_title[paper.title] = [
            artifact
            for artifact in paper.build_artifacts(evaluated_datasets, paper_results)
            if not artifact.is_empty
        ]
    return artifacts_by_title
