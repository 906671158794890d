"""Converting the rows that releases 1.0.0 and 2.0.0 annotated to the present layout.

Release 2.0.0 took four edits for decisions, which become cells of the input columns: a donor typed
over the source, a predicted answer reversed, a loan put back into its set, and a loan's row deleted
from the BorrowingTable. Any other edit stays an edit.

The suffixes `_v1` and `_v2` mark what is specific to one of the two releases.
"""

import collections
import re
import zlib
from collections.abc import Collection, Mapping, Sequence

from . import cognate_sets, vocabulary
from .computed import (
    CHECKSUM_COLUMN,
    COMPUTED_COLUMNS,
    COMPUTED_SET,
    JUDGED_BY,
    JUDGED_LOAN,
    JUDGED_SOURCE,
    METHOD_COLUMN,
    NO_SET,
    PREDICTED_SOURCE,
    SPLIT_SET,
    compute_checksums,
    has_computed_format,
    parse_integer,
)
from .layouts import CHECK_CELL_V2, AnnotationLayout
from .review import REVIEW, REVIEW_SOURCE, Decision, format_form_list
from .wordlist import Lexeme, PreviousRun

#: One form's cells in the columns that `annotate` adds, by column.
type AddedCells = dict[str, str]
type RowsByLexeme = Mapping[Lexeme, AddedCells]

#: The columns that 2.0.0 kept checksums of, in their stored order.
_CHECKED_COLUMNS_V2 = (
    JUDGED_SOURCE,
    "Judged_Note",
    "Judged_Etymon",
    "Dictionary_Etymology",
    "Predicted_Origin",
    "Origin_Verdict",
)
_CHECKSUM_MODULUS_V2 = 0xFFFF
_EMPTY_CHECKSUM_V2 = "0"
#: Replaces the checksum of a typed donor that 2.0.0 had accepted.
_TYPED_CHECKSUM_V2 = "x"
#: The start of a probability of at least 0.5, with either decimal separator.
_HIGH_PROBABILITY = re.compile(r"1|0[.,][5-9]")
#: A source as 1.0.0 wrote it. The first group is the language's name.
_SOURCE_V1 = re.compile(r"([A-Z][a-z]+)( [a-z]+)? [^A-Z()]+")
#: The code of each language in an alignment of 1.0.0.
_LANGUAGE_CODES_V1 = {
    "Catalan": "ca",
    "French": "fr",
    "Italian": "it",
    "Latin": "la",
    "Portuguese": "pt",
    "Romanian": "ro",
    "Spanish": "es",
}


def migrate_rows_in_place(
    layout: AnnotationLayout, rows: RowsByLexeme, listed_ids: Collection[str] | None
) -> list[str]:
    """Convert `rows` from `layout` in place, and return notes on the decisions found.

    `listed_ids` are the forms with a computed row in the BorrowingTable; None if there is none.
    Each lexeme's `previous` is overwritten with the set numbers from before the migration.
    """
    is_release_1 = layout == AnnotationLayout.RELEASE_1
    if is_release_1:
        loans = _find_loans_v1(rows, listed_ids or ())
    else:
        loans = {lexeme for lexeme, row in rows.items() if _was_loan_v2(row)}
    _assign_previous_sets(rows)
    set_numbers = _compute_set_numbers(list(rows), loans)
    if is_release_1:
        _fill_computed_sets_v1(rows, set_numbers, loans)
    source_column = PREDICTED_SOURCE if is_release_1 else JUDGED_SOURCE
    lexemes_by_change = collections.defaultdict(list)
    for lexeme, row in rows.items():
        was_loan = lexeme in loans
        is_predicted = row[JUDGED_BY] not in ("review", "expert") and lexeme.flag.loan is None
        if is_predicted and not row[REVIEW]:
            is_deleted = listed_ids is not None and lexeme.id not in listed_ids
            _move_decision(row, set_numbers.get(lexeme), was_loan=was_loan, is_deleted=is_deleted)
            if row[REVIEW]:
                lexemes_by_change[f"Review is now `{row[REVIEW]}` for"].append(lexeme)
        if _has_movable_donor(row, source_column):
            _move_donor(row, source_column)
            lexemes_by_change["Review_Source now has the donor of"].append(lexeme)
        row[CHECKSUM_COLUMN] = _convert_checksums(row, layout, was_loan=was_loan)
    _fill_missing_computed_sets(rows, set_numbers)
    return [
        f"From the edits to a wordlist of release {layout}.0.0, "
        f"{change} {format_form_list(lexemes)}."
        for change, lexemes in lexemes_by_change.items()
    ]


def _move_decision(
    row: AddedCells, set_number: int | None, *, was_loan: bool, is_deleted: bool
) -> None:
    """Set `Review` to the decision that the edits to a prediction stood for, if there is one.

    A number that put a loan back into its set, `set_number`, is cleared to follow the review.
    """
    split_set = parse_integer(row[SPLIT_SET])
    computed_set = parse_integer(row[COMPUTED_SET])
    loan_value = vocabulary.parse_boolean(row[JUDGED_LOAN]) if _parse_checksums_v2(row) else None
    if not was_loan:
        if loan_value:
            row[REVIEW] = Decision.LOAN.value
    elif set_number is not None and split_set == set_number != computed_set:
        row[SPLIT_SET] = ""
        row[REVIEW] = Decision.NO_LOAN.value
    elif is_deleted or loan_value is False:
        row[REVIEW] = Decision.NO_LOAN.value


def _compute_checksum_v2(cell: str) -> str:
    normalized = " ".join(cell.split())
    return f"{zlib.crc32(normalized.encode()) % _CHECKSUM_MODULUS_V2:x}"


def _parse_checksums_v2(row: AddedCells) -> dict[str, str]:
    """Return the checksums of 2.0.0 by column; none if `row` has none in that format."""
    if not CHECK_CELL_V2.fullmatch(row[CHECKSUM_COLUMN]):
        return {}
    return dict(zip(_CHECKED_COLUMNS_V2, row[CHECKSUM_COLUMN].split("/"), strict=True))


def _was_loan_v2(row: AddedCells) -> bool:
    if checksums := _parse_checksums_v2(row):
        return checksums[JUDGED_SOURCE] != _EMPTY_CHECKSUM_V2
    return bool(vocabulary.parse_boolean(row[JUDGED_LOAN]) and row[JUDGED_SOURCE])


def _count_set_sizes(rows: RowsByLexeme) -> collections.Counter[str]:
    return collections.Counter(row[SPLIT_SET] for row in rows.values())


def _find_loans_v1(rows: RowsByLexeme, listed_ids: Collection[str]) -> set[Lexeme]:
    """Return the forms that 1.0.0 split from their sets. It had no `Judged_Loan` to record that."""
    set_sizes = _count_set_sizes(rows)
    loans = set()
    for lexeme, row in rows.items():
        is_recipient = ">" in row["Direction_Verdict"] and _HIGH_PROBABILITY.match(
            row["P_Received"]
        )
        may_be_loan = row["Inheritance_Verdict"] == "borrowed" or is_recipient or lexeme.flag.loan
        is_singleton = set_sizes[row[SPLIT_SET]] == 1 and row[SPLIT_SET] not in lexeme.cognate_sets
        has_loan_cells = lexeme.id in listed_ids or row[METHOD_COLUMN] or row["Predicted_Score"]
        if has_loan_cells or (may_be_loan and is_singleton and lexeme.cognate_sets):
            loans.add(lexeme)
    return loans


def _assign_previous_sets(rows: RowsByLexeme) -> None:
    """Set each lexeme's `previous` to the set numbers of its row, which `number_sets` reads."""
    for lexeme, row in rows.items():
        lexeme.previous = PreviousRun(
            split_set=parse_integer(row[SPLIT_SET]), computed_set=parse_integer(row[COMPUTED_SET])
        )


def _compute_set_numbers(lexemes: Sequence[Lexeme], loans: Collection[Lexeme]) -> dict[Lexeme, int]:
    """Return the number that the set of each form had in the last run."""
    numbers = cognate_sets.compute_set_numbers(lexemes, loans)
    return {
        lexeme: numbers[cognate_sets.get_set_key(lexeme)]
        for lexeme in lexemes
        if lexeme.cognate_sets
    }


def _fill_computed_sets_v1(
    rows: RowsByLexeme, set_numbers: Mapping[Lexeme, int], loans: Collection[Lexeme]
) -> None:
    """Set `Computed_Cogid`, which 1.0.0 lacked, to the number that it wrote to `Split_Cogid`.

    It gave each loan a new number. It gave a form of several sets the number of the last one,
    which is cleared.
    """
    set_sizes = _count_set_sizes(rows)
    used_numbers = set(map(str, set_numbers.values()))
    for lexeme, row in rows.items():
        if len(lexeme.cognate_sets) > 1:
            row[SPLIT_SET] = ""
        elif lexeme in loans:
            is_new = set_sizes[row[SPLIT_SET]] == 1 and row[SPLIT_SET] not in used_numbers
            row[COMPUTED_SET] = row[SPLIT_SET] if is_new else str(NO_SET)
        elif lexeme in set_numbers:
            row[COMPUTED_SET] = str(set_numbers[lexeme])


def _fill_missing_computed_sets(rows: RowsByLexeme, set_numbers: Mapping[Lexeme, int]) -> None:
    """Set `Computed_Cogid` for the forms without a cognate set.

    Both releases gave each such form a unique number, which must not count as an edit.
    """
    set_sizes = _count_set_sizes(rows)
    for lexeme, row in rows.items():
        if lexeme in set_numbers or not row[SPLIT_SET]:
            continue
        if row[COMPUTED_SET] in ("", row[SPLIT_SET]):
            # A form that another was edited to join keeps its number, as an edit.
            is_shared = set_sizes[row[SPLIT_SET]] > 1
            row[COMPUTED_SET] = str(NO_SET) if is_shared else row[SPLIT_SET]


def _is_typed_source(row: AddedCells, column: str) -> bool:
    """Return whether the source in `column` was typed by the user, and not computed."""
    cell = row[column]
    if column == PREDICTED_SOURCE:
        match = _SOURCE_V1.fullmatch(cell)
        if not match or not (row["Predicted_Score"] or row[METHOD_COLUMN]):
            return True
        code = _LANGUAGE_CODES_V1.get(match[1])
        alignment = row["Predicted_Alignment"]
        return bool(code and alignment) and f"{code}: " not in alignment
    if checksums := _parse_checksums_v2(row):
        return _compute_checksum_v2(cell) != checksums[JUDGED_SOURCE]
    is_native = vocabulary.parse_boolean(row[JUDGED_LOAN]) is False
    return is_native or row[PREDICTED_SOURCE] not in ("", cell)


def _has_movable_donor(row: AddedCells, column: str) -> bool:
    """Return whether `column` holds a typed donor that is consistent with the review columns."""
    cell = row[column]
    if not cell or row[REVIEW_SOURCE] or not _is_typed_source(row, column):
        return False
    if row[REVIEW]:
        return bool(vocabulary.parse_boolean(row[REVIEW])) and vocabulary.may_name_donor(cell)
    return vocabulary.parse_donor(cell) is not None


def _move_donor(row: AddedCells, column: str) -> None:
    """Move the donor from `column` to `Review_Source`, and set an empty `Review` to `loan`."""
    row[REVIEW] = row[REVIEW] or Decision.LOAN.value
    row[REVIEW_SOURCE] = row[column]
    row[column] = ""


def _convert_checksums(row: AddedCells, layout: AnnotationLayout, *, was_loan: bool) -> str:
    """Return a `Computed_Check` cell that every cell of `row` matches except the edited ones.

    A row of 2.0.0 that has lost its checksums keeps its cell unchanged.
    """
    checksums = _parse_checksums_v2(row)
    if layout == AnnotationLayout.RELEASE_2 and not checksums:
        return row[CHECKSUM_COLUMN]
    edited_columns = _find_edited_columns(row, layout, checksums)
    computed_cells = {name: cell for name, cell in row.items() if name not in edited_columns}
    is_undecided = not was_loan and not row[JUDGED_BY] and row["Judged_Note"]
    computed_cells[JUDGED_LOAN] = "" if is_undecided else vocabulary.format_boolean(was_loan)
    return compute_checksums(computed_cells)


def _find_edited_columns(
    row: AddedCells, layout: AnnotationLayout, checksums: Mapping[str, str]
) -> set[str]:
    """Return the columns that differ from their 2.0.0 `checksums`, or else from their format."""
    edited_columns = set()
    for name, pattern in COMPUTED_COLUMNS.items():
        if name in checksums:
            is_edited = _compute_checksum_v2(row[name]) != checksums[name]
        elif name == "Direction_Partner":
            is_edited = " " in row[name]
        elif name == PREDICTED_SOURCE and layout == AnnotationLayout.RELEASE_1:
            is_edited = _is_typed_source(row, name)
        elif name == PREDICTED_SOURCE:
            unedited_checksums = (_compute_checksum_v2(row[name]), _TYPED_CHECKSUM_V2)
            is_edited = checksums[JUDGED_SOURCE] not in unedited_checksums
        else:
            is_edited = bool(pattern) and not has_computed_format(name, row[name])
        if is_edited:
            edited_columns.add(name)
    return edited_columns
