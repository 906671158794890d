"""Reading and writing flat wordlists: LingPy's and EDICTOR's TSV, CSV, and `lingpy.Wordlist`."""

import copy
import csv
import dataclasses
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..io.atomic import write_text
from ..io.readers import DecodedText, read_text
from ..io.tables import (
    Table,
    deduplicate_names,
    is_header,
    normalize_column_name,
    parse_table,
    to_text,
)
from . import columns, records
from .cognate_sets import SetKey
from .computed import NO_SET
from .wordlist import Lexeme, Wordlist, WordlistInput
lazy from ..quiet_lingpy import lingpy

_LINGPY_ID = re.compile(r"[1-9][0-9]*")
#: LingPy's blocks of metadata.
_METADATA_BLOCK = re.compile(
    r"^<(json|msa|dst|tre|csv|taxa|scorer)\b[^>\n]*>\s*?$.*?^</\1>", re.MULTILINE | re.DOTALL
)
#: A cell as a spreadsheet quotes it: it holds a quote, a comma, a tab or a line break.
_QUOTED_CELL = re.compile(
    r'(?:^|\t)"(?:[^"\t\n]*(?:""|,)[^\t\n]*|[^"\t]*\n[^"]*|[^"\t\n]*"\t"[^"\t\n]*)"(?:\t|\r?$)',
    re.MULTILINE,
)
#: LingPy's format has no quoting, so Unicode's symbols stand for tabs and line breaks in a cell.
_CONTROL_CHARACTERS = "\t\n\r"
_CONTROL_SYMBOLS = "␉␊␍"
_ESCAPE_TABLE = str.maketrans(_CONTROL_CHARACTERS, _CONTROL_SYMBOLS)
_UNESCAPE_TABLE = str.maketrans(_CONTROL_SYMBOLS, _CONTROL_CHARACTERS)
COMMENT_PREFIXES = ("#", "@")
#: The header of a `lingpy.Wordlist`'s column `id`, since that name is needed for its keys.
_RENAMED_ID_COLUMN = "own_id"
#: The header must be among this many first lines of a TSV file, comments included.
MAX_HEADER_LINE = 1000


def read_file(path: Path, encoding: str | None = None) -> WordlistInput:
    """Read a text file. The comments and metadata of LingPy's format are kept."""
    text = read_text(path, encoding)
    layouts = columns.list_layouts()
    metadata_blocks = [match[0] for match in _METADATA_BLOCK.finditer(text.content)]
    # Blank lines replace each block, so that error messages keep their line numbers.
    content = _METADATA_BLOCK.sub(lambda match: "\n" * match[0].count("\n"), text.content)
    lines = content.split("\n")
    header_index = _find_tsv_header(lines, layouts)
    if header_index is None:
        return WordlistInput(parse_table(text, str(path), *layouts))
    table_lines = lines[header_index:]
    is_quoted = bool(_QUOTED_CELL.search("\n".join(table_lines)))
    table_lines, body_comments = _separate_comments(table_lines, is_quoted=is_quoted)
    table = parse_table(
        DecodedText("\n".join(table_lines), text.is_encoding_guessed),
        str(path),
        *layouts,
        quoting=is_quoted,
        offset=header_index,
    )
    if not set(_CONTROL_SYMBOLS).isdisjoint(text.content):
        table.rows = [list(map(_unescape_cell, row)) for row in table.rows]
    leading_comments = [line for line in lines[:header_index] if line.startswith(COMMENT_PREFIXES)]
    comments = [*leading_comments, *body_comments, *metadata_blocks]
    comment_lines = [line.rstrip() for line in comments if line.strip("#\t\r")]
    return WordlistInput(table, comment_lines=comment_lines)


def _escape_cell(cell: Any) -> str:
    return to_text(cell).translate(_ESCAPE_TABLE)


def _unescape_cell(cell: str) -> str:
    return cell.translate(_UNESCAPE_TABLE)


def _find_tsv_header(lines: Sequence[str], layouts: Sequence[Sequence[str]]) -> int | None:
    """Return the index of the first tab-separated line that matches one of `layouts`."""
    for index, line in enumerate(lines[:MAX_HEADER_LINE]):
        cells = [cell.strip('"') for cell in line.split("\t")]
        if is_header(cells, layouts):
            return index
    return None


def _separate_comments(lines: Sequence[str], *, is_quoted: bool) -> tuple[list[str], list[str]]:
    """Return `lines`, which begin with the header, with their comments blanked; and the comments.

    LingPy's IDs never begin with `#`. In any other first column, `# of days` is a cell of a row.
    """
    first_header = lines[0].split("\t")[0].strip('"')
    has_ids_first = normalize_column_name(first_header) == normalize_column_name(columns.ID)
    table_lines = [lines[0]]
    comments = []
    is_inside_cell = False
    for line in lines[1:]:
        is_row = is_inside_cell or (not has_ids_first and "\t" in line.strip())
        is_comment = line.startswith(COMMENT_PREFIXES) and not is_row
        table_lines.append("" if is_comment else line)
        if is_comment:
            comments.append(line)
        elif is_quoted and line.count('"') % 2:
            is_inside_cell = not is_inside_cell
    return table_lines, comments


def read_lingpy(wordlist: Any) -> WordlistInput:
    """Read a `lingpy.Wordlist`."""
    header = [_RENAMED_ID_COLUMN if name == "id" else name for name in wordlist.columns]
    rows: list[Sequence[Any]] = [[form_id, *wordlist[form_id]] for form_id in wordlist]
    return WordlistInput(Table(["id", *header], rows, "The wordlist"))


def build_flat_table(wordlist: Wordlist, set_numbers: Mapping[SetKey, int]) -> Table:
    """Return the wordlist's table, with the numeric IDs and the columns that LingPy requires."""
    table = wordlist.table
    lexemes = wordlist.lexemes
    if not all(_LINGPY_ID.fullmatch(lexeme.id) for lexeme in lexemes):
        table = records.replace_ids(table, range(1, len(lexemes) + 1))
    if set_numbers and columns.find_set_column(table) not in (columns.COGID, columns.COGIDS):
        table = _append_cogids(table, lexemes, set_numbers)
    if not columns.find_column(table, columns.LINGPY_CONCEPT):
        concepts = columns.get_first_column(table, columns.CONCEPT)
        table = table.with_column(columns.CONCEPT[0], concepts)
    if not columns.find_column(table, columns.LINGPY_LANGUAGE):
        table = table.with_column(columns.LANGUAGE[0], [lexeme.variety.name for lexeme in lexemes])
    return dataclasses.replace(table, header=deduplicate_names(table.header, normalize_column_name))


def _append_cogids(
    table: Table, lexemes: Sequence[Lexeme], set_numbers: Mapping[SetKey, int]
) -> Table:
    """Return `table` with each form's first set in `COGID`, and any others in `OTHER_COGIDS`."""
    cogids = []
    other_cogids = []
    for lexeme in lexemes:
        numbers = [set_numbers[name,] for name in lexeme.cognate_sets] or [NO_SET]
        cogids.append(numbers[0])
        other_cogids.append(" ".join(map(str, numbers[1:])))
    table = table.with_column(columns.COGID, cogids, len(table.header))
    if any(other_cogids):
        table = table.with_column(columns.OTHER_COGIDS, other_cogids, len(table.header))
    return table


def _list_rows_with_id_first(table: Table) -> list[list[Any]]:
    """Return the header and the rows of `table`, each with its ID as the first cell."""
    index = table.find_column_index(columns.ID) or 0
    return [[row[index], *row[:index], *row[index + 1 :]] for row in [table.header, *table.rows]]


def to_lingpy(table: Table, metadata: dict[str, Any] | None = None) -> Any:
    """Return a `lingpy.Wordlist` of a `table` from `build_flat_table`."""
    header, *rows = copy.deepcopy(_list_rows_with_id_first(table))
    names = ["id" if name == _RENAMED_ID_COLUMN else name.strip().lower() for name in header[1:]]
    cells_by_id = {int(form_id): cells for form_id, *cells in rows}
    return lingpy.Wordlist({0: names} | cells_by_id | copy.deepcopy(metadata or {}))


def write_tsv(table: Table, comments: Sequence[str], path: Path) -> None:
    """Write a `table` from `build_flat_table` in LingPy's format, after the `comments`."""
    header, *rows = _list_rows_with_id_first(table)
    header = [name.strip().upper() or "UNTITLED" for name in header]
    text_rows = [list(map(_escape_cell, row)) for row in [header, *rows]]
    body = "".join("\t".join(row) + "\n" for row in text_rows)
    if _QUOTED_CELL.search(body):  # The reader would take these quotes for a spreadsheet's.
        stream = io.StringIO()
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(text_rows)
        body = stream.getvalue()
    write_text(path, "".join(f"{line}\n" for line in comments) + body)
