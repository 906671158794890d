"""Models whose training data excludes the test words."""

import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from benchmark_data import Row, get_wordlist_path, load_corpus, read_rows

import lexibank_roboborrow as rb
from lexibank_roboborrow.models.methods import DEFAULT_METHOD, Method
from lexibank_roboborrow.models.pair_model import Model
from lexibank_roboborrow.sources.dictionary import WordKey
from lexibank_roboborrow.tasks.base import TrainingScope
from lexibank_roboborrow.tasks.labelled_data import load_labelled_data
from lexibank_roboborrow.tasks.registry import ORIGIN, TASKS

WOLD_ROMANIAN_PATH = get_wordlist_path("wold-romanian.tsv")
#: Caches the held-out origin model between runs. Delete it after a change to the training code.
ORIGIN_MODEL_CACHE_PATH = Path(tempfile.gettempdir()) / "roboborrow-held-out-origin.npz"


def predict_assuming_premise(
    task_name: str, rows: Sequence[Row], model: Model | None = None
) -> list[Row]:
    """Return the predictions of a pair task, assuming that the words of each row are related."""
    if task_name == "direction":
        return rb.predict(task_name, rows, model, known_loan=True)
    return rb.predict(task_name, rows, model, known_etymon=True)


def select_judgeable_rows(task_name: str, rows: Sequence[Row]) -> list[Row]:
    """Return the `rows` that the pretrained model does not reject."""
    predictions = predict_assuming_premise(task_name, rows)
    return [
        row
        for row, prediction in zip(rows, predictions, strict=True)
        if prediction["evidence"] is not None
    ]


def fit_held_out_model(
    task_name: str,
    test_rows: Sequence[Row],
    method_name: str = DEFAULT_METHOD,
    *,
    tests_premise: bool = False,
) -> Model:
    """Return a pair model trained on the dictionary without `test_rows` and their relatives.

    Without `tests_premise`, the model only supports `predict_assuming_premise`.
    """
    task = TASKS[task_name]
    scope = TrainingScope.FULL if tests_premise else TrainingScope.ANSWER
    data = load_labelled_data(task, None)
    parsed = data.parse_rows(quiet=True)
    trainable = parsed.examples[parsed.is_trainable]
    cases = trainable.cases
    labels = trainable.labels
    if tests_premise:
        auxiliary = task.trainer.build_auxiliary_examples(
            trainable, data.corpus, seed=0, scope=scope
        )
        cases = cases + auxiliary.cases
        labels = labels + auxiliary.labels

    # The test cases are grouped together with the others, which identifies their relatives.
    test_cases = rb.aligned_pairs(task_name, test_rows)
    examples = task.trainer.build_examples(cases + test_cases, labels + [""] * len(test_cases))
    test_groups = examples.groups[len(cases) :]
    training_examples = examples[~np.isin(examples.groups, test_groups)]
    model: Model = task.trainer.fit_model(
        Method(method_name), training_examples, data.corpus, scope
    )
    return model


@functools.cache
def load_held_out_origin_model() -> Model:
    """Return an origin model trained without the words of WOLD's Romanian list.

    The model is fitted only if `ORIGIN_MODEL_CACHE_PATH` does not exist.
    """
    if not ORIGIN_MODEL_CACHE_PATH.exists():
        rb.save_model(_fit_origin_model(_read_wold_romanian_words()), ORIGIN_MODEL_CACHE_PATH)
    return rb.load_model(ORIGIN_MODEL_CACHE_PATH)


def _fit_origin_model(excluded_words: set[WordKey]) -> Model:
    """Return an origin model with `excluded_words` in neither its examples nor its corpus."""
    data = load_labelled_data(ORIGIN, None)
    parsed = data.parse_rows(quiet=True)
    is_included = [
        (query.language, query.word) not in excluded_words for query in parsed.examples.cases
    ]
    examples = parsed.examples[parsed.is_trainable & is_included]
    corpus = data.corpus.mask_entries(excluded_words)
    return ORIGIN.trainer.fit_model(Method(), examples, corpus, TrainingScope.FULL)


def _read_wold_romanian_words() -> set[WordKey]:
    """Return the forms of WOLD's Romanian list, and each word of a multi-word form."""
    profile = load_corpus().profile
    words = set()
    for row in read_rows(WOLD_ROMANIAN_PATH, delimiter="\t"):
        for spelling in (row["FORM"], *row["FORM"].split()):
            words.add(("ro", profile.normalize_word("ro", spelling)))
    return words
