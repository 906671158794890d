"""A collection of etymologies, indexed by word, with the reasons to exclude some from training."""

import collections
from collections.abc import Iterable
from typing import NamedTuple

from ..text.profile import Profile
from .records import BORROWED, DERIVED, FORMED, INHERITED, LOAN_RELATIONS, PART_SEPARATOR, Etymology

# The values of `Statement.exclusion_reason`.
CONFLICT = "conflicting homographs"
TWO_WAY = "claimed in both directions"
OLD_STAGE = "old stage"
NOT_A_WORD = "not a single word"
UNSTATED = "relation not stated"
DOUBTFUL = "doubtful"

# The values of `Statement.kind`, apart from `FORMED`.
ANCESTOR = "ancestor"
SISTER = "sister"
OUTSIDE = "outside"

#: A language ID and a normalised spelling.
type WordKey = tuple[str, str]


class Statement(NamedTuple):
    """An etymology with its normalised words and its classification."""

    etymology: Etymology
    word: WordKey
    source: WordKey
    #: How the source language is related to the word's: ANCESTOR, SISTER, OUTSIDE or FORMED.
    kind: str
    #: The reason for excluding the statement from training; empty for most statements.
    exclusion_reason: str = ""

    @property
    def label(self) -> str:
        """The donor's ID or, for a word from the ancestor, `inherited`, `borrowed` or ""."""
        if self.kind != ANCESTOR:
            source_id, _ = self.source
            return source_id
        relation = self.etymology.relation
        if relation in LOAN_RELATIONS:
            return BORROWED
        return "" if relation == DERIVED else relation

    @property
    def is_loan(self) -> bool:
        """Whether the word is a loan. One from a non-ancestor is, regardless of its relation."""
        return self.label == BORROWED or self.kind in (SISTER, OUTSIDE)


def format_etymology(profile: Profile, etymology: Etymology) -> str:
    """Return a phrase such as "perhaps learned loan from Late Latin plēbem"."""
    hedge = "perhaps " if etymology.doubt else ""
    relation = etymology.relation
    if relation not in (INHERITED, BORROWED, DERIVED, FORMED):
        relation += " loan"
    source_name = etymology.source_stage or profile.get_name(etymology.source_language)
    source = f"{source_name} {etymology.source_word}".strip()
    return f"{hedge}{relation} from {source}"


def find_two_way_claims(claims: Iterable[tuple[WordKey, WordKey]]) -> set[tuple[WordKey, WordKey]]:
    """Return the (recipient, source) pairs in `claims` whose reverse is also in `claims`."""
    unique_claims = set(claims)
    return {claim for claim in unique_claims if claim[::-1] in unique_claims}


class Dictionary:
    """The statements for `etymologies`, in the same order, each with its exclusion reason."""

    def __init__(self, profile: Profile, etymologies: Iterable[Etymology]) -> None:
        etymologies = list(etymologies)
        self.profile = profile.with_ancestors(_infer_ancestors(etymologies))
        self._studied_ids = {etymology.language for etymology in etymologies}
        self._studied_ids.update(self.profile.daughters)
        statements = [self._build_statement(etymology) for etymology in etymologies]
        loans = [
            statement for statement in statements if statement.etymology.relation in LOAN_RELATIONS
        ]
        inherited_words = {
            statement.word for statement in statements if statement.etymology.relation == INHERITED
        }
        self._conflicting_words = inherited_words & {loan.word for loan in loans}
        self._two_way_claims = find_two_way_claims(
            (loan.word, loan.source) for loan in loans if loan.kind == SISTER
        )
        self.statements: list[Statement] = []
        self.statements_by_word: dict[WordKey, list[Statement]] = {}
        for statement in statements:
            if reason := self._get_exclusion_reason(statement):
                statement = statement._replace(exclusion_reason=reason)
            self.statements.append(statement)
            self.statements_by_word.setdefault(statement.word, []).append(statement)

    def _build_statement(self, etymology: Etymology) -> Statement:
        profile = self.profile
        language_id = etymology.language
        source_id = etymology.source_language
        if etymology.relation == FORMED:
            kind = FORMED
        elif source_id == profile.get_language(language_id).ancestor:
            kind = ANCESTOR
        elif source_id in self._studied_ids:
            kind = SISTER
        else:
            kind = OUTSIDE
        word = (language_id, profile.normalize_word(language_id, etymology.word))
        source = (source_id, profile.normalize_word(source_id, etymology.source_word))
        return Statement(etymology, word, source, kind)

    def _get_exclusion_reason(self, statement: Statement) -> str:
        etymology = statement.etymology
        if (statement.word, statement.source) in self._two_way_claims:
            return TWO_WAY
        if etymology.doubt:
            return DOUBTFUL
        relation = etymology.relation
        if relation == DERIVED or (relation == INHERITED and statement.kind != ANCESTOR):
            return UNSTATED
        if statement.word in self._conflicting_words:
            return CONFLICT
        if etymology.source_stage and statement.kind == SISTER:
            return OLD_STAGE
        if statement.kind in (OUTSIDE, FORMED):
            return ""
        for language_id, spelling in (statement.word, statement.source):
            if " " in spelling or not self.profile.is_valid_spelling(language_id, spelling):
                return NOT_A_WORD
        return NOT_A_WORD if PART_SEPARATOR in etymology.source_word else ""

    def get_source_stem(self, statement: Statement) -> WordKey:
        """Return the source's language ID and the stem of its word."""
        source_id, etymon = statement.source
        return source_id, self.profile.get_stem(source_id, etymon)

    def list_distinct(self, kind: str, include_excluded: bool = False) -> list[Statement]:
        """Return the first statement of `kind` for each word, source stem and label.

        Statements without an etymon are omitted. Those with an exclusion reason are included only
        if `include_excluded` is true, and one with the reason `UNSTATED` only if no other
        statement gives the relation between its word and source stem.
        """
        keyed_statements = []
        for statement in self.statements:
            _, etymon = statement.source
            if statement.kind == kind and etymon:
                keyed_statements.append(
                    ((statement.word, self.get_source_stem(statement)), statement)
                )
        keys_with_relation = {
            key for key, statement in keyed_statements if statement.exclusion_reason != UNSTATED
        }
        distinct_statements: dict[tuple[tuple[WordKey, WordKey], str], Statement] = {}
        for key, statement in keyed_statements:
            if statement.exclusion_reason and not include_excluded:
                continue
            if statement.exclusion_reason == UNSTATED and key in keys_with_relation:
                continue
            distinct_statements.setdefault((key, statement.label), statement)
        return list(distinct_statements.values())


def _infer_ancestors(etymologies: list[Etymology]) -> dict[str, str]:
    """Return the ID of the language that each language inherits the most words from."""
    word_counts = collections.Counter(
        (etymology.language, etymology.source_language)
        for etymology in etymologies
        if etymology.relation == INHERITED
    )
    # The counts ascend, so a language's most frequent source overwrites its other sources.
    return dict(sorted(word_counts, key=lambda id_pair: (word_counts[id_pair], id_pair)))
