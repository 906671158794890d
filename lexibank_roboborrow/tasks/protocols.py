"""The components of a task. The commands depend on these protocols, and on no particular task.

The type parameters are those of `Task`. Methods with a body are optional.
"""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

from ..explanation.explanation import Explanation
from ..io.tables import Table
from ..lexicon.corpus import Corpus
from ..models.methods import DEFAULT_METHOD, Method
from ..sources.dictionary import Dictionary, WordKey
from ..sources.lookup import DictionaryLookup
from ..sources.records import Etymology
from ..text.alignment import Pair
from ..text.profile import Profile
from .base import Examples, LabelDoubt, ParseContext, ParsedTable, PredictionOptions, TrainingScope
from .metrics import Scores


class WordColumns(NamedTuple):
    """The names of the columns that hold a word and its language."""

    language: str
    word: str


class TableParser[CaseT](Protocol):
    """Converts the rows of a table to cases."""

    def list_word_columns(self, table: Table) -> list[WordColumns]:
        """Return the columns of each word of a row of `table`."""

    def parse_table(self, context: ParseContext, table: Table) -> ParsedTable[CaseT]:
        """Return a case, or the reason why there is none, for each row of `table`."""

    def list_headwords(self, case: CaseT) -> list[WordKey]:
        """Return the words of `case` whose dictionary entries contain its label."""


class Predictor[ModelT, CaseT, JudgementT](Protocol):
    """Applies a model, and the decision policy that it stores, to cases."""

    #: Worker processes are started for more rows than this.
    max_serial_rows: int = 12_000

    def judge_cases(
        self, model: ModelT, cases: Sequence[CaseT | str], options: PredictionOptions
    ) -> list[JudgementT]:
        """Return one judgement per case, each independent of the other cases."""

    def build_rejection(self, reason: str) -> JudgementT:
        """Return the judgement of a row that cannot be judged for `reason`."""

    def add_optional_outputs(
        self, model: ModelT, table: Table, judgements: list[JudgementT], options: PredictionOptions
    ) -> list[JudgementT]:
        """Return `judgements` with the outputs that `options` add, also to rejected rows."""
        return judgements

    def preload_model(self, model: ModelT) -> None:
        """Fill the caches of `model`, so that forked workers share them."""
        return None


class OutputFormatter[CaseT, JudgementT](Protocol):
    """Converts judgements to the cells of an output table."""

    def format_cells(self, case: CaseT | str, judgement: JudgementT) -> dict[str, Any]:
        """Return the cells of the schema's output columns, by column name."""

    def get_alignment(self, case: CaseT, judgement: JudgementT) -> Pair | None:
        """Return the aligned words on which `judgement` is based, if any."""

    def is_contradicted(
        self, profile: Profile, case: CaseT, judgement: JudgementT, etymologies: Sequence[Etymology]
    ) -> bool:
        """Return whether a confident verdict disagrees with all of the headwords' `etymologies`."""


class LabelReader[CaseT, LabelT](Protocol):
    """Obtains labels from a table or a dictionary. An empty string is a missing label."""

    #: Whether `normalize_labels` uses its parameter `native_label`.
    accepts_native_label: bool = False

    def get_dictionary(self, corpus: Corpus) -> Dictionary:
        """Return the statements to train on if the user gives no table."""
        return corpus.dictionary

    def build_labelled_table(
        self, dictionary: Dictionary, include_excluded: bool = False
    ) -> tuple[Table, list[str]]:
        """Return the statements as labelled rows, and for each any reason not to train on it."""

    def normalize_labels(self, profile: Profile, table: Table, native_label: str | None) -> Table:
        """Return a user's `table` with the task's own names for its labels."""
        return table

    def parse_labels(
        self, profile: Profile, table: Table, cases: Sequence[CaseT | str]
    ) -> list[LabelT]:
        """Return the label of each row of `table`."""

    def find_ancestors(self, profile: Profile, table: Table) -> dict[str, str]:
        """Return, by language ID, the ancestors that the labels of `table` imply."""
        return {}


class Trainer[ModelT, CaseT, LabelT](Protocol):
    """Fits a model to labelled cases."""

    #: The permitted values of `Method.name` and `Method.architecture`.
    methods: Sequence[str] = (DEFAULT_METHOD,)
    architectures: Sequence[str] = ()
    #: Whether one fit uses all cores, so that several must not run in parallel.
    uses_all_cores: bool = False

    def build_examples(
        self, cases: Sequence[CaseT], labels: Sequence[LabelT]
    ) -> Examples[CaseT, LabelT]:
        """Return the cases in canonical form, with the groups that must not span folds."""

    def build_auxiliary_examples(
        self, examples: Examples[CaseT, LabelT], corpus: Corpus, seed: int, scope: TrainingScope
    ) -> Examples[CaseT, LabelT]:
        """Return examples from `corpus` in which the task's premise is false."""
        return self.build_examples([], [])

    def fit_model(
        self,
        method: Method,
        examples: Examples[CaseT, LabelT],
        corpus: Corpus,
        scope: TrainingScope,
    ) -> ModelT:
        """Return a model with the components of `scope`, and with the default decision policy."""

    def finalize_model(
        self, model: ModelT, examples: Examples[CaseT, LabelT], corpus: Corpus
    ) -> ModelT:
        """Return `model` with the components that a stored model needs but no score does."""
        return model

    def preload_corpus(
        self, method: Method, examples: Examples[CaseT, LabelT], corpus: Corpus
    ) -> None:
        """Fill the caches of `corpus`, so that forked workers share them."""
        return None


class Evaluator[CaseT, LabelT, JudgementT](Protocol):
    """Compares judgements with labels."""

    #: The number of folds for a table without a column `fold` or `split`.
    fold_count: int = 5
    #: Labels that can only be scored if the premise is tested.
    premise_labels: Collection[str] = ()

    def compute_scores(
        self,
        profile: Profile,
        cases: Sequence[CaseT],
        labels: Sequence[LabelT],
        judgements: Sequence[JudgementT],
    ) -> Scores:
        """Return the task's metrics over rows that all have a label and a probability."""

    def compute_doubt(
        self, cited_words: Sequence[str], case: CaseT, label: LabelT, judgement: JudgementT
    ) -> LabelDoubt | None:
        """Return the doubt of `label`, or None if the audit omits the row.

        `cited_words` are the cells of the row's word columns.
        """

    def get_stratum(self, label: LabelT) -> str:
        """Return the part of `label` that the folds are stratified by."""
        return str(label)

    def find_disputed_rows(
        self, cases: Sequence[CaseT | str], labels: Sequence[LabelT]
    ) -> list[bool]:
        """Return for each row whether another row contradicts it."""
        return [False] * len(cases)


class CitedWord(NamedTuple):
    """An argument of `explain`, as the user typed it."""

    language: str
    word: str


@dataclasses.dataclass(frozen=True)
class ExplanationRequest[ModelT, CaseT, JudgementT]:
    """A judged case, with the input that it came from."""

    model: ModelT
    #: Whether `model` is a shipped one, so that the other shipped models may be consulted.
    is_pretrained: bool
    words: Sequence[CitedWord]
    meaning: str
    options: PredictionOptions
    lookup: DictionaryLookup
    case: CaseT
    judgement: JudgementT


class Explainer[ModelT, CaseT, JudgementT](Protocol):
    """Explains the judgement of the words that `explain` is given."""

    #: The permitted numbers of words.
    word_counts: Collection[int]
    #: Whether the task reads the column `meaning`.
    accepts_meaning: bool = False
    #: Ends the error message for a language that the model was not trained on.
    unknown_language_advice: str = ""

    def accepts_words(self, word_count: int, has_etymon: bool) -> bool:
        """Return whether the task applies if no model selects one.

        `has_etymon` says whether the last word is in an ancestral language.
        """
        return word_count in self.word_counts

    def explain_judgement(
        self, request: ExplanationRequest[ModelT, CaseT, JudgementT]
    ) -> Explanation:
        """Return the explanation. The caller fills in its `dictionary` and `model`."""
