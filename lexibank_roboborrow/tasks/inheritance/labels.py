"""Labels of inheritance, from a table or from a dictionary's statements."""

from collections.abc import Sequence

from ...errors import RoboborrowError
from ...io.tables import Table
from ...sources.dictionary import ANCESTOR, Dictionary
from ...sources.records import BORROWED, INHERITED, LOAN_RELATIONS, parse_relation
from ...text.alignment import Pair
from ...text.cell_parsing import is_null
from ...text.profile import Profile
from ..protocols import LabelReader

LABEL_COLUMN = "label"
_LABEL_BY_RELATION = {INHERITED: INHERITED} | dict.fromkeys(LOAN_RELATIONS, BORROWED)


class InheritanceLabelReader(LabelReader[Pair, str]):
    """Reads `inherited` or `borrowed`. Any other valid relation is a missing label."""

    def build_labelled_table(
        self, dictionary: Dictionary, include_excluded: bool = False
    ) -> tuple[Table, list[str]]:
        statements = dictionary.list_distinct(ANCESTOR, include_excluded)
        rows: list[Sequence[str]] = []
        for statement in statements:
            etymology = statement.etymology
            word_cells = [etymology.language, etymology.word, etymology.source_word]
            rows.append([*word_cells, statement.label, etymology.source_language])
        header = ["language", "word", "etymon", LABEL_COLUMN, "source_language"]
        return Table(header, rows), [statement.exclusion_reason for statement in statements]

    def parse_labels(
        self, profile: Profile, table: Table, cases: Sequence[Pair | str]
    ) -> list[str]:
        labels = []
        for row_index, cell in enumerate(table.get_column(LABEL_COLUMN)):
            try:
                relation = "" if is_null(cell) else parse_relation(cell)
            except RoboborrowError as error:
                raise table.build_row_error(row_index, error) from error
            labels.append(_LABEL_BY_RELATION.get(relation, ""))
        return labels
