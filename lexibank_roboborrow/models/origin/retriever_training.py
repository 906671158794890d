"""Fitting the candidate retriever: its embedding, its index and its affixation rules."""

import collections
from collections.abc import Sequence

import numpy as np

from ...lexicon.candidate_lexicon import NO_INDEX
from ...sources.records import FORMED
from .base_rules import BaseRules
from .candidates import CandidateRetriever
from .embedding_bag import EmbeddingBag, NgramBuckets
from .labels import OriginLabels, get_origin_kind
from .search_embedding import extract_search_ngrams, fit_embedding
from .training_data import OriginTrainingData
from .vector_index import VectorIndex

#: The maximum number of lexicon words that are sampled as the embedding's negatives.
MAX_NEGATIVE_COUNT = 100_000
#: If no example states a source, this many lexicon words are paired with themselves.
IDENTITY_PAIR_COUNT = 2000


def fit_retriever(data: OriginTrainingData, example_indices: Sequence[int]) -> CandidateRetriever:
    """Return a retriever for the whole lexicon, fitted to the examples at `example_indices`."""
    language_tags = _assign_language_tags(data)
    _, tag_indices = np.unique(language_tags, return_inverse=True)
    is_searched = OriginLabels.is_source_role(data.labels.role_table).any(axis=0)
    language_partitions = np.where(is_searched, tag_indices, NO_INDEX)
    embedding_bag = _fit_search_embedding(data, example_indices, language_tags)
    index = VectorIndex.from_lexicon(
        data.lexicon, embedding_bag, language_tags, language_partitions, data.seed
    )
    return CandidateRetriever(data.labels, index, _fit_base_rules(data, example_indices))


def _assign_language_tags(data: OriginTrainingData) -> list[str]:
    """Return a tag for each lexicon language.

    It is the lineage ID for a language of the profile, and otherwise the origin of its loans.
    """
    tags = []
    origin_indices = data.labels.origin_by_language.tolist()
    for language_name, origin_index in zip(data.lexicon.languages, origin_indices, strict=True):
        lineage_id = data.profile.get_lineage_id(language_name)
        if lineage_id in data.profile.languages:
            tags.append(lineage_id)
        else:
            tags.append("" if origin_index == NO_INDEX else data.labels.origins[origin_index])
    return tags


def _fit_search_embedding(
    data: OriginTrainingData, example_indices: Sequence[int], language_tags: list[str]
) -> EmbeddingBag:
    """Return an embedding fitted to inherited and borrowed words, each with its first source."""
    lexicon = data.lexicon

    def extract_lexicon_ngrams(word_indices: np.ndarray) -> NgramBuckets:
        tags = np.array(language_tags)[lexicon.get_language_indices(word_indices)].tolist()
        return extract_search_ngrams(lexicon.get_search_keys(word_indices), tags, is_query=False)

    rng = np.random.default_rng(data.seed)
    negative_indices = rng.integers(len(lexicon), size=min(len(lexicon), MAX_NEGATIVE_COUNT))
    paired_indices = [
        i
        for i in example_indices
        if data.source_indices[i] and get_origin_kind(data.examples[i].origin) != FORMED
    ]
    if paired_indices:
        source_indices = np.array([data.source_indices[i][0] for i in paired_indices])
        words = [data.examples[i].word for i in paired_indices]
        language_ids = [data.examples[i].language for i in paired_indices]
    else:
        # With each word as its own source, the embedding represents similarity of spelling.
        source_indices = negative_indices[:IDENTITY_PAIR_COUNT]
        words = lexicon.get_search_keys(source_indices)
        language_ids = [""] * len(words)
    return fit_embedding(
        query_ngrams=extract_search_ngrams(words, language_ids, is_query=True),
        source_ngrams=extract_lexicon_ngrams(source_indices),
        negative_ngrams=extract_lexicon_ngrams(negative_indices),
        seed=data.seed,
    )


def _fit_base_rules(
    data: OriginTrainingData, example_indices: Sequence[int]
) -> dict[str, BaseRules]:
    """Return rules by language ID; none if `formed` is not among the origins."""
    if data.labels.find_origin_index(FORMED) == NO_INDEX:
        return {}
    words_by_language = collections.defaultdict(list)
    for example_index in example_indices:
        example = data.examples[example_index]
        is_formed = get_origin_kind(example.origin) == FORMED
        base_indices = data.source_indices[example_index] if is_formed else []
        bases = [data.lexicon.get_spelling(base_index) for base_index in base_indices]
        words_by_language[example.language].append((example.word, bases))
    return {
        language_id: BaseRules.fit(
            words_by_language[language_id], data.lexicon.get_word_indices(language_name)
        )
        for language_id, language_name in data.labels.language_names.items()
    }
