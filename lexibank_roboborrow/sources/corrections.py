"""Application of etc/corrections.csv, in which a linguist overrides the dictionaries."""

import collections

from ..errors import RoboborrowError
from ..io.tables import Table
from ..text.profile import Profile
from .records import LOAN_RELATIONS, Etymology, get_word_exclusion_reason, parse_relation
lazy from ..progress import logger

COLUMNS = ("language", "word", "source_language", "source_word", "relation")
#: The value of `relation` that removes an etymology without replacing it.
NO_RELATION = "none"
#: The bibliography key of a corrected etymology.
CORRECTIONS_REFERENCE = "corrections"

#: A language ID, a normalised word, and the ID of its source language.
type _EtymologyKey = tuple[str, str, str]


def apply_corrections(
    profile: Profile, etymologies: list[Etymology], table: Table
) -> list[Etymology]:
    """Return `etymologies` with the corrections in `table` applied.

    A correction replaces the etymologies that have its word and etymon. If it names a new etymon
    or none, it replaces all that have its word and source language. A correction to a loan also
    removes the etymologies that state the opposite direction.
    """
    if not table.rows:
        return etymologies
    corrector = _EtymologyCorrector(profile, etymologies)
    for row_index, cells in enumerate(table.get_records(*COLUMNS)):
        correction = _parse_correction(profile, cells)
        try:
            is_applied = corrector.apply_correction(correction)
        except RoboborrowError as error:
            raise table.build_row_error(row_index, error) from error
        if not is_applied:
            # Not an error: a newer dump of the dictionary may no longer have the etymology.
            problem = f"no dictionary has a matching etymology for the word {correction.word!r}."
            logger.warning("%s", table.build_row_error(row_index, problem))
    retained = [etymology for etymology in etymologies if etymology not in corrector.removed]
    return retained + corrector.added


def _parse_correction(profile: Profile, cells: tuple[str, ...]) -> Etymology:
    """Return a row of `COLUMNS` as an etymology with language IDs and an unparsed `relation`."""
    language_name, word, source_name, source_word, relation = cells
    language_id = profile.get_language(language_name).id
    source_name = source_name or profile.get_language(language_id).ancestor
    source_id, source_stage = profile.resolve_stage(source_name)
    return Etymology(language_id, word, source_id, source_word, relation, source_stage)


class _EtymologyCorrector:
    """Accumulates the etymologies that corrections remove and add."""

    def __init__(self, profile: Profile, etymologies: list[Etymology]) -> None:
        self.profile = profile
        self.removed: set[Etymology] = set()
        self.added: list[Etymology] = []
        self._etymologies_by_key: dict[_EtymologyKey, list[Etymology]] = collections.defaultdict(
            list
        )
        for etymology in etymologies:
            key = self._build_key(etymology.language, etymology.word, etymology.source_language)
            self._etymologies_by_key[key].append(etymology)

    def apply_correction(self, correction: Etymology) -> bool:
        """Apply `correction`. Return False if it needs a matching etymology and there is none."""
        self._validate_languages(correction)
        same_source = self._find_etymologies(
            correction.language, correction.word, correction.source_language
        )
        matches = same_source
        if correction.source_word:
            matches = self._filter_by_etymon(same_source, correction.source_word)
        is_removal = correction.relation.lower() == NO_RELATION
        if not matches and (is_removal or not correction.source_word):
            return False
        if is_removal:
            self.removed.update(matches)
            return True
        self._validate_words(correction)
        replacement = (matches[0] if matches else correction)._replace(
            relation=parse_relation(correction.relation), reference=CORRECTIONS_REFERENCE, doubt=""
        )
        self.removed.update(matches or same_source)
        self.added.append(replacement)
        if replacement.relation in LOAN_RELATIONS:
            opposite_etymologies = self._find_etymologies(
                correction.source_language, replacement.source_word, correction.language
            )
            self.removed.update(self._filter_by_etymon(opposite_etymologies, correction.word))
        return True

    def _validate_languages(self, correction: Etymology) -> None:
        if correction.language not in self.profile.daughters:
            raise RoboborrowError(
                "language must be listed with an Ancestor in etc/languages.csv; "
                f"got {correction.language!r}."
            )
        if correction.language == correction.source_language:
            raise RoboborrowError(
                f"source_language must differ from language; both are {correction.language!r}."
            )

    def _validate_words(self, correction: Etymology) -> None:
        language_id, word = correction.language, correction.word
        if reason := get_word_exclusion_reason(self.profile, language_id, word):
            raise RoboborrowError(f"word {word!r} is invalid: {reason}.")
        source_id, etymon = correction.source_language, correction.source_word
        if etymon and (reason := get_word_exclusion_reason(self.profile, source_id, etymon)):
            raise RoboborrowError(f"source_word {etymon!r} is invalid: {reason}.")

    def _build_key(self, language_id: str, word: str, source_id: str) -> _EtymologyKey:
        return language_id, self.profile.normalize_word(language_id, word), source_id

    def _find_etymologies(self, language_id: str, word: str, source_id: str) -> list[Etymology]:
        return self._etymologies_by_key[self._build_key(language_id, word, source_id)]

    def _filter_by_etymon(self, etymologies: list[Etymology], etymon: str) -> list[Etymology]:
        """Return the etymologies whose `source_word` equals `etymon` after normalisation."""
        normalize_word = self.profile.normalize_word
        return [
            etymology
            for etymology in etymologies
            if normalize_word(etymology.source_language, etymology.source_word)
            == normalize_word(etymology.source_language, etymon)
        ]
