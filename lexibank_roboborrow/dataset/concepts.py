"""Links to Concepticon, made only where pysem's copy of its concept lists is unambiguous."""

import functools
from collections.abc import Sequence

from ..lexicon import meanings
from ..lexicon.meanings import Concept
from .forms import DatasetForm, EtymonFamily

#: Part of the ParameterTable's description in the CLDF metadata.
LINKING_DESCRIPTION = (
    "A word is linked if Concepticon's lists in its language use it for one concept alone, and, "
    "where it has homographs, its etymon's gloss names that concept. A lemma is also linked if the "
    "first sense of its gloss is the English name of one concept with its part of speech."
)
_ENGLISH = "en"

_load_concepts = functools.cache(meanings.load_concepts)


def find_family_concept(family: EtymonFamily) -> Concept | None:
    """Return the concept of the family's etymon, by its spelling or else by its first sense."""
    candidates = _list_concepts(family.language, family.word)
    if family.gloss:
        candidates = _filter_by_gloss(candidates, family.gloss)
    if concept := _get_unique_concept(candidates):
        return concept

    senses = meanings.parse_senses(family.gloss)
    if not senses:
        return None
    first_sense = senses[0]
    candidates = [
        concept
        for concept in _list_concepts(_ENGLISH, first_sense)
        if concept.part_of_speech == family.part_of_speech
    ]
    return _get_unique_concept(_filter_by_gloss(candidates, first_sense))


def find_form_concept(
    form: DatasetForm, family: EtymonFamily, *, has_homographs: bool
) -> Concept | None:
    """Return the concept of `form`. With `has_homographs`, it must match the gloss of `family`."""
    if form.stage:
        return None
    candidates = _list_concepts(form.language_id, form.spelling)
    if has_homographs:
        candidates = _filter_by_gloss(candidates, family.gloss)
    return _get_unique_concept(candidates)


def _list_concepts(language_id: str, spelling: str) -> list[Concept]:
    return _load_concepts(language_id).get(spelling, [])


def _filter_by_gloss(concepts: Sequence[Concept], gloss: str) -> list[Concept]:
    return [
        concept
        for concept in concepts
        if meanings.compute_gloss_agreement(concept.gloss, gloss) > 0
    ]


def _get_unique_concept(concepts: Sequence[Concept]) -> Concept | None:
    return concepts[0] if len({concept.id for concept in concepts}) == 1 else None
