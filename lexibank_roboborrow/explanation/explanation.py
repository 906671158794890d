"""An explanation, and its rendering as text. Cited letters and words stand between ‹ and ›."""

import dataclasses
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..text.alignment import Alignment, Pair

#: The summary lists this many reasons after the prior, and sums the others.
MAX_LISTED_REASONS = 8
LINE_WIDTH = 100


class Reason(NamedTuple):
    """One term of the model's score."""

    text: str
    #: In log odds. A positive weight supports the second of the explanation's `answers`.
    weight: float


class Section(NamedTuple):
    """A heading with lines of text. A section without lines is not shown."""

    title: str
    lines: list[str]


@dataclasses.dataclass
class Explanation:
    """A judgement with its evidence. `str` renders it as text."""

    task: str
    #: The words of the question.
    title: str
    #: The verdict in one sentence, with its probability.
    sentence: str
    #: The task's judgement, which has at least a `verdict` and a `note`.
    judgement: Any
    pair: Pair | None
    #: The answers that a negative and a positive weight support.
    answers: tuple[str, str]
    #: The prior comes first. The weights add up to the log odds of the second answer.
    reasons: list[Reason]
    #: The sections before the weights, such as sound laws and rival sources, and those after them.
    findings: list[Section] = dataclasses.field(default_factory=list)
    background: list[Section] = dataclasses.field(default_factory=list)
    #: The dictionary's etymologies of the words, and the version of the model.
    dictionary: str = ""
    model: str = ""

    def summary(self) -> list[Reason]:
        """Return the prior, the reasons with the largest weights, and the sum of the others."""
        listed = self.reasons[: MAX_LISTED_REASONS + 1]
        remaining = self.reasons[MAX_LISTED_REASONS + 1 :]
        if len(remaining) <= 1:
            return self.reasons
        remaining_weight = sum(reason.weight for reason in remaining)
        return [*listed, Reason(f"{len(remaining)} smaller reasons", remaining_weight)]

    def __str__(self) -> str:
        total_weight = sum(reason.weight for reason in self.reasons)
        lines = [
            f"{self.title}: {self.judgement.verdict}",
            self.sentence,
            "",
            *_iter_alignment_lines(self.pair),
            *_iter_section_lines(self.findings),
            f"Evidence in log odds (- {self.answers[0]}, + {self.answers[1]})",
            *(f"  {reason.weight:+6.2f}  {reason.text}" for reason in self.summary()),
            f"  {total_weight:+6.2f}  in all",
            "",
            *_iter_section_lines(self.background),
            f"Dictionary: {self.dictionary or 'no entry'}",
        ]
        return "\n".join(
            textwrap.fill(line, LINE_WIDTH, subsequent_indent="    ") for line in lines
        )


def format_percent(probability: float) -> str:
    """Return `probability` as a percentage, which is never rounded to 0% or 100%."""
    if 0.01 <= probability <= 0.99:
        return f"{probability:.0%}"
    return f"{min(max(probability, 0.001), 0.999):.1%}"


def rank_reasons(prior: Reason, weight_by_text: Mapping[str, float]) -> list[Reason]:
    """Return `prior`, and then the other reasons by descending absolute weight."""
    reasons = [Reason(text, weight) for text, weight in weight_by_text.items()]
    return [prior, *sorted(reasons, key=lambda reason: -abs(reason.weight))]


def _iter_alignment_lines(pair: Pair | None) -> Iterator[str]:
    if not pair or not pair.word2:
        return
    languages = (pair.language1, pair.language2)
    language_width = max(map(len, languages))
    letter_rows = _pad_columns(pair.letters)
    sound_rows = _pad_columns(pair.sounds)
    has_sounds = all(row.strip("- ") for row in sound_rows)
    for language, letters, sounds in zip(languages, letter_rows, sound_rows, strict=True):
        line = f"  {language:{language_width}}  {letters}"
        yield f"{line}    [{sounds}]" if has_sounds else line
    yield ""


def _iter_section_lines(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        if section.lines:
            yield section.title
            yield from (f"  {line}" for line in section.lines)
            yield ""


def _pad_columns(alignment: Alignment) -> list[str]:
    """Return both rows of `alignment` as text in which each column has one width."""
    column_widths = [
        max(map(_count_spacing_characters, column)) for column in zip(*alignment, strict=True)
    ]
    lines = []
    for row in alignment:
        tokens = [
            token + " " * (width - _count_spacing_characters(token))
            for token, width in zip(row, column_widths, strict=True)
        ]
        lines.append(" ".join(tokens))
    return lines


def _count_spacing_characters(token: str) -> int:
    return sum(not unicodedata.combining(character) for character in token)
