"""The build of cldf/ from raw/ and etc/."""

import argparse
import collections
import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
lazy import importlib.metadata

lazy import pycldf
lazy import pylexibank
lazy from packaging.requirements import Requirement
lazy from pycldf.markdown import metadata2markdown
lazy from pylexibank import transcription

from ..errors import RoboborrowError
from ..evaluation.folds import cross_validate
from ..io.atomic import replace_atomically
from ..lexicon.corpus import Corpus
from ..memory import disable_gc
from ..models.methods import Method
from ..predictions.columns import add_prediction_table, define_column, get_table_name
from ..predictions.rows import PredictionRow, build_form_cells, iter_prediction_rows
from ..progress import logger
from ..sources.dataset_directory import DatasetDirectory
from ..sources.dictionary import ANCESTOR, SISTER, Dictionary, Statement
from ..sources.raw_writer import check_languages
from ..tasks.labelled_data import LabelledData
from ..tasks.registry import DIRECTION, INHERITANCE
from ..tasks.task import AnyTask
from ..text.phonemes import get_espeak_version
from ..version import __version__
from .borrowings import EXCLUSION_REASON_COLUMN, STAGE_COLUMN, add_borrowing_table
from .forms import FormGraph
from .sound_laws import add_sound_law_table, fit_sound_laws
from .wordlist_tables import add_family_tables, add_language_table
from .writer import CldfRow, DatasetWriter

SEED = 0
FOLD_COUNT = 4
_DISTRIBUTION_NAME = "lexibank_roboborrow"
#: For each task that has a prediction table, the kind of statement that its rows are about.
_STATEMENT_KIND_BY_TASK: dict[AnyTask, str] = {INHERITANCE: ANCESTOR, DIRECTION: SISTER}
#: The columns that this dataset adds to each prediction table.
_STATEMENT_COLUMNS = [
    define_column("Fold", "The row was judged by a model trained on the other folds.", "integer"),
    define_column(
        "Dictionary_Label",
        "The dictionary's: inherited or borrowed, or the donor language. Empty where it names the "
        "etymon but not the relation.",
    ),
    define_column(
        "Dictionary_Relation", "The relation as the dictionary gives it, such as learned."
    ),
    STAGE_COLUMN,
    EXCLUSION_REASON_COLUMN,
    define_column("Source", "The dictionaries that say so.", term="source") | {"separator": ";"},
]


@contextlib.contextmanager
def build_dataset(dataset: pylexibank.Dataset, args: argparse.Namespace) -> Iterator[Path]:
    """Yield a temporary directory with the new dataset, which replaces cldf/ on a normal exit."""
    corpus = Corpus.from_directory(DatasetDirectory.from_path(Path(dataset.dir)))
    bibliography = corpus.directory.read_citations()
    check_languages(
        corpus.profile, (statement.etymology for statement in corpus.dictionary.statements)
    )
    dataset.tr = transcription.Report()
    with replace_atomically(Path(dataset.cldf_dir)) as output_directory:
        spec = dataclasses.replace(dataset.cldf_specs(), dir=output_directory)
        with disable_gc(), spec.get_writer(args, dataset) as writer:
            writer.add_sources()  # Without arguments, pylexibank adds raw/sources.bib.
            writer.add_sources(*bibliography)
            _populate_dataset(writer, corpus, bibliography)
            logger.info("Writing %s", dataset.cldf_dir)
        # Git must not convert the tables' line endings, or an identical rebuild would show a diff.
        (output_directory / ".gitattributes").write_text("*.csv -text\n")
        _write_requirements(output_directory / "requirements.txt")
        cldf = spec.get_dataset()
        readme = metadata2markdown(cldf, spec.metadata_path)
        (output_directory / "README.md").write_text(readme, encoding="utf-8")
        if getattr(args, "clts", None):
            _write_transcription_report(dataset.tr, output_directory / "TRANSCRIPTION.md")
        if not getattr(args, "dev", True) and not cldf.validate(logger):
            raise RoboborrowError(
                f"The new dataset is not valid CLDF, so {dataset.cldf_dir} was not replaced."
            )
        yield output_directory


def _populate_dataset(
    writer: DatasetWriter, corpus: Corpus, bibliography: Sequence[pycldf.Source]
) -> None:
    """Add all tables and the provenance metadata to `writer`."""
    forms = FormGraph(corpus.dictionary, corpus.lemmas)
    add_language_table(writer)
    predictions: list[PredictionRow] = []
    for task in _STATEMENT_KIND_BY_TASK:
        predictions += _build_prediction_rows(task, corpus, forms)
    add_family_tables(writer, forms, build_form_cells(predictions))
    add_borrowing_table(writer, forms)
    for task in _STATEMENT_KIND_BY_TASK:
        add_prediction_table(writer.cldf, task.name, _STATEMENT_COLUMNS)
        writer.objects[get_table_name(task.name)] = list(iter_prediction_rows(task, predictions))
    add_sound_law_table(writer, fit_sound_laws(corpus))
    _add_provenance(writer, predictions, bibliography)


def _build_prediction_rows(
    task: AnyTask, corpus: Corpus, forms: FormGraph
) -> Iterator[PredictionRow]:
    """Yield the out-of-fold prediction for each distinct statement that `task` is about."""
    dictionary = corpus.dictionary
    statements = dictionary.list_distinct(_STATEMENT_KIND_BY_TASK[task], include_excluded=True)
    table, exclusion_reasons = task.label_reader.build_labelled_table(
        dictionary, include_excluded=True
    )
    # Rows of one etymon family must be in the same fold.
    family_keys = []
    for statement in statements:
        family, _ = forms.find_family(forms.links[statement].target)
        family_keys.append(repr(family))
    validation = cross_validate(
        LabelledData(task, table, corpus, exclusion_reasons),
        Method(seed=SEED),
        tests_premise=True,
        fold_count=FOLD_COUNT,
        group_keys=family_keys,
    )
    for statement, case, judgement, fold in zip(
        statements, validation.parsed.cases, validation.judgements, validation.folds, strict=True
    ):
        first_id, second_id = _get_form_ids(task, statement, forms)
        cells = _build_statement_cells(dictionary, statement, fold)
        if task is INHERITANCE:
            cells["Etymon"] = statement.etymology.source_word
        yield PredictionRow(task, first_id, second_id, case, judgement, validation.version, cells)


def _get_form_ids(task: AnyTask, statement: Statement, forms: FormGraph) -> tuple[str, str]:
    """Return the IDs of the statement's two forms, in the order of the task's labelled rows.

    For inheritance the etymon is second. For direction the words are sorted.
    """
    target, source = forms.links[statement]
    assert source is not None, "`list_distinct` returns only statements with a source word."
    etymology = statement.etymology
    cited_target = etymology.language, etymology.word
    cited_source = etymology.source_language, etymology.source_word
    if task is INHERITANCE or cited_target <= cited_source:
        return target.id, source.id
    return source.id, target.id


def _build_statement_cells(dictionary: Dictionary, statement: Statement, fold: str) -> CldfRow:
    """Return the cells of `_STATEMENT_COLUMNS`."""
    source_stem = dictionary.get_source_stem(statement)
    references = {
        other.etymology.reference
        for other in dictionary.statements_by_word[statement.word]
        if other.label == statement.label and dictionary.get_source_stem(other) == source_stem
    }
    return {
        "Fold": int(fold) if fold else None,
        "Dictionary_Label": statement.label,
        "Dictionary_Relation": statement.etymology.relation,
        "Dictionary_Stage": statement.etymology.source_stage,
        "Dictionary_Mark": statement.exclusion_reason,
        "Source": sorted(references),
    }


def _add_provenance(
    writer: DatasetWriter,
    predictions: Sequence[PredictionRow],
    bibliography: Sequence[pycldf.Source],
) -> None:
    """Record the versions of the software and models, and the dates of the dictionary dumps."""
    generators = {
        "roboborrow": __version__,
        **{f"{prediction.task.name} model": prediction.model_version for prediction in predictions},
        "seed": str(SEED),
        "folds": str(FOLD_COUNT),
        "eSpeak NG": get_espeak_version(),
    }
    dumps = {source.id: f"dump of {source.get('date', 'unknown date')}" for source in bibliography}
    writer.cldf.add_provenance(
        wasGeneratedBy=_build_entities(generators), wasDerivedFrom=_build_entities(dumps)
    )


def _build_entities(descriptions_by_title: dict[str, str]) -> list[dict[str, str]]:
    return [
        collections.OrderedDict([("dc:title", title), ("dc:description", description)])
        for title, description in descriptions_by_title.items()
    ]


def _write_requirements(path: Path) -> None:
    """Write the installed version of every direct and transitive dependency, without extras.

    This replaces cldfbench's file, which lists only the modules that happen to be imported, and
    omits each distribution whose import name differs from its own.
    """
    dependency_names: set[str] = set()
    pending_names = [_DISTRIBUTION_NAME]
    while pending_names:
        for specifier in importlib.metadata.requires(pending_names.pop()) or ():
            requirement = Requirement(specifier)
            is_required = not requirement.marker or requirement.marker.evaluate({"extra": ""})
            if is_required and requirement.name.lower() not in dependency_names:
                dependency_names.add(requirement.name.lower())
                pending_names.append(requirement.name)
    distributions = map(importlib.metadata.distribution, dependency_names)
    lines = {f"{distribution.name}=={distribution.version}\n" for distribution in distributions}
    path.write_text("".join(sorted(lines, key=str.lower)), encoding="utf-8", newline="\n")


def _write_transcription_report(report: transcription.Report, path: Path) -> None:
    report.compute_stats()
    path.write_text(str(report), encoding="utf-8")
