"""Files from any release load in every later one, and give the same results."""

import dataclasses
import importlib
import inspect
import pkgutil
import shutil

import pytest
from conftest import DATA, read_csv, run_cldfbench, use_dataset

import lexibank_roboborrow as rb
from lexibank_roboborrow import features
from lexibank_roboborrow.features.base import Feature
from lexibank_roboborrow.models.legacy.format_2 import IMPLICIT_THRESHOLDS
from lexibank_roboborrow.models.schema import PARTS
from lexibank_roboborrow.models.storage import load_pretrained_model
from lexibank_roboborrow.tasks.direction.decision import DirectionPolicy
from lexibank_roboborrow.tasks.inheritance.decision import InheritancePolicy
from lexibank_roboborrow.tasks.origin.decision import OriginPolicy

NUMERIC_COLUMNS = (
    "p_borrowed",
    "prior_borrowed",
    "p_loan",
    "p_donor1",
    "prior_donor1",
    "evidence",
    "p_related",
)
INPUT_COLUMNS = (
    "language",
    "word",
    "etymon",
    "meaning",
    "language1",
    "word1",
    "language2",
    "word2",
)
TOLERANCE = 0.0011


def select_input_columns(rows):
    return [{name: cell for name, cell in row.items() if name in INPUT_COLUMNS} for row in rows]


def is_equal_to_cell(value, cell):
    if isinstance(value, float):
        return value == pytest.approx(float(cell), abs=TOLERANCE)
    return (value or "") == cell


def check_format_1_predictions(name):
    recorded_rows = read_csv(DATA / f"format-1-{name}.csv")
    task = "direction" if name == "direction" else "inheritance"
    model_path = DATA / f"format-1-{name}.npz"
    predictions = rb.predict(task, select_input_columns(recorded_rows), model_path)
    row_pairs = [
        (expected, actual)
        for expected, actual in zip(recorded_rows, predictions, strict=True)
        if expected["evidence"]
    ]
    assert len(row_pairs) > 0.9 * len(recorded_rows)
    for expected, actual in row_pairs:
        values = {key: float(expected[key]) for key in NUMERIC_COLUMNS if expected.get(key)}
        assert {key: actual[key] for key in values} == pytest.approx(values, abs=TOLERANCE)
        assert (actual["verdict"], actual["model"]) == (expected["verdict"], expected["model"])


def iter_subclasses(base_class):
    for subclass in base_class.__subclasses__():
        yield subclass
        yield from iter_subclasses(subclass)


@pytest.mark.parametrize("name", ["inheritance", "direction", "hindi"])
def test_format_1_model_reproduces_recorded_predictions(name):
    check_format_1_predictions(name)


def test_format_1_model_is_unaffected_by_adding_its_language_to_dataset(small_dataset):
    path = small_dataset / "etc/languages.csv"
    with path.open("a", encoding="utf-8") as stream:
        stream.write("hi,Hindi" + "," * (len(read_csv(path)[0]) - 2) + "\n")
    check_format_1_predictions("hindi")


@pytest.mark.parametrize("name", ["origin", "direction", "inheritance", "list"])
def test_format_2_model_reproduces_all_recorded_columns(name):
    recorded_rows = read_csv(DATA / f"format-2-{name}.csv")
    rows = select_input_columns(recorded_rows)
    task = "inheritance" if name == "list" else name
    model_path = DATA / f"format-2-{name}.npz"
    predictions = rb.predict(task, rows, model_path, reflex=name == "inheritance")
    mismatches = [
        (expected, actual)
        for expected, actual in zip(recorded_rows, predictions, strict=True)
        if not all(is_equal_to_cell(actual[column], cell) for column, cell in expected.items())
    ]
    # The origin model's search breaks near ties by the rounding of BLAS, which varies by machine.
    max_mismatch_count = 0.05 * len(recorded_rows) if name == "origin" else 0
    assert len(mismatches) <= max_mismatch_count, mismatches[0]


@pytest.mark.parametrize(
    ("name", "policy_class"),
    [
        ("format-1-inheritance", InheritancePolicy),
        ("format-1-direction", DirectionPolicy),
        ("format-2-inheritance", InheritancePolicy),
        ("format-2-direction", DirectionPolicy),
        ("format-2-origin", OriginPolicy),
    ],
)
def test_legacy_model_gets_implicit_thresholds_for_all_policy_fields(name, policy_class):
    model = rb.load_model(DATA / f"{name}.npz")
    implicit_thresholds = IMPLICIT_THRESHOLDS[model.task]
    # Only pair models have `max_unrelated`, whose value depends on the file.
    explicit_names = set() if model.task == "origin" else {"max_unrelated"}
    field_names = {field.name for field in dataclasses.fields(policy_class)}
    assert implicit_thresholds.keys() | explicit_names == field_names
    assert model.thresholds.keys() == field_names
    assert {key: model.thresholds[key] for key in field_names - explicit_names} == (
        implicit_thresholds
    )


@pytest.mark.parametrize(
    ("task", "row", "changed_thresholds", "default_verdict", "changed_verdict"),
    [
        (
            "origin",
            {"language": "fr", "word": "arc-en-ciel"},
            {"min_confidence": 0.99},
            "formed",
            "uncertain",
        ),
        (
            "inheritance",
            {"language": "fr", "word": "chien", "etymon": "felis"},
            {"max_unrelated": 0.0},
            "unrelated",
            "uncertain",
        ),
        (
            "direction",
            {"language1": "es", "word1": "almohada", "language2": "pt", "word2": "almofada"},
            {"min_parallel": 1.01},
            "parallel",
            "uncertain",
        ),
    ],
)
def test_saved_threshold_determines_verdict(
    tmp_path, task, row, changed_thresholds, default_verdict, changed_verdict
):
    model = load_pretrained_model(task)
    path = tmp_path / "model.npz"
    rb.save_model(
        dataclasses.replace(model, thresholds=model.thresholds | changed_thresholds), path
    )
    assert rb.predict(task, [row], model)[0]["verdict"] == default_verdict
    assert rb.predict(task, [row], rb.load_model(path))[0]["verdict"] == changed_verdict


def test_schema_lists_every_concrete_feature():
    # `__subclasses__` omits the classes of modules that nothing has imported yet.
    for module_info in pkgutil.iter_modules(features.__path__, f"{features.__name__}."):
        importlib.import_module(module_info.name)
    concrete_classes = {
        subclass
        for subclass in iter_subclasses(Feature)
        if not inspect.isabstract(subclass) and subclass.__module__.startswith(rb.__name__)
    }
    listed_classes = {part.part_class for part in PARTS if issubclass(part.part_class, Feature)}
    assert concrete_classes == listed_classes


@pytest.mark.parametrize("task", ["origin", "inheritance"])
def test_dataset_directory_affects_only_dictionary_and_note_columns(
    small_template, tmp_path, task, french_rows
):
    default_rows = rb.predict(task, french_rows[::4])
    with use_dataset(shutil.copytree(small_template, tmp_path / "dataset")) as directory:
        for name in ("stems", "spelling", "phonemes"):
            path = directory / f"etc/{name}.csv"
            path.write_text(path.read_text("utf-8").splitlines()[0] + "\n", "utf-8")
        custom_rows = rb.predict(task, french_rows[::4])
    blank_cells = {"dictionary": "", "note": ""}
    assert [row | blank_cells for row in custom_rows] == [row | blank_cells for row in default_rows]
    assert {str(directory) in row["note"] for row in custom_rows if row["dictionary"]} == {True}


def test_makecldf_builds_dataset_directory_of_layout_1(tmp_path):
    shutil.unpack_archive(DATA / "dataset-1.zip", tmp_path / "dataset")
    with use_dataset(tmp_path / "dataset") as directory:
        result = run_cldfbench("makecldf roboborrow --glottolog -")
    assert result.status == 0, result.log
    forms = {row["ID"]: row for row in read_csv(directory / "cldf/forms.csv")}
    assert set(forms) >= set((directory / "form-ids.txt").read_text("utf-8").split())
    (nuit,) = [row for row in forms.values() if (row["Language_ID"], row["Form"]) == ("fr", "nuit")]
    # The archive's etc/corrections.csv marks the word as a loan.
    assert (nuit["Loan"], nuit["Inheritance_Verdict"]) == ("true", "inherited")
