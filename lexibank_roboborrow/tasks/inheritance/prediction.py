"""Prediction with an inheritance model, and its output cells."""

import contextlib
from collections.abc import Sequence
from typing import Any

from rapidfuzz.distance import LCSseq

from ...errors import RoboborrowError
from ...features.batch import PairBatch
from ...io.tables import Table
from ...models.pair_model import PairModel
from ...sources.records import BORROWED, DERIVED, INHERITED, LOAN_RELATIONS, Etymology
from ...text.alignment import Pair
from ...text.profile import Profile
from ..base import UNCERTAIN, PredictionOptions
from ..pairs.decision import MAIN_HEAD, RELATEDNESS_HEAD, PairJudgement
from ..pairs.parsing import parse_word_cells
from ..pairs.prediction import (
    PairPredictor,
    apply_main_head,
    apply_premise_head,
    format_common_cells,
)
from ..protocols import OutputFormatter
from .alternatives import describe_alternatives
from .decision import OTHER, OTHER_HEADS, WORD_HEAD, InheritancePolicy
from .parsing import ETYMON_COLUMNS

#: Two stems may be forms of one etymon if the longer lacks at most one in so many of the letters.
LETTERS_PER_MISMATCH = 4


class InheritancePredictor(PairPredictor):
    """Judges a word by its etymon or, if either the row or the model lacks one, by itself."""

    def list_judged_sides(self, pair: Pair) -> list[Pair]:
        return [pair]

    def select_head(self, model: PairModel, pair: Pair) -> str:
        return MAIN_HEAD if pair.word2 and MAIN_HEAD in model.heads else WORD_HEAD

    def judge_batch(
        self, model: PairModel, head: str, pairs: Sequence[Pair], options: PredictionOptions
    ) -> list[PairJudgement]:
        if head == WORD_HEAD:
            pairs = [pair.drop_second_word() for pair in pairs]
        batch = PairBatch(pairs, model.lexicon)
        outputs = apply_main_head(model, head, batch, options.even_prior)
        tests_premise = not options.known_etymon
        tests_etymon = tests_premise and head == MAIN_HEAD
        p_related = apply_premise_head(model, RELATEDNESS_HEAD, batch, tests_etymon)
        p_other = apply_premise_head(model, OTHER_HEADS[head], batch, tests_premise)
        judgements = [
            PairJudgement(
                UNCERTAIN,
                probability=outputs.probabilities[row],
                prior=outputs.priors[row],
                evidence=outputs.evidence[row],
                p_related=p_related[row],
                p_elsewhere=p_other[row],
                head=head,
            )
            for row in range(len(pairs))
        ]
        policy = InheritancePolicy.from_model(model)
        notes = describe_alternatives(model, policy, batch, judgements)
        return [
            policy.decide_verdict(judgement._replace(alternative=note) if note else judgement)
            for judgement, note in zip(judgements, notes, strict=True)
        ]

    def add_optional_outputs(
        self,
        model: PairModel,
        table: Table,
        judgements: list[PairJudgement],
        options: PredictionOptions,
    ) -> list[PairJudgement]:
        """Add the regular reflexes, for which a row needs no word."""
        if not options.reflex:
            return judgements
        reflexes = _predict_reflexes(model, table)
        return [
            judgement._replace(regular_reflex=reflex)
            for judgement, reflex in zip(judgements, reflexes, strict=True)
        ]


def _predict_reflexes(model: PairModel, table: Table) -> list[str]:
    """Return the regular reflex of each row's etymon; empty if the row has no valid one."""
    if not model.sound_change:
        raise RoboborrowError("This model has no sound laws. Train one on words with etymons.")
    etymons = []
    for language, cell in table.get_records("language", table.select_column_name(*ETYMON_COLUMNS)):
        language_id = model.profile.get_language(language).id
        spelling = ""
        if ancestor_id := model.sound_change.ancestors.get(language_id):
            with contextlib.suppress(RoboborrowError):
                etymon, _ = parse_word_cells(model.profile, ancestor_id, cell, "", "etymon")
                spelling = etymon.spelling
        etymons.append((language_id, spelling))
    return model.sound_change.predict_reflexes(etymons)


class InheritanceFormatter(OutputFormatter[Pair, PairJudgement]):
    """Formats the probabilities of a loan and of another origin."""

    def format_cells(self, case: Pair | str, judgement: PairJudgement) -> dict[str, Any]:
        return format_common_cells(case, judgement) | {
            "p_borrowed": judgement.probability,
            "prior_borrowed": judgement.prior,
            "p_other": judgement.p_elsewhere,
            "regular_reflex": judgement.regular_reflex,
        }

    def get_alignment(self, case: Pair, judgement: PairJudgement) -> Pair:
        return case

    def is_contradicted(
        self,
        profile: Profile,
        case: Pair,
        judgement: PairJudgement,
        etymologies: Sequence[Etymology],
    ) -> bool:
        stated_etymons: list[str] = []
        compatible_verdicts = set()
        for etymology in etymologies:
            if etymology.source_language != case.language2:
                compatible_verdicts.add(OTHER)
                continue
            stated_etymons += filter(None, [etymology.source_word, etymology.attested])
            if etymology.relation == DERIVED:
                compatible_verdicts |= {INHERITED, BORROWED, OTHER}
            else:
                is_loan = etymology.relation in LOAN_RELATIONS
                compatible_verdicts.add(BORROWED if is_loan else etymology.relation)
        affirms_etymon = bool(case.word2) and judgement.verdict in (INHERITED, BORROWED)
        if affirms_etymon and stated_etymons:
            matches = (_is_same_etymon(profile, case, etymon) for etymon in stated_etymons)
            if not any(matches):
                return True
        incompatible_verdicts = {INHERITED, BORROWED, OTHER} - compatible_verdicts
        return bool(etymologies) and judgement.verdict in incompatible_verdicts


def _is_same_etymon(profile: Profile, pair: Pair, etymon: str) -> bool:
    """Return whether `etymon` may be a form of the pair's etymon, as `oclus` is of `oculus`."""
    stem = profile.get_stem(pair.language2, profile.normalize_word(pair.language2, etymon))
    min_length = min(len(stem), len(pair.word2))
    return LCSseq.similarity(stem, pair.word2) >= min_length - min_length // LETTERS_PER_MISMATCH
