"""The explanation of a word's origin: the verdict, the rival sources and any sound laws."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...explanation.explanation import Explanation, Section, format_percent
from ...lexicon.candidate_lexicon import NO_INDEX
from ...models.origin.candidates import Candidates, Query
from ...models.origin.labels import get_origin_kind
from ...models.origin.model import OriginModel
from ...models.origin.ranker_features import RankerFeatures
from ...models.storage import load_pretrained_model
from ...sources.dictionary import WordKey
from ...sources.records import BORROWED, FORMED, INHERITED
from ..base import UNCERTAIN, PredictionOptions
from ..protocols import Explainer, ExplanationRequest
from .attribution import attribute_origin
from .decision import OriginJudgement, OriginPolicy
from .labels import describe_donor
from .prediction import OriginFormatter, OriginPredictor
lazy from ...explanation.sound_laws import SoundLawAnalysis

MAX_RIVAL_COUNT = 6
MAX_GLOSS_SENSES = 2
# The probabilities that a listed rival, a source in an uncertain verdict, an etymon whose sound
# laws are cited, and a statement without a hedge require.
MIN_RIVAL_PROBABILITY = 0.005
MIN_CANDIDATE_PROBABILITY = 0.1
MIN_ETYMON_PROBABILITY = 0.3
MIN_UNHEDGED_PROBABILITY = 0.5
#: Changes are called usual or possible above these values of the ranker's feature `edits`.
USUAL_EDIT_SCORE = -0.2
POSSIBLE_EDIT_SCORE = -0.8

type OriginRequest = ExplanationRequest[OriginModel, Query, OriginJudgement]


class OriginExplainer(Explainer[OriginModel, Query, OriginJudgement]):
    """Explains the origin of a single word."""

    word_counts = (1,)
    accepts_meaning = True

    def explain_judgement(self, request: OriginRequest) -> Explanation:
        model = request.model
        query = request.case
        judgement = request.judgement
        candidates, features = model.extract_features([query])
        title = f"{model.profile.get_name(query.language)} {request.words[0].word}"
        rival_lines = list(_iter_rival_lines(model, judgement, candidates, features))
        return Explanation(
            task=model.task,
            title=f"{title} '{request.meaning}'" if request.meaning else title,
            sentence=_describe_judgement(model, query.language, judgement),
            judgement=judgement,
            pair=OriginFormatter().get_alignment(query, judgement),
            answers=("any other origin", judgement.origin),
            reasons=attribute_origin(model, query, judgement.origin, candidates, features),
            findings=[Section("Rivals", rival_lines), *_build_sound_law_sections(request)],
        )


def describe_word_origins(words: Sequence[WordKey]) -> list[str]:
    """Return the shipped model's verdict, as a sentence, on each of `words` that it can judge."""
    model = load_pretrained_model(OriginModel.task)
    queries = [Query(language_id, word) for language_id, word in words]
    judgements = OriginPredictor().judge_cases(model, queries, PredictionOptions())
    return [
        f"‹{query.word}›: {_describe_judgement(model, query.language, judgement)}"
        for query, judgement in zip(queries, judgements, strict=True)
        if judgement.prediction
    ]


def _describe_judgement(model: OriginModel, language_id: str, judgement: OriginJudgement) -> str:
    if judgement.verdict == UNCERTAIN:
        return _describe_uncertainty(OriginPolicy.from_model(model), judgement)
    language = model.profile.get_name(language_id)
    p_origin = judgement.p_origin or 0
    is_hedged = p_origin < MIN_UNHEDGED_PROBABILITY
    sentences = []
    if is_hedged and judgement.verdict == BORROWED:
        sentences.append(f"{language} borrowed it ({format_percent(judgement.p_borrowed or 0)}).")
    hedge = "may have " if is_hedged else ""
    predicate = _describe_acquisition(judgement.origin)
    sentences.append(f"{language} {hedge}{predicate} ({format_percent(p_origin)}).")
    if source := judgement.source:
        role = "base" if source.language == language else "source"
        verb = "is" if source.probability >= MIN_UNHEDGED_PROBABILITY else "may be"
        percent = format_percent(source.probability)
        sentences.append(f"The {role} {verb} {source.language} ‹{source.word}› ({percent}).")
    return " ".join(sentences)


def _describe_acquisition(origin: str) -> str:
    """Return a predicate such as `borrowed it from Italian`."""
    kind = get_origin_kind(origin)
    if kind == BORROWED:
        return f"borrowed it from {describe_donor(origin)}"
    return "formed it itself" if kind == FORMED else "inherited it"


def _describe_uncertainty(policy: OriginPolicy, judgement: OriginJudgement) -> str:
    kinds = [
        (probability, kind)
        for kind, probability in judgement.kind_probabilities.items()
        if probability > policy.min_noted_kind
    ]
    options = [f"{kind} ({format_percent(p_kind)})" for p_kind, kind in sorted(kinds, reverse=True)]
    sentence = f"It may be {' or '.join(options)}."
    source = judgement.source
    if source and source.probability >= MIN_CANDIDATE_PROBABILITY:
        percent = format_percent(source.probability)
        sentence += f" One candidate is {source.language} ‹{source.word}› ({percent})."
    return sentence


def _build_sound_law_sections(request: OriginRequest) -> list[Section]:
    """Return the shipped inheritance model's sound laws, if the source is in the ancestor."""
    profile = request.model.profile
    query = request.case
    source = request.judgement.source
    if not (request.is_pretrained and source and source.probability >= MIN_ETYMON_PROBABILITY):
        return []
    ancestor_id = profile.get_language(query.language).ancestor
    if source.language != profile.get_name(ancestor_id):
        return []
    sound_change = load_pretrained_model("inheritance").sound_change
    etymon = profile.normalize_word(ancestor_id, source.search_key)
    analysis = SoundLawAnalysis.from_word(sound_change, query.language, query.word, etymon)
    return list(analysis.iter_sections()) if analysis else []


def _iter_rival_lines(
    model: OriginModel, judgement: OriginJudgement, candidates: Candidates, features: RankerFeatures
) -> Iterator[str]:
    """Yield a line for each of the most probable hypotheses. `candidates` has a single query."""
    languages = model.retriever.lexicon.languages
    columns = np.flatnonzero(candidates.mask[0]).tolist()
    column_by_source = {
        (languages[candidates.language_indices[0, column]], word): column
        for column, word in zip(columns, candidates.cited_forms, strict=True)
    }
    hypotheses = judgement.prediction.hypotheses if judgement.prediction else []
    for hypothesis in hypotheses[:MAX_RIVAL_COUNT]:
        if hypothesis.probability < MIN_RIVAL_PROBABILITY:
            break
        percent = f"{format_percent(hypothesis.probability):>5}"
        kind = get_origin_kind(hypothesis.origin)
        if not hypothesis.word:
            origin = f"borrowed ({hypothesis.origin})" if kind == BORROWED else hypothesis.origin
            yield f"{percent}  {origin}, from a word that was not found"
            continue
        source = f"{hypothesis.language} ‹{hypothesis.word}›"
        if hypothesis.gloss:
            senses = hypothesis.gloss.replace(";", ",").split(", ")[:MAX_GLOSS_SENSES]
            source += f" '{', '.join(senses)}'"
        column = column_by_source[hypothesis.language, hypothesis.word]
        facts = "; ".join(_iter_candidate_facts(model, candidates, features, column))
        yield f"{percent}  {kind} from {source}: {facts}"


def _iter_candidate_facts(
    model: OriginModel, candidates: Candidates, features: RankerFeatures, column: int
) -> Iterator[str]:
    """Yield phrases that describe the features of the candidate in `column`."""
    values = {name: float(array[0, column]) for name, array in features.candidate_features.items()}
    if values["same spelling"]:
        yield "spelt the same"
    elif values["base"]:
        yield f"a {'common' if values['rule'] > 0 else 'rare'} way to form a word"
    elif values["edits"] > USUAL_EDIT_SCORE:
        yield "the changes are usual"
    elif values["edits"] > POSSIBLE_EDIT_SCORE:
        yield "the changes are possible"
    else:
        yield "the changes are unusual"
    if values["same meaning"]:
        yield "the meaning fits"
    elif values["other meaning"]:
        yield "it means something else"
    if citation_count := round(np.expm1(values["lent"])):
        yield f"the source of {citation_count} other {'word' if citation_count == 1 else 'words'}"
    lexicon = model.retriever.lexicon
    word_index = candidates.word_indices[0, column]
    if word_index == NO_INDEX or values["ancestral"] or values["base"]:
        return
    if origin := lexicon.origin_names[lexicon.origin_indices[word_index]]:
        yield f"itself {origin}" if origin in (FORMED, INHERITED) else f"itself from {origin}"
