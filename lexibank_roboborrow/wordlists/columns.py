"""The accepted names of each kind of wordlist column, in order of precedence.

Every format is read into one flat table, whose headers are matched case-insensitively.
"""

import itertools
from collections.abc import Sequence

from ..io.tables import Table

type ColumnNames = Sequence[str]

#: LingPy's aliases of the language column.
LINGPY_LANGUAGE = ("DOCULECT", "Language", "Taxon", "Taxa")
#: LingPy's aliases of the concept column.
LINGPY_CONCEPT = ("CONCEPT", "Gloss", "Concepts")

ID = "ID"
#: Holds the IDs that a format does not allow.
SOURCE_ID = "SOURCE_ID"
#: The name of a variety that another column identifies, since varieties may share a name.
LANGUAGE_NAME = "Language_Name"
LANGUAGE = (*LINGPY_LANGUAGE, "Language_ID", LANGUAGE_NAME)
GLOTTOCODE = ("GLOTTOCODE", "Glottolog", "Language_Glottocode")
ISO = ("ISO", "ISO639P3code")
CONCEPT = (*LINGPY_CONCEPT, "Parameter_ID", "Meaning", "Sense")
SPELLING = ("Orthography", "Ortho", "Spelling", "Form", "Value", "Word", "Counterpart", "IPA")
SEGMENTS = ("TOKENS", "Segments")
COGID = "COGID"
COGIDS = "COGIDS"
COGNATESET_ID = "Cognateset_ID"
COGNATE_SET = (COGID, COGNATESET_ID, "Cognacy", COGIDS)
#: LingPy has one concept and one cognate set for each form. These hold any further ones.
OTHER_CONCEPTS = "OTHER_CONCEPTS"
OTHER_COGIDS = "OTHER_COGIDS"

#: Loan flags, as WOLD, ABVD, UraLex, Lexibank and EDICTOR name them.
LOAN_FLAG = ("Borrowed", "Loan_Raw", "Borr_Qual", "Loan", "Loanword", "Borrowing")
DONOR = ("Donor_Language", "Donor", "Source_Language", "Source_Languoid", "Borr_Source")
#: ColumnNames the donor of a form that is flagged as a loan, and flags none itself.
ORIGIN = "Origin"
DONOR_WORD = ("Donor_Value", "Donor_Word", "Source_Word")

#: The prefixes of the columns that come from the other tables of a CLDF dataset.
LANGUAGE_PREFIX = "Language_"
CONCEPT_PREFIX = "Concept_"
COGNATE_PREFIX = "CognateTable_"
BORROWING_PREFIX = "BorrowingTable_"
#: See `rename_conflicting_column`.
CONFLICT_PREFIX = "Own_"


def rename_conflicting_column(table: Table, name: str) -> Table:
    """Return `table` with the column `name`, if it has one, renamed to `Own_<name>`.

    No conversion overwrites a user's column: where a standard column needs the same name for
    different values, the user's column is kept under this prefix.
    """
    return table.rename_column(name, CONFLICT_PREFIX + name)


def find_column(table: Table, names: ColumnNames) -> str | None:
    """Return the first of `names` that is a column of `table`."""
    return next(filter(table.has_columns, names), None)


def get_first_column(table: Table, names: ColumnNames) -> list[str]:
    """Return the trimmed cells of the first of `names` that `table` has; blanks if it has none."""
    return table.get_column(table.select_column_name(*names))


def find_set_column(table: Table) -> str | None:
    """Return the first column of cognate sets that has a non-empty cell."""
    return next((name for name in COGNATE_SET if any(table.get_column(name))), None)


def list_layouts() -> list[tuple[str, str]]:
    """Return the pairs of columns by which a line is recognised as a wordlist's header."""
    return list(itertools.product((*LANGUAGE, *SPELLING, *SEGMENTS), (*CONCEPT, *LOAN_FLAG)))
