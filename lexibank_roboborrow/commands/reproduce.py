"""
Rerun Dinu et al. (2024) and Cristea et al. (2021), and set their figures beside ours.

Run it again with the same directory to resume.
"""

import argparse
from pathlib import Path

from .. import cli_util
lazy from ..reports.reproduction import reproduce


def register(parser: argparse.ArgumentParser) -> None:
    cli_util.add_labelled_table(parser)
    parser.add_argument("-o", "--output", dest="output_directory", type=Path, required=True)
    parser.add_argument("--paper", choices=["dinu", "cristea"], type=str.lower)
    parser.add_argument(
        "--language", action="append", default=[], help="only this language; may be repeated"
    )
    parser.add_argument(
        "--method", action="append", default=[], help="only this method; may be repeated"
    )
    parser.add_argument("--dex", type=Path, help="a table from `extract dex`")
    cli_util.add_seed(parser)


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    page_path = reproduce(
        args.output_directory,
        args.table,
        paper=args.paper,
        languages=args.language,
        methods=args.method,
        dex=args.dex,
        seed=args.seed,
        encoding=args.encoding,
    )
    print(page_path)
