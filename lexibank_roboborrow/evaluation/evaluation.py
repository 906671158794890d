"""`evaluate`: a method's scores on held-out rows."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..errors import RoboborrowError
from ..io.tables import Table, TableLike
from ..models.methods import DEFAULT_METHOD, Method
from ..tasks import metrics
from ..tasks.base import PredictionOptions, sample_indices
from ..tasks.labelled_data import LabelledData, load_labelled_data
from ..tasks.prediction import extend_header, get_active_lookup, iter_output_cells
from ..tasks.registry import get_task
from ..type_aliases import PathLike
from .folds import FOLD_COLUMN, SPLIT_COLUMN, CrossValidationResult, cross_validate

# The score that `train` reports tests all folds of a small table, and else one fold of a sample.
QUICK_FOLD_COUNT = 5
MAX_FULLY_TESTED_ROWS = 3000
MAX_SAMPLE_SIZE = 20_000


@dataclasses.dataclass
class Evaluation:
    """The scores of a cross-validation. `str` renders them as a table."""

    method: str
    #: The name of the variant of F1.
    metric: str
    groups: list[metrics.Score]
    #: Over the languages or language pairs: those of the papers, if all of them occur.
    mean: metrics.Score
    #: Metrics over all rows, by name.
    overall: dict[str, float]
    details: str
    cross_validation: CrossValidationResult

    def table(self) -> Table:
        """Return the tested rows with the columns that `predict` adds."""
        result = self.cross_validation
        task = result.data.task
        row_indices = result.judged_rows
        outputs = iter_output_cells(
            task,
            [result.parsed.cases[index] for index in row_indices],
            [result.judgements[index] for index in row_indices],
            [result.parsed.remarks[index] for index in row_indices],
            result.version,
            get_active_lookup(),
        )
        columns = task.schema.list_output_columns(PredictionOptions())
        rows: list[Sequence[Any]] = [
            [*result.data.table.rows[index], *(cells[column] for column in columns)]
            for index, cells in zip(row_indices, outputs, strict=True)
        ]
        return Table(extend_header(result.data.table, columns), rows)

    def __str__(self) -> str:
        scores = [*self.groups, self.mean]
        width = max(len(score.group) for score in scores)
        lines = [f"{'':{width}}  {'rows':>7}  {self.metric:>11}  {'95% interval':>13}  accuracy"]
        lines += [
            f"{score.group:{width}}  {score.rows:7}  {score.f1:11.4f}  "
            f"{score.low:6.4f}-{score.high:6.4f}  {score.accuracy:8.4f}"
            for score in scores
        ]
        overall_lines = [f"{name}: {value:.4f}" for name, value in self.overall.items()]
        return "\n\n".join(filter(None, ["\n".join(lines), self.details, "\n".join(overall_lines)]))


def evaluate(
    task: str,
    table: TableLike | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    *,
    verdicts: bool = True,
    architecture: str | None = None,
    donors: Iterable[PathLike] = (),
    encoding: str | None = None,
    language: str | None = None,
    native: str | None = None,
) -> Evaluation:
    """Return the cross-validated scores of `method`. The parameters are those of `train`.

    `verdicts=False` gives the same scores faster, but its rows assume the task's premise.
    """
    selected_task = get_task(task)
    training_method = selected_task.build_method(method, seed, architecture)
    data = load_labelled_data(selected_task, table, donors, encoding, language, native)
    labels = {cell.lower() for cell in data.table.get_column(selected_task.schema.label_column)}
    tests_premise = verdicts or not labels.isdisjoint(selected_task.evaluator.premise_labels)
    return score_result(cross_validate(data, training_method, tests_premise), method)


def score_result(result: CrossValidationResult, method_name: str = DEFAULT_METHOD) -> Evaluation:
    """Return the scores of `result`. Rows that could not be judged are counted separately."""
    data = result.data
    cases = result.parsed.cases
    labels = result.parsed.labels
    tested_rows = [row for row in result.judged_rows if labels[row] or isinstance(cases[row], str)]
    scored_rows = [row for row in tested_rows if result.judgements[row].probability is not None]
    if not scored_rows:
        raise RoboborrowError(f"No tested row of {data.table.name} could be judged.")
    scores = data.task.evaluator.compute_scores(
        data.corpus.profile,
        [cases[row] for row in scored_rows],
        [labels[row] for row in scored_rows],
        [result.judgements[row] for row in scored_rows],
    )
    if len(scored_rows) < len(tested_rows):
        rejected_share = 1 - len(scored_rows) / len(tested_rows)
        scores.overall["share of rows that could not be judged, and are not scored"] = (
            rejected_share
        )
    return Evaluation(method_name, *scores, result)


def describe_held_out_score(data: LabelledData, method: Method) -> str:
    """Return a quick estimate, as a sentence, of the scores of a model trained on `data`."""
    row_count = len(data.table.rows)
    row_indices = sample_indices(row_count, MAX_SAMPLE_SIZE, method.seed).tolist()
    sample = dataclasses.replace(
        data,
        table=data.table.select_rows(row_indices).drop_columns([FOLD_COLUMN, SPLIT_COLUMN]),
        exclusion_reasons=[data.exclusion_reasons[index] for index in row_indices],
    )
    tests_all_folds = row_count <= MAX_FULLY_TESTED_ROWS and not data.task.trainer.uses_all_cores
    try:
        result = cross_validate(
            sample,
            method,
            tests_premise=False,
            fold_count=QUICK_FOLD_COUNT,
            parsed=sample.parse_rows(quiet=True),
            max_tested_folds=None if tests_all_folds else 1,
        )
        evaluation = score_result(result)
    except RoboborrowError:
        return "There are too few examples to hold any out, so the model has no score."
    overall = evaluation.overall
    tested_count = sum(group.rows for group in evaluation.groups)
    sample_note = f" of a sample of {MAX_SAMPLE_SIZE:,}" if row_count > MAX_SAMPLE_SIZE else ""
    return (
        f"On {tested_count:,} held-out rows{sample_note}: "
        f"accuracy {overall[metrics.ACCURACY]:.3f}, "
        f"against {overall[metrics.MAJORITY_ACCURACY]:.3f} for the majority baseline; "
        f"{evaluation.metric} {evaluation.mean.f1:.3f}.{_describe_loan_metrics(overall)}"
    )


def _describe_loan_metrics(overall: Mapping[str, float]) -> str:
    """Return the recall and precision of loans, since accuracy is always high if they are few."""
    if metrics.LOAN_RECALL not in overall:
        return ""
    if not overall[metrics.LOAN_RECALL]:
        return " It is sure of none of the loans."
    return (
        f" It is sure of {overall[metrics.LOAN_RECALL]:.0%} of the loans, and is right about "
        f"{overall[metrics.LOAN_PRECISION]:.0%} of the words that it calls loans."
    )
