"""The values that all tasks exchange with the code that runs them.

A *case* is the model's input for one row. A *judgement* is its output: probabilities, a verdict
and a note. A row that cannot be judged has the reason, a string, in place of its case.
"""

import dataclasses
import enum
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import RoboborrowError
from ..languages import wiktionary
from ..models.pair_model import Model
from ..text.profile import Profile

UNCERTAIN = "uncertain"
#: Probabilities are rounded to this many decimal places.
DECIMAL_PLACES = 4

#: Column names that together suffice to read a table.
type ColumnLayout = Sequence[str]


class Judgement(Protocol):
    """The fields that the judgements of all tasks have."""

    @property
    def verdict(self) -> str: ...

    @property
    def note(self) -> str: ...

    @property
    def probability(self) -> float | None:
        """The task's main probability, or None if the row could not be judged."""


class TrainingScope(enum.IntEnum):
    """Which components of a model are trained."""

    #: Those that answer the task's question, with its premise assumed.
    ANSWER = 0
    #: Also those that test the premise.
    PREMISE = 1
    #: Also those for kinds of rows that the training table lacks, as a stored model requires.
    FULL = 2


class PredictionOptions(NamedTuple):
    """The options of `predict` and `explain`. `TableSchema.options` lists those of each task."""

    #: Replace the prior of the languages by even odds.
    even_prior: bool = False
    #: Assume that one of the two words was borrowed from the other.
    known_loan: bool = False
    #: Assume that the etymon is the word's direct source.
    known_etymon: bool = False
    #: Add the form that inheritance would have produced.
    reflex: bool = False

    def list_enabled(self) -> list[str]:
        """Return the names of the options that are true."""
        return [name for name, is_enabled in self._asdict().items() if is_enabled]


@dataclasses.dataclass(frozen=True)
class TableSchema:
    """The input and output columns of a task."""

    #: A table must have the columns of one of these.
    layouts: Sequence[ColumnLayout]
    label_column: str
    #: The columns that `predict` adds, apart from `note`, `model` and `dictionary`.
    output_columns: Sequence[str]
    #: The fields of `PredictionOptions` that the task supports.
    options: Collection[str] = ()
    #: By option, a further layout that it permits, and a further column that it adds.
    layout_by_option: Mapping[str, ColumnLayout] = frozendict()
    output_column_by_option: Mapping[str, str] = frozendict()

    def list_layouts(self, options: PredictionOptions) -> list[ColumnLayout]:
        """Return the layouts that a table may have under `options`."""
        enabled = options.list_enabled()
        extra = [layout for name, layout in self.layout_by_option.items() if name in enabled]
        return [*self.layouts, *extra]

    def list_output_columns(self, options: PredictionOptions) -> list[str]:
        """Return all the columns that `predict` adds under `options`, in order."""
        enabled = options.list_enabled()
        extra = [column for name, column in self.output_column_by_option.items() if name in enabled]
        return [*self.output_columns, *extra, "note", "model", "dictionary"]


@dataclasses.dataclass
class ParseContext:
    """The profile by which cells are parsed and, if there is a model, that model's languages."""

    profile: Profile
    #: By language ID, the ID of its ancestor in the model's training data.
    ancestors: Mapping[str, str] = frozendict()
    model_languages: Collection[str] = ()
    #: Reduce etymons to their stems, so that the citation form cannot affect the judgement.
    stems_etymons: bool = True

    @classmethod
    def from_model(cls, model: Model) -> ParseContext:
        """Return the context in which `model` was trained."""
        return cls(model.profile, model.ancestors, model.letters)

    def resolve_language(self, name: str) -> str:
        """Return the ID for `name`. A model that was trained on `Hindi` also accepts `hi`."""
        if not name:
            raise RoboborrowError("no language is given")
        language_id = self.profile.get_language(name).id
        if not self.model_languages or language_id in self.model_languages:
            return language_id
        language = wiktionary.find_language(name)
        aliases = (language.name.casefold(), language.code) if language else ()
        return next((alias for alias in aliases if alias in self.model_languages), language_id)


class ParsedTable[CaseT](NamedTuple):
    """The result of parsing a table. Each list has one element per row."""

    #: The case, or the reason why the row cannot be judged.
    cases: list[CaseT | str]
    #: A note on any part of the row's cells that the case omits.
    remarks: list[str]


@dataclasses.dataclass
class Examples[CaseT, LabelT]:
    """Cases with their labels. Indexing with a mask or with indices selects rows."""

    cases: list[CaseT]
    labels: list[LabelT]
    #: Of shape (n_cases,). Related cases share a group, and so a fold.
    groups: np.ndarray

    def __getitem__(self, selection: np.ndarray) -> Examples[CaseT, LabelT]:
        indices = np.arange(len(self.cases))[selection].tolist()
        cases = [self.cases[index] for index in indices]
        labels = [self.labels[index] for index in indices]
        return Examples(cases, labels, self.groups[indices])

    def __len__(self) -> int:
        return len(self.cases)


class LabelDoubt(NamedTuple):
    """A model's disagreement with the label of one row."""

    label: str
    #: The total probability of all other labels.
    doubt: float
    #: The most probable label, if it is another.
    suggestion: str
    #: The cells of a row for etc/corrections.csv that applies the suggestion.
    correction: tuple[str, ...]


def join_notes(*notes: str) -> str:
    """Return the non-empty `notes` as one cell."""
    return "; ".join(filter(None, notes))


def describe_ignored_forms(word: str, ignored_forms: Sequence[str]) -> str:
    """Return the note for a cell that has `ignored_forms` after `word`; empty if it has none."""
    return f"only {word} is judged, not {', '.join(ignored_forms)}" if ignored_forms else ""


def sample_indices(
    population_size: int, max_count: int, seed: int, weights: np.ndarray | float = 1
) -> np.ndarray:
    """Return at most `max_count` sorted indices, drawn without replacement by their `weights`."""
    keys = np.random.default_rng(seed).exponential(size=population_size) / weights
    return np.sort(np.argsort(keys)[:max_count])
