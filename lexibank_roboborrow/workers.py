"""A parallel `map` over worker processes that end when their parent does.

Each worker has its own pipe, and the parent runs no helper thread. The shared result queue of
`concurrent.futures.ProcessPoolExecutor` is unsuitable: if a worker is killed while it sends a
large result, the executor's thread blocks on the partial message and the interpreter cannot exit.
"""

import contextlib
import gc
import logging
import os
import pickle
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any
lazy import multiprocessing
lazy from multiprocessing.connection import Connection, wait
lazy from multiprocessing.process import BaseProcess

lazy import cloudpickle
lazy import joblib
lazy from threadpoolctl import threadpool_limits

from .errors import RoboborrowError
from .progress import create_progress_bar, logger

#: Limits the jobs that are started but not yet yielded, and so the memory that results occupy.
MAX_PENDING_JOBS_PER_WORKER = 4
PARENT_POLL_INTERVAL_SECONDS = 0.5
#: Windows has no SIGKILL, but its SIGTERM cannot be handled either.
_KILL_SIGNAL = getattr(signal, "SIGKILL", signal.SIGTERM)
_THREAD_COUNT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class _WorkerTraceback(Exception):
    """The formatted traceback of an exception in a worker, attached to it as its cause."""


def map_parallel[Job, Result](
    function: Callable[[Job], Result], jobs: Sequence[Job], description: str, parallel: bool = True
) -> Iterator[Result]:
    """Yield `function(job)` for each of `jobs` in order, using all cores if `parallel` is true.

    `function` may be a closure. It reaches each worker once, so large shared data belongs in it
    and not in `jobs`. `description` labels the progress bar. A call from a worker runs serially.
    """
    worker_count = 1
    if parallel and len(jobs) > 1 and not multiprocessing.current_process().daemon:
        worker_count = min(joblib.cpu_count(), len(jobs))
    if worker_count == 1:
        yield from create_progress_bar(map(function, jobs), description, total=len(jobs))
        return
    with contextlib.closing(_map_in_workers(function, jobs, worker_count)) as results:
        yield from create_progress_bar(results, description, total=len(jobs))


def _map_in_workers[Job, Result](
    function: Callable[[Job], Result], jobs: Sequence[Job], worker_count: int
) -> Generator[Result]:
    with _start_workers(function, worker_count) as connections:
        scheduler = _JobScheduler(jobs, connections)
        for job_index in range(len(jobs)):
            yield _unpack_response(scheduler.wait_for_response(job_index))


class _JobScheduler:
    """Sends jobs to idle workers in order, and buffers the responses that arrive early."""

    def __init__(self, jobs: Sequence[object], connections: Sequence[Connection]) -> None:
        self._jobs = jobs
        self._max_pending_count = MAX_PENDING_JOBS_PER_WORKER * len(connections)
        self._next_job_index = 0
        self._idle_connections = list(connections)
        self._job_index_by_connection: dict[Connection, int] = {}
        self._response_by_job_index: dict[int, bytes] = {}

    def wait_for_response(self, job_index: int) -> bytes:
        """Return the pickled response to the job at `job_index`, while keeping the workers busy."""
        stop_index = min(job_index + self._max_pending_count, len(self._jobs))
        self._receive_responses(timeout=0)
        self._send_jobs(stop_index)
        while job_index not in self._response_by_job_index:
            self._receive_responses(timeout=None)
            self._send_jobs(stop_index)
        return self._response_by_job_index.pop(job_index)

    def _send_jobs(self, stop_index: int) -> None:
        while self._idle_connections and self._next_job_index < stop_index:
            connection = self._idle_connections.pop()
            request = cloudpickle.dumps(self._jobs[self._next_job_index])
            with _report_killed_worker():
                connection.send_bytes(request)
            self._job_index_by_connection[connection] = self._next_job_index
            self._next_job_index += 1

    def _receive_responses(self, timeout: float | None) -> None:
        ready_connections = wait(list(self._job_index_by_connection), timeout)
        for connection, job_index in list(self._job_index_by_connection.items()):
            if connection in ready_connections:
                with _report_killed_worker():
                    self._response_by_job_index[job_index] = connection.recv_bytes()
                del self._job_index_by_connection[connection]
                self._idle_connections.append(connection)


@contextlib.contextmanager
def _report_killed_worker() -> Iterator[None]:
    """Convert the failure of a worker's pipe to a RoboborrowError."""
    try:
        yield
    except (EOFError, OSError) as error:
        raise RoboborrowError(
            "A worker process was killed, possibly for lack of memory. "
            "Set LOKY_MAX_CPU_COUNT to use fewer workers."
        ) from error


def _unpack_response(response: bytes) -> Any:
    """Return the result in a response from `_run_job`, or raise the exception in it."""
    value, formatted_traceback = pickle.loads(response)
    if formatted_traceback:
        raise value from _WorkerTraceback(formatted_traceback)
    return value


def _select_start_method() -> str:
    """Return the name of the `multiprocessing` start method for new workers."""
    # A forked worker shares the parent's models and tables. Forking is unsafe on other systems,
    # and beside another Python thread, which may hold a lock.
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    # Importing joblib registers this method. Unlike `spawn`, it serialises closures with
    # cloudpickle, and does not rerun a user's script that lacks a `__main__` guard.
    return "loky"


@contextlib.contextmanager
def _start_workers(function: Callable[[Any], object], count: int) -> Iterator[list[Connection]]:
    """Yield a connection to each of `count` new workers, and kill the workers on exit."""
    context: Any = multiprocessing.get_context(_select_start_method())
    processes: list[BaseProcess] = []
    connections: list[Connection] = []
    try:
        for _ in range(count):
            parent_connection, worker_connection = context.Pipe()
            connections.append(parent_connection)
            # A daemon is also terminated if the interpreter exits with the results unconsumed.
            process = context.Process(
                target=_run_worker, args=(function, worker_connection, os.getpid()), daemon=True
            )
            processes.append(process)
            # Only the worker may hold its end of the pipe, so that its death reads as end of file.
            with worker_connection, _defer_signals(), warnings.catch_warnings():
                # Python also counts the idle threads of BLAS, which workers do not use.
                warnings.filterwarnings("ignore", ".* is multi-threaded", DeprecationWarning)
                process.start()
        yield connections
    finally:
        with _defer_signals():
            _kill_processes(processes)
            for connection in connections:
                connection.close()


def _kill_processes(processes: Sequence[BaseProcess]) -> None:
    """Kill and reap `processes`. Those of the start method `loky` do not support `kill()`."""
    for process in processes:
        if process.pid is not None and process.is_alive():
            os.kill(process.pid, _KILL_SIGNAL)
            process.join()


@contextlib.contextmanager
def _defer_signals() -> Iterator[None]:
    """Handle SIGINT and SIGTERM after the block. An exception during a fork would be ignored."""
    received_signals: list[int] = []

    def record_signal(signal_number: int, _frame: object) -> None:
        received_signals.append(signal_number)

    previous_handlers = {}
    if threading.current_thread() is threading.main_thread():
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            if callable(signal.getsignal(signal_number)):
                previous_handlers[signal_number] = signal.signal(signal_number, record_signal)
    try:
        yield
    finally:
        for signal_number, handler in previous_handlers.items():
            signal.signal(signal_number, handler)
        if received_signals:
            signal.raise_signal(received_signals[0])


def _run_worker(function: Callable[[Any], object], connection: Connection, parent_pid: int) -> None:
    """Apply `function` to each job from `connection`. This is a worker's entry point."""
    _initialize_worker(parent_pid)
    with contextlib.suppress(EOFError, ConnectionError):  # The parent has died.
        while True:
            connection.send_bytes(_run_job(function, connection.recv_bytes()))


def _initialize_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()
    # threadpoolctl limits the libraries that are loaded; the variables limit those loaded later.
    threadpool_limits(1)
    os.environ.update(dict.fromkeys(_THREAD_COUNT_VARIABLES, "1"))
    logger.setLevel(logging.WARNING)
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(PARENT_POLL_INTERVAL_SECONDS)
    os._exit(1)


def _run_job(function: Callable[[Any], object], request: bytes) -> bytes:
    """Return the pickle of `(result, "")` or of `(exception, formatted traceback)`."""
    response: bytes
    try:
        response = cloudpickle.dumps((function(pickle.loads(request)), ""))
    except BaseException as error:
        response = cloudpickle.dumps((error, traceback.format_exc()))
    return response
