"""The origin model applied to each spelling of a wordlist's forms."""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from ..errors import RoboborrowError
from ..models.origin.candidates import Query
from ..models.origin.model import OriginModel
from ..tasks.base import PredictionOptions
from ..tasks.origin.decision import OriginJudgement
from ..tasks.registry import ORIGIN
from ..text.cell_parsing import parse_word
from ..text.profile import Profile
from ..wordlists.wordlist import Lexeme
from .batching import map_in_batches

#: The maximum number of a form's partners that are added to its candidates.
MAX_EXTRA_CANDIDATES = 4

#: A language name and a normalised word.
type _NamedWord = tuple[str, str]


def list_spellings(profile: Profile, lexeme: Lexeme) -> list[str]:
    """Return the valid forms in the cell of `lexeme`, normalised; none if the first is invalid."""
    language_id = lexeme.language
    try:
        first_word, other_forms = parse_word(profile, language_id, lexeme.spelling, "word")
    except RoboborrowError:
        return []
    spellings = [first_word]
    for form in other_forms:
        word = profile.normalize_word(language_id, form)
        if not profile.get_rejection_reason(language_id, word):
            spellings.append(word)
    return spellings


def get_rejection_reason(model: OriginModel, lexeme: Lexeme) -> str:
    """Return why `model` gave no judgement on a form in one of its languages."""
    try:
        word, _ = parse_word(model.profile, lexeme.language, lexeme.spelling, "word")
    except RoboborrowError as error:
        return str(error)
    return model.get_rejection_reason(lexeme.language, word)


def judge_origins(
    model: OriginModel, lexemes: Sequence[Lexeme], partners: Mapping[Lexeme, Sequence[Lexeme]]
) -> dict[Lexeme, dict[str, OriginJudgement]]:
    """Return the judgements by lexeme and spelling, omitting those that `model` rejects."""
    queries_by_lexeme = _build_queries(model.profile, lexemes, partners)
    distinct_queries = list(dict.fromkeys(itertools.chain(*queries_by_lexeme.values())))

    def judge_queries(queries: Sequence[Query]) -> list[OriginJudgement]:
        return ORIGIN.predictor.judge_cases(model, queries, PredictionOptions())

    use_workers = len(distinct_queries) > ORIGIN.predictor.max_serial_rows
    if use_workers:
        ORIGIN.predictor.preload_model(model)
    judgements = map_in_batches(
        judge_queries, distinct_queries, "Judging words", use_workers=use_workers
    )
    judgements_by_lexeme = {}
    for lexeme, queries in queries_by_lexeme.items():
        if judged_queries := [query for query in queries if judgements[query].prediction]:
            judgements_by_lexeme[lexeme] = {
                query.word: judgements[query] for query in judged_queries
            }
    return judgements_by_lexeme


def _build_queries(
    profile: Profile, lexemes: Sequence[Lexeme], partners: Mapping[Lexeme, Sequence[Lexeme]]
) -> dict[Lexeme, list[Query]]:
    """Return a query for each spelling, with `partners` of other lineages as extra candidates."""
    get_spellings = functools.cache(functools.partial(list_spellings, profile))
    queries_by_lexeme = {}
    for lexeme in lexemes:
        lineage_id = profile.get_lineage_id(lexeme.language)
        candidates = {
            (profile.get_name(partner.language), get_spellings(partner)[0])
            for partner in partners.get(lexeme, ())
            if get_spellings(partner) and profile.get_lineage_id(partner.language) != lineage_id
        }
        queries_by_lexeme[lexeme] = [
            Query(lexeme.language, word, lexeme.meaning, _select_most_similar(word, candidates))
            for word in get_spellings(lexeme)
        ]
    return queries_by_lexeme


def _select_most_similar(word: str, candidates: Iterable[_NamedWord]) -> tuple[_NamedWord, ...]:
    """Return the `MAX_EXTRA_CANDIDATES` candidates with the least edit distance from `word`."""

    def compute_sort_key(candidate: _NamedWord) -> tuple[float, _NamedWord]:
        _, spelling = candidate
        return Levenshtein.normalized_distance(word, spelling), candidate

    return tuple(sorted(candidates, key=compute_sort_key)[:MAX_EXTRA_CANDIDATES])
