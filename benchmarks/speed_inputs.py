"""The input files of the jobs of speed.py. Each function writes its `path` only once."""

import csv
import functools
import json
import random
import shutil
from pathlib import Path

from benchmark_data import REPOSITORY_DIRECTORY, Row, get_benchmark_path, read_rows

#: A synthetic word takes this many characters from one real word, and the rest from another.
PREFIX_LENGTH = 4
DUMP_SIZE_BYTES = 500_000_000


@functools.cache
def write_task_table(path: Path, task_name: str, row_count: int) -> None:
    """Write a labelled table of `row_count` synthetic rows for the task."""
    rows = _generate_rows(task_name, row_count)
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@functools.cache
def write_etymology_table(path: Path, row_count: int) -> None:
    """Write `row_count` synthetic etymologies, as the input of `extract table`."""
    lines = ["language,word,source_language,etymon"]
    for row in _generate_rows("inheritance", row_count):
        lines.append(f"{row['language']},{row['word']},la,{row['etymon']}")
    path.write_text("\n".join(lines), encoding="utf-8")


@functools.cache
def write_wordlist(path: Path, row_count: int, concept_count: int) -> None:
    """Write the first `concept_count` of `row_count` synthetic pairs as two cognate forms each."""
    lines = ["doculect,concept,form,cogid"]
    for index, row in enumerate(_generate_rows("inheritance", row_count)[:concept_count]):
        lines.append(f"{row['language']},c{index},{row['word']},{index + 1}")
        lines.append(f"la,c{index},{row['etymon']},{index + 1}")
    path.write_text("\n".join(lines), encoding="utf-8")


@functools.cache
def write_wiktextract_dump(path: Path, shared_directory: Path) -> None:
    """Write the samples in `shared_directory` repeatedly, up to `DUMP_SIZE_BYTES`."""
    sample_paths = sorted(shared_directory.glob("samples/*.jsonl"))
    samples = b"".join(sample_path.read_bytes() for sample_path in sample_paths)
    path.write_bytes(samples * (DUMP_SIZE_BYTES // len(samples)))


@functools.cache
def copy_dataset_sources(path: Path) -> None:
    """Create a dataset directory at `path`, so that `makecldf` leaves the repository unchanged."""
    for name in ("raw", "etc"):
        shutil.copytree(REPOSITORY_DIRECTORY / name, path / name)
    (path / "metadata.json").write_text(json.dumps({"id": "roboborrow"}), encoding="utf-8")


def _generate_rows(task_name: str, row_count: int) -> list[Row]:
    """Return distinct unseen pairs, each the start of one real pair and the end of another."""
    if task_name == "direction":
        benchmark_path = get_benchmark_path("direction")
        word_columns = ("word1", "word2")
    else:
        benchmark_path = get_benchmark_path("inheritance")
        word_columns = ("word", "etymon")
    real_rows = [
        row
        for row in read_rows(benchmark_path)
        if all(row[column].isalpha() for column in word_columns)
    ]
    rng = random.Random(row_count)
    rows_by_key: dict[tuple[str, ...], Row] = {}
    while len(rows_by_key) < row_count:
        prefix_row, suffix_row = rng.sample(real_rows, 2)
        row = dict(suffix_row)
        del row["fold"]
        for column in word_columns:
            row[column] = prefix_row[column][:PREFIX_LENGTH] + suffix_row[column][PREFIX_LENGTH:]
        *key_cells, _label = row.values()
        rows_by_key[tuple(key_cells)] = row
    return list(rows_by_key.values())
