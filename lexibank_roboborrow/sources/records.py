"""The record types that dictionary readers produce and that raw/ stores."""

from typing import NamedTuple

from ..errors import RoboborrowError
from ..io.tables import normalize_column_name
from ..text.normalization import MAX_LETTERS
from ..text.profile import Profile

INHERITED = "inherited"
BORROWED = "borrowed"
#: The subtypes of borrowing, which are stored as the dictionary states them.
LOAN_RELATIONS = (BORROWED, "learned", "semi-learned", "adapted", "unadapted", "orthographic")
#: The dictionary names a source, but not whether the word was inherited or borrowed from it.
DERIVED = "derived"
#: Formed within the language. `source_word` lists the parts.
FORMED = "formed"
#: Separates the parts of a formation or of a compound etymon.
PART_SEPARATOR = " + "
#: The value of `Etymology.doubt` for a doubtful etymology.
DOUBT_FLAG = "true"

_RELATIONS_BY_ALIAS = {
    **{
        normalize_column_name(relation + suffix): relation
        for relation in LOAN_RELATIONS
        for suffix in ("", "loan", "borrowing")
    },
    **dict.fromkeys(["loan", "loanword", "borrowing", "bor"], BORROWED),
    **dict.fromkeys([INHERITED, "inheritance", "inh", "native"], INHERITED),
    DERIVED: DERIVED,
    FORMED: FORMED,
}


class Etymology(NamedTuple):
    """A dictionary's statement that a word comes from another word."""

    language: str
    word: str
    source_language: str
    #: Empty if only the donor language of a loan is known.
    source_word: str
    relation: str
    #: The stage of the source language, such as Late Latin or Old French.
    source_stage: str = ""
    #: For a reconstructed etymon, the attested word that the entry traces it to.
    attested: str = ""
    #: The entry's number among words of the same spelling.
    homograph: str = ""
    gloss: str = ""
    #: The dictionary's key in the bibliography.
    reference: str = ""
    #: `DOUBT_FLAG` if the dictionary marks the etymology as uncertain, else empty.
    doubt: str = ""
    #: For a loan from another language, the ancestor's word that the entry traces it to.
    remote_etymon: str = ""


class Formation(NamedTuple):
    """A word that was formed from words and affixes of the same language."""

    language: str
    word: str
    #: Joined by `PART_SEPARATOR`. An affix includes its hyphen.
    parts: str

    @property
    def bases(self) -> list[str]:
        """The parts that are neither affixes nor the word itself."""
        parts = self.parts.split(PART_SEPARATOR)
        return [part for part in parts if part != self.word and not is_affix(part)]

    def to_etymology(self) -> Etymology:
        """Return the equivalent etymology, with the relation `FORMED`."""
        return Etymology(self.language, self.word, self.language, self.parts, FORMED)


class Witness(NamedTuple):
    """A citation of `word`: the entry of `witness_word` names it as its direct source."""

    language: str
    word: str
    witness_language: str
    witness_word: str


class DonorWord(NamedTuple):
    """A candidate source word, attested by entries other than those of the studied languages."""

    language: str
    word: str
    #: According to the word's entry: its source language, `INHERITED` or `FORMED`.
    origin: str = ""
    #: The number of entries that have the word as their headword or cite it.
    entries: str = "1"
    gloss: str = ""


class Lemma(NamedTuple):
    """A word of an ancestor language, as listed by a dictionary of that language."""

    language: str
    lemma: str
    #: The form that the daughter languages continue, such as an accusative or an infinitive.
    oblique: str
    #: Other citation forms, separated by spaces.
    forms: str
    part_of_speech: str
    #: The frequency class, a letter. A is the most frequent.
    frequency: str
    gloss: str


class Attestation(NamedTuple):
    """The date of a word's first quotation in a historical dictionary."""

    language: str
    word: str
    #: Empty if the dictionary has no quotation.
    century: str


#: The file in raw/NAME that stores each record type.
FILE_NAMES: dict[type[NamedTuple], str] = {
    Etymology: "etymologies.csv",
    Formation: "formations.csv",
    Witness: "witnesses.csv",
    DonorWord: "donor_words.csv",
    Lemma: "lemmas.csv",
    Attestation: "attestations.csv",
}


def parse_relation(name: str) -> str:
    """Return the relation for `name`, a table cell such as `inh` or `learned loan`."""
    relation = _RELATIONS_BY_ALIAS.get(name) or _RELATIONS_BY_ALIAS.get(normalize_column_name(name))
    if relation:
        return relation
    choices = ", ".join([INHERITED, *LOAN_RELATIONS, DERIVED, FORMED])
    raise RoboborrowError(f"{name!r} is not one of {choices}.")


def is_affix(word: str) -> bool:
    """Return whether `word` starts with a hyphen, or its first form ends with one."""
    stripped_word = word.strip("* ")
    return stripped_word.startswith("-") or stripped_word.split(",")[0].endswith("-")


def get_word_exclusion_reason(profile: Profile, language_id: str, word: str) -> str:
    """Return the reason for excluding `word` from the dataset, or "" if it is valid."""
    stripped_word = word.strip("* ")
    if stripped_word in ("", "-"):
        return "no word given"
    if all(map(is_affix, stripped_word.split(PART_SEPARATOR))):
        return "affix"
    if stripped_word[0].isupper() and profile.get_language(language_id).alphabet:
        return "proper name"
    spelling = profile.normalize_word(language_id, word)
    if len(spelling) > MAX_LETTERS or not profile.is_valid_spelling(language_id, spelling):
        return "not in the language's spelling"
    return ""


def is_valid_word(profile: Profile, language_id: str, word: str) -> bool:
    """Return whether `word` has no exclusion reason."""
    return not get_word_exclusion_reason(profile, language_id, word)
