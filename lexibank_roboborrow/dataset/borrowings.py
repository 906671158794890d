"""The dataset's BorrowingTable, which holds the loans that the dictionaries state."""

import collections
from collections.abc import Mapping

from ..predictions.columns import define_column
from ..sources.dictionary import ANCESTOR, Statement
from ..sources.records import DERIVED, LOAN_RELATIONS
from ..text.profile import Profile
from .forms import EtymonFamily, FormGraph, FormLink
from .writer import CldfRow, DatasetWriter

# The prediction tables have these two columns as well.
STAGE_COLUMN = define_column(
    "Dictionary_Stage", "The stage of the source language, such as Late Latin."
)
EXCLUSION_REASON_COLUMN = define_column(
    "Dictionary_Mark", "Why no model learns from this statement; empty for most."
)
_COLUMNS = [
    define_column("Dictionary_Relation", f"One of {', '.join([*LOAN_RELATIONS, DERIVED])}."),
    STAGE_COLUMN,
    EXCLUSION_REASON_COLUMN,
    define_column("Source_languoid", "The name of the donor."),
    define_column("Source_languoid_glottocode", "Its Glottocode, where etc/ gives one."),
    define_column("Source_word", "The donor's word as the dictionary cites it, if it does."),
]


def add_borrowing_table(writer: DatasetWriter, forms: FormGraph) -> None:
    """Add one row per loan, source and relation, citing every dictionary that states it."""
    table = writer.cldf.add_component("BorrowingTable", *_COLUMNS)
    table.common_props["dc:description"] = "The loans that the dictionaries state. No predictions."
    glottocodes = _get_glottocodes(forms.profile)
    rows: dict[str, CldfRow] = {}
    references: dict[str, set[str]] = collections.defaultdict(set)
    for statement, link in forms.links.items():
        if not statement.is_loan:
            continue
        source_id = link.source.id if link.source else EtymonFamily(*statement.source).id
        row_id = f"{link.target.id}--{source_id}--{statement.etymology.relation}"
        if row_id not in rows:
            rows[row_id] = _build_loan_cells(forms.profile, statement, link, glottocodes)
        references[row_id].add(statement.etymology.reference)
    writer.objects["BorrowingTable"] = [
        {"ID": row_id, "Source": sorted(references[row_id])} | rows[row_id]
        for row_id in sorted(rows)
    ]


def _get_glottocodes(profile: Profile) -> dict[str, str]:
    """Return the Glottocodes in etc/donors.csv and etc/languages.csv, by language name."""
    rows = [*profile.get_rows("donors"), *profile.get_rows("languages")]
    return {row["Name"]: row["Glottocode"] for row in rows}


def _build_loan_cells(
    profile: Profile, statement: Statement, link: FormLink, glottocodes: Mapping[str, str]
) -> CldfRow:
    etymology = statement.etymology
    donor_name = profile.get_name(etymology.source_language)
    if statement.kind != ANCESTOR and etymology.source_stage:
        donor_name = etymology.source_stage
    return {
        "Target_Form_ID": link.target.id,
        "Source_Form_ID": link.source.id if link.source else None,
        "Comment": None if link.source else f"From {donor_name} {etymology.source_word}".strip(),
        "Dictionary_Relation": etymology.relation,
        "Dictionary_Stage": etymology.source_stage,
        "Dictionary_Mark": statement.exclusion_reason,
        "Source_languoid": donor_name,
        "Source_languoid_glottocode": glottocodes.get(donor_name),
        "Source_word": etymology.source_word,
    }
