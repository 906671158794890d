"""The schemas of the tables in etc/ that make up a `Profile`, and their reader."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..io.tables import read_table

#: Cells by column name. An absent optional column has empty cells.
type ProfileRow = dict[str, str]


class ProfileTableSchema(NamedTuple):
    """The column names of one table."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """All columns, in the order of a row's keys."""
        return self.required + self.optional


#: By the stem of each table's file name.
TABLE_SCHEMAS = {
    "languages": ProfileTableSchema(
        ("ID", "Name"),
        optional=(
            "Ancestor",
            "Voice",
            "Alphabet",
            "Accented",
            "Other_Names",
            "Glottocode",
            "ISO639P3code",
            "Null_Lookalikes",
            "Loans_Like",
            "Stress",
            "Inflections",
        ),
    ),
    "stages": ProfileTableSchema(("Name", "Language"), optional=("Codes",)),
    "relatives": ProfileTableSchema(("Name",)),
    "outsiders": ProfileTableSchema(("ID", "Name"), optional=("Counted_Apart",)),
    "contacts": ProfileTableSchema(("ID", "Name")),
    "donors": ProfileTableSchema(("Name", "Origin"), optional=("Glottocode", "Wordfreq")),
    "spelling": ProfileTableSchema(("Language", "Pattern", "Replacement")),
    "particles": ProfileTableSchema(("Language", "Pattern")),
    "stems": ProfileTableSchema(("Language", "Ending", "Replacement")),
    "endings": ProfileTableSchema(("Language", "Ending", "Lemma", "Oblique")),
    "respellings": ProfileTableSchema(("Language", "Pattern", "Replacement")),
    "phonemes": ProfileTableSchema(("Phone", "BIPA"), optional=("Language", "Before", "After")),
    "consonants": ProfileTableSchema(("Sound", "Place", "Step", "Letters")),
    "edits": ProfileTableSchema(("Language", "Etymon", "Pattern", "Replacement")),
}
_REGEX_COLUMNS = ("Pattern", "Before", "After", "Etymon")


@dataclasses.dataclass(frozen=True)
class Language:
    """A row of languages.csv, or only the ID and name of a language that is not listed there."""

    id: str
    name: str
    #: The ID of the language that its inherited words come from.
    ancestor: str = ""
    #: The eSpeak NG voice.
    voice: str = ""
    #: Its letters without accents, as the content of a regular expression's character class.
    alphabet: str = ""
    #: Its non-ASCII letters.
    accented: str = ""
    #: Its words that look like a spreadsheet's markers of a missing value.
    null_lookalikes: tuple[str, ...] = ()
    #: If dictionaries list few of its loans from the ancestor, a sister whose loans substitute.
    loans_like: str = ""
    #: `penult` if stress falls on a heavy penultimate syllable, and otherwise on the one before.
    stress: str = ""
    #: For an ancestor, the endings of the forms that its daughters continue.
    inflections: tuple[str, ...] = ()

    @classmethod
    def from_row(cls, row: ProfileRow) -> Language:
        """Convert a row of the table `languages`."""
        return cls(
            id=row["ID"],
            name=row["Name"],
            ancestor=row["Ancestor"],
            voice=row["Voice"],
            alphabet=row["Alphabet"],
            accented=row["Accented"],
            null_lookalikes=tuple(row["Null_Lookalikes"].split()),
            loans_like=row["Loans_Like"],
            stress=row["Stress"],
            inflections=tuple(row["Inflections"].split()),
        )


def read_profile_tables(directories: Sequence[Path]) -> dict[str, list[ProfileRow]]:
    """Read each table from the first of `directories` that has it. Absent tables are omitted."""
    tables = {}
    for name, schema in TABLE_SCHEMAS.items():
        paths = (directory / f"{name}.csv" for directory in directories)
        if path := next(filter(Path.exists, paths), None):
            tables[name] = _read_rows(path, schema)
    return tables


def _read_rows(path: Path, schema: ProfileTableSchema) -> list[ProfileRow]:
    """Return the rows at `path`, after checking that their regular expressions compile."""
    table = read_table(path, schema.required)
    columns = schema.columns
    rows = [dict(zip(columns, record, strict=True)) for record in table.get_records(*columns)]
    regex_columns = [column for column in _REGEX_COLUMNS if column in columns]
    for row_index, row in enumerate(rows):
        for column in regex_columns:
            try:
                re.compile(row[column])
            except re.PatternError as error:
                problem = f"{column} {row[column]} is not a regular expression: {error}."
                raise table.build_row_error(row_index, problem) from error
    return rows
