"""The changes that the pair models, the wordlist's flags and the review make to a verdict."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence

from ..models.pair_model import PairModel
from ..predictions.columns import ETYMON
from ..predictions.rows import PredictionRow
from ..sources.records import BORROWED, INHERITED
from ..tasks.base import UNCERTAIN, join_notes
from ..tasks.direction.decision import DirectionPolicy, format_direction
from ..tasks.inheritance.decision import OTHER, InheritancePolicy
from ..text.alignment import Pair
from ..text.notation import format_alignment
from ..text.profile import Profile
from ..wordlists import review
from ..wordlists.wordlist import Lexeme
from .result import (
    BY_DICTIONARY,
    BY_EXPERT,
    BY_MODEL,
    BY_REVIEW,
    MODEL_ONLY_LOAN_NOTE,
    POSSIBLE_LOAN_NOTE,
    LoanSource,
    Verdict,
)


def reconcile_inheritance(
    model: PairModel,
    predictions: Mapping[Lexeme, PredictionRow],
    verdicts: Mapping[Lexeme, Verdict],
    origin_judged: Collection[Lexeme],
) -> None:
    """Update `verdicts` and the inheritance `predictions` in place, so that they agree.

    A prediction decides a form that is not in `origin_judged`. For any other form it can only
    veto a loan of the origin model, and it becomes `other` if the donor is not the ancestor.
    """
    policy = InheritancePolicy.from_model(model)
    for lexeme, prediction in predictions.items():
        verdict = verdicts[lexeme]
        judgement = prediction.judgement
        pair = prediction.case
        if lexeme not in origin_judged and isinstance(pair, Pair):
            _adopt_inheritance(verdict, prediction, pair, model.profile, policy)
        elif verdict.loan and verdict.decided_by == BY_MODEL and judgement.verdict == INHERITED:
            verdict.loan = None
            verdict.decided_by = ""
            verdict.review_reason = "it may be a loan, but looks inherited from its etymon"
        elif verdict.loan and isinstance(pair, Pair) and judgement.verdict in (INHERITED, BORROWED):
            donor = verdict.source.language
            if donor and model.profile.get_lineage_id(donor) != pair.language2:
                note = f"it came by way of {donor}"
                prediction.judgement = judgement._replace(verdict=OTHER, note=note)


def _adopt_inheritance(
    verdict: Verdict,
    prediction: PredictionRow,
    pair: Pair,
    profile: Profile,
    policy: InheritancePolicy,
) -> None:
    """Set `verdict` from the inheritance `prediction` on `pair`."""
    judgement = prediction.judgement
    verdict.origin_verdict = judgement.verdict
    verdict.p_loan = judgement.probability
    verdict.model_version = prediction.model_version
    if judgement.verdict in (BORROWED, INHERITED):
        verdict.loan = judgement.verdict == BORROWED
        verdict.decided_by = BY_MODEL
    if pair.word2:
        verdict.source = LoanSource(
            language=profile.get_name(pair.language2),
            word=prediction.extra_cells[ETYMON],
            form_id=prediction.second_id,
            alignment=format_alignment(pair, pair.letters),
            named_by=BY_MODEL,
        )
    if (judgement.probability or 0) >= policy.min_review:
        verdict.review_reason = MODEL_ONLY_LOAN_NOTE if verdict.loan else POSSIBLE_LOAN_NOTE
    else:
        verdict.review_reason = ""


def reconcile_directions(
    model: PairModel,
    predictions: Sequence[PredictionRow],
    verdicts: Mapping[Lexeme, Verdict],
    origin_judged: Collection[Lexeme],
) -> None:
    """Update `verdicts` and the direction `predictions` in place, so that they agree.

    A predicted loan decides a recipient that is not in `origin_judged`. It becomes `uncertain`
    if the recipient's verdict contradicts it.
    """
    policy = DirectionPolicy.from_model(model)
    lexemes_by_id = {lexeme.id: lexeme for lexeme in verdicts}
    for prediction in predictions:
        pair = prediction.case
        if not isinstance(pair, Pair):
            continue
        direction = prediction.judgement.verdict
        if direction == format_direction(pair.language1, pair.language2):
            source = lexemes_by_id[prediction.first_id]
            recipient = lexemes_by_id[prediction.second_id]
        elif direction == format_direction(pair.language2, pair.language1):
            source = lexemes_by_id[prediction.second_id]
            recipient = lexemes_by_id[prediction.first_id]
        else:
            continue

        verdict = verdicts[recipient]
        p_received = prediction.compute_p_received(recipient.id)
        donor = model.profile.get_name(source.language)
        has_origin = recipient in origin_judged
        is_same_donor = donor in (verdict.predicted_origin, verdict.source.language)
        if verdict.loan is False or (has_origin and not is_same_donor):
            note = (
                f"{direction} by the pair alone, but the recipient's own evidence points elsewhere"
            )
            prediction.judgement = prediction.judgement._replace(verdict=UNCERTAIN, note=note)
        elif not has_origin and p_received >= max(policy.min_confidence, verdict.p_loan or 0):
            verdict.loan = True
            verdict.decided_by = BY_MODEL
            verdict.p_loan = p_received
            verdict.model_version = prediction.model_version
            verdict.source = LoanSource(
                language=donor,
                word=source.spelling,
                form_id=source.id,
                alignment=format_alignment(pair, pair.letters),
                named_by=BY_MODEL,
            )
            verdict.review_reason = MODEL_ONLY_LOAN_NOTE


def apply_flag(lexeme: Lexeme, verdict: Verdict) -> Verdict:
    """Return a copy of `verdict`, overruled by the wordlist's own loan flag."""
    flag = lexeme.flag
    if flag.loan is None:
        concern = verdict.review_reason
        if flag.is_unclear:
            note = f"the wordlist's flag decides nothing: {flag.unclear_text}"
            concern = join_notes(concern, note)
        return dataclasses.replace(verdict, review_reason=concern)
    is_disputed = verdict.loan is not None and verdict.loan != flag.loan
    return dataclasses.replace(
        verdict,
        loan=flag.loan,
        decided_by=BY_EXPERT,
        source=_get_loan_source(lexeme, verdict),
        review_reason=f"the {verdict.decided_by} disagrees with the wordlist's flag"
        if is_disputed
        else "",
    )


def apply_review(lexeme: Lexeme, verdict: Verdict) -> Verdict:
    """Return `verdict`, or a copy that is overruled by the linguist's review columns."""
    if not any(lexeme.review):
        return verdict
    reviewed = dataclasses.replace(verdict)
    if decision := review.parse_decision(lexeme.review):
        reviewed.source = _get_loan_source(lexeme, verdict)
        reviewed.loan = decision.is_loan
        reviewed.decided_by = BY_REVIEW
        reviewed.review_reason = "the review is unsure" if decision.is_loan is None else ""
    elif review.is_unreadable(lexeme.review):
        reviewed.review_reason = join_notes(verdict.review_reason, "its Review is no decision")
    if reviewed.loan and (donor := review.parse_source(lexeme.review)) is not None:
        reviewed.source = LoanSource(donor.language, donor.word, named_by=BY_REVIEW)
    return reviewed


def _get_loan_source(lexeme: Lexeme, verdict: Verdict) -> LoanSource:
    """Return the source that `lexeme` has if it is a loan, whatever `verdict` decided."""
    if lexeme.flag.donor:
        return LoanSource(lexeme.flag.donor, lexeme.flag.source_word, named_by=BY_EXPERT)
    # For an inherited word, the dictionary's source is its etymon.
    is_etymon = verdict.loan is False and verdict.decided_by == BY_DICTIONARY
    return LoanSource() if is_etymon else verdict.source
