"""The origin model's training data: examples, their folds, and the candidate lexicon."""

import collections
import dataclasses
import zlib
from collections.abc import Sequence

import numpy as np

from ...lexicon.candidate_lexicon import NO_INDEX, CandidateLexicon, to_search_key
from ...sources.records import FORMED, INHERITED, PART_SEPARATOR, Etymology
from ...text.profile import Profile
from ..priors import LOANS_PER_INHERITED
from .labels import OriginExample, OriginLabels, get_origin_kind

# Prediction imports this module for `to_comparison_key`, and needs none of these.
lazy from ...lexicon.corpus import Corpus
lazy from ...lexicon.lexicon_builder import CandidateLexiconBuilder
lazy from ...sources.dictionary import Dictionary

FOLD_COUNT = 3
#: The sample weight of a formed word. Transparent derivatives are frequent in a dictionary, but
#: not in a linguist's wordlist.
FORMED_WEIGHT = 0.3


@dataclasses.dataclass
class OriginTrainingData:
    """The input from which every component of an origin model is fitted."""

    profile: Profile
    examples: Sequence[OriginExample]
    lexicon: CandidateLexicon
    labels: OriginLabels
    #: The fold index of each example.
    folds: np.ndarray
    #: For each example, the lexicon indices of its stated sources.
    source_indices: list[list[int]]
    seed: int

    def encode_origins(self) -> np.ndarray:
        """Return the index of each example's origin in `labels.origins`."""
        index_by_origin = {origin: index for index, origin in enumerate(self.labels.origins)}
        return np.array([index_by_origin[example.origin] for example in self.examples])


def sample_synthetic_loans(
    profile: Profile, examples: Sequence[OriginExample], seed: int
) -> list[OriginExample]:
    """Return synthetic examples for the loans from the ancestor that a small dictionary lacks.

    They are copied from the sister language in `loans_like`, until a language has
    `LOANS_PER_INHERITED` such loans for each inherited word.
    """
    synthetic_loans = []
    for language in profile.languages.values():
        language_examples = [example for example in examples if example.language == language.id]
        if not language.loans_like or not language_examples:
            continue
        ancestor_name = profile.get_name(language.ancestor)
        existing_words = {example.word for example in language_examples}
        sister_loans = [
            example
            for example in examples
            if example.language == language.loans_like
            and example.origin == ancestor_name
            and example.word not in existing_words
        ]
        origin_counts = collections.Counter(example.origin for example in language_examples)
        target_count = round(LOANS_PER_INHERITED * origin_counts[INHERITED])
        missing_count = max(target_count - origin_counts[ancestor_name], 0)
        permutation = np.random.default_rng(seed).permutation(len(sister_loans))
        for index in permutation[:missing_count].tolist():
            loan = sister_loans[index]
            synthetic_loans.append(loan._replace(language=language.id, is_synthetic=True))
    return synthetic_loans


def build_training_data(
    examples: Sequence[OriginExample], corpus: Corpus, seed: int
) -> OriginTrainingData:
    """Build the candidate lexicon from `corpus` and `examples`, and assign the examples to folds.

    The fold depends only on `seed` and on the spelling, so that homographs share a fold.
    """
    builder = _collect_lexicon_words(examples, corpus)
    lexicon = builder.build()
    examples = [_normalize_source_language(example, builder) for example in examples]
    word_hashes = [zlib.crc32(f"{seed} {example.word}".encode()) for example in examples]
    return OriginTrainingData(
        profile=corpus.profile,
        examples=examples,
        lexicon=lexicon,
        source_indices=[_find_source_indices(example, builder) for example in examples],
        labels=OriginLabels.from_examples(corpus.profile, examples, lexicon),
        folds=np.array([word_hash % FOLD_COUNT for word_hash in word_hashes]),
        seed=seed,
    )


def _collect_lexicon_words(
    examples: Sequence[OriginExample], corpus: Corpus
) -> CandidateLexiconBuilder:
    builder = CandidateLexiconBuilder(corpus.lemmas)
    builder.add_lemmas()
    builder.add_donor_words(corpus.read_donor_words())
    builder.add_attestations(corpus.read_attestations())
    etymologies = (_to_etymology(example) for example in examples if not example.is_synthetic)
    builder.add_entries(Dictionary(corpus.profile, etymologies).statements)
    # An example replaces the corpus's statements about its word, except those of a remote etymon.
    example_words = {(example.language, example.word) for example in examples}
    builder.add_entries(
        statement
        for statement in corpus.dictionary_with_formations.statements
        if statement.word not in example_words or statement.etymology.remote_etymon
    )
    builder.add_frequency_lists({example.language for example in examples})
    return builder


def _to_etymology(example: OriginExample) -> Etymology:
    kind = get_origin_kind(example.origin)
    if kind == FORMED:
        source_language = example.language
    else:
        source_language = example.source_language or example.origin
    return Etymology(
        language=example.language,
        word=example.word,
        source_language=source_language,
        source_word=PART_SEPARATOR.join(example.sources),
        relation=kind,
        source_stage=source_language,
    )


def _normalize_source_language(
    example: OriginExample, builder: CandidateLexiconBuilder
) -> OriginExample:
    """Return `example` with the name that its source language has in the lexicon."""
    if not example.source_language:
        return example
    return example._replace(source_language=builder.get_language_name(example.source_language))


def _find_source_indices(example: OriginExample, builder: CandidateLexiconBuilder) -> list[int]:
    language = example.source_language or example.language
    word_indices = (builder.find_word_index(language, word) for word in example.sources)
    return [word_index for word_index in word_indices if word_index != NO_INDEX]


def to_comparison_key(profile: Profile, language: str, word: str) -> str:
    """Return a key that is equal for two citations of the same source word in `language`.

    Words are compared in ASCII and, in an ancestor, without their inflectional ending.
    """
    lineage_id = profile.get_lineage_id(language)
    if lineage_id in profile.ancestors:
        word = profile.normalize_word(lineage_id, word)
    return profile.get_stem(lineage_id, to_search_key(word))
