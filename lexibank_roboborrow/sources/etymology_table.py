"""Parser for tables of etymologies in the layout that `extract` writes."""

from ..errors import RoboborrowError
from ..io.tables import Table
from ..text.profile import Profile
from .records import FORMED, Etymology, parse_relation

REQUIRED_COLUMNS = ("language", "word", "source_language", "source_word", "relation")


def read_etymologies(profile: Profile, table: Table) -> list[Etymology]:
    """Return one etymology per row of `table`, with its languages resolved to IDs."""
    etymologies = []
    for row_index, cells in enumerate(table.get_records(*Etymology._fields)):
        language_name, word, source_name, etymon, relation, source_stage, *other_cells = cells
        try:
            if not (language_name and word and source_name):
                raise RoboborrowError(
                    "language, word and source_language must not be empty; "
                    f"got {language_name!r}, {word!r} and {source_name!r}."
                )
            relation = parse_relation(relation)
        except RoboborrowError as error:
            raise table.build_row_error(row_index, error) from error
        language_id = profile.get_language(language_name).id
        if relation == FORMED:
            source_id = language_id
        else:
            source_id, implied_stage = profile.resolve_stage(source_name)
            source_stage = source_stage or implied_stage
        etymologies.append(
            Etymology(language_id, word, source_id, etymon, relation, source_stage, *other_cells)
        )
    return etymologies
