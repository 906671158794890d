"""
Show a verdict and its evidence.

es:almohada asks where a word came from, fr:droit la:directus whether it was inherited from that
etymon, and es:tacaño it:taccagno which language lent it. Three words or more, or two of one
language, are each asked about alone.
"""

import argparse

from .. import cli_util
from ..errors import RoboborrowError
from ..memory import disable_gc, promote_objects
lazy from ..io.atomic import write_text
lazy from ..reports.pages import write_page
lazy from ..tasks.explaining import explain_words

TEXT_SUFFIXES = ("", ".txt", ".md")


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="LANGUAGE:WORD", nargs="+")
    parser.add_argument("--meaning", default="", help="the meaning of a single word, in English")
    parser.add_argument("--each", action="store_true", help="ask about each of two words alone")
    cli_util.add_prediction_options(parser)
    cli_util.add_output(parser, "an .html page or a text file, in place of standard output")


@cli_util.wrap_command
@disable_gc()  # Also while the library is imported, which is a third of the time.
def run(args: argparse.Namespace) -> None:
    if (
        args.output
        and not cli_util.has_html_output(args)
        and args.output.suffix.lower() not in TEXT_SUFFIXES
    ):
        raise RoboborrowError(f"explain writes .html or .txt, not {args.output.suffix}.")
    options = cli_util.get_prediction_options(args)
    explanations = explain_words(args.words, args.model, args.meaning, options, args.each)
    text = "\n\n\n".join(map(str, explanations))
    if cli_util.has_html_output(args):
        write_page(explanations, args.output, args.overwrite)
    elif args.output:
        write_text(args.output, f"{text}\n", args.overwrite)
    else:
        print(text)
    promote_objects()
