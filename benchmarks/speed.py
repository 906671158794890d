"""Time every command and its Python call, with peak memory, and print Markdown tables.

Usage: python benchmarks/speed.py [--large ROWS] [--shared DIRECTORY] [PATTERN ...]
With PATTERNs, only the jobs whose names match one of these regular expressions run. The job
start-up prints median start-up times. Requires Linux.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil
from benchmark_data import SHARED_DIRECTORY
from speed_jobs import CLDFBENCH, DURATION_PREFIX, ROBOBORROW, SpeedJob, iter_jobs

MEMORY_POLL_INTERVAL_SECONDS = 0.25
#: The number of final characters of a failed process's output that the error includes.
MAX_ERROR_OUTPUT_LENGTH = 2000

STARTUP_JOB_NAME = "start-up"
STARTUP_RUN_COUNT = 7
STARTUP_BASELINE = "cldfbench --help"
STARTUP_COMMANDS = {
    STARTUP_BASELINE: [*CLDFBENCH, "--help"],
    "roboborrow --help": [*ROBOBORROW, "--help"],
    "roboborrow explain es:almohada": [*ROBOBORROW, "explain", "es:almohada"],
}


class JobMeasurement(NamedTuple):
    """The duration of a job, and the peak memory of its process with all its workers."""

    seconds: float
    peak_megabytes: float


def measure_job(job: SpeedJob, working_directory: Path) -> JobMeasurement:
    """Run `job` once. Its memory is the proportional set size, so shared pages count once."""
    if job.write_input:
        job.write_input()
    with (working_directory / "stdout").open("w+", encoding="utf-8") as stream:
        peak_bytes = 0
        start_time = time.perf_counter()
        process = psutil.Popen(job.command, cwd=working_directory, stdout=stream, stderr=stream)
        while process.poll() is None:
            try:
                process_tree = [process, *process.children(recursive=True)]
                total_bytes = sum(member.memory_full_info().pss for member in process_tree)
                peak_bytes = max(peak_bytes, total_bytes)
                process.wait(MEMORY_POLL_INTERVAL_SECONDS)
            except psutil.Error:  # The wait timed out, or a process has exited.
                continue
        seconds = time.perf_counter() - start_time
        stream.seek(0)
        output = stream.read()
    _check_exit_status(job.name, process.wait(), output)
    if job.prints_duration:
        _, _, duration_text = output.rpartition(DURATION_PREFIX)
        seconds = float(duration_text)
    return JobMeasurement(seconds, peak_bytes / 1e6)


def measure_startup_times(working_directory: Path) -> dict[str, float]:
    """Return the median wall time in seconds of each of `STARTUP_COMMANDS`, by name.

    The commands alternate, so that a change in system load affects them alike. Memory is not
    polled, since that would delay the detection of a short process's exit.
    """
    durations: dict[str, list[float]] = {name: [] for name in STARTUP_COMMANDS}
    for _ in range(1 + STARTUP_RUN_COUNT):
        for name, command in STARTUP_COMMANDS.items():
            start_time = time.perf_counter()
            process = subprocess.run(
                command, cwd=working_directory, capture_output=True, encoding="utf-8"
            )
            durations[name].append(time.perf_counter() - start_time)
            _check_exit_status(name, process.returncode, process.stdout + process.stderr)
    # The first run only fills the file system cache and the bytecode cache.
    return {name: statistics.median(seconds[1:]) for name, seconds in durations.items()}


def _check_exit_status(job_name: str, exit_status: int, output: str) -> None:
    if exit_status:
        raise subprocess.SubprocessError(
            f"The job {job_name!r} exited with status {exit_status}:\n"
            f"{output[-MAX_ERROR_OUTPUT_LENGTH:]}"
        )


def print_startup_table(working_directory: Path) -> None:
    """Print the median start-up times, and their ratios to that of `STARTUP_BASELINE`."""
    medians = measure_startup_times(working_directory)
    print(f"| Command | Median seconds | Ratio to `{STARTUP_BASELINE}` |\n|---|--:|--:|")
    for name, seconds in medians.items():
        ratio = "" if name == STARTUP_BASELINE else f"{seconds / medians[STARTUP_BASELINE]:.2f}"
        print(f"| `{name}` | {seconds:.2f} | {ratio} |")
    print(flush=True)


def print_job_table(jobs: Sequence[SpeedJob], working_directory: Path) -> None:
    """Run `jobs` in order, and print a row as each one finishes."""
    print("| Job | Seconds | Peak MB |\n|---|--:|--:|")
    for job in jobs:
        seconds, peak_megabytes = measure_job(job, working_directory)
        print(f"| {job.name} | {seconds:.1f} | {peak_megabytes:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument(
        "--large", type=int, default=200_000, metavar="ROWS", help="the largest table's row count"
    )
    parser.add_argument(
        "--shared",
        type=Path,
        default=SHARED_DIRECTORY,
        metavar="DIRECTORY",
        help="the external data; its jobs are skipped if it does not exist",
    )
    args = parser.parse_args()

    def is_selected(job_name: str) -> bool:
        return not args.patterns or any(re.search(pattern, job_name) for pattern in args.patterns)

    with tempfile.TemporaryDirectory() as directory_name:
        working_directory = Path(directory_name)
        if is_selected(STARTUP_JOB_NAME):
            print_startup_table(working_directory)
        all_jobs = iter_jobs(working_directory, args.shared.resolve(), args.large)
        if jobs := [job for job in all_jobs if is_selected(job.name)]:
            print_job_table(jobs, working_directory)


if __name__ == "__main__":
    main()
