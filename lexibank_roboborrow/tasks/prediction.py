"""`predict`: a table's rows with a model's judgements added."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import RoboborrowError
from ..io.tables import Table, TableLike, load_table
from ..memory import disable_gc
from ..models.pair_model import Model
from ..models.storage import resolve_model
from ..progress import logger
from ..sources.dataset_directory import DatasetDirectory
from ..sources.lookup import DictionaryLookup
from ..sources.records import Etymology
from ..text.alignment import Pair
from ..text.cell_parsing import check_encoding
from ..text.profile import Profile
from ..type_aliases import PathLike
from .base import Judgement, ParseContext, PredictionOptions, join_notes
from .pairs.parsing import PairParser
from .registry import get_task
from .task import AnyTask, Task
lazy from ..workers import map_parallel

ROWS_PER_JOB = 6_000
#: This many rows are judged before the workers are forked, to fill the caches that they share.
WARM_UP_ROW_COUNT = 300


def predict(
    task: str,
    table: TableLike,
    model: Model | PathLike | None = None,
    *,
    even_prior: bool = False,
    known_loan: bool = False,
    known_etymon: bool = False,
    reflex: bool = False,
    encoding: str | None = None,
) -> list[dict[str, Any]]:
    """Return every row of `table`, in order, with the verdict and its probabilities added.

    `table` is a path, a DataFrame or a list of dicts. `model` defaults to the shipped one.
    """
    options = PredictionOptions(even_prior, known_loan, known_etymon, reflex)
    header, rows = predict_rows(task, table, model, options, encoding)
    with disable_gc():
        return Table(header, list(rows)).dicts()


def predict_rows(
    task_name: str,
    source: TableLike,
    model: Model | PathLike | None,
    options: PredictionOptions,
    encoding: str | None = None,
) -> tuple[list[str], Iterator[Sequence[Any]]]:
    """Return the header of the output table, and an iterator that judges its rows on demand."""
    task = get_task(task_name)
    task.check_options(options)
    with disable_gc():
        table = load_table(source, *task.schema.list_layouts(options), encoding=encoding)
        loaded_model = resolve_model(task_name, model)
    lookup = get_active_lookup()
    check_table(task, loaded_model.profile, table)
    if not lookup.directory.is_installed:
        logger.info("The column dictionary comes from %s.", lookup.directory.path)

    judge_rows = functools.partial(_judge_rows, task, loaded_model, options, lookup, table)
    row_count = len(table.rows)
    use_workers = row_count > task.predictor.max_serial_rows
    if use_workers:
        judge_rows(range(0, row_count, row_count // WARM_UP_ROW_COUNT))
        task.predictor.preload_model(loaded_model)
    jobs = [
        range(start, min(start + ROWS_PER_JOB, row_count))
        for start in range(0, row_count, ROWS_PER_JOB)
    ]
    outputs = itertools.chain.from_iterable(map_parallel(judge_rows, jobs, "Judging", use_workers))
    rows = ([*row, *output] for row, output in zip(table.rows, outputs, strict=True))
    return extend_header(table, task.schema.list_output_columns(options)), rows


@disable_gc()
def _judge_rows(
    task: AnyTask,
    model: Model,
    options: PredictionOptions,
    lookup: DictionaryLookup,
    table: Table,
    row_indices: range,
) -> list[list[Any]]:
    """Return the cells of the output columns for the rows at `row_indices`."""
    subtable = table.select_rows(row_indices)
    cases, remarks = task.parser.parse_table(ParseContext.from_model(model), subtable)
    judgements = task.predictor.judge_cases(model, cases, options)
    judgements = task.predictor.add_optional_outputs(model, subtable, judgements, options)
    columns = task.schema.list_output_columns(options)
    outputs = iter_output_cells(task, cases, judgements, remarks, model.version, lookup)
    return [[cells[column] for column in columns] for cells in outputs]


def iter_output_cells[CaseT, JudgementT: Judgement](
    task: Task[Any, CaseT, Any, JudgementT],
    cases: Sequence[CaseT | str],
    judgements: Sequence[JudgementT],
    remarks: Sequence[str],
    model_version: str,
    lookup: DictionaryLookup,
) -> Iterator[dict[str, Any]]:
    """Yield the output cells of each row, by column name."""
    etymology_lists = find_stated_etymologies(task, cases, lookup)
    for case, judgement, remark, etymologies in zip(
        cases, judgements, remarks, etymology_lists, strict=True
    ):
        dictionary_note = describe_dictionary_conflicts(task, case, judgement, etymologies, lookup)
        cells = task.formatter.format_cells(case, judgement)
        cells["note"] = join_notes(judgement.note, remark, dictionary_note)
        cells["model"] = model_version
        cells["dictionary"] = lookup.format_etymologies(etymologies) if etymologies else ""
        yield cells


def describe_dictionary_conflicts[CaseT, JudgementT: Judgement](
    task: Task[Any, CaseT, Any, JudgementT],
    case: CaseT | str,
    judgement: JudgementT,
    etymologies: Sequence[Etymology],
    lookup: DictionaryLookup,
) -> str:
    """Return a note if `etymologies` contradict the verdict, or are from a custom dataset."""
    if not etymologies or isinstance(case, str):
        return ""
    notes = []
    if task.formatter.is_contradicted(lookup.profile, case, judgement, etymologies):
        notes.append("the dictionary says otherwise")
    if not lookup.directory.is_installed:
        notes.append(f"the dictionary is that of {lookup.directory.path}")
    return join_notes(*notes)


def find_stated_etymologies[CaseT](
    task: Task[Any, CaseT, Any, Any], cases: Sequence[CaseT | str], lookup: DictionaryLookup
) -> list[list[Etymology]]:
    """Return for each case the dictionary's etymologies of its headwords."""
    headword_lists = [
        [] if isinstance(case, str) else task.parser.list_headwords(case) for case in cases
    ]
    etymologies_by_word = lookup.find_etymologies(list(itertools.chain(*headword_lists)))
    return [
        [etymology for headword in headwords for etymology in etymologies_by_word[headword]]
        for headwords in headword_lists
    ]


def get_active_lookup() -> DictionaryLookup:
    """Return the dictionary of the active dataset directory."""
    return DictionaryLookup.from_directory(DatasetDirectory.get_active())


def extend_header(table: Table, new_columns: Sequence[str]) -> list[str]:
    """Return the header of `table` with `new_columns`, each prefixed if its name is taken."""
    header = list(table.header)
    for column in new_columns:
        while table.has_columns(column):
            column = f"roboborrow_{column}"
        header.append(column)
    return header


def check_table(task: AnyTask, profile: Profile, table: Table) -> None:
    """Raise RoboborrowError for an invalid header or a wrong encoding, before any row is judged."""
    task.parser.parse_table(ParseContext(profile), table.select_rows([]))
    if not table.is_encoding_guessed:
        return
    for word_index, columns in enumerate(task.parser.list_word_columns(table)):
        if word_index == 0 or table.has_columns(columns.language):
            languages = table.get_column(columns.language)
        else:  # An etymon without a language is in the word's ancestor.
            names = table.get_column("language")
            languages = [profile.get_language(name).ancestor for name in names]
        check_encoding(profile, table, languages, table.get_column(columns.word))


def aligned_pairs(task: str, table: TableLike) -> list[Pair]:
    """Return every row of `table` as the estimators take it: the `X` of `fit` and `predict`."""
    pair_task = get_task(task)
    if not isinstance(pair_task.parser, PairParser):
        raise RoboborrowError(f"The task {task} is about single words, and not about pairs.")
    profile = DatasetDirectory.get_active().profile
    loaded_table = load_table(table, *pair_task.schema.layouts)
    check_table(pair_task, profile, loaded_table)
    cases = pair_task.parser.parse_table(ParseContext(profile), loaded_table).cases
    pairs = []
    for row_index, case in enumerate(cases):
        if isinstance(case, str):
            raise loaded_table.build_row_error(row_index, f"{case}.")
        pairs.append(case)
    return pairs
