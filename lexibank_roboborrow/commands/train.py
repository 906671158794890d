"""
Train a model on labelled rows or etymologies, or on a wordlist with loan flags.

origin needs the columns language, word, origin and, if known, source_language and source_word.
inheritance needs the columns language, word, label and, if known, etymon.
direction needs language1, word1, language2, word2 and donor.
"""

import argparse

from .. import cli_util
lazy from ..evaluation.evaluation import describe_held_out_score
lazy from ..models.storage import save_model
lazy from ..tasks.labelled_data import load_labelled_data
lazy from ..tasks.registry import get_task
lazy from ..tasks.training import build_trainable_method, fit_full_model


def register(parser: argparse.ArgumentParser) -> None:
    cli_util.add_task(parser)
    cli_util.add_labelled_table(parser)
    parser.add_argument("--method", default="default", help="default, forms, ngrams or word-only")
    cli_util.add_training_options(parser)
    cli_util.add_output(parser, "the model file", required=True)


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    method = build_trainable_method(args.task, args.method, args.seed, args.architecture)
    data = load_labelled_data(get_task(args.task), args.table, **cli_util.get_table_options(args))
    model = fit_full_model(data, method)
    save_model(model, args.output, args.overwrite)
    args.log.info("%s holds model %s, for %s.", args.output, model.version, model.language_names)
    print(describe_held_out_score(data, method))
