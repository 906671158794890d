"""Resolution of Wiktionary's language names and codes against a profile."""

import functools
import itertools

from ..languages import wiktionary
from ..text.profile import Profile


class LanguageResolver:
    """Maps Wiktionary's languages to the names that `profile` uses. All results are cached."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.resolve_name = functools.cache(self._resolve_name)
        self.get_stage_names = functools.cache(self._find_stage_names)
        self.get_lineage_names = functools.cache(_find_lineage_names)

    def _resolve_name(self, name_or_code: str) -> str:
        """Return the profile's name for a language, or for the language it is a variety of."""
        profile = self.profile
        varieties = wiktionary.list_enclosing_varieties(name_or_code)
        candidates = [name_or_code, *(variety.name for variety in varieties)]
        listed_names = (
            name for name in candidates if profile.get_lineage_id(name) in profile.languages
        )
        name = next(listed_names, wiktionary.get_name(name_or_code))
        language_id, stage = profile.resolve_stage(name)
        return stage or profile.get_name(language_id)

    def _find_stage_names(self, language_id: str) -> set[str]:
        """Return the names of a language and of the stages between it and its ancestor."""
        profile = self.profile
        language = profile.get_language(language_id)
        lineage = [self.resolve_name(stage.code) for stage in wiktionary.get_lineage(language_id)]
        names = {language.name}
        if language.ancestor in map(profile.get_lineage_id, lineage):
            names.update(
                itertools.takewhile(
                    lambda name: profile.get_lineage_id(name) != language.ancestor, lineage
                )
            )
        # Old Portuguese and Old Galician-Portuguese are two names for one stage.
        lineage_ids = {profile.get_lineage_id(name) for name in names}
        names.update(
            row["Name"] for row in profile.get_rows("stages") if row["Language"] in lineage_ids
        )
        names.add(profile.get_name(profile.get_lineage_id(language_id)))
        return names


def _find_lineage_names(name: str) -> set[str]:
    """Return Wiktionary's names for a language and for all its ancestors."""
    return {language.name for language in wiktionary.get_lineage(name)}
