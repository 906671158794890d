"""The evaluation protocols of Dinu et al. (2024) and Cristea et al. (2021).

Each language or language pair gets one stratified split. The predictions of each experiment are
cached as soon as it finishes, so that an interrupted run can resume.
"""

import collections
import dataclasses
import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Imported eagerly: a worker limits only the thread pools that are loaded when it starts.
from sklearn.model_selection import train_test_split

from ..io.atomic import write_text
from ..models.baselines.cristea import apply_edit_rules
from ..models.baselines.per_language import MIN_CLASS_SIZE
from ..models.methods import Method
from ..progress import logger
from ..sources.records import BORROWED
from ..tasks.direction.decision import COGNATE, PARALLEL
from ..tasks.direction.labels import FIRST_LENDS
from ..tasks.labelled_data import LabelledData
from ..tasks.task import AnyTask
from ..text.alignment import Pair, Word, align_words
from ..text.profile import Profile
from ..version import __version__
from ..workers import map_parallel

#: By task, the label whose probability is reported.
POSITIVE_LABELS = {"direction": FIRST_LENDS, "inheritance": BORROWED}
#: By task, the fraction of the rows that its paper tests on.
TEST_FRACTIONS = {"direction": 0.1, "inheritance": 0.25}
#: A stratified test set needs one row of each class.
MIN_TEST_SIZE = 2
#: The number of rows of each class that a split requires.
MIN_ROWS_PER_CLASS = 2 * MIN_CLASS_SIZE
#: The number of words per class in the balanced experiment of Cristea et al.
BALANCED_CLASS_SIZE = 850
#: The number of hexadecimal digits in `ExperimentData.digest`.
_DIGEST_LENGTH = 12

# Values of `ExperimentData.variant`, as in the row labels of Cristea et al.'s Table 6.
BALANCED_VARIANT = "balanced"
DEX_VARIANT = "DEX"
EDIT_VARIANT = "edit"


@dataclasses.dataclass(eq=False)
class ExperimentData:
    """The labelled rows of one language or language pair."""

    task: AnyTask
    profile: Profile
    #: The language ID, or two joined by a hyphen.
    name: str
    pairs: list[Pair]
    #: Boolean, of shape (n_pairs,). True if the word is a loan (inheritance), or if the first word
    #: is the donor (direction).
    y_true: np.ndarray
    seed: int
    #: The data source and preprocessing, such as "DEX edit". Empty for the unmodified main table.
    variant: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} {self.variant}".strip()

    @property
    def is_splittable(self) -> bool:
        """Whether both classes have enough rows for a stratified split."""
        return bool(min(self.y_true.sum(), (~self.y_true).sum()) >= MIN_ROWS_PER_CLASS)

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the release, the seed and the data, which is the key of cached predictions."""
        consonants = self.profile.get_rows("consonants")
        content = repr((__version__, self.seed, self.pairs, self.y_true.tolist(), consonants))
        return hashlib.sha256(content.encode()).hexdigest()[:_DIGEST_LENGTH]

    @functools.cached_property
    def _split_indices(self) -> tuple[np.ndarray, np.ndarray]:
        test_size = max(round(TEST_FRACTIONS[self.task.name] * len(self.pairs)), MIN_TEST_SIZE)
        train_indices, test_indices = train_test_split(
            np.arange(len(self.pairs)),
            test_size=test_size,
            stratify=self.y_true,
            random_state=self.seed,
        )
        return train_indices, test_indices

    def get_split(self, *, test: bool) -> tuple[list[Pair], np.ndarray]:
        """Return the pairs and labels of the test set if `test`, else of the training set."""
        train_indices, test_indices = self._split_indices
        return self._select_rows(test_indices if test else train_indices)

    def balance_classes(self) -> ExperimentData:
        """Return a sample with `BALANCED_CLASS_SIZE` rows per class, or as many as both have."""
        rng = np.random.default_rng(self.seed)
        class_indices = [np.flatnonzero(self.y_true == label) for label in (False, True)]
        class_size = min(BALANCED_CLASS_SIZE, *map(len, class_indices))
        sampled_indices = [rng.permutation(indices)[:class_size] for indices in class_indices]
        pairs, y_true = self._select_rows(np.sort(np.hstack(sampled_indices)))
        return dataclasses.replace(self, pairs=pairs, y_true=y_true, variant=BALANCED_VARIANT)

    def apply_edits(self) -> ExperimentData:
        """Return a realigned copy with the edits of footnote 6 of Cristea et al."""
        edited_pairs = []
        for pair in self.pairs:
            word = apply_edit_rules(self.profile, pair.language1, pair.word1, pair.word2)
            etymon = apply_edit_rules(self.profile, pair.language2, pair.word2, pair.word2)
            edited_pairs.append((Word(pair.language1, word), Word(pair.language2, etymon)))
        return dataclasses.replace(
            self,
            pairs=align_words(self.profile, edited_pairs),
            variant=f"{self.variant} {EDIT_VARIANT}".strip(),
        )

    def _select_rows(self, indices: np.ndarray) -> tuple[list[Pair], np.ndarray]:
        return [self.pairs[index] for index in indices], self.y_true[indices]


class Experiment(NamedTuple):
    """One method, to be trained and tested on one split."""

    data: ExperimentData
    method: str


@dataclasses.dataclass
class ExperimentResult:
    """The predictions of one method on the test set of `data`."""

    data: ExperimentData
    method: str
    #: Boolean, of shape (n_test_pairs,).
    y_pred: np.ndarray

    @property
    def y_true(self) -> np.ndarray:
        """The labels of the test set, of shape (n_test_pairs,)."""
        _, y_true = self.data.get_split(test=True)
        return y_true


class _ExperimentJob(NamedTuple):
    data: ExperimentData
    method: str
    cache_path: Path


def split_by_language(
    labelled_data: LabelledData, seed: int, variant: str = ""
) -> list[ExperimentData]:
    """Return the trainable rows of a pair task by language or language pair, sorted by name."""
    task = labelled_data.task
    parsed_rows = labelled_data.parse_rows(stems=False)
    has_binary_label = ~np.isin(parsed_rows.examples.labels, (COGNATE, PARALLEL))
    examples = parsed_rows.examples[parsed_rows.is_trainable & has_binary_label]
    has_etymon = np.array([bool(pair.word2) for pair in examples.cases])
    if has_etymon.any() and not has_etymon.all():  # All methods must see the same rows.
        logger.warning(
            "Skipping %s rows of %s that have no etymon.",
            (~has_etymon).sum(),
            labelled_data.table.name,
        )
        examples = examples[has_etymon]

    indices_by_name = collections.defaultdict(list)
    for index, pair in enumerate(examples.cases):
        name = "-".join(language_id for language_id, _ in task.parser.list_headwords(pair))
        indices_by_name[name].append(index)
    datasets = []
    for name, indices in sorted(indices_by_name.items()):
        subset = examples[np.array(indices)]
        datasets.append(
            ExperimentData(
                task=task,
                profile=labelled_data.corpus.profile,
                name=name,
                pairs=subset.cases,
                y_true=np.array(subset.labels) == POSITIVE_LABELS[task.name],
                seed=seed,
                variant=variant,
            )
        )
    return datasets


def run_experiments(
    experiments: Sequence[Experiment], cache_directory: Path
) -> list[ExperimentResult]:
    """Return the result of each experiment, in order.

    An experiment is skipped if `cache_directory` has its predictions for the same data, seed and
    release.
    """
    jobs = [
        _ExperimentJob(data, method, cache_directory / f"{method}-{data.digest}.json")
        for data, method in experiments
    ]
    # Variants with identical rows share a cache path, and run only once.
    pending_jobs = {job.cache_path: job for job in jobs if not job.cache_path.exists()}
    largest_first = sorted(pending_jobs.values(), key=lambda job: -len(job.data.pairs))
    for _ in map_parallel(_run_experiment, largest_first, "Experiments"):
        pass
    return [_load_result(job) for job in jobs]


def _run_experiment(job: _ExperimentJob) -> None:
    """Fit the job's method, and write its test predictions to `job.cache_path`."""
    estimator = Method(job.method, job.data.seed).build_baseline(job.data.profile)
    train_pairs, y_train = job.data.get_split(test=False)
    test_pairs, _ = job.data.get_split(test=True)
    y_pred = estimator.fit(train_pairs, y_train).predict(test_pairs)
    write_text(job.cache_path, json.dumps(y_pred.astype(int).tolist()))


def _load_result(job: _ExperimentJob) -> ExperimentResult:
    y_pred = np.array(json.loads(job.cache_path.read_bytes()), dtype=bool)
    return ExperimentResult(job.data, job.method, y_pred)
