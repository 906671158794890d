"""The console script, and the same commands under cldfbench."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, run_cldfbench, run_roboborrow

import lexibank_roboborrow as rb

CONSOLE_SCRIPT = Path(sys.executable).with_name("roboborrow")
COMMAND_NAMES = sorted(path.stem for path in ROOT.glob("lexibank_roboborrow/commands/[a-z]*.py"))


def list_imported_packages(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "lexibank_roboborrow", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


@pytest.mark.parametrize("name", COMMAND_NAMES)
def test_command_has_help_in_both_programs(name):
    assert name in run_roboborrow("--help").stdout
    assert run_roboborrow(f"{name} --help").stdout.startswith(f"usage: roboborrow {name} ")
    assert run_cldfbench(f"roboborrow.{name} --help").status == 0


def test_both_programs_print_the_same_result():
    result = run_roboborrow("explain es:almohada")
    assert result.stdout.startswith("Spanish almohada: borrowed\nSpanish borrowed it from Arabic")
    assert run_cldfbench("roboborrow.explain es:almohada") == result


def test_version_and_missing_command():
    assert run_roboborrow("--version").stdout == f"roboborrow {rb.__version__}\n"
    result = run_roboborrow("")
    assert (result.status, result.stdout.startswith("usage:")) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            ["explain", "fr:nuit", "la:nox", "-o", "page.html"],
            "",
        ),  # The page imports all of LingPy.
        (["explain", "es:almohada"], "Spanish almohada: borrowed"),
    ],
)
def test_first_run_is_quiet_without_a_writable_home(tmp_path, arguments, expected):
    home = tmp_path / "home"
    home.touch()  # Not even root can create a directory under a file.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    process = subprocess.run(
        [CONSOLE_SCRIPT, *arguments],
        cwd=tmp_path,
        env=environment | {"HOME": str(home)},
        capture_output=True,
        encoding="utf-8",
    )
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.startswith(expected)


def test_bad_input_gives_one_line_and_status_1():
    process = subprocess.run(
        [CONSOLE_SCRIPT, "explain", "almohada"], capture_output=True, text=True
    )
    assert (process.returncode, process.stdout) == (1, "")
    (line,) = process.stderr.splitlines()
    assert "Give a word with its language" in line


def test_help_imports_no_numerical_library():
    assert list_imported_packages("--help").isdisjoint({"numpy", "cldfbench", "lingpy"})


def test_explain_imports_no_training_or_cldf_library():
    unneeded = {"sklearn", "torch", "cldfbench", "pylexibank", "pycldf", "lingpy", "matplotlib"}
    packages = list_imported_packages("explain", "es:almohada")
    assert "numpy" in packages
    assert packages & unneeded == set()


def test_notes_are_logged_after_a_python_call_at_another_level(tmp_path):
    table = tmp_path / "words.csv"
    table.write_text(
        "language,word,source_language,source_word,relation\nfr,nuit,la,nox,inherited\n"
    )
    logging.getLogger("roboborrow").info("The root logger's level hides this.")
    assert "1 etymologies" in run_roboborrow("extract table", table).log
