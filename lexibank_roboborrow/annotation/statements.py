"""Selecting the dictionary's statements that are about a form, and not about a homograph."""

from collections.abc import Sequence

from ..lexicon.meanings import compute_gloss_agreement
from ..models.origin.labels import get_origin_kind
from ..models.origin.model import Hypothesis, OriginModel
from ..models.origin.training_data import to_comparison_key
from ..sources.records import BORROWED, DERIVED, FORMED, Etymology
from ..tasks.origin.decision import OriginJudgement, OriginPolicy
from ..tasks.origin.labels import get_stated_kind
from ..text.profile import Profile

#: Probabilities are ranked at this precision, so that the dictionary's order decides near ties.
RANK_DECIMAL_PLACES = 1

#: Whether the gloss matches, whether the kind of origin is stated, and the rounded probability.
type _StatementRank = tuple[bool, bool, float]


def select_statements(
    model: OriginModel,
    policy: OriginPolicy,
    etymologies: Sequence[Etymology],
    meaning: str,
    judgement: OriginJudgement,
) -> list[Etymology]:
    """Return the `etymologies` that fit a word's `meaning` and `judgement`, the best first."""
    ranks: list[_StatementRank] = []
    statements = []
    for etymology in etymologies:
        if etymology.doubt:
            continue
        if (rank := _rank_statement(model, policy, etymology, meaning, judgement)) is not None:
            ranks.append(rank)
            statements.append(etymology)
    order = sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True)
    return [statements[index] for index in order]


def _rank_statement(
    model: OriginModel,
    policy: OriginPolicy,
    etymology: Etymology,
    meaning: str,
    judgement: OriginJudgement,
) -> _StatementRank | None:
    """Return the sort key of `etymology`, or None if it should be ignored."""
    profile = model.profile
    language = etymology.source_stage or etymology.source_language
    kind = get_stated_kind(profile, etymology)
    hypotheses = judgement.prediction.hypotheses if judgement.prediction else []
    same_source = _filter_by_source(profile, hypotheses, language, etymology.source_word)
    p_source = sum(hypothesis.probability for hypothesis in same_source)
    p_statement = p_source if kind == DERIVED else judgement.kind_probabilities[kind]
    gloss = etymology.gloss or model.find_gloss(language, etymology.source_word)
    has_same_meaning = bool(compute_gloss_agreement(meaning, gloss))

    if meaning and not has_same_meaning and kind != FORMED:
        other_sources = [hypothesis for hypothesis in hypotheses if hypothesis not in same_source]
        if kind != BORROWED and _has_displacing_source(policy, other_sources, meaning):
            return None
        is_from_ancestor = etymology.source_language in profile.ancestors
        probability = p_source if is_from_ancestor else p_statement
        if gloss and probability < policy.min_statement_with_other_meaning:
            return None
    if has_same_meaning or p_statement >= policy.min_statement:
        return has_same_meaning, kind != DERIVED, round(p_statement, RANK_DECIMAL_PLACES)
    return None


def _filter_by_source(
    profile: Profile, hypotheses: Sequence[Hypothesis], language: str, source_word: str
) -> list[Hypothesis]:
    """Return the `hypotheses` whose cited form or search key matches `source_word`."""
    source_key = to_comparison_key(profile, language, source_word)

    def is_match(word: str) -> bool:
        return to_comparison_key(profile, language, word) == source_key

    return [
        hypothesis
        for hypothesis in hypotheses
        if hypothesis.word and (is_match(hypothesis.word) or is_match(hypothesis.search_key))
    ]


def _has_displacing_source(
    policy: OriginPolicy, hypotheses: Sequence[Hypothesis], meaning: str
) -> bool:
    """Return whether a probable one of `hypotheses` has a source, not a base, with `meaning`."""
    return any(
        hypothesis.probability >= policy.min_displacing_source
        and get_origin_kind(hypothesis.origin) != FORMED
        and compute_gloss_agreement(meaning, hypothesis.gloss)
        for hypothesis in hypotheses
    )
