"""The pair models applied to a wordlist: to a word and its etymon, and to two sisters' words."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..io.tables import Table
from ..models.pair_model import PairModel
from ..predictions.columns import ETYMON
from ..predictions.rows import PredictionRow
from ..sources.lookup import DictionaryLookup
from ..tasks.base import ParseContext, PredictionOptions
from ..tasks.inheritance.decision import InheritancePolicy
from ..tasks.pairs.decision import PairJudgement
from ..tasks.prediction import find_stated_etymologies
from ..tasks.registry import DIRECTION, INHERITANCE
from ..tasks.task import AnyTask
from ..text.alignment import Pair
from ..wordlists.wordlist import Lexeme
from .batching import map_in_batches
from .columns import DICTIONARY_COLUMN, ETYMON_ORIGIN
from .partners import PartnerPair

# The values of `Etymon_Origin`: the provenance of an etymon.
FROM_COGNATE_SET = "wordlist, same cognate set"
FROM_CONCEPT = "wordlist, same concept"
FROM_LEXICON = "bundled lexicon"
FROM_ORIGIN_MODEL = "origin model"

#: By task name, the input columns: the language, spelling and segments of each of the two words.
_INPUT_HEADERS = {
    INHERITANCE.name: [
        "language",
        "word",
        "segments",
        "source_language",
        "etymon",
        "etymon_segments",
    ],
    DIRECTION.name: ["language1", "word1", "segments1", "language2", "word2", "segments2"],
}


class ExternalEtymon(NamedTuple):
    """An etymon from outside the wordlist."""

    spelling: str
    #: `FROM_LEXICON` or `FROM_ORIGIN_MODEL`.
    provenance: str


class _EtymonCandidate(NamedTuple):
    word: Lexeme
    etymon: Lexeme
    #: One of the `FROM_` constants.
    provenance: str


def predict_directions(
    model: PairModel, pairs: Iterable[PartnerPair], lookup: DictionaryLookup
) -> list[PredictionRow]:
    """Return a prediction for each of `pairs` whose words are of different lineages.

    `model` must support all their languages.
    """
    get_lineage_id = model.profile.get_lineage_id
    sister_pairs = [
        (pair.first, pair.second)
        for pair in pairs
        if get_lineage_id(pair.first.language) != get_lineage_id(pair.second.language)
    ]
    return _predict_pairs(DIRECTION, model, sister_pairs, lookup)


def predict_with_etymons(
    model: PairModel,
    lexemes: Sequence[Lexeme],
    pairs: Iterable[PartnerPair],
    external_etymons: Mapping[Lexeme, ExternalEtymon],
    lookup: DictionaryLookup,
) -> dict[Lexeme, PredictionRow]:
    """Return the prediction on the best candidate etymon, for each of `lexemes` that has one."""
    policy = InheritancePolicy.from_model(model)
    all_candidates = _list_etymon_candidates(model, set(lexemes), pairs, external_etymons)
    best_ranks: dict[Lexeme, tuple[bool, bool, float]] = {}
    best_predictions: dict[Lexeme, PredictionRow] = {}
    # An etymon that the dictionary states is taken as known, however much the word has changed.
    for is_stated in (False, True):
        candidates = [
            candidate
            for candidate in all_candidates
            if (candidate.provenance == FROM_LEXICON) == is_stated
        ]
        word_pairs = [(candidate.word, candidate.etymon) for candidate in candidates]
        predictions = _predict_pairs(INHERITANCE, model, word_pairs, lookup, known_etymon=is_stated)
        for (word, etymon, provenance), prediction in zip(candidates, predictions, strict=True):
            judgement = prediction.judgement
            p_related = policy.min_related if judgement.p_related is None else judgement.p_related
            is_preferred = p_related >= policy.min_preferred_etymon
            if judgement.probability is None or (provenance == FROM_CONCEPT and not is_preferred):
                continue
            prediction.extra_cells |= {ETYMON: etymon.spelling, ETYMON_ORIGIN: provenance}
            rank = (is_preferred, is_stated, p_related)
            if word not in best_ranks or rank > best_ranks[word]:
                best_ranks[word] = rank
                best_predictions[word] = prediction
    return {lexeme: best_predictions[lexeme] for lexeme in lexemes if lexeme in best_predictions}


def predict_without_etymons(
    model: PairModel, lexemes: Sequence[Lexeme], lookup: DictionaryLookup
) -> dict[Lexeme, PredictionRow]:
    """Return the prediction on each of `lexemes` by itself.

    `model` must have the head `WORD_HEAD`, as a model that was trained on a wordlist does.
    """
    word_pairs = [(lexeme, _build_etymon_lexeme(model, lexeme, spelling="")) for lexeme in lexemes]
    predictions = _predict_pairs(INHERITANCE, model, word_pairs, lookup)
    return dict(zip(lexemes, predictions, strict=True))


def _list_etymon_candidates(
    model: PairModel,
    words: Collection[Lexeme],
    pairs: Iterable[PartnerPair],
    external_etymons: Mapping[Lexeme, ExternalEtymon],
) -> list[_EtymonCandidate]:
    """Return the partners of `words` in their ancestors, and then their external etymons."""
    candidates = []
    for first, second, is_cognate in pairs:
        provenance = FROM_COGNATE_SET if is_cognate else FROM_CONCEPT
        for word, partner in ((first, second), (second, first)):
            if word in words and partner.language == model.ancestors[word.language]:
                candidates.append(_EtymonCandidate(word, partner, provenance))
    for word, external_etymon in external_etymons.items():
        if word in words:
            etymon = _build_etymon_lexeme(model, word, external_etymon.spelling)
            candidates.append(_EtymonCandidate(word, etymon, external_etymon.provenance))
    return candidates


def _build_etymon_lexeme(model: PairModel, word: Lexeme, spelling: str) -> Lexeme:
    """Return a lexeme without an ID, for an etymon of `word` that the wordlist lacks."""
    return Lexeme(
        id="",
        variety=word.variety,
        concepts=(),
        meaning="",
        cells=(),
        language=model.ancestors[word.language],
        spelling=spelling,
    )


def _predict_pairs(
    task: AnyTask,
    model: PairModel,
    word_pairs: Sequence[tuple[Lexeme, Lexeme]],
    lookup: DictionaryLookup,
    *,
    known_etymon: bool = False,
) -> list[PredictionRow]:
    """Return a prediction for each of `word_pairs`. Equal inputs are judged only once."""
    options = PredictionOptions(known_etymon=known_etymon)

    def judge_rows(rows: Sequence[tuple[str, ...]]) -> list[tuple[Pair | str, PairJudgement, str]]:
        table = Table(_INPUT_HEADERS[task.name], list(rows))
        cases = task.parser.parse_table(ParseContext.from_model(model), table).cases
        etymology_lists = find_stated_etymologies(task, cases, lookup)
        judgements = task.predictor.judge_cases(model, cases, options)
        dictionary_cells = map(lookup.format_etymologies, etymology_lists)
        return list(zip(cases, judgements, dictionary_cells, strict=True))

    input_rows: list[tuple[str, ...]] = [
        (*_get_input_cells(model, first), *_get_input_cells(model, second))
        for first, second in word_pairs
    ]
    distinct_rows = list(dict.fromkeys(input_rows))
    use_workers = len(distinct_rows) > task.predictor.max_serial_rows
    outputs = map_in_batches(judge_rows, distinct_rows, "Judging pairs", use_workers=use_workers)
    predictions = []
    for (first, second), input_row in zip(word_pairs, input_rows, strict=True):
        case, judgement, dictionary_cell = outputs[input_row]
        extra_cells = {DICTIONARY_COLUMN: dictionary_cell}
        predictions.append(
            PredictionRow(task, first.id, second.id, case, judgement, model.version, extra_cells)
        )
    return predictions


def _get_input_cells(model: PairModel, lexeme: Lexeme) -> tuple[str, str, str]:
    """Return the language, spelling and segments of `lexeme`, as `model` should read them."""
    # Where eSpeak has a voice, the models were trained on its phonemes and no others.
    has_voice = bool(model.profile.get_language(lexeme.language).voice)
    segments = lexeme.segments if model.segmented_languages and not has_voice else ""
    return lexeme.language, lexeme.spelling, segments
