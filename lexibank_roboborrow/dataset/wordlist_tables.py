"""The dataset's LanguageTable, ParameterTable, FormTable and CognateTable."""

import collections
import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

lazy import pycldf

from ..lexicon.meanings import Concept
from ..predictions.columns import define_column
from ..sources.dictionary import WordKey, format_etymology
from ..text.phonemes import transcribe_words
from ..text.profile import Profile
from .alignments import Tokens, align_families, split_letters
from .concepts import LINKING_DESCRIPTION, find_family_concept, find_form_concept
from .forms import RECONSTRUCTION_PREFIX, DatasetForm, EtymonFamily, FormGraph
from .writer import CldfRow, DatasetWriter

_LETTER_ALIGNMENT_COLUMN = define_column(
    "Letter_Alignment", "For a form without segments, its letters in the same columns."
)


def add_language_table(writer: DatasetWriter) -> None:
    """Add the rows of etc/languages.csv, with only the columns that pylexibank defines."""
    column_names = writer.dataset.language_class.fieldnames()
    writer.objects["LanguageTable"] = [
        {name: row.get(name) or None for name in column_names} for row in writer.dataset.languages
    ]


def add_family_tables(
    writer: DatasetWriter, forms: FormGraph, prediction_cells: Mapping[str, CldfRow]
) -> None:
    """Add one parameter and one cognate set per etymon family, and a row for each of its forms.

    `prediction_cells` holds the models' cells of the FormTable, by form ID.
    """
    _customize_schema(writer.cldf)
    profile = forms.profile
    all_forms = list(itertools.chain.from_iterable(forms.families.values()))
    segments = _transcribe_forms(profile, all_forms)
    homograph_counts = collections.Counter(form.word for form in all_forms)
    families = sorted(forms.families)
    alignments = align_families(
        [_get_alignment_tokens(forms.families[family], segments) for family in families]
    )
    names = _iter_parameter_names(profile, families)

    for cognate_set_id, (family, name, alignment) in enumerate(
        zip(families, names, alignments, strict=True), start=1
    ):
        parameter_id = family.id
        family_concept = find_family_concept(family)
        writer.objects["ParameterTable"].append(
            {"ID": parameter_id, "Name": name, "Gloss": family.gloss}
            | _build_concept_cells(family_concept)
        )
        for form, aligned_tokens in zip(forms.families[family], alignment, strict=True):
            if form.language_id in profile.ancestors and form.spelling == family.word:
                concept = family_concept
            else:
                has_homographs = homograph_counts[form.word] > 1
                concept = find_form_concept(form, family, has_homographs=has_homographs)
            form_row = _build_form_row(profile, form, family, concept)
            form_row |= prediction_cells.get(form.id, {})
            form_row |= {"Parameter_ID": parameter_id, "Segments": segments[form]}
            if segments[form]:
                writer.analyze_segments(form_row)
            writer.objects["FormTable"].append(form_row)
            writer.objects["CognateTable"].append(
                _build_cognate_row(
                    form, cognate_set_id, aligned_tokens, has_segments=bool(segments[form])
                )
            )


def _customize_schema(cldf: pycldf.Dataset) -> None:
    """Adapt the columns and descriptions of pylexibank's default tables."""
    cldf["FormTable", "Loan"].datatype.base = "boolean"
    cldf["FormTable", "Segments"].required = False
    cldf.remove_columns("FormTable", "Cognacy", "Graphemes", "Profile")
    cldf.remove_columns("CognateTable", "Alignment_Source")
    cldf.add_columns("CognateTable", _LETTER_ALIGNMENT_COLUMN)
    cldf.add_columns("ParameterTable", define_column("Gloss", "The meaning of the etymon."))
    cldf["ParameterTable"].common_props["dc:description"] = (
        "Etymon families: the words that go back to one lemma or one last donor. The concept is "
        f"that of the etymon, and its reflexes may mean something else. {LINKING_DESCRIPTION}"
    )


def _transcribe_forms(profile: Profile, forms: Sequence[DatasetForm]) -> dict[DatasetForm, Tokens]:
    """Return eSpeak's segments for each form, in NFC.

    They are empty for a form of an older stage, and for one that eSpeak does not read by the rules
    of its own language.
    """
    spellings_by_language = collections.defaultdict(list)
    for language_id, spelling in dict.fromkeys(form.word for form in forms):
        spellings_by_language[language_id].append(spelling)

    segments_by_word: dict[WordKey, Tokens] = {}
    for language_id, spellings in spellings_by_language.items():
        transcriptions = transcribe_words(profile, language_id, spellings)
        for spelling, transcription in zip(spellings, transcriptions, strict=True):
            if not transcription.is_foreign:
                segments_by_word[language_id, spelling] = [
                    unicodedata.normalize("NFC", segment) for segment in transcription.segments
                ]
    return {form: [] if form.stage else segments_by_word.get(form.word, []) for form in forms}


def _get_alignment_tokens(
    forms: Iterable[DatasetForm], segments: Mapping[DatasetForm, Tokens]
) -> list[Tokens]:
    return [segments[form] or split_letters(form.spelling) for form in forms]


def _iter_parameter_names(profile: Profile, families: Iterable[EtymonFamily]) -> Iterator[str]:
    """Yield a unique name for each family, such as `Latin nox 'night'`. Duplicates are numbered."""
    name_counts: collections.Counter[str] = collections.Counter()
    for family in families:
        name = f"{profile.get_name(family.language)} {family.word}"
        if family.gloss:
            name += f" '{family.short_gloss}'"
        name_counts[name] += 1
        yield f"{name} ({name_counts[name]})" if name_counts[name] > 1 else name


def _build_concept_cells(concept: Concept | None) -> CldfRow:
    return {
        "Concepticon_ID": concept.id if concept else None,
        "Concepticon_Gloss": concept.gloss if concept else None,
    }


def _build_form_row(
    profile: Profile, form: DatasetForm, family: EtymonFamily, concept: Concept | None
) -> CldfRow:
    etymologies = [format_etymology(profile, statement.etymology) for statement in form.statements]
    loan_flags = {statement.is_loan for statement in form.statements if statement.label}
    return _build_concept_cells(concept) | {
        "ID": form.id,
        "Local_ID": form.id,
        "Language_ID": form.language_id,
        "Value": form.cited_spelling,
        "Form": form.spelling,
        "Source": sorted(form.references),
        "Loan": loan_flags.pop() if len(loan_flags) == 1 else None,
        "Stage": form.stage,
        "Meaning": _select_meaning(profile, form, family, concept),
        "Dictionary_Etymology": _join_distinct(etymologies),
    }


def _select_meaning(
    profile: Profile, form: DatasetForm, family: EtymonFamily, concept: Concept | None
) -> str:
    """Return the dictionaries' glosses, else an attested etymon's gloss, else the concept's."""
    glosses = [statement.etymology.gloss for statement in form.statements]
    if any(glosses):
        return _join_distinct(filter(None, glosses))
    is_attested_etymon = (
        form.language_id in profile.ancestors and RECONSTRUCTION_PREFIX not in form.cited_spelling
    )
    if is_attested_etymon and family.gloss:
        return family.gloss
    return concept.gloss.lower() if concept else ""


def _join_distinct(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))


def _build_cognate_row(
    form: DatasetForm, cognate_set_id: int, aligned_tokens: Tokens, *, has_segments: bool
) -> CldfRow:
    row: CldfRow = {
        "ID": form.id,
        "Form_ID": form.id,
        "Form": form.spelling,
        "Cognateset_ID": str(cognate_set_id),
        "Doubt": form.is_doubtful,
        "Cognate_Detection_Method": "etymon",
        "Source": sorted(form.references),
        "Alignment_Method": "SCA",
    }
    if has_segments:
        row["Alignment"] = aligned_tokens
    else:
        row["Letter_Alignment"] = " ".join(aligned_tokens)
    return row
