"""The explanation of a verdict on a word and its etymon, by the head that decided it."""

from ...explanation.explanation import Explanation, Section, format_percent
from ...explanation.sound_laws import SoundLawAnalysis
from ...models.pair_model import PairModel
from ...progress import format_list
from ...sources.lookup import DictionaryLookup
from ...sources.records import BORROWED, DERIVED, INHERITED, LOAN_RELATIONS, Etymology
from ...text.alignment import GAP, Pair
from ...text.profile import Profile
from ..base import UNCERTAIN
from ..pairs import explanation as pair_explanation
from ..pairs.decision import RELATEDNESS_HEAD, UNRELATED, PairJudgement
from ..protocols import Explainer
from .decision import OTHER, OTHER_HEADS, WORD_HEAD
from .prediction import InheritancePredictor

MAX_LISTED_REFLEXES = 14


class InheritanceExplainer(Explainer[PairModel, Pair, PairJudgement]):
    """Explains whether a word was inherited, with the sound laws that it obeys and breaks."""

    word_counts = (1, 2)
    unknown_language_advice = pair_explanation.UNKNOWN_LANGUAGE_ADVICE

    def accepts_words(self, word_count: int, has_etymon: bool) -> bool:
        return word_count == 2 and has_etymon

    def explain_judgement(self, request: pair_explanation.PairRequest) -> Explanation:
        model = request.model
        judgement = request.judgement
        predictor = InheritancePredictor()
        pair = pair_explanation.get_validated_pair(predictor, request)
        head = predictor.select_head(model, pair)
        if head == WORD_HEAD:
            pair = pair.drop_second_word()

        analysis = SoundLawAnalysis.from_word(
            model.sound_change, pair.language1, pair.word1, pair.cited
        )
        if analysis:
            column_texts = _describe_changes(pair, analysis)
        else:
            column_texts = pair_explanation.describe_correspondences(model, pair)
        has_even_prior = request.options.even_prior and judgement.head == head
        prior_languages = None if has_even_prior else [pair.language1]
        clause, answers = _describe_judgement(model.profile, pair, judgement)
        return Explanation(
            task=model.task,
            title=pair_explanation.format_title(request, " < "),
            sentence=pair_explanation.finish_sentence(clause, judgement),
            judgement=judgement,
            pair=pair,
            answers=answers,
            reasons=pair_explanation.build_reasons(
                model, judgement.head, pair, column_texts, prior_languages=prior_languages
            ),
            findings=list(analysis.iter_sections())
            if analysis and judgement.verdict != UNRELATED
            else [],
            background=[
                *pair_explanation.build_origin_sections(request, [(pair.language1, pair.word1)]),
                *_build_reflex_sections(model, pair, request.lookup),
            ],
        )


def _describe_judgement(
    profile: Profile, pair: Pair, judgement: PairJudgement
) -> tuple[str, tuple[str, str]]:
    """Return the verdict as a clause, and the deciding head's negative and positive answer."""
    language = profile.get_name(pair.language1)
    ancestor = profile.get_name(pair.language2) or "the ancestor"
    if judgement.head in OTHER_HEADS.values():
        verb = "did not come" if judgement.verdict == OTHER else "may not have come"
        clause = (
            f"It {verb} straight from {ancestor} ({format_percent(judgement.p_elsewhere or 0)})"
        )
        return clause, (f"straight from {ancestor}", "from elsewhere")
    if judgement.head == RELATEDNESS_HEAD:
        verb = "does" if judgement.verdict == UNRELATED else "may"
        percent = format_percent(1 - (judgement.p_related or 0))
        return f"It {verb} not come from this etymon ({percent})", (UNRELATED, "related")
    p_borrowed = judgement.probability or 0
    percent = format_percent(max(p_borrowed, 1 - p_borrowed))
    relation = BORROWED if p_borrowed > 0.5 else INHERITED
    is_hedged = judgement.verdict == UNCERTAIN
    source = f" from {ancestor}" if pair.language2 or pair.word2 else ""
    if not source and relation == INHERITED:
        # A wordlist's flags do not distinguish inherited words from new formations.
        clause = f"It {'may be' if is_hedged else 'is'} no loan in {language} ({percent})"
    else:
        clause = f"{language} {'may have ' if is_hedged else ''}{relation} it{source} ({percent})"
    return clause, (INHERITED, BORROWED)


def _describe_changes(pair: Pair, analysis: SoundLawAnalysis) -> list[str]:
    """Return for each alignment column the development of the etymon's unit that it belongs to."""
    word_units = [index for index, outcome in enumerate(analysis.outcomes) for _ in outcome]
    etymon_units = [index for index, unit in enumerate(analysis.units) for _ in unit.text]
    column_texts = []
    word_position = 0
    etymon_position = 0
    for word_letter, etymon_letter in zip(*pair.letters, strict=True):
        if word_letter != GAP:
            unit_index = word_units[min(word_position, len(word_units) - 1)]
        else:
            unit_index = etymon_units[min(etymon_position, len(etymon_units) - 1)]
        column_texts.append(analysis.describe_unit(unit_index))
        word_position += word_letter != GAP
        etymon_position += etymon_letter != GAP
    return column_texts


def _build_reflex_sections(model: PairModel, pair: Pair, lookup: DictionaryLookup) -> list[Section]:
    """Return the dictionary's other reflexes of the etymon's lemma. A shared stem is not enough."""
    if not pair.cited:
        return []
    profile = lookup.profile
    forms = _list_lemma_forms(model, profile, pair.language2, pair.cited)
    reflexes = {
        (etymology.language, etymology.word): etymology
        for etymology in lookup.find_reflexes(pair.language2, forms)
        if etymology.relation != DERIVED
    }
    reflexes.pop((pair.language1, pair.word1), None)

    def get_sort_key(reflex: Etymology) -> tuple[bool, bool, str, str]:
        """Put doublets first, and then the major languages, which have an eSpeak NG voice."""
        is_minor = not profile.get_language(reflex.language).voice
        return reflex.language != pair.language1, is_minor, reflex.language, reflex.word

    citations = []
    for reflex in sorted(reflexes.values(), key=get_sort_key):
        language = "doublet" if reflex.language == pair.language1 else reflex.language
        relation = BORROWED if reflex.relation in LOAN_RELATIONS else reflex.relation
        citations.append(f"{language} ‹{reflex.word}› ({relation})")
    return [
        Section(
            "Other reflexes", [format_list(citations, MAX_LISTED_REFLEXES)] if citations else []
        )
    ]


def _list_lemma_forms(
    model: PairModel, profile: Profile, ancestor_id: str, etymon: str
) -> set[str]:
    """Return `etymon` and the other normalised forms of its most frequent lemma."""
    if not model.sound_change:
        return {etymon}
    lemma_index = model.sound_change.lemmas
    if not (lemmas := lemma_index.find_lemmas(ancestor_id, etymon)):
        return {etymon}
    lemma = lemmas[0]
    cited_forms = [lemma.lemma, lemma.oblique, *lemma.forms.split()]
    forms = {profile.normalize_word(ancestor_id, form) for form in cited_forms}
    return {etymon} | {
        form for form in forms if lemma_index.resolve_lemma(ancestor_id, form) == lemma
    }
