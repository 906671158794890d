"""Predictions for pairs of a wordlist's forms, as cells of CLDF tables."""

import collections
import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from ..tasks.base import DECIMAL_PLACES
from ..tasks.pairs.decision import PairJudgement
from ..tasks.registry import INHERITANCE
from ..tasks.task import AnyTask
from ..text.alignment import Pair
from ..wordlists.wordlist import Row
from .columns import (
    DIRECTION_PARTNER,
    DIRECTION_VERDICT,
    INHERITANCE_VERDICT,
    P_BORROWED,
    P_RECEIVED,
    PREDICTION_TABLES,
    list_column_names,
)

_ID_SEPARATOR = "--"


@dataclasses.dataclass(slots=True)
class PredictionRow:
    """A pair model's judgement on two forms."""

    task: AnyTask
    first_id: str
    #: Empty for an etymon that is not a form of the wordlist.
    second_id: str
    #: The aligned words, or the reason why they cannot be judged.
    case: Pair | str
    judgement: PairJudgement
    #: The version of the model.
    model_version: str
    #: Further cells of the row, by column name.
    extra_cells: Row

    def compute_p_received(self, form_id: str) -> float:
        """Return the probability that the form `form_id` is a loan from the row's other form.

        The task must be `direction`.
        """
        judgement = self.judgement
        p_donor1 = judgement.probability
        if p_donor1 is None:
            return 0.0
        p_direction = p_donor1 if form_id == self.second_id else 1 - p_donor1
        p_loan = 1.0 if judgement.p_loan is None else judgement.p_loan
        p_related = 1.0 if judgement.p_related is None else judgement.p_related
        p_direct = 1 - (judgement.p_elsewhere or 0)
        return round(p_direction * p_loan * p_related * p_direct, DECIMAL_PLACES)


def convert_float_to_decimal[T](cell: T) -> T | Decimal:
    """Return a float as the Decimal of its `repr`, and any other `cell` unchanged."""
    return Decimal(repr(cell)) if isinstance(cell, float) else cell


def iter_prediction_rows(
    task: AnyTask, predictions: Iterable[PredictionRow], form_ids: Mapping[str, str] = frozendict()
) -> Iterator[Row]:
    """Yield a row of the table of `task` for each of its `predictions`.

    `form_ids` maps the ID of any renumbered form to its new ID.
    """
    column_names = list_column_names(PREDICTION_TABLES[task.name].columns)
    id_column, first_column, second_column, *value_columns = column_names
    id_counts: collections.Counter[str] = collections.Counter()
    for prediction in predictions:
        if prediction.task is not task:
            continue
        first_id = form_ids.get(prediction.first_id, prediction.first_id)
        second_id = form_ids.get(prediction.second_id, prediction.second_id)
        row_id = _ID_SEPARATOR.join(filter(None, [first_id, second_id]))
        id_counts[row_id] += 1
        if id_counts[row_id] > 1:
            row_id = f"{row_id}{_ID_SEPARATOR}{id_counts[row_id]}"
        cells = task.formatter.format_cells(prediction.case, prediction.judgement)
        cells["note"] = prediction.judgement.note
        cells["model"] = prediction.model_version
        row: Row = {id_column: row_id, first_column: first_id, second_column: second_id or None}
        for column in value_columns:
            row[column] = convert_float_to_decimal(cells.get(column.lower()))
        yield row | prediction.extra_cells


def build_form_cells(predictions: Iterable[PredictionRow]) -> dict[str, Row]:
    """Return by form ID the cells of `FORM_COLUMNS`: for its likeliest etymon and donor."""
    cells_by_form: dict[str, Row] = collections.defaultdict(dict)
    best_scores: dict[tuple[str, str], float] = {}
    for prediction in predictions:
        for form_id, score, cells in _iter_scored_cells(prediction):
            key = (prediction.task.name, form_id)
            if key not in best_scores or score > best_scores[key]:
                best_scores[key] = score
                for column, cell in cells.items():
                    cells_by_form[form_id][column] = convert_float_to_decimal(cell)
    return dict(cells_by_form)


def _iter_scored_cells(prediction: PredictionRow) -> Iterator[tuple[str, float, Row]]:
    """Yield the ID, score and cells of each form for which `prediction` proposes a source."""
    judgement = prediction.judgement
    if judgement.probability is None:
        return
    cells: Row
    if prediction.task is INHERITANCE:
        cells = {INHERITANCE_VERDICT: judgement.verdict, P_BORROWED: judgement.probability}
        yield prediction.first_id, judgement.p_related or 0, cells
        return
    form_ids = (prediction.first_id, prediction.second_id)
    for form_id, partner_id in (form_ids, form_ids[::-1]):
        p_received = prediction.compute_p_received(form_id)
        cells = {
            DIRECTION_VERDICT: judgement.verdict,
            DIRECTION_PARTNER: partner_id,
            P_RECEIVED: p_received,
        }
        yield form_id, p_received, cells
