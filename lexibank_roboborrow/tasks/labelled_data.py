"""Training data from labelled rows, from etymologies, or from a wordlist with loan flags."""

import collections
import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import RoboborrowError
from ..io.tables import Table, TableLike, load_table, read_table
from ..lexicon.corpus import Corpus
from ..memory import disable_gc
from ..progress import logger
from ..sources import etymology_table
from ..sources.dataset_directory import DatasetDirectory
from ..sources.dictionary import Dictionary
from ..sources.records import DonorWord
from ..text.cell_parsing import is_null, parse_forms
from ..text.profile import Profile
from ..type_aliases import PathLike
from ..wordlists import columns, lingpy_format
from ..wordlists.parsing import add_language, parse_wordlist
from ..wordlists.reading import find_main_file, read_wordlist
from ..wordlists.wordlist import WordlistInput
from .base import ColumnLayout, Examples, ParseContext
from .prediction import check_table
from .task import AnyTask
from .wordlist_labels import NoLabelsError, build_flag_table, iter_spellings

#: A message lists this many of the reasons for which rows are skipped.
MAX_LISTED_REASONS = 5
DONOR_LAYOUT = ("language", "word")


@dataclasses.dataclass
class ParsedRows:
    """A labelled table, parsed by its task."""

    #: These three have one element per row of the table.
    cases: list[Any]
    remarks: list[str]
    labels: list[Any]
    #: The rows that have a case.
    examples: Examples[Any, Any]
    #: Of shape (n_examples,): the index of each example's row, and whether to train on it.
    row_indices: np.ndarray
    is_trainable: np.ndarray


@dataclasses.dataclass
class LabelledData:
    """A labelled table, with its task and the corpus that its models may read."""

    task: AnyTask
    table: Table
    corpus: Corpus
    #: For each row, the reason not to train on it; empty for most.
    exclusion_reasons: Sequence[str]

    @disable_gc()
    def parse_rows(self, stems: bool = True, quiet: bool = False) -> ParsedRows:
        """Return the cases and labels. With `stems`, etymons are reduced to their stems.

        Rows without a case or a label are counted in a warning, unless `quiet`.
        """
        profile = self.corpus.profile
        context = ParseContext(profile, stems_etymons=stems)
        cases, remarks = self.task.parser.parse_table(context, self.table)
        labels = self.task.label_reader.parse_labels(profile, self.table, cases)
        self._report_skipped_rows(cases, labels, quiet)
        row_indices = [index for index, case in enumerate(cases) if not isinstance(case, str)]
        examples = self.task.trainer.build_examples(
            [cases[index] for index in row_indices], [labels[index] for index in row_indices]
        )
        is_trainable = [
            bool(labels[index]) and not self.exclusion_reasons[index] for index in row_indices
        ]
        return ParsedRows(
            cases, remarks, labels, examples, np.array(row_indices), np.array(is_trainable)
        )

    def _report_skipped_rows(
        self, cases: Sequence[Any], labels: Sequence[Any], quiet: bool
    ) -> None:
        counts: collections.Counter[str] = collections.Counter()
        for case, label, exclusion in zip(cases, labels, self.exclusion_reasons, strict=True):
            if not exclusion and (isinstance(case, str) or not label):
                counts[case if isinstance(case, str) else "no label"] += 1
        summary = "; ".join(
            f"{reason} ({count:,})" for reason, count in counts.most_common(MAX_LISTED_REASONS)
        )
        if counts.total() == len(cases):
            raise RoboborrowError(f"No row of {self.table.name} can be learnt from: {summary}.")
        if counts and not quiet:
            logger.warning(
                "%s of %s rows are not learnt from: %s.", counts.total(), len(cases), summary
            )


def load_labelled_data(
    task: AnyTask,
    source: TableLike | None,
    donors: Iterable[PathLike] = (),
    encoding: str | None = None,
    language: str | None = None,
    native: str | None = None,
    include_excluded: bool = False,
) -> LabelledData:
    """Return the labelled rows of `source` or, if it is None, of the active dataset's dictionary.

    With `include_excluded`, they include a dictionary's statements that must not be trained on.
    The other parameters are those of `train`.
    """
    label_reader = task.label_reader
    if native and not label_reader.accepts_native_label:
        raise RoboborrowError(f"The task {task.name} takes no --native.")
    corpus = Corpus.from_directory(DatasetDirectory.get_active())
    profile = corpus.profile
    if source is None:
        dictionary = label_reader.get_dictionary(corpus)
        table, exclusion_reasons = label_reader.build_labelled_table(dictionary, include_excluded)
    else:
        table = _read_source(task, source, profile, encoding, language)
        if any(table.has_columns(*layout) for layout in _list_labelled_layouts(task)):
            table = label_reader.normalize_labels(profile, table, native)
            exclusion_reasons = [""] * len(table.rows)
        else:
            dictionary = Dictionary(profile, etymology_table.read_etymologies(profile, table))
            profile = dictionary.profile
            table, exclusion_reasons = label_reader.build_labelled_table(
                dictionary, include_excluded
            )
    if not table.rows:
        raise NoLabelsError(f"There are no labelled rows for {task.name} in {table.name}.")
    check_table(task, profile, table)

    profile = profile.with_ancestors(label_reader.find_ancestors(profile, table))
    corpus = _select_corpus(task, table, corpus, profile)
    donor_words: list[DonorWord] = []
    for path in donors:
        donor_words += _iter_donor_words(Path(path), corpus.profile, encoding)
    if donor_words:
        corpus = dataclasses.replace(corpus, donor_lists=donor_words)
    return LabelledData(task, table, corpus, exclusion_reasons)


def _list_labelled_layouts(task: AnyTask) -> list[ColumnLayout]:
    return [(*layout, task.schema.label_column) for layout in task.schema.layouts]


def _select_corpus(task: AnyTask, table: Table, corpus: Corpus, profile: Profile) -> Corpus:
    """Return the part of `corpus` that a model of the languages of `table` may read."""
    language_names: set[str] = set()
    for word_columns in task.parser.list_word_columns(table):
        language_names.update(table.get_column(word_columns.language))
    donor_names = {*table.get_column("source_language"), *table.get_column("origin")}
    language_ids = {profile.get_language(name).id for name in language_names}
    donor_ids = {profile.get_lineage_id(name) for name in donor_names}
    return corpus.select_family(profile, language_ids, donor_ids)


def _read_source(
    task: AnyTask, source: TableLike, profile: Profile, encoding: str | None, language: str | None
) -> Table:
    """Return labelled rows or etymologies as they are, and a wordlist's flags as labelled rows."""
    layouts = [*_list_labelled_layouts(task), etymology_table.REQUIRED_COLUMNS]
    if language:
        layouts = [[name for name in layout if name != "language"] for layout in layouts]
    path = find_main_file(Path(source)) if isinstance(source, str | os.PathLike) else None
    is_lingpy_wordlist = hasattr(source, "iter_rows") and hasattr(source, "cols")
    if is_lingpy_wordlist:
        wordlist = parse_wordlist(lingpy_format.read_lingpy(source), language)
    elif path and path.suffix.lower() == ".json":
        wordlist = read_wordlist(path, language=language)
    else:
        table = load_table(path or source, *layouts, *columns.list_layouts(), encoding=encoding)
        if not table.rows:
            return table
        if any(table.has_columns(*layout) for layout in layouts):
            return add_language(table, language, "language") if language else table
        if path:
            wordlist = read_wordlist(path, encoding, language)
        else:
            wordlist = parse_wordlist(WordlistInput(table), language)
    table = build_flag_table(wordlist, profile)
    if not table.has_columns(task.schema.label_column):
        raise NoLabelsError(
            f"A wordlist's loan flags are labels for inheritance and origin, but not {task.name}."
        )
    return table


def _iter_donor_words(path: Path, profile: Profile, encoding: str | None) -> Iterator[DonorWord]:
    """Yield each form of a table with the columns `language` and `word`, or of a wordlist."""
    for record in _read_donor_records(find_main_file(path), profile, encoding):
        if is_null(record.word) or not record.language:
            continue
        entries = record.entries if record.entries.isdecimal() else "1"
        for form in parse_forms(profile, profile.get_lineage_id(record.language), record.word):
            yield record._replace(word=form, entries=entries)


def _read_donor_records(path: Path, profile: Profile, encoding: str | None) -> list[DonorWord]:
    if path.suffix.lower() != ".json":
        table = read_table(path, DONOR_LAYOUT, *columns.list_layouts(), encoding=encoding)
        if table.has_columns(*DONOR_LAYOUT):
            gloss_column = table.select_column_name("gloss", "meaning", "concept")
            records = table.get_records(*DONOR_LAYOUT, "origin", "entries", gloss_column)
            return [DonorWord(*record) for record in records]
    return [
        DonorWord(lexeme.variety.name, word, gloss=lexeme.meaning)
        for lexeme, _, word in iter_spellings(read_wordlist(path, encoding), profile)
    ]
