"""Labelled rows from a wordlist's loan flags and from the review of them."""

import collections
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..errors import RoboborrowError
from ..io.tables import Table
from ..models.origin.labels import OTHER
from ..progress import logger
from ..sources.records import BORROWED, INHERITED
from ..text.profile import Profile
from ..wordlists import review, varieties
from ..wordlists.vocabulary import Donor
from ..wordlists.wordlist import Lexeme, Wordlist

WORD_COLUMNS = ("language", "word", "segments", "meaning")
LABEL_COLUMNS = ("label", "origin", "donor_language", "donor_word")
#: The origin of a loan is `other` if its donor has fewer loans than this.
MIN_LOANS_PER_DONOR = 10
#: If a greater share of the flagged forms are loans, the list flags only its loans.
#: No language of WOLD has that many: the highest share is under two thirds.
MAX_LOAN_SHARE = 2 / 3


class NoLabelsError(RoboborrowError):
    """A table has no labels for the task."""


def iter_spellings(wordlist: Wordlist, profile: Profile) -> Iterator[tuple[Lexeme, str, str]]:
    """Yield each lexeme with its language and word. A transcribed variety is its own language."""
    varieties.assign_languages_and_spellings(profile, wordlist.lexemes, profile.languages)
    for variety, lexemes in varieties.group_by_variety(wordlist.lexemes).items():
        filled_columns = filter(any, varieties.iter_spelling_columns(lexemes))
        cells = next(filled_columns, None) or [""] * len(lexemes)
        for lexeme, cell in zip(lexemes, cells, strict=True):
            if lexeme.language:
                yield lexeme, lexeme.language, lexeme.spelling
            else:
                yield lexeme, varieties.get_model_language_name(profile, variety), cell


def build_flag_table(wordlist: Wordlist, profile: Profile) -> Table:
    """Return a row per form, with labels for the tasks inheritance and origin."""
    labels = _read_labels(wordlist)
    donors = {lexeme: _get_donor(lexeme) for lexeme, is_loan in labels.items() if is_loan}
    loan_counts = collections.Counter(donor.language for donor in donors.values())
    rows: list[Sequence[str]] = []
    for lexeme, language, word in iter_spellings(wordlist, profile):
        segments = "" if profile.get_language(language).voice else lexeme.segments
        if donor := donors.get(lexeme):
            is_frequent = donor.language and loan_counts[donor.language] >= MIN_LOANS_PER_DONOR
            origin = donor.language if is_frequent else OTHER
            label_cells = [BORROWED, origin, donor.language, donor.word]
        else:
            label = INHERITED if lexeme in labels else ""
            label_cells = [label, label, "", ""]
        rows.append([language, word, segments, lexeme.meaning, *label_cells])
    return Table([*WORD_COLUMNS, *LABEL_COLUMNS], rows, wordlist.table.name)


def _get_donor(lexeme: Lexeme) -> Donor:
    flag = lexeme.flag
    flagged_donor = Donor(flag.donor, flag.source_word) if flag.is_donor_certain else Donor()
    return review.parse_source(lexeme.review) or flagged_donor


def _read_labels(wordlist: Wordlist) -> dict[Lexeme, bool]:
    """Return whether each form that can be trained on is a loan. A review overrides a flag."""
    flags = {
        lexeme: lexeme.flag.loan for lexeme in wordlist.lexemes if lexeme.flag.loan is not None
    }
    labels = {}
    unmarked = []
    for lexeme in wordlist.lexemes:
        decision = review.parse_decision(lexeme.review)
        is_loan = decision.is_loan if decision else lexeme.flag.loan
        if is_loan is not None:
            labels[lexeme] = is_loan
        elif not (decision or lexeme.flag.is_unclear or review.is_unreadable(lexeme.review)):
            unmarked.append(lexeme)
    if not any(labels.values()):
        advice = "Give it a column Loan with true or false, or give a table with labels."
        raise NoLabelsError(
            " ".join([f"{wordlist.table.name} marks no loans.", *wordlist.notes, advice])
        )
    for note in wordlist.notes:
        logger.warning("%s", note)
    # A reviewer does not mark the correct loans of the previous run, so they are not native.
    unreviewed = [lexeme for lexeme in unmarked if not lexeme.previous.was_loan]
    native = _find_native_forms(flags, unmarked) | _find_native_forms(labels, unreviewed)
    if native:
        logger.info("Few but loans are marked, so %s unmarked forms count as native.", len(native))
    return labels | dict.fromkeys(native, False)


def _find_native_forms(labels: Mapping[Lexeme, bool], unmarked: Collection[Lexeme]) -> set[Lexeme]:
    """Return the `unmarked` forms of the varieties whose `labels` are nearly all loans.

    A variety without any label follows the whole list.
    """
    label_counts = collections.Counter(lexeme.variety for lexeme in labels)
    loan_counts = collections.Counter(lexeme.variety for lexeme in labels if labels[lexeme])
    default = loan_counts.total() > MAX_LOAN_SHARE * label_counts.total()
    marks_only_loans = {
        variety: loan_counts[variety] > MAX_LOAN_SHARE * label_count
        for variety, label_count in label_counts.items()
    }
    return {lexeme for lexeme in unmarked if marks_only_loans.get(lexeme.variety, default)}
