"""The jobs that speed.py times."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import speed_inputs
from benchmark_data import REPOSITORY_DIRECTORY

TASK_NAMES = ("origin", "inheritance", "direction")
CLDFBENCH = (sys.executable, "-m", "cldfbench")
#: The equivalent of the console script `roboborrow` for the running interpreter.
ROBOBORROW = (sys.executable, "-m", "lexibank_roboborrow")
EXPLAIN_ARGUMENTS = (["es:almohada"], ["fr:droit", "la:directus"], ["es:tacaño", "it:taccagno"])

#: Precedes the duration that `TIMER_TEMPLATE` prints.
DURATION_PREFIX = "seconds "
#: Runs `setup` and `statement`, and prints the duration of `statement` alone.
TIMER_TEMPLATE = """import time, lexibank_roboborrow as rb
{setup}
start = time.perf_counter()
{statement}
print({prefix!r}, time.perf_counter() - start)"""
#: The name is evaluated so that the lazy import is not part of the timed statement.
LINGPY_SETUP = """from lexibank_roboborrow.quiet_lingpy import lingpy
lingpy.Wordlist"""
ALIGNMENT_SETUP_TEMPLATE = """{lingpy_setup}
sequence_pairs = [
    [[token for token in side if token != "-"] for side in alignment]
    for pair in rb.aligned_pairs({task_name!r}, {table_name!r})
    for alignment in (pair.letters, pair.sounds)
]"""
ALIGNMENT_STATEMENT = """for first, second in sequence_pairs:
    if first and second:
        lingpy.nw_align(first, second)"""
HELP_WITHOUT_PLUGIN_SCRIPT = """from clldutils import clilib
get_all_entrypoints = clilib.get_entrypoints
clilib.get_entrypoints = lambda group: [
    entry_point for entry_point in get_all_entrypoints(group) if entry_point.name != "roboborrow"
]
from cldfbench.__main__ import main
main(["--help"])"""

type InputWriter = Callable[[], None]


@dataclasses.dataclass(frozen=True)
class SpeedJob:
    """A process to time."""

    name: str
    command: Sequence[str]
    #: Creates the input files. It is only called if the job is selected, and is not timed.
    write_input: InputWriter | None = None
    #: Whether the process prints its own duration, which then replaces the wall time.
    prints_duration: bool = False


def iter_jobs(
    working_directory: Path, shared_directory: Path, max_row_count: int
) -> Iterator[SpeedJob]:
    """Yield all jobs. Their commands must run in `working_directory`."""
    row_counts = (1, 1000, max_row_count // 10, max_row_count)
    for task_name, row_count in itertools.product(TASK_NAMES, row_counts):
        yield from _iter_task_jobs(working_directory, task_name, row_count, max_row_count)
        if task_name == "inheritance" and row_count != max_row_count // 10:
            yield from _iter_reader_jobs(working_directory, row_count)
    yield from _iter_fixed_size_jobs()
    if shared_directory.exists():
        yield from _iter_external_data_jobs(working_directory, shared_directory)
    yield SpeedJob(
        "makecldf",
        [*CLDFBENCH, "makecldf", "roboborrow", "--glottolog", "-"],
        functools.partial(speed_inputs.copy_dataset_sources, working_directory / "roboborrow"),
    )


def _build_python_job(
    name: str, statement: str, setup: str = "", write_input: InputWriter | None = None
) -> SpeedJob:
    """Return a job that runs the code `setup`, and then times the code `statement`."""
    script = TIMER_TEMPLATE.format(setup=setup, statement=statement, prefix=DURATION_PREFIX)
    return SpeedJob(name, [sys.executable, "-c", script], write_input, prints_duration=True)


def _build_job_pair(
    name: str, arguments: str, statement: str, write_input: InputWriter | None = None
) -> list[SpeedJob]:
    """Return the jobs for `roboborrow` with `arguments`, and for the equivalent `statement`."""
    return [
        SpeedJob(f"{name}, command", [*ROBOBORROW, *arguments.split()], write_input),
        _build_python_job(f"{name}, Python", statement, write_input=write_input),
    ]


def _iter_task_jobs(
    working_directory: Path, task_name: str, row_count: int, max_row_count: int
) -> Iterator[SpeedJob]:
    """Yield the jobs that apply a task to a table of `row_count` rows."""
    table_name = f"{task_name}-{row_count}.csv"
    description = f"{task_name}, {row_count:,} rows"
    write_table = functools.partial(
        speed_inputs.write_task_table, working_directory / table_name, task_name, row_count
    )

    def build_jobs(command_name: str, options: str, keywords: str = "") -> list[SpeedJob]:
        return _build_job_pair(
            f"{command_name} {description}",
            f"{command_name} {task_name} {table_name} {options}",
            f"rb.{command_name}({task_name!r}, {table_name!r}, {keywords})",
            write_table,
        )

    yield from build_jobs("predict", "--overwrite -o out.csv")
    reference_row_count = max_row_count // 10 if task_name == "origin" else max_row_count
    if row_count == reference_row_count:
        setup = ALIGNMENT_SETUP_TEMPLATE.format(
            lingpy_setup=LINGPY_SETUP,
            task_name="inheritance" if task_name == "origin" else task_name,
            table_name=table_name,
        )
        name = f"predict {description}: nw_align alone"
        yield _build_python_job(name, ALIGNMENT_STATEMENT, setup, write_table)
    if row_count > 1 and task_name != "origin":
        yield from build_jobs("train", "--overwrite -o out.npz")
        yield from build_jobs("evaluate", "", keywords="verdicts=False")
        yield from build_jobs("audit", "--overwrite -o out.csv")


def _iter_reader_jobs(working_directory: Path, row_count: int) -> Iterator[SpeedJob]:
    """Yield the jobs for `extract table` and `annotate` on about `row_count` rows."""
    table_name = f"words-{row_count}.csv"
    yield from _build_job_pair(
        f"extract table, {row_count:,} rows",
        f"extract table {table_name} --overwrite -o out.csv",
        f"rb.extract('table', {table_name!r})",
        functools.partial(
            speed_inputs.write_etymology_table, working_directory / table_name, row_count
        ),
    )
    wordlist_name = f"list-{row_count}.csv"
    concept_count = max(row_count // 2, 1)
    yield from _build_job_pair(
        f"annotate, {2 * concept_count:,} forms",
        f"annotate {wordlist_name} --overwrite -o out.tsv",
        f"rb.annotate({wordlist_name!r}, 'out.tsv', overwrite=True)",
        functools.partial(
            speed_inputs.write_wordlist, working_directory / wordlist_name, row_count, concept_count
        ),
    )


def _iter_fixed_size_jobs() -> Iterator[SpeedJob]:
    """Yield the jobs that need no generated or external input."""
    yield SpeedJob("cldfbench --help", [*CLDFBENCH, "--help"])
    yield SpeedJob(
        "cldfbench --help without the plugin", [sys.executable, "-c", HELP_WITHOUT_PLUGIN_SCRIPT]
    )
    for words in EXPLAIN_ARGUMENTS:
        arguments = f"explain {' '.join(words)}"
        yield from _build_job_pair(arguments, arguments, f"rb.explain(*{words})")
    yield _build_python_job("load_wordlist", "rb.load_wordlist()", LINGPY_SETUP)
    metadata_path = str(REPOSITORY_DIRECTORY / "cldf/cldf-metadata.json")
    statement = f"lingpy.Wordlist.from_cldf({metadata_path!r})"
    yield _build_python_job("load_wordlist: from_cldf", statement, LINGPY_SETUP)


def _iter_external_data_jobs(working_directory: Path, shared_directory: Path) -> Iterator[SpeedJob]:
    """Yield the jobs that read IE-CoR and the wiktextract samples in `shared_directory`."""
    metadata_path = str(shared_directory / "wordlists/iecor/cldf/cldf-metadata.json")
    yield SpeedJob("annotate IE-CoR", [*ROBOBORROW, "annotate", metadata_path, "-o", "iecor"])
    yield SpeedJob(
        "annotate IE-CoR: cldf validate",
        [sys.executable, "-m", "pycldf", "validate", metadata_path],
    )
    yield from _build_job_pair(
        f"extract wiktextract, {speed_inputs.DUMP_SIZE_BYTES // 10**6} MB",
        "extract wiktextract dump.jsonl",
        "rb.extract('wiktextract', 'dump.jsonl')",
        functools.partial(
            speed_inputs.write_wiktextract_dump, working_directory / "dump.jsonl", shared_directory
        ),
    )
