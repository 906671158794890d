"""Training an origin model from words with stated origins.

The ranker must be fitted to the output that the other components have for unseen words. So the
examples are assigned to folds, and the candidates of each fold are retrieved and scored by
components that were fitted to the other folds.
"""

import collections
import dataclasses
import functools
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...errors import RoboborrowError
from ...lexicon.candidate_lexicon import NO_INDEX
from ...memory import disable_gc
from ...progress import logger
from ...sources.records import FORMED
from ...workers import map_parallel
from ..extras import require_library
from ..provenance import Provenance
from .candidates import CandidateRetriever, Query
from .embedding_bag import EmbeddingBag, split_into_chunks
from .form_features import extract_word_ngrams, fit_cross_validated
from .labels import OriginExample
from .model import OriginModel
from .ranker_data import (
    RankerTrainingSet,
    TrainingQuery,
    build_ranker_targets,
    sample_training_queries,
)
from .ranker_training import fit_ranker
from .retriever_training import fit_retriever
from .training_data import (
    FOLD_COUNT,
    FORMED_WEIGHT,
    OriginTrainingData,
    build_training_data,
    sample_synthetic_loans,
)
lazy from ...lexicon.corpus import Corpus

#: Training needs this many origins with `MIN_EXAMPLES_PER_ORIGIN` examples each.
MIN_ORIGIN_COUNT = 2
MIN_EXAMPLES_PER_ORIGIN = 5
#: Up to this many examples, starting worker processes takes longer than the computation.
MAX_SERIAL_EXAMPLE_COUNT = 3000
#: The maximum number of queries whose candidates are retrieved at once.
RETRIEVAL_BATCH_SIZE = 4000

MAX_WORD_NGRAM_COUNT = 90_000
WORD_MODEL_EPOCHS = 5
WORD_MODEL_LEARNING_RATE = 0.25
MAX_EDIT_NGRAM_COUNT = 500_000
EDIT_MODEL_EPOCHS = 2
EDIT_MODEL_LEARNING_RATE = 0.4

type NgramModelName = Literal["word", "edit"]
NGRAM_MODEL_NAMES: tuple[NgramModelName, ...] = ("word", "edit")


@disable_gc()
def train_origin_model(
    examples: Sequence[OriginExample], corpus: Corpus, seed: int = 0
) -> OriginModel:
    """Return a model fitted to `examples`, with candidate sources from them and from `corpus`.

    Raise RoboborrowError if torch is not installed, or if there are too few examples.
    """
    require_library("torch", "Training an origin model")
    examples = sorted(set(examples))
    examples += sample_synthetic_loans(corpus.profile, examples, seed)
    _validate_origin_counts(examples)
    parallel = len(examples) > MAX_SERIAL_EXAMPLE_COUNT

    logger.info("Building the lexicon of candidate sources.")
    data = build_training_data(examples, corpus, seed)
    retriever, training_set = _cross_fit_retriever(data, parallel=parallel)

    fit_ngram_model = functools.partial(_fit_ngram_model, data, training_set)
    (word_ngram_weights, origin_logits), (edit_ngram_weights, edit_logits) = map_parallel(
        fit_ngram_model, NGRAM_MODEL_NAMES, "Fitting n-gram models", parallel
    )
    mask = training_set.features.mask
    edit_scores = np.zeros(mask.shape, np.float32)
    edit_scores[mask] = edit_logits[:, 0]
    features = training_set.features.attach_form_scores(
        origin_logits[training_set.example_indices], edit_scores
    )

    targets = build_ranker_targets(data, training_set)
    ranker = fit_ranker(
        features, targets, training_set.sample_weight, data.labels, seed, parallel=parallel
    )
    return OriginModel(
        provenance=_build_provenance(examples, data),
        profile=corpus.profile,
        letters=_collect_letters(examples),
        retriever=retriever,
        word_ngram_weights=word_ngram_weights,
        edit_ngram_weights=edit_ngram_weights,
        ranker=ranker,
    )


def _validate_origin_counts(examples: Sequence[OriginExample]) -> None:
    origin_counts = collections.Counter(example.origin for example in examples)
    frequent_origin_count = sum(
        example_count >= MIN_EXAMPLES_PER_ORIGIN for example_count in origin_counts.values()
    )
    if frequent_origin_count < MIN_ORIGIN_COUNT:
        largest_counts = dict(origin_counts.most_common(MIN_ORIGIN_COUNT))
        raise RoboborrowError(
            f"`origin` must contain {MIN_ORIGIN_COUNT} classes with at least "
            f"{MIN_EXAMPLES_PER_ORIGIN} examples each; the largest are {largest_counts}."
        )


def _cross_fit_retriever(
    data: OriginTrainingData, *, parallel: bool
) -> tuple[CandidateRetriever, RankerTrainingSet]:
    """Return the retriever fitted to all examples, and the ranker's out-of-fold training set."""
    run_job = functools.partial(_run_retrieval_job, data, sample_training_queries(data))
    held_out_folds = [NO_INDEX, *range(FOLD_COUNT)]
    retriever, *fold_sets = map_parallel(run_job, held_out_folds, "Retrieving candidates", parallel)
    assert isinstance(retriever, CandidateRetriever)
    index = dataclasses.replace(retriever.index, lexicon=data.lexicon)
    training_set = RankerTrainingSet.from_batches(
        [fold_set for fold_set in fold_sets if isinstance(fold_set, RankerTrainingSet)]
    )
    return dataclasses.replace(retriever, labels=data.labels, index=index), training_set


def _run_retrieval_job(
    data: OriginTrainingData, training_queries: Sequence[TrainingQuery], held_out_fold: int
) -> CandidateRetriever | RankerTrainingSet | None:
    """Fit a retriever without `held_out_fold`, and return the training set for that fold.

    Return None if the fold has no queries. If `held_out_fold` is `NO_INDEX`, return the retriever
    itself. It lacks its lexicon, which the parent process already has and which is large to pickle.
    """
    retriever = fit_retriever(data, np.flatnonzero(data.folds != held_out_fold).tolist())
    if held_out_fold == NO_INDEX:
        index = dataclasses.replace(retriever.index, lexicon=None)  # type: ignore[arg-type]
        return dataclasses.replace(retriever, index=index)
    query_folds = data.folds[[query.example_index for query in training_queries]]
    query_indices = np.flatnonzero(query_folds == held_out_fold)
    if len(query_indices) == 0:
        return None
    batches = [
        RankerTrainingSet.from_queries(data, retriever, [training_queries[i] for i in chunk])
        for chunk in split_into_chunks(query_indices, RETRIEVAL_BATCH_SIZE)
    ]
    return RankerTrainingSet.from_batches(batches)


def _fit_ngram_model(
    data: OriginTrainingData, training_set: RankerTrainingSet, model_name: NgramModelName
) -> tuple[EmbeddingBag, np.ndarray]:
    return _fit_word_model(data) if model_name == "word" else _fit_edit_model(data, training_set)


def _fit_word_model(data: OriginTrainingData) -> tuple[EmbeddingBag, np.ndarray]:
    """Return n-gram weights, and out-of-fold logits of shape (n_examples, n_origins)."""
    origin_indices = data.encode_origins()
    queries = [Query(example.language, example.word) for example in data.examples]
    is_formed = data.labels.origin_kinds[origin_indices] == FORMED
    return fit_cross_validated(
        lambda example_indices: extract_word_ngrams([queries[i] for i in example_indices]),
        targets=np.eye(len(data.labels.origins), dtype=np.float32)[origin_indices],
        sample_weight=np.where(is_formed, FORMED_WEIGHT, 1),
        folds=data.folds,
        max_ngram_count=MAX_WORD_NGRAM_COUNT,
        epochs=WORD_MODEL_EPOCHS,
        learning_rate=WORD_MODEL_LEARNING_RATE,
        seed=data.seed,
    )


def _fit_edit_model(
    data: OriginTrainingData, training_set: RankerTrainingSet
) -> tuple[EmbeddingBag, np.ndarray]:
    """Return n-gram weights, and out-of-fold log odds of shape (n_candidates, 1)."""
    features = training_set.features
    if not features.mask.any():  # A wordlist that flags loans without donors has no candidates.
        empty_bag = EmbeddingBag.from_samples([], MAX_EDIT_NGRAM_COUNT)
        return empty_bag.replace_vectors(np.zeros((1, 1))), np.zeros((0, 1))
    stated_origins = data.encode_origins()[training_set.example_indices, None]
    is_correct = training_set.is_stated_source & (
        (features.loan_origins == stated_origins) | (features.inherited_origins == stated_origins)
    )
    query_indices, _ = np.nonzero(features.mask)
    return fit_cross_validated(
        training_set.alignments.extract_ngrams,
        targets=is_correct[features.mask][:, None].astype(np.float32),
        sample_weight=np.ones(len(query_indices)),
        folds=data.folds[training_set.example_indices][query_indices],
        max_ngram_count=MAX_EDIT_NGRAM_COUNT,
        epochs=EDIT_MODEL_EPOCHS,
        learning_rate=EDIT_MODEL_LEARNING_RATE,
        seed=data.seed,
    )


def _collect_letters(examples: Sequence[OriginExample]) -> dict[str, str]:
    """Return by language ID the sorted letters of its words."""
    letters_by_language: dict[str, set[str]] = collections.defaultdict(set)
    for example in examples:
        letters_by_language[example.language].update(example.word)
    return {
        language_id: "".join(sorted(letters))
        for language_id, letters in sorted(letters_by_language.items())
    }


def _build_provenance(examples: Sequence[OriginExample], data: OriginTrainingData) -> Provenance:
    """Return a provenance whose checksum covers `examples`, the profile and the lexicon."""
    checksum_inputs: list[object] = [examples, data.profile]
    for field in dataclasses.fields(data.lexicon):
        value = getattr(data.lexicon, field.name)
        checksum_inputs.append(value.tobytes() if isinstance(value, np.ndarray) else value)
    espeak_version = ""  # The model does not use phonemes.
    return Provenance.from_inputs(
        "default", data.seed, len(examples), espeak_version, *checksum_inputs
    )
