"""
Find the loans in a CLDF or LingPy wordlist, and keep any review of an earlier run.

The output's ending chooses the format: .tsv, .csv or .xlsx for a table, .nex for a matrix, .html
for a page, and none for a directory of CLDF.
"""

import argparse
from pathlib import Path

from .. import cli_util
lazy from ..annotating import annotate


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "wordlist",
        type=Path,
        help="a CLDF directory, metadata file or forms.csv, or a spreadsheet or LingPy table",
    )
    parser.add_argument(
        "--model",
        type=Path,
        action="append",
        default=[],
        help="a file from `train`, for the languages that it knows; may be repeated",
    )
    parser.add_argument(
        "--loans",
        choices=["split", "drop", "missing"],
        default="split",
        type=str.lower,
        help="in a matrix, a loan gets a character of its own, is left out, or is coded as unknown "
        "(default: split)",
    )
    parser.add_argument(
        "--program",
        choices=["beast", "mrbayes", "iqtree"],
        default="beast",
        type=str.lower,
        help="the program that will read the matrix (default: beast)",
    )
    cli_util.add_language(parser)
    cli_util.add_encoding(parser)
    cli_util.add_output(parser, "a file or, for CLDF, a directory", required=True)


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    print(
        annotate(
            args.wordlist,
            args.output,
            args.model,
            args.overwrite,
            loans=args.loans,
            program=args.program,
            language=args.language,
            encoding=args.encoding,
        )
    )
