"""The provenance of a trained model, and the base class of all trained models."""

import collections
import dataclasses
import functools
import hashlib
from typing import TYPE_CHECKING, Self

from ..text.normalization import detect_script
from ..text.profile import Profile
from ..version import __version__

#: No wordlist has every character of a script such as Chinese or Hangul. A non-Latin script with
#: this many distinct characters in the training words is therefore supported as a whole.
MIN_SCRIPT_CHARACTER_COUNT = 20
#: The number of hexadecimal digits of the checksum in a model's version.
VERSION_CHECKSUM_LENGTH = 8


@dataclasses.dataclass
class Provenance:
    """The method, data and software with which a model was trained."""

    method: str
    seed: int
    #: The release of roboborrow that trained the model.
    release: str
    #: The number of training rows.
    rows: int
    #: SHA-256 of all that determines the predictions: the rows, method, seed, profile and lexicon.
    checksum: str
    #: The version of eSpeak NG, if the model reads phonemes.
    espeak: str

    @classmethod
    def from_inputs(
        cls, method: str, seed: int, row_count: int, espeak_version: str, *inputs: object
    ) -> Self:
        """Return a provenance whose checksum covers `inputs`: bytes as is, others by `repr`."""
        digest = hashlib.sha256(repr((method, seed, espeak_version)).encode())
        for value in inputs:
            digest.update(value if isinstance(value, bytes) else repr(value).encode())
        return cls(
            method=method,
            seed=seed,
            release=__version__,
            rows=row_count,
            checksum=digest.hexdigest(),
            espeak=espeak_version,
        )

    def extend_checksum(self, *inputs: object) -> Self:
        """Return a provenance for the same model whose checksum also covers `inputs`."""
        return self.from_inputs(
            self.method, self.seed, self.rows, self.espeak, self.checksum, *inputs
        )

    @property
    def version(self) -> str:
        """The release and the start of the checksum, joined by `+`."""
        return f"{self.release}+{self.checksum[:VERSION_CHECKSUM_LENGTH]}"


class TrainedModel:
    """The base class of models, which have a provenance, a profile and supported languages."""

    provenance: Provenance
    #: By supported language, the letters that occur in its training words.
    letters: dict[str, str]

    if TYPE_CHECKING:
        # A subclass defines it as a field or a property. At run time, this would block a field.
        @property
        def profile(self) -> Profile: ...

    @property
    def version(self) -> str:
        return self.provenance.version

    @property
    def language_names(self) -> str:
        """The names of the supported languages, sorted and comma-separated."""
        return ", ".join(sorted(map(self.profile.get_name, self.letters)))

    def get_rejection_reason(self, language_id: str, word: str) -> str:
        """Return why the model cannot classify `word`, for the `note` column, or "" if it can.

        The model must support the language and, unless the profile defines the language's
        alphabet, more than half of the word's letters.
        """
        language = self.profile.get_language(language_id)
        if language_id not in self.letters:
            return f"the model does not know {language.name}, only {self.language_names}"
        if language.alphabet:
            return ""
        training_letters = self.letters[language_id]
        supported_count = sum(_is_supported_letter(letter, training_letters) for letter in word)
        if 2 * supported_count > len(word):
            return ""
        return f"the model never saw the letters of {word}"


def _is_supported_letter(letter: str, training_letters: str) -> bool:
    if letter in training_letters:
        return True
    script = detect_script(letter)
    if script == "LATIN":
        return False
    return _count_letters_by_script(training_letters)[script] >= MIN_SCRIPT_CHARACTER_COUNT


@functools.cache
def _count_letters_by_script(letters: str) -> collections.Counter[str]:
    return collections.Counter(map(detect_script, letters))
