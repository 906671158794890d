"""The specifications of the columns that `annotate` adds to a wordlist."""

from ..predictions.columns import PROBABILITY, define_column
from ..tasks.registry import DIRECTION, INHERITANCE
from ..wordlists.computed import (
    CHECKSUM_COLUMN,
    COMPUTED_SET,
    JUDGED_BY,
    JUDGED_LOAN,
    JUDGED_SOURCE,
    METHOD_COLUMN,
    PREDICTED_SOURCE,
    SPLIT_SET,
)
from ..wordlists.review import REVIEW, REVIEW_NOTE, REVIEW_SOURCE

WIKTIONARY_LICENSE = "https://creativecommons.org/licenses/by-sa/4.0/"
#: The attribution of each column that may quote the dictionary.
_WIKTIONARY_CREDIT = {
    "dc:source": "English Wiktionary, by its editors",
    "dc:license": WIKTIONARY_LICENSE,
}

# Columns of the prediction tables.
ETYMON_ORIGIN = "Etymon_Origin"
DICTIONARY_COLUMN = "Dictionary"
# A flat table has no prediction tables, so it holds the etymon in these columns. They have a
# prefix because the wordlist may have its own column ETYMON.
JUDGED_ETYMON = "Judged_Etymon"
JUDGED_ETYMON_ORIGIN = "Judged_Etymon_Origin"

VERDICT_SPECS = [
    define_column("Origin_Verdict", "The model's alone: inherited, borrowed, formed or uncertain."),
    define_column(
        "Predicted_Origin", "The model's likeliest origin: inherited, formed, or a donor."
    ),
    define_column("P_Loan", "The model's probability that the form is a loan.", PROBABILITY),
    define_column(
        "Dictionary_Etymology", "What the dictionary says of the word. It is no prediction."
    )
    | _WIKTIONARY_CREDIT,
    define_column(JUDGED_LOAN, "The answer to act on. Empty where nothing decides it.", "boolean"),
    define_column(JUDGED_SOURCE, "For a loan, the donor and its word, as far as they are known.")
    | _WIKTIONARY_CREDIT,
    define_column(JUDGED_BY, "What decided it: review, expert, dictionary or model."),
    define_column("Judged_Source_By", "What named the donor: review, expert, dictionary or model."),
    define_column("Judged_Note", "Why the form is worth a linguist's look; empty for most."),
]
REVIEW_SPECS = [
    define_column(
        REVIEW, "The linguist's decision: loan, no loan or unsure. It overrules all else."
    ),
    define_column(REVIEW_SOURCE, "The linguist's donor and, optionally, its word."),
    define_column(
        REVIEW_NOTE, "The linguist's free text, and any that was typed over a computed cell."
    ),
]
SPLIT_SET_SPECS = [
    define_column(
        SPLIT_SET, "The cognate sets, with each loan in a new one. Edits are kept.", "integer"
    ),
    define_column(
        COMPUTED_SET, "Split_Cogid as computed, or 0. A difference is an edit.", "integer"
    ),
]
CHECKSUM_SPEC = define_column(
    CHECKSUM_COLUMN, "Checksums of the computed cells, by which text typed there is kept."
)
#: For a loan that the model or the dictionary detected: in a BorrowingTable, or in the form's row.
LOAN_SPECS = [
    define_column(PREDICTED_SOURCE, "The language and word that the form was borrowed from.")
    | _WIKTIONARY_CREDIT,
    define_column(
        "Predicted_Score", "The model's probability that the form is a loan.", PROBABILITY
    ),
    define_column("Predicted_Alignment", "LingPy's alignment of the two spellings."),
    define_column(
        METHOD_COLUMN, "roboborrow, and its model or `dictionary`. Empty in others' rows."
    ),
]
#: By task name, the further columns of the prediction table in a user's wordlist.
EXTRA_PREDICTION_SPECS = {
    INHERITANCE.name: [
        define_column(
            ETYMON_ORIGIN, "Whether the etymon is the wordlist's, the lexicon's or the model's."
        ),
        define_column(
            DICTIONARY_COLUMN, "What the dictionary says of the word. It is no prediction."
        )
        | _WIKTIONARY_CREDIT,
    ],
    DIRECTION.name: [
        define_column(DICTIONARY_COLUMN, "What the dictionary says of the two words.")
        | _WIKTIONARY_CREDIT
    ],
}
