"""Phonemic transcription with eSpeak NG, converted to BIPA segments."""

import functools
import logging
import re
import threading
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

lazy import espeakng_loader
lazy from phonemizer.backend import EspeakBackend
lazy from phonemizer.backend.espeak.wrapper import EspeakWrapper
lazy from phonemizer.separator import Separator

from ..errors import RoboborrowError
from .profile import Profile
from .profile_tables import ProfileRow

#: The flag, such as `(en)`, with which eSpeak marks a switch to another language's rules.
_LANGUAGE_SWITCH_FLAG = re.compile(r"\([a-z-]+\)")
#: A logger outside the logging hierarchy, which discards phonemizer's warnings.
_ESPEAK_LOGGER = logging.Logger("espeak", logging.ERROR)
#: eSpeak is not thread-safe.
_ESPEAK_LOCK = threading.Lock()


class Transcription(NamedTuple):
    """The phonemes of one word."""

    segments: list[str]
    #: eSpeak classified the word as foreign, and applied another language's rules.
    is_foreign: bool = False


@functools.cache
def _configure_espeak() -> None:
    """Select the eSpeak NG build of espeakng-loader, on whose output the models were trained."""
    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())


@functools.cache
def _load_backend(voice: str) -> EspeakBackend:
    _configure_espeak()
    try:
        return EspeakBackend(voice, language_switch="keep-flags", logger=_ESPEAK_LOGGER)
    except RuntimeError as error:
        raise RoboborrowError(f"eSpeak NG cannot use the voice {voice}: {error}") from error


@functools.cache
def get_espeak_version() -> str:
    """Return the version of eSpeak NG, such as `1.52.0`."""
    _configure_espeak()
    return ".".join(map(str, EspeakWrapper().version))


def transcribe_words(
    profile: Profile, language_id: str, words: Sequence[str]
) -> list[Transcription]:
    """Return a transcription of each normalised word; empty ones if the language has no voice."""
    voice = profile.get_language(language_id).voice
    if not voice or not words:
        return [Transcription([]) for _ in words]
    lines = _phonemize_as_native(voice, words, profile.get_rules("respellings", language_id))
    text = unicodedata.normalize("NFD", "\n".join(lines))
    for rule in profile.get_rows("phonemes", language_id):
        text = _apply_phoneme_rule(text, rule)
    return [_parse_transcription(line) for line in text.split("\n")]


def _phonemize_words(voice: str, words: Sequence[str]) -> list[str]:
    """Return eSpeak's output for each of `words`, as phones separated by spaces."""
    separator = Separator(phone=" ", word=" + ")
    with _ESPEAK_LOCK:
        lines: list[str] = _load_backend(voice).phonemize(list(words), separator, strip=True)
    return lines


def _phonemize_as_native(
    voice: str, words: Sequence[str], respelling_rules: Sequence[tuple[re.Pattern[str], str]]
) -> list[str]:
    """Phonemize `words`. One that eSpeak reads as foreign is respelt until it reads as native."""
    lines = _phonemize_words(voice, words)
    spellings = list(words)
    for pattern, replacement in respelling_rules:
        indices = [
            index
            for index, line in enumerate(lines)
            if "(" in line and pattern.search(spellings[index])
        ]
        for index in indices:
            spellings[index] = pattern.sub(replacement, spellings[index])
        new_lines = _phonemize_words(voice, [spellings[index] for index in indices])
        for index, line in zip(indices, new_lines, strict=True):
            lines[index] = line
    return lines


def _apply_phoneme_rule(text: str, rule: ProfileRow) -> str:
    """Replace the `Phone` of `rule` by its `BIPA`, between the contexts `Before` and `After`."""
    phone, bipa, before, after = (
        unicodedata.normalize("NFD", rule[column])
        for column in ("Phone", "BIPA", "Before", "After")
    )
    if not before and not after:
        return text.replace(phone, bipa)
    pattern = f"(?P<before>(?:{before}) ?){re.escape(phone)}(?= ?(?:{after}))"
    return re.sub(pattern, lambda match: match["before"] + bipa, text, flags=re.MULTILINE)


def _parse_transcription(line: str) -> Transcription:
    if "(" in line:
        return Transcription(_LANGUAGE_SWITCH_FLAG.sub(" ", line).split(), is_foreign=True)
    return Transcription(line.split())
