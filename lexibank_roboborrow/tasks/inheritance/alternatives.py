"""Notes that name another source or etymon, for words whose descent is in doubt."""

from collections.abc import Sequence

import numpy as np

from ...features.batch import PairBatch
from ...features.phonetic_similarity import find_closest_reflex
from ...models.etymon_search import EtymonSearch
from ...models.head import Head
from ...models.pair_model import PairModel
from ..origin.labels import get_donor_group
from ..pairs.alternatives import OriginGuesser
from ..pairs.decision import MAIN_HEAD, RELATEDNESS_HEAD, PairJudgement
from .decision import InheritancePolicy


def describe_alternatives(
    model: PairModel,
    policy: InheritancePolicy,
    batch: PairBatch,
    judgements: Sequence[PairJudgement],
) -> list[str]:
    """Return for each pair of `batch` a note on another origin or etymon; empty for most."""
    is_unrelated = np.array(list(map(policy.is_relation_doubtful, judgements)))
    is_other = np.array(list(map(policy.is_other_possible, judgements)))
    has_etymon = np.array([judgement.head == MAIN_HEAD for judgement in judgements]) & ~is_unrelated
    notes = np.full(len(judgements), "", object)
    notes[is_unrelated] = _describe_rival_stems(model, policy, batch, np.flatnonzero(is_unrelated))
    if model.donor_classifier and is_other.any():
        rows = np.flatnonzero(is_other)
        guesser = OriginGuesser(model, model.donor_classifier, policy, batch, rows)
        notes[is_other] = _describe_other_origins(guesser, policy, has_etymon[is_other])
    else:
        notes[is_other] = ""
    return list(notes)


def _describe_other_origins(
    guesser: OriginGuesser, policy: InheritancePolicy, has_etymon: np.ndarray
) -> list[str]:
    """Return a note per row. A sister's reflex of the etymon is preferred as the source word."""
    probabilities = guesser.predict_origins(guesser.batch, has_etymon)
    origins = guesser.get_best_origins(probabilities)
    reflexes = _find_sister_reflexes(guesser, policy, origins, has_etymon)
    has_reflex = np.array(list(map(bool, reflexes)))
    common_words = guesser.find_source_words(np.where(has_reflex, "", origins))
    sources = [reflex or word for reflex, word in zip(reflexes, common_words, strict=True)]
    return guesser.format_notes(probabilities, sources)


def _find_sister_reflexes(
    guesser: OriginGuesser, policy: InheritancePolicy, origins: np.ndarray, has_etymon: np.ndarray
) -> list[str]:
    """Return per row the most similar reflex of its etymon in a language of its origin, or ""."""
    model = guesser.model
    batch = guesser.batch
    sources = [""] * len(origins)
    if not has_etymon.any():
        return sources
    best_similarities = np.zeros(len(origins))
    for sister_id in guesser.classifier.reflex_similarity.sisters:
        reflex_indices, all_similarities = find_closest_reflex(batch, sister_id)
        similarities = all_similarities[guesser.row_indices]
        is_eligible = has_etymon & (origins == get_donor_group(model.profile, sister_id))
        is_better = (similarities >= policy.min_reflex_similarity) & (
            similarities > best_similarities
        )
        for row in np.flatnonzero(is_eligible & is_better).tolist():
            batch_row = guesser.row_indices[row]
            citations = model.lexicon.citation_indexes[batch.pairs[batch_row].language2]
            citation_index = batch.reflexes.citation_indices[reflex_indices[batch_row]]
            sources[row] = citations.format_citation(citation_index)
            best_similarities[row] = similarities[row]
    return sources


def _describe_rival_stems(
    model: PairModel, policy: InheritancePolicy, batch: PairBatch, row_indices: np.ndarray
) -> list[str]:
    """Return a note for each row whose word is much closer to another stem than to its etymon."""
    head = model.heads.get(RELATEDNESS_HEAD)
    features = head.pipeline.features if isinstance(head, Head) else []
    search = next((feature for feature in features if isinstance(feature, EtymonSearch)), None)
    if not search or not len(row_indices):
        return [""] * len(row_indices)
    matches = search.search_stems(batch)
    is_similar = matches.best_similarity >= policy.min_rival_stem_similarity
    is_rival = is_similar & (matches.margin >= policy.min_rival_stem_margin)
    stems = search.embeddings[0].stems
    return [
        f"the stem {stems[matches.stem_indices[row]]}- fits better" if is_rival[row] else ""
        for row in row_indices.tolist()
    ]
