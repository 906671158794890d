"""`annotate`: a copy of a wordlist with its loans detected, in any supported format."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from .annotation import matrix, nexus, table_output
from .annotation.prediction import annotate_wordlist
from .annotation.result import AnnotationResult
from .errors import RoboborrowError
from .io.atomic import check_not_input, replace_atomically
from .memory import disable_gc
from .models.pair_model import Model
from .models.storage import resolve_model
from .progress import logger
from .type_aliases import PathLike
from .wordlists import columns, computed, lingpy_format, xlsx_format
from .wordlists.cognate_sets import compute_set_numbers
from .wordlists.parsing import ADDED_COLUMNS, parse_wordlist
from .wordlists.reading import read_wordlist
from .wordlists.wordlist import Wordlist
lazy from .annotation import cldf_output
lazy from .quiet_lingpy import lingpy
lazy from .reports.pages import write_page

TABLE_SUFFIXES = (".tsv", ".tab", ".txt", ".qlc", ".csv", ".xlsx")
NEXUS_SUFFIXES = (".nex", ".nexus")
HTML_SUFFIXES = (".html", ".htm")
#: An output with any suffix that is not listed here or above is a CLDF directory.
UNSUPPORTED_SUFFIXES = (".xls", ".ods", ".json", ".zip")


@disable_gc()
def annotate(
    wordlist: Any,
    output: PathLike | None = None,
    models: Iterable[Model | PathLike] = (),
    overwrite: bool = False,
    *,
    loans: str = matrix.SPLIT,
    program: str = nexus.BEAST,
    language: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Detect the loans in `wordlist`, and write an annotated copy to `output`.

    For a path, return an `AnnotationResult`. For a `lingpy.Wordlist`, return an annotated one;
    `output` is then optional.

    Each language is judged by the first of `models` that supports it, or else by a shipped model.
    A NEXUS matrix is written for `program`: `beast`, `mrbayes` or `iqtree`. `loans` is its
    treatment of loans: `split`, `drop` or `missing`. `language` applies to a table that names none.
    """
    user_models = [models] if isinstance(models, Model | str | os.PathLike) else list(models)
    is_path = isinstance(wordlist, str | os.PathLike)
    if not is_path and not isinstance(wordlist, lingpy.Wordlist):
        raise RoboborrowError(
            f"`wordlist` must be a path or a lingpy.Wordlist; got {type(wordlist).__name__}."
        )
    if is_path and output is None:
        raise RoboborrowError(f"`output` is required if `wordlist` is a path; got {wordlist}.")
    _check_options(Path(output or ""), loans, program)

    if is_path:
        parsed = read_wordlist(Path(wordlist), encoding, language)
    else:
        parsed = parse_wordlist(lingpy_format.read_lingpy(wordlist), language)
    if not columns.find_column(parsed.table, columns.CONCEPT):
        parsed.notes.append("The list has no column Concept, so no word was judged by its meaning.")
    if output is not None:
        check_not_input(Path(output), wordlist, *user_models, *_list_cldf_files(parsed))

    result = annotate_wordlist(parsed, [resolve_model(None, model) for model in user_models])
    if output is not None:
        with replace_atomically(Path(output), overwrite) as temporary_path:
            result.notes += _write_output(result, temporary_path, Path(output), loans, program)
    if is_path:
        return result
    for note in result.notes:
        logger.info(note)
    table = table_output.build_annotated_table(result)
    return lingpy_format.to_lingpy(table, vars(wordlist)["_meta"])


def _check_options(output: Path, loans: str, program: str) -> None:
    if output.suffix.lower() in UNSUPPORTED_SUFFIXES:
        suffixes = ", ".join([*TABLE_SUFFIXES, NEXUS_SUFFIXES[0], HTML_SUFFIXES[0]])
        raise RoboborrowError(
            f"Cannot write {output}. The output must be a directory for CLDF, "
            f"or a file with one of the suffixes {suffixes}."
        )
    _check_matrix_option("loans", loans, matrix.LOAN_TREATMENTS, output)
    _check_matrix_option("program", program, list(nexus.DIALECTS), output)


def _check_matrix_option(name: str, value: str, choices: Sequence[str], output: Path) -> None:
    """Raise RoboborrowError if `value` is invalid for `output`. The first choice is the default."""
    if value not in choices:
        raise RoboborrowError(f"--{name} must be one of {', '.join(choices)}; got {value}.")
    if value != choices[0] and output.suffix.lower() not in NEXUS_SUFFIXES:
        raise RoboborrowError(
            f"--{name} {value} applies to a matrix, so the output's name must end in .nex."
        )


def _list_cldf_files(wordlist: Wordlist) -> list[Path]:
    """Return the metadata file and the tables of a `wordlist` that was read from CLDF."""
    if not wordlist.source.cldf:
        return []
    dataset = wordlist.source.cldf.dataset
    file_names = [dataset.filename, *(str(table.url) for table in dataset.tables)]
    return [dataset.directory / file_name for file_name in file_names]


def _write_output(
    result: AnnotationResult, temporary_path: Path, output: Path, loans: str, program: str
) -> list[str]:
    """Write `result` to `temporary_path` in the format of `output`, and return notes on that."""
    suffix = output.suffix.lower()
    if suffix in NEXUS_SUFFIXES:
        return nexus.write_nexus(result, temporary_path, loans, program)
    if suffix in HTML_SUFFIXES:
        write_page(result, temporary_path)
        return []
    notes = []
    workbook = result.wordlist.source.workbook
    if workbook and suffix != ".xlsx" and xlsx_format.has_workbook_only_content(workbook):
        notes.append("Other sheets, formulas and cell comments are kept only in .xlsx.")
    if suffix in TABLE_SUFFIXES:
        notes += table_output.write_table(result, temporary_path)
    else:
        cldf_output.write_dataset(result, temporary_path, output)
        _check_no_file_lost(output, temporary_path)
    return notes


def _check_no_file_lost(output_directory: Path, new_directory: Path) -> None:
    """Raise RoboborrowError if `output_directory` has a file that `new_directory` lacks."""
    for path in output_directory.rglob("*"):
        if not (new_directory / path.relative_to(output_directory)).exists():
            raise RoboborrowError(
                f"Replacing {output_directory} would delete {path}. Move it elsewhere first."
            )


def load_annotated(path: PathLike) -> Any:
    """Return a CLDF Wordlist as a `lingpy.Wordlist`, with its cognate sets and all form columns."""
    wordlist = read_wordlist(Path(path))
    loans = {lexeme for lexeme in wordlist.lexemes if lexeme.previous.was_loan}
    set_numbers = compute_set_numbers(wordlist.lexemes, loans)
    table = lingpy_format.build_flat_table(wordlist, set_numbers)
    if set_numbers and table.has_columns(columns.COGID):
        first_sets = (tuple(lexeme.cognate_sets[:1]) for lexeme in wordlist.lexemes)
        cogids = [set_numbers.get(set_key, computed.NO_SET) for set_key in first_sets]
        table = table.with_column(columns.COGID, cogids)
    source_table = wordlist.source.table
    for column in filter(source_table.has_columns, ADDED_COLUMNS):
        texts = source_table.get_column(column)
        cells: Sequence[str | int] = texts
        if column in (computed.SPLIT_SET, computed.COMPUTED_SET):
            cells = [computed.parse_integer(text) or computed.NO_SET for text in texts]
        table = table.with_column(column, cells, index=len(table.header))
    return lingpy_format.to_lingpy(table)
