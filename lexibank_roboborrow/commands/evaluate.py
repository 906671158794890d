"""
Score a method by cross-validation.

Folds come from the table's column fold, or split (train and test). Without either, related words
share a fold.
"""

import argparse

from .. import cli_util
lazy from ..evaluation.evaluation import evaluate


def register(parser: argparse.ArgumentParser) -> None:
    cli_util.add_task(parser)
    cli_util.add_labelled_table(parser)
    parser.add_argument(
        "--method",
        default="default",
        help="`default`, or a paper's such as svm-etymon or ensemble-both; a wrong name lists all",
    )
    cli_util.add_training_options(parser)
    cli_util.add_output(parser, "also save the tested rows, as predict would print them")


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    result = evaluate(
        args.task,
        args.table,
        args.method,
        args.seed,
        verdicts=bool(args.output),
        architecture=args.architecture,
        **cli_util.get_table_options(args),
    )
    if args.output:
        result.table().write(args.output, args.overwrite)
    print(result)
