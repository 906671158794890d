"""
Retrain the shipped models on raw/ and etc/, in a checkout.
"""

import argparse

from .. import cli_util
lazy from ..tasks.training import retrain_shipped_models


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tasks", nargs="*", help="the tasks to retrain; by default, all")


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    for path in retrain_shipped_models(args.tasks):
        args.log.info("Wrote %s.", path)
