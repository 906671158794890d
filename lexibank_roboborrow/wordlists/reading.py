"""Detecting the format of a wordlist file or directory, and calling its reader."""

from pathlib import Path

from ..errors import RoboborrowError
from . import lingpy_format
from .parsing import parse_wordlist
from .wordlist import Wordlist
lazy from . import cldf_reader, xlsx_format

#: The files that a CLDF dataset conventionally has next to forms.csv.
COMPANION_FILES = (
    "languages.csv",
    "parameters.csv",
    "cognates.csv",
    "borrowings.csv",
    "sources.bib",
)
_FORM_TABLE_TERM = "#FormTable"


def read_wordlist(path: Path, encoding: str | None = None, language: str | None = None) -> Wordlist:
    """Read a wordlist in any format. `language` is the default for rows without one."""
    path = find_main_file(path)
    match path.suffix.lower():
        case ".json":
            source = cldf_reader.read_dataset(path)
        case ".xlsx":
            source = xlsx_format.read_workbook(path)
        case _:
            source = lingpy_format.read_file(path, encoding)
    companion_files = [name for name in COMPANION_FILES if path.with_name(name).exists()]
    if path.name.lower() == "forms.csv" and companion_files:
        source.notes.append(
            f"Without metadata, these are not read or copied: {', '.join(companion_files)}."
        )
    return parse_wordlist(source, language)


def find_main_file(path: Path) -> Path:
    """Return the file to read for `path`.

    A directory resolves to its CLDF metadata or else its forms.csv, and a CSV file to the
    metadata that describes it, if there is any.
    """
    if path.is_dir():
        return _find_main_file_in_directory(path)
    if path.suffix.lower() == ".csv":
        for metadata_path in path.parent.glob("*metadata.json"):
            if _has_reference(metadata_path, path.name):
                return metadata_path
    return path


def _find_main_file_in_directory(path: Path) -> Path:
    directories = [path, path / "cldf"]
    metadata_paths: list[Path] = []
    for directory in directories:
        json_paths = sorted(directory.glob("*.json"))
        metadata_paths += [file for file in json_paths if _has_reference(file, _FORM_TABLE_TERM)]
    if len(metadata_paths) > 1:
        raise RoboborrowError(
            f"{path} contains several wordlists. Pass the metadata file of one of them."
        )
    if metadata_paths:
        return metadata_paths[0]
    for directory in directories:
        if (directory / "forms.csv").exists():
            return directory / "forms.csv"
    raise RoboborrowError(f"{path} contains neither CLDF metadata nor a forms.csv.")


def _has_reference(metadata_path: Path, suffix: str) -> bool:
    """Return whether the file mentions a FormTable and has a JSON string that ends in `suffix`."""
    content = metadata_path.read_bytes()
    return _FORM_TABLE_TERM.encode() in content and f'{suffix}"'.encode() in content
