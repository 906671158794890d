"""The console script `roboborrow`, which runs the modules of `commands` without cldfbench."""

import argparse
import importlib
import logging
import pkgutil
from collections.abc import Sequence

from . import commands
from .cli_util import silence_startup_interrupt
from .version import __version__

LOG_LEVELS = ("ERROR", "WARNING", "INFO", "DEBUG")


def build_parser() -> argparse.ArgumentParser:
    """Return a parser with a subcommand for each module of `commands`."""
    parser = argparse.ArgumentParser(
        prog="roboborrow",
        description="Find out where words came from: inherited, borrowed or formed.",
        epilog="Run `roboborrow COMMAND --help` for the options of a command.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "--log-level",
        type=str.upper,
        choices=LOG_LEVELS,
        default="INFO",
        help="WARNING hides progress and notes (default: %(default)s)",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module_info in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{module_info.name}")
        description = (module.__doc__ or "").strip()
        subparser = subparsers.add_parser(
            module_info.name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.register(subparser)
        subparser.set_defaults(main=module.run)
    return parser


def main(arguments: Sequence[str] | None = None, log: logging.Logger | None = None) -> int:
    """Run the command in `arguments`, by default the process's, and return the exit status.

    Messages go to `log`, by default to standard error. A failed command raises SystemExit.
    """
    if arguments is None:
        silence_startup_interrupt()
    parser = build_parser()
    args = parser.parse_args(arguments)
    if not hasattr(args, "main"):
        parser.print_help()
        return 1
    args.log = log or _create_logger(args.log_level)
    args.main(args)
    return 0


def _create_logger(level: str) -> logging.Logger:
    """Return a logger outside the root's hierarchy, so that libraries' messages stay hidden."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(levelname)-7s %(message)s"))
    logger = logging.Logger("roboborrow console", level)
    logger.addHandler(handler)
    return logger


if __name__ == "__main__":
    raise SystemExit(main())
