"""Options and error handling that the commands share.

Every cldfbench call imports this module, so it must import no heavy library.
"""

import argparse
import atexit
import contextlib
import functools
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import TracebackType
from typing import Any

from .errors import RoboborrowError
lazy from .io.atomic import check_not_input, check_output_path
lazy from .tasks.base import PredictionOptions

#: The arguments that name input files.
INPUT_ARGUMENTS = ("table", "file", "wordlist", "model", "donors")
HTML_SUFFIXES = (".html", ".htm")
MAX_SEED = 2**31 - 1
EXIT_BAD_INPUT = 1
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141
EXIT_TERMINATED = 143

type CommandFunction = Callable[[argparse.Namespace], None]


def wrap_command(run: CommandFunction) -> CommandFunction:
    """Return `run` with checks of its output path, UTF-8 output, and `handle_errors`."""

    @functools.wraps(run)
    def run_command(args: argparse.Namespace) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        atexit.register(_skip_final_collection)
        with handle_errors(args):
            if getattr(args, "output", None):
                _check_output(args)
            run(args)

    return run_command


def _check_output(args: argparse.Namespace) -> None:
    check_output_path(args.output, args.overwrite)
    for name in INPUT_ARGUMENTS:
        value = getattr(args, name, None)
        check_not_input(args.output, *(value if isinstance(value, list) else [value]))


def _skip_final_collection() -> None:
    """Exempt all objects from garbage collection, unless torch would then report them as leaked."""
    if "torch" not in sys.modules:
        gc.freeze()


@contextlib.contextmanager
def handle_errors(args: argparse.Namespace) -> Iterator[None]:
    """Send the package's log to `args.log`, and turn a failure into a message and exit status."""
    logger = logging.getLogger("roboborrow")
    previous_parent = logger.parent
    _set_parent(logger, args.log)
    try:
        with _exit_on_termination():
            yield
        sys.stdout.flush()
    except KeyboardInterrupt:  # cldfbench would exit with 0.
        logger.error("Interrupted.")
        raise SystemExit(EXIT_INTERRUPTED) from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(EXIT_BROKEN_PIPE) from None
    except (RoboborrowError, OSError) as error:
        logger.error("%s", _format_error(error))
        raise SystemExit(EXIT_BAD_INPUT) from None
    except MemoryError:
        logger.error("Out of memory. Split the input.")
        raise SystemExit(EXIT_BAD_INPUT) from None
    finally:
        _set_parent(logger, previous_parent)


def _set_parent(logger: logging.Logger, parent: logging.Logger | None) -> None:
    logger.parent = parent
    logger.setLevel(logger.level)  # This clears the cached effective level.


@contextlib.contextmanager
def _exit_on_termination() -> Iterator[None]:
    """Raise SystemExit on SIGTERM, so that workers and temporary files are cleaned up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(EXIT_TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _format_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def silence_startup_interrupt() -> None:
    """Report an uncaught KeyboardInterrupt in one line. The process still ends by SIGINT."""
    previous_hook = sys.excepthook

    def report_exception(
        error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        if issubclass(error_type, KeyboardInterrupt):
            print("Interrupted.", file=sys.stderr)
        else:
            previous_hook(error_type, error, traceback)

    sys.excepthook = report_exception


def add_task(parser: argparse.ArgumentParser) -> None:
    """Add the argument `task`."""
    parser.add_argument("task", type=str.lower, help="origin, inheritance or direction")


def add_labelled_table(parser: argparse.ArgumentParser) -> None:
    """Add the optional argument `table`, and `--encoding`."""
    parser.add_argument(
        "table",
        nargs="?",
        type=Path,
        help="labelled rows or etymologies (CSV, TSV or XLSX), or a wordlist with loan flags; "
        "if absent, the bundled dictionary",
    )
    add_encoding(parser)


def add_training_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `train`, `evaluate` and `audit` share."""
    add_language(parser)
    parser.add_argument(
        "--native", metavar="LABEL", help="origin: the table's label for native words, or none"
    )
    parser.add_argument(
        "--donors",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="origin: candidate source words, as language and word or as a wordlist",
    )
    parser.add_argument(
        "--architecture",
        type=str.lower,
        help="inheritance: judge a word without an etymon by the dataset's `lexicon`, or by the "
        "rest of its `wordlist`; by default, lexicon for the dataset's languages",
    )
    add_seed(parser)


def get_table_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the keyword arguments that say how a labelled table is read."""
    return {name: vars(args)[name] for name in ("donors", "encoding", "language", "native")}


def add_language(parser: argparse.ArgumentParser) -> None:
    """Add `--language`."""
    parser.add_argument("--language", help="the language of a table without a column for it")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    """Add `--encoding`."""
    parser.add_argument(
        "--encoding",
        help="the encoding of a text file that is not Unicode or Windows-1252, such as cp1250",
    )


def add_output(parser: argparse.ArgumentParser, help_text: str, required: bool = False) -> None:
    """Add `--output` and `--overwrite`."""
    parser.add_argument("-o", "--output", type=Path, required=required, help=help_text)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")


def has_html_output(args: argparse.Namespace) -> bool:
    """Return whether `--output` names an HTML page."""
    return bool(args.output) and args.output.suffix.lower() in HTML_SUFFIXES


def add_seed(parser: argparse.ArgumentParser) -> None:
    """Add `--seed`."""
    parser.add_argument(
        "--seed", type=_parse_seed, default=0, help="the seed for folds, samples and training"
    )


def _parse_seed(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > MAX_SEED:
        raise argparse.ArgumentTypeError(f"must be an integer from 0 to {MAX_SEED}; got {text!r}")
    return int(text)


def add_prediction_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `predict` and `explain` share."""
    parser.add_argument("--model", type=Path, help="a model file from `train`")
    parser.add_argument(
        "--even-prior", action="store_true", help="leave out what the languages alone suggest"
    )
    parser.add_argument(
        "--known-loan",
        action="store_true",
        help="direction: assume that one word was borrowed from the other",
    )
    parser.add_argument(
        "--known-etymon",
        action="store_true",
        help="inheritance: assume that the etymon is the word's direct source",
    )


def get_prediction_options(args: argparse.Namespace) -> PredictionOptions:
    """Return the options that `args` enables."""
    return PredictionOptions(*(getattr(args, name, False) for name in PredictionOptions._fields))
