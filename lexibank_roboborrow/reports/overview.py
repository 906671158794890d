"""The dataset's overview page, cldf/index.html."""

import collections
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..dataset.loading import INHERITANCE_TABLE, read_built_rows
from ..dataset.sound_laws import SOUND_LAW_TABLE
from ..io.atomic import write_text
from ..io.tables import Table
from ..sound_laws.laws import is_unchanged
from ..sound_laws.units import ENDING
from ..sources.dataset_directory import DatasetDirectory
from ..sources.dictionary import CONFLICT, DOUBTFUL, NOT_A_WORD, OLD_STAGE, TWO_WAY, UNSTATED
from ..sources.records import BORROWED, INHERITED
from ..tasks.origin.labels import get_donor_group
from .rendering import render_template

#: The maximum number of sound laws that the page lists per language.
MAX_LAW_COUNT = 25
#: The maximum numbers of rows and columns of the loan matrix.
MAX_DONOR_COUNT = 16
MAX_RECIPIENT_COUNT = 9
_EXCLUSION_DESCRIPTIONS = {
    CONFLICT: "One spelling is stated to be both inherited and borrowed.",
    TWO_WAY: "Each of two entries names the other word as its source.",
    OLD_STAGE: "The donor is an older stage of a language, such as Old French.",
    NOT_A_WORD: "The word or its etymon is a phrase or a compound.",
    UNSTATED: "The entry says only “derived from”.",
    DOUBTFUL: "The entry itself is unsure.",
    "chain ends in an older stage": "The entry goes back no further than the language's own past.",
    "no source named": "The entry names no word, or only the ancestor's own past.",
    "proper name": "It begins with a capital.",
    "affix": "It is a prefix or suffix.",
    "not in the language's spelling": "It has digits, or letters of another script.",
    "no word given": "Only the language is named.",
    "no word of its own": "It is a pronoun's stem or an abbreviation.",
    "malformed row": "The dump's line cannot be read.",
}
_INHERITANCE_HEADER = (
    "Language",
    "Stated inherited",
    "Stated borrowed",
    "Newly inherited",
    "Newly borrowed",
    "New, with another verdict",
)
_LAW_HEADER = ("Change", "Where", "Words", "Exceptions", "Examples")

#: Sets of form IDs, by language ID and by label or verdict.
type _FormGroups = dict[tuple[str, str], set[str]]


class _SoundLawRow(NamedTuple):
    change: str
    environment: str
    word_count: int
    exception_count: int
    examples: str


def write_overview(cldf_directory: Path, dataset: DatasetDirectory) -> None:
    """Write index.html into `cldf_directory`, which must hold the tables built from `dataset`."""
    profile = dataset.profile
    statements = dataset.dictionary.statements
    language_names = {
        language_id: language.name for language_id, language in profile.languages.items()
    }
    loan_counts = _count_loans(dataset, language_names)
    donor_totals = collections.Counter(donor for donor, _ in loan_counts.elements())
    recipient_totals = collections.Counter(recipient for _, recipient in loan_counts.elements())
    labeled_forms, unlabeled_forms = _group_predicted_forms(cldf_directory)
    daughter_names = {language_id: language_names[language_id] for language_id in profile.daughters}
    training_exclusions = collections.Counter(
        statement.exclusion_reason for statement in statements if statement.exclusion_reason
    )
    tables_by_caption = {
        "Words from the ancestor": _build_inheritance_table(
            daughter_names, labeled_forms, unlabeled_forms
        ),
        "In the data, but out of training": _build_exclusion_table(training_exclusions),
        "Left out when the dictionaries were read": _build_exclusion_table(
            dataset.count_exclusions()
        ),
    }
    page = render_template(
        "overview",
        title="The roboborrow dataset",
        unlabeled_form_count=len(set().union(*unlabeled_forms.values())),
        filenames=sorted(path.name for path in cldf_directory.glob("*.csv")),
        loan_counts=loan_counts,
        max_loan_count=max(loan_counts.values(), default=1),
        donors=[name for name, _ in donor_totals.most_common(MAX_DONOR_COUNT)],
        recipients=sorted(name for name, _ in recipient_totals.most_common(MAX_RECIPIENT_COUNT)),
        law_tables=_build_law_tables(cldf_directory, language_names),
        tables_by_caption=tables_by_caption,
    )
    write_text(cldf_directory / "index.html", page)


def _count_loans(
    dataset: DatasetDirectory, language_names: Mapping[str, str]
) -> collections.Counter[tuple[str, str]]:
    """Return the number of stated loans, by donor group and recipient name."""
    profile = dataset.profile
    loan_counts: collections.Counter[tuple[str, str]] = collections.Counter()
    for statement in dataset.dictionary.statements:
        if statement.is_loan:
            etymology = statement.etymology
            donor = get_donor_group(profile, etymology.source_stage or etymology.source_language)
            loan_counts[donor, language_names[etymology.language]] += 1
    return loan_counts


def _group_predicted_forms(cldf_directory: Path) -> tuple[_FormGroups, _FormGroups]:
    """Return the forms with an inheritance prediction, as two mappings.

    The first groups the labelled forms by dictionary label, and the second the rest by verdict.
    """
    labeled_forms: _FormGroups = collections.defaultdict(set)
    unlabeled_forms: _FormGroups = collections.defaultdict(set)
    for row in read_built_rows(cldf_directory, INHERITANCE_TABLE):
        if not row["P_Borrowed"]:
            continue
        language_id, _, _ = row["Letter_Alignment"].partition(":")
        if label := row["Dictionary_Label"]:
            labeled_forms[language_id, label].add(row["Form_ID"])
        else:
            unlabeled_forms[language_id, row["Verdict"]].add(row["Form_ID"])
    return labeled_forms, unlabeled_forms


def _build_inheritance_table(
    language_names: Mapping[str, str], labeled_forms: _FormGroups, unlabeled_forms: _FormGroups
) -> Table:
    """Return the counts of inherited and borrowed forms, for each language that has any forms."""
    rows = []
    for language_id, name in language_names.items():
        other_verdict_count = sum(
            len(form_ids)
            for (form_language_id, verdict), form_ids in unlabeled_forms.items()
            if form_language_id == language_id and verdict not in (INHERITED, BORROWED)
        )
        form_counts = (
            len(labeled_forms.get((language_id, INHERITED), ())),
            len(labeled_forms.get((language_id, BORROWED), ())),
            len(unlabeled_forms.get((language_id, INHERITED), ())),
            len(unlabeled_forms.get((language_id, BORROWED), ())),
            other_verdict_count,
        )
        if any(form_counts):
            rows.append((name, *form_counts))
    return Table(list(_INHERITANCE_HEADER), [*sorted(rows)])


def _build_exclusion_table(reason_counts: collections.Counter[str]) -> Table:
    rows: list[Sequence[object]] = []
    for reason, row_count in reason_counts.most_common():
        _, _, unprefixed_reason = reason.rpartition(": ")  # As in "word: proper name".
        rows.append([reason, row_count, _EXCLUSION_DESCRIPTIONS.get(unprefixed_reason, "")])
    return Table(["Reason", "Count", "Which means"], rows)


def _build_law_tables(cldf_directory: Path, language_names: Mapping[str, str]) -> dict[str, Table]:
    """Return the best-attested sound changes by language name, without changes of endings."""
    laws_by_language = collections.defaultdict(list)
    for row in read_built_rows(cldf_directory, SOUND_LAW_TABLE):
        word_count = int(row["Count"])
        exception_count = int(row["Exceptions"])
        if (
            word_count <= exception_count
            or row["Environment"] == ENDING
            or is_unchanged(row["Ancestral"], row["Reflex"])
        ):
            continue
        outcome = f"> ‹{row['Reflex']}›" if row["Reflex"] else "is lost"
        change = f"‹{row['Ancestral']}› {outcome}"
        laws_by_language[language_names[row["Language_ID"]]].append(
            _SoundLawRow(change, row["Environment"], word_count, exception_count, row["Examples"])
        )
    tables = {}
    for name, laws in sorted(laws_by_language.items()):
        laws.sort(key=lambda law: -law.word_count)
        tables[name] = Table(list(_LAW_HEADER), [*laws[:MAX_LAW_COUNT]])
    return tables
