"""Parsing a wordlist's loan flags, and training on them."""

import pytest
from conftest import CASES, annotate_rows, read_csv, run_roboborrow, write_csv
from test_features_wordlist_context import generate_wordlist

import lexibank_roboborrow as rb
from lexibank_roboborrow.tasks.labelled_data import load_labelled_data
from lexibank_roboborrow.tasks.registry import INHERITANCE, ORIGIN

TRAINING_ROWS = generate_wordlist(0, 120)
LOAN_FLAGS = [row["label"] == "borrowed" for row in TRAINING_ROWS]


def write_wordlist(path, **columns):
    rows = [
        {"doculect": "Testish", "concept": index, "form": row["word"]}
        | {name: cells[index] for name, cells in columns.items()}
        for index, row in enumerate(TRAINING_ROWS)
    ]
    return write_csv(path, rows)


@pytest.fixture(scope="module")
def model():
    return rb.train("inheritance", TRAINING_ROWS)


@pytest.mark.parametrize(
    "columns",
    [
        {"loan": [is_loan or "" for is_loan in LOAN_FLAGS]},
        {"loan": ["spanish" if is_loan else "-" for is_loan in LOAN_FLAGS]},
        {"review": ["loan" if is_loan else "no loan" for is_loan in LOAN_FLAGS]},
        {"loan": [not is_loan for is_loan in LOAN_FLAGS], "review": LOAN_FLAGS},
    ],
)
def test_flags_donors_and_reviews_train_identical_models(tmp_path, model, columns):
    table = write_wordlist(tmp_path / "t.csv", **columns)
    assert rb.train("inheritance", table).version == model.version


def test_train_accepts_flag_table_without_concept_column(tmp_path, model):
    rows = [
        {"Language": "Testish", "Word": row["word"], "Loan": "yes" if is_loan else "no"}
        for row, is_loan in zip(TRAINING_ROWS, LOAN_FLAGS, strict=True)
    ]
    for table in (rows, write_csv(tmp_path / "t.csv", rows)):
        assert rb.train("inheritance", table).version == model.version


def test_train_skips_and_logs_uncertain_flags(tmp_path):
    table = write_wordlist(
        tmp_path / "t.csv", loan=["?", "maybe", *(is_loan or "" for is_loan in LOAN_FLAGS[2:])]
    )
    result = run_roboborrow("train inheritance", table, "-o", tmp_path / "m.npz")
    expected_version = rb.train("inheritance", TRAINING_ROWS[2:]).version
    assert rb.load_model(tmp_path / "m.npz").version == expected_version
    assert "'?' (1), 'maybe' (1)" in result.log
    assert "unmarked forms count as native" in result.log
    assert "of the loans, and is right about 100%" in result.stdout


def test_donor_in_flag_column_is_expert_judgement(tmp_path, model):
    table = write_wordlist(tmp_path / "t.csv", loan=["Nahuatl"] + [""] * (len(TRAINING_ROWS) - 1))
    rb.annotate(table, tmp_path / "a.csv", models=[model])
    first_row = read_csv(tmp_path / "a.csv")[0]
    assert [first_row[f"JUDGED_{suffix}"] for suffix in ("LOAN", "SOURCE", "BY")] == [
        "true",
        "Nahuatl",
        "expert",
    ]


def test_model_trained_on_segments_classifies_unsegmented_word(tmp_path):
    tokens = [" ".join(row["word"]) for row in TRAINING_ROWS]
    model = rb.train(
        "inheritance", write_wordlist(tmp_path / "t.csv", loan=LOAN_FLAGS, tokens=tokens)
    )
    assert rb.explain("Testish:cerveza", model=model).judgement.verdict == "borrowed"
    assert rb.explain("Testish:tsakumi", model=model).sentence.startswith(
        "It is no loan in Testish"
    )


def test_form_in_unseen_script_gets_note_with_reason(tmp_path, model):
    rows = [
        {"doculect": "Testish", "concept": "water", "form": form} for form in ("вода", "tsakumi")
    ]
    rb.annotate(write_csv(tmp_path / "t.csv", rows), tmp_path / "a.csv", models=[model])
    notes = [row["JUDGED_NOTE"] for row in read_csv(tmp_path / "a.csv")]
    assert notes == ["not judged: the model never saw the letters of вода", ""]
    with pytest.raises(rb.RoboborrowError, match="never saw the letters"):
        rb.annotate(write_csv(tmp_path / "u.csv", rows[:1]), tmp_path / "b.csv", models=[model])


def get_labels(path, task=INHERITANCE, **options):
    """Return the label that training gives each word."""
    table = load_labelled_data(task, path, **options).table
    return dict(table.get_records("word", task.schema.label_column))


def get_expert_loans(rows):
    return {
        form: row["JUDGED_SOURCE"]
        for form, row in rows.items()
        if (row["JUDGED_LOAN"], row["JUDGED_BY"]) == ("true", "expert")
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("source-language-latin.csv", {}),
        ("donor-column-says-inherited.csv", {"aceite": "Arabic"}),
        ("likelihood-and-donor", {"aceite": "Arabic", "jardín": "French"}),
        ("xenolog-clusters", {}),
    ],
)
def test_only_certain_loans_are_attributed_to_expert(tmp_path, name, expected):
    assert get_expert_loans(annotate_rows(CASES / "flags" / name, tmp_path)) == expected


def test_negative_flags_are_expert_judgements_unless_column_default(tmp_path):
    fragile = annotate_rows(CASES / "flags/only-no-flags.csv", tmp_path)["fragile"]
    assert (fragile["JUDGED_LOAN"], fragile["JUDGED_BY"]) == ("false", "expert")
    rows = [
        {"doculect": "fr", "concept": index, "form": "fragile", "loan": "false"}
        for index in range(50)
    ]
    fragile = annotate_rows(write_csv(tmp_path / "t.csv", rows), tmp_path)["fragile"]
    assert (fragile["JUDGED_LOAN"], fragile["JUDGED_BY"]) == ("true", "dictionary")


def test_sparse_negative_flags_keep_unflagged_words_in_training(tmp_path, model):
    flags = ["no", "no", *(is_loan or "" for is_loan in LOAN_FLAGS[2:])]
    table = write_wordlist(tmp_path / "t.csv", loan=flags)
    assert rb.train("inheritance", table).version == model.version


def test_predicted_donor_is_attributed_to_model(tmp_path):
    menjar = annotate_rows(CASES / "flags/expert-source.tsv", tmp_path)["menjar"]
    assert (menjar["JUDGED_BY"], menjar["JUDGED_SOURCE_BY"]) == ("expert", "model")


@pytest.mark.parametrize("name", ["donor-notes.tsv", "flag-l.tsv", "one-language.tsv"])
def test_flag_notations_yield_same_training_labels(name):
    labels = get_labels(CASES / "flags" / name, language="Swahili")
    assert list(labels.values()) == ["borrowed"] * 8 + ["inherited"] * 10


def test_donor_language_and_word_are_parsed_from_note(tmp_path):
    loans = get_expert_loans(annotate_rows(CASES / "flags/donor-notes.tsv", tmp_path))
    assert list(loans.values())[:3] == ["Arabic", "Arabic waqt", "Arabic samak"]


def test_wordlist_without_language_column_requires_language_option(tmp_path):
    path = CASES / "flags/one-language.tsv"
    assert "--language" in run_roboborrow("annotate", path, "-o", tmp_path / "a.csv").log
    kitabu = annotate_rows(path, tmp_path, language="Swahili")["kitabu"]
    assert (kitabu["DOCULECT"], kitabu["JUDGED_SOURCE"]) == ("Swahili", "Arabic")


def test_bracketed_values_are_loans_in_ids_style_dataset():
    forms = read_csv(CASES / "flags/ids-style/forms.csv")
    expected = {row["Form"]: "borrowed" if "[" in row["Value"] else "inherited" for row in forms}
    assert get_labels(CASES / "flags/ids-style") == expected


def test_wold_grades_take_precedence_over_boolean_flag():
    forms = read_csv(CASES / "flags/wold-style/forms.csv")
    labels_by_grade = {"1": "borrowed", "2": "", "3": "", "4": "inherited", "5": "inherited"}
    table = load_labelled_data(INHERITANCE, CASES / "flags/wold-style").table
    assert table.get_column("label") == [labels_by_grade[row["Borrowed"][0]] for row in forms]
    assert set(table.get_column("donor_language")) == {"", "Spanish"}


@pytest.mark.parametrize("flag", ["L?", "IA", "Arabic?", "not Arabic", "see notes", "0.75"])
def test_unparsable_flag_yields_empty_label(tmp_path, flag):
    flags = [flag, *(is_loan or "" for is_loan in LOAN_FLAGS[1:])]
    labels = get_labels(write_wordlist(tmp_path / "t.csv", loan=flags))
    assert list(labels.values())[:2] == ["", "inherited"]


def test_formula_in_donor_cell_is_escaped_in_judged_source(tmp_path):
    row = {"doculect": "es", "concept": "oil", "form": "aceite", "loan": "yes", "donor": "=SUM(A1)"}
    aceite = annotate_rows(write_csv(tmp_path / "t.csv", [row]), tmp_path)["aceite"]
    assert (aceite["DONOR"], aceite["JUDGED_SOURCE"]) == ("=SUM(A1)", "'=SUM(A1)")


@pytest.mark.parametrize(
    ("label", "native"),
    [("Bantu", None), ("Proto-Bantu", None), ("indigenous", None), ("old", "old")],
)
def test_native_origin_labels_map_to_inherited(label, native):
    rows = [
        {"language": "Swahili", "word": "maji", "origin": label},
        {"language": "Swahili", "word": "kitabu", "origin": "Arabic"},
    ]
    assert get_labels(rows, ORIGIN, native=native) == {"maji": "inherited", "kitabu": "Arabic"}
    if native:
        with pytest.raises(rb.RoboborrowError, match="--native"):
            get_labels(rows, ORIGIN)


@pytest.mark.parametrize(
    ("column", "cell", "is_loan"),
    [
        *(("donor", cell, True) for cell in ("Norse", "arb", "Coastal Arabic")),
        *(("donor", cell, False) for cell in ("TODO", "PIE", "Popular Latin", "Old Castilian")),
        *(
            ("loan", cell, False)
            for cell in ("Same", "Portuguese too", "French calque", "from memory")
        ),
        ("value", "noche, [anochecer]", False),
    ],
)
def test_only_donor_language_names_mark_expert_loan(tmp_path, column, cell, is_loan):
    rows = [{"doculect": "Spanish", "concept": "night", "form": "noche", column: cell}]
    rows.append(rows[0] | {"form": "agua", column: ""})
    loans = get_expert_loans(annotate_rows(write_csv(tmp_path / "t.csv", rows), tmp_path))
    assert ("noche" in loans) == is_loan
