"""A task: a name, and the components that implement it."""

import dataclasses
from typing import Any

from ..errors import RoboborrowError
from ..models.methods import Method
from ..models.pair_model import Model
from .base import Examples, Judgement, PredictionOptions, TableSchema
from .protocols import (
    Evaluator,
    Explainer,
    LabelReader,
    OutputFormatter,
    Predictor,
    TableParser,
    Trainer,
)


@dataclasses.dataclass(frozen=True, eq=False)
class Task[ModelT: Model, CaseT, LabelT, JudgementT: Judgement]:
    """A question that a `ModelT` answers with a `JudgementT` for each `CaseT`."""

    name: str
    schema: TableSchema
    parser: TableParser[CaseT]
    predictor: Predictor[ModelT, CaseT, JudgementT]
    formatter: OutputFormatter[CaseT, JudgementT]
    label_reader: LabelReader[CaseT, LabelT]
    trainer: Trainer[ModelT, CaseT, LabelT]
    evaluator: Evaluator[CaseT, LabelT, JudgementT]
    explainer: Explainer[ModelT, CaseT, JudgementT]

    def build_method(self, name: str, seed: int, architecture: str | None = None) -> Method:
        """Return the training method with that `name`, if the task supports it."""
        if name not in self.trainer.methods:
            choices = ", ".join(self.trainer.methods)
            raise RoboborrowError(f"{self.name} has no method {name}. Choose from {choices}.")
        if architecture is not None and architecture not in self.trainer.architectures:
            if not self.trainer.architectures:
                raise RoboborrowError(f"The task {self.name} takes no --architecture.")
            choices = ", ".join(self.trainer.architectures)
            raise RoboborrowError(f"--architecture must be one of {choices}; got {architecture}.")
        return Method(name, seed, architecture)

    def extend_examples(
        self, examples: Examples[CaseT, LabelT], extra: Examples[CaseT, LabelT]
    ) -> Examples[CaseT, LabelT]:
        """Return `examples` and then `extra`, with groups of relatives that span both."""
        if not len(extra):
            return examples
        cases = examples.cases + extra.cases
        return self.trainer.build_examples(cases, examples.labels + extra.labels)

    def check_options(self, options: PredictionOptions) -> None:
        """Raise RoboborrowError if the task does not support one of the enabled `options`."""
        unsupported = [name for name in options.list_enabled() if name not in self.schema.options]
        if not unsupported:
            return
        message = f"The task {self.name} takes no {_format_option(unsupported[0])}."
        # An option that only adds a column is no substitute, and `explain` lacks it.
        alternatives = [
            _format_option(name)
            for name in self.schema.options
            if name not in self.schema.output_column_by_option
        ]
        if alternatives:
            message += f" It takes {' and '.join(alternatives)}."
        raise RoboborrowError(message)


#: A task whose type parameters are only known at run time.
type AnyTask = Task[Any, Any, Any, Any]


def _format_option(name: str) -> str:
    return "--" + name.replace("_", "-")
