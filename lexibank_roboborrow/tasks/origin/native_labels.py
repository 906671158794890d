"""Identification of the label that a user's table gives to native words."""

import collections

from ...errors import RoboborrowError
from ...io.tables import Table
from ...models.origin.labels import get_origin_kind
from ...progress import logger
from ...sources.records import INHERITED
from ...text.profile import Profile
lazy from ...wordlists.vocabulary import parse_boolean

#: As the native label, this says that every word of the table is a loan or a formation.
NO_NATIVE_LABEL = "none"
MAX_LISTED_LABELS = 10


def relabel_native(table: Table, profile: Profile, native_label: str | None) -> Table:
    """Return `table` with `inherited` in place of the label of native words in `origin`.

    That label is `native_label`, if it is given. Otherwise it is a synonym such as `indigenous`
    or, for a language that has no inherited word yet, the name of one of its ancestors.
    """
    if native_label and native_label.casefold() == NO_NATIVE_LABEL:
        return table
    records = table.get_records("language", "origin")
    label_counts = collections.Counter(label for _, label in records if label)
    label_list = ", ".join(label for label, _ in label_counts.most_common(MAX_LISTED_LABELS))
    distinct_records = {(language, label) for language, label in records if label}
    languages_with_inherited = {
        language for language, label in distinct_records if get_origin_kind(label) == INHERITED
    }

    def is_native(language: str, label: str) -> bool:
        if native_label:
            return label.casefold() == native_label.casefold()
        if get_origin_kind(label) == INHERITED:
            return False
        if parse_boolean(label) is False:
            return True
        return language not in languages_with_inherited and profile.is_ancestor(label, language)

    native_records = {record for record in distinct_records if is_native(*record)}
    if native_label and not native_records:
        raise RoboborrowError(
            f"{table.name} has no origin {native_label}. Its labels are {label_list}."
        )
    if label_counts and not languages_with_inherited and not native_records:
        raise RoboborrowError(
            f"Which origin in {table.name} is that of native words? Name one of {label_list} with "
            f"--native, or pass --native {NO_NATIVE_LABEL} if the table has no native words."
        )
    if not native_records:
        return table
    names = ", ".join(sorted({label for _, label in native_records}))
    logger.info("The origin %s is that of native words, and is learnt as `inherited`.", names)
    labels = [
        INHERITED if (language, label) in native_records else label for language, label in records
    ]
    return table.with_column("origin", labels)
