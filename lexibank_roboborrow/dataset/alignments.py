"""Multiple alignment of the forms of each etymon family."""

import functools
from collections.abc import Iterator, Sequence

# Imported eagerly, so that forked workers share LingPy and do not each import it.
from ..quiet_lingpy import lingpy
from ..text.alignment import GAP
from ..text.normalization import remove_separators, romanize_text
from ..workers import map_parallel

#: The number of families that a worker aligns in one job.
BATCH_SIZE = 1500
#: Replaces a token that has neither a sound class nor a romanisation.
FALLBACK_TOKEN = "h"

type Tokens = list[str]


def split_letters(spelling: str) -> Tokens:
    """Return the tokens to align for a form that has no segments."""
    return list(remove_separators(spelling))


def align_families(families: Sequence[Sequence[Tokens]]) -> Iterator[list[Tokens]]:
    """Yield one alignment per family, with one row of tokens and gaps per word, in input order."""
    batch_starts = range(0, len(families), BATCH_SIZE)
    for batch in map_parallel(functools.partial(_align_batch, families), batch_starts, "Aligning"):
        yield from batch


def _align_batch(families: Sequence[Sequence[Tokens]], start: int) -> list[list[Tokens]]:
    return [_align_family(words) for words in families[start : start + BATCH_SIZE]]


def _align_family(words: Sequence[Tokens]) -> list[Tokens]:
    if all(word == words[0] for word in words):
        return list(words)
    aligner = lingpy.Multiple([list(map(_replace_unknown_token, word)) for word in words])
    aligner.prog_align()
    alignment = []
    for word, aligned_row in zip(words, aligner.alm_matrix, strict=True):
        original_tokens = iter(word)
        alignment.append([GAP if token == GAP else next(original_tokens) for token in aligned_row])
    return alignment


def _replace_unknown_token(token: str) -> str:
    """Return `token` or, if LingPy has no sound class for it, its first romanised letter."""
    sound_classes = lingpy.rc("sca").converter
    if token in sound_classes or token[0] in sound_classes:
        return token
    return romanize_text(token)[:1].strip("-.") or FALLBACK_TOKEN
