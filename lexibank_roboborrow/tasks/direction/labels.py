"""Labels of direction, from a table or from a dictionary's statements."""

from collections.abc import Sequence

from ...io.tables import Table, normalize_column_name
from ...sources.dictionary import SISTER, Dictionary
from ...text.alignment import Pair
from ...text.cell_parsing import is_null
from ...text.profile import Profile
from ..protocols import LabelReader
from .decision import COGNATE, PARALLEL
from .parsing import SPELLING_LAYOUT

LABEL_COLUMN = "donor"
#: The labels of a loan, which do not depend on its languages. Model checksums include them.
FIRST_LENDS = "first lends"
SECOND_LENDS = "second lends"
LOAN_LABELS = (FIRST_LENDS, SECOND_LENDS)


class DirectionLabelReader(LabelReader[Pair, str]):
    """Reads the donor of each pair, or `cognate` or `parallel`."""

    def build_labelled_table(
        self, dictionary: Dictionary, include_excluded: bool = False
    ) -> tuple[Table, list[str]]:
        statements = dictionary.list_distinct(SISTER, include_excluded)
        rows: list[Sequence[str]] = []
        for statement in statements:
            etymology = statement.etymology
            recipient = (etymology.language, etymology.word)
            donor = (etymology.source_language, etymology.source_word)
            first, second = sorted([recipient, donor])
            rows.append([*first, *second, statement.label])
        exclusion_reasons = [statement.exclusion_reason for statement in statements]
        return Table([*SPELLING_LAYOUT, LABEL_COLUMN], rows), exclusion_reasons

    def parse_labels(
        self, profile: Profile, table: Table, cases: Sequence[Pair | str]
    ) -> list[str]:
        labels = []
        records = table.get_records(LABEL_COLUMN, "language1", "language2")
        for row_index, (cell, language1, language2) in enumerate(records):
            label_by_donor = {
                profile.get_language(language1).id: FIRST_LENDS,
                profile.get_language(language2).id: SECOND_LENDS,
            }
            if normalize_column_name(cell) in (COGNATE, PARALLEL):
                labels.append(normalize_column_name(cell))
            elif cell and profile.get_language(cell).id in label_by_donor:
                labels.append(label_by_donor[profile.get_language(cell).id])
            elif is_null(cell):
                labels.append("")
            else:
                choices = f"{language1}, {language2}, {COGNATE} or {PARALLEL}"
                problem = f"the donor is {cell!r}, but must be {choices}."
                raise table.build_row_error(row_index, problem)
        return labels
