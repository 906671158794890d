"""The papers' string n-grams: of a word, and around the mismatches of an alignment."""

from collections.abc import Sequence

from ...features.packed_sequences import BOUNDARY
from ...text.alignment import Alignment
from ...text.normalization import extract_ngrams


def extract_padded_ngrams(
    tokens: Sequence[str], max_length: int = 3, separator: str = ""
) -> list[str]:
    """Return the n-grams of `tokens` up to `max_length`, with `BOUNDARY` added at both ends."""
    padded_tokens = [BOUNDARY, *tokens, BOUNDARY]
    return [separator.join(ngram) for ngram in extract_ngrams(padded_tokens, 1, max_length)]


def extract_mismatch_ngrams(
    alignment: Alignment, max_length: int, separator: str = ""
) -> list[str]:
    """Return every span of up to `max_length` columns in which the rows differ, as in `em>im`."""
    upper_spans, lower_spans = (
        extract_ngrams([BOUNDARY, *row, BOUNDARY], 1, max_length) for row in alignment
    )
    return [
        f"{separator.join(upper_span)}>{separator.join(lower_span)}"
        for upper_span, lower_span in zip(upper_spans, lower_spans, strict=True)
        if upper_span != lower_span
    ]
