"""The sections of figures.py that are computed on the external test sets."""

import random
from collections.abc import Collection, Sequence

import numpy as np
from benchmark_data import Row, load_corpus, read_external_set
from held_out import (
    fit_held_out_model,
    load_held_out_origin_model,
    predict_assuming_premise,
    select_judgeable_rows,
)
from report_lines import ReportLines, format_verdict_shares
lazy from sklearn.metrics import f1_score

import lexibank_roboborrow as rb
from lexibank_roboborrow.evaluation.evaluation import Evaluation, score_result
from lexibank_roboborrow.evaluation.folds import CrossValidationResult
from lexibank_roboborrow.models.origin.model import OriginModel
from lexibank_roboborrow.models.storage import load_pretrained_model, resolve_model
from lexibank_roboborrow.tasks.base import ParseContext, PredictionOptions
from lexibank_roboborrow.tasks.labelled_data import load_labelled_data
from lexibank_roboborrow.tasks.metrics import PAPER_LANGUAGES
from lexibank_roboborrow.tasks.pairs.auxiliary_examples import find_parallel_loans
from lexibank_roboborrow.tasks.registry import DIRECTION, ORIGIN, TASKS

PARALLEL_LOAN_SAMPLE_SIZE = 600
#: The values of the column `origin` that do not denote a loan from outside Latin.
LATIN_OR_NATIVE_ORIGINS = ("inherited", "Latin", "formed")
#: The test sets and the default methods of `report_held_out_scores`.
TASK_BY_TEST_SET = {
    "es-2026-new-words": "inheritance",
    "wold-romanian": "inheritance",
    "es-2026-new-loans": "direction",
}
DEFAULT_METHOD_NAMES = ("default", "forms")


def report_origin() -> ReportLines:
    """Yield the pretrained model's scores on later words, and a held-out model's on WOLD's."""
    yield "es-2026-origins", _score_origins(load_pretrained_model("origin"), "es-2026-origins")
    held_out_model = resolve_model("origin", load_held_out_origin_model())
    yield "wold-romanian-origins", _score_origins(held_out_model, "wold-romanian-origins")


def _score_origins(model: OriginModel, test_set_name: str) -> Evaluation:
    data = load_labelled_data(ORIGIN, read_external_set(test_set_name))
    cases = ORIGIN.parser.parse_table(ParseContext.from_model(model), data.table).cases
    result = CrossValidationResult(
        data=data,
        parsed=data.parse_rows(quiet=True),
        judgements=ORIGIN.predictor.judge_cases(model, cases, PredictionOptions()),
        folds=[],
        version="",
    )
    return score_result(result)


def report_premises() -> ReportLines:
    """Yield the shares of the verdicts on words for which a task's premise is false or true."""
    yield from _report_non_latin_words()
    yield from _report_indirect_loans()

    predictions = rb.predict("inheritance", read_external_set("es-2026-new-words"))
    inherited = [row for row in predictions if row["label"] == "inherited"]
    yield "later inherited words", format_verdict_shares(inherited)
    predictions = rb.predict("direction", read_external_set("es-2026-new-loans"))
    yield "later loans from a sister", format_verdict_shares(predictions)

    rows = select_judgeable_rows("direction", _sample_parallel_loans())
    model = fit_held_out_model("direction", rows, tests_premise=True)
    yield "held-out parallel loans", format_verdict_shares(rb.predict("direction", rows, model))


def _report_non_latin_words() -> ReportLines:
    """Yield the verdicts on later Spanish loans from other languages, given without an etymon."""
    rows = [
        {"language": "es", "word": row["word"], "stated": row["origin"]}
        for row in read_external_set("es-2026-origins")
        if row["origin"] not in LATIN_OR_NATIVE_ORIGINS
    ]
    predictions = rb.predict("origin", rows)
    yield "words that are not from Latin, by origin", format_verdict_shares(predictions)
    predictions = rb.predict("inheritance", rows)
    yield "words that are not from Latin, by inheritance", format_verdict_shares(predictions)
    names_origin = [
        row["stated"] in row["note"] for row in predictions if row["verdict"] == "other"
    ]
    yield "their notes that name the origin", np.mean(names_origin)


def _report_indirect_loans() -> ReportLines:
    """Yield the verdicts on words that came from their Latin etymon through a sister language."""
    rows = select_judgeable_rows("inheritance", read_external_set("es-2026-through-a-sister"))
    yield "through a sister", format_verdict_shares(rb.predict("inheritance", rows))
    model = fit_held_out_model("inheritance", rows, tests_premise=True)
    yield "the same, held out", format_verdict_shares(rb.predict("inheritance", rows, model))


def _sample_parallel_loans() -> list[Row]:
    """Return rows for `direction` with a sample of the parallel loans in the papers' languages."""
    pairs = [
        (language1, word1, language2, word2)
        for (language1, word1), (language2, word2) in find_parallel_loans(load_corpus().dictionary)
        if language1 in PAPER_LANGUAGES and language2 in PAPER_LANGUAGES
    ]
    columns = DIRECTION.schema.layouts[0]
    sample = random.Random(0).sample(pairs, PARALLEL_LOAN_SAMPLE_SIZE)
    return [dict(zip(columns, pair, strict=True)) for pair in sample]


def report_held_out_scores(method_names: Collection[str] = ()) -> ReportLines:
    """Yield the scores of models trained without each test set's words and their relatives."""
    for test_set_name, task_name in TASK_BY_TEST_SET.items():
        rows = select_judgeable_rows(task_name, read_external_set(test_set_name))
        for method_name in method_names or DEFAULT_METHOD_NAMES:
            model = fit_held_out_model(task_name, rows, method_name)
            predictions = predict_assuming_premise(task_name, rows, model)
            score_cells = _format_scores(task_name, rows, predictions)
            yield test_set_name, len(rows), method_name, *score_cells


def _format_scores(task_name: str, rows: Sequence[Row], predictions: Sequence[Row]) -> list[str]:
    """Return cells with the weighted F1, the accuracy, and the recall of each label."""
    label_column = TASKS[task_name].schema.label_column
    labels = np.array([row[label_column] for row in rows])
    if task_name == "direction":
        expected = labels == [row["language1"] for row in rows]
        probability_column = "p_donor1"
    else:
        expected = labels == "borrowed"
        probability_column = "p_borrowed"
    predicted = np.array([row[probability_column] for row in predictions]) > 0.5
    is_correct = predicted == expected
    return [
        f"F1 {f1_score(expected, predicted, average='weighted'):.3f}",
        f"accuracy {is_correct.mean():.3f}",
        *(f"{label} {is_correct[labels == label].mean():.3f}" for label in np.unique(labels)),
    ]
