"""Loading the built dataset as a LingPy `Wordlist`."""

import collections
import csv
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import RoboborrowError
from ..memory import disable_gc
from ..sources.dataset_directory import DatasetDirectory
from ..text.alignment import GAP, remove_gaps
from ..type_aliases import PathLike
lazy from ..quiet_lingpy import lingpy

type CsvRow = dict[str, str]

#: Every build has this table, so it distinguishes a build from any other CLDF directory.
INHERITANCE_TABLE = "inheritance_predictions.csv"
_LINGPY_COLUMNS = [
    "form_id",
    "doculect",
    "concept",
    "ipa",
    "tokens",
    "cogid",
    "alignment",
    "tokens_are",
]


def _parse_probability(cell: str) -> float | str:
    return float(cell) if cell else ""


#: The columns of forms.csv that are copied to the wordlist, where their names are in lower case.
_PARSER_BY_COLUMN: dict[str, Callable[[str], float | str]] = {
    "Value": str,
    "Meaning": str,
    "Concepticon_ID": str,
    "Concepticon_Gloss": str,
    "Loan": str,
    "Dictionary_Etymology": str,
    "Inheritance_Verdict": str,
    "P_Borrowed": _parse_probability,
    "Direction_Verdict": str,
    "Direction_Partner": str,
    "P_Received": _parse_probability,
}


def read_built_rows(cldf_directory: Path, filename: str) -> Iterator[CsvRow]:
    """Yield the rows of a table that the build wrote.

    The file is read as plain CSV, which is many times faster than reading it through its metadata.
    """
    if not (cldf_directory / INHERITANCE_TABLE).exists():
        raise RoboborrowError(
            f"{cldf_directory} contains no built dataset. "
            "Run: cldfbench makecldf roboborrow --glottolog -"
        )
    with (cldf_directory / filename).open(encoding="utf-8", newline="") as stream:
        yield from csv.DictReader(stream)


@disable_gc()
def load_wordlist(
    languages: Collection[str] = (),
    words: Collection[str] = (),
    folder: PathLike | None = None,
    *,
    concepts: Collection[str | int] = (),
) -> lingpy.Wordlist:
    """Return the dataset as a `lingpy.Wordlist`, with the predictions as columns.

    `languages` restricts it to those languages. `words` and `concepts` restrict it to the etymon
    families in which any of them occurs; a concept is a Concepticon ID or gloss. `folder` is the
    CLDF directory to read, by default cldf/ of the active dataset.
    """
    dataset = DatasetDirectory.get_active()
    cldf_directory = Path(folder or dataset.path / "cldf")
    language_names = {
        row["ID"]: row["Name"] for row in read_built_rows(cldf_directory, "languages.csv")
    }
    language_ids = _resolve_languages(dataset, languages, language_names)
    words = _wrap_scalar(words)
    concepts = _wrap_scalar(concepts)

    form_rows = list(read_built_rows(cldf_directory, "forms.csv"))
    family_rows = {row["ID"]: row for row in read_built_rows(cldf_directory, "parameters.csv")}
    if words or concepts:
        family_ids = _select_families(form_rows, family_rows, words, concepts)
        form_rows = [row for row in form_rows if row["Parameter_ID"] in family_ids]
    if language_ids:
        form_rows = [row for row in form_rows if row["Language_ID"] in language_ids]
    if not form_rows:
        raise RoboborrowError(
            f"No form of the dataset matches languages={languages!r}, words={words!r} and "
            f"concepts={concepts!r}."
        )

    cognate_rows = {row["Form_ID"]: row for row in read_built_rows(cldf_directory, "cognates.csv")}
    alignments = [_parse_alignment(cognate_rows[row["ID"]]) for row in form_rows]
    if language_ids:
        alignments = _remove_gap_columns(alignments, [row["Parameter_ID"] for row in form_rows])

    # LingPy takes the header under the key 0, and the rows under positive integers.
    lingpy_rows: dict[int, list[object]] = {
        0: [*_LINGPY_COLUMNS, *map(str.lower, _PARSER_BY_COLUMN)]
    }
    for row_id, (row, alignment) in enumerate(zip(form_rows, alignments, strict=True), start=1):
        lingpy_rows[row_id] = [
            row["ID"],
            language_names[row["Language_ID"]],
            family_rows[row["Parameter_ID"]]["Name"],
            row["Form"],
            lingpy.basictypes.lists(remove_gaps(alignment)),
            int(cognate_rows[row["ID"]]["Cognateset_ID"]),
            lingpy.basictypes.lists(alignment),
            "segments" if row["Segments"] else "letters",
            *[parse_cell(row.get(column, "")) for column, parse_cell in _PARSER_BY_COLUMN.items()],
        ]
    return lingpy.Wordlist(lingpy_rows)


def _wrap_scalar(values: Any) -> Any:
    """Return a user's single string or integer as a list of one, and anything else unchanged."""
    return [values] if isinstance(values, str | int) else values


def _resolve_languages(
    dataset: DatasetDirectory, languages: Collection[str], language_names: Mapping[str, str]
) -> set[str]:
    """Return the IDs of `languages`, each of which must be a key of `language_names`."""
    language_ids = set()
    for language in _wrap_scalar(languages):
        language_id = dataset.profile.get_language(language).id
        if language_id not in language_names:
            raise RoboborrowError(
                f"`languages` contains {language!r}, which is not in the dataset. "
                f"Choose from {', '.join(language_names.values())}."
            )
        language_ids.add(language_id)
    return language_ids


def _select_families(
    form_rows: Sequence[CsvRow],
    family_rows: Mapping[str, CsvRow],
    words: Collection[str],
    concepts: Collection[str | int],
) -> set[str]:
    """Return the IDs of the families that contain one of `words` or one of `concepts`."""
    spellings = {word.lower() for word in words}
    concept_keys = {str(concept).upper() for concept in concepts} - {""}

    def has_concept(row: CsvRow) -> bool:
        return (
            row.get("Concepticon_ID") in concept_keys
            or row.get("Concepticon_Gloss") in concept_keys
        )

    family_ids = {
        row["Parameter_ID"] for row in form_rows if row["Form"] in spellings or has_concept(row)
    }
    return family_ids | {family_id for family_id, row in family_rows.items() if has_concept(row)}


def _parse_alignment(cognate_row: CsvRow) -> list[str]:
    return (cognate_row["Alignment"] or cognate_row["Letter_Alignment"]).split()


def _remove_gap_columns(
    alignments: Sequence[list[str]], family_ids: Sequence[str]
) -> list[list[str]]:
    """Return `alignments` without the columns that hold only gaps within a family.

    Such columns remain when languages are filtered out. `family_ids` is parallel to `alignments`.
    """
    filled_columns: dict[str, set[int]] = collections.defaultdict(set)
    for family_id, tokens in zip(family_ids, alignments, strict=True):
        filled_columns[family_id].update(i for i, token in enumerate(tokens) if token != GAP)
    return [
        [tokens[i] for i in sorted(filled_columns[family_id])]
        for family_id, tokens in zip(family_ids, alignments, strict=True)
    ]
