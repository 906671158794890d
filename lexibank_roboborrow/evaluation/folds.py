"""Cross-validation: each row is judged by a model trained on neither it nor its relatives."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import RoboborrowError
from ..io.tables import Table
from ..memory import disable_gc
from ..models.grouping import assign_folds, find_connected_groups
from ..models.methods import OWN_METHODS, Method
from ..models.provenance import Provenance
from ..tasks.base import Examples, PredictionOptions, TrainingScope
from ..tasks.labelled_data import LabelledData, ParsedRows
from ..workers import map_parallel

#: For at most this many examples, starting worker processes takes longer than it saves.
MAX_SERIAL_EXAMPLES = 1500
FOLD_COLUMN = "fold"
SPLIT_COLUMN = "split"
TEST = "test"
TRAIN = "train"


@dataclasses.dataclass
class CrossValidationResult:
    """The out-of-fold judgements of a labelled table."""

    data: LabelledData
    parsed: ParsedRows
    #: One element per row: None and an empty string for a row that was only trained on.
    judgements: list[Any]
    folds: list[str]
    #: Identifies the method and the examples of the folds' models.
    version: str

    @property
    def judged_rows(self) -> list[int]:
        """The indices of the rows that have a judgement."""
        return [index for index, judgement in enumerate(self.judgements) if judgement is not None]


@dataclasses.dataclass
class _FoldRunner:
    """Trains and tests one fold at a time."""

    data: LabelledData
    parsed: ParsedRows
    method: Method
    scope: TrainingScope
    #: Of shape (n_examples,): the name of each example's fold.
    folds: np.ndarray
    auxiliary: Examples[Any, Any]
    #: Of shape (n_examples + n_auxiliary,): the groups of relatives across both.
    groups: np.ndarray

    @disable_gc()
    def judge_fold(self, fold: str) -> list[Any]:
        """Return the judgements of the examples in `fold`, from a model of the other folds."""
        task = self.data.task
        is_tested = self.folds == fold
        examples = self.parsed.examples[~is_tested & self.parsed.is_trainable]
        example_groups, auxiliary_groups = np.split(self.groups, [len(self.folds)])
        auxiliary = self.auxiliary[~np.isin(auxiliary_groups, example_groups[is_tested])]
        examples = task.extend_examples(examples, auxiliary)
        cases = [self.parsed.cases[index] for index in self.parsed.row_indices[is_tested]]
        corpus = self.data.corpus
        if fold == TEST:
            headwords = {word for case in cases for word in task.parser.list_headwords(case)}
            corpus = corpus.mask_entries(headwords)
        try:
            model = task.trainer.fit_model(self.method, examples, corpus, self.scope)
        except RoboborrowError as error:
            raise RoboborrowError(f"{error} Each fold trains on part of the rows.") from error
        return task.predictor.judge_cases(model, cases, PredictionOptions())


def cross_validate(
    data: LabelledData,
    method: Method,
    tests_premise: bool = True,
    fold_count: int | None = None,
    group_keys: Sequence[str] = (),
    *,
    parsed: ParsedRows | None = None,
    max_tested_folds: int | None = None,
) -> CrossValidationResult:
    """Judge the rows of `data` by its column `fold` or `split`, or by folds of whole groups.

    Rows without a label or with an exclusion reason are judged, but never trained on. Rows with
    the same value in `group_keys` share a fold. Without `tests_premise`, the premise of the task
    is assumed. `parsed` saves parsing the table again.
    """
    task = data.task
    parsed = parsed or data.parse_rows()
    groups = parsed.examples.groups
    if method.is_baseline:  # It gets the same groups, but whole etymons.
        parsed = data.parse_rows(stems=False)
    if stated_folds := _read_stated_folds(data.table):
        folds = np.array(stated_folds)[parsed.row_indices]
    else:
        if group_keys:
            keys = zip(groups, parsed.row_indices, strict=True)
            groups = find_connected_groups([[f"#{group}", group_keys[row]] for group, row in keys])
        strata = np.array([task.evaluator.get_stratum(label) for label in parsed.examples.labels])
        fold_count = fold_count or task.evaluator.fold_count
        folds = assign_folds(groups, strata, fold_count, method.seed).astype(str)
    if len(set(folds)) < 2:
        raise RoboborrowError(f"{data.table.name} gives one fold, and cross-validation needs two.")
    is_split = bool(stated_folds) and not data.table.has_columns(FOLD_COLUMN)
    tested_folds = [TEST] if is_split else sorted(set(folds.tolist()))[:max_tested_folds]

    # Auxiliary examples are added after the folds are assigned, so that they change no score.
    examples = parsed.examples
    scope = TrainingScope.PREMISE if tests_premise else TrainingScope.ANSWER
    if tests_premise and method.name in OWN_METHODS:
        trainable = examples[parsed.is_trainable]
        auxiliary = task.trainer.build_auxiliary_examples(
            trainable, data.corpus, method.seed, scope
        )
    else:
        auxiliary = task.trainer.build_examples([], [])
    joint_groups = task.extend_examples(examples, auxiliary).groups
    use_workers = len(examples) > MAX_SERIAL_EXAMPLES and not task.trainer.uses_all_cores
    if use_workers:
        task.trainer.preload_corpus(method, examples, data.corpus)
    runner = _FoldRunner(data, parsed, method, scope, folds, auxiliary, joint_groups)
    results = map_parallel(runner.judge_fold, tested_folds, f"Folds of {task.name}", use_workers)

    judgements: list[Any] = [None] * len(parsed.cases)
    row_folds = [""] * len(parsed.cases)
    for row, case in enumerate(parsed.cases):
        if isinstance(case, str) and (tested_folds != [TEST] or stated_folds[row] == TEST):
            judgements[row] = task.predictor.build_rejection(case)
    for fold, fold_judgements in zip(tested_folds, results, strict=True):
        rows = parsed.row_indices[folds == fold].tolist()
        for row, judgement in zip(rows, fold_judgements, strict=True):
            judgements[row] = judgement
            row_folds[row] = fold
    version = compute_version(method, data, parsed)
    return CrossValidationResult(data, parsed, judgements, row_folds, version)


def _read_stated_folds(table: Table) -> list[str]:
    """Return each row's cell of `fold` or else `split`, or an empty list if there is neither."""
    column = table.select_column_name(FOLD_COLUMN, SPLIT_COLUMN)
    if not table.has_columns(column):
        return []
    folds = [cell.casefold() for cell in table.get_column(column)]
    advice = "Correct it, or drop that column."
    for row_index, fold in enumerate(folds):
        if column == SPLIT_COLUMN and fold not in (TRAIN, TEST):
            raise table.build_row_error(row_index, f"the split must be {TRAIN} or {TEST}. {advice}")
        if not fold:
            raise table.build_row_error(row_index, f"the fold is empty. {advice}")
    return folds


def compute_version(method: Method, data: LabelledData, parsed: ParsedRows) -> str:
    """Return the cell of the column `model` for out-of-fold judgements."""
    rows = sorted(
        f"{case} {label}" for case, label in zip(parsed.cases, parsed.labels, strict=True)
    )
    provenance = Provenance.from_inputs(
        method.name, method.seed, len(rows), "", rows, data.corpus.profile
    )
    if method.architecture:
        provenance = provenance.extend_checksum(method.architecture)
    return f"{provenance.version}.{method.name}.out-of-fold"
