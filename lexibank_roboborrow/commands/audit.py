"""
Rank a dictionary's entries, most doubtful first.

Each entry is judged by a model that never saw it.
"""

import argparse

from .. import cli_util
from ..errors import RoboborrowError
lazy from ..evaluation.audit import audit
lazy from ..reports.pages import write_page


def register(parser: argparse.ArgumentParser) -> None:
    cli_util.add_task(parser)
    cli_util.add_labelled_table(parser)
    parser.add_argument("--top", type=int, metavar="N", help="keep the N most doubtful rows")
    parser.add_argument(
        "--as-corrections",
        action="store_true",
        help="write the entries that the model rejects, in the layout of etc/corrections.csv",
    )
    cli_util.add_training_options(parser)
    cli_util.add_output(parser, "an .html page or a table, in place of standard output")


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    if args.as_corrections and cli_util.has_html_output(args):
        raise RoboborrowError("--as-corrections writes a table, not a page.")
    result = audit(
        args.task,
        args.table,
        args.seed,
        args.top,
        architecture=args.architecture,
        **cli_util.get_table_options(args),
    )
    if result.two_way:
        args.log.info("Claimed in both directions: %s.", "; ".join(result.two_way))
    if cli_util.has_html_output(args):
        write_page(result, args.output, args.overwrite)
    else:
        table = result.corrections() if args.as_corrections else result.table()
        table.write(args.output, args.overwrite)
