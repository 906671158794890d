"""The paths of the benchmark tables and of the external data, and their readers."""

import csv
from pathlib import Path
from typing import Any

lazy from lexibank_roboborrow.lexicon.corpus import Corpus
lazy from lexibank_roboborrow.sources.dataset_directory import DatasetDirectory

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
REPOSITORY_DIRECTORY = BENCHMARK_DIRECTORY.parent
#: Holds the external test sets and wordlists, which are not part of the repository.
SHARED_DIRECTORY = REPOSITORY_DIRECTORY.parent / "shared"

#: The cells of a table's row, by column name.
type Row = dict[str, Any]


def read_rows(path: Path, delimiter: str = ",") -> list[Row]:
    """Return the rows of the UTF-8 table at `path`."""
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def get_benchmark_path(task_name: str) -> Path:
    """Return the path of the benchmark table for `inheritance` or `direction`."""
    return BENCHMARK_DIRECTORY / f"{task_name}.csv"


def get_wordlist_path(name: str) -> Path:
    """Return the path of the external wordlist with that file or directory `name`."""
    return SHARED_DIRECTORY / "wordlists" / name


def read_external_set(name: str) -> list[Row]:
    """Return the rows of the external test set with that `name`."""
    return read_rows(SHARED_DIRECTORY / "external" / f"{name}.csv")


def load_corpus() -> Corpus:
    """Return the corpus of the active dataset directory."""
    return Corpus.from_directory(DatasetDirectory.get_active())
