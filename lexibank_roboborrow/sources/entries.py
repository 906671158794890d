"""A Wiktionary entry, in the representation that both dump formats are parsed into."""

from collections.abc import Sequence
from typing import NamedTuple

#: The name of the source in raw/ that a Wiktionary dump of either format replaces.
WIKTIONARY_REFERENCE = "wiktionary"

#: A language name or Wiktionary code, and a word as the entry cites it.
type Term = tuple[str, str]


class ChainStep(NamedTuple):
    """One step of an etymology chain, such as "borrowed from Latin schola"."""

    relation: str
    #: A language name or a Wiktionary code.
    language: str
    word: str
    is_doubtful: bool = False

    @property
    def term(self) -> Term:
        return self.language, self.word

    @property
    def claim(self) -> tuple[str, str, str]:
        """The key for comparing steps regardless of `is_doubtful`."""
        return self.relation, self.language, self.word


class WiktionaryEntry(NamedTuple):
    """One etymology section, or several consecutive ones if the dump merges homographs."""

    language: str
    word: str
    #: The etymology chain, from the most recent step to the oldest.
    steps: Sequence[ChainStep]
    #: The words and affixes of `language` from which the word was formed.
    parts: Sequence[str] = ()
    #: The other words that the entry cites.
    mentions: Sequence[Term] = ()
    homograph: str = ""
    gloss: str = ""
