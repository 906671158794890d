"""The committed CLDF dataset in cldf/."""

import collections
import subprocess
import sys

import pytest
from conftest import ROOT, get_active_directory, read_csv

import lexibank_roboborrow as rb
from lexibank_roboborrow.dataset import build
from lexibank_roboborrow.dataset.forms import FormGraph
from lexibank_roboborrow.evaluation.folds import compute_version
from lexibank_roboborrow.lexicon.corpus import Corpus
from lexibank_roboborrow.models.methods import Method
from lexibank_roboborrow.quiet_lingpy import lingpy
from lexibank_roboborrow.tasks.labelled_data import LabelledData
from lexibank_roboborrow.tasks.registry import DIRECTION, INHERITANCE


@pytest.fixture(scope="module")
def forms_by_id():
    return {row["ID"]: row for row in read_csv(ROOT / "cldf/forms.csv")}


@pytest.mark.slow
def test_dataset_is_valid_cldf(cldf_dataset, cldf_logger):
    assert cldf_dataset.validate(log=cldf_logger)


def test_borrowings_link_source_and_target(forms_by_id):
    loans = {
        (forms_by_id[row["Source_Form_ID"]]["Form"], forms_by_id[row["Target_Form_ID"]]["Form"])
        for row in read_csv(ROOT / "cldf/borrowings.csv")
        if row["Source_Form_ID"]
    }
    assert {("schola", "école"), ("direct", "direct"), ("directus", "direct")} <= loans
    assert "nuit" not in {target for source, target in loans if source.startswith("no")}


def test_alignments_match_segments(forms_by_id):
    lengths_by_set = collections.defaultdict(set)
    for row in read_csv(ROOT / "cldf/cognates.csv"):
        if not (tokens := row["Alignment"].split()):
            continue
        segments = forms_by_id[row["Form_ID"]]["Segments"].split()
        assert [token for token in tokens if token != "-"] == segments
        lengths_by_set[row["Cognateset_ID"]].add(len(tokens))
    assert {len(lengths) for lengths in lengths_by_set.values()} == {1}


@pytest.mark.parametrize(
    ("task", "id_columns"),
    [("inheritance", ["Form_ID", "Etymon_Form_ID"]), ("direction", ["Form1_ID", "Form2_ID"])],
)
def test_each_form_occurs_in_one_fold(task, id_columns):
    folds_by_form = collections.defaultdict(set)
    for row in read_csv(ROOT / f"cldf/{task}_predictions.csv"):
        if not row["Fold"]:
            continue
        for column in id_columns:
            folds_by_form[row[column]].add(row["Fold"])
    assert {len(folds) for folds in folds_by_form.values()} == {1}


def test_wordlist_subset_supports_lingpy_analyses(tmp_path):
    wordlist = rb.load_wordlist(["French", "spa", "it"], ["nuit", "lait", "droit"])
    assert wordlist.cols == ["French", "Italian", "Spanish"]
    (noche_id,) = [row_id for row_id in wordlist if wordlist[row_id, "ipa"] == "noche"]
    assert wordlist[noche_id, "inheritance_verdict"] == "inherited"
    assert wordlist[noche_id, "p_borrowed"] < 0.1
    alignments = lingpy.Alignments(wordlist, ref="cogid")
    alignments.align()
    lexstat = lingpy.LexStat(wordlist)
    lexstat.cluster(method="sca", threshold=0.45, ref="scaid")
    (notte_id,) = [row_id for row_id in lexstat if lexstat[row_id, "ipa"] == "notte"]
    affricate_index = alignments[noche_id, "alignment"].index("tʃ")
    assert affricate_index == alignments[notte_id, "alignment"].index("tː")
    assert lexstat[notte_id, "scaid"] == lexstat[noche_id, "scaid"]
    wordlist.output("tsv", filename=str(tmp_path / "subset"), prettify=False, ignore="all")
    reloaded = lingpy.Wordlist(str(tmp_path / "subset.tsv"))
    assert reloaded[noche_id, "inheritance_verdict"] == "inherited"


@pytest.mark.slow
def test_load_and_predict_print_nothing_and_preserve_logging_config():
    code = """
import logging, sys
import lexibank_roboborrow as rb
logging.basicConfig(level=logging.WARNING)
initial_config = logging.root.level, list(logging.root.handlers)
assert len(rb.load_wordlist()) > 100000
rb.predict("inheritance", [{"language": "fr", "word": "nuit", "etymon": "nox"}])
assert (logging.root.level, logging.root.handlers) == initial_config
assert "torch" not in sys.modules
"""
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")


@pytest.mark.slow
def test_stored_predictions_match_current_data_and_code():
    corpus = Corpus.from_directory(get_active_directory())
    form_graph = FormGraph(corpus.dictionary, corpus.lemmas)
    recomputed_rows = list(build._build_prediction_rows(DIRECTION, corpus, form_graph))
    direction_rows = read_csv(ROOT / "cldf/direction_predictions.csv")
    assert {row["Model"] for row in direction_rows} == {
        row.model_version for row in recomputed_rows
    }
    stored_probabilities = {
        (row["Form1_ID"], row["Form2_ID"]): float(row["P_Donor1"] or 0) for row in direction_rows
    }
    differences = [
        abs(stored_probabilities[row.first_id, row.second_id] - (row.judgement.probability or 0))
        for row in recomputed_rows
    ]
    # Another processor rounds differently, and training amplifies the differences slightly.
    assert sum(differences) / len(differences) < 0.01

    table, exclusion_reasons = INHERITANCE.label_reader.build_labelled_table(
        corpus.dictionary, include_excluded=True
    )
    labelled_data = LabelledData(INHERITANCE, table, corpus, exclusion_reasons)
    version = compute_version(Method(), labelled_data, labelled_data.parse_rows())
    inheritance_rows = read_csv(ROOT / "cldf/inheritance_predictions.csv")
    assert [row["Model"] for row in inheritance_rows] == [version] * len(exclusion_reasons)


def test_borrowing_from_other_family_names_donor_language():
    donors = {
        row["Source_languoid"]
        for row in read_csv(ROOT / "cldf/borrowings.csv")
        if row["Target_Form_ID"].startswith("es-almohada-")
    }
    assert any("Arabic" in donor for donor in donors)


def test_unlabelled_words_have_predictions():
    rows = read_csv(ROOT / "cldf/inheritance_predictions.csv")
    assert sum(bool(row["P_Borrowed"]) for row in rows if not row["Dictionary_Label"]) > 20000


def test_cognate_sets_correspond_to_lemmas(forms_by_id):
    set_ids = {
        (forms_by_id[row["Form_ID"]]["Language_ID"], row["Form"]): row["Cognateset_ID"]
        for row in read_csv(ROOT / "cldf/cognates.csv")
    }
    assert len({set_ids["es", word] for word in ("sol", "solo", "suelo", "soler")}) == 4
    assert len({set_ids["es", word] for word in ("mano", "mañana", "libro", "libre")}) == 4
    assert set_ids["es", "noche"] == set_ids["fr", "nuit"] == set_ids["ro", "noapte"]


def test_load_wordlist_filters_by_concept():
    wordlist = rb.load_wordlist(["es", "it"], concepts=["NIGHT"])
    assert {"noche", "notte"} <= {wordlist[row_id, "ipa"] for row_id in wordlist}
    assert len({row["Concepticon_ID"] for row in read_csv(ROOT / "cldf/parameters.csv")}) > 1000


@pytest.mark.parametrize(
    "expected_law",
    [
        "es f h initial",
        "es pl ll initial",
        "es ct ch",
        "fr c ch initial, before a",
        "it ct tt",
        "pt l - between vowels",
        "pt n - between vowels",
        "ro ct pt",
        "ro l r between vowels",
    ],
)
def test_sound_law_table_includes_textbook_law(expected_law):
    columns = ("Language_ID", "Ancestral", "Reflex", "Environment")
    laws = [
        " ".join(row[column] or "-" for column in columns)
        for row in read_csv(ROOT / "cldf/sound_laws.csv")
        if int(row["Count"]) > int(row["Exceptions"])
    ]
    assert any(law.startswith(expected_law) for law in laws)
