"""The parts of an explanation that both pair tasks share."""

import collections
import itertools
from collections.abc import Sequence

from ...explanation.attribution import attribute_score
from ...explanation.explanation import Reason, Section, rank_reasons
from ...models.head import Head
from ...models.pair_model import PairModel
from ...sources.dictionary import WordKey
from ...text.alignment import GAP, Pair, remove_gaps
from ...text.normalization import is_vowel
from ..base import UNCERTAIN
from ..origin.explanation import describe_word_origins
from ..protocols import ExplanationRequest
from .decision import PairJudgement
from .prediction import PairPredictor

UNKNOWN_LANGUAGE_ADVICE = "To search all donors, give the word alone."

type PairRequest = ExplanationRequest[PairModel, Pair, PairJudgement]


def get_validated_pair(predictor: PairPredictor, request: PairRequest) -> Pair:
    """Return the pair of `request` as the model read it."""
    pair = predictor.validate_pair(request.model, request.case)
    if isinstance(pair, str):
        raise ValueError(f"A rejected pair has no explanation: {pair}.")
    return pair


def format_title(request: PairRequest, separator: str) -> str:
    """Return the words as they were typed, each after the name of its language."""
    language_ids = (request.case.language1, request.case.language2)
    return separator.join(
        f"{request.model.profile.get_name(language_id)} {cited.word}"
        for language_id, cited in zip(language_ids, request.words, strict=False)
    )


def build_reasons(
    model: PairModel,
    head_name: str,
    pair: Pair,
    column_texts: Sequence[str],
    *,
    prior_languages: Sequence[str] | None,
    sign: int = 1,
) -> list[Reason]:
    """Return the terms of one head's score, multiplied by `sign`.

    `column_texts` describes each column of the letter alignment. `prior_languages` are the IDs of
    the languages that the prior depends on, or None for an even prior.
    """
    head = model.heads[head_name]
    if not isinstance(head, Head):
        raise TypeError(f"A baseline's head has no explanation; got {type(head).__name__}.")
    attribution = attribute_score(head, model.lexicon, pair)
    weights: dict[str, float] = collections.defaultdict(float, attribution.feature_weights)
    for text, weight in zip(column_texts, attribution.column_weights.tolist(), strict=True):
        weights[text] += weight
    if prior_languages is None:
        prior = Reason("an even prior", 0.0)
    else:
        names = dict.fromkeys(map(model.profile.get_name, prior_languages))
        prior = Reason(f"the prior for {' and '.join(names)}", sign * attribution.prior)
    return rank_reasons(prior, {text: sign * weight for text, weight in weights.items() if weight})


def describe_correspondences(model: PairModel, pair: Pair) -> list[str]:
    """Return for each alignment column a description of its run of vowels or of consonants."""
    first_name = model.profile.get_name(pair.language1) or "the etymon"
    second_name = model.profile.get_name(pair.language2) or "the etymon"
    column_texts: list[str] = []
    for _, run in itertools.groupby(zip(*pair.letters, strict=True), _is_vowel_column):
        columns = list(run)
        first, second = ("".join(remove_gaps(row)) for row in zip(*columns, strict=True))
        if not pair.word2:
            text = f"the spelling ‹{first}›, in its context"
        elif first == second:
            text = f"both words have ‹{first}›"
        elif first and second:
            text = f"{first_name} ‹{first}› answers {second_name} ‹{second}›"
        else:
            text = f"only {first_name if first else second_name} has ‹{first or second}›"
        column_texts += [text] * len(columns)
    return column_texts


def _is_vowel_column(column: tuple[str, ...]) -> bool:
    first, second = column
    return is_vowel(first if second == GAP else second)


def finish_sentence(clause: str, judgement: PairJudgement) -> str:
    """Return `clause` as a sentence, with the judgement's alternative origin if it has one."""
    if not judgement.alternative:
        return f"{clause}."
    connector = ". If so:" if judgement.verdict == UNCERTAIN else ":"
    return f"{clause}{connector} {judgement.alternative}."


def build_origin_sections(request: PairRequest, headwords: Sequence[WordKey]) -> list[Section]:
    """Return the shipped origin model's view of `headwords`, if the premise is in doubt."""
    if not (request.judgement.alternative and request.is_pretrained):
        return []
    return [Section("By the origin model, from the word alone", describe_word_origins(headwords))]
