"""A form's verdict, from the origin model's judgement and the dictionary's statements."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..lexicon.meanings import compute_gloss_agreement
from ..models.origin.labels import OTHER, get_origin_kind
from ..models.origin.model import OriginModel
from ..models.origin.training_data import to_comparison_key
from ..sources.dictionary import WordKey, format_etymology
from ..sources.records import BORROWED, DERIVED, FORMED, Etymology
from ..tasks.base import UNCERTAIN, join_notes
from ..tasks.origin.decision import OriginJudgement, OriginPolicy
from ..tasks.origin.labels import get_stated_kind
from ..text.alignment import Pair, align_spellings
from ..text.notation import format_alignment
from ..text.profile import Profile
from ..wordlists.wordlist import Lexeme
from .origins import list_spellings
from .pairs import FROM_LEXICON, FROM_ORIGIN_MODEL, ExternalEtymon
from .result import (
    BY_DICTIONARY,
    BY_MODEL,
    MODEL_ONLY_LOAN_NOTE,
    POSSIBLE_LOAN_NOTE,
    LoanSource,
    Verdict,
)
from .statements import select_statements

_DECISION_LABELS = {True: "a loan", False: "no loan", None: "undecided"}


class OriginResolution(NamedTuple):
    """The verdict on a form, with what the inheritance model needs to know about the form."""

    verdict: Verdict
    #: Whether it was formed within its language, as a compound or a derivative.
    is_formed: bool
    #: Its etymon in the ancestor, if the dictionary or the origin model gives one.
    etymon: ExternalEtymon | None


class OriginResolver:
    """Decides between the judgements of an origin `model` and the dictionary's `etymologies`."""

    def __init__(
        self,
        model: OriginModel,
        dictionary_profile: Profile,
        etymologies: Mapping[WordKey, Sequence[Etymology]],
        partners: Mapping[Lexeme, Sequence[Lexeme]],
    ) -> None:
        self.model = model
        self.profile = model.profile
        self.policy = OriginPolicy.from_model(model)
        self.dictionary_profile = dictionary_profile
        self.etymologies = etymologies
        self.partners = partners

    def resolve_lexeme(
        self, lexeme: Lexeme, judgements: Mapping[str, OriginJudgement]
    ) -> OriginResolution:
        """Return the resolution of `lexeme`, from the `judgements` of its spellings."""
        resolutions = {
            word: self._resolve_word(lexeme, word, judgement)
            for word, judgement in judgements.items()
        }
        verdicts = {word: resolution.verdict for word, resolution in resolutions.items()}
        etymons = (resolution.etymon for resolution in resolutions.values())
        return OriginResolution(
            _merge_verdicts(verdicts),
            is_formed=any(resolution.is_formed for resolution in resolutions.values()),
            etymon=next(filter(None, etymons), None),
        )

    def _resolve_word(
        self, lexeme: Lexeme, word: str, judgement: OriginJudgement
    ) -> OriginResolution:
        etymologies = self.etymologies[lexeme.language, word]
        statements = select_statements(
            self.model, self.policy, etymologies, lexeme.meaning, judgement
        )
        statement = statements[0] if statements else None
        verdict = self._decide_verdict(lexeme, word, judgement, statement)
        kind = get_stated_kind(self.profile, statement) if statement else judgement.verdict
        if kind == FORMED:
            return OriginResolution(verdict, is_formed=True, etymon=None)
        if statements:
            etymon = self._find_stated_etymon(lexeme, statements, kind)
        else:
            etymon = self._find_predicted_etymon(lexeme, judgement)
        return OriginResolution(verdict, is_formed=False, etymon=etymon)

    def _decide_verdict(
        self, lexeme: Lexeme, word: str, judgement: OriginJudgement, statement: Etymology | None
    ) -> Verdict:
        """Follow the best `statement` unless it is inconclusive or overruled; else the model."""
        verdict = Verdict(
            origin_verdict=judgement.verdict,
            predicted_origin=judgement.origin,
            p_loan=judgement.p_borrowed,
            model_version=self.model.version,
            dictionary_etymology=self._format_etymologies(lexeme, word),
        )
        p_borrowed = judgement.p_borrowed or 0
        kind = get_stated_kind(self.profile, statement) if statement else DERIVED
        is_overruled = False
        if statement and kind == BORROWED:
            is_overruled = self._is_loan_overruled(lexeme, statement, judgement)

        if statement and kind != DERIVED and not is_overruled:
            verdict.loan = kind == BORROWED
            verdict.decided_by = BY_DICTIONARY
            donor = self._get_stated_donor(statement)
            verdict.source = self._build_source(
                lexeme, word, donor, statement.source_word, BY_DICTIONARY
            )
            if abs(p_borrowed - verdict.loan) >= self.policy.min_confidence:
                verdict.review_reason = "the model disagrees with the dictionary"
            return verdict

        verdict.loan = self._decide_loan(judgement)
        verdict.decided_by = "" if verdict.loan is None else BY_MODEL
        if statement and is_overruled:
            donor = self.profile.get_name(statement.source_language)
            verdict.source = self._build_source(
                lexeme, word, donor, statement.source_word, BY_DICTIONARY
            )
            verdict.review_reason = "the dictionary calls it a loan, but the model doubts that"
            return verdict

        verdict.source = self._predict_source(lexeme, word, judgement)
        if not statement and self.etymologies[lexeme.language, word]:
            verdict.review_reason = "the dictionary's entry may be another word's"
        elif verdict.loan:
            verdict.review_reason = MODEL_ONLY_LOAN_NOTE
        elif verdict.loan is None and p_borrowed >= self.policy.min_review:
            verdict.review_reason = POSSIBLE_LOAN_NOTE
        return verdict

    def _format_etymologies(self, lexeme: Lexeme, word: str) -> str:
        descriptions = dict.fromkeys(
            f"{word}: {format_etymology(self.dictionary_profile, etymology)}"
            for etymology in self.etymologies[lexeme.language, word]
        )
        return join_notes(*descriptions)

    def _get_stated_donor(self, statement: Etymology) -> str:
        """Return the name of the source's stage; for an ancestor, that of the language."""
        if statement.source_stage and statement.source_language not in self.profile.ancestors:
            return statement.source_stage
        return self.profile.get_name(statement.source_language)

    def _is_loan_overruled(
        self, lexeme: Lexeme, statement: Etymology, judgement: OriginJudgement
    ) -> bool:
        """Return whether the model overrules a `statement` that `lexeme` is a loan.

        A loan from a sister language must be at least as probable as inheritance. A loan that
        separates the word from a cognate in the donor language requires a confident model.
        """
        p_borrowed = judgement.p_borrowed or 0
        is_from_sister = statement.source_language in self.profile.daughters
        if is_from_sister and (judgement.p_inherited or 0) > p_borrowed:
            return True
        cognate_sets = set(lexeme.cognate_sets)
        has_cognate_in_donor = any(
            partner.language == statement.source_language
            and not cognate_sets.isdisjoint(partner.cognate_sets)
            for partner in self.partners.get(lexeme, ())
        )
        return has_cognate_in_donor and p_borrowed < self.policy.min_confidence

    def _decide_loan(self, judgement: OriginJudgement) -> bool | None:
        """Return whether the model calls the word a loan; None if it is not confident.

        A loan from a sister language requires a confident donor, or a higher `p_borrowed`.
        """
        policy = self.policy
        p_borrowed = judgement.p_borrowed or 0
        if p_borrowed <= 1 - policy.min_confidence:
            return False
        sister_origins = set(map(self.model.get_loan_origin, self.profile.daughters))
        if judgement.origin in sister_origins and get_origin_kind(judgement.origin) == BORROWED:
            is_donor_confident = (judgement.p_origin or 0) >= policy.min_confidence
            is_confident = is_donor_confident or p_borrowed >= policy.min_sister_loan
        else:
            is_confident = p_borrowed >= policy.min_confidence
        return True if is_confident else None

    def _find_stated_etymon(
        self, lexeme: Lexeme, statements: Sequence[Etymology], kind: str
    ) -> ExternalEtymon | None:
        """Return the first etymon in the ancestor among the `statements` compatible with `kind`."""
        ancestor_id = self.profile.get_language(lexeme.language).ancestor
        for statement in statements:
            if get_stated_kind(self.profile, statement) not in (kind, DERIVED):
                continue
            is_direct = statement.source_language == ancestor_id
            if spelling := statement.source_word if is_direct else statement.remote_etymon:
                return ExternalEtymon(spelling, FROM_LEXICON)
        return None

    def _find_predicted_etymon(
        self, lexeme: Lexeme, judgement: OriginJudgement
    ) -> ExternalEtymon | None:
        """Return the predicted source, if it is in the ancestor and probable enough."""
        source = judgement.source
        ancestor_id = self.profile.get_language(lexeme.language).ancestor
        if not source or self.profile.get_lineage_id(source.language) != ancestor_id:
            return None
        has_other_meaning = (
            lexeme.meaning
            and source.gloss
            and not compute_gloss_agreement(lexeme.meaning, source.gloss)
        )
        threshold = self.policy.min_confidence if has_other_meaning else self.policy.min_etymon
        if source.probability >= threshold:
            return ExternalEtymon(source.word, FROM_ORIGIN_MODEL)
        return None

    def _predict_source(self, lexeme: Lexeme, word: str, judgement: OriginJudgement) -> LoanSource:
        """Return the most probable donor and source word, each if its share is large enough."""
        prediction = judgement.prediction
        if not prediction:
            return LoanSource()
        donor_probabilities = {
            origin: probability
            for origin, probability in prediction.origin_probabilities.items()
            if get_origin_kind(origin) == BORROWED
        }
        donor = next(iter(donor_probabilities), "")
        if not donor or donor == OTHER:
            return LoanSource()
        p_donor = donor_probabilities[donor]
        if p_donor < self.policy.min_donor_share * sum(donor_probabilities.values()):
            return LoanSource()
        hypothesis = prediction.find_best_hypothesis(donor, self.policy.min_source_share)
        if hypothesis and hypothesis.probability >= self.policy.min_source_word_share * p_donor:
            return self._build_source(lexeme, word, hypothesis.language, hypothesis.word, BY_MODEL)
        return LoanSource(donor, named_by=BY_MODEL)

    def _build_source(
        self, lexeme: Lexeme, word: str, donor: str, source_word: str, named_by: str
    ) -> LoanSource:
        """Return the source of `word`, with its alignment and its form ID in the wordlist."""
        if not source_word:
            return LoanSource(donor, named_by=named_by)
        donor_id = self.profile.get_language(donor).id
        letters = align_spellings(word, self.profile.normalize_word(donor_id, source_word))
        pair = Pair(lexeme.language, word, donor_id, source_word, letters, sounds=((), ()))
        return LoanSource(
            language=donor,
            word=source_word,
            form_id=self._find_source_form_id(lexeme, donor, source_word),
            alignment=format_alignment(pair, letters),
            named_by=named_by,
        )

    def _find_source_form_id(self, lexeme: Lexeme, donor: str, source_word: str) -> str:
        """Return the ID of the partner of `lexeme` that is `source_word`; empty if none is."""
        donor_id = self.profile.get_language(donor).id
        source_key = to_comparison_key(self.profile, donor, source_word)
        for partner in self.partners.get(lexeme, ()):
            if partner.language != donor_id:
                continue
            for spelling in list_spellings(self.profile, partner):
                if to_comparison_key(self.profile, donor, spelling) == source_key:
                    return partner.id
        return ""


def _merge_verdicts(verdicts: Mapping[str, Verdict]) -> Verdict:
    """Update and return the first of a cell's `verdicts`, undecided where its spellings differ."""
    merged, *others = verdicts.values()
    merged.dictionary_etymology = join_notes(
        *(verdict.dictionary_etymology for verdict in verdicts.values())
    )
    if any(other.loan != merged.loan for other in others):
        decisions = ", ".join(
            f"{word} is {_DECISION_LABELS[verdict.loan]}" for word, verdict in verdicts.items()
        )
        merged.loan = None
        merged.decided_by = ""
        merged.review_reason = f"its forms differ: {decisions}"
    if any(other.origin_verdict != merged.origin_verdict for other in others):
        merged.origin_verdict = UNCERTAIN
    return merged
