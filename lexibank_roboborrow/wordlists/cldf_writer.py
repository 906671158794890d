"""Writing a wordlist as a CLDF dataset: a copy of its source, or a conversion of its table."""

import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

lazy import pycldf

from .cldf_conversion import CldfConverter
from .cldf_tables import BORROWINGS, CldfDraft, report_invalid_cldf
from .cognate_sets import SetKey
from .wordlist import CldfDataset, CldfSource, Wordlist


def create_draft(
    wordlist: Wordlist, set_numbers: Mapping[SetKey, int], directory: Path, output: Path
) -> CldfDraft:
    """Return a draft dataset in `directory`, which the caller will rename to `output`."""
    with report_invalid_cldf(wordlist.table.name):
        if wordlist.source.cldf:
            draft = _copy_dataset(wordlist.source.cldf, directory, output)
        else:
            draft = CldfConverter(wordlist, directory).build_draft(set_numbers)
        _ensure_borrowing_table(draft.dataset)
    return draft


def _copy_dataset(source: CldfSource, directory: Path, output: Path) -> CldfDraft:
    """Copy every file of the dataset's directory, byte for byte."""
    excluded_paths = (output.resolve(), directory.parent)

    def list_ignored_names(parent: str, names: list[str]) -> list[str]:
        return [
            name
            for name in names
            if name == ".git" or (Path(parent) / name).resolve() in excluded_paths
        ]

    original = source.dataset
    shutil.copytree(
        original.directory, directory, ignore=list_ignored_names, copy_function=shutil.copyfile
    )
    for path in (directory, *filter(Path.is_dir, directory.rglob("*"))):
        path.chmod(path.stat().st_mode | stat.S_IRWXU)
    dataset = pycldf.Dataset.from_metadata(directory / original.filename)
    dialect = dataset.tablegroup.dialect
    if dialect and not dialect.encoding.lower().startswith("utf"):
        for table in dataset.tables:  # Those that are not written again keep their encoding.
            table.dialect = table.dialect or dialect
        dataset.tablegroup.dialect = dialect.updated(encoding="utf-8")
    return CldfDraft(dataset, list(map(dict, source.forms)), list(map(dict, source.borrowings)))


def _ensure_borrowing_table(dataset: CldfDataset) -> None:
    """Add or alter the BorrowingTable to accept rows with only a target and a source or comment."""
    if BORROWINGS not in dataset:
        has_name_conflict = (dataset.directory / "borrowings.csv").exists()
        url = "predicted_borrowings.csv" if has_name_conflict else "borrowings.csv"
        dataset.add_component(BORROWINGS, url=url)
    for term in ("sourceFormReference", "comment"):
        if (BORROWINGS, term) not in dataset:
            dataset.add_columns(BORROWINGS, pycldf.term_uri(term))
    id_column = dataset[BORROWINGS, "id"]
    target_column = dataset[BORROWINGS, "targetFormReference"]
    for column in dataset[BORROWINGS].tableSchema.columns:
        column.required = column.required and (column is id_column or column is target_column)
    if id_column.datatype and id_column.datatype.base != "string":
        id_column.datatype = None
