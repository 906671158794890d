"""The model of sound change from an ancestor to each of its daughter languages."""

import collections
import dataclasses
import functools
from collections.abc import Iterable, Sequence

import numpy as np

from ..lexicon.lemmas import LemmaIndex
from .laws import Correspondence, SoundLaw, induce_laws
from .outcomes import OutcomeModel
from .reflex_generator import ReflexGenerator, SegmentedReflex
from .units import Unit, split_into_units

#: A language with fewer inherited words than this is not fitted.
MIN_WORD_COUNT = 20
#: A language's words are subsampled to at most this many, since more do not improve the model.
MAX_WORD_COUNT = 5000
#: The fraction of words that is discarded as wrongly cited: those that fit their etymons worst.
OUTLIER_FRACTION = 0.04
#: In the ranking of a law's examples, this many letters of the etymon count as one nat of cost.
_LETTERS_PER_NAT = 5
_EXAMPLE_COST_DECIMALS = 3


@dataclasses.dataclass
class SoundChangeModel:
    """The outcome distributions, sound laws and reflex generator of some languages."""

    lemmas: LemmaIndex
    #: By ID of a fitted language, the ID of its ancestor.
    ancestors: dict[str, str]
    #: By language ID.
    outcome_models: dict[str, OutcomeModel]
    laws: list[SoundLaw]
    reflex_generator: ReflexGenerator | None = None

    @classmethod
    def fit(
        cls,
        lemmas: LemmaIndex,
        inherited_words: Iterable[tuple[str, str, str, str]],
        fit_reflex_generator: bool = True,
    ) -> SoundChangeModel:
        """Fit a model to tuples of language ID, word, ancestor ID and etymon.

        Phrases and hyphenated words are skipped. Without `fit_reflex_generator`, that generator is
        not fitted, so the model has laws but predicts no reflexes.
        """
        ancestor_ids = {}
        pairs_by_language = collections.defaultdict(set)
        for language_id, word, ancestor_id, etymon in inherited_words:
            if " " not in word + etymon and "-" not in word + etymon:
                ancestor_ids[language_id] = ancestor_id
                continued_form = lemmas.get_continued_form(ancestor_id, etymon)
                pairs_by_language[language_id].add((word, continued_form))

        model = cls(lemmas, ancestors={}, outcome_models={}, laws=[])
        reflexes = []
        for language_id, pairs in sorted(pairs_by_language.items()):
            if len(pairs) >= MIN_WORD_COUNT:
                model.ancestors[language_id] = ancestor_ids[language_id]
                stride = len(pairs) // MAX_WORD_COUNT + 1
                reflexes += model._fit_language(language_id, sorted(pairs)[::stride])
        if fit_reflex_generator and reflexes:
            model.reflex_generator = ReflexGenerator.fit(reflexes)
        return model

    def segment_etymon(self, language_id: str, etymon: str) -> tuple[Unit, ...]:
        """Return the units of a normalised `etymon`, whichever of its forms is cited.

        `language_id` is the daughter language.
        """
        ancestor = self.lemmas.profile.get_language(self.ancestors[language_id])
        return split_into_units(self.lemmas.get_continued_form(ancestor.id, etymon), ancestor)

    def predict_reflexes(self, etymons: Sequence[tuple[str, str]]) -> list[str]:
        """Return the regular reflex for each pair of daughter language ID and normalised etymon.

        A reflex is empty if the etymon is empty, or if no generator was fitted for the language.
        """
        if not self.reflex_generator:
            return [""] * len(etymons)
        queries = [
            (language_id, etymon)
            for language_id, etymon in dict.fromkeys(etymons)
            if language_id in self.ancestors and etymon
        ]
        segmented_etymons = [
            (language_id, self.segment_etymon(language_id, etymon))
            for language_id, etymon in queries
        ]
        reflexes = self.reflex_generator.predict(segmented_etymons)
        reflex_by_query = dict(zip(queries, reflexes, strict=True))
        return [reflex_by_query.get(query, "") for query in etymons]

    def find_laws(self, language_id: str, unit: Unit) -> list[SoundLaw]:
        """Return the laws for the condition of `unit`, or else those for its whole environment.

        The most frequent outcome comes first.
        """
        for condition in (unit.condition, ""):
            if laws := self._law_index.get((language_id, unit.text, unit.environment, condition)):
                return laws
        return []

    @functools.cached_property
    def _law_index(self) -> dict[tuple[str, str, str, str], list[SoundLaw]]:
        law_index = collections.defaultdict(list)
        for law in self.laws:
            law_index[law.language, law.source, law.environment, law.condition].append(law)
        return dict(law_index)

    def _fit_language(
        self, language_id: str, pairs: list[tuple[str, str]]
    ) -> list[SegmentedReflex]:
        """Add the outcome model and the laws for `pairs` of word and continued form.

        Return the segmented words, without the outliers.
        """
        ancestor = self.lemmas.profile.get_language(self.ancestors[language_id])
        words = [(split_into_units(etymon, ancestor), word) for word, etymon in pairs]
        outcome_model, segmentations = OutcomeModel.fit(words)
        self.outcome_models[language_id] = outcome_model

        reflexes = [
            SegmentedReflex(language_id, units, outcomes)
            for (units, _), outcomes in zip(words, segmentations, strict=True)
        ]
        costs = np.array([_compute_mean_cost(outcome_model, reflex) for reflex in reflexes])
        inlier_rows = np.flatnonzero(costs <= np.quantile(costs, 1 - OUTLIER_FRACTION)).tolist()

        correspondences = []
        for row in inlier_rows:
            word, etymon = pairs[row]
            example = f"{word} < {etymon}"
            example_cost = round(
                costs[row] + len(etymon) / _LETTERS_PER_NAT, _EXAMPLE_COST_DECIMALS
            )
            correspondences += [
                Correspondence(unit, outcome, example, example_cost)
                for unit, outcome in zip(reflexes[row].units, reflexes[row].outcomes, strict=True)
            ]
        self.laws += induce_laws(language_id, correspondences)
        return [reflexes[row] for row in inlier_rows]


def _compute_mean_cost(outcome_model: OutcomeModel, reflex: SegmentedReflex) -> float:
    """Return the mean cost of a word's outcomes, in nats per unit."""
    costs = [
        outcome_model.compute_cost(unit.text, outcome)
        for unit, outcome in zip(reflex.units, reflex.outcomes, strict=True)
    ]
    return float(np.mean(costs))
