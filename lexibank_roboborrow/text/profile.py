"""The `Profile`: the languages and spelling rules of one family, from the tables in etc/."""

import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..io.headers import normalize_column_name
from .normalization import MAX_LETTERS, remove_separators, strip_accents
from .profile_tables import TABLE_SCHEMAS, Language, ProfileRow, read_profile_tables
lazy from ..languages import ancestry

__all__ = ["BRACKETED_TEXT", "MIN_STEM_LENGTH", "Language", "Profile"]

#: An ending is removed only if this many letters remain, so that `mare` is not taken for a verb.
MIN_STEM_LENGTH = 3
MAX_ENDING_LENGTH = 12
#: Endings up to this length may leave one letter fewer, so that `via` and `viam` share a stem.
MAX_SHORT_ENDING_LENGTH = 2

BRACKETED_TEXT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
#: Unifies apostrophes and hyphens, and deletes stress marks, invisible and editorial characters.
_TYPOGRAPHY_TRANSLATION = str.maketrans("’‘ʼ´`‐‑", "'''''--", "*ˈˌ\u00ad\u200b\ufeff¹²³†")
_FORMS_AFTER_FIRST = re.compile(r"[,;/~].*", re.DOTALL)
_LANGUAGE_ALIAS_COLUMNS = ("ID", "Name", "Glottocode", "ISO639P3code", "Other_Names")

#: A pattern and its replacement.
type RewriteRule = tuple[re.Pattern[str], str]


@dataclasses.dataclass
class _ProfileCache:
    """The values that a `Profile` has derived, by the arguments of the deriving method."""

    languages: dict[str, Language] = dataclasses.field(default_factory=dict)
    stages: dict[str, tuple[str, str]] = dataclasses.field(default_factory=dict)
    rules: dict[tuple[str, str], list[RewriteRule]] = dataclasses.field(default_factory=dict)
    stem_endings: dict[str, dict[str, str]] = dataclasses.field(default_factory=dict)
    alphabets: dict[str, re.Pattern[str] | None] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Profile:
    """The settings of a language family.

    The empty profile is valid: it identifies languages by their names, and applies no rules.
    """

    #: The rows of each table of `TABLE_SCHEMAS` that the family has.
    tables: Mapping[str, Sequence[ProfileRow]] = dataclasses.field(default_factory=dict)
    #: Whether words of different scripts are romanised before they are aligned.
    romanises: bool = True
    #: Whether frequency lists include the words that have vowel signs.
    keeps_vowel_signs: bool = True

    @classmethod
    def from_directories(cls, *directories: Path) -> Profile:
        """Read each table from the first of `directories` that has it."""
        return cls(read_profile_tables(directories))

    def get_rows(self, table: str, language_id: str | None = None) -> list[ProfileRow]:
        """Return the rows of `table`; with `language_id`, only those that apply to it."""
        rows = self.tables.get(table, ())
        if language_id is None:
            return list(rows)
        return [row for row in rows if row["Language"] in (language_id, "")]

    @functools.cached_property
    def languages(self) -> dict[str, Language]:
        """The listed languages, by ID."""
        return {row["ID"]: Language.from_row(row) for row in self.get_rows("languages")}

    @functools.cached_property
    def daughters(self) -> list[str]:
        """The IDs of the languages that have an ancestor, whose words are studied."""
        return [language.id for language in self.languages.values() if language.ancestor]

    @functools.cached_property
    def ancestors(self) -> set[str]:
        """The IDs of the daughters' ancestors."""
        return {language.ancestor for language in self.languages.values()} - {""}

    @functools.cached_property
    def relatives(self) -> frozenset[str]:
        """The names of all the family's languages below the ancestor, studied or not."""
        names = [row["Name"] for row in self.get_rows("relatives")]
        names += [self.languages[language_id].name for language_id in self.daughters]
        return frozenset(names)

    @functools.cached_property
    def donors(self) -> dict[str, ProfileRow]:
        """The rows of the donor languages, by case-folded name."""
        return {row["Name"].casefold(): row for row in self.get_rows("donors")}

    @functools.cached_property
    def _language_id_by_alias(self) -> dict[str, str]:
        language_ids = {}
        for row, column in itertools.product(self.get_rows("languages"), _LANGUAGE_ALIAS_COLUMNS):
            for alias in filter(None, row[column].split(";")):
                language_ids[normalize_column_name(alias)] = row["ID"]
        return language_ids

    @functools.cached_property
    def _stage_by_alias(self) -> dict[str, tuple[str, str]]:
        stages = {}
        for row in self.get_rows("stages"):
            for alias in filter(None, [row["Name"], *row["Codes"].split(";")]):
                stages[normalize_column_name(alias)] = (row["Language"], row["Name"])
        return stages

    @functools.cached_property
    def _cache(self) -> _ProfileCache:
        return _ProfileCache()

    def get_language(self, name: str) -> Language:
        """Return the language whose name, ID or code is `name`. An unlisted one has no settings."""
        cache = self._cache.languages
        if name not in cache:
            cache[name] = self._resolve_language(name)
        return cache[name]

    def _resolve_language(self, name: str) -> Language:
        alias = normalize_column_name(unicodedata.normalize("NFKC", name)).rstrip(".")
        if language_id := self._language_id_by_alias.get(alias):
            return self.languages[language_id]
        display_name = " ".join(name.split())
        language_id = display_name.casefold()
        if display_name.islower() or display_name.isupper():
            display_name = display_name.title()
        display_name = self.donors.get(language_id, {}).get("Name", display_name)
        return Language(language_id, display_name)

    def get_name(self, language_id: str) -> str:
        """Return the display name of a language."""
        return self.get_language(language_id).name

    def resolve_stage(self, name: str) -> tuple[str, str]:
        """Return the lineage ID and the stage name for a language's `name` or code.

        `Old French` and `fro` give ("fr", "Old French"), and `French` gives ("fr", "").
        """
        cache = self._cache.stages
        if name not in cache:
            stage = self._stage_by_alias.get(normalize_column_name(name))
            cache[name] = stage or (self.get_language(name).id, "")
        return cache[name]

    def get_lineage_id(self, name: str) -> str:
        """Return the ID that the language `name` shares with all its stages."""
        return self.resolve_stage(name)[0]

    def is_ancestor(self, candidate: str, name: str, code: str = "") -> bool:
        """Return whether `candidate` is the language with `name` or `code`, or an ancestor."""
        ancestor_ids = {self.get_language(key).ancestor for key in (name, code)} - {""}
        if self.get_lineage_id(candidate) in ancestor_ids:
            return True
        return ancestry.is_ancestor(candidate, self.get_name(name), code)

    def with_ancestors(self, ancestors: Mapping[str, str]) -> Profile:
        """Return a profile that also lists the languages of `ancestors`, which maps ID to ID."""
        blank_row = dict.fromkeys(TABLE_SCHEMAS["languages"].columns, "")
        new_rows = []
        for language_id in sorted({*ancestors, *ancestors.values()}):
            if language_id and language_id not in self.languages:
                name = self.get_name(language_id)
                ancestor = ancestors.get(language_id, "")
                new_rows.append(blank_row | {"ID": language_id, "Name": name, "Ancestor": ancestor})
        if not new_rows:
            return self
        tables = {**self.tables, "languages": self.get_rows("languages") + new_rows}
        return dataclasses.replace(self, tables=tables)

    def get_rules(self, table: str, language_id: str) -> list[RewriteRule]:
        """Return the rules of `table` for one language. They apply to text in NFD."""
        cache = self._cache.rules
        if (table, language_id) not in cache:
            rules = []
            for row in self.get_rows(table, language_id):
                pattern = re.compile(unicodedata.normalize("NFD", row["Pattern"]))
                rules.append((pattern, row.get("Replacement", "")))
            cache[table, language_id] = rules
        return cache[table, language_id]

    def normalize_word(self, language_id: str, word: str) -> str:
        """Return `word` in lower case and NFC, with the language's spelling rules applied.

        Asterisks, bracketed text and all forms after the first are removed.
        """
        word = word.lower()
        if not word.isalpha() or not word.isascii():
            word = BRACKETED_TEXT.sub("", word.translate(_TYPOGRAPHY_TRANSLATION))
            word = _FORMS_AFTER_FIRST.sub("", word).replace(" + ", " ")
            word = unicodedata.normalize("NFD", " ".join(word.split()))
        for pattern, replacement in self.get_rules("spelling", language_id):
            word = pattern.sub(replacement, word)
        return unicodedata.normalize("NFC", word)

    def normalize_words(self, language_id: str, words: Sequence[str]) -> list[str]:
        """Apply `normalize_word` to `words`, with a fast path for those that no rule matches."""
        patterns = [pattern.pattern for pattern, _ in self.get_rules("spelling", language_id)]
        search_rules = re.compile("|".join(patterns) or "(?!)").search
        return [
            word
            if word.isascii() and word.isalpha() and word.islower() and not search_rules(word)
            else self.normalize_word(language_id, word)
            for word in words
        ]

    def get_stem(self, language_id: str, word: str) -> str:
        """Return `word` with its longest listed ending replaced: `nox` and `noctem` give `noct`."""
        cache = self._cache.stem_endings
        if language_id not in cache:
            rows = self.get_rows("stems", language_id)
            cache[language_id] = {row["Ending"]: row["Replacement"] for row in rows}
        replacements = cache[language_id]
        if not replacements:
            return word
        if "^" + word in replacements:  # An entry for the whole word.
            return replacements["^" + word]
        for start in range(max(len(word) - MAX_ENDING_LENGTH, 0), len(word)):
            ending = word[start:]
            replacement = replacements.get(ending)
            if replacement is None:
                continue
            is_short_ending = len(ending) <= MAX_SHORT_ENDING_LENGTH and ending != "or"
            min_length = MIN_STEM_LENGTH - 1 if is_short_ending else MIN_STEM_LENGTH
            if start + len(replacement) >= min_length:
                return word[:start] + replacement
        return word

    def is_valid_spelling(self, language_id: str, word: str) -> bool:
        """Return whether the normalised `word` is in the language's alphabet.

        If the language has no listed alphabet, any word with a letter is valid.
        """
        cache = self._cache.alphabets
        if language_id not in cache:
            alphabet = self.get_language(language_id).alphabet
            cache[language_id] = re.compile(f"[{alphabet}]+") if alphabet else None
        if pattern := cache[language_id]:
            return bool(pattern.fullmatch(strip_accents(remove_separators(word))))
        return any(map(str.isalpha, word))

    def get_rejection_reason(self, language_id: str, word: str) -> str:
        """Return why the normalised `word` is invalid, for a note; empty if it is valid."""
        if len(word) > MAX_LETTERS:
            return f"is longer than {MAX_LETTERS} letters"
        if self.is_valid_spelling(language_id, word):
            return ""
        if not word:
            return "is empty, or all in brackets"
        if any(map(str.isdigit, word)):
            return "has digits"
        return f"is not in {self.get_name(language_id)} spelling"

    def __sklearn_clone__(self) -> Profile:
        """Share the profile and its cache among clones of an estimator."""
        return self
