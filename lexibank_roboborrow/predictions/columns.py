"""The CLDF columns that hold predictions, in the dataset and in users' wordlists."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pycldf import Dataset, term_uri

from ..tasks.registry import DIRECTION, INHERITANCE

#: A CSVW column description, as JSON.
type ColumnSpec = dict[str, Any]

#: The CSVW datatype of a probability.
PROBABILITY = {"base": "decimal", "minimum": 0, "maximum": 1}

ETYMON = "Etymon"
INHERITANCE_VERDICT = "Inheritance_Verdict"
P_BORROWED = "P_Borrowed"
DIRECTION_VERDICT = "Direction_Verdict"
DIRECTION_PARTNER = "Direction_Partner"
P_RECEIVED = "P_Received"


class PredictionTableSpec(NamedTuple):
    """The schema of one task's prediction table."""

    description: str
    #: The first three are the row's ID and the IDs of its two forms.
    columns: list[ColumnSpec]
    #: The column with the second form's ID. It needs an explicit foreign key, because only one
    #: column of a table may be its `formReference`.
    second_form_column: str


def define_column(
    name: str, description: str, datatype: str | Mapping[str, object] = "string", term: str = ""
) -> ColumnSpec:
    """Return the specification of a column, with the CLDF `term` as its property if it has one."""
    spec: ColumnSpec = {"name": name, "dc:description": description, "datatype": datatype}
    if term:
        spec["propertyUrl"] = term_uri(term)
    return spec


def list_column_names(specs: Iterable[ColumnSpec]) -> list[str]:
    """Return the name of each of `specs`."""
    return [spec["name"] for spec in specs]


_ID_COLUMN = define_column("ID", "Made from the IDs of the forms.", term="id")
_COMMON_COLUMNS = [
    define_column("Evidence", "The log odds that the words add to the prior's.", "decimal"),
    define_column("P_Related", "The probability that the words are related at all.", PROBABILITY),
    define_column("Letter_Alignment", "LingPy's alignment of the spellings, as the model read it."),
    define_column("Sound_Alignment", "The same for the phonemes."),
    define_column("Note", "Why the verdict is uncertain, or what it rests on."),
    define_column(
        "Model", "The release, and the start of the checksum of all that the model was made from."
    ),
]
_INHERITANCE_COLUMNS = [
    _ID_COLUMN,
    define_column("Form_ID", "The word.", term="formReference"),
    define_column("Etymon_Form_ID", "Its etymon, if that is a form of this wordlist."),
    define_column(ETYMON, "The etymon as cited. The model reads its stem."),
    define_column("Verdict", "The model's: inherited, borrowed, other, unrelated or uncertain."),
    define_column(P_BORROWED, "The probability of a loan, given this etymon.", PROBABILITY),
    define_column("Prior_Borrowed", "The same from the language alone.", PROBABILITY),
    *_COMMON_COLUMNS,
    define_column(
        "P_Other", "The probability that it came by way of another language.", PROBABILITY
    ),
]
_DIRECTION_COLUMNS = [
    _ID_COLUMN,
    define_column("Form1_ID", "The first word.", term="formReference"),
    define_column("Form2_ID", "The second word."),
    define_column(
        "Verdict", "The model's: donor>recipient, cognate, parallel, unrelated or uncertain."
    ),
    define_column("P_Loan", "The probability of a loan, as against cognates.", PROBABILITY),
    define_column("P_Donor1", "The probability that the first lent, given a loan.", PROBABILITY),
    define_column("Prior_Donor1", "The same from the languages alone.", PROBABILITY),
    *_COMMON_COLUMNS,
    define_column(
        "P_Parallel", "The probability that both are from a third language.", PROBABILITY
    ),
]
#: By task name.
PREDICTION_TABLES = {
    INHERITANCE.name: PredictionTableSpec(
        description="Was the word inherited, or borrowed from the ancestor?",
        columns=_INHERITANCE_COLUMNS,
        second_form_column="Etymon_Form_ID",
    ),
    DIRECTION.name: PredictionTableSpec(
        description="Which of two words was borrowed from the other, if either?",
        columns=_DIRECTION_COLUMNS,
        second_form_column="Form2_ID",
    ),
}
#: The FormTable repeats each form's main predictions, because LingPy reads no prediction table.
FORM_COLUMNS = [
    define_column(INHERITANCE_VERDICT, "The model's verdict on the form and its likeliest etymon."),
    define_column(P_BORROWED, "The probability that it is a loan from that etymon.", PROBABILITY),
    define_column(DIRECTION_VERDICT, "The model's verdict on the form and its likeliest donor."),
    define_column(DIRECTION_PARTNER, "The ID of that other form."),
    define_column(P_RECEIVED, "The probability that the form is a loan from it.", PROBABILITY),
]


def get_table_name(task_name: str) -> str:
    """Return the file name of a task's prediction table."""
    return f"{task_name}_predictions.csv"


def add_prediction_table(
    dataset: Dataset, task_name: str, extra_columns: Iterable[ColumnSpec]
) -> None:
    """Add the schema of a task's prediction table to `dataset`, with `extra_columns` last."""
    table_name = get_table_name(task_name)
    spec = PREDICTION_TABLES[task_name]
    table = dataset.add_table(table_name, *spec.columns, *extra_columns, primaryKey="ID")
    table.common_props["dc:description"] = spec.description
    form_id_column = dataset["FormTable", "id"].name
    dataset.add_foreign_key(table_name, spec.second_form_column, "FormTable", form_id_column)
