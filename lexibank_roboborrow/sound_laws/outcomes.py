"""Segmentation of an inherited word into outcomes: the letters that continue each etymon unit."""

import collections
import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ..text.alignment import GAP
from ..text.normalization import escape_for_alignment, romanize_text
from .units import ENDING, INITIAL, STRESSED, Unit, is_vowel_letter
lazy from ..quiet_lingpy import malign

#: The number of times that fitting counts the outcomes and segments the words again.
ITERATION_COUNT = 3
#: An outcome that is observed less often than this is not stored.
MIN_OUTCOME_COUNT = 2
#: An outcome has at most this many letters more than its unit, unless that unit is the last.
MAX_ADDED_LETTER_COUNT = 2
#: The weight of an outcome's prior probability, as a number of observations.
PRIOR_WEIGHT = 2.0
#: A partial segmentation is pruned if its cost exceeds the lowest by this much, in nats.
BEAM_THRESHOLD = 12

# Scores for LingPy's alignment. The two letter classes are vowels and consonants.
_MATCH_SCORE = 2
_SAME_CLASS_SCORE = 0.5
_DIFFERENT_CLASS_SCORE = -2.5
_GAP_SCORE = -1

# Parameters of an outcome's prior probability.
_PRIOR_SCALE = 0.3
_PRIOR_SCORE_WEIGHT = 1.1
_PRIOR_LENGTH_WEIGHT = 0.4

# Costs of implausible outcomes, in nats.
_STRESSED_VOWEL_LOSS_PENALTY = 8
_VOWEL_INSERTION_PENALTY = 3
_GLIDES = frozenset("iuy")

#: The units of an etymon, and the word that is inherited from it.
type InheritedWord = tuple[Sequence[Unit], str]


class LetterAlignment(NamedTuple):
    """The alignment of a source with its outcome."""

    #: Per letter of the source, the letters that it became.
    outcomes: tuple[str, ...]
    score: float


class _LetterScores(dict[tuple[str, str], float]):
    """A scoring table for LingPy that computes the score of two letters on first access."""

    def __missing__(self, letters: tuple[str, str]) -> float:
        first_letter, second_letter = letters
        score: float
        if romanize_text(first_letter) == romanize_text(second_letter):
            score = _MATCH_SCORE
        elif is_vowel_letter(first_letter) == is_vowel_letter(second_letter):
            score = _SAME_CLASS_SCORE
        else:
            score = _DIFFERENT_CLASS_SCORE
        self[letters] = score
        return score


_LETTER_SCORES = _LetterScores()


@functools.lru_cache(maxsize=500_000)
def align_letters(source: str, outcome: str) -> LetterAlignment:
    """Return what each letter of `source` became in `outcome`, by LingPy's alignment.

    An inserted letter is assigned to the preceding letter of `source`, or else to the first.
    """
    if not source or not outcome:
        return LetterAlignment(("",) * len(source), _GAP_SCORE * len(source + outcome))
    source_row, outcome_row, score = malign.nw_align(
        escape_for_alignment(source), escape_for_alignment(outcome), _LETTER_SCORES, _GAP_SCORE
    )
    outcome_letters = iter(outcome)
    letter_outcomes = [""] * len(source)
    source_index = -1
    for source_token, outcome_token in zip(source_row, outcome_row, strict=True):
        if source_token != GAP:
            source_index += 1
        if outcome_token != GAP:
            letter_outcomes[max(source_index, 0)] += next(outcome_letters)
    return LetterAlignment(tuple(letter_outcomes), score)


@dataclasses.dataclass
class OutcomeModel:
    """The distribution of each unit's outcomes in one language."""

    #: By unit text and outcome, the number of observations.
    counts: dict[str, dict[str, int]]

    @classmethod
    def fit(cls, words: Sequence[InheritedWord]) -> tuple[OutcomeModel, list[list[str]]]:
        """Return the fitted model, and each word's segmentation into one outcome per unit.

        LingPy's alignments give the initial segmentations. Each iteration counts their outcomes
        and segments the words again by those counts.
        """
        segmentations = [_segment_by_alignment(units, word) for units, word in words]
        for _ in range(ITERATION_COUNT):
            model = cls(_count_unit_outcomes(words, segmentations))
            segmentations = [model.segment_word(units, word) for units, word in words]
        return model, segmentations

    def compute_cost(self, unit_text: str, outcome: str) -> float:
        """Return the negative log probability, in nats, that a unit has `outcome`."""
        if (unit_text, outcome) not in self._cost_cache:
            outcome_counts = self.counts.get(unit_text, {})
            discounted_count = outcome_counts.get(outcome, 1) - 1
            weight = discounted_count + PRIOR_WEIGHT * _compute_prior(unit_text, outcome)
            total_weight = sum(outcome_counts.values()) + PRIOR_WEIGHT
            self._cost_cache[unit_text, outcome] = math.log(total_weight / weight)
        return self._cost_cache[unit_text, outcome]

    def segment_word(self, units: Sequence[Unit], word: str) -> list[str]:
        """Return the most probable outcome of each unit, by beam search. They join to `word`."""
        if not units:
            return []
        # By the number of letters consumed, the lowest cost and the outcomes that achieve it.
        beam: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
        for unit_index, unit in enumerate(units):
            is_last_unit = unit_index == len(units) - 1
            next_beam: dict[int, tuple[float, tuple[str, ...]]] = {}
            for start, (prefix_cost, outcomes) in beam.items():
                if is_last_unit:
                    min_stop = max_stop = len(word)
                else:
                    min_stop = start
                    max_stop = min(start + len(unit.text) + MAX_ADDED_LETTER_COUNT, len(word))
                for stop in range(min_stop, max_stop + 1):
                    outcome = word[start:stop]
                    cost = prefix_cost + self.compute_cost(unit.text, outcome)
                    cost += _compute_penalty(unit.text, unit.environment, outcome)
                    if stop not in next_beam or cost < next_beam[stop][0]:
                        next_beam[stop] = cost, (*outcomes, outcome)
            max_cost = min(cost for cost, _ in next_beam.values()) + BEAM_THRESHOLD
            beam = {
                stop: (cost, outcomes)
                for stop, (cost, outcomes) in next_beam.items()
                if cost < max_cost
            }
        _, outcomes = beam[len(word)]
        return list(outcomes)

    @functools.cached_property
    def _cost_cache(self) -> dict[tuple[str, str], float]:
        return {}


def _segment_by_alignment(units: Sequence[Unit], word: str) -> list[str]:
    """Return the outcome of each unit in the alignment of the whole etymon with `word`."""
    texts = [unit.text.lstrip("-") if unit.environment == ENDING else unit.text for unit in units]
    letter_outcomes = iter(align_letters("".join(texts), word).outcomes)
    return ["".join(itertools.islice(letter_outcomes, len(text))) for text in texts]


def _count_unit_outcomes(
    words: Sequence[InheritedWord], segmentations: list[list[str]]
) -> dict[str, dict[str, int]]:
    """Return counts by unit text and outcome, both sorted, without the rare outcomes."""
    counters: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for (units, _), outcomes in zip(words, segmentations, strict=True):
        for unit, outcome in zip(units, outcomes, strict=True):
            counters[unit.text][outcome] += 1
    counts = {}
    for unit_text, counter in sorted(counters.items()):
        counts[unit_text] = {
            outcome: outcome_count
            for outcome, outcome_count in sorted(counter.items())
            if outcome_count >= MIN_OUTCOME_COUNT
        }
    return counts


@functools.lru_cache(maxsize=500_000)
def _compute_prior(unit_text: str, outcome: str) -> float:
    """Return an approximate probability for an unobserved outcome, from its alignment score."""
    source = unit_text.lstrip("-")
    relative_score = align_letters(source, outcome).score - _MATCH_SCORE * len(source)
    return _PRIOR_SCALE * math.exp(
        _PRIOR_SCORE_WEIGHT * relative_score - _PRIOR_LENGTH_WEIGHT * len(outcome)
    )


@functools.lru_cache(maxsize=500_000)
def _compute_penalty(unit_text: str, environment: str, outcome: str) -> float:
    """Return the cost of losing a stressed vowel, or of a cluster that yields a non-glide vowel."""
    vowels = {romanize_text(letter) for letter in outcome if is_vowel_letter(letter)}
    if environment == STRESSED:
        return 0 if vowels else _STRESSED_VOWEL_LOSS_PENALTY
    has_syncope_vowel = any(map(is_vowel_letter, unit_text[1:-1]))
    if environment == ENDING or is_vowel_letter(unit_text[0]) or has_syncope_vowel:
        return 0
    allows_prothesis = environment == INITIAL and unit_text[0] == "s"
    return 0 if vowels <= _GLIDES or allows_prothesis else _VOWEL_INSERTION_PENALTY
