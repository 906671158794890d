"""The model file: a NumPy archive of plain arrays and one JSON document. Loading runs no code."""

import functools
import json
import zipfile
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import RoboborrowError
from ..io.atomic import replace_atomically
from ..memory import disable_gc
from ..text.phonemes import get_espeak_version
from ..type_aliases import PathLike
from .pair_model import Model
from .serialization import decode_model, encode_model
lazy from .legacy import format_1, format_2

FORMAT_NAME = "roboborrow model"
FORMAT_VERSION = 4
MAX_UNPACKED_BYTES = 1_000_000_000
DECOMPRESSION_THREAD_COUNT = 2
PRETRAINED_DIRECTORY = Path(__file__).with_name("shipped")
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
_SCHEMA_ERRORS = (LookupError, ValueError, TypeError, AttributeError)


def save_model(model: Model, path: PathLike, overwrite: bool = False) -> None:
    """Write a model from `train`, with all data that it reads, for `load_model` or `--model`."""
    document, arrays = encode_model(model)
    document_bytes = json.dumps(document, ensure_ascii=False).encode()
    members: dict[str, Any] = {
        "format": np.array([FORMAT_NAME, str(FORMAT_VERSION)]),
        "model": np.frombuffer(document_bytes, np.uint8),
        **arrays,
    }
    with (
        replace_atomically(Path(path), overwrite) as temporary_path,
        temporary_path.open("wb") as stream,
    ):
        np.savez_compressed(stream, **members)


@disable_gc()
def load_model(path: PathLike) -> Model:
    """Return the model in a file of this release or an earlier one."""
    with Path(path).open("rb") as stream:
        try:
            unpacked_bytes = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            if unpacked_bytes > MAX_UNPACKED_BYTES:
                raise RoboborrowError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB.")
            stream.seek(0)
            model = _read_archive(np.load(stream, allow_pickle=False), path)
        except RoboborrowError:
            raise
        except (*_ARCHIVE_ERRORS, *_SCHEMA_ERRORS) as error:
            raise RoboborrowError(f"{path} is damaged, or is not a roboborrow model.") from error
    _check_espeak_version(model, path)
    return model


def _read_archive(archive: Mapping[str, np.ndarray], path: PathLike) -> Model:
    format_name, version_text = archive["format"].tolist()
    if format_name != FORMAT_NAME:
        raise ValueError(f"The format must be {FORMAT_NAME!r}; got {format_name!r}.")
    version = int(version_text)
    if version > FORMAT_VERSION:
        raise RoboborrowError(
            f"{path} is in model format {version}. Upgrade roboborrow to read it."
        )
    with ThreadPoolExecutor(DECOMPRESSION_THREAD_COUNT) as executor:
        arrays = dict(zip(archive, executor.map(archive.__getitem__, archive), strict=True))
    if version == 1:
        return format_1.migrate_model(arrays.__getitem__)
    migrate_fields = format_2.migrate_fields if version < FORMAT_VERSION else None
    document = json.loads(arrays["model"].tobytes())
    model = decode_model(document, arrays.__getitem__, migrate_fields)
    if not isinstance(model, Model):
        raise ValueError(f"The document must hold a model; got {type(model).__name__}.")
    return model


def _check_espeak_version(model: Model, path: PathLike) -> None:
    required_version = model.provenance.espeak
    uses_espeak = any(model.profile.get_language(language).voice for language in model.letters)
    if uses_espeak and required_version and required_version != get_espeak_version():
        raise RoboborrowError(
            f"{path} requires eSpeak NG {required_version}, but {get_espeak_version()} is "
            "installed. Install the version of espeakng-loader that roboborrow pins."
        )


def _get_pretrained_path(task: str) -> Path:
    return PRETRAINED_DIRECTORY / f"{task}.npz"


@functools.cache
def load_pretrained_model(task: str) -> Any:
    """Return the shipped model of the task with that name."""
    path = _get_pretrained_path(task)
    if not path.exists():
        raise RoboborrowError(f"No model is shipped for {task}. Train one, and pass it to --model.")
    return load_model(path)


def save_pretrained_model(model: Model) -> Path:
    """Replace the shipped model of `model.task`, and return its path."""
    path = _get_pretrained_path(model.task)
    save_model(model, path, overwrite=True)
    load_pretrained_model.cache_clear()
    return path


def resolve_model(task: str | None, model: Model | PathLike | None = None) -> Any:
    """Return `model`, loaded if it is a path, or the shipped model of `task` if it is None.

    Unless `task` is None, the model must have been trained for it.
    """
    if model is None:
        return load_pretrained_model(task)
    model = model if isinstance(model, Model) else load_model(model)
    if task and model.task != task:
        raise RoboborrowError(f"That model was trained for {model.task}, not {task}.")
    return model
