"""`makecldf` on a small dataset."""

import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pycldf
import pytest
from conftest import get_shared_path, read_csv, run_cldfbench, use_dataset

from lexibank_roboborrow.dataset import build

BUILD_COMMAND = "makecldf roboborrow --glottolog -"


def read_files(directory, pattern="cldf/*.csv"):
    return {path.name: path.read_bytes() for path in directory.glob(pattern) if path.is_file()}


@pytest.fixture(scope="module")
def built_template(small_template, tmp_path_factory):
    directory = shutil.copytree(small_template, tmp_path_factory.mktemp("built") / "dataset")
    with use_dataset(directory):
        assert run_cldfbench(BUILD_COMMAND).status == 0
    return directory


@pytest.fixture
def built_dataset(built_template, tmp_path):
    with use_dataset(shutil.copytree(built_template, tmp_path / "dataset")) as directory:
        yield directory


def test_build_writes_valid_cldf_and_preserves_top_level_files(built_dataset, small_template):
    metadata_path = built_dataset / "cldf/cldf-metadata.json"
    database_path = built_dataset / "cldf.sqlite"
    assert read_files(built_dataset, "*") == read_files(small_template, "*")
    assert pycldf.Dataset.from_metadata(metadata_path).validate()
    cldf_executable = Path(sys.executable).with_name("cldf")
    subprocess.run([cldf_executable, "createdb", metadata_path, database_path], check=True)
    query = """select p.Verdict from "inheritance_predictions.csv" p
        join FormTable f on f.cldf_id = p.cldf_formReference where f.cldf_form = 'nuit'"""
    assert sqlite3.connect(database_path).execute(query).fetchall() == [("inherited",)]


@pytest.mark.slow
def test_lexibank_makecldf_writes_same_tables_with_valid_segments(built_dataset):
    expected_files = read_files(built_dataset)
    catalog_directory = get_shared_path("catalogs")
    options = [
        f"--{name}={catalog_directory / name}" for name in ("glottolog", "concepticon", "clts")
    ]
    assert run_cldfbench("lexibank.makecldf roboborrow", *options).status == 0
    assert (built_dataset / "cldf/TRANSCRIPTION.md").exists()
    assert "<s>" not in (built_dataset / "cldf/TRANSCRIPTION.md").read_text("utf-8")
    assert read_files(built_dataset) == expected_files


def test_release_commands_succeed(built_dataset):
    for command in ("check --with-validation", "lexibank.check", "zenodo --communities lexibank"):
        assert run_cldfbench(command, "roboborrow").status == 0
    assert "The roboborrow contributors" in (built_dataset / ".zenodo.json").read_text()


@pytest.mark.parametrize(
    ("error", "exit_status"), [(KeyboardInterrupt(), 130), (OSError(28, "Full"), 1)]
)
def test_failed_build_preserves_previous_files(built_dataset, monkeypatch, error, exit_status):
    def raise_error(*_):
        raise error

    expected_files = read_files(built_dataset, "**/*")
    monkeypatch.setattr(build, "_build_prediction_rows", raise_error)
    assert run_cldfbench(BUILD_COMMAND).status == exit_status
    assert read_files(built_dataset, "**/*") == expected_files


def test_rebuild_applies_correction_and_preserves_form_ids(built_dataset):
    expected_ids = {row["ID"] for row in read_csv(built_dataset / "cldf/forms.csv")}
    with (built_dataset / "etc/corrections.csv").open("a") as stream:
        stream.write("fr,nuit,la,,borrowed,a test\n")
    assert run_cldfbench(BUILD_COMMAND).status == 0
    assert {row["ID"] for row in read_csv(built_dataset / "cldf/forms.csv")} == expected_ids
    rows = read_csv(built_dataset / "cldf/inheritance_predictions.csv")
    (nuit,) = [row for row in rows if row["Form_ID"].startswith("fr-nuit-")]
    assert (nuit["Dictionary_Label"], nuit["Source"]) == ("borrowed", "corrections")
    # The verdict is out-of-fold, so the corrected label cannot affect it.
    assert nuit["Verdict"] == "inherited"
