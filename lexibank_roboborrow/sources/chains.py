"""Interpretation of Wiktionary etymologies: chains of steps from a word to ever older sources."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence

from .donor_words import DonorWordCollector
from .entries import ChainStep, Term, WiktionaryEntry
from .extract import Extract
from .language_resolver import LanguageResolver
from .records import (
    DERIVED,
    DOUBT_FLAG,
    FORMED,
    INHERITED,
    LOAN_RELATIONS,
    PART_SEPARATOR,
    Witness,
    is_affix,
    is_valid_word,
)

#: The maximum number of entries of older stages through which a chain is followed.
MAX_STAGE_DEPTH = 3


class ChainReader:
    """Fills `extract` from the entries of a dump.

    Call `add_entry` for each entry, and then `finalize_extract`. Etymologies and formations come
    from the entries of `studied_ids`; the other entries provide citations and donor words.
    """

    def __init__(
        self, extract: Extract, studied_ids: Collection[str], *, collect_donor_words: bool
    ) -> None:
        self.extract = extract
        self.profile = extract.profile
        self.studied_ids = set(studied_ids)
        self.donor_collector = DonorWordCollector(self.profile) if collect_donor_words else None
        self.resolver = LanguageResolver(self.profile)
        #: The names of the studied languages and of their older stages.
        self.stage_names: set[str] = set()
        for language_id in studied_ids:
            self.stage_names |= self.resolver.get_stage_names(language_id)
        #: The chain of each word of `stage_names`.
        self._stage_chains: dict[Term, Sequence[ChainStep]] = {}
        #: The entries whose chain ends in an older stage, each with its language ID.
        self._deferred_entries: list[tuple[str, WiktionaryEntry]] = []

    def add_entry(self, entry: WiktionaryEntry) -> None:
        """Add the records that `entry` provides to the extract."""
        resolve_name = self.resolver.resolve_name
        language_name = resolve_name(entry.language)
        language_id = self.profile.get_language(language_name).id
        steps = [step._replace(language=resolve_name(step.language)) for step in entry.steps]
        entry = entry._replace(language=language_name, steps=steps)
        is_stage = language_name in self.stage_names
        if is_stage:
            self._stage_chains.setdefault((language_name, entry.word), steps)
        if language_id in self.studied_ids:
            self._add_studied_entry(language_id, entry)
            return
        if not is_stage and language_id not in self.profile.ancestors:
            self._add_citation(entry)
        if self.donor_collector:
            origin = self._get_origin(entry)
            self.donor_collector.add_headword(language_name, entry.word, origin, entry.gloss)
            if not is_stage:  # The entry of an older stage repeats that of its reflex.
                terms = [(resolve_name(language), word) for language, word in entry.mentions]
                self.donor_collector.add_citations(terms + [step.term for step in steps])

    def finalize_extract(self) -> Extract:
        """Complete the deferred entries, select the donor words, and return the extract.

        A chain that ends in an older stage continues with the chain of that stage's entry.
        """
        for language_id, entry in self._deferred_entries:
            steps = list(entry.steps)
            for _ in range(MAX_STAGE_DEPTH):
                if steps[-1].language in self.resolver.get_stage_names(language_id):
                    steps += self._stage_chains.get(steps[-1].term, ())
            if not self._add_etymologies(language_id, entry._replace(steps=steps)):
                self.extract.exclusions["chain ends in an older stage"] += 1
        if self.donor_collector:
            self.extract.donor_words = self.donor_collector.select_words(self.extract.etymologies)
        return self.extract

    def _add_studied_entry(self, language_id: str, entry: WiktionaryEntry) -> None:
        if entry.parts and is_valid_word(self.profile, language_id, entry.word):
            self.extract.add_formation(language_id, entry.word, PART_SEPARATOR.join(entry.parts))
        if not entry.steps:
            return
        stage_names = self.resolver.get_stage_names(language_id)
        if all(step.language in stage_names for step in entry.steps):
            self._deferred_entries.append((language_id, entry))
        elif not self._add_etymologies(language_id, entry):
            self.extract.exclusions["no source named"] += 1

    def _add_etymologies(self, language_id: str, entry: WiktionaryEntry) -> bool:
        """Add an etymology for each direct source in `entry`, and return whether there is one."""
        ancestor_id = self.profile.get_language(language_id).ancestor
        direct_sources = list(self._iter_direct_sources(language_id, entry.steps))
        for step_index, step in direct_sources:
            older_steps = entry.steps[step_index + 1 :]
            attested_etymon = remote_etymon = ""
            if self.profile.get_lineage_id(step.language) != ancestor_id:
                remote_etymon = self._find_remote_etymon(older_steps, language_id)
            elif "*" in step.word:
                attested_etymon = self._find_attested_etymon(older_steps, ancestor_id)
            self.extract.add_etymology(
                language_id,
                entry.word,
                step.language,
                step.word,
                relation=step.relation,
                attested=attested_etymon,
                homograph=entry.homograph,
                gloss=entry.gloss,
                doubt=DOUBT_FLAG if step.is_doubtful else "",
                remote_etymon=remote_etymon,
            )
        return bool(direct_sources)

    def _iter_direct_sources(
        self, language_id: str, steps: Sequence[ChainStep]
    ) -> Iterator[tuple[int, ChainStep]]:
        """Yield each step, with its index, that gives the word's source and not a source's source.

        Descent through the language's older stages is skipped, so French école, inherited from
        Old French, which borrowed it, is a loan. Wiktionary uses `borrowed` only for a direct
        source, so every loan step is yielded, and Romanian direct has two. Once the chain has left
        the language, the word cannot be inherited, unless an older stage of the language starts
        the chain of a homograph.
        """
        ancestor_id = self.profile.get_language(language_id).ancestor
        lineage_id = self.profile.get_lineage_id(language_id)
        stage_names = self.resolver.get_stage_names(language_id)
        can_inherit = True
        is_first_source = True
        # Pairs of a source's lineage ID and `is_loan`.
        yielded_sources: set[tuple[str, bool]] = set()
        for step_index, step in enumerate(steps):
            source_id = self.profile.get_lineage_id(step.language)
            is_loan = step.relation in LOAN_RELATIONS
            is_sister_loan = is_loan and source_id != lineage_id
            if step.language in stage_names and not is_sister_loan:
                can_inherit = is_first_source = not is_loan
                yielded_sources.discard((ancestor_id, False))
                continue
            is_inherited = step.relation == INHERITED
            is_from_ancestor = source_id == ancestor_id
            if self._is_remote_ancestor(step.language) or (is_inherited and not is_from_ancestor):
                continue
            if is_from_ancestor and step.word in ("", "-"):
                continue  # "From Vulgar Latin, from Latin x": the next step names the word.
            is_direct = is_loan or (can_inherit if is_inherited else is_first_source)
            if is_direct and (source_id, is_loan) not in yielded_sources:
                yielded_sources.add((source_id, is_loan))
                yield step_index, step
            # A direct loan from the ancestor can still be followed by an inherited homograph.
            can_inherit = can_inherit and is_from_ancestor and step.relation != DERIVED
            is_first_source = False

    def _is_remote_ancestor(self, language_name: str) -> bool:
        """Return whether a language is an ancestor of the ancestor, and so cannot be a donor."""
        return self.profile.donors.get(language_name.casefold(), {}).get("Origin") == INHERITED

    def _find_attested_etymon(self, older_steps: Sequence[ChainStep], ancestor_id: str) -> str:
        """Return the first attested, non-compound word before the chain leaves the ancestor."""
        ancestor_steps = itertools.takewhile(
            lambda step: self.profile.get_lineage_id(step.language) == ancestor_id, older_steps
        )
        words = (
            step.word
            for step in ancestor_steps
            if not step.word.startswith("*") and PART_SEPARATOR not in step.word
        )
        return self._find_valid_word(ancestor_id, words)

    def _find_remote_etymon(self, older_steps: Sequence[ChainStep], language_id: str) -> str:
        """Return the first word of the ancestor before the chain returns to `language_id`."""
        ancestor_id = self.profile.get_language(language_id).ancestor
        stage_names = self.resolver.get_stage_names(language_id)
        donor_steps = itertools.takewhile(
            lambda step: step.language not in stage_names, older_steps
        )
        words = (
            step.word
            for step in donor_steps
            if self.profile.get_lineage_id(step.language) == ancestor_id
        )
        return self._find_valid_word(ancestor_id, words)

    def _find_valid_word(self, language_id: str, words: Iterable[str]) -> str:
        """Return the first valid word in `words`, or "" if there is none."""
        return next((word for word in words if is_valid_word(self.profile, language_id, word)), "")

    def _add_citation(self, entry: WiktionaryEntry) -> None:
        """Record an entry of an unstudied language as a citation of its first source only.

        The later steps of its chain repeat the source's entry, which would leak the source's label.
        """
        for step in entry.steps:
            source_id = self.profile.get_lineage_id(step.language)
            if source_id in self.studied_ids or source_id in self.profile.ancestors:
                is_compound = PART_SEPARATOR in step.word
                if not is_compound and is_valid_word(self.profile, source_id, step.word):
                    citation = Witness(source_id, step.word, entry.language, entry.word)
                    self.extract.witnesses.add(citation)
                return
            if step.relation != INHERITED:
                return

    def _get_origin(self, entry: WiktionaryEntry) -> str:
        """Return the `DonorWord.origin` of the entry's headword, or "" if the entry states none."""
        lineage_names = self.resolver.get_lineage_names(entry.language)
        for step in entry.steps:
            is_in_lineage = step.language == entry.language or step.language in lineage_names
            if step.relation != INHERITED and not is_in_lineage:
                return step.language
            if (
                step.language.startswith("Proto-")
                or self.profile.get_lineage_id(step.language) in self.profile.ancestors
            ):
                return INHERITED
        if not all(map(is_affix, entry.parts)):
            return FORMED
        return INHERITED if entry.steps else ""
