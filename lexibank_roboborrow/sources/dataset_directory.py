"""Access to a copy of the dataset: its metadata.json, etc/, raw/ and cldf/."""

import collections
import dataclasses
import functools
import json
import os
from pathlib import Path
from typing import NamedTuple
lazy import shutil

lazy from pycldf.sources import Source, Sources

from ..errors import RoboborrowError
from ..io.tables import Table, read_table
from ..memory import disable_gc
from ..text.profile import Profile
from . import corrections
from .dictionary import Dictionary
from .etymology_table import REQUIRED_COLUMNS, read_etymologies
from .records import FILE_NAMES, Attestation, Etymology, Lemma
lazy from ..io.atomic import replace_atomically

DATASET_ID = "roboborrow"
DIRECTORY_VARIABLE = "ROBOBORROW_DIR"
PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
#: The copy of the dataset inside an installed wheel.
BUNDLE_DIRECTORY = PACKAGE_DIRECTORY / "bundle"
BIBTEX_FILE_NAME = "source.bib"
EXCLUSIONS_FILE_NAME = "exclusions.csv"
EXCLUSIONS_COLUMNS = ("reason", "count")
#: These files are read from the installed dataset if no source in raw/ has them.
_FALLBACK_FILE_NAMES = (FILE_NAMES[Lemma], FILE_NAMES[Attestation])
#: A file of records must have the columns of this many leading fields: the language and the word.
KEY_FIELD_COUNT = 2
MAX_CACHED_DIRECTORIES = 2


def is_dataset(directory: Path) -> bool:
    """Return whether `directory` has a metadata.json whose `id` is `DATASET_ID`."""
    try:
        dataset_id: object = json.loads((directory / "metadata.json").read_bytes())["id"]
    except OSError, ValueError, KeyError, TypeError:
        return False
    return dataset_id == DATASET_ID


#: The checkout that contains the package, or else the copy inside an installed wheel.
INSTALLED_DIRECTORY = (
    PACKAGE_DIRECTORY.parent if is_dataset(PACKAGE_DIRECTORY.parent) else BUNDLE_DIRECTORY
)


class _FileSignature(NamedTuple):
    path: Path
    mtime_ns: int
    byte_count: int

    @classmethod
    def from_path(cls, path: Path) -> _FileSignature:
        status = path.stat()
        return cls(path, status.st_mtime_ns, status.st_size)


@dataclasses.dataclass(frozen=True)
class DatasetDirectory:
    """A copy of the dataset, which caches the profile and the etymologies that it reads."""

    path: Path
    #: Part of the equality test, so that a change in etc/ or raw/ invalidates cached instances.
    file_signatures: tuple[_FileSignature, ...] = dataclasses.field(default=(), repr=False)

    @staticmethod
    def from_path(path: Path) -> DatasetDirectory:
        """Return the cached instance for `path`, or a new one if etc/ or raw/ has changed."""
        file_paths = sorted([*path.glob("etc/*"), *path.glob("raw/*/*")])
        file_signatures = tuple(map(_FileSignature.from_path, file_paths))
        return _intern_directory(DatasetDirectory(path, file_signatures))

    @staticmethod
    def get_active() -> DatasetDirectory:
        """Return the dataset in use.

        It is the first of $ROBOBORROW_DIR, the working directory, ./roboborrow and the installed
        copy.
        """
        if configured_path := os.environ.get(DIRECTORY_VARIABLE):
            if not is_dataset(Path(configured_path)):
                raise RoboborrowError(
                    f"{DIRECTORY_VARIABLE} is {configured_path}, "
                    "which contains no roboborrow dataset."
                )
            return DatasetDirectory.from_path(Path(configured_path).resolve())
        local_paths = filter(is_dataset, [Path.cwd(), Path.cwd() / DATASET_ID])
        return DatasetDirectory.from_path(next(local_paths, INSTALLED_DIRECTORY).resolve())

    @property
    def is_installed(self) -> bool:
        return self.path == INSTALLED_DIRECTORY

    def ensure_writable(self) -> DatasetDirectory:
        """Return this directory or, if it is the copy inside a wheel, a new copy ./roboborrow."""
        if self.path != BUNDLE_DIRECTORY:
            return self
        target_directory = Path.cwd() / DATASET_ID
        if target_directory.exists():
            raise RoboborrowError(
                f"{target_directory} exists and is not a roboborrow dataset. "
                "Run the command in another working directory."
            )
        with replace_atomically(target_directory) as temporary_directory:
            ignore = shutil.ignore_patterns("__pycache__", "cldf")
            shutil.copytree(BUNDLE_DIRECTORY, temporary_directory, ignore=ignore)
        return DatasetDirectory.from_path(target_directory)

    @functools.cached_property
    def profile(self) -> Profile:
        """The profile in etc/. A table that is missing there is read from the installed copy."""
        return Profile.from_directories(self.path / "etc", INSTALLED_DIRECTORY / "etc")

    def find_raw_files(self, file_name: str) -> list[Path]:
        """Return the path of `file_name` in each source in raw/ that has it.

        Lemmas and attestations fall back to the installed sources.
        """
        pattern = f"raw/[!.]*/{file_name}"
        paths = sorted(self.path.glob(pattern))
        if not paths and file_name in _FALLBACK_FILE_NAMES:
            return sorted(INSTALLED_DIRECTORY.glob(pattern))
        return paths

    def find_etymology_files(self) -> list[Path]:
        """Return the path of each source's etymologies.csv. There must be at least one."""
        file_name = FILE_NAMES[Etymology]
        if not (paths := self.find_raw_files(file_name)):
            raise RoboborrowError(f"No subdirectory of {self.path / 'raw'} contains {file_name}.")
        return paths

    @disable_gc()
    def read_records[RecordT: NamedTuple](self, record_type: type[RecordT]) -> list[RecordT]:
        """Return the records of `record_type`, such as `Witness`, from all sources."""
        records: list[RecordT] = []
        for path in self.find_raw_files(FILE_NAMES[record_type]):
            table = read_table(path, record_type._fields[:KEY_FIELD_COUNT])
            records += map(record_type._make, table.get_records(*record_type._fields))
        return records

    @functools.cached_property
    @disable_gc()
    def etymology_tables(self) -> dict[str, Table]:
        """The contents of each etymologies.csv, keyed by the name of its source."""
        paths = self.find_etymology_files()
        return {path.parent.name: read_table(path, REQUIRED_COLUMNS) for path in paths}

    @functools.cached_property
    def corrections_table(self) -> Table:
        return read_table(self.path / "etc" / "corrections.csv", corrections.COLUMNS)

    def parse_etymologies(self, table: Table) -> list[Etymology]:
        """Parse some or all rows of a source's table, setting `reference` to the source's name."""
        reference = Path(table.name).parent.name
        return [
            etymology
            if etymology.reference == reference
            else etymology._replace(reference=reference)
            for etymology in read_etymologies(self.profile, table)
        ]

    @functools.cached_property
    @disable_gc()
    def dictionary(self) -> Dictionary:
        """The etymologies of all sources in raw/, with etc/corrections.csv applied."""
        etymologies = []
        for table in self.etymology_tables.values():
            etymologies += self.parse_etymologies(table)
        etymologies = corrections.apply_corrections(
            self.profile, etymologies, self.corrections_table
        )
        return Dictionary(self.profile, etymologies)

    def count_exclusions(self) -> collections.Counter[str]:
        """Return the number of records that were excluded from all sources, by reason."""
        exclusion_counts: collections.Counter[str] = collections.Counter()
        for path in self.find_raw_files(EXCLUSIONS_FILE_NAME):
            table = read_table(path, EXCLUSIONS_COLUMNS)
            for reason, record_count in table.get_records(*EXCLUSIONS_COLUMNS):
                exclusion_counts[reason] += int(record_count)
        return exclusion_counts

    def read_citations(self) -> list[Source]:
        """Return each source's BibTeX entry, with the name of its directory as the key."""
        source_directories: set[Path] = set()
        for file_name in FILE_NAMES.values():
            source_directories.update(path.parent for path in self.find_raw_files(file_name))
        return [_read_citation(directory) for directory in sorted(source_directories)]


def _read_citation(source_directory: Path) -> Source:
    path = source_directory / BIBTEX_FILE_NAME
    entries = list(Sources.from_file(path)) if path.exists() else []
    if not entries:
        raise RoboborrowError(f"{path} must contain the dictionary's BibTeX entry.")
    return Source(entries[0].genre, source_directory.name, **entries[0])


@functools.lru_cache(maxsize=MAX_CACHED_DIRECTORIES)
def _intern_directory(directory: DatasetDirectory) -> DatasetDirectory:
    """Return the cached instance that equals `directory`, so that its cached data is reused."""
    return directory
