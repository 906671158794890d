"""`Split_Cogid`: the cognate sets with each loan in a new one, and with the linguist's edits."""

import collections
import dataclasses
import itertools
from collections.abc import Collection, Hashable, Mapping, Sequence

from ..wordlists.cognate_sets import SetKey, compute_set_numbers, get_set_key
from ..wordlists.computed import NO_SET
from ..wordlists.wordlist import Lexeme

#: In a short wordlist, a set number further above the next lower one was typed, not computed.
MAX_NUMBER_GAP = 20


@dataclasses.dataclass
class SplitSets:
    """The set numbers of a wordlist. An instance is false if there are none."""

    #: The number of each of the wordlist's own cognate sets.
    original_numbers: dict[SetKey, int]
    #: The number that this run computed for each form that has a set.
    computed_numbers: dict[Lexeme, int]
    #: The numbers that the linguist typed into `Split_Cogid`.
    edited_numbers: dict[Lexeme, int]

    def __bool__(self) -> bool:
        return bool(self.original_numbers or self.edited_numbers)

    def has_number(self, lexeme: Lexeme) -> bool:
        """Return whether the form has a computed or an edited number."""
        return lexeme in self.computed_numbers or lexeme in self.edited_numbers

    def get_number(self, lexeme: Lexeme) -> int:
        """Return the form's `Split_Cogid`, or `NO_SET`."""
        return self.edited_numbers.get(lexeme, self.computed_numbers.get(lexeme, NO_SET))

    def get_computed_number(self, lexeme: Lexeme) -> int:
        """Return the form's `Computed_Cogid`.

        It is `NO_SET` if it would equal an edited number, so that the next run detects the edit.
        """
        set_number = self.computed_numbers.get(lexeme, NO_SET)
        return NO_SET if set_number == self.edited_numbers.get(lexeme) else set_number

    def list_ambiguous_forms(self) -> list[Lexeme]:
        """Return the forms whose number changed, though the old one may have been an edit."""
        return [
            lexeme
            for lexeme, set_number in self.computed_numbers.items()
            if lexeme.previous.computed_set is None
            and lexeme not in self.edited_numbers
            and lexeme.previous.split_set not in (None, set_number)
        ]


def compute_split_sets(
    lexemes: Sequence[Lexeme], donors: Mapping[Lexeme, str], unreviewed_loans: Collection[Lexeme]
) -> SplitSets:
    """Give each loan in `donors` a new set, which varieties of one language share.

    `unreviewed_loans` are the loans before the review is applied. Where the computed columns were
    deleted, they show which numbers the last run may have written.
    """
    last_run = _LastRunRecovery(lexemes, donors, unreviewed_loans)
    original_numbers = compute_set_numbers(lexemes, last_run.possible_loans)
    unsplit_numbers = {
        lexeme: original_numbers[get_set_key(lexeme)] for lexeme in lexemes if lexeme.cognate_sets
    }
    previous_numbers = last_run.recover_numbers(unsplit_numbers)
    computed_numbers = dict(unsplit_numbers)
    if original_numbers:
        computed_numbers |= _assign_loan_numbers(
            donors, unsplit_numbers, original_numbers.values(), previous_numbers
        )

    # Without Computed_Cogid, only its number shows that a loan was moved to another loan's set.
    for lexeme in last_run.certain_loans & donors.keys() & computed_numbers.keys():
        is_recorded = lexeme.previous.computed_set is not None
        if not is_recorded and previous_numbers[lexeme] != computed_numbers[lexeme]:
            previous_numbers[lexeme] = NO_SET

    numbers_of_unchanged_forms = {
        lexeme: previous_numbers[lexeme]
        for lexeme in computed_numbers
        if (lexeme in donors) == (lexeme in last_run.possible_loans)
    }
    renumbering = _find_renumbering(numbers_of_unchanged_forms, computed_numbers)
    edited_numbers = _find_edited_numbers(previous_numbers)
    for lexeme, set_number in edited_numbers.items():
        if lexeme.previous.computed_set is not None:
            edited_numbers[lexeme] = renumbering.get(set_number, set_number)
    return SplitSets(original_numbers, computed_numbers, edited_numbers)


class _LastRunRecovery:
    """Recovers the numbers that the last run computed, where its columns no longer hold them."""

    def __init__(
        self,
        lexemes: Sequence[Lexeme],
        loans: Collection[Lexeme],
        unreviewed_loans: Collection[Lexeme],
    ) -> None:
        self.lexemes = lexemes
        #: The forms that the last run may have given a new set.
        self.possible_loans: set[Lexeme] = set()
        #: The forms that it certainly gave one.
        self.certain_loans: set[Lexeme] = set()
        for lexeme in lexemes:
            if lexeme.previous.was_loan is None:
                possible_decisions = [lexeme in loans, lexeme in unreviewed_loans]
            else:
                possible_decisions = [lexeme.previous.was_loan]
            if any(possible_decisions):
                self.possible_loans.add(lexeme)
            if all(possible_decisions):
                self.certain_loans.add(lexeme)

    def recover_numbers(self, unsplit_numbers: Mapping[Lexeme, int]) -> dict[Lexeme, int]:
        """Return the number that the last run computed for each form, or `NO_SET`.

        Where it is not recorded, `Split_Cogid` counts as computed if a run could have written it.
        `unsplit_numbers` has the number of each form's own cognate set.
        """
        loan_numbers = self._find_loan_numbers(unsplit_numbers)
        languages_by_number = collections.defaultdict(set)
        for lexeme in self.lexemes:
            languages_by_number[lexeme.previous.split_set].add(lexeme.language or lexeme.variety)
        previous_numbers = {}
        for lexeme in self.lexemes:
            if lexeme.previous.computed_set is not None:
                previous_numbers[lexeme] = lexeme.previous.computed_set
                continue
            set_number = _get_input_number(lexeme)
            is_unsplit = (
                set_number == unsplit_numbers.get(lexeme) and lexeme not in self.certain_loans
            )
            # No run gives one new number to two languages.
            has_one_language = len(languages_by_number[set_number]) == 1
            loans = self.possible_loans if has_one_language else self.certain_loans
            is_split = set_number in loan_numbers and lexeme in loans
            previous_numbers[lexeme] = set_number if is_unsplit or is_split else NO_SET
        return previous_numbers

    def _find_loan_numbers(self, unsplit_numbers: Mapping[Lexeme, int]) -> set[int]:
        """Return the numbers in `Split_Cogid` that a run may have given to loans.

        Those follow the wordlist's own numbers, with no gap wider than deleted rows would leave.
        """
        original_numbers = set(unsplit_numbers.values())
        input_numbers = set(map(_get_input_number, self.lexemes))
        numeric_set_names = [
            set_number
            for lexeme, set_number in unsplit_numbers.items()
            if str(set_number) in lexeme.cognate_sets
        ]
        max_gap = max(len(self.lexemes), MAX_NUMBER_GAP)
        last_number = max(numeric_set_names, default=NO_SET)
        loan_numbers = set()
        for set_number in sorted(original_numbers | input_numbers):
            if set_number <= last_number:
                continue
            if set_number not in original_numbers and set_number - last_number <= max_gap:
                loan_numbers.add(set_number)
            last_number = set_number
        return loan_numbers


def _get_input_number(lexeme: Lexeme) -> int:
    """Return the form's `Split_Cogid` in the input, or `NO_SET`."""
    return lexeme.previous.split_set or NO_SET


def _assign_loan_numbers(
    donors: Mapping[Lexeme, str],
    unsplit_numbers: Mapping[Lexeme, int],
    original_numbers: Collection[int],
    previous_numbers: Mapping[Lexeme, int],
) -> dict[Lexeme, int]:
    """Return the new set number of each loan: its previous one, unless that is in use."""
    loan_groups: dict[Hashable, list[Lexeme]] = collections.defaultdict(list)
    for lexeme, donor in donors.items():
        if lexeme in unsplit_numbers and lexeme.language:
            loan_groups[unsplit_numbers[lexeme], lexeme.language, donor].append(lexeme)
        else:
            loan_groups[lexeme].append(lexeme)
    used_numbers = {NO_SET, *original_numbers}
    input_numbers = map(_get_input_number, previous_numbers)
    max_number = max([*used_numbers, *previous_numbers.values(), *input_numbers])
    unused_numbers = itertools.count(max_number + 1)
    loan_numbers: dict[Lexeme, int] = {}
    for members in loan_groups.values():
        reusable_numbers = [
            previous_numbers[member]
            for member in members
            if member.previous.was_loan is not False
            and previous_numbers[member] not in used_numbers
        ]
        set_number = reusable_numbers[0] if reusable_numbers else next(unused_numbers)
        used_numbers.add(set_number)
        loan_numbers.update(dict.fromkeys(members, set_number))
    return loan_numbers


def _find_edited_numbers(previous_numbers: Mapping[Lexeme, int]) -> dict[Lexeme, int]:
    """Return the numbers in `Split_Cogid` that differ from the computed `previous_numbers`."""
    edited_numbers = {}
    for lexeme, previous_number in previous_numbers.items():
        input_number = lexeme.previous.split_set
        is_removed = input_number == NO_SET and lexeme.previous.computed_set != NO_SET
        if input_number is not None and (input_number != previous_number or is_removed):
            edited_numbers[lexeme] = input_number
    return edited_numbers


def _find_renumbering(
    previous_numbers: Mapping[Lexeme, int], current_numbers: Mapping[Lexeme, int]
) -> dict[int, int]:
    """Return the current number of each previous set whose forms are still in one set."""
    successors = collections.defaultdict(set)
    for lexeme, previous_number in previous_numbers.items():
        successors[previous_number].add(current_numbers[lexeme])
    return {
        previous_number: new_numbers.pop()
        for previous_number, new_numbers in successors.items()
        if previous_number != NO_SET and len(new_numbers) == 1
    }
