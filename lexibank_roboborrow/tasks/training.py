"""`train`: from a labelled table to a model."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import RoboborrowError
from ..io.tables import TableLike
from ..memory import disable_gc
from ..models.methods import DEFAULT_METHOD, Method
from ..models.pair_model import Model
from ..models.storage import save_pretrained_model
from ..sources.dataset_directory import BUNDLE_DIRECTORY, DatasetDirectory
from ..type_aliases import PathLike
from ..workers import map_parallel
from .base import TrainingScope
from .labelled_data import LabelledData, load_labelled_data
from .registry import TASKS, get_task


def train(
    task: str,
    table: TableLike | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    *,
    architecture: str | None = None,
    donors: Iterable[PathLike] = (),
    encoding: str | None = None,
    language: str | None = None,
    native: str | None = None,
) -> Model:
    """Return a model trained on labelled rows, etymologies or a wordlist with loan flags.

    Without `table`, the dictionary of the active dataset directory is used. `language` is that of
    a table without such a column. For inheritance, `architecture` is `lexicon` or `wordlist`. For
    origin, `donors` are files with further candidate sources, and `native` is the label of native
    words.
    """
    training_method = build_trainable_method(task, method, seed, architecture)
    data = load_labelled_data(get_task(task), table, donors, encoding, language, native)
    return fit_full_model(data, training_method)


def build_trainable_method(
    task_name: str, method_name: str, seed: int, architecture: str | None
) -> Method:
    """Return the method, unless it is a baseline, whose models cannot be stored."""
    method = get_task(task_name).build_method(method_name, seed, architecture)
    if method.is_baseline:
        raise RoboborrowError(f"{method_name} is a paper's method, for evaluate and reproduce.")
    return method


@disable_gc()
def fit_full_model(data: LabelledData, method: Method) -> Model:
    """Return a model with all its components, fitted to the trainable rows of `data`."""
    trainer = data.task.trainer
    parsed = data.parse_rows()
    examples = parsed.examples[parsed.is_trainable]
    auxiliary = trainer.build_auxiliary_examples(
        examples, data.corpus, method.seed, TrainingScope.FULL
    )
    combined = trainer.build_examples(
        examples.cases + auxiliary.cases, examples.labels + auxiliary.labels
    )
    model = trainer.fit_model(method, combined, data.corpus, TrainingScope.FULL)
    full_model: Model = trainer.finalize_model(model, examples, data.corpus)
    return full_model


def retrain_shipped_models(task_names: Sequence[str] = ()) -> list[Path]:
    """Replace the shipped models of these tasks, by default of all, and return their paths."""
    tasks = [get_task(name) for name in dict.fromkeys(task_names or TASKS)]
    directory = DatasetDirectory.get_active()
    if not directory.is_installed or directory.path == BUNDLE_DIRECTORY:
        raise RoboborrowError(
            "The shipped models are retrained in a checkout installed with pip install -e. "
            "Elsewhere, use `roboborrow train` and pass its file to --model."
        )
    paths = [
        save_pretrained_model(train(task.name)) for task in tasks if task.trainer.uses_all_cores
    ]
    single_core_tasks = [task.name for task in tasks if not task.trainer.uses_all_cores]
    models = list(map_parallel(train, single_core_tasks, "Training"))
    return paths + [save_pretrained_model(model) for model in models]
