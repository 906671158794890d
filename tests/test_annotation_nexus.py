"""NEXUS export, and its compatibility with MrBayes, IQ-TREE and BEAST."""

import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import jinja2
import pytest
from commonnexus import Nexus
from conftest import CASES, ROOT, get_shared_path, read_csv, run_roboborrow, write_csv

import lexibank_roboborrow as rb
from lexibank_roboborrow.annotation import nexus

BEAST_DIRECTORY = Path("/usr/share/beast2-mcmc")


def read_matrix(path):
    """Return each taxon's states as a string."""
    matrix = Nexus.from_file(path).characters.get_matrix()
    return {taxon: "".join(state or "?" for state in row.values()) for taxon, row in matrix.items()}


def write_wordlist(path, *lines):
    header = ("doculect", "concept", "form", "cogid", "review")
    return write_csv(path, [dict(zip(header, line.split(), strict=True)) for line in lines])


@pytest.mark.parametrize(
    ("loans", "expected_states"), [("split", "000101"), ("drop", "00001"), ("missing", "???01")]
)
def test_loans_option_selects_coding_of_loans(tmp_path, loans, expected_states):
    wordlist = write_wordlist(
        tmp_path / "t.csv",
        "Romanian luggage bagaj 1 loan",
        "French luggage bagage 1 no",
        "Spanish luggage maleta 2 no",
        "Romanian night noapte 3 no",
        "French night nuit 3 no",
    )
    result = run_roboborrow(f"annotate {wordlist} --loans {loans} -o", tmp_path / "m.nex")
    assert result.status == 0, result.log
    matrix = read_matrix(tmp_path / "m.nex")
    assert matrix["Romanian"] == expected_states
    assert matrix["Spanish"].endswith("??"), "the ascertainment column must be missing data too"


@pytest.mark.parametrize(
    ("program", "expected_states"), [("beast", "01010"), ("mrbayes", "110"), ("iqtree", "10")]
)
def test_program_option_selects_exported_characters(tmp_path, program, expected_states):
    rb.annotate(CASES / "export/nexus-four-languages.csv", tmp_path / "m.nex", program=program)
    assert re.search(rf"Spanish +{expected_states}\n", (tmp_path / "m.nex").read_text())


def test_form_without_cognate_set_is_missing_data_in_table_and_matrix(tmp_path):
    rb.annotate(CASES / "export/form-without-set.csv", tmp_path / "a.csv")
    rb.annotate(tmp_path / "a.csv", tmp_path / "m.nex")
    assert [row["SPLIT_COGID"] for row in read_csv(tmp_path / "a.csv")] == ["", "1", "1"]
    assert read_matrix(tmp_path / "m.nex") == {"Spanish": "??", "French": "01", "Italian": "01"}


def test_annotate_rejects_empty_matrix(tmp_path):
    wordlist = write_wordlist(tmp_path / "t.csv", "Spanish oil aceite 1 loan")
    with pytest.raises(rb.RoboborrowError, match="every form in a cognate set is a loan"):
        rb.annotate(wordlist, tmp_path / "m.nex", loans="drop")
    with pytest.raises(rb.RoboborrowError, match="constant"):
        rb.annotate(wordlist, tmp_path / "m.nex", program="iqtree")
    assert not (tmp_path / "m.nex").exists()


def test_concepts_are_merged_across_case_and_unicode_normalization(tmp_path):
    lines = ["Spanish café café 1 -", "French Cafe\u0301 café 1 -", "Italian CAFÉ caffè 1 -"]
    rb.annotate(write_wordlist(tmp_path / "t.csv", *lines), tmp_path / "m.nex", program="mrbayes")
    assert (tmp_path / "m.nex").read_text().count("CHARSET") == 1


def test_header_lists_taxa_not_examined_for_loans(tmp_path):
    rb.annotate(CASES / "wordlists/romance-beside-own-language.csv", tmp_path / "m.nex")
    assert "Not examined for loans: Swahili." in (tmp_path / "m.nex").read_text()


@pytest.fixture(scope="module")
def saenko_annotation(tmp_path_factory):
    """Return the annotation of Saenko's wordlist, and its varieties by concept and cognate set."""
    directory = tmp_path_factory.mktemp("saenko")
    annotation_result = rb.annotate(
        get_shared_path("wordlists/saenkoromance"), directory / "annotated.csv"
    )
    varieties_by_set = {}
    for row in read_csv(directory / "annotated.csv"):
        varieties_by_set.setdefault(row["CONCEPT"], {}).setdefault(row["SPLIT_COGID"], set()).add(
            row["DOCULECT"]
        )
    return annotation_result, varieties_by_set


def test_saenko_forms_are_classified_by_their_spelling(saenko_annotation):
    annotation_result, _ = saenko_annotation
    verdicts = [
        verdict for lexeme, verdict in annotation_result.verdicts.items() if lexeme.language
    ]
    assert sum(verdict.p_loan is not None for verdict in verdicts) > 0.98 * len(verdicts)


def run_program(directory, *command, script=None):
    if not shutil.which(command[0]):
        assert not os.environ.get("CI"), f"{command[0]} must be installed"
        pytest.skip(f"needs {command[0]}, from Debian's mrbayes, iqtree or beast2-mcmc")
    process = subprocess.run(
        command, cwd=directory, input=script, capture_output=True, text=True, timeout=300
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout + process.stderr


def test_mrbayes_reads_all_cognate_sets(saenko_annotation, tmp_path):
    annotation_result, varieties_by_set = saenko_annotation
    (tmp_path / "m.nex").write_text(nexus.build_nexus(annotation_result, "split", "mrbayes"))
    script = "set autoclose=yes\nexecute m.nex\nmcmc ngen=100 samplefreq=50\nquit\n"
    output = run_program(tmp_path, "mb", script=script)
    assert f"43 taxa and {sum(map(len, varieties_by_set.values()))} characters" in output
    assert output.count("Defining charset") == len(varieties_by_set)
    assert "Noabsencesites" in output and "Analysis completed" in output
    assert "Error" not in output and "incompatible" not in output


def test_iqtree_reads_all_variable_cognate_sets(saenko_annotation, tmp_path):
    annotation_result, varieties_by_set = saenko_annotation
    (tmp_path / "m.nex").write_text(nexus.build_nexus(annotation_result, "split", "iqtree"))
    options = "-s m.nex -st BIN -m GTR2+ASC -n 0 -seed 1"
    output = run_program(tmp_path, "iqtree2", *options.split())
    expected_count = sum(
        varieties != set.union(*sets.values())
        for sets in varieties_by_set.values()
        for varieties in sets.values()
    )
    assert f"43 sequences with {expected_count} columns" in output
    assert " 0 constant sites" in output and (tmp_path / "m.nex.treefile").exists()


def test_beast_reads_all_cognate_sets_and_excludes_only_ascertainment_columns(
    saenko_annotation, tmp_path
):
    annotation_result, varieties_by_set = saenko_annotation
    (tmp_path / "m.nex").write_text(nexus.build_nexus(annotation_result, "split", "beast"))
    run_program(tmp_path, "beast2-mcmc", "-version")
    parser_arguments = ["-cp", f"{BEAST_DIRECTORY}/*", ROOT / "tests/programs/ReadNexus.java"]
    parser_output = run_program(
        tmp_path, "java", *parser_arguments, "m.nex", BEAST_DIRECTORY / "version.xml"
    )
    sequences, partitions = (
        re.findall(rf"^{kind} (\S+) (\S+)$", parser_output, re.MULTILINE)
        for kind in ("sequence", "partition")
    )
    excluded_indices = [int(span.partition("-")[0]) - 1 for _, span in partitions]
    assert {states[index] for _, states in sequences for index in excluded_indices} <= {"0", "?"}
    template = jinja2.Template((ROOT / "tests/programs/beast.xml").read_text())
    (tmp_path / "m.xml").write_text(template.render(sequences=sequences, partitions=partitions))
    output = run_program(tmp_path, "beast2-mcmc", "-java", "-seed", "1", "m.xml")
    # BEAST counts each partition's sites without the excluded column.
    site_counts = re.findall(r"FilteredAlignment\(concept_.* = \[43, \d+, (\d+)\]", output)
    assert list(map(int, site_counts)) == list(map(len, varieties_by_set.values()))
    step, likelihood = (tmp_path / "trace.log").read_text().splitlines()[-1].split()
    assert step == "20" and math.isfinite(float(likelihood))


def test_form_with_two_cognate_sets_is_coded_present_in_both(tmp_path):
    lines = ["Spanish night noche 1,2 -", "French night nuit 1? -", "Italian night sera 2 -"]
    rb.annotate(write_wordlist(tmp_path / "t.csv", *lines), tmp_path / "m.nex")
    assert read_matrix(tmp_path / "m.nex") == {"Spanish": "011", "French": "010", "Italian": "001"}
