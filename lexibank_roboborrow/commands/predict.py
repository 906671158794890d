"""
Judge every row of a table: where the word came from, inherited or borrowed, or who lent it.

origin needs the columns language, word and, if known, meaning.
inheritance needs the columns language, word and, if known, etymon.
direction needs language1, word1, language2 and word2.
"""

import argparse
from pathlib import Path

from .. import cli_util
lazy from ..io.writers import write_table
lazy from ..tasks.prediction import predict_rows


def register(parser: argparse.ArgumentParser) -> None:
    cli_util.add_task(parser)
    parser.add_argument("table", type=Path, help="CSV, TSV or XLSX")
    cli_util.add_prediction_options(parser)
    parser.add_argument(
        "--reflex", action="store_true", help="inheritance: add the regular reflex of the etymon"
    )
    cli_util.add_encoding(parser)
    cli_util.add_output(parser, "a .csv, .tsv or .xlsx file, in place of standard output")


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    options = cli_util.get_prediction_options(args)
    header, rows = predict_rows(args.task, args.table, args.model, options, args.encoding)
    write_table(header, rows, args.output, args.overwrite)
