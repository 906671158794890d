"""The heads of a direction model, and the examples of each."""

import collections
from collections.abc import Iterator, Sequence

import numpy as np

from ...lexicon.corpus import Corpus
from ...lexicon.lexicon import Lexicon
from ...models.methods import DINU_METHODS, OWN_METHODS, Method
from ...models.pair_model import PairModel
from ...text.alignment import Pair, Word, align_words
from ..base import TrainingScope, sample_indices
from ..pairs.alternatives import add_donor_classifier
from ..pairs.auxiliary_examples import WordKeyPair, find_cognates, find_parallel_loans
from ..pairs.decision import MAIN_HEAD
from ..pairs.training import (
    HeadTrainingSet,
    LabelledPairs,
    PairTrainer,
    binarize_labels,
    check_class_sizes,
    has_enough_examples,
    iter_relatedness_set,
)
from .decision import COGNATE, LOAN_HEAD, PARALLEL, PARALLEL_HEAD
from .labels import FIRST_LENDS, LOAN_LABELS, SECOND_LENDS
from .parsing import sort_words
lazy from ...models import classifiers

#: The heads that test the premise are trained on at most this many loans per language pair.
MAX_LOANS_PER_LANGUAGE_PAIR = 1500
#: By label, the number of auxiliary examples for each of those loans.
AUXILIARY_EXAMPLES_PER_LOAN = {COGNATE: 2, PARALLEL: 1}
#: An auxiliary pair's sampling weight is its language pair's loan count, capped, plus an offset.
MAX_WEIGHTED_LOAN_COUNT = 100
SAMPLING_WEIGHT_OFFSET = 10.0


class DirectionTrainer(PairTrainer):
    """Trains the direction of loans, and the heads that tell loans from other pairs."""

    methods = (*OWN_METHODS, *DINU_METHODS)

    def build_examples(self, cases: Sequence[Pair], labels: Sequence[str]) -> LabelledPairs:
        opposite_labels = {FIRST_LENDS: SECOND_LENDS, SECOND_LENDS: FIRST_LENDS}
        sorted_pairs = [pair.sort_by_language() for pair in cases]
        sorted_labels = [
            label if sorted_pair is pair else opposite_labels.get(label, label)
            for pair, sorted_pair, label in zip(cases, sorted_pairs, labels, strict=True)
        ]
        return super().build_examples(sorted_pairs, sorted_labels)

    def build_auxiliary_examples(
        self, examples: LabelledPairs, corpus: Corpus, seed: int, scope: TrainingScope
    ) -> LabelledPairs:
        """Return cognates and parallel loans, each unless `examples` already has some."""
        labelled_pairs = {tuple(sort_words(pair)) for pair in examples.cases}
        labelled_words = {word for pair in labelled_pairs for word in pair}
        language_ids = {language_id for language_id, _ in labelled_words}
        if not language_ids <= set(corpus.profile.daughters):
            return self.build_examples([], [])
        loan_counts = collections.Counter(
            (pair.language1, pair.language2) for pair in examples.cases
        )
        loan_count = sum(min(count, MAX_LOANS_PER_LANGUAGE_PAIR) for count in loan_counts.values())

        word_pairs = []
        labels = []
        for label, find_pairs in ((COGNATE, find_cognates), (PARALLEL, find_parallel_loans)):
            if label in examples.labels:
                continue
            pool = [
                (first, second)
                for first, second in find_pairs(corpus.dictionary)
                if {first[0], second[0]} <= language_ids and (first, second) not in labelled_pairs
            ]
            if label == COGNATE:
                pool = [pair for pair in pool if not labelled_words.issuperset(pair)]
            max_count = AUXILIARY_EXAMPLES_PER_LOAN[label] * loan_count
            for first, second in _sample_by_language_pair(pool, loan_counts, max_count, seed):
                word_pairs.append((Word(*first), Word(*second)))
                labels.append(label)
        return self.build_examples(align_words(corpus.profile, word_pairs), labels)

    def iter_training_sets(
        self, method: Method, examples: LabelledPairs, lexicon: Lexicon, scope: TrainingScope
    ) -> Iterator[HeadTrainingSet]:
        loans = binarize_labels(examples, [FIRST_LENDS], [SECOND_LENDS])
        check_class_sizes(loans, "loans in each direction")
        yield MAIN_HEAD, method.build_estimator(classifiers.DirectionClassifier, lexicon), loans
        if scope == TrainingScope.ANSWER or method.name not in OWN_METHODS:
            return

        related = _cap_loans(examples, method.seed)
        loans_and_cognates = binarize_labels(related, LOAN_LABELS, [COGNATE])
        if has_enough_examples(loans_and_cognates):
            estimator = method.build_estimator(classifiers.LoanClassifier, lexicon)
            yield LOAN_HEAD, estimator, loans_and_cognates
        parallel_and_others = binarize_labels(related, [PARALLEL], [*LOAN_LABELS, COGNATE])
        if has_enough_examples(parallel_and_others):
            estimator = method.build_estimator(classifiers.ParallelClassifier, lexicon)
            yield PARALLEL_HEAD, estimator, parallel_and_others
        estimator = method.build_estimator(classifiers.RelatednessClassifier, lexicon)
        yield from iter_relatedness_set(related, estimator, lexicon, method.seed)

    def finalize_model(
        self, model: PairModel, examples: LabelledPairs, corpus: Corpus
    ) -> PairModel:
        return add_donor_classifier(model, corpus) if PARALLEL_HEAD in model.heads else model


def _sample_by_language_pair(
    pairs: list[WordKeyPair],
    loan_counts: collections.Counter[tuple[str, str]],
    max_count: int,
    seed: int,
) -> list[WordKeyPair]:
    """Return a sample of `pairs` that favours the language pairs with many loans."""
    weights = [
        min(loan_counts[first[0], second[0]], MAX_WEIGHTED_LOAN_COUNT) + SAMPLING_WEIGHT_OFFSET
        for first, second in pairs
    ]
    return [
        pairs[index] for index in sample_indices(len(pairs), max_count, seed, np.array(weights))
    ]


def _cap_loans(examples: LabelledPairs, seed: int) -> LabelledPairs:
    """Return `examples` with a sample of each language pair's loans, so that none dominates."""
    language_pairs = np.array([f"{pair.language1} {pair.language2}" for pair in examples.cases])
    is_loan = np.isin(examples.labels, LOAN_LABELS)
    selections = [np.flatnonzero(~is_loan)]
    for language_pair in np.unique(language_pairs):
        loan_rows = np.flatnonzero((language_pairs == language_pair) & is_loan)
        sample = sample_indices(len(loan_rows), MAX_LOANS_PER_LANGUAGE_PAIR, seed)
        selections.append(loan_rows[sample])
    return examples[np.sort(np.concatenate(selections))]
