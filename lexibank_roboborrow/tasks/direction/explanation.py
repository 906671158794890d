"""The explanation of a verdict on two sister languages' words, by the head that decided it."""

from ...explanation.explanation import Explanation, format_percent
from ...models.pair_model import PairModel
from ...text.alignment import Pair
from ..base import UNCERTAIN
from ..pairs import explanation as pair_explanation
from ..pairs.decision import MAIN_HEAD, RELATEDNESS_HEAD, UNRELATED, PairJudgement
from ..protocols import Explainer
from .decision import COGNATE, LOAN_HEAD, PARALLEL, PARALLEL_HEAD
from .parsing import sort_words
from .prediction import DirectionPredictor


class DirectionExplainer(Explainer[PairModel, Pair, PairJudgement]):
    """Explains which of two words was borrowed from the other."""

    word_counts = (2,)
    unknown_language_advice = pair_explanation.UNKNOWN_LANGUAGE_ADVICE

    def accepts_words(self, word_count: int, has_etymon: bool) -> bool:
        return word_count in self.word_counts and not has_etymon

    def explain_judgement(self, request: pair_explanation.PairRequest) -> Explanation:
        model = request.model
        judgement = request.judgement
        pair = pair_explanation.get_validated_pair(DirectionPredictor(), request)
        sorted_pair = pair.sort_by_language()
        is_directed = judgement.head == MAIN_HEAD
        has_even_prior = is_directed and request.options.even_prior
        reasons = pair_explanation.build_reasons(
            model,
            judgement.head,
            sorted_pair,
            pair_explanation.describe_correspondences(model, sorted_pair),
            prior_languages=None
            if has_even_prior
            else [sorted_pair.language1, sorted_pair.language2],
            sign=-1 if is_directed and sorted_pair is not pair else 1,
        )
        sentence, answers = _describe_judgement(model, pair, judgement)
        return Explanation(
            task=model.task,
            title=pair_explanation.format_title(request, " ~ "),
            sentence=sentence,
            judgement=judgement,
            pair=pair,
            answers=answers,
            reasons=reasons,
            background=pair_explanation.build_origin_sections(request, sort_words(pair)),
        )


def _describe_judgement(
    model: PairModel, pair: Pair, judgement: PairJudgement
) -> tuple[str, tuple[str, str]]:
    """Return the verdict as a sentence, and the deciding head's negative and positive answer."""
    is_confident = judgement.verdict != UNCERTAIN
    if judgement.head == RELATEDNESS_HEAD:
        verb = "are" if is_confident else "may be"
        percent = format_percent(1 - (judgement.p_related or 0))
        return f"The words {verb} unrelated ({percent}).", (UNRELATED, "related")
    if judgement.head == PARALLEL_HEAD:
        verb = "took" if is_confident else "may have taken"
        clause = (
            f"Both {verb} it from a third language ({format_percent(judgement.p_elsewhere or 0)})"
        )
        return pair_explanation.finish_sentence(clause, judgement), ("a loan or cognates", PARALLEL)
    if judgement.head == LOAN_HEAD:
        p_loan = judgement.p_loan or 0
        if is_confident:
            percent = format_percent(1 - p_loan)
            sentence = f"They are cognates, and neither lent it to the other ({percent})."
        else:
            sentence = f"It may be a loan ({format_percent(p_loan)}), or they may be cognates."
        return sentence, (COGNATE, "a loan")
    first = model.profile.get_name(pair.language1)
    second = model.profile.get_name(pair.language2)
    p_donor1 = judgement.probability or 0
    donor, recipient = (first, second) if p_donor1 > 0.5 else (second, first)
    verb = "borrowed" if is_confident else "may have borrowed"
    sentence = (
        f"{recipient} {verb} it from {donor} ({format_percent(max(p_donor1, 1 - p_donor1))})."
    )
    return sentence, (f"{second} lent it", f"{first} lent it")
