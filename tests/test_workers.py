"""Worker processes, signal handling and the side effects of imports."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import psutil
import pytest
from conftest import write_csv

from lexibank_roboborrow import RoboborrowError
from lexibank_roboborrow.workers import MAX_PENDING_JOBS_PER_WORKER, map_parallel

CLDFBENCH_COMMAND = [sys.executable, "-m", "cldfbench"]
requires_two_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")


@pytest.fixture(params=["fork", "no-fork"])
def start_method(request, monkeypatch):
    """Use two workers, and simulate the presence of a second thread to rule out forking."""
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("workers are forked only on Linux")
    monkeypatch.setattr(threading, "active_count", lambda: 1 if request.param == "fork" else 2)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    initial_children = set(multiprocessing.active_children())
    yield request.param
    assert set(multiprocessing.active_children()) <= initial_children


def run_python(*arguments, **environment):
    """Run Python with extra environment variables, and return its stdout and stderr."""
    process = subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    return process.stdout, process.stderr


def test_sigterm_stops_workers_and_leaves_no_output(tmp_path, inheritance_rows):
    table = write_csv(tmp_path / "t.csv", inheritance_rows * 3)
    command = [
        *CLDFBENCH_COMMAND,
        "roboborrow.predict",
        "inheritance",
        table,
        "-o",
        tmp_path / "out.csv",
    ]
    process = psutil.Popen(command, env=os.environ | {"LOKY_MAX_CPU_COUNT": "2"})
    while len(workers := process.children(recursive=True)) < 2 and process.poll() is None:
        time.sleep(0.1)
    process.terminate()
    assert process.wait(60) == 143
    _, alive = psutil.wait_procs(workers, 20)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert list(tmp_path.iterdir()) == [table]


def test_sigint_during_worker_startup_leaves_no_workers(monkeypatch, start_method):
    start_process = multiprocessing.process.BaseProcess.start

    def start_and_interrupt(process):
        start_process(process)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", start_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        list(map_parallel(abs, [1, 2], "Testing"))


def test_map_parallel_runs_closure_and_preserves_job_order(start_method):
    offsets = [100]

    def add_offset(job):
        time.sleep(0.2 if job == 0 else 0)
        return job + offsets[0], os.getpid(), "pytest" in sys.modules

    values, pids, inherits_modules = zip(
        *map_parallel(add_offset, range(20), "Testing"), strict=True
    )
    assert values == tuple(range(100, 120))
    assert len(set(pids) - {os.getpid()}) == 2
    assert set(inherits_modules) == {start_method == "fork"}


def test_map_parallel_limits_pending_jobs(tmp_path, start_method):
    def record_job(job):
        time.sleep(1 if job == 0 else 0)
        (tmp_path / str(job)).touch()

    results = map_parallel(record_job, range(100), "Testing")
    next(results)
    results.close()
    assert len(list(tmp_path.iterdir())) <= 2 * MAX_PENDING_JOBS_PER_WORKER


def test_map_parallel_raises_job_exception_after_earlier_results(start_method):
    results = map_parallel(lambda job: 1 / job, [1, 0, 2], "Testing")
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError) as exception_info:
        next(results)
    assert "<lambda>" in str(exception_info.value.__cause__)


def test_killed_worker_raises_roboborrow_error(start_method):
    with pytest.raises(RoboborrowError, match="worker process was killed"):
        list(map_parallel(signal.raise_signal, [signal.SIGKILL] * 2, "Testing"))


@requires_two_cores
@pytest.mark.parametrize("thread_count", [1, 2], ids=["fork", "no-fork"])
def test_script_without_main_guard_exits_with_unconsumed_results(tmp_path, thread_count):
    script = tmp_path / "script.py"
    script.write_text(f"""
import threading
from lexibank_roboborrow.workers import map_parallel
threading.active_count = lambda: {thread_count}
results = map_parallel(lambda size: bytes(size), [10**7] * 20, "Testing")
print(len(next(results)))
""")
    assert run_python(script) == ("10000000\n", "")


def test_explain_succeeds_with_unwritable_home_directory(tmp_path):
    (tmp_path / "home").write_text("a regular file, so no subdirectory can be created")
    environment = {
        name: str(tmp_path / "home") for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
    }
    code = (
        "import lexibank_roboborrow as rb; print(rb.explain('fr:nuit', 'la:nox').judgement.verdict)"
    )
    assert run_python("-c", code, **environment) == ("inherited\n", "")


@pytest.mark.parametrize("is_home_writable", [True, False])
def test_first_lingpy_import_is_silent_and_preserves_logging(tmp_path, is_home_writable):
    home = tmp_path / "home"
    if is_home_writable:
        home.mkdir()
    else:
        home.touch()
    code = """
import logging
logging.basicConfig(level=logging.INFO)
handlers = list(logging.root.handlers)
from lexibank_roboborrow.quiet_lingpy import lingpy
print(lingpy.rc("sca").name, logging.root.handlers == handlers, logging.root.isEnabledFor(20))
"""
    environment = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(home))
    assert run_python("-c", code, **environment) == ("sca True True\n", "")


def test_align_sequences_does_not_import_lingpy_package():
    code = """
import sys
from lexibank_roboborrow.text.alignment import align_sequences
print(*align_sequences("nuit", "nit")[1], "lingpy" in sys.modules)
"""
    assert run_python("-c", code) == ("n - i t False\n", "")


def test_sigint_during_cldfbench_plugin_loading_prints_no_traceback():
    code = "import lexibank_roboborrow.commands, signal; signal.raise_signal(signal.SIGINT)"
    process = subprocess.run(
        [sys.executable, "-c", code, "roboborrow.explain"], capture_output=True, text=True
    )
    assert (process.stderr, process.returncode) == ("Interrupted.\n", -signal.SIGINT)
