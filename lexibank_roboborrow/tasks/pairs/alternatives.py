"""Notes that name another origin for a word, when the premise of a pair task is in doubt."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from ...features.batch import PairBatch
from ...features.phonetic_similarity import SAME_WORD_SIMILARITY
from ...lexicon.citation_index import EMPTY_CITATION_INDEX
from ...lexicon.corpus import Corpus
from ...lexicon.frequencies import load_common_words, select_frequency_list
from ...lexicon.phonetic_index import PhoneticKeys
from ...models.donor_classifier import DonorClassifier
from ...models.origin.labels import OTHER
from ...models.pair_model import PairModel
from ...sources.records import FORMED
from ...text.alignment import Pair, align_sequences
from ...text.normalization import escape_for_alignment
from ..base import sample_indices
from ..origin.labels import describe_donor, get_stated_origin
from .auxiliary_examples import iter_other_origins
from .decision import PairPolicy

#: An origin with fewer training words counts as `other`.
MIN_WORDS_PER_ORIGIN = 20
#: The most training words for one origin and recipient language.
MAX_WORDS_PER_GROUP = 2500
MIN_ORIGIN_COUNT = 3
#: A source word is searched among this many neighbours on each side in the phonetic index.
NEIGHBOR_COUNT = 2
#: A tenfold frequency compensates for 1/10 of phonetic similarity.
FREQUENCY_DIVISOR = 10


def add_donor_classifier(model: PairModel, corpus: Corpus) -> PairModel:
    """Return `model` with a classifier of its words' origins, if `corpus` has enough data."""
    profile = corpus.profile
    seed = model.provenance.seed
    pairs_by_group = collections.defaultdict(list)
    origin_counts: collections.Counter[str] = collections.Counter()
    for statement, stem in iter_other_origins(corpus.dictionary_with_formations, model.letters):
        language_id, word = statement.word
        origin = get_stated_origin(profile, statement)
        ancestor_id = profile.get_language(language_id).ancestor
        letters = align_sequences(escape_for_alignment(word), "")
        for etymon in dict.fromkeys(["", stem]):
            pair = Pair(language_id, word, ancestor_id, etymon, letters, ((), ()))
            pairs_by_group[origin, language_id].append(pair)
            origin_counts[origin] += 1

    pairs: list[Pair] = []
    origins: list[str] = []
    for (origin, _), group in sorted(pairs_by_group.items()):
        indices = sample_indices(len(group), MAX_WORDS_PER_GROUP, seed)
        pairs += [group[index] for index in indices]
        label = origin if origin_counts[origin] >= MIN_WORDS_PER_ORIGIN else OTHER
        origins += [label] * len(indices)
    if len(set(origins)) < MIN_ORIGIN_COUNT:
        return model
    return dataclasses.replace(
        model,
        donor_classifier=DonorClassifier.fit(model.lexicon, pairs, origins, seed),
        provenance=model.provenance.extend_checksum([pair.key for pair in pairs], tuple(origins)),
    )


@dataclasses.dataclass(frozen=True)
class OriginGuesser:
    """Guesses the origins of some rows of a batch. No probability of a verdict depends on it."""

    model: PairModel
    classifier: DonorClassifier
    policy: PairPolicy
    batch: PairBatch
    #: Of shape (n_rows,): the indices in `batch` of the rows.
    row_indices: np.ndarray

    def predict_origins(self, side: PairBatch, has_etymon: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (n_rows, n_origins) for the first words of `side`.

        `has_etymon`, of shape (n_rows,), says whether the second word is a remote etymon. A word's
        own language gets 0, so a row may sum to less than 1.
        """
        profile = self.model.profile
        language_ids, inverse = np.unique(side.languages[self.row_indices], return_inverse=True)
        names = [profile.get_name(profile.get_lineage_id(id_)) for id_ in language_ids.tolist()]
        is_possible = np.array(names)[:, None] != np.array(self.classifier.origins)
        probabilities = self.classifier.predict_proba(side, self.row_indices, has_etymon)
        probabilities *= is_possible[inverse]
        return probabilities

    def find_source_words(self, origins: np.ndarray) -> list[str]:
        """Return per row a similar common word of its origin, such as `French hôtel`, or "".

        `origins` has the shape (n_rows,). A row with an empty origin is skipped.
        """
        sources = [""] * len(origins)
        names = self.classifier.foreign_similarity.get_language_names(self.model.profile)
        for language_code, name in names.items():
            rows = np.flatnonzero(origins == name)
            keys = self.batch.phonetic_keys.select_rows(self.row_indices[rows])
            words = self._iter_similar_words(language_code, keys)
            for row, word in zip(rows.tolist(), words, strict=True):
                sources[row] = word and f"{name} {word}"
        return sources

    def get_best_origins(self, scores: np.ndarray) -> np.ndarray:
        """Return the name of each row's best origin, from `scores` of shape (n_rows, n_origins)."""
        origins: np.ndarray = np.array(self.classifier.origins)[scores.argmax(1)]
        return origins

    def format_notes(self, scores: np.ndarray, sources: Sequence[str]) -> list[str]:
        """Return a note per row, such as `likely borrowed from French hôtel`."""
        origins = self.classifier.origins
        top_indices = np.argsort(-scores, axis=1, kind="stable")[:, :2].tolist()
        is_clear = scores.max(1) >= self.policy.min_named_origin_share * scores.sum(1)
        notes = []
        for (best, runner_up), clear, source in zip(top_indices, is_clear, sources, strict=True):
            if clear:
                notes.append(f"likely {_describe_origin(origins[best], source)}")
                continue
            first = _describe_origin(origins[best])
            shared_verb = first.split()[0] + " "
            second = _describe_origin(origins[runner_up]).removeprefix(shared_verb)
            notes.append(f"perhaps {first}, or {second}")
        return notes

    def _iter_similar_words(self, language_code: str, keys: PhoneticKeys) -> Iterator[str]:
        """Yield for each key the best similar word of wordfreq's list, or an empty string.

        Those lists contain many foreign words, so a word that an entry cites is preferred.
        """
        list_name = select_frequency_list(language_code, self.model.profile.keeps_vowel_signs)
        common_words = load_common_words(list_name)
        citations = self.model.lexicon.citation_indexes.get(language_code, EMPTY_CITATION_INDEX)
        indices, similarities = common_words.phonetic_index.find_neighbors(keys, NEIGHBOR_COUNT)
        rates = np.append(common_words.frequencies_per_million, 1)[indices]
        scores = similarities + np.log10(rates) / FREQUENCY_DIVISOR
        for neighbors in np.stack([scores, indices, similarities], axis=-1).tolist():
            words = [
                common_words.words[int(index)]
                for _, index, similarity in sorted(neighbors, reverse=True)
                if similarity >= SAME_WORD_SIMILARITY
            ]
            cited_words = [word for word in words if word in citations.word_indices]
            yield next(iter(cited_words or words), "")


def _describe_origin(origin: str, source: str = "") -> str:
    if origin == FORMED:
        return "formed within the language"
    return f"borrowed from {source or describe_donor(origin)}"
