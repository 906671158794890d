"""Training of the heads of a pair model."""

import abc
import collections
import dataclasses
import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...errors import RoboborrowError
from ...features.distances import compute_edit_distances
from ...lexicon.corpus import Corpus
from ...lexicon.lexicon import Lexicon
from ...models.head_config import ALL_EVIDENCE
from ...models.methods import OWN_METHODS, Method
from ...models.pair_model import PairModel
from ...models.provenance import Provenance
from ...progress import create_progress_bar
from ...text.alignment import Pair, Word, align_words, remove_gaps
from ...text.phonemes import get_espeak_version
from ..base import Examples, TrainingScope, sample_indices
from ..protocols import Trainer
from .decision import RELATEDNESS_HEAD, PairPolicy
from .prediction import PairPredictor
lazy from ...models.estimators import PairClassifier
lazy from ...models.grouping import group_related_pairs
lazy from ...models.hard_negatives import find_hard_negatives

#: A head requires this many examples of each class.
MIN_CLASS_SIZE = 5
#: The relatedness head requires this many related pairs, and is trained on at most so many.
MIN_RELATED_PAIR_COUNT = 200
MAX_RELATED_PAIR_COUNT = 30_000
#: The sampling weight of a related pair is its edit distance plus this.
MIN_RELATED_PAIR_WEIGHT = 0.03

type LabelledPairs = Examples[Pair, str]
type BinaryExamples = Examples[Pair, bool]
#: The name of a head, its unfitted estimator, and its examples.
type HeadTrainingSet = tuple[str, PairClassifier, BinaryExamples]


class PairTrainer(Trainer[PairModel, Pair, str]):
    """Fits one estimator per head, and assembles the model."""

    def __init__(self, task_name: str, predictor: PairPredictor, policy: PairPolicy) -> None:
        self.task_name = task_name
        self.predictor = predictor
        self.policy = policy

    @abc.abstractmethod
    def iter_training_sets(
        self, method: Method, examples: LabelledPairs, lexicon: Lexicon, scope: TrainingScope
    ) -> Iterator[HeadTrainingSet]:
        """Yield the heads of `scope` for which there are enough `examples`."""

    def collect_ancestors(self, examples: LabelledPairs) -> dict[str, str]:
        """Return the value of `PairModel.ancestors`."""
        return {}

    def build_examples(self, cases: Sequence[Pair], labels: Sequence[str]) -> LabelledPairs:
        groups = group_related_pairs(cases) if cases else np.zeros(0, int)
        return Examples(list(cases), list(labels), groups)

    def preload_corpus(self, method: Method, examples: LabelledPairs, corpus: Corpus) -> None:
        language_ids = {pair.language1 for pair in examples.cases}
        language_ids |= {pair.language2 for pair in examples.cases}
        _ = _select_lexicon(method, language_ids, corpus).checksum

    def fit_model(
        self, method: Method, examples: LabelledPairs, corpus: Corpus, scope: TrainingScope
    ) -> PairModel:
        examples = _sort_examples(examples)
        profile = corpus.profile
        sides = [side for pair in examples.cases for side in self.predictor.list_judged_sides(pair)]
        letters = _collect_letters(sides)
        lexicon = _select_lexicon(method, letters, corpus)

        heads = {}
        reads_sounds = False
        training_sets = self.iter_training_sets(method, examples, lexicon, scope)
        for name, estimator, head_examples in create_progress_bar(training_sets, "Training"):
            estimator.fit(head_examples.cases, head_examples.labels, head_examples.groups)
            heads[name] = estimator.get_scorer()
            reads_sounds |= estimator.uses_segments

        languages = [profile.get_language(language_id) for language_id in letters]
        uses_espeak = any(language.voice for language in languages)
        provenance = Provenance.from_inputs(
            method.name,
            method.seed,
            len(examples),
            get_espeak_version() if uses_espeak else "",
            _hash_examples(examples),
            lexicon.checksum,
        )
        segmented_languages = {
            side.language1 for side in sides if reads_sounds and remove_gaps(side.sounds[0])
        }
        ancestor_ids = {language.ancestor for language in languages}
        return PairModel(
            task=self.task_name,
            provenance=provenance,
            lexicon=lexicon.select_languages({*letters, *ancestor_ids}),
            letters=letters,
            segmented_languages=sorted(segmented_languages),
            ancestors=self.collect_ancestors(examples),
            heads=heads,
            thresholds=dataclasses.asdict(self.policy),
        )


def binarize_labels(
    examples: LabelledPairs, positive: Iterable[str], negative: Iterable[str]
) -> BinaryExamples:
    """Return the examples with a `positive` or `negative` label, relabelled as True or False."""
    class_by_label = dict.fromkeys(negative, False) | dict.fromkeys(positive, True)
    selected = examples[np.array([label in class_by_label for label in examples.labels], bool)]
    classes = [class_by_label[label] for label in selected.labels]
    return Examples(selected.cases, classes, selected.groups)


def has_enough_examples(examples: BinaryExamples) -> bool:
    """Return whether each class has at least `MIN_CLASS_SIZE` examples."""
    positive_count = sum(examples.labels)
    return min(positive_count, len(examples) - positive_count) >= MIN_CLASS_SIZE


def check_class_sizes(examples: BinaryExamples, class_description: str) -> None:
    """Raise RoboborrowError unless each class has at least `MIN_CLASS_SIZE` examples."""
    if not has_enough_examples(examples):
        raise RoboborrowError(
            f"Training needs at least {MIN_CLASS_SIZE} examples of {class_description}."
        )


def iter_relatedness_set[LabelT](
    related: Examples[Pair, LabelT], estimator: PairClassifier, lexicon: Lexicon, seed: int
) -> Iterator[HeadTrainingSet]:
    """Yield the relatedness head, if there are enough `related` pairs.

    Each negative example pairs a first word with a similar but unrelated second word.
    """
    if len(related) < MIN_RELATED_PAIR_COUNT:
        return
    # Pairs with similar spellings are uninformative, so they are sampled less often.
    distances = compute_edit_distances(
        [pair.word1[: len(pair.word2)] for pair in related.cases],
        [pair.word2 for pair in related.cases],
    )
    weights = distances + MIN_RELATED_PAIR_WEIGHT
    positives = related[sample_indices(len(related), MAX_RELATED_PAIR_COUNT, seed, weights)]
    index_pairs = find_hard_negatives(positives.cases, positives.groups, seed)
    negatives = []
    for first_index, second_index in index_pairs:
        first = positives.cases[first_index]
        second = positives.cases[second_index]
        first_word = Word(first.language1, first.word1, remove_gaps(first.sounds[0]))
        second_word = Word(second.language2, second.word2, remove_gaps(second.sounds[1]))
        negatives.append((first_word, second_word))
    negative_groups = positives.groups[[first_index for first_index, _ in index_pairs]]
    examples = Examples(
        positives.cases + align_words(lexicon.profile, negatives),
        [True] * len(positives) + [False] * len(negatives),
        np.hstack([positives.groups, negative_groups]),
    )
    if has_enough_examples(examples):
        yield RELATEDNESS_HEAD, estimator, examples


def _sort_examples(examples: LabelledPairs) -> LabelledPairs:
    """Return `examples` in an order that does not depend on the order of the table's rows."""
    keys = [(pair.key, label) for pair, label in zip(examples.cases, examples.labels, strict=True)]
    return examples[np.array(sorted(range(len(keys)), key=keys.__getitem__), int)]


def _collect_letters(pairs: Iterable[Pair]) -> dict[str, str]:
    """Return, by language ID, the sorted letters of the first words."""
    letters: dict[str, set[str]] = collections.defaultdict(set)
    for pair in pairs:
        letters[pair.language1].update(pair.word1)
    return {language_id: "".join(sorted(letters[language_id])) for language_id in sorted(letters)}


def _hash_examples(examples: LabelledPairs) -> bytes:
    digest = hashlib.sha256()
    for pair, label in zip(examples.cases, examples.labels, strict=True):
        digest.update(f"{pair} {label}\n".encode())
    return digest.digest()


def _select_lexicon(method: Method, language_ids: Iterable[str], corpus: Corpus) -> Lexicon:
    """Return the corpus's lexicon if it is read and covers a language, else an empty one."""
    evidence = OWN_METHODS.get(method.name, ALL_EVIDENCE)
    reads_lexicon = not method.is_baseline and evidence == ALL_EVIDENCE
    is_covered = any(language_id in corpus.profile.languages for language_id in language_ids)
    return corpus.lexicon if reads_lexicon and is_covered else Lexicon(corpus.profile)
