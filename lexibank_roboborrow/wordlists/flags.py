"""Parsing the loan flags of every supported convention, with their certainty and donors."""

import collections
import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from ..io.tables import Table
from ..progress import format_list
from ..sources.dataset_directory import DatasetDirectory
from ..text.cell_parsing import is_null
from . import columns, vocabulary
from .records import get_field
from .vocabulary import Donor, parse_boolean
from .wordlist import Lexeme, LoanFlag

#: From this many rows on, a column that is `false` throughout holds a program's default value.
MIN_DEFAULT_ROWS = 50
#: Brackets around a greater share of a variety's forms mark transcriptions, and not loans.
MAX_BRACKETED_SHARE = 0.75
MAX_LISTED_FLAGS = 8
_BRACKETED_VARIANT = re.compile(r"(?:^|[,;~/])\s*\[([^\[\]]+)\]\s*(?:\([^()]*\)\s*)?(?=$|[,;~/])")
_NEGATIVE_NUMBER = re.compile(r"-[1-9]")
_ABBREVIATION = re.compile(r"([^\W\d]+)\[")
LOAN = LoanFlag(loan=True)
NO_FLAG = LoanFlag()


def assign_flags(table: Table, lexemes: Sequence[Lexeme]) -> list[str]:
    """Set the `flag` of each lexeme, and return notes on the flags that are ignored.

    Flag columns, negative cognate sets and brackets have the highest precedence, and give an
    unclear flag if they disagree. Next are the form's BorrowingTable rows, and last a donor column.
    """
    names = [name for name in columns.LOAN_FLAG if table.has_columns(name)]
    has_borrowings = any(lexeme.borrowings for lexeme in lexemes)
    ignored_names = [
        name
        for name in names
        if _is_default_column(table.get_column(name), has_borrowings=has_borrowings)
    ]
    flag_columns = [table.get_column(name) for name in names if name not in ignored_names]
    parser = _FlagParser(lexemes, flag_columns)
    flags_by_column = [list(map(parser.parse_flag, cells)) for cells in flag_columns]
    flags_by_column.append(list(_iter_negative_set_flags(table)))
    flags_by_column.append(list(_iter_bracket_flags(table, lexemes)))
    donor_records = table.get_records(
        table.select_column_name(*columns.DONOR),
        table.select_column_name(*columns.DONOR_WORD),
        columns.ORIGIN,
    )
    for lexeme, donor_cells, *flags in zip(lexemes, donor_records, *flags_by_column, strict=True):
        flag = _merge_flags(flags)
        flag = _fill_flag(flag, parser.parse_borrowings(lexeme))
        lexeme.flag = parser.merge_donor(flag, lexeme, *donor_cells)
    notes = [f"The column {name} is false in every row, and is ignored." for name in ignored_names]
    return notes + _describe_unclear_flags(lexemes)


def _is_default_column(cells: Sequence[str], *, has_borrowings: bool) -> bool:
    """Return whether `cells` hold a program's default of `false`, and so no information."""
    is_all_false = all(cell.casefold() in vocabulary.FALSE_VALUES for cell in cells)
    return is_all_false and (has_borrowings or len(cells) >= MIN_DEFAULT_ROWS)


def _is_blank(cell: str) -> bool:
    return is_null(cell) and "?" not in cell and not vocabulary.is_unknown_donor(cell)


def _merge_flags(flags: Sequence[LoanFlag]) -> LoanFlag:
    """Return one flag for all `flags` of a form.

    An unclear flag has precedence, since a boolean flag next to a graded one is that grade rounded.
    """
    for flag in flags:
        if flag.unclear_text:
            return flag
    if len({flag.loan for flag in flags} - {None}) > 1:
        return LoanFlag(unclear_text="both a loan and no loan")
    return max(flags, key=lambda flag: (flag.loan is not None, bool(flag.donor)))


def _fill_flag(flag: LoanFlag, fallback: LoanFlag) -> LoanFlag:
    """Return `flag`, with the loan status or the donor of `fallback` where it has none."""
    if flag == NO_FLAG:
        return fallback
    if flag.donor or flag.loan is False:
        return flag
    if flag.loan and fallback.unclear_text and fallback.donor:
        return fallback
    return fallback._replace(loan=flag.loan, unclear_text=flag.unclear_text)


def _iter_negative_set_flags(table: Table) -> Iterator[LoanFlag]:
    """Yield a flag for each row from the sign of its cognate set, by which EDICTOR marks a loan."""
    set_column = columns.find_set_column(table) or columns.COGID
    for cells in table.get_records(set_column, columns.CONFLICT_PREFIX + columns.COGID):
        yield LOAN if any(map(_NEGATIVE_NUMBER.match, cells)) else NO_FLAG


def _iter_bracket_flags(table: Table, lexemes: Sequence[Lexeme]) -> Iterator[LoanFlag]:
    """Yield a flag for each row from the square brackets by which IDS marks a loan."""
    rows = zip(lexemes, table.get_records("Value", "Form"), strict=True)
    bracketed = {lexeme for lexeme, (value, form) in rows if _is_bracketed(form, value)}
    form_counts = collections.Counter(lexeme.variety for lexeme in lexemes)
    bracketed_counts = collections.Counter(lexeme.variety for lexeme in bracketed)
    for lexeme in lexemes:
        max_count = MAX_BRACKETED_SHARE * form_counts[lexeme.variety]
        is_loan = lexeme in bracketed and bracketed_counts[lexeme.variety] <= max_count
        yield LOAN if is_loan else NO_FLAG


def _is_bracketed(form: str, value: str) -> bool:
    """Return whether `form` is in square brackets in `value`, the raw cell that keeps them."""
    if not form or "[" not in value:
        return False
    letters = _extract_letters(form)
    for variant in _BRACKETED_VARIANT.findall(value):
        if letters in map(_extract_letters, re.split("[,;~/]", variant)):
            return True
    return False


def _extract_letters(form: str) -> str:
    """Return the letters and digits of `form` that are outside parentheses."""
    return "".join(filter(str.isalnum, re.sub(r"\(.*?\)", "", form)))


def _rank_definiteness(flag: LoanFlag) -> tuple[bool, ...]:
    """Return a sort key that is greatest for a loan with a certain donor."""
    return bool(flag.loan), flag != NO_FLAG, bool(flag.donor), flag.is_donor_certain


class _FlagParser:
    """Parses the cells that may name a donor, using the language names of one wordlist."""

    def __init__(self, lexemes: Sequence[Lexeme], flag_columns: Sequence[Sequence[str]]) -> None:
        self.profile = DatasetDirectory.get_active().profile
        self.lexemes_by_id = {lexeme.id: lexeme for lexeme in lexemes}
        self.local_names = {lexeme.variety.name.casefold() for lexeme in lexemes}
        # Sagart et al. write both `tib[word]` and `tib word`.
        for cell in itertools.chain.from_iterable(flag_columns):
            if match := _ABBREVIATION.match(cell):
                self.local_names.add(match[1].casefold())
        self.parse_flag = functools.cache(self._parse_flag)
        self.list_language_names = functools.cache(
            functools.partial(vocabulary.list_language_names, local_names=self.local_names)
        )
        self.parse_donor = functools.cache(self._parse_donor)

    def _parse_flag(self, cell: str) -> LoanFlag:
        if (loan := vocabulary.parse_flag_value(cell)) is not None:
            return LoanFlag(loan=loan)
        if _is_blank(cell):
            return NO_FLAG
        donor = vocabulary.parse_donor(cell, self.local_names)
        if not donor:
            return LoanFlag(unclear_text=cell)
        # `Spanish only` is a remark, and `Spanish[only]` or `English only` a donor and its word.
        may_be_prose = donor.language != "English" and "[" not in cell
        if may_be_prose and any(map(vocabulary.is_common_english_word, donor.word.split())):
            return LoanFlag(unclear_text=cell)
        if vocabulary.is_unknown_donor(donor.language):
            return LOAN
        return LoanFlag(loan=True, donor=donor.language, source_word=donor.word)

    def _parse_donor(self, cell: str) -> Donor:
        """Return the donor in a cell of a donor column; an empty one if it names none."""
        if _is_blank(cell) or vocabulary.is_unknown_donor(cell):
            return Donor()
        if donor := vocabulary.parse_donor(cell, self.local_names):
            return donor
        return Donor(cell) if vocabulary.may_name_donor(cell) else Donor()

    def parse_borrowings(self, lexeme: Lexeme) -> LoanFlag:
        """Return the most definite flag among the form's rows of a BorrowingTable."""
        flags = map(self._parse_borrowing, lexeme.borrowings)
        return max(flags, key=_rank_definiteness, default=NO_FLAG)

    def _parse_borrowing(self, record: Mapping[str, str]) -> LoanFlag:
        if get_field(record, "Source_relation").casefold() == "earlier":
            return NO_FLAG
        donor = self.parse_donor(get_field(record, *columns.DONOR))
        donor = donor._replace(word=get_field(record, *columns.DONOR_WORD) or donor.word)
        if source := self.lexemes_by_id.get(get_field(record, "Source_Form_ID")):
            donor = Donor(source.variety.name, source.first_form)
        cluster = get_field(record, "Xenolog_Cluster_ID")
        if cluster and not donor.language:
            # seabor's clusters hold the donor's word too. Those named `auto` are predictions.
            is_predicted = cluster.startswith("auto")
            return NO_FLAG if is_predicted else LoanFlag(unclear_text="in a xenolog cluster")
        is_certain = parse_boolean(get_field(record, "Source_certain")) is not False
        grade = get_field(record, "Likelihood")
        loan = vocabulary.parse_flag_value(grade) if grade else True
        return LoanFlag(
            loan=loan,
            donor=donor.language,
            source_word=donor.word,
            unclear_text=grade if loan is None else "",
            is_donor_certain=is_certain,
        )

    def merge_donor(
        self, flag: LoanFlag, lexeme: Lexeme, donor_cell: str, source_word: str, origin_cell: str
    ) -> LoanFlag:
        """Return `flag`, completed from the form's donor, source word and origin columns."""
        donor = self.parse_donor(donor_cell)
        if flag == NO_FLAG and not _is_blank(donor_cell):
            flag = self._infer_flag(lexeme, donor_cell)
        elif flag.loan and not donor.language:
            donor = vocabulary.parse_donor(origin_cell, self.local_names) or donor
        if flag.loan is False or not (donor.language or flag.donor):
            return flag
        if flag.donor and not donor.language:
            return flag._replace(source_word=flag.source_word or source_word)
        return flag._replace(donor=donor.language, source_word=source_word or donor.word)

    def _infer_flag(self, lexeme: Lexeme, donor_cell: str) -> LoanFlag:
        """Return the flag that `donor_cell` implies for a form without one.

        Only a listed language that is not an ancestor of the form's variety implies a loan.
        """
        if (loan := parse_boolean(donor_cell)) is not None:
            return LoanFlag(loan=loan)
        may_name_donor = vocabulary.may_name_donor(donor_cell)
        donor_names = self.list_language_names(donor_cell) if may_name_donor else []
        if not donor_names:
            return LoanFlag(unclear_text=donor_cell)
        variety_name = lexeme.variety.base_name or lexeme.variety.name
        variety_code = lexeme.variety.glottocode or lexeme.variety.iso
        if any(self.profile.is_ancestor(name, variety_name, variety_code) for name in donor_names):
            return LoanFlag(unclear_text=f"from the ancestor {donor_cell}", is_from_ancestor=True)
        return LOAN


def _describe_unclear_flags(lexemes: Sequence[Lexeme]) -> list[str]:
    text_counts = collections.Counter(
        lexeme.flag.unclear_text for lexeme in lexemes if lexeme.flag.unclear_text
    )
    if not text_counts:
        return []
    labels = [f"{text!r} ({form_count:,})" for text, form_count in text_counts.most_common()]
    flag_list = format_list(labels, MAX_LISTED_FLAGS)
    return [f"These loan flags say neither yes nor no, and decide nothing: {flag_list}."]
