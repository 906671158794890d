"""Storage of an extract as a source in raw/."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

lazy from pycldf.sources import Source

from ..errors import RoboborrowError
from ..io.atomic import replace_atomically
from ..io.writers import write_table
from ..progress import logger
from ..text.profile import Profile
from .dataset_directory import (
    BIBTEX_FILE_NAME,
    EXCLUSIONS_COLUMNS,
    EXCLUSIONS_FILE_NAME,
    DatasetDirectory,
)
from .extract import Extract
from .records import FILE_NAMES, Etymology

#: An extract with less than this fraction of the stored number of etymologies is rejected,
#: because its dump is probably incomplete.
MIN_SIZE_RATIO = 0.5
_GENERATED_FILE_NAMES = {*FILE_NAMES.values(), EXCLUSIONS_FILE_NAME, BIBTEX_FILE_NAME}
_SOURCE_NAME_PATTERN = re.compile(r"[A-Za-z0-9][\w-]*", re.ASCII)
_BIBTEX_SPECIAL_PATTERN = re.compile(r"[{}\\]")


def check_languages(profile: Profile, etymologies: Iterable[Etymology]) -> None:
    """Raise an error unless `profile` lists each word's language, as the LanguageTable requires."""
    language_ids = {etymology.language for etymology in etymologies}
    if unlisted_ids := sorted(language_ids - set(profile.languages)):
        raise RoboborrowError(
            f"Add {', '.join(unlisted_ids)} to etc/languages.csv, or remove the rows in "
            "those languages."
        )


def write_raw_source(extract: Extract, dataset: DatasetDirectory, overwrite: bool = False) -> Path:
    """Write `extract` atomically to the directory raw/`extract.reference`, and return its path.

    Files in that directory that this function does not generate are preserved.
    """
    if not _SOURCE_NAME_PATTERN.fullmatch(extract.reference):
        raise RoboborrowError(
            "--name must start with an ASCII letter or digit, and contain only those, '_' and "
            f"'-'; got {extract.reference!r}."
        )
    if not extract.citation:
        raise RoboborrowError("A source in raw/ requires a citation. Specify it with --citation.")
    check_languages(dataset.profile, extract.etymologies)
    dataset = dataset.ensure_writable()
    source_directory = dataset.path / "raw" / extract.reference
    if overwrite and (source_directory / FILE_NAMES[Etymology]).exists():
        _check_size_ratio(extract, dataset, source_directory)
    with replace_atomically(source_directory, overwrite=overwrite) as temporary_directory:
        if source_directory.is_dir():
            shutil.copytree(source_directory, temporary_directory, symlinks=True)
        temporary_directory.mkdir(exist_ok=True)
        _write_files(extract, temporary_directory)
    logger.info("Wrote %s.", source_directory)
    return source_directory


def _check_size_ratio(extract: Extract, dataset: DatasetDirectory, source_directory: Path) -> None:
    stored_count = len(dataset.etymology_tables[extract.reference].rows)
    extracted_count = len(extract.etymologies)
    if extracted_count < MIN_SIZE_RATIO * stored_count:
        raise RoboborrowError(
            f"The dump has only {extracted_count:,} etymologies, but {source_directory} has "
            f"{stored_count:,}, so raw/ was not modified. If this size is expected, "
            "add the dump under another --name."
        )


def _write_files(extract: Extract, output_directory: Path) -> None:
    """Replace the generated files in `output_directory` with those of `extract`."""
    for file_name in _GENERATED_FILE_NAMES:
        (output_directory / file_name).unlink(missing_ok=True)
    for file_name, table in extract.build_tables().items():
        table.write(output_directory / file_name)
    exclusion_rows = sorted(extract.exclusions.items())
    write_table(EXCLUSIONS_COLUMNS, exclusion_rows, output_directory / EXCLUSIONS_FILE_NAME)
    bibtex_path = output_directory / BIBTEX_FILE_NAME
    bibtex_path.write_text(_format_bibtex(extract), encoding="utf-8", newline="\n")


def _format_bibtex(extract: Extract) -> str:
    year = extract.date[: len("YYYY")]
    fields = {**extract.citation, "date": extract.date, "year": year}
    fields = {key: _BIBTEX_SPECIAL_PATTERN.sub("", value) for key, value in fields.items() if value}
    return f"{Source('misc', extract.reference, **fields).bibtex()}\n"
