"""The result of `annotate`: a verdict for each form, and a summary of them."""

import collections
import dataclasses
from typing import NamedTuple

from ..predictions.rows import PredictionRow
from ..wordlists.wordlist import Lexeme, Wordlist
from .sets import SplitSets

# The values of `Judged_By` and `Judged_Source_By`, in order of precedence.
BY_REVIEW = "review"
BY_EXPERT = "expert"
BY_DICTIONARY = "dictionary"
BY_MODEL = "model"

# The values of `Judged_Note` that several models give.
MODEL_ONLY_LOAN_NOTE = "only the model calls it a loan"
POSSIBLE_LOAN_NOTE = "it may be a loan"

UNKNOWN_DONOR = "an unknown language"
#: The summary lists this many varieties with loans, and this many donors for each.
MAX_SUMMARY_VARIETIES = 30
MAX_SUMMARY_DONORS = 5


class LoanSource(NamedTuple):
    """The donor language and the source word of a loan. Unknown fields are empty."""

    language: str = ""
    word: str = ""
    #: The ID of the wordlist's form of `word`.
    form_id: str = ""
    alignment: str = ""
    #: One of the `BY_` constants.
    named_by: str = ""

    def __str__(self) -> str:
        return f"{self.language} {self.word}".strip()


@dataclasses.dataclass
class Verdict:
    """For one form: the model's prediction, the dictionary's statements and the final decision."""

    origin_verdict: str = ""
    predicted_origin: str = ""
    p_loan: float | None = None
    model_version: str = ""
    #: The dictionary's etymologies of the form, formatted as one cell.
    dictionary_etymology: str = ""
    #: The final decision; None if the form is undecided.
    loan: bool | None = None
    #: One of the `BY_` constants; empty if nothing decided `loan`.
    decided_by: str = ""
    source: LoanSource = dataclasses.field(default_factory=LoanSource)
    #: The reason why a linguist should review the form; empty if there is none.
    review_reason: str = ""

    @property
    def is_predicted_loan(self) -> bool:
        """Whether the dictionary or a model decided that the form is a loan."""
        return bool(self.loan) and self.decided_by in (BY_DICTIONARY, BY_MODEL)


@dataclasses.dataclass(repr=False)
class AnnotationResult:
    """The verdicts on a wordlist's forms. Its `str` and `repr` are a summary for the user."""

    wordlist: Wordlist
    verdicts: dict[Lexeme, Verdict]
    #: The verdicts before the linguist's review is applied.
    unreviewed_verdicts: dict[Lexeme, Verdict]
    pair_predictions: list[PredictionRow]
    split_sets: SplitSets
    #: The task name and version of each model that judged a form.
    model_versions: list[tuple[str, str]]
    notes: list[str]
    #: By form and column, the text that was typed over computed cells.
    edits: dict[Lexeme, dict[str, str]] = dataclasses.field(default_factory=dict)

    @property
    def loans(self) -> list[Lexeme]:
        """The forms that are decided to be loans."""
        return [lexeme for lexeme, verdict in self.verdicts.items() if verdict.loan]

    def count_donors(self) -> dict[str, collections.Counter[str]]:
        """Return by variety name its loan count for each donor, in descending order of totals."""
        counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for lexeme in self.loans:
            donor = self.verdicts[lexeme].source.language or UNKNOWN_DONOR
            counts[lexeme.variety.name][donor] += 1
        variety_names = sorted(counts, key=lambda name: -counts[name].total())
        return {name: counts[name] for name in variety_names}

    def list_forms_to_review(self) -> list[tuple[Lexeme, Verdict]]:
        """Return the forms that have a `concern`: decided ones first, by descending `p_loan`."""

        def get_sort_key(lexeme: Lexeme) -> tuple[bool, float]:
            verdict = self.verdicts[lexeme]
            return verdict.loan is None, -(verdict.p_loan or 0)

        lexemes = [lexeme for lexeme, verdict in self.verdicts.items() if verdict.review_reason]
        return [(lexeme, self.verdicts[lexeme]) for lexeme in sorted(lexemes, key=get_sort_key)]

    def _format_totals(self) -> list[str]:
        verdicts = self.verdicts.values()
        judged_count = sum(verdict.p_loan is not None for verdict in verdicts)
        decision_counts = collections.Counter(
            verdict.decided_by for verdict in verdicts if verdict.decided_by
        )
        breakdown = f" ({_format_counts(decision_counts, 'by')})" if decision_counts else ""
        return [
            f"Forms that a model judged: {judged_count:,} of {len(self.wordlist.lexemes):,}",
            f"Forms with an answer: {decision_counts.total():,}{breakdown}",
            f"Forms to review: {len(self.list_forms_to_review()):,}",
            f"Loans: {len(self.loans):,}",
        ]

    def _format_donors(self) -> list[str]:
        counts_by_variety = list(self.count_donors().items())
        lines = [
            f"  {variety_name}: {_format_counts(donor_counts, 'from', MAX_SUMMARY_DONORS)}"
            for variety_name, donor_counts in counts_by_variety[:MAX_SUMMARY_VARIETIES]
        ]
        if omitted_count := len(counts_by_variety) - len(lines):
            lines.append(f"  and in {omitted_count} more varieties")
        return lines

    def __str__(self) -> str:
        return "\n".join([*self._format_totals(), *self._format_donors(), *self.notes])

    __repr__ = __str__


def _format_counts(
    counts: collections.Counter[str], preposition: str, max_names: int | None = None
) -> str:
    """Return `counts` as in `3 from Arabic, 2 from others`, with at most `max_names` names."""
    entries = counts.most_common(max_names)
    if other_count := counts.total() - sum(form_count for _, form_count in entries):
        entries.append(("others", other_count))
    return ", ".join(f"{form_count:,} {preposition} {name}" for name, form_count in entries)
