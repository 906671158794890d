"""Fixtures and helpers that several test modules use."""

import contextlib
import csv
import io
import logging
import os
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from cldfbench.__main__ import main as cldfbench_main
from hypothesis import settings

import lexibank_roboborrow as rb
from lexibank_roboborrow.__main__ import main as roboborrow_main
from lexibank_roboborrow.sources.dataset_directory import DIRECTORY_VARIABLE, DatasetDirectory

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
CASES, DATA = ROOT / "tests/cases", ROOT / "tests/data"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


class CommandResult(NamedTuple):
    """The exit status, standard output and log messages of a command."""

    status: int
    stdout: str
    log: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.stdout)))


def pytest_configure(config):
    """Give each of xdist's workers one thread, or they would compete for the cores."""
    if getattr(config.option, "numprocesses", None):
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def run_cldfbench(command_line, *arguments):
    """Call cldfbench's `main` with `command_line` and further `arguments`."""
    return _run_main(cldfbench_main, ["--no-config", *shlex.split(command_line), *arguments])


def run_roboborrow(command_line, *arguments):
    """Call the console script's `main` with `command_line` and further `arguments`."""
    return _run_main(roboborrow_main, [*shlex.split(command_line), *arguments])


def _run_main(main, arguments):
    stdout = io.StringIO()
    messages = io.StringIO()
    logger = logging.Logger("test", logging.INFO)
    logger.addHandler(logging.StreamHandler(messages))
    with contextlib.redirect_stdout(stdout):
        try:
            status = main(list(map(str, arguments)), log=logger)
        except SystemExit as error:
            status = error.code
    return CommandResult(status, stdout.getvalue(), messages.getvalue())


def read_csv(path, **options):
    with Path(path).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, **options))


def read_rows(path):
    """Return the rows of a CSV file by their column names in capitals."""
    return [{name.upper(): cell for name, cell in row.items()} for row in read_csv(path)]


def annotate_rows(path, directory, **options):
    """Annotate a wordlist as CSV, and return its rows by form."""
    rb.annotate(path, directory / "annotated.csv", overwrite=True, **options)
    return {row["FORM"]: row for row in read_rows(directory / "annotated.csv")}


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def get_shared_path(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is absent: it is third-party data that we do not ship")
    return SHARED / name


def get_active_directory():
    return DatasetDirectory.get_active()


def copy_dataset_subset(directory, is_kept):
    """Copy the dataset, with the rows of raw/ whose source, or else word, satisfies `is_kept`."""
    directory.mkdir()
    for name in ("metadata.json", "CONTRIBUTORS.md", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, directory)
    for name in ("etc", "raw"):
        shutil.copytree(ROOT / name, directory / name)
    for path in directory.glob("raw/*/*.csv"):
        rows = read_csv(path)
        if column := next(
            (name for name in ("source_word", "word", "lemma") if name in rows[0]), None
        ):
            write_csv(path, [row for row in rows if is_kept(row[column].lstrip("*"))])
    return directory


@contextlib.contextmanager
def use_dataset(directory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(DIRECTORY_VARIABLE, str(directory))
        yield directory


@pytest.fixture(scope="session")
def small_template(tmp_path_factory):
    directory = tmp_path_factory.mktemp("template") / "dataset"
    return copy_dataset_subset(directory, lambda word: word.startswith(("n", "ban", "bar")))


@pytest.fixture
def small_dataset(small_template, tmp_path):
    """A dataset of some 5,000 real etymologies, in use while the test runs."""
    with use_dataset(shutil.copytree(small_template, tmp_path / "dataset")) as directory:
        yield directory


@pytest.fixture(scope="session")
def inheritance_rows():
    return read_csv(ROOT / "benchmarks/inheritance.csv")


@pytest.fixture(scope="session")
def direction_rows():
    return read_csv(ROOT / "benchmarks/direction.csv")


@pytest.fixture(scope="session")
def french_rows(inheritance_rows):
    return [row for row in inheritance_rows if row["language"] == "fr"][::8]


@pytest.fixture(scope="session")
def spanish_italian_rows(direction_rows):
    return [row for row in direction_rows if (row["language1"], row["language2"]) == ("es", "it")]
