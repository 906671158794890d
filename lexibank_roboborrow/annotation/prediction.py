"""One verdict for each form: from the review, else the expert, the dictionary or the model."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from ..errors import RoboborrowError
from ..models.origin.model import OriginModel
from ..models.pair_model import Model, PairModel
from ..predictions.rows import PredictionRow
from ..sources.lookup import DictionaryLookup
from ..tasks.inheritance.decision import WORD_HEAD
from ..tasks.prediction import get_active_lookup
from ..wordlists import review
from ..wordlists.wordlist import Lexeme, Wordlist
from . import origins, pairs
from .edits import describe_edits, find_cell_edits, warn_about_edits
from .origin_resolution import OriginResolver
from .overrides import apply_flag, apply_review, reconcile_directions, reconcile_inheritance
from .partners import group_partners, list_partner_pairs
from .result import AnnotationResult, Verdict
from .routing import ModelRouter
from .sets import SplitSets, compute_split_sets

NO_COGNATE_SETS_NOTE = (
    "The list has no cognate sets. So words were compared with all others for their concept, "
    "which finds fewer donors, and there is no Split_Cogid and no NEXUS matrix."
)


def annotate_wordlist(wordlist: Wordlist, user_models: Sequence[Model]) -> AnnotationResult:
    """Judge every form. For their languages, `user_models` precede the shipped models."""
    router = ModelRouter(user_models)
    variety_notes = router.identify_varieties(wordlist)
    predictor = _WordlistPredictor(wordlist, router, get_active_lookup())
    pair_predictions = predictor.judge_forms()
    unreviewed_verdicts = {
        lexeme: apply_flag(lexeme, verdict) for lexeme, verdict in predictor.verdicts.items()
    }
    verdicts = {
        lexeme: apply_review(lexeme, verdict) for lexeme, verdict in unreviewed_verdicts.items()
    }
    if not pair_predictions and not wordlist.is_annotated:
        _check_any_judged(verdicts.values(), [*variety_notes, *wordlist.notes])

    donors = {
        lexeme: verdict.source.language for lexeme, verdict in verdicts.items() if verdict.loan
    }
    unreviewed_loans = {lexeme for lexeme, verdict in unreviewed_verdicts.items() if verdict.loan}
    split_sets = compute_split_sets(wordlist.lexemes, donors, unreviewed_loans)
    result = AnnotationResult(
        wordlist=wordlist,
        verdicts=verdicts,
        unreviewed_verdicts=unreviewed_verdicts,
        pair_predictions=pair_predictions,
        split_sets=split_sets,
        model_versions=router.list_used_versions(),
        notes=[
            *variety_notes,
            *router.describe_unused_models(),
            *wordlist.notes,
            *_describe_unused_sources(verdicts),
            *_describe_split_sets(split_sets),
        ],
    )
    result.edits = find_cell_edits(result)
    if result.edits:
        warn_about_edits(wordlist)
        result.notes.append(describe_edits(result))
    return result


def _check_any_judged(verdicts: Collection[Verdict], notes: Iterable[str]) -> None:
    """Raise RoboborrowError, with `notes`, if no verdict has a decision or a probability."""
    if any(verdict.decided_by or verdict.p_loan is not None for verdict in verdicts):
        return
    sentences = ["No word of this wordlist can be judged."]
    if concern := next(
        (verdict.review_reason for verdict in verdicts if verdict.review_reason), ""
    ):
        sentences.append(f"The first is {concern}.")
    raise RoboborrowError(" ".join([*sentences, *notes]))


def _describe_unused_sources(verdicts: Mapping[Lexeme, Verdict]) -> list[str]:
    """Return a note on the cells of `Review_Source` that have no effect, if there are any."""
    lexemes = [
        lexeme
        for lexeme, verdict in verdicts.items()
        if lexeme.review.source.strip()
        and (not verdict.loan or review.parse_source(lexeme.review) is None)
    ]
    if not lexemes:
        return []
    return [
        "Review_Source counts only if it names the donor of a loan. Type `loan` into Review to "
        f"make a form one. It is kept but unused for {review.format_form_list(lexemes)}."
    ]


def _describe_split_sets(split_sets: SplitSets) -> list[str]:
    notes = [] if split_sets else [NO_COGNATE_SETS_NOTE]
    if lexemes := split_sets.list_ambiguous_forms():
        notes.append(
            "Computed_Cogid and Computed_Check were deleted, so Split_Cogid follows the changed "
            f"answer for {review.format_form_list(lexemes)}. If you had edited it, type it again."
        )
    return notes


class _WordlistPredictor:
    """Collects the verdicts of the dictionary and of each model on its own languages."""

    def __init__(self, wordlist: Wordlist, router: ModelRouter, lookup: DictionaryLookup) -> None:
        self.router = router
        self.lookup = lookup
        self.lexemes = [lexeme for lexeme in wordlist.lexemes if lexeme.spelling]
        self.partner_pairs = list_partner_pairs(self.lexemes)
        self.partners = group_partners(self.partner_pairs)
        self.verdicts = {lexeme: Verdict() for lexeme in wordlist.lexemes}
        #: The forms that an origin model judged.
        self.origin_judged: set[Lexeme] = set()
        #: Those of them that were formed within their language.
        self.formed_lexemes: set[Lexeme] = set()
        self.external_etymons: dict[Lexeme, pairs.ExternalEtymon] = {}

    def judge_forms(self) -> list[PredictionRow]:
        """Fill `verdicts`, and return the predictions for pairs of words."""
        for origin_model, lexemes in self.router.route_to_origin_models(self.lexemes):
            self._judge_origins(origin_model, lexemes)
        predictions: list[PredictionRow] = []
        for model, lexemes in self.router.route_to_inheritance_models(self.lexemes):
            predictions += self._judge_inheritance(model, lexemes)
        for model, partner_pairs in self.router.route_to_direction_models(self.partner_pairs):
            direction_predictions = pairs.predict_directions(model, partner_pairs, self.lookup)
            reconcile_directions(model, direction_predictions, self.verdicts, self.origin_judged)
            predictions += direction_predictions
        return predictions

    def _judge_origins(self, model: OriginModel, lexemes: Sequence[Lexeme]) -> None:
        judgements = origins.judge_origins(model, lexemes, self.partners)
        word_keys = [
            (lexeme.language, word) for lexeme in judgements for word in judgements[lexeme]
        ]
        etymologies = self.lookup.find_etymologies(word_keys)
        resolver = OriginResolver(model, self.lookup.profile, etymologies, self.partners)
        for lexeme in lexemes:
            if lexeme not in judgements:
                self._record_rejection(lexeme, origins.get_rejection_reason(model, lexeme))
                continue
            resolution = resolver.resolve_lexeme(lexeme, judgements[lexeme])
            self.verdicts[lexeme] = resolution.verdict
            self.origin_judged.add(lexeme)
            if resolution.is_formed:
                self.formed_lexemes.add(lexeme)
            if resolution.etymon:
                self.external_etymons[lexeme] = resolution.etymon

    def _judge_inheritance(
        self, model: PairModel, lexemes: Sequence[Lexeme]
    ) -> list[PredictionRow]:
        # A compound is not the reflex of any one of its parts.
        simple_lexemes = [
            lexeme
            for lexeme in lexemes
            if len(lexeme.cognate_sets) <= 1 and lexeme not in self.formed_lexemes
        ]
        predictions = pairs.predict_with_etymons(
            model, simple_lexemes, self.partner_pairs, self.external_etymons, self.lookup
        )
        unjudged = [
            lexeme
            for lexeme in lexemes
            if lexeme not in self.origin_judged and lexeme not in predictions
        ]
        predictions |= self._judge_without_etymons(model, unjudged)
        reconcile_inheritance(model, predictions, self.verdicts, self.origin_judged)
        return list(predictions.values())

    def _judge_without_etymons(
        self, model: PairModel, lexemes: Sequence[Lexeme]
    ) -> dict[Lexeme, PredictionRow]:
        """Return the predictions on the `lexemes` that `model` can judge, and reject the others."""
        if WORD_HEAD not in model.heads:
            for lexeme in lexemes:
                self._record_rejection(lexeme, "it has no etymon")
            return {}
        predictions = {}
        for lexeme, prediction in pairs.predict_without_etymons(
            model, lexemes, self.lookup
        ).items():
            if prediction.judgement.probability is None:
                self._record_rejection(lexeme, prediction.judgement.note)
            else:
                predictions[lexeme] = prediction
        return predictions

    def _record_rejection(self, lexeme: Lexeme, reason: str) -> None:
        """Note why `lexeme` is not judged, unless an earlier model has given a reason."""
        verdict = self.verdicts[lexeme]
        verdict.review_reason = verdict.review_reason or f"not judged: {reason}"
