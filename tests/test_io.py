"""Reading and writing tables, and atomic replacement of output files."""

import csv
import io
import pickle
import shutil
import subprocess
import sys

import openpyxl
import pytest
from conftest import DATA, ROOT, run_roboborrow
from hypothesis import given
from hypothesis import strategies as st

from lexibank_roboborrow import RoboborrowError
from lexibank_roboborrow.io.atomic import replace_atomically
from lexibank_roboborrow.io.packed_strings import PackedStrings
from lexibank_roboborrow.io.tables import read_table
from lexibank_roboborrow.io.writers import write_table

COLUMNS = ("language", "word")
CELL_STRATEGY = st.one_of(
    st.sampled_from(["nan", "null", "none", "true", "NA", "007", "=1+1"]),
    st.text("abcéñ’ ,;\"'-", min_size=1, max_size=8).filter(str.strip),
)


@given(
    words=st.lists(CELL_STRATEGY, min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    title_rows=st.sampled_from([[], [["My words"], []]]),
)
def test_read_table_is_invariant_to_dialect_encoding_and_title_rows(
    tmp_path_factory, words, separator, encoding, newline, title_rows
):
    stream = io.StringIO()
    rows = [
        *title_rows,
        [" Language", "WORD "],
        *(row for word in words for row in (["fr", word], ["", ""])),
    ]
    csv.writer(stream, delimiter=separator, lineterminator=newline).writerows(rows)
    path = tmp_path_factory.mktemp("table") / "words.csv"
    path.write_bytes(stream.getvalue().encode(encoding))
    assert read_table(path, COLUMNS).get_cells("word") == words


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no column language"),
        (b"language,lemma\nfr,eau\n", "no column word"),
        (b"language,word\nfr,eau,aqua\n", "line 2: 3 cells"),
        (b'language,word\nfr,"eau\nfr,nuit\nfr,roi\n', "line 2: a quote is never closed"),
        (b'language,word\nfr,"eau\nfr,nuit\n\nfr\n', "line 2: a quote is never closed"),
        (b"\x89PNG\0\0\0\0", "not text"),
    ],
)
def test_read_table_reports_cause_of_malformed_input(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(RoboborrowError, match=message):
        read_table(tmp_path / "t.csv", COLUMNS)


def test_write_table_stores_formula_text_as_xlsx_string(tmp_path):
    write_table(COLUMNS, [["fr", "=SUM(A1)"]], tmp_path / "t.xlsx")
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active["B2"].data_type == "s"
    assert read_table(tmp_path / "t.xlsx", COLUMNS).get_column("word") == ["=SUM(A1)"]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_replace_atomically_preserves_existing_output_on_exception(tmp_path, error):
    (tmp_path / "out").write_text("old")
    with pytest.raises(type(error)), replace_atomically(tmp_path / "out") as temporary_path:
        temporary_path.write_text("half")
        raise error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("separator", ",\t")
def test_read_table_preserves_literal_quotes(tmp_path, separator):
    (tmp_path / "t.csv").write_text('language,word\nfr,"nuit" (poetic)\n'.replace(",", separator))
    assert read_table(tmp_path / "t.csv", COLUMNS).get_column("word") == ['"nuit" (poetic)']


def test_read_table_rejects_workbook_with_several_data_sheets(tmp_path):
    workbook = openpyxl.Workbook()
    for title in ("French", "Spanish"):
        sheet = workbook.create_sheet(title)
        sheet.append(COLUMNS)
        sheet.append([title, "sol"])
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(RoboborrowError, match="several sheets: French, Spanish"):
        read_table(tmp_path / "t.xlsx", COLUMNS)


def test_predict_refuses_to_overwrite_its_model_file(tmp_path):
    model_path = shutil.copy(DATA / "format-1-direction.npz", tmp_path / "m.npz")
    command_line = f"predict direction {ROOT}/examples/pairs.csv --model {model_path}"
    assert run_roboborrow(command_line, "--overwrite", "-o", model_path).status == 1
    assert model_path.read_bytes() == (DATA / "format-1-direction.npz").read_bytes()


def test_replace_atomically_rejects_output_created_concurrently(tmp_path):
    with (
        pytest.raises(RoboborrowError, match="--overwrite"),
        replace_atomically(tmp_path / "out", overwrite=False) as outer_path,
    ):
        outer_path.write_text("slow")
        with replace_atomically(tmp_path / "out", overwrite=False) as inner_path:
            inner_path.write_text("quick")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["quick"]


def test_xlsx_write_failure_raises_oserror_and_leaves_no_file(tmp_path):
    code = """
import pathlib, resource, sys
from lexibank_roboborrow.io.writers import write_table
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
try:
    write_table(["n"], ([str(n)] for n in range(9000)), pathlib.Path("out.xlsx"))
except OSError as error:
    print(error.strerror)
"""
    process = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert (process.stdout, process.stderr) == ("File too large\n", "")
    assert list(tmp_path.iterdir()) == []


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1), st.data()
)
def test_packed_strings_behave_like_a_list(strings, data):
    packed = pickle.loads(pickle.dumps(PackedStrings.from_strings(strings)))
    index = data.draw(st.integers(-len(strings), len(strings) - 1))
    span = data.draw(st.slices(len(strings)))
    assert (list(packed), len(packed)) == (strings, len(strings))
    assert (packed[index], packed[span]) == (strings[index], strings[span])
