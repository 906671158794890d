"""Regular sound correspondences, each with the environment that conditions it."""

import collections
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..text.normalization import strip_accents
from .units import ANYWHERE, ENDING, FINAL, INITIAL, STRESSED, UNSTRESSED, Unit, is_vowel_letter

#: The minimum number of words that follow a law.
MIN_WORD_COUNT = 4
#: The minimum fraction of the words with a law's source and environment that follow the law.
MIN_WORD_FRACTION = 0.2
#: A condition gets its own laws if the total variation distance between the outcomes with and
#: without it is at least this.
MIN_CONDITION_DISTANCE = 0.35
#: The maximum number of examples, and of exceptions, that a law stores.
MAX_EXAMPLE_COUNT = 3


class Correspondence(NamedTuple):
    """The outcome of one unit of an etymon in one inherited word."""

    unit: Unit
    outcome: str
    #: The word and its etymon, as in `noche < noctem`.
    example: str
    #: Lower for a shorter and more regular word, which is preferred as an example.
    example_cost: float


class SoundLaw(NamedTuple):
    """The regular outcome in one language of a unit of the ancestor."""

    language: str
    #: The unit's text.
    source: str
    #: Empty for a loss.
    outcome: str
    environment: str
    #: Empty if the law covers the whole environment.
    condition: str
    #: The number of inherited words that follow the law.
    word_count: int
    #: The number of inherited words that have the source in this environment and condition.
    total_count: int
    examples: Sequence[str]
    exceptions: Sequence[str]

    @property
    def is_change(self) -> bool:
        """Whether the outcome differs from the source."""
        return not is_unchanged(self.source, self.outcome)

    @property
    def full_environment(self) -> str:
        """The environment and any condition, as in `initial, before a`."""
        return ", ".join(filter(None, [self.environment, self.condition]))


def is_unchanged(source: str, outcome: str) -> bool:
    """Return whether `outcome` has the spelling of `source`.

    The ancestor's length marks are ignored, and so is the daughter's stress mark on a vowel.
    """
    if source == outcome:
        return True
    if is_vowel_letter(source[0]):
        outcome = strip_accents(outcome)
    return strip_accents(source) == outcome


def format_source(source: str, environment: str, condition: str = "") -> str:
    """Return a phrase for `source` in its environment, as in `initial ‹c› before a`."""
    if environment == ENDING:
        return f"the ending ‹{source}›"
    if environment in (INITIAL, FINAL, STRESSED, UNSTRESSED):
        return f"{environment} ‹{source}› {condition}".strip()
    qualifiers = [text for text in (environment, condition) if text and text != ANYWHERE]
    return " ".join([f"‹{source}›", *qualifiers])


def induce_laws(language_id: str, correspondences: Iterable[Correspondence]) -> Iterator[SoundLaw]:
    """Yield the laws of one language, sorted by source, environment and condition."""
    groups = collections.defaultdict(list)
    for correspondence in sorted(correspondences, key=_get_example_rank):
        groups[correspondence.unit.text, correspondence.unit.environment].append(correspondence)
    for (source, environment), group in sorted(groups.items()):
        yield from _iter_group_laws(language_id, source, environment, "", group)
        for condition, subgroup in _iter_distinctive_conditions(group):
            yield from _iter_group_laws(language_id, source, environment, condition, subgroup)


def _get_example_rank(correspondence: Correspondence) -> tuple[float, str]:
    return correspondence.example_cost, correspondence.example


def _iter_distinctive_conditions(
    group: list[Correspondence],
) -> Iterator[tuple[str, list[Correspondence]]]:
    """Yield each condition that changes the outcomes, with the members of `group` that meet it."""
    for condition in sorted({member.unit.condition for member in group} - {""}):
        subgroup = [member for member in group if member.unit.condition == condition]
        complement = [member for member in group if member.unit.condition != condition]
        if (
            len(complement) >= MIN_WORD_COUNT
            and _compute_outcome_distance(subgroup, complement) >= MIN_CONDITION_DISTANCE
        ):
            yield condition, subgroup


def _compute_outcome_distance(group: list[Correspondence], other: list[Correspondence]) -> float:
    """Return the total variation distance between two groups' distributions of outcomes."""
    other_counts = _count_outcomes(other)
    return sum(
        max(word_count / len(group) - other_counts[outcome] / len(other), 0)
        for outcome, word_count in _count_outcomes(group).items()
    )


def _iter_group_laws(
    language_id: str, source: str, environment: str, condition: str, group: list[Correspondence]
) -> Iterator[SoundLaw]:
    """Yield a law for each sufficiently frequent outcome in `group`, most frequent first."""
    word_counts = _count_outcomes(group)
    min_word_count = max(MIN_WORD_COUNT, MIN_WORD_FRACTION * len(group))
    for outcome in sorted(word_counts, key=lambda outcome: (-word_counts[outcome], outcome)):
        if word_counts[outcome] >= min_word_count:
            yield SoundLaw(
                language=language_id,
                source=source,
                outcome=outcome,
                environment=environment,
                condition=condition,
                word_count=word_counts[outcome],
                total_count=len(group),
                examples=_select_examples(member for member in group if member.outcome == outcome),
                exceptions=_select_examples(
                    member for member in group if member.outcome != outcome
                ),
            )


def _count_outcomes(group: list[Correspondence]) -> collections.Counter[str]:
    return collections.Counter(member.outcome for member in group)


def _select_examples(correspondences: Iterable[Correspondence]) -> list[str]:
    """Return the first distinct examples."""
    examples = dict.fromkeys(correspondence.example for correspondence in correspondences)
    return list(examples)[:MAX_EXAMPLE_COUNT]
