"""An annotated wordlist as a binary character matrix, for inferring a phylogeny."""

import collections
import dataclasses
from collections.abc import Collection
from typing import NamedTuple

from ..errors import RoboborrowError
from ..wordlists.computed import NO_SET
from ..wordlists.wordlist import Lexeme, Variety
from .result import AnnotationResult

#: A loan gets a character of its own.
SPLIT = "split"
#: A loan is omitted.
DROP = "drop"
#: A loan is omitted, and the sets of its concept that its variety lacks are coded as unknown.
MISSING = "missing"
LOAN_TREATMENTS = (SPLIT, DROP, MISSING)

PRESENT = "1"
ABSENT = "0"
UNKNOWN = "?"


class Character(NamedTuple):
    """One column of the matrix: a cognate set within a concept."""

    #: The concept's normalised name.
    concept: str
    #: The set's `Split_Cogid`, or `NO_SET` for the concept's ascertainment column.
    set_number: int
    #: One state for each variety.
    states: str


class CharacterMatrix(NamedTuple):
    """A binary matrix with one row for each variety."""

    varieties: list[Variety]
    #: The characters of each concept are adjacent.
    characters: list[Character]


@dataclasses.dataclass
class _ConceptCoding:
    """The varieties that have words for one concept."""

    varieties_by_set: dict[int, set[Variety]] = dataclasses.field(default_factory=dict)
    #: Those with a word in any set, even if it is an omitted loan.
    coded_varieties: set[Variety] = dataclasses.field(default_factory=set)
    #: Those with a loan that is treated as missing data.
    masked_varieties: set[Variety] = dataclasses.field(default_factory=set)

    def encode_states(self, set_number: int, varieties: Collection[Variety]) -> str:
        """Return the state of each of `varieties` for the set `set_number`."""
        states = dict.fromkeys(self.coded_varieties - self.masked_varieties, ABSENT)
        states |= dict.fromkeys(self.varieties_by_set[set_number], PRESENT)
        return "".join([states.get(variety, UNKNOWN) for variety in varieties])


def build_matrix(result: AnnotationResult, loan_treatment: str) -> CharacterMatrix:
    """Return a character for each concept and set. `loan_treatment` is in `LOAN_TREATMENTS`.

    A variety's state is unknown where it has no word in any set for the concept. A form of
    several sets, such as a compound, is present in each.
    """
    wordlist = result.wordlist
    if not result.split_sets:
        raise RoboborrowError(f"{wordlist.table.name} has no cognate sets, which a matrix needs.")
    codings = _collect_codings(result, loan_treatment)
    varieties = list(
        dict.fromkeys(lexeme.variety for lexeme in wordlist.lexemes if lexeme.concepts)
    )
    characters = []
    for concept in wordlist.concept_names:
        if coding := codings.get(concept):
            for set_number in sorted(coding.varieties_by_set):
                states = coding.encode_states(set_number, varieties)
                characters.append(Character(concept, set_number, states))
    if not characters:
        if codings:
            cause = (
                f"every form in a cognate set is a loan, which --loans {loan_treatment} leaves out"
            )
        else:
            cause = "no form has both a concept and a cognate set"
        raise RoboborrowError(f"The matrix of {wordlist.table.name} would be empty: {cause}.")
    return CharacterMatrix(varieties, characters)


def _collect_codings(result: AnnotationResult, loan_treatment: str) -> dict[str, _ConceptCoding]:
    """Return the coding of each concept that has a form in a cognate set."""
    codings: dict[str, _ConceptCoding] = collections.defaultdict(_ConceptCoding)
    for lexeme, verdict in result.verdicts.items():
        for set_number in _list_set_numbers(result, lexeme):
            for concept in lexeme.concepts:
                coding = codings[concept]
                coding.coded_varieties.add(lexeme.variety)
                if not verdict.loan or loan_treatment == SPLIT:
                    coding.varieties_by_set.setdefault(set_number, set()).add(lexeme.variety)
                elif loan_treatment == MISSING:
                    coding.masked_varieties.add(lexeme.variety)
    return dict(codings)


def _list_set_numbers(result: AnnotationResult, lexeme: Lexeme) -> list[int]:
    """Return the `Split_Cogid` of a loan or an edited form, and else all the form's own sets."""
    split_sets = result.split_sets
    set_number = split_sets.get_number(lexeme)
    if set_number == NO_SET:
        return []
    if result.verdicts[lexeme].loan or lexeme in split_sets.edited_numbers:
        return [set_number]
    return [split_sets.original_numbers[(set_name,)] for set_name in lexeme.cognate_sets]
