"""The partners of each form: the words of other languages with which it is compared."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..errors import RoboborrowError
from ..wordlists.wordlist import Lexeme

#: The maximum number of supported words in a cognate set or concept, whose every pair is judged.
MAX_GROUP_SIZE = 200


class PartnerPair(NamedTuple):
    """Two words of different languages, in the order of their language IDs."""

    first: Lexeme
    second: Lexeme
    #: Whether they share a cognate set, and not only a concept.
    is_cognate: bool


def list_partner_pairs(lexemes: Iterable[Lexeme]) -> list[PartnerPair]:
    """Pair the words of each cognate set, and a word in no set with all words for its concept."""
    members_by_set = collections.defaultdict(list)
    members_by_concept = collections.defaultdict(list)
    for lexeme in lexemes:
        for set_name in lexeme.cognate_sets:
            members_by_set[set_name].append(lexeme)
        for concept in lexeme.concepts:
            members_by_concept[concept].append(lexeme)

    is_cognate_by_pair: dict[tuple[Lexeme, Lexeme], bool] = {}
    for set_name, members in members_by_set.items():
        for first, second in _iter_cross_language_pairs(members, f"cognate set {set_name}"):
            is_cognate_by_pair[first, second] = True
    for concept, members in members_by_concept.items():
        if all(member.cognate_sets for member in members):
            continue
        for first, second in _iter_cross_language_pairs(members, f"concept {concept}"):
            if not (first.cognate_sets and second.cognate_sets):
                is_cognate_by_pair[first, second] = False
    return [PartnerPair(*pair, is_cognate) for pair, is_cognate in is_cognate_by_pair.items()]


def _iter_cross_language_pairs(
    members: Sequence[Lexeme], group_label: str
) -> Iterator[tuple[Lexeme, Lexeme]]:
    if len(members) > MAX_GROUP_SIZE:
        raise RoboborrowError(
            f"The {group_label} has {len(members):,} words in the models' languages, and the "
            f"limit is {MAX_GROUP_SIZE}. Is it a placeholder for words that have none?"
        )
    sorted_members = sorted(members, key=lambda member: member.language)
    for first, second in itertools.combinations(sorted_members, 2):
        if first.language != second.language:
            yield first, second


def group_partners(pairs: Iterable[PartnerPair]) -> dict[Lexeme, list[Lexeme]]:
    """Return the partners of each lexeme that occurs in `pairs`."""
    partners = collections.defaultdict(list)
    for pair in pairs:
        partners[pair.first].append(pair.second)
        partners[pair.second].append(pair.first)
    return dict(partners)
