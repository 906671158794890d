"""Glosses as sets of senses, and pysem's mapping from words to Concepticon's concepts."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

lazy from pysem.glosses import get_concepticon

from ..text.profile import BRACKETED_TEXT

BASIC_VOCABULARY_SIZE = 4000
MAX_CONCEPTS_PER_GLOSS = 3
_SENSE_SEPARATOR_PATTERN = re.compile(r"[,;/]| or ")
_LEADING_PARTICLE_PATTERN = re.compile(r"^(?:to|the|an?|be) ")
_STOP_WORDS = {"of", "or", "and", "in", "on", "to", "the", "a", "an", "with", "for", "be", "up"}

#: One row of pysem's untyped table, which maps a word to a concept.
type _ConceptRow = Sequence[Any]
_ID_COLUMN = 0
_GLOSS_COLUMN = 1
_USAGE_COUNT_COLUMN = 2
_PART_OF_SPEECH_COLUMN = 3


class Concept(NamedTuple):
    """A concept set of Concepticon."""

    id: str
    gloss: str
    part_of_speech: str


@functools.lru_cache(maxsize=100_000)
def parse_senses(gloss: str) -> tuple[str, ...]:
    """Return the distinct senses of `gloss`: `to sing; play (music)` gives `sing` and `play`."""
    text = BRACKETED_TEXT.sub("", gloss.lower().replace("_", " "))
    senses = (
        _LEADING_PARTICLE_PATTERN.sub("", part.strip(" .!?'\""))
        for part in _SENSE_SEPARATOR_PATTERN.split(text)
    )
    return tuple(dict.fromkeys(filter(None, senses)))


def compute_gloss_agreement(meaning: str, gloss: str) -> float:
    """Return 1 if two glosses share a sense, 0.5 if they share only a content word, else 0."""
    meaning_senses = parse_senses(meaning)
    gloss_senses = parse_senses(gloss)
    if not set(meaning_senses).isdisjoint(gloss_senses):
        return 1.0
    shared_words = set(" ".join(meaning_senses).split()) & set(" ".join(gloss_senses).split())
    return 0.5 if shared_words - _STOP_WORDS else 0.0


def load_concepts(language_code: str) -> dict[str, list[Concept]]:
    """Return, by word, its concepts in Concepticon's lists of a language, most used first."""
    return {
        word: _rank_concepts(rows)
        for word, rows in _load_concepticon().get(language_code, {}).items()
        if rows
    }


def load_basic_vocabulary(language_code: str) -> list[str]:
    """Return the single words that Concepticon's lists of a language use most."""
    usage_counts = {
        word.lower(): sum(row[_USAGE_COUNT_COLUMN] for row in rows)
        for word, rows in _load_concepticon().get(language_code, {}).items()
    }
    single_words = [word for word in usage_counts if " " not in word]
    single_words.sort(key=lambda word: (-usage_counts[word], word))
    return single_words[:BASIC_VOCABULARY_SIZE]


def load_glosses(language_code: str) -> dict[str, str]:
    """Return, by lower-case word, a gloss that joins its most used concepts."""
    return {
        word.lower(): "; ".join(
            concept.gloss.lower() for concept in concepts[:MAX_CONCEPTS_PER_GLOSS]
        )
        for word, concepts in load_concepts(language_code).items()
    }


@functools.cache
def _load_concepticon() -> dict[str, dict[str, list[_ConceptRow]]]:
    """Return pysem's rows by language code and word."""
    rows_by_language: dict[str, dict[str, list[_ConceptRow]]] = get_concepticon()
    return rows_by_language


def _rank_concepts(rows: list[_ConceptRow]) -> list[Concept]:
    return [
        Concept(row[_ID_COLUMN], row[_GLOSS_COLUMN], row[_PART_OF_SPEECH_COLUMN])
        for row in sorted(rows, key=lambda row: -row[_USAGE_COUNT_COLUMN])
    ]
