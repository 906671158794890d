"""Training of an origin model."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ...lexicon.corpus import Corpus
from ...models.methods import Method
from ...models.origin.candidates import Query
from ...models.origin.model import OriginModel
from ...text.normalization import strip_accents
from ..base import Examples, TrainingScope
from ..protocols import Trainer
from .decision import OriginPolicy
from .labels import OriginLabel
lazy from ...models.origin.training import train_origin_model


class OriginTrainer(Trainer[OriginModel, Query, OriginLabel]):
    """Fits the retriever and the ranker. Every scope gives the full model."""

    uses_all_cores = True

    def build_examples(
        self, cases: Sequence[Query], labels: Sequence[OriginLabel]
    ) -> Examples[Query, OriginLabel]:
        """Single words are held out, as in real use. Only equal spellings share a group."""
        spellings = np.array([strip_accents(case.word) for case in cases], str)
        groups = np.unique(spellings, return_inverse=True)[1]
        return Examples(list(cases), list(labels), groups)

    def fit_model(
        self,
        method: Method,
        examples: Examples[Query, OriginLabel],
        corpus: Corpus,
        scope: TrainingScope,
    ) -> OriginModel:
        labels = [label for label in examples.labels if not isinstance(label, str)]
        model = train_origin_model(labels, corpus, method.seed)
        return dataclasses.replace(model, thresholds=dataclasses.asdict(OriginPolicy()))
