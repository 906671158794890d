"""The heads of an inheritance model, and the examples of each."""

import collections
import dataclasses
from collections.abc import Iterator

import numpy as np

from ...errors import RoboborrowError
from ...lexicon.corpus import Corpus
from ...lexicon.lexicon import Lexicon
from ...models.methods import (
    ALL_CRISTEA_METHODS,
    ARCHITECTURES,
    LEXICON_ARCHITECTURE,
    OWN_METHODS,
    WORD_ONLY_METHOD,
    WORDLIST_ARCHITECTURE,
    Method,
)
from ...models.pair_model import PairModel
from ...progress import logger
from ...sound_laws.sound_change import SoundChangeModel
from ...sources.dictionary import OUTSIDE, SISTER
from ...sources.records import BORROWED, FORMED, INHERITED
from ...text.alignment import Pair, Word, align_words, remove_gaps
from ...text.normalization import is_vowel
from ...text.profile import Profile
from ..base import Examples, TrainingScope, sample_indices
from ..pairs.alternatives import add_donor_classifier
from ..pairs.auxiliary_examples import iter_other_origins
from ..pairs.decision import MAIN_HEAD
from ..pairs.training import (
    BinaryExamples,
    HeadTrainingSet,
    LabelledPairs,
    PairTrainer,
    binarize_labels,
    check_class_sizes,
    has_enough_examples,
    iter_relatedness_set,
)
from .decision import INDIRECT_LOAN_HEAD, OTHER, OTHER_HEADS, OTHER_ORIGIN_HEAD, WORD_HEAD
lazy from ...models import classifiers

#: The most auxiliary examples per labelled example of a language, by kind: indirect loans with
#: their remote etymon and, without an etymon, loans from sisters, other loans and formations.
AUXILIARY_RATIOS = {INDIRECT_LOAN_HEAD: 0.4, SISTER: 0.4, OUTSIDE: 1.5, FORMED: 0.4}
#: Those ratios apply to at most this many labelled examples per language.
MAX_COUNTED_EXAMPLES = 8000
MIN_SYNCOPATED_STEM_LENGTH = 3


class InheritanceTrainer(PairTrainer):
    """Trains inherited against borrowed, with and without the etymon, and the premise's heads."""

    methods = (*OWN_METHODS, WORD_ONLY_METHOD, *ALL_CRISTEA_METHODS)
    architectures = ARCHITECTURES

    def collect_ancestors(self, examples: LabelledPairs) -> dict[str, str]:
        return {pair.language1: pair.language2 for pair in examples.cases}

    def build_auxiliary_examples(
        self, examples: LabelledPairs, corpus: Corpus, seed: int, scope: TrainingScope
    ) -> LabelledPairs:
        """Return words that are not directly from the ancestor, with any remote etymon."""
        example_counts = collections.Counter(pair.language1 for pair in examples.cases)
        language_ids = example_counts.keys() & set(corpus.profile.daughters)
        needs_bare_words = scope == TrainingScope.FULL or not _get_etymon_mask(examples).all()
        if needs_bare_words and language_ids:
            dictionary = corpus.dictionary_with_formations
        else:
            dictionary = corpus.dictionary
        pools = collections.defaultdict(list)
        for statement, stem in iter_other_origins(dictionary, language_ids):
            word = Word(*statement.word)
            ancestor_id = corpus.profile.get_language(word.language).ancestor
            if needs_bare_words:
                pools[word.language, statement.kind].append((word, Word(ancestor_id, "")))
            if stem:
                pools[word.language, INDIRECT_LOAN_HEAD].append((word, Word(ancestor_id, stem)))
        word_pairs = []
        for (language_id, kind), pool in sorted(pools.items()):
            example_count = min(example_counts[language_id], MAX_COUNTED_EXAMPLES)
            max_count = round(AUXILIARY_RATIOS[kind] * example_count)
            word_pairs += [pool[index] for index in sample_indices(len(pool), max_count, seed)]
        pairs = align_words(corpus.profile, word_pairs)
        return self.build_examples(pairs, [OTHER] * len(pairs))

    def fit_model(
        self, method: Method, examples: LabelledPairs, corpus: Corpus, scope: TrainingScope
    ) -> PairModel:
        architecture = method.architecture or _select_architecture(examples, corpus)
        resolved_method = dataclasses.replace(method, architecture=architecture)
        model = super().fit_model(resolved_method, examples, corpus, scope)
        if scope == TrainingScope.FULL:
            logger.info("Words without an etymon use --architecture %s.", architecture)
        if method.architecture:
            model.provenance = model.provenance.extend_checksum(architecture)
        return model

    def iter_training_sets(
        self, method: Method, examples: LabelledPairs, lexicon: Lexicon, scope: TrainingScope
    ) -> Iterator[HeadTrainingSet]:
        direct = binarize_labels(examples, [BORROWED], [INHERITED])
        check_class_sizes(direct, "inherited and of borrowed words")
        with_etymon = direct[_get_etymon_mask(direct)]
        other_and_direct = binarize_labels(examples, [OTHER], [BORROWED, INHERITED])
        is_own_method = method.name in OWN_METHODS
        tests_premise = is_own_method and scope >= TrainingScope.PREMISE
        reads_etymon = method.needs_etymon or (is_own_method and has_enough_examples(with_etymon))
        has_bare_words = scope == TrainingScope.FULL or len(with_etymon) < len(direct)

        if reads_etymon:
            if not with_etymon.cases:
                raise RoboborrowError(f"The method {method.name} needs a column of etymons.")
            estimator = method.build_estimator(classifiers.InheritanceClassifier, lexicon)
            yield MAIN_HEAD, estimator, with_etymon
        if not method.needs_etymon and (has_bare_words or not reads_etymon):
            if method.architecture == LEXICON_ARCHITECTURE:
                estimator = method.build_estimator(classifiers.WordClassifier, lexicon)
            else:
                estimator = method.build_estimator(classifiers.WordlistClassifier, lexicon)
            yield WORD_HEAD, estimator, _drop_etymons(direct)
            # An indirect loan occurs with and without its etymon, and must count once here.
            is_duplicate = np.array(other_and_direct.labels) & _get_etymon_mask(other_and_direct)
            distinct = other_and_direct[~is_duplicate]
            if tests_premise and has_enough_examples(distinct):
                estimator = method.build_estimator(classifiers.OtherOriginClassifier, lexicon)
                yield OTHER_ORIGIN_HEAD, estimator, _drop_etymons(distinct)
        if tests_premise and reads_etymon:
            estimator = method.build_estimator(classifiers.EtymonClassifier, lexicon)
            related = _add_unsyncopated_etymons(with_etymon, lexicon.profile)
            yield from iter_relatedness_set(related, estimator, lexicon, method.seed)
            indirect_and_direct = other_and_direct[_get_etymon_mask(other_and_direct)]
            if has_enough_examples(indirect_and_direct):
                estimator = method.build_estimator(classifiers.IndirectLoanClassifier, lexicon)
                augmented = _add_unsyncopated_etymons(indirect_and_direct, lexicon.profile)
                yield INDIRECT_LOAN_HEAD, estimator, augmented

    def finalize_model(
        self, model: PairModel, examples: LabelledPairs, corpus: Corpus
    ) -> PairModel:
        if model.heads.keys() & OTHER_HEADS.values():
            model = add_donor_classifier(model, corpus)
        return _add_sound_change(model, examples, corpus)


def _select_architecture(examples: LabelledPairs, corpus: Corpus) -> str:
    """Return `lexicon` if most labelled words are in the dataset's languages, else `wordlist`."""
    dataset_languages = set(corpus.directory.profile.daughters)
    is_covered = [
        pair.language1 in dataset_languages
        for pair, label in zip(examples.cases, examples.labels, strict=True)
        if label != OTHER
    ]
    return LEXICON_ARCHITECTURE if 2 * sum(is_covered) > len(is_covered) else WORDLIST_ARCHITECTURE


def _get_etymon_mask[LabelT](examples: Examples[Pair, LabelT]) -> np.ndarray:
    return np.array([bool(pair.word2) for pair in examples.cases], bool)


def _drop_etymons(examples: BinaryExamples) -> BinaryExamples:
    return dataclasses.replace(examples, cases=[pair.drop_second_word() for pair in examples.cases])


def _add_unsyncopated_etymons(examples: BinaryExamples, profile: Profile) -> BinaryExamples:
    """Return `examples`, and each with a syncopated etymon again with the full one.

    Dictionaries cite a spoken form such as `oclus`, whereas users cite `oculus`.
    """
    full_stem_by_syncopated = {}
    for stem in sorted({pair.word2 for pair in examples.cases}):
        ends_in_cvc = list(map(is_vowel, stem[-3:])) == [False, True, False]
        if ends_in_cvc and len(stem) > MIN_SYNCOPATED_STEM_LENGTH:
            full_stem_by_syncopated[stem[:-2] + stem[-1]] = stem
    is_syncopated = [pair.word2 in full_stem_by_syncopated for pair in examples.cases]
    syncopated = examples[np.array(is_syncopated, bool)]
    word_pairs = [
        (
            Word(pair.language1, pair.word1, remove_gaps(pair.sounds[0])),
            Word(pair.language2, full_stem_by_syncopated[pair.word2]),
        )
        for pair in syncopated.cases
    ]
    return Examples(
        examples.cases + align_words(profile, word_pairs),
        examples.labels + syncopated.labels,
        np.hstack([examples.groups, syncopated.groups]),
    )


def _add_sound_change(model: PairModel, examples: LabelledPairs, corpus: Corpus) -> PairModel:
    """Return `model` with the sound laws of its inherited words, if any of them has an etymon."""
    inherited = [
        (pair.language1, pair.word1, pair.language2, pair.cited)
        for pair, label in zip(examples.cases, examples.labels, strict=True)
        if label == INHERITED and pair.cited
    ]
    if not inherited:
        return model
    lemmas = corpus.select_lemmas({ancestor_id for _, _, ancestor_id, _ in inherited})
    return dataclasses.replace(
        model,
        sound_change=SoundChangeModel.fit(lemmas, inherited),
        provenance=model.provenance.extend_checksum(lemmas.lines, lemmas.long_vowels),
    )
