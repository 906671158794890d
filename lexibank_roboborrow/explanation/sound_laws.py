"""The sound laws that a word obeys and breaks, described in a Romanist's terms."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator

from ..sound_laws.laws import SoundLaw, format_source, is_unchanged
from ..sound_laws.sound_change import SoundChangeModel
from ..sound_laws.units import ENDING, Unit
from ..text.normalization import is_vowel, strip_accents
from .explanation import Section

#: A law is regular, so that a word can break it, only if this share of inherited words follow it.
MIN_REGULAR_SHARE = 0.5
#: The number of sister languages to name, in which an irregular outcome is regular.
MAX_SISTER_COUNT = 6
#: The most examples to cite for one law.
MAX_EXAMPLE_COUNT = 2
#: The segmentation may assign a consonant to a unit at most this many units from its own.
MAX_DISPLACEMENT = 2
#: The vowel letters that can be a real outcome of a consonant.
_SEMIVOWELS = "iuy"


@dataclasses.dataclass
class SoundLawAnalysis:
    """A word segmented into the outcomes of its etymon's units."""

    sound_change: SoundChangeModel
    language_id: str
    word: str
    etymon: str
    units: tuple[Unit, ...]
    #: For each unit, the letters of `word` that continue it. An empty string is a loss.
    outcomes: list[str]

    @classmethod
    def from_word(
        cls, sound_change: SoundChangeModel | None, language_id: str, word: str, etymon: str
    ) -> SoundLawAnalysis | None:
        """Return the analysis of `word`, or None if there can be none.

        It needs sound laws for `language_id`, an `etymon`, and two forms without spaces.
        """
        if sound_change is None or language_id not in sound_change.ancestors:
            return None
        if not etymon or " " in word or " " in etymon:
            return None
        units = sound_change.segment_etymon(language_id, etymon)
        outcomes = sound_change.outcome_models[language_id].segment_word(units, word)
        return cls(sound_change, language_id, word, etymon, units, outcomes)

    def describe_unit(self, unit_index: int) -> str:
        """Return a clause on a unit's outcome, which is called a change only if a law has it."""
        unit = self.units[unit_index]
        outcome = self.outcomes[unit_index]
        source = format_source(unit.text, unit.environment)
        if unit.environment == ENDING:
            return f"the ending ‹-{outcome}› for ‹{unit.text}›" if outcome else f"{source} is gone"
        if is_unchanged(unit.text, outcome):
            return f"{source} is kept"
        if self._find_matching_law(unit, outcome):
            return f"{source} became ‹{outcome}›" if outcome else f"{source} was lost"
        return f"‹{outcome}› stands for {source}" if outcome else f"nothing stands for {source}"

    def iter_sections(self) -> Iterator[Section]:
        """Yield sections on the regular reflex, if any, and on the obeyed and the broken laws."""
        (regular_reflex,) = self.sound_change.predict_reflexes([(self.language_id, self.etymon)])
        is_regular_reflex = regular_reflex == self.word
        if regular_reflex:
            etymon_form = "".join(unit.text.lstrip("-") for unit in self.units)
            suffix = ", as it is" if is_regular_reflex else ""
            line = f"If inherited from ‹{etymon_form}›, expect ‹{regular_reflex}›{suffix}."
            yield Section("The regular reflex", [line])
        obeyed_lines = []
        broken_lines = []
        for unit, outcome in zip(self.units, self.outcomes, strict=True):
            if unit.environment == ENDING:
                continue
            law = self._find_matching_law(unit, outcome)
            if law and law.is_change:
                obeyed_lines.append(self._describe_obeyed_law(law))
            # The regular reflex breaks no law: a finer context than the laws' explains it.
            elif not is_regular_reflex and (violation := self._describe_violation(unit, outcome)):
                broken_lines.append(violation)
        yield Section("Laws that it obeys", obeyed_lines)
        yield Section("Laws that it breaks", broken_lines)

    @functools.cached_property
    def _unreliable_units(self) -> list[Unit]:
        """The units whose letters the segmentation has confused with a neighbour's.

        No sound change can be inferred from their outcomes.
        """
        is_missegmented = list(map(_has_absorbed_vowel, self.units, self.outcomes, strict=False))
        for index, neighbor_index in itertools.permutations(range(len(is_missegmented)), 2):
            if self._is_displaced(index, neighbor_index):
                is_missegmented[index] = is_missegmented[neighbor_index] = True
        unreliable_units = []
        for index, unit in enumerate(self.units):
            neighborhood = is_missegmented[max(index - 1, 0) : index + 2]
            if is_missegmented[index] or (is_vowel(unit.text[0]) and any(neighborhood)):
                unreliable_units.append(unit)
        return unreliable_units

    def _is_displaced(self, index: int, neighbor_index: int) -> bool:
        """Return whether the consonants at `index` seem lost only because a neighbour gained one.

        For example, `sp` is assigned the `t` of `hôtel`.
        """
        source = self.units[index].text
        if abs(index - neighbor_index) > MAX_DISPLACEMENT:
            return False
        if self.outcomes[index] or is_vowel(source[0]):
            return False
        gained_letters = set(self.outcomes[neighbor_index]) - set(self.units[neighbor_index].text)
        return not gained_letters.isdisjoint(source)

    def _find_matching_law(self, unit: Unit, outcome: str) -> SoundLaw | None:
        """Return a law that gives `outcome` for `unit`, preferring one with its condition."""
        if unit in self._unreliable_units:
            return None
        conditional_laws = self.sound_change.find_laws(self.language_id, unit)
        general_laws = self.sound_change.find_laws(self.language_id, unit._replace(condition=""))
        for law in (*conditional_laws, *general_laws):
            if _is_same_outcome(unit, law.outcome, outcome):
                return law
        return None

    def _find_regular_law(self, language_id: str, unit: Unit) -> SoundLaw | None:
        """Return the law with the most frequent outcome of `unit`, if that law is regular."""
        laws = self.sound_change.find_laws(language_id, unit)
        if laws and laws[0].word_count >= MIN_REGULAR_SHARE * laws[0].total_count:
            return laws[0]
        return None

    def _list_regular_sisters(self, unit: Unit, outcome: str) -> list[str]:
        """Return the names of the sisters in which `outcome` is regular, best attested first."""
        ancestors = self.sound_change.ancestors
        sort_keys = []
        for sister_id, ancestor_id in ancestors.items():
            if sister_id == self.language_id or ancestor_id != ancestors[self.language_id]:
                continue
            law = self._find_regular_law(sister_id, unit)
            if law and law.outcome == outcome:
                sort_keys.append((-law.word_count, self._get_language_name(sister_id)))
        return [name for _, name in sorted(sort_keys)]

    def _get_language_name(self, language_id: str) -> str:
        return self.sound_change.lemmas.profile.get_name(language_id)

    def _describe_violation(self, unit: Unit, outcome: str) -> str | None:
        """Return a line on the regular law that `outcome` breaks, or None if it breaks none."""
        if unit in self._unreliable_units:
            return None
        law = self._find_regular_law(self.language_id, unit)
        if law is None or _is_same_outcome(unit, law.outcome, outcome):
            return None
        sister_names = self._list_regular_sisters(unit, outcome)
        # Changing a unit that is regularly kept breaks no law, unless a sister has that change.
        if not sister_names and not law.is_change:
            return None
        line = self._describe_broken_law(law, outcome)
        if sister_names:
            line += f" That is regular in {_format_sister_names(sister_names)}."
        return line

    def _describe_obeyed_law(self, law: SoundLaw) -> str:
        change = f"became ‹{law.outcome}›" if law.outcome else "was lost"
        source = format_source(law.source, law.environment, law.condition)
        return f"{source[0].upper()}{source[1:]} {change} in {self._format_support(law)}."

    def _describe_broken_law(self, law: SoundLaw, outcome: str) -> str:
        source = format_source(law.source, law.environment, law.condition)
        if is_unchanged(law.source, outcome):
            actual = f"keeps {source}"
        elif outcome:
            actual = f"has ‹{outcome}› for {source}"
        else:
            actual = f"has nothing for {source}"
        if not law.is_change:
            expected = "kept"
        elif law.outcome:
            expected = f"turned into ‹{law.outcome}›"
        else:
            expected = "lost"
        language_name = self._get_language_name(self.language_id)
        return f"It {actual}, which {language_name} {expected} in {self._format_support(law)}."

    def _format_support(self, law: SoundLaw) -> str:
        """Return the counts of `law`, with examples other than the word itself."""
        examples = [example for example in law.examples if not example.startswith(f"{self.word} <")]
        example_text = ", ".join(examples[:MAX_EXAMPLE_COUNT])
        return f"{law.word_count} of {law.total_count} inherited words ({example_text})"


def _format_sister_names(names: list[str]) -> str:
    """Return `names` joined by commas, truncated only if that omits at least two."""
    omitted_count = len(names) - MAX_SISTER_COUNT
    if omitted_count <= 1:
        return ", ".join(names)
    return f"{', '.join(names[:MAX_SISTER_COUNT])} and {omitted_count} more"


def _is_same_outcome(unit: Unit, first: str, second: str) -> bool:
    """Return whether two outcomes are equal. A vowel's accent is ignored, but `ț` is not `t`."""
    return first == second or (
        is_vowel(unit.text[0]) and strip_accents(first) == strip_accents(second)
    )


def _has_absorbed_vowel(unit: Unit, outcome: str) -> bool:
    """Return whether consonants were assigned a neighbouring vowel, as `ll` is in `château`."""
    if unit.environment == ENDING or is_vowel(unit.text[0]):
        return False
    source = strip_accents(unit.text)
    gained_vowels = [
        letter for letter in strip_accents(outcome) if is_vowel(letter) and letter not in source
    ]
    if any(vowel not in _SEMIVOWELS for vowel in gained_vowels):
        return True
    # Even a semivowel is a neighbour's if it makes one consonant into several letters.
    return bool(gained_vowels) and len(unit.text) == 1 and len(outcome) > 1
