"""An inverted-file index for approximate nearest-neighbour search in the candidate lexicon."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from ...lexicon.candidate_lexicon import NO_INDEX, CandidateLexicon
from .embedding_bag import EmbeddingBag, round_to_int8
from .search_embedding import DIMENSION_COUNT, extract_search_ngrams, normalize_rows

#: The mean number of words in a cluster.
CLUSTER_SIZE = 200
KMEANS_ITERATION_COUNT = 6
#: An assignment step of k-means has one chunk of vectors for this many clusters, to limit memory.
KMEANS_CLUSTERS_PER_CHUNK = 20
#: The factor from a unit-length centroid to its stored int8 values.
CENTROID_SCALE = 250
#: The number of words embedded at once while the index is built.
EMBEDDING_CHUNK_SIZE = 20_000
#: The number of clusters embedded at once when they are loaded.
LOAD_BATCH_SIZE = 50
#: Similarities are rounded, so that their order does not depend on the size of the query batch.
SIMILARITY_DECIMALS = 3
#: The lower bound of a cosine similarity, which is used as padding.
MIN_SIMILARITY = -1


class NearestWords(NamedTuple):
    """Search results of shape (n_queries, n_results), the most similar first."""

    #: Lexicon indices, padded with `NO_INDEX`.
    word_indices: np.ndarray
    #: Cosine similarities, padded with `MIN_SIMILARITY`.
    similarities: np.ndarray


@dataclasses.dataclass
class VectorIndex:
    """Compares a query only with the words of the clusters whose centroids are nearest to it.

    The lexicon's languages are grouped into partitions, each of which is clustered separately.
    The words' vectors are not stored: those of a cluster are computed when it is first probed.
    """

    lexicon: CandidateLexicon
    embedding_bag: EmbeddingBag
    #: For each language of the lexicon, the tag of its words' n-grams.
    language_tags: list[str]
    #: For each language of the lexicon, its partition; `NO_INDEX` if it is not searched.
    language_partitions: np.ndarray
    #: For each word, the index of its cluster within its partition.
    word_clusters: np.ndarray
    #: int8 of shape (n_clusters, n_dimensions).
    centroids: np.ndarray
    #: The partition of each cluster, in ascending order.
    cluster_partitions: np.ndarray

    @classmethod
    def from_lexicon(
        cls,
        lexicon: CandidateLexicon,
        embedding_bag: EmbeddingBag,
        language_tags: list[str],
        language_partitions: np.ndarray,
        seed: int,
    ) -> VectorIndex:
        """Return an index of `lexicon`, with each partition clustered by k-means."""
        index = cls(
            lexicon,
            embedding_bag,
            language_tags,
            language_partitions,
            word_clusters=np.zeros(len(lexicon), np.uint16),
            centroids=np.zeros((0, DIMENSION_COUNT)),
            cluster_partitions=np.zeros(0, int),
        )
        centroid_blocks = [index.centroids]
        cluster_partitions = []
        for partition in np.unique(language_partitions[language_partitions != NO_INDEX]).tolist():
            word_indices = np.flatnonzero(
                index._repeat_per_word(index.language_partitions == partition)
            )
            chunk_count = math.ceil(len(word_indices) / EMBEDDING_CHUNK_SIZE)
            chunks = np.array_split(word_indices, chunk_count)
            vectors = np.vstack([index.embed_lexicon_words(chunk) for chunk in chunks])
            assignments, centroids = _fit_spherical_kmeans(vectors, seed)
            index.word_clusters[word_indices] = assignments
            centroid_blocks.append(centroids)
            cluster_partitions += [partition] * len(centroids)
        return dataclasses.replace(
            index,
            centroids=round_to_int8(np.vstack(centroid_blocks) * CENTROID_SCALE),
            cluster_partitions=np.array(cluster_partitions, int),
        )

    def embed_queries(self, words: Sequence[str], language_ids: Sequence[str]) -> np.ndarray:
        """Return the unit vectors of query words, of shape (n_words, n_dimensions)."""
        return self._embed_words(words, language_ids, is_query=True)

    def embed_candidates(
        self, search_keys: Sequence[str], language_indices: np.ndarray
    ) -> np.ndarray:
        """Return the unit vectors of candidates, given indices into the lexicon's languages."""
        tags = np.array(self.language_tags)[language_indices].tolist()
        return self._embed_words(search_keys, tags, is_query=False)

    def embed_lexicon_words(self, word_indices: np.ndarray) -> np.ndarray:
        """Return the unit vectors of the lexicon's words at `word_indices`."""
        search_keys = self.lexicon.get_search_keys(word_indices)
        return self.embed_candidates(search_keys, self.lexicon.get_language_indices(word_indices))

    def _embed_words(
        self, words: Sequence[str], tags: Sequence[str], *, is_query: bool
    ) -> np.ndarray:
        if not words:
            return np.zeros((0, DIMENSION_COUNT), np.float32)
        ngrams = extract_search_ngrams(words, tags, is_query)
        return normalize_rows(self.embedding_bag.embed_ngrams(ngrams))

    def _repeat_per_word(self, values_by_language: np.ndarray) -> np.ndarray:
        """Return the value of each word's language, of shape (n_words,)."""
        return np.repeat(values_by_language, np.diff(self.lexicon.language_offsets))

    @functools.cached_property
    def _word_indices_by_cluster(self) -> list[np.ndarray]:
        is_indexed = self._repeat_per_word(self.language_partitions != NO_INDEX)
        word_indices = np.flatnonzero(is_indexed).astype(np.int32)
        first_cluster_by_language = self.cluster_partitions.searchsorted(self.language_partitions)
        first_clusters = self._repeat_per_word(first_cluster_by_language.astype(np.uint16))
        clusters = (first_clusters + self.word_clusters)[word_indices]
        cluster_ends = np.bincount(clusters, minlength=len(self.centroids)).cumsum()
        # For 16-bit integers, NumPy's stable sort is a radix sort.
        order = np.argsort(clusters, kind="stable")
        return np.split(word_indices[order], cluster_ends[:-1])

    @functools.cached_property
    def _vectors_by_cluster(self) -> dict[int, np.ndarray]:
        return {}

    def load_clusters(self, clusters: Iterable[int] | None = None) -> None:
        """Compute and cache the vectors of the words in `clusters`; by default, in all."""
        if clusters is None:
            clusters = range(len(self.centroids))
        uncached = [cluster for cluster in clusters if cluster not in self._vectors_by_cluster]
        for batch in itertools.batched(uncached, LOAD_BATCH_SIZE, strict=False):
            members = [self._word_indices_by_cluster[cluster] for cluster in batch]
            vectors = self.embed_lexicon_words(np.concatenate(members))
            cluster_ends = np.cumsum([len(word_indices) for word_indices in members])
            vectors_per_cluster = np.split(vectors, cluster_ends[:-1])
            self._vectors_by_cluster.update(zip(batch, vectors_per_cluster, strict=True))

    def find_nearest_words(
        self,
        query_vectors: np.ndarray,
        language_mask: np.ndarray,
        probe_count: int,
        words_per_cluster: int,
    ) -> NearestWords:
        """Return the `words_per_cluster` nearest words in each of `probe_count` clusters.

        `language_mask` of shape (n_queries, n_lexicon_languages) selects the languages to search.
        """
        probes = self._select_probes(query_vectors, language_mask, probe_count)
        word_indices, similarities = self._scan_clusters(query_vectors, probes, words_per_cluster)
        similarities = similarities.round(SIMILARITY_DECIMALS)
        order = np.lexsort((word_indices, -similarities), axis=1)
        return NearestWords(
            np.take_along_axis(word_indices, order, axis=1),
            np.take_along_axis(similarities, order, axis=1),
        )

    def _select_probes(
        self, query_vectors: np.ndarray, language_mask: np.ndarray, probe_count: int
    ) -> np.ndarray:
        """Return the nearest clusters, of shape (n_queries, n_probes), padded with `NO_INDEX`."""
        partition_count = self.language_partitions.max(initial=NO_INDEX) + 1
        # The additional last column receives the languages whose partition is NO_INDEX.
        partition_mask = np.zeros((len(query_vectors), partition_count + 1), bool)
        partition_mask[:, self.language_partitions] = language_mask
        cluster_mask = partition_mask[:, self.cluster_partitions]
        clusters = np.flatnonzero(cluster_mask.any(axis=0))
        probe_count = min(probe_count, len(clusters))
        if probe_count == 0:
            return np.zeros((len(query_vectors), 0), int)
        similarities = query_vectors @ self.centroids[clusters].T.astype(np.float32)
        similarities = np.where(cluster_mask[:, clusters], similarities, -np.inf)
        nearest = np.argpartition(-similarities, probe_count - 1, axis=1)[:, :probe_count]
        is_allowed = np.isfinite(np.take_along_axis(similarities, nearest, axis=1))
        probes: np.ndarray = np.where(is_allowed, clusters[nearest], NO_INDEX)
        return probes

    def _scan_clusters(
        self, query_vectors: np.ndarray, probes: np.ndarray, words_per_cluster: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and similarities of the nearest words in each probe, unsorted.

        Both have the shape (n_queries, n_probes * words_per_cluster).
        """
        query_count, probe_count = probes.shape
        flat_probes = probes.ravel()
        word_indices = np.full((flat_probes.size, words_per_cluster), NO_INDEX, np.int32)
        similarities = np.full(word_indices.shape, MIN_SIMILARITY, np.float32)

        # Group the probes by cluster, so that each cluster needs one matrix product.
        order = np.argsort(flat_probes, kind="stable")
        clusters, group_starts = np.unique(flat_probes[order], return_index=True)
        probe_groups = np.split(order, group_starts[1:])
        self.load_clusters(clusters[clusters != NO_INDEX].tolist())
        for cluster, probe_indices in zip(clusters.tolist(), probe_groups, strict=False):
            if cluster == NO_INDEX:
                continue
            members = self._word_indices_by_cluster[cluster]
            member_vectors = self._vectors_by_cluster[cluster]
            member_similarities = query_vectors[probe_indices // probe_count] @ member_vectors.T
            rows = np.arange(len(probe_indices))
            for rank in range(min(words_per_cluster, len(members))):
                best_columns = member_similarities.argmax(axis=1)
                word_indices[probe_indices, rank] = members[best_columns]
                similarities[probe_indices, rank] = member_similarities[rows, best_columns]
                member_similarities[rows, best_columns] = -np.inf

        shape = (query_count, probe_count * words_per_cluster)
        return word_indices.reshape(shape), similarities.reshape(shape)


def _fit_spherical_kmeans(vectors: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the cluster index of each unit vector, and the unit-length centroids."""
    vector_count = len(vectors)
    cluster_count = math.ceil(vector_count / CLUSTER_SIZE)
    centroids = vectors[np.random.default_rng(seed).permutation(vector_count)[:cluster_count]]
    chunks = np.array_split(vectors, cluster_count // KMEANS_CLUSTERS_PER_CHUNK + 1)
    for _ in range(KMEANS_ITERATION_COUNT):
        assignments = np.concatenate([(chunk @ centroids.T).argmax(axis=1) for chunk in chunks])
        membership = sparse.csr_matrix(
            (np.ones(vector_count, np.float32), (assignments, np.arange(vector_count))),
            shape=(cluster_count, vector_count),
        )
        centroids = normalize_rows(membership @ vectors)
    return assignments, centroids
