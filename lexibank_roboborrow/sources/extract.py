"""The result of reading one dictionary."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import RoboborrowError
from ..io.tables import Table
from ..text.profile import Profile
from ..type_aliases import PathLike
from .records import (
    FILE_NAMES,
    Attestation,
    DonorWord,
    Etymology,
    Formation,
    Lemma,
    Witness,
    get_word_exclusion_reason,
)

#: The exclusion reason for a line of a dump that cannot be parsed.
MALFORMED_ROW = "malformed row"
MAX_REASONS_IN_ERROR = 3
MAX_REASONS_IN_SUMMARY = 20


@dataclasses.dataclass
class Extract:
    """The records read from one dictionary, and the number of excluded records by reason."""

    profile: Profile
    #: The dictionary's key in the bibliography, and the name of its directory in raw/.
    reference: str
    #: The fields of the dictionary's BibTeX entry.
    citation: dict[str, str] = dataclasses.field(default_factory=dict)
    #: The date of the dump in ISO format, or empty if it is unknown.
    date: str = ""
    #: `etymologies` and `formations` are insertion-ordered sets.
    etymologies: dict[Etymology, None] = dataclasses.field(default_factory=dict)
    formations: dict[Formation, None] = dataclasses.field(default_factory=dict)
    witnesses: set[Witness] = dataclasses.field(default_factory=set)
    donor_words: list[DonorWord] = dataclasses.field(default_factory=list)
    lemmas: list[Lemma] = dataclasses.field(default_factory=list)
    attestations: list[Attestation] = dataclasses.field(default_factory=list)
    exclusions: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)

    def add_etymology(
        self, language_id: str, word: str, source_name: str, source_word: str, **fields: str
    ) -> None:
        """Add an etymology, or count its exclusion reason.

        `source_name` is the source language or stage as the dictionary names it. `fields` are the
        other fields of `Etymology`, and must include `relation`.
        """
        source_id, source_stage = self.profile.resolve_stage(source_name)
        if reason := get_word_exclusion_reason(self.profile, language_id, word):
            self.exclusions[f"word: {reason}"] += 1
            return
        if reason := get_word_exclusion_reason(self.profile, source_id, source_word):
            if source_id == self.profile.get_language(language_id).ancestor:
                self.exclusions[f"source: {reason}"] += 1
                return
            source_word = ""  # The donor language is valid even though the etymon is not.
        etymology = Etymology(
            language_id, word, source_id, source_word, source_stage=source_stage, **fields
        )
        self.etymologies[etymology] = None

    def add_formation(self, language_id: str, word: str, parts: str) -> None:
        """Add a formation, whose `parts` are joined by `PART_SEPARATOR`."""
        self.formations[Formation(language_id, word, parts)] = None

    def check_not_empty(self, location: PathLike) -> None:
        """Raise an error that names `location`, the dump's path or URL, if no record was read."""
        if self.etymologies or self.formations or self.lemmas or self.attestations:
            return
        reasons = "".join(
            f" {reason}: {record_count:,}."
            for reason, record_count in self.exclusions.most_common(MAX_REASONS_IN_ERROR)
        )
        raise RoboborrowError(f"{location} contains no valid etymology.{reasons}")

    def build_tables(self) -> dict[str, Table]:
        """Return a table for each record type that has records, keyed by its file name in raw/."""
        records_by_type: dict[type[NamedTuple], Sequence[Sequence[str]]] = {
            Etymology: self._replace_language_ids(self._sort_etymologies()),
            Formation: sorted(self.formations),
            Witness: sorted(self.witnesses),
            DonorWord: sorted(self.donor_words),
            Lemma: self.lemmas,
            Attestation: sorted(self.attestations),
        }
        return {
            FILE_NAMES[record_type]: Table(list(record_type._fields), list(records))
            for record_type, records in records_by_type.items()
            if records
        }

    def build_donor_table(self) -> Table:
        """Return the sorted table of `donor_words`."""
        return Table(list(DonorWord._fields), [*sorted(self.donor_words)])

    def table(self) -> Table:
        """Return the etymologies and formations as one table.

        For a dictionary that has neither, return the table of its other records.
        """
        etymologies = self._sort_etymologies()
        for formation in self.formations:
            etymologies.append(formation.to_etymology()._replace(reference=self.reference))
        if not etymologies:
            return next(iter(self.build_tables().values()))
        etymologies.sort(key=lambda etymology: (etymology.language, etymology.word))
        rows = self._replace_language_ids(etymologies)
        return Table(list(Etymology._fields), list(rows), self.reference)

    def _sort_etymologies(self) -> list[Etymology]:
        """Return the etymologies with `reference` set, sorted by word and then in entry order."""
        return sorted(
            (etymology._replace(reference=self.reference) for etymology in self.etymologies),
            key=lambda etymology: (etymology.language, etymology.word, etymology.homograph),
        )

    def _replace_language_ids(self, etymologies: Iterable[Etymology]) -> list[Etymology]:
        return [
            etymology._replace(
                language=self._get_language_label(etymology.language),
                source_language=self._get_language_label(etymology.source_language),
            )
            for etymology in etymologies
        ]

    def _get_language_label(self, language_id: str) -> str:
        """Return the language's ID if etc/ defines its alphabet, else its name.

        The IDs of other languages are internal, so readers of the table would not recognise them.
        """
        language = self.profile.get_language(language_id)
        return language.id if language.alphabet else language.name

    def __str__(self) -> str:
        record_counts = {
            "etymologies": len(self.etymologies),
            "formations": len(self.formations),
            "lemmas": len(self.lemmas),
            "attestations": len(self.attestations),
        }
        summary = ", ".join(
            f"{record_count:,} {label}"
            for label, record_count in record_counts.items()
            if record_count
        )
        reasons = "".join(
            f"\n  {record_count:>7,} {reason}"
            for reason, record_count in self.exclusions.most_common(MAX_REASONS_IN_SUMMARY)
        )
        return f"{summary}. Left out:{reasons}" if reasons else f"{summary}."
