"""Resolution of each cited etymon to one lemma of the ancestor, among its homographs."""

import collections
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

from ..lexicon import meanings
from ..lexicon.lemmas import LemmaIndex
from ..sources.dictionary import Statement
from ..sources.records import Lemma
from ..text.normalization import strip_accents

#: The best homograph is certain if its score exceeds that of each unrelated one by this margin.
MIN_SCORE_MARGIN = 1.2

#: The score of each frequency class of `Lemma.frequency`.
_FREQUENCY_SCORES = {"A": 1.6, "B": 1.3, "C": 1.0, "D": 0.6, "E": 0.0}
_OTHER_FREQUENCY_SCORE = -0.5
#: The similarity that is assumed for a lemma without unambiguous reflexes.
_DEFAULT_REFLEX_SIMILARITY = 0.3
_REFLEX_SIMILARITY_WEIGHT = 3
#: Applies to each letter of the prefix that a word shares with the lemma's oblique form.
_COMMON_PREFIX_WEIGHT = 0.3
_VOWEL_LENGTH_WEIGHT = 2
#: The number of final letters of a word that predict whether its etymon is a verb.
_ENDING_LENGTH = 2
#: The number of initial letters of a cited etymon in which length marks are compared.
_CITED_PREFIX_LENGTH = 3


class ResolvedEtymon(NamedTuple):
    """The lemma that a statement's etymon was resolved to."""

    lemma: Lemma
    #: An unrelated homograph scores almost as high.
    is_ambiguous: bool


class _HomographScorer:
    """Scores candidate lemmas, using statistics of the statements whose lemma is unambiguous."""

    def __init__(self) -> None:
        #: By lemma, the spellings of its reflexes without accents.
        self._reflexes: dict[Lemma, set[str]] = collections.defaultdict(set)
        #: By lemma, the prefixes of those cited forms that mark vowel length.
        self._cited_prefixes: dict[Lemma, set[str]] = collections.defaultdict(set)
        #: By language ID and ending, the counts of non-verb and verb etymons, add-one smoothed.
        self._verb_counts: dict[tuple[str, str], list[int]] = collections.defaultdict(
            lambda: [1, 1]
        )

    def add_example(self, statement: Statement, lemma: Lemma) -> None:
        """Record that the etymon of `statement` is unambiguously `lemma`."""
        language_id, spelling = statement.word
        cited_etymon = statement.etymology.source_word
        is_verb = lemma.part_of_speech == "verb"
        self._reflexes[lemma].add(strip_accents(spelling))
        self._verb_counts[language_id, spelling[-_ENDING_LENGTH:]][is_verb] += 1
        if not cited_etymon.isascii():
            self._cited_prefixes[lemma].add(cited_etymon[:_CITED_PREFIX_LENGTH])

    def compute_score(self, statement: Statement, lemma: Lemma) -> float:
        """Return a score that is higher the likelier `lemma` is the etymon of `statement`."""
        language_id, spelling = statement.word
        unaccented = strip_accents(spelling)
        reflex_similarity = max(
            (
                Levenshtein.normalized_similarity(unaccented, reflex)
                for reflex in self._reflexes.get(lemma, ())
            ),
            default=_DEFAULT_REFLEX_SIMILARITY,
        )
        common_prefix_length = Prefix.similarity(unaccented, lemma.oblique)

        verb_counts = self._verb_counts[language_id, spelling[-_ENDING_LENGTH:]]
        is_verb = lemma.part_of_speech == "verb"
        word_class_log_probability = math.log(verb_counts[is_verb] / sum(verb_counts))

        cited_prefix = statement.etymology.source_word[:_CITED_PREFIX_LENGTH]
        lemma_prefixes = self._cited_prefixes.get(lemma, ())
        has_same_vowel_length = not cited_prefix.isascii() and cited_prefix in lemma_prefixes
        return (
            _FREQUENCY_SCORES.get(lemma.frequency, _OTHER_FREQUENCY_SCORE)
            + _REFLEX_SIMILARITY_WEIGHT * reflex_similarity**2
            + _COMMON_PREFIX_WEIGHT * common_prefix_length
            + word_class_log_probability
            + _VOWEL_LENGTH_WEIGHT * has_same_vowel_length
        )

    def select_lemma(self, statement: Statement, candidates: Sequence[Lemma]) -> ResolvedEtymon:
        """Return the candidate with the highest score, and whether an unrelated one is close."""
        scores = {lemma: self.compute_score(statement, lemma) for lemma in candidates}
        best_lemma = max(candidates, key=scores.__getitem__)
        unrelated_lemmas = [
            lemma
            for lemma in candidates
            if lemma != best_lemma
            and not meanings.compute_gloss_agreement(lemma.gloss, best_lemma.gloss)
        ]
        is_ambiguous = any(
            scores[best_lemma] - scores[lemma] < MIN_SCORE_MARGIN for lemma in unrelated_lemmas
        )
        return ResolvedEtymon(best_lemma, is_ambiguous)


def resolve_etymons(
    statements: Iterable[Statement], lemmas: LemmaIndex
) -> dict[Statement, ResolvedEtymon]:
    """Return the lemma of each statement's etymon.

    Homographs are disambiguated by the word's meaning if it is available, and otherwise by a
    score that includes the word's similarity to the reflexes of each lemma.
    """
    load_glosses = functools.cache(meanings.load_glosses)
    scorer = _HomographScorer()
    etymons = {}
    ambiguous_statements = []
    for statement in statements:
        candidates = _find_candidate_lemmas(statement, lemmas, load_glosses)
        if len(candidates) > 1:
            ambiguous_statements.append((statement, candidates))
        else:
            etymons[statement] = ResolvedEtymon(candidates[0], is_ambiguous=False)
            scorer.add_example(statement, candidates[0])
    for statement, candidates in ambiguous_statements:
        etymons[statement] = scorer.select_lemma(statement, candidates)
    return etymons


def _find_candidate_lemmas(
    statement: Statement, lemmas: LemmaIndex, load_glosses: Callable[[str], dict[str, str]]
) -> Sequence[Lemma]:
    """Return at least one lemma that the etymon may be; only one if the meaning decides."""
    etymology = statement.etymology
    ancestor_id = etymology.source_language
    etymon = lemmas.profile.normalize_word(ancestor_id, etymology.attested or etymology.source_word)
    guessed_lemma = lemmas.guess_lemma(ancestor_id, etymon)
    candidates = (
        lemmas.find_lemmas(ancestor_id, etymon)
        or lemmas.find_lemmas(ancestor_id, guessed_lemma.lemma)
        or [guessed_lemma]
    )
    if len(candidates) > 1:
        language_id, spelling = statement.word
        gloss = etymology.gloss or load_glosses(language_id).get(spelling, "")
        for lemma in candidates:
            if meanings.compute_gloss_agreement(gloss, lemma.gloss) == 1:
                return [lemma]
    return candidates
