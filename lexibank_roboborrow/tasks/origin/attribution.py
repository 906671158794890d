"""Decomposition of the origin model's log odds, by adding its inputs one at a time."""

import dataclasses

import numpy as np
lazy from scipy.special import logit

from ...explanation.explanation import Reason, rank_reasons
from ...models.origin.candidates import Candidates, Query
from ...models.origin.model import OriginModel, sum_by_origin
from ...models.origin.ranker import get_hypothesis_origins
from ...models.origin.ranker_features import LOG_SCALE, RankerFeatures

#: The names of the word features that hold the log probabilities from its n-grams begin so.
NGRAM_FEATURE_PREFIX = "look "
MIN_PROBABILITY = 1e-9


def attribute_origin(
    model: OriginModel, query: Query, origin: str, candidates: Candidates, features: RankerFeatures
) -> list[Reason]:
    """Return the change in the log odds of `origin` that each input causes when it is added.

    `candidates` and `features` are those of `query` alone.
    """
    origin_count = len(model.labels.origins)
    origin_index = model.labels.origins.index(origin)

    def compute_log_odds(inputs: RankerFeatures) -> float:
        hypothesis_origins = get_hypothesis_origins(inputs, origin_count)
        probabilities = sum_by_origin(model.predict_proba(inputs), hypothesis_origins, origin_count)
        probability = probabilities[0, origin_index].clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        return float(logit(probability))

    ngram_features = {
        name: values
        for name, values in features.word_features.items()
        if name.startswith(NGRAM_FEATURE_PREFIX)
    }
    neutral_features = {name: values * 0 for name, values in features.word_features.items()}
    neutral_features |= dict.fromkeys(ngram_features, np.full(1, -np.log(origin_count) / LOG_SCALE))
    word_only = features.select_candidates(np.zeros_like(features.mask))
    baseline = dataclasses.replace(word_only, word_features=neutral_features)
    ngrams_only = dataclasses.replace(word_only, word_features=neutral_features | ngram_features)
    inputs_by_text = {
        f"the look of ‹{query.word}› itself": ngrams_only,
        "its length, frequency and age, and the words that come from it": word_only,
        **_add_candidates(model, candidates, features),
    }
    log_odds = [compute_log_odds(inputs) for inputs in (baseline, *inputs_by_text.values())]
    language = model.profile.get_name(query.language)
    prior = Reason(f"a {language} word of which nothing is known", log_odds[0])
    return rank_reasons(prior, dict(zip(inputs_by_text, np.diff(log_odds).tolist(), strict=True)))


def _add_candidates(
    model: OriginModel, candidates: Candidates, features: RankerFeatures
) -> dict[str, RankerFeatures]:
    """Return the inputs after each candidate is added, the most probable first, by description."""
    columns = np.flatnonzero(features.mask[0])
    column_count = features.mask.shape[1]
    # Each column has two hypotheses: that the candidate was borrowed, and that it was inherited.
    probabilities = model.predict_proba(features)[0, : 2 * column_count].reshape(2, -1).sum(0)
    mask = np.zeros_like(features.mask)
    inputs_by_text = {}
    for index in np.argsort(-probabilities[columns], kind="stable").tolist():
        mask[0, columns[index]] = True
        language = model.retriever.lexicon.languages[candidates.language_indices[0, columns[index]]]
        text = f"the candidate {language} ‹{candidates.cited_forms[index]}›"
        inputs_by_text[text] = features.select_candidates(mask.copy())
    return inputs_by_text
