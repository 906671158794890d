"""The input columns, which alone hold a linguist's decisions."""

import enum
from collections.abc import Sequence

from ..progress import format_list
from ..text.cell_parsing import is_null
from . import vocabulary
from .vocabulary import Donor
from .wordlist import Lexeme, Review

REVIEW = "Review"
REVIEW_SOURCE = "Review_Source"
REVIEW_NOTE = "Review_Note"
#: In the order of the fields of `Review`.
REVIEW_COLUMNS = (REVIEW, REVIEW_SOURCE, REVIEW_NOTE)
MAX_LISTED_FORMS = 8


class Decision(enum.StrEnum):
    """A valid value of the column `Review`."""

    LOAN = "loan"
    NO_LOAN = "no loan"
    UNSURE = "unsure"

    @property
    def is_loan(self) -> bool | None:
        """The decision as a boolean; None for `UNSURE`."""
        return None if self is Decision.UNSURE else self is Decision.LOAN


def parse_decision(review: Review) -> Decision | None:
    """Return the decision in the column `Review`; None if the cell is empty or unreadable."""
    if vocabulary.is_unsure(review.decision):
        return Decision.UNSURE
    is_loan = vocabulary.parse_boolean(review.decision)
    if is_loan is None:
        return None
    return Decision.LOAN if is_loan else Decision.NO_LOAN


def parse_source(review: Review) -> Donor | None:
    """Return the donor in `Review_Source`: an empty one for `unknown`, None if it names none."""
    cell = " ".join(review.source.split())
    if vocabulary.is_unknown_donor(cell):
        return Donor()
    if is_null(cell) or not vocabulary.may_name_donor(cell):
        return None
    return vocabulary.split_donor(cell)


def is_unreadable(review: Review) -> bool:
    """Return whether `Review` holds text, other than dashes, that is not a valid decision."""
    return bool(review.decision.strip(" -–—")) and parse_decision(review) is None


def format_form_list(lexemes: Sequence[Lexeme]) -> str:
    """Return the first `MAX_LISTED_FORMS` of `lexemes`, each as `form (ID)`, for a message."""
    labels = [f"{lexeme.first_form} ({lexeme.id})" for lexeme in lexemes]
    return format_list(labels, MAX_LISTED_FORMS)


def describe_unreadable_reviews(lexemes: Sequence[Lexeme]) -> list[str]:
    """Return a note on the cells of `Review` that hold no decision, if there are any."""
    unreadable = [lexeme for lexeme in lexemes if is_unreadable(lexeme.review)]
    if not unreadable:
        return []
    return [
        f"Review must be {', '.join(Decision)} or empty. Other text, such as "
        f"{unreadable[0].review.decision!r}, is kept and decides nothing: "
        f"{format_form_list(unreadable)}."
    ]
