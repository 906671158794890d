"""
Read a dictionary dump as a table of etymologies.

The table can go straight to train, evaluate, audit and reproduce. With --raw it becomes a source
of the dataset instead.
"""

import argparse
import datetime
from pathlib import Path

from .. import cli_util
lazy from ..io.atomic import check_not_input, check_output_path
lazy from ..sources import formats, raw_writer
lazy from ..sources.dataset_directory import DatasetDirectory


def _parse_assignment(text: str) -> tuple[str, str]:
    role, separator, name = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"must have the form ROLE=NAME; got {text!r}")
    return role, name


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("format", help="etymology-db, wiktextract, dex, whitaker, littre or table")
    parser.add_argument("file", type=Path)
    cli_util.add_output(parser, "a .csv, .tsv or .xlsx file, in place of standard output")
    raw_options = parser.add_argument_group("adding a source to raw/")
    raw_options.add_argument("--raw", action="store_true", help="store the extract in raw/NAME")
    raw_options.add_argument("--name", help="the source's key; if absent, wiktionary, dex or table")
    raw_options.add_argument("--citation", help="how to cite the dictionary; a table needs this")
    raw_options.add_argument(
        "--date", type=datetime.date.fromisoformat, help="the dump's date; by default, the file's"
    )
    format_options = parser.add_argument_group("options of one format")
    format_options.add_argument(
        "--column",
        dest="columns",
        type=_parse_assignment,
        action="append",
        metavar="ROLE=NAME",
        help="table: the column for word, language, etymon, source_language, relation or gloss",
    )
    format_options.add_argument(
        "--language",
        action="append",
        help="Wiktionary: a language to read, by name or code, and may be repeated; "
        "table: the words' language, if no column gives it",
    )
    format_options.add_argument(
        "--ancestor", help="Wiktionary: the language that those inherit from"
    )
    format_options.add_argument(
        "--donors",
        dest="donors_output",
        type=Path,
        metavar="FILE",
        help="Wiktionary: also write the donors' words, for train origin --donors",
    )
    cli_util.add_encoding(parser)
    format_options.add_argument(
        "--edition",
        dest="editions",
        action="append",
        metavar="ID",
        help="dex: in place of 1 and 27",
    )


@cli_util.wrap_command
def run(args: argparse.Namespace) -> None:
    names = ("name", "citation", "date", "columns", "language", "ancestor", "editions", "encoding")
    options = {name: vars(args)[name] for name in names}
    if args.donors_output:
        check_output_path(args.donors_output, args.overwrite)
        check_not_input(args.donors_output, args.file)
    is_stored_wiktionary = args.raw and args.format in formats.WIKTIONARY_FORMATS
    needs_donors = bool(args.donors_output or is_stored_wiktionary)
    extract = formats.extract(args.format, args.file, donor_words=needs_donors, **options)
    if args.raw:
        raw_writer.write_raw_source(extract, DatasetDirectory.get_active(), args.overwrite)
    if args.output or not args.raw:
        extract.table().write(args.output, args.overwrite)
    if args.donors_output:
        extract.build_donor_table().write(args.donors_output, args.overwrite)
    args.log.info("%s", extract)
