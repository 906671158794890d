"""The data classes of a user's wordlist, independent of its file format."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

lazy import pycldf

from ..io.tables import Table

type Row = dict[str, Any]
#: An alias is evaluated lazily, so a class with a field of this type does not import pycldf.
type CldfDataset = pycldf.Dataset


@dataclasses.dataclass(eq=False)
class Variety:
    """A language or dialect, with the name and codes that the wordlist gives it."""

    name: str
    glottocode: str = ""
    iso: str = ""
    #: The name without the ID that distinguishes it from another variety of that name.
    base_name: str = ""


class LoanFlag(NamedTuple):
    """The loan status and donor that the wordlist's compiler recorded for one form."""

    loan: bool | None = None
    donor: str = ""
    source_word: str = ""
    #: The text of a flag that is doubtful or unreadable. Such a form never counts as native.
    unclear_text: str = ""
    is_donor_certain: bool = True
    #: The stated source is an ancestor, from which the form may be inherited or borrowed.
    is_from_ancestor: bool = False

    @property
    def is_unclear(self) -> bool:
        """Whether the flag is doubtful or unreadable, other than by naming an ancestor."""
        return bool(self.unclear_text) and not self.is_from_ancestor


class Review(NamedTuple):
    """The linguist's input cells for one form, as typed."""

    decision: str = ""
    source: str = ""
    note: str = ""


@dataclasses.dataclass
class PreviousRun:
    """The state of one form's computed cells, recovered from the last run of `annotate`."""

    #: The cells that were edited since that run, by column.
    edited: dict[str, str] = dataclasses.field(default_factory=dict)
    #: The cells that have no checksum to verify them, by column.
    unverified: dict[str, str] = dataclasses.field(default_factory=dict)
    #: The cells that the user added to the form's computed row of a BorrowingTable, by column.
    borrowing_cells: dict[str, str] = dataclasses.field(default_factory=dict)
    #: That run's `Judged_Loan`, with an empty cell as False; None if it is unknown.
    was_loan: bool | None = None
    #: The current number in `Split_Cogid`; None if unknown.
    split_set: int | None = None
    #: The number that the run wrote to `Split_Cogid`; None if unknown.
    computed_set: int | None = None


@dataclasses.dataclass(eq=False)
class Lexeme:
    """One row of a wordlist. Instances compare and hash by identity."""

    id: str
    variety: Variety
    #: The normalised names of its concepts.
    concepts: Sequence[str]
    #: The name of its first concept, as typed.
    meaning: str
    #: The cells that may hold its spelling, in order of precedence.
    cells: Sequence[str]
    cognate_sets: Sequence[str] = ()
    segments: str = ""
    #: The compiler's rows of a BorrowingTable that have this form as their target.
    borrowings: Sequence[Mapping[str, str]] = ()
    flag: LoanFlag = dataclasses.field(default_factory=LoanFlag)
    review: Review = dataclasses.field(default_factory=Review)
    previous: PreviousRun = dataclasses.field(default_factory=PreviousRun)
    #: The language ID in the model's profile; empty if no model can classify the form.
    language: str = ""
    #: The cell that holds the spelling. It is set together with `language`.
    spelling: str = ""

    @property
    def first_form(self) -> str:
        """The first non-empty value of `cells`."""
        return next(filter(None, self.cells), "")


@dataclasses.dataclass
class CldfSource:
    """The parts of a CLDF dataset that an annotated copy writes again, as they were typed."""

    dataset: CldfDataset
    forms: list[Row]
    #: The compiler's rows of the BorrowingTable.
    borrowings: list[Row]
    #: By form ID and column, the cells that the user added to computed rows of the BorrowingTable;
    #: None if no run has written such rows.
    computed_borrowings: dict[str, dict[str, str]] | None
    #: By form ID and column, the edited cells of the tables of predictions.
    prediction_edits: dict[str, dict[str, str]]


@dataclasses.dataclass
class WordlistInput:
    """The flat table that a format's reader returns, with the format-specific data."""

    #: One row for each form, with every cell as it was typed.
    table: Table
    cldf: CldfSource | None = None
    workbook: Path | None = None
    #: The lines of comment and metadata of a LingPy file.
    comment_lines: Sequence[str] = ()
    notes: list[str] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Wordlist:
    """A parsed wordlist: its lexemes, and the input needed to write a copy."""

    #: One row for each lexeme, without the columns that `annotate` adds.
    table: Table
    lexemes: list[Lexeme]
    #: By normalised name, each concept as it was first typed.
    concept_names: dict[str, str]
    source: WordlistInput
    is_annotated: bool
    #: Messages for the user on how the input was interpreted.
    notes: list[str]
