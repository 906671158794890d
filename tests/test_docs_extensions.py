"""The examples of docs/architecture.md, applied to a copy of the package."""

import csv
import gzip
import io
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, get_shared_path, run_roboborrow, write_csv

MANUAL = (ROOT / "docs/architecture.md").read_text("utf-8")
pytestmark = pytest.mark.slow


def list_code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def apply_diff(diff, package_directory):
    """Copy the example that `+++ PATH` names, and apply the hunk under each `--- PATH`."""
    sections = re.findall(r"^(\+\+\+|---) (\S+)\n((?:(?!\+\+\+ |--- ).*\n)*)", diff, re.MULTILINE)
    for marker, relative_path, hunk in sections:
        path = package_directory / relative_path
        if marker == "+++":
            shutil.copy(ROOT / "examples/extensions" / path.name, path)
            continue
        lines = hunk.splitlines(keepends=True)
        old_text = "".join(line[1:] for line in lines if line[0] != "+")
        new_text = "".join(line[1:] for line in lines if line[0] != "-")
        source = path.read_text("utf-8")
        assert source.count(old_text) == 1, relative_path
        path.write_text(source.replace(old_text, new_text), "utf-8")


@pytest.fixture(scope="module")
def run_extended(tmp_path_factory, small_template):
    """A function that runs a command of the extended package, and returns its standard output."""
    checkout = shutil.copytree(small_template, tmp_path_factory.mktemp("extended") / "checkout")
    package = shutil.copytree(ROOT / "lexibank_roboborrow", checkout / "lexibank_roboborrow")
    for diff in list_code_blocks("diff"):
        apply_diff(diff, package)

    def run_command(*arguments):
        command = [sys.executable, "-m", "lexibank_roboborrow", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        return subprocess.check_output(command, cwd=checkout, env=environment, encoding="utf-8")

    return run_command


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_added_feature_is_trained_stored_and_explained(run_extended, tmp_path, french_rows):
    rows = [
        {"language": "Testish", "word": row["word"], "label": row["label"]} for row in french_rows
    ]
    model = tmp_path / "model.npz"
    table = write_csv(tmp_path / "flagged.csv", rows)
    run_extended("train", "inheritance", table, "--method", "forms", "-o", model)
    assert "80% of ‹oiseaueaux› is vowels" in run_extended(
        "explain", "Testish:oiseaueaux", "--model", model
    )


def test_added_task_works_in_every_command(run_extended, tmp_path, spanish_italian_rows):
    def build_row(first, second, label):
        words = {"word1": first["word1"], "word2": second["word2"]}
        return {"language1": "es", "language2": "it", **words, "label": label}

    loans = spanish_italian_rows[:200]
    rows = [build_row(row, row, "related") for row in loans[:100]]
    rows += [
        build_row(*pair, "unrelated") for pair in zip(loans[100:150], loans[150:], strict=True)
    ]
    rows[0]["label"] = "unrelated"
    table = write_csv(tmp_path / "pairs.csv", rows)
    model = tmp_path / "model.npz"
    run_extended("train", "relatedness", table, "-o", model)

    new_pairs = [("tacaño", "taccagno"), ("perro", "finestra")]
    new_rows = [build_row({"word1": first}, {"word2": second}, "") for first, second in new_pairs]
    new_table = write_csv(tmp_path / "new.csv", new_rows)
    predicted = parse_csv(run_extended("predict", "relatedness", new_table, "--model", model))
    assert [row["verdict"] for row in predicted] == ["related", "unrelated"]
    explanation = run_extended("explain", "es:perro", "it:finestra", "--model", model)
    assert explanation.startswith("Spanish perro ~ Italian finestra: unrelated")
    accuracy = re.search(r"accuracy: (\S+)", run_extended("evaluate", "relatedness", table))[1]
    assert float(accuracy) > 0.9
    doubtful = parse_csv(run_extended("audit", "relatedness", table, "--top", 3))
    assert (rows[0]["word1"], "related") in [(row["word1"], row["suggestion"]) for row in doubtful]
    summary = run_extended("annotate", ROOT / "examples/words.csv", "-o", tmp_path / "words.tsv")
    assert "1 from Arabic" in summary, "a task without a shipped model must not disturb annotate"


def test_added_format_is_extracted(run_extended, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("Spanish jardín < French jardin (borrowed)\n", "utf-8")
    (row,) = parse_csv(run_extended("extract", "glossary", path))
    assert list(row.values())[:5] == ["es", "jardín", "fr", "jardin", "borrowed"]


def test_added_language_is_trained_and_explained(small_dataset, monkeypatch):
    with gzip.open(get_shared_path("corpus/etymology-db.tsv.gz"), "rt", encoding="utf-8") as stream:
        lines = [line for line in stream if line.startswith(("lang\t", "Neapolitan\t"))]
    monkeypatch.chdir(small_dataset)
    (small_dataset / "etymology.csv.gz").write_bytes(gzip.compress("".join(lines).encode()))
    (language_row,) = list_code_blocks("csv")
    with (small_dataset / "etc/languages.csv").open("a", encoding="utf-8") as stream:
        stream.write(language_row)
    (script,) = list_code_blocks("shell")
    for line in script.splitlines():
        result = run_roboborrow("", *shlex.split(line)[1:])
        assert result.status == 0, result.log
    assert result.stdout.startswith("Neapolitan notte < Latin nox: inherited")
