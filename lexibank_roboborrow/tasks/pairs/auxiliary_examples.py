"""Dictionary words for which the premise of a pair task is false."""

import collections
import itertools
from collections.abc import Collection, Iterable, Iterator

from rapidfuzz.distance import Levenshtein

from ...lexicon.candidate_lexicon import to_search_key
from ...sources.dictionary import ANCESTOR, Dictionary, Statement, WordKey
from ...sources.records import FORMED

#: Parallel loans must have a greater normalised Levenshtein similarity.
MIN_PARALLEL_SIMILARITY = 0.4

type WordKeyPair = tuple[WordKey, WordKey]


def iter_other_origins(
    dictionary: Dictionary, language_ids: Collection[str]
) -> Iterator[tuple[Statement, str]]:
    """Yield the first statement on each word that does not come directly from the ancestor.

    Each comes with the stem of the word's remote etymon in the ancestor, by its own entry or by
    that of its source, or with an empty string.
    """
    profile = dictionary.profile
    statements_by_word = dictionary.statements_by_word
    for language_id, word in sorted(key for key in statements_by_word if key[0] in language_ids):
        statements = statements_by_word[language_id, word]
        if " " in word or any(statement.kind == ANCESTOR for statement in statements):
            continue
        first = min(statements, key=lambda statement: statement.kind == FORMED)
        if first.etymology.doubt:
            continue
        ancestor_id = profile.get_language(language_id).ancestor
        etymons = [
            profile.normalize_word(ancestor_id, statement.etymology.remote_etymon)
            for statement in statements
            if statement.etymology.remote_etymon
        ]
        if first.kind != FORMED:
            source_statements = statements_by_word.get(first.source, ())
            etymons += [
                statement.source[1] for statement in source_statements if statement.kind == ANCESTOR
            ]
        etymon = next((etymon for etymon in etymons if etymon and " " not in etymon), "")
        yield first, etymon and profile.get_stem(ancestor_id, etymon)


def find_cognates(dictionary: Dictionary) -> list[WordKeyPair]:
    """Return words of two languages whose only source is the same etymon in the ancestor."""
    words_by_etymon = collections.defaultdict(set)
    for statement in dictionary.list_distinct(ANCESTOR):
        if all(other.kind == ANCESTOR for other in dictionary.statements_by_word[statement.word]):
            words_by_etymon[statement.source].add(statement.word)
    get_lineage_id = dictionary.profile.get_lineage_id
    return [
        (first, second)
        for first, second in _pair_across_languages(words_by_etymon.values())
        if get_lineage_id(first[0]) != get_lineage_id(second[0])
    ]


def find_parallel_loans(dictionary: Dictionary) -> list[WordKeyPair]:
    """Return similar words of two languages that each borrowed the same word of a third."""
    words_by_source = collections.defaultdict(set)
    for statement in dictionary.statements:
        source_language, source_word = statement.source
        is_loan = statement.kind not in (ANCESTOR, FORMED) and not statement.etymology.doubt
        if is_loan and source_word and " " not in statement.word[1]:
            words_by_source[source_language, to_search_key(source_word)].add(statement.word)

    def is_borrowed_from(word: WordKey, language_id: str) -> bool:
        lineage_id = dictionary.profile.get_lineage_id(language_id)
        statements = dictionary.statements_by_word[word]
        return any(statement.source[0] == lineage_id for statement in statements)

    return [
        (first, second)
        for first, second in _pair_across_languages(words_by_source.values())
        if not is_borrowed_from(second, first[0])
        and not is_borrowed_from(first, second[0])
        and Levenshtein.normalized_similarity(first[1], second[1]) > MIN_PARALLEL_SIMILARITY
    ]


def _pair_across_languages(word_sets: Iterable[set[WordKey]]) -> list[WordKeyPair]:
    """Return, sorted, the pairs of words that share a set but not a language."""
    pairs: set[WordKeyPair] = set()
    for words in word_sets:
        pairs.update(itertools.combinations(sorted(words), 2))
    return sorted((first, second) for first, second in pairs if first[0] != second[0])
