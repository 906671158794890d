"""A character matrix as NEXUS, in the dialect of the program that will read it."""

import itertools
import operator
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

lazy from anyascii import anyascii
lazy from commonnexus import Block, Nexus

from ..errors import RoboborrowError
from ..io.atomic import write_text
from ..io.tables import deduplicate_names
from ..version import __version__
from ..wordlists.computed import NO_SET
from ..wordlists.wordlist import Variety
from .matrix import ABSENT, PRESENT, UNKNOWN, Character, CharacterMatrix, build_matrix
from .result import AnnotationResult

BEAST = "beast"
MRBAYES = "mrbayes"
IQTREE = "iqtree"
#: MrBayes rejects a name of 100 characters, and a label gains a prefix and a suffix.
MAX_LABEL_LENGTH = 70
COMMENT_LINE_WIDTH = 98
_BINARY_FORMAT = 'DATATYPE=STANDARD SYMBOLS="01" MISSING=? GAP=-'


def add_ascertainment_columns(matrix: CharacterMatrix) -> CharacterMatrix:
    """Begin each concept with a column that is 0, or ? for a variety without data on it."""
    characters = []
    for concept, concept_characters in _group_by_concept(matrix):
        has_data = _compute_data_mask(concept_characters)
        states = "".join(ABSENT if is_coded else UNKNOWN for is_coded in has_data)
        characters += [Character(concept, NO_SET, states), *concept_characters]
    return matrix._replace(characters=characters)


def drop_constant_characters(matrix: CharacterMatrix) -> CharacterMatrix:
    """Drop the characters with one known state, and then the varieties without any state."""
    variable_characters = [
        character
        for character in matrix.characters
        if PRESENT in character.states and ABSENT in character.states
    ]
    if not variable_characters:
        raise RoboborrowError("Every character of the matrix is constant, which IQ-TREE rejects.")
    has_data = _compute_data_mask(variable_characters)
    characters = [
        character._replace(states="".join(itertools.compress(character.states, has_data)))
        for character in variable_characters
    ]
    return CharacterMatrix(list(itertools.compress(matrix.varieties, has_data)), characters)


def _group_by_concept(matrix: CharacterMatrix) -> Iterator[tuple[str, list[Character]]]:
    for concept, characters in itertools.groupby(matrix.characters, operator.attrgetter("concept")):
        yield concept, list(characters)


def _iter_variety_states(characters: Iterable[Character]) -> Iterator[tuple[str, ...]]:
    """Yield for each variety its states in `characters`."""
    return zip(*(character.states for character in characters), strict=True)


def _compute_data_mask(characters: Iterable[Character]) -> list[bool]:
    """Return for each variety whether it has a known state in any of `characters`."""
    return [set(states) != {UNKNOWN} for states in _iter_variety_states(characters)]


class NexusDialect(NamedTuple):
    """The NEXUS conventions of one phylogenetics program."""

    program_name: str
    adapt_matrix: Callable[[CharacterMatrix], CharacterMatrix]
    #: The arguments of the command FORMAT.
    data_format: str
    #: Whether the program reads CHARSTATELABELS. If not, the labels are written as a comment.
    reads_labels: bool
    #: The name of the block that holds the charsets.
    charset_block: str
    #: The name and arguments of each further command in that block.
    extra_commands: Sequence[tuple[str, str]]
    #: The header's sentence on correcting for ascertainment bias.
    ascertainment_note: str


#: By the value of the option `program`. The first is the default.
DIALECTS: Mapping[str, NexusDialect] = {
    BEAST: NexusDialect(
        program_name="BEAST 2",
        adapt_matrix=add_ascertainment_columns,
        data_format=_BINARY_FORMAT,
        reads_labels=True,
        charset_block="SETS",
        extra_commands=(),
        ascertainment_note=(
            "Each charset begins with its ascertainment column. Analyze each as a partition with "
            'ascertained="true" excludefrom="0" excludeto="1", as the templates of Babel do.'
        ),
    ),
    MRBAYES: NexusDialect(
        program_name="MrBayes",
        adapt_matrix=lambda matrix: matrix,
        data_format="DATATYPE=RESTRICTION MISSING=? GAP=-",
        reads_labels=False,
        charset_block="MRBAYES",
        extra_commands=[("LSET", "CODING=NOABSENCESITES")],
        ascertainment_note="The block MRBAYES corrects for the absence of all-zero characters.",
    ),
    IQTREE: NexusDialect(
        program_name="IQ-TREE",
        adapt_matrix=drop_constant_characters,
        data_format=_BINARY_FORMAT,
        reads_labels=False,
        charset_block="SETS",
        extra_commands=(),
        ascertainment_note=(
            "Constant characters are left out, so correct for that: -st BIN -m GTR2+ASC."
        ),
    ),
}


def build_nexus(result: AnnotationResult, loan_treatment: str, program: str) -> str:
    """Return the text of a NEXUS file for `program`, which is a key of `DIALECTS`."""
    return _NexusFormatter(result, loan_treatment, DIALECTS[program]).format_file()


def write_nexus(
    result: AnnotationResult, path: Path, loan_treatment: str, program: str
) -> list[str]:
    """Write the text of `build_nexus` to `path`, and return notes on the matrix."""
    formatter = _NexusFormatter(result, loan_treatment, DIALECTS[program])
    write_text(path, formatter.format_file())
    return formatter.describe_matrix()


class _NexusFormatter:
    """Formats the matrix of `result` in one `dialect`."""

    def __init__(
        self, result: AnnotationResult, loan_treatment: str, dialect: NexusDialect
    ) -> None:
        self.result = result
        self.loan_treatment = loan_treatment
        self.dialect = dialect
        self.full_matrix = build_matrix(result, loan_treatment)
        self.matrix = dialect.adapt_matrix(self.full_matrix)
        self.taxon_labels = _build_labels(
            {variety: _get_taxon_name(variety) for variety in self.full_matrix.varieties}
        )
        self.concept_labels = _build_labels(result.wordlist.concept_names)

    def format_file(self) -> str:
        """Return the data block, with the header as its comment, and the block of charsets."""
        sentences = [
            f"Written by roboborrow {__version__}. Loans: {self.loan_treatment}.",
            *self.describe_matrix(),
            *self._describe_taxa(),
        ]
        header = "\n".join(
            textwrap.fill(sentence, COMMENT_LINE_WIDTH, break_on_hyphens=False)
            for sentence in sentences
        )
        data_block = Block.from_commands(self._list_data_commands(), name="DATA", comment=header)
        charset_commands = [*self._list_charsets(), *self.dialect.extra_commands]
        charset_block = Block.from_commands(charset_commands, name=self.dialect.charset_block)
        return f"{Nexus.from_blocks(data_block, charset_block)}\n"

    def describe_matrix(self) -> list[str]:
        """Return sentences on the matrix's size and on its ascertainment correction."""
        varieties, characters = self.matrix
        set_count = sum(character.set_number != NO_SET for character in characters)
        return [
            f"The matrix for {self.dialect.program_name} has {len(varieties):,} taxa and "
            f"{len(characters):,} characters, which code {set_count:,} of "
            f"{len(self.full_matrix.characters):,} cognate sets.",
            self.dialect.ascertainment_note,
        ]

    def _describe_taxa(self) -> list[str]:
        """Return sentences on the taxa that are omitted, or whose loans may be undetected."""
        examined_varieties = {
            lexeme.variety
            for lexeme, verdict in self.result.unreviewed_verdicts.items()
            if verdict.p_loan is not None
        }
        decided_varieties = {
            lexeme.variety for lexeme, verdict in self.result.verdicts.items() if verdict.decided_by
        }
        unexamined_labels = []
        flagged_labels = []
        omitted_labels = []
        for variety, label in self.taxon_labels.items():
            if variety not in self.matrix.varieties:
                omitted_labels.append(label)
            elif variety in examined_varieties:
                continue
            elif variety in decided_varieties:
                flagged_labels.append(label)
            else:
                unexamined_labels.append(label)
        labels_by_title = {
            "Not examined for loans": unexamined_labels,
            "Not examined for loans, beyond the wordlist's own flags and review": flagged_labels,
            "Left out, as they have no data": omitted_labels,
        }
        sentences = [
            f"{title}: {', '.join(labels)}." for title, labels in labels_by_title.items() if labels
        ]
        return sentences or ["Every taxon was examined for loans."]

    def _list_data_commands(self) -> list[tuple[str, ...]]:
        """Return the name, arguments and optional comment of each command of the data block."""
        varieties, characters = self.matrix
        commands: list[tuple[str, ...]] = [
            ("DIMENSIONS", f"NTAX={len(varieties)} NCHAR={len(characters)}"),
            ("FORMAT", self.dialect.data_format),
        ]
        labels = self._format_character_labels()
        rows = self._format_rows()
        if self.dialect.reads_labels:
            return [*commands, ("CHARSTATELABELS", labels), ("MATRIX", rows)]
        return [*commands, ("MATRIX", rows, f"Characters:{labels}")]

    def _format_character_labels(self) -> str:
        lines = []
        for position, character in enumerate(self.matrix.characters, 1):
            if character.set_number == NO_SET:
                suffix = "ascertainment"
            else:
                suffix = str(character.set_number).replace("-", "n")
            lines.append(f"\n  {position} {self.concept_labels[character.concept]}_{suffix}")
        return ",".join(lines) + "\n"

    def _format_rows(self) -> str:
        labels = [self.taxon_labels[variety] for variety in self.matrix.varieties]
        label_width = max(map(len, labels))
        rows = zip(labels, _iter_variety_states(self.matrix.characters), strict=True)
        lines = [f"\n  {label:{label_width}}  {''.join(states)}" for label, states in rows]
        return "".join(lines) + "\n"

    def _list_charsets(self) -> list[tuple[str, str]]:
        """Return a CHARSET command for each concept. Its positions are 1-based and inclusive."""
        commands = []
        end = 0
        for concept, characters in _group_by_concept(self.matrix):
            start = end + 1
            end += len(characters)
            span = f"{start}-{end}" if end > start else str(start)
            commands.append(("CHARSET", f"concept_{self.concept_labels[concept]} = {span}"))
        return commands


def _get_taxon_name(variety: Variety) -> str:
    """Return the variety's name, prefixed if it is a number, which NEXUS reads as a position."""
    return f"taxon {variety.name}" if variety.name.isdigit() else variety.name


def _build_labels[KeyT](names: Mapping[KeyT, str]) -> dict[KeyT, str]:
    """Return for each of `names` a distinct label of ASCII letters, digits and underscores."""
    labels = []
    for name in names.values():
        label = re.sub(r"[^A-Za-z0-9]+", "_", anyascii(name)).strip("_")
        labels.append(label[:MAX_LABEL_LENGTH] or "unnamed")
    return dict(zip(names, deduplicate_names(labels, str.lower), strict=True))
