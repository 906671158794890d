"""Labels of origin, from a table or from a dictionary's statements."""

import collections
from collections.abc import Sequence

from ...io.tables import Table
from ...lexicon.corpus import Corpus
from ...models.origin.candidates import Query
from ...models.origin.labels import OTHER, OriginExample, get_origin_kind
from ...sources.dictionary import ANCESTOR, UNSTATED, Dictionary, Statement
from ...sources.records import BORROWED, FORMED, INHERITED, LOAN_RELATIONS, Etymology
from ...text.cell_parsing import is_null
from ...text.profile import Profile
from ..protocols import LabelReader
from .native_labels import relabel_native
lazy from ...lexicon.lexicon_builder import list_cited_bases

LABEL_COLUMN = "origin"
#: A donor of a dictionary with fewer loans than this gets the label `other`.
MIN_LOANS_PER_DONOR = 40
#: Separates the bases of a formed word in the column `source_word`.
BASE_SEPARATOR = "|"

#: An empty string if the row has no label.
type OriginLabel = OriginExample | str


class OriginLabelReader(LabelReader[Query, OriginLabel]):
    """Reads a word's origin and, where they are stated, its source words."""

    accepts_native_label = True

    def get_dictionary(self, corpus: Corpus) -> Dictionary:
        return corpus.dictionary_with_formations

    def build_labelled_table(
        self, dictionary: Dictionary, include_excluded: bool = False
    ) -> tuple[Table, list[str]]:
        """A word's origin is the first source in its entry or, if it has none, its formation."""
        profile = dictionary.profile
        statements = []
        for word_statements in dictionary.statements_by_word.values():
            first = min(word_statements, key=lambda statement: statement.kind == FORMED)
            has_label = first.label or first.kind != ANCESTOR
            if has_label and (include_excluded or not first.etymology.doubt):
                statements.append(first)
        origins = [get_stated_origin(profile, statement) for statement in statements]
        origin_counts = collections.Counter(origins)

        rows: list[Sequence[str]] = []
        exclusion_reasons = []
        for statement, origin in zip(statements, origins, strict=True):
            etymology = statement.etymology
            if origin_counts[origin] < MIN_LOANS_PER_DONOR and get_origin_kind(origin) == BORROWED:
                origin = OTHER
            source_language = etymology.source_stage or profile.get_name(etymology.source_language)
            source = etymology.source_word
            if statement.kind == FORMED:
                source = BASE_SEPARATOR.join(list_cited_bases(etymology.word, source))
            rows.append(
                [
                    etymology.language,
                    etymology.word,
                    origin,
                    source_language,
                    source,
                    etymology.gloss,
                ]
            )
            is_excluded = etymology.doubt and statement.exclusion_reason != UNSTATED
            exclusion_reasons.append(statement.exclusion_reason if is_excluded else "")
        header = ["language", "word", LABEL_COLUMN, "source_language", "source_word", "meaning"]
        return Table(header, rows), exclusion_reasons

    def normalize_labels(self, profile: Profile, table: Table, native_label: str | None) -> Table:
        return relabel_native(table, profile, native_label)

    def parse_labels(
        self, profile: Profile, table: Table, cases: Sequence[Query | str]
    ) -> list[OriginLabel]:
        records = table.get_records(
            LABEL_COLUMN,
            table.select_column_name("source_language", "donor_language"),
            table.select_column_name("source_word", "donor_word"),
        )
        # Labels that differ only in case are spelt as the first of them.
        origin_by_key: dict[str, str] = {}
        labels: list[OriginLabel] = []
        for case, (origin, source_language, source_cell) in zip(cases, records, strict=True):
            if isinstance(case, str) or (is_null(origin) and origin != "unknown"):
                labels.append("")
                continue
            key = origin.casefold()
            is_donor = get_origin_kind(origin) == BORROWED
            origin = origin_by_key.setdefault(key, origin if is_donor else key)
            labels.append(_build_example(profile, case, origin, source_language, source_cell))
        return labels

    def find_ancestors(self, profile: Profile, table: Table) -> dict[str, str]:
        counts = collections.Counter(
            (profile.get_language(language).id, profile.get_lineage_id(source_language))
            for language, origin, source_language in table.get_records(
                "language", LABEL_COLUMN, "source_language"
            )
            if source_language and get_origin_kind(origin) == INHERITED
        )
        # In ascending order of frequency, so that a language's most frequent ancestor remains.
        pairs = sorted(counts, key=lambda pair: (counts[pair], pair))
        return {language: ancestor for language, ancestor in pairs if language != ancestor}


def _build_example(
    profile: Profile, query: Query, origin: str, source_language: str, source_cell: str
) -> OriginExample:
    cited_words = map(str.strip, source_cell.split(BASE_SEPARATOR))
    sources = tuple(word for word in cited_words if not is_null(word))
    if is_null(source_language) and sources:
        language = profile.get_language(query.language)
        language_by_kind = {INHERITED: language.ancestor, FORMED: language.id}
        source_language = profile.get_name(language_by_kind.get(get_origin_kind(origin), origin))
    return OriginExample(
        query.language,
        query.word,
        origin,
        "" if is_null(source_language) else source_language,
        sources if source_language else (),
        query.meaning,
    )


def get_donor_group(profile: Profile, donor: str) -> str:
    """Return the origin that etc/donors.csv assigns to the language `donor`."""
    lineage_id = profile.get_lineage_id(donor)
    name = profile.get_name(lineage_id)
    if lineage_id in profile.ancestors:
        return name
    row = profile.donors.get(donor.casefold()) or profile.donors.get(name.casefold())
    return row["Origin"] if row else OTHER


def get_stated_origin(profile: Profile, statement: Statement) -> str:
    """Return the label of origin that `statement` gives its word."""
    if statement.kind == FORMED:
        return FORMED
    if statement.kind == ANCESTOR and statement.label == INHERITED:
        return INHERITED
    donor = statement.etymology.source_stage or statement.source[0]
    group = get_donor_group(profile, donor)
    # The residual groups of etc/donors.csv suit only its own family. Other donors keep their names.
    if not profile.get_language(statement.word[0]).alphabet and group.startswith(OTHER):
        return profile.get_name(profile.get_lineage_id(donor))
    return group


def get_stated_kind(profile: Profile, etymology: Etymology) -> str:
    """Return `inherited`, `borrowed`, `formed` or, if only the etymon is stated, `derived`."""
    ancestor_id = profile.get_language(etymology.language).ancestor
    if etymology.relation == FORMED or etymology.source_language == ancestor_id:
        return BORROWED if etymology.relation in LOAN_RELATIONS else etymology.relation
    return BORROWED


def describe_donor(origin: str) -> str:
    """Return a loan's `origin` as a noun phrase: `other Romance` is `another Romance language`."""
    return f"an{origin} language" if origin.split()[0] == OTHER else origin
