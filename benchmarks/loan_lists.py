"""Wordlists with loan labels from etymology-db, for thirty languages that WOLD lacks."""

import collections
import csv
import gzip
import random
import zlib

from benchmark_data import SHARED_DIRECTORY, Row, read_external_set

from lexibank_roboborrow.text.profile import Profile

LANGUAGE_COUNT = 30
FOLD_COUNT = 5
MAX_WORD_LENGTH = 25
#: The minimum numbers of labelled words that a language needs, before sampling.
MIN_WORD_COUNT = 900
MIN_LOAN_COUNT = 150
MIN_NATIVE_COUNT = 500
#: The sample's size, and the range of its ratio of loans to native words, resemble WOLD's.
MAX_NATIVE_COUNT = 1100
LOAN_RATIO_RANGE = (0.08, 0.45)
#: The prefixes of the relations in etymology-db that determine a label.
RELATION_PREFIXES = ("borrowed", "inherited", "has_", "compound")
#: The languages that remain are living ones that the lexicon does not cover.
EXCLUDED_NAME_PREFIXES = (
    "Proto",
    "Old ",
    "Middle ",
    "Chinese",
    "Mandarin",
    "Translingual",
    "Esperanto",
    "Ido",
)

#: By word, whether it is a loan.
type LoanFlags = dict[str, bool]


def build_loan_lists(profile: Profile) -> list[Row]:
    """Return labelled rows, with folds, for the eligible languages with the fewest words."""
    wold_languages = {row["language"] for row in read_external_set("wold-41")}
    flags_by_language = _read_loan_flags()
    languages = [
        language
        for language in sorted(flags_by_language, key=lambda name: len(flags_by_language[name]))
        if language not in wold_languages
        and not language.startswith(EXCLUDED_NAME_PREFIXES)
        and not profile.get_language(language).alphabet
        and _has_enough_words(flags_by_language[language])
    ]
    rng = random.Random(0)
    rows = []
    for language in languages[:LANGUAGE_COUNT]:
        rows += _sample_rows(language, flags_by_language[language], rng)
    return rows


def _read_loan_flags() -> dict[str, LoanFlags]:
    """Return, by language name, the flags of the words whose relations all agree."""
    flag_sets: dict[str, dict[str, set[bool]]] = collections.defaultdict(dict)
    path = SHARED_DIRECTORY / "corpus/etymology-db.tsv.gz"
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        for row in csv.DictReader(stream, delimiter="\t", restval=""):
            word = row["term"]
            relation = row["reltype"]
            is_plain_word = word == word.lower().strip("-*") and 0 < len(word) <= MAX_WORD_LENGTH
            if is_plain_word and relation.startswith(RELATION_PREFIXES):
                flag_sets[row["lang"]].setdefault(word, set()).add(relation == "borrowed_from")
    return {
        language: {word: any(flags) for word, flags in sorted(words.items()) if len(flags) == 1}
        for language, words in flag_sets.items()
    }


def _has_enough_words(flags: LoanFlags) -> bool:
    loan_count = sum(flags.values())
    return (
        len(flags) >= MIN_WORD_COUNT
        and loan_count >= MIN_LOAN_COUNT
        and len(flags) - loan_count >= MIN_NATIVE_COUNT
    )


def _sample_rows(language: str, flags: LoanFlags, rng: random.Random) -> list[Row]:
    """Return the rows of a sample of the loans, and then of a sample of the native words."""
    native_words = [word for word, is_loan in flags.items() if not is_loan]
    native_words = rng.sample(native_words, min(len(native_words), MAX_NATIVE_COUNT))
    max_loan_count = int(len(native_words) * rng.uniform(*LOAN_RATIO_RANGE))
    loans = [word for word, is_loan in flags.items() if is_loan]
    loans = rng.sample(loans, min(len(loans), max_loan_count))

    rows: list[Row] = []
    for label, words in (("borrowed", loans), ("inherited", native_words)):
        for word in words:
            fold = zlib.crc32(word.encode()) % FOLD_COUNT
            rows.append({"language": language, "word": word, "label": label, "fold": fold})
    return rows
