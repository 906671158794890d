"""Word frequencies in running text, from wordfreq's lists.

wordfreq groups words into bands by frequency. A band's index is its distance below a frequency of
1 in centibels, which are hundredths of a power of ten.
"""

import dataclasses
import functools
import re
from collections.abc import Iterator

import numpy as np
lazy import wordfreq

from .phonetic_index import PhoneticIndex, PhoneticKeys
from .prefix_index import PrefixIndex, sort_prefix_keys

#: wordfreq's languages whose scripts write vowels as combining signs, which `str.isalpha` rejects.
_VOWEL_SIGN_LANGUAGES = ("bn", "hi", "ta")
_INDIC_WORD_PATTERN = re.compile("[\u0900-\u0963\u0980-\u09e3\u0b80-\u0bd7]+")
#: Appended to a language code, it names the list that omits the words with vowel signs.
_NO_VOWEL_SIGNS_SUFFIX = " without vowel signs"
_BANDS_PER_POWER_OF_TEN = 100
_LOG10_MILLION = 6


@dataclasses.dataclass
class CommonWords:
    """The words that occur at least once per million tokens, by descending frequency."""

    words: list[str]
    #: Occurrences per million tokens, with shape (n_words,).
    frequencies_per_million: np.ndarray

    @functools.cached_property
    def prefix_index(self) -> PrefixIndex:
        """An index of the words, weighted by their occurrences per million tokens."""
        sorted_keys, word_indices = sort_prefix_keys(self.words)
        return PrefixIndex(sorted_keys, self.frequencies_per_million[word_indices])

    @functools.cached_property
    def phonetic_index(self) -> PhoneticIndex:
        """An index whose results are indices into `words`."""
        return PhoneticIndex(PhoneticKeys.from_words(self.words))


def select_frequency_list(language_code: str, keeps_vowel_signs: bool) -> str:
    """Return the name of a language's list, which other functions take as `list_name`.

    Models of formats 1 and 2 were trained on lists that lack all words with vowel signs.
    """
    if keeps_vowel_signs or language_code not in _VOWEL_SIGN_LANGUAGES:
        return language_code
    return language_code + _NO_VOWEL_SIGNS_SUFFIX


def has_frequency_list(language_code: str) -> bool:
    """Return whether wordfreq has a list for `language_code`."""
    return language_code in _find_list_paths("small")


def iter_words_by_frequency(list_name: str) -> Iterator[tuple[str, int]]:
    """Yield each word of the largest available list with its band index, most frequent first."""
    for band_index, band in enumerate(_iter_frequency_bands(list_name, list_size="best")):
        for word in band:
            yield word, band_index


@functools.cache
def load_common_words(list_name: str) -> CommonWords:
    """Return the common words of a list; none if wordfreq lacks the language."""
    bands = list(_iter_frequency_bands(list_name, list_size="small"))
    band_rates = [
        10 ** (_LOG10_MILLION - band_index / _BANDS_PER_POWER_OF_TEN)
        for band_index in range(len(bands))
    ]
    return CommonWords(
        [word for band in bands for word in band],
        np.repeat(band_rates, [len(band) for band in bands]),
    )


def load_frequency_index(list_name: str) -> PrefixIndex:
    """Return an index of a list's common words, weighted by occurrences per million tokens."""
    return load_common_words(list_name).prefix_index


@functools.cache
def _find_list_paths(list_size: str) -> dict[str, str]:
    """Return, by language code, the path of wordfreq's list of size `small` or `best`."""
    paths: dict[str, str] = wordfreq.available_languages(list_size)
    return paths


def _iter_frequency_bands(list_name: str, list_size: str) -> Iterator[list[str]]:
    """Yield the alphabetic words of each band; nothing if wordfreq lacks the language."""
    path = _find_list_paths(list_size).get(list_name.removesuffix(_NO_VOWEL_SIGNS_SUFFIX))
    if not path:
        return
    is_word = _is_indic_word if list_name in _VOWEL_SIGN_LANGUAGES else str.isalpha
    for band in wordfreq.read_cBpack(path):
        yield list(filter(is_word, band))


def _is_indic_word(word: str) -> bool:
    return word.isalpha() or bool(_INDIC_WORD_PATTERN.fullmatch(word))
