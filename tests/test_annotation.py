"""Annotation of LingPy, CLDF and spreadsheet wordlists."""

import shutil

import pycldf
import pytest
from conftest import CASES, get_shared_path, read_csv, run_roboborrow, write_csv
from csvw import Datatype
from sklearn.metrics import f1_score

import lexibank_roboborrow as rb
from lexibank_roboborrow.quiet_lingpy import lingpy

WORDLIST_TEXT = """\
Latin night nox 1
Spanish night noche 1
Italian night notte 1
German night Nacht 1
Latin oil oleum 2
Italian oil olio 2
Spanish oil aceite 3
Latin snow nix 4
Romanian snow zăpadă 5
French garage garage 6
Romanian garage garaj 6
French fragile fragile 7
Italian count contare 8
"""
ROWS = [line.split() for line in WORDLIST_TEXT.splitlines()]


def write_lingpy_tsv(path, has_cognate_sets=True):
    lines = [["ID", "DOCULECT", "CONCEPT", "NOTE", "FORM", "COGID"]]
    lines += [[str(row_id), *row[:2], '"as heard', *row[2:]] for row_id, row in enumerate(ROWS, 1)]
    body = "\n".join("\t".join(line[: None if has_cognate_sets else -1]) for line in lines)
    path.write_text(f"# my list\n@author:me\n{body}\n", "utf-8")
    return path


def get_cells_by_form(wordlist, column):
    return {wordlist[row_id, "form"]: wordlist[row_id, column] for row_id in wordlist}


@pytest.mark.parametrize("has_cognate_sets", [True, False])
def test_annotate_lingpy_file_adds_verdicts_and_is_idempotent(tmp_path, has_cognate_sets):
    source = write_lingpy_tsv(tmp_path / "in.tsv", has_cognate_sets)
    result = run_roboborrow("annotate", source, "-o", tmp_path / "a.tsv")
    assert "do not know the language: German" in result.stdout
    annotated = lingpy.Wordlist(str(tmp_path / "a.tsv"))
    verdicts = get_cells_by_form(annotated, "inheritance_verdict")
    origins = get_cells_by_form(annotated, "judged_etymon_origin")
    assert [verdicts[word] for word in ("noche", "fragile", "aceite", "zăpadă", "Nacht")] == [
        "inherited",
        "borrowed",
        "",
        "",
        "",
    ]
    assert (origins["noche"].split(",")[0], origins["fragile"]) == ("wordlist", "bundled lexicon")
    assert verdicts["contare"] == "inherited", "the lexicon attests the dissimilar etymon"
    assert get_cells_by_form(annotated, "predicted_source")["garaj"] == "French garage"
    assert (annotated.author, annotated[1, "note"]) == ("me", '"as heard')
    run_roboborrow("annotate", tmp_path / "a.tsv", "-o", tmp_path / "b.tsv")
    assert (tmp_path / "b.tsv").read_bytes() == (tmp_path / "a.tsv").read_bytes()


def test_annotate_lingpy_wordlist_returns_copy_with_split_cognate_sets(tmp_path):
    original = lingpy.Wordlist(str(write_lingpy_tsv(tmp_path / "in.tsv")))
    annotated = rb.annotate(original)
    split_cogids = get_cells_by_form(annotated, "split_cogid")
    assert split_cogids["noche"] == split_cogids["notte"] == split_cogids["Nacht"] == 1
    assert split_cogids["garaj"] != split_cogids["garage"] == 6
    assert get_cells_by_form(annotated, "cogid") == get_cells_by_form(original, "cogid")
    assert "split_cogid" not in original.columns


def test_reannotating_metadata_free_cldf_preserves_expert_borrowing(tmp_path):
    header = ["ID", "Language_ID", "Parameter_ID", "Form", "Cognateset_ID"]
    forms_path = write_csv(
        tmp_path / "forms.csv", [dict(zip(header, [row[2], *row], strict=True)) for row in ROWS]
    )
    rb.annotate(forms_path, tmp_path / "a")
    first_output = pycldf.Dataset.from_metadata(tmp_path / "a/Wordlist-metadata.json")
    loans = list(first_output["BorrowingTable"])
    assert ("garaj", "garage") in [(row["Target_Form_ID"], row["Source_Form_ID"]) for row in loans]
    first_output["BorrowingTable"].write(
        [{"ID": "mine", "Target_Form_ID": "aceite", "Comment": "Arabic"}, *loans]
    )
    rb.annotate(tmp_path / "a", tmp_path / "b")
    assert pycldf.Dataset.from_metadata(tmp_path / "b/Wordlist-metadata.json").validate()
    assert read_csv(tmp_path / "b/borrowings.csv")[0]["Comment"] == "Arabic"
    (aceite,) = [row for row in read_csv(tmp_path / "b/forms.csv") if row["ID"] == "aceite"]
    assert (aceite["Judged_Loan"], aceite["Judged_By"]) == ("true", "expert")
    with pytest.raises(rb.RoboborrowError, match="never changed"):
        rb.annotate(tmp_path / "a", tmp_path / "a", overwrite=True)


def test_annotate_preserves_all_cells_of_published_cldf(tmp_path):
    source = get_shared_path("wordlists/kesslersignificance/cldf")
    output_directory = tmp_path / "out"
    rb.annotate(source, output_directory)
    assert pycldf.Dataset.from_metadata(output_directory / "cldf-metadata.json").validate()
    for table_path in source.glob("*.csv"):
        source_rows = read_csv(table_path)
        output_rows = read_csv(output_directory / table_path.name)
        assert [{key: row[key] for key in source_rows[0]} for row in output_rows] == source_rows
    annotated = rb.load_annotated(output_directory)
    assert "inherited" in get_cells_by_form(annotated, "inheritance_verdict").values()


def test_loan_detection_on_wold_romanian_reaches_minimum_f1(tmp_path):
    rb.annotate(get_shared_path("wordlists/wold-romanian.tsv"), tmp_path / "out.csv")
    rows = [row for row in read_csv(tmp_path / "out.csv") if row["EXPERT"][0] in "15"]
    expected = [row["EXPERT"][0] == "1" for row in rows]
    predicted = [row["JUDGED_LOAN"] == "true" for row in rows]
    assert f1_score(expected, predicted) >= 0.9085


def test_annotate_rejects_cognate_set_above_size_limit(tmp_path):
    rows = [
        {"doculect": "fr", "concept": index, "form": "eau", "cogid": 1 + (index > 250) * index}
        for index in range(900)
    ]
    result = run_roboborrow(
        "annotate", write_csv(tmp_path / "t.csv", rows), "-o", tmp_path / "o.tsv"
    )
    assert "the limit is 200" in result.log


def test_annotate_copies_cldf_cells_verbatim_with_integer_ids(tmp_path):
    cldf = pycldf.Wordlist.in_dir(tmp_path / "in")
    cldf["FormTable", "ID"].datatype = Datatype(base="integer")
    cldf["FormTable", "Comment"].null = ["", "?"]
    cldf.write_metadata()
    header = ["ID", "Language_ID", "Parameter_ID", "Form", "Segments", "Comment", "Source"]
    rows = [
        dict(zip(header, [str(index), *row[:3], "", "?", ""], strict=True))
        for index, row in enumerate(ROWS)
    ]
    write_csv(tmp_path / "in/forms.csv", rows)
    rb.annotate(tmp_path / "in", tmp_path / "out")
    assert pycldf.Dataset.from_metadata(tmp_path / "out/Wordlist-metadata.json").validate()
    assert [
        {name: row[name] for name in header} for row in read_csv(tmp_path / "out/forms.csv")
    ] == rows
    (tmp_path / "out/notes.txt").write_text("mine")
    with pytest.raises(rb.RoboborrowError, match=r"would delete .*notes\.txt"):
        rb.annotate(tmp_path / "in", tmp_path / "out", overwrite=True)


def test_annotate_preserves_source_ids_and_separates_per_concept_cogids(tmp_path):
    rows = [
        {
            "Concept": f"#{concept}",
            "ID": f"w-{form}",
            "Language": language,
            "Word": form,
            "Cogid": 1,
        }
        for language, concept, form, _ in ROWS
    ]
    rb.annotate(write_csv(tmp_path / "t.csv", rows), tmp_path / "out.tsv")
    annotated = lingpy.Wordlist(str(tmp_path / "out.tsv"))
    assert [annotated[row_id, "source_id"] for row_id in annotated] == [row["ID"] for row in rows]
    assert annotated[1, "split_cogid"] == annotated[2, "split_cogid"] != annotated[5, "split_cogid"]
    with pytest.raises(rb.RoboborrowError, match="its own column P_Borrowed"):
        rb.annotate(
            write_csv(tmp_path / "t.csv", [rows[0] | {"p_borrowed": 1}]), tmp_path / "b.tsv"
        )


def test_donor_column_survives_conversion_to_cldf(tmp_path):
    rows = [
        {
            "doculect": language,
            "concept": concept,
            "form": form,
            "donor": "Mozarabic" * (form == "aceite"),
        }
        for language, concept, form, _ in ROWS
    ]
    rb.annotate(write_csv(tmp_path / "t.csv", rows), tmp_path / "a")
    rb.annotate(tmp_path / "a", tmp_path / "b.tsv")
    annotated = lingpy.Wordlist(str(tmp_path / "b.tsv"))
    assert get_cells_by_form(annotated, "judged_source")["aceite"] == "Mozarabic"


def test_cldf_reader_skips_blank_rows_and_rejects_wrong_delimiter(tmp_path):
    forms_path = shutil.copytree(CASES / "wordlists/cldf-null", tmp_path / "in") / "forms.csv"
    original_text = forms_path.read_text("utf-8")
    forms_path.write_text(original_text + ",,,,,,,\n\n", "utf-8")
    form_count = len(original_text.splitlines()) - 1
    assert len(rb.annotate(forms_path, tmp_path / "a.tsv").verdicts) == form_count
    forms_path.write_text(original_text.replace(",", ";"), "utf-8")
    with pytest.raises(rb.RoboborrowError, match="',' between the cells"):
        rb.annotate(forms_path, tmp_path / "b.tsv")
