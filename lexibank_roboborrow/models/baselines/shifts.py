"""The consonant shifts of Cristea et al. (2021, Table 2), defined by etc/consonants.csv."""

from typing import NamedTuple

from ...text.alignment import GAP, Alignment, remove_gaps
from ...text.profile import Profile

LENGTH_MARK = "ː"

#: Pairs of a consonant and its weakened outcome, which is `GAP` for a deletion.
type Lenitions = frozenset[tuple[str, str]]


class _ConsonantToken(NamedTuple):
    token: str
    articulation_place: str
    #: The position on the lenition scale, on which weaker consonants are higher.
    lenition_step: int


def list_lenitions(profile: Profile, phonemic: bool) -> Lenitions:
    """Return the possible lenitions, between phonemes if `phonemic` and otherwise between letters.

    A consonant may weaken at its place of articulation, palatalise, assibilate if it is velar, or
    be deleted.
    """
    consonants = []
    for row in profile.get_rows("consonants"):
        tokens = [row["Sound"]] if phonemic else row["Letters"].split()
        consonants += [_ConsonantToken(token, row["Place"], int(row["Step"])) for token in tokens]
    deletions = {(consonant.token, GAP) for consonant in consonants}
    substitutions = {
        (source.token, outcome.token)
        for source in consonants
        for outcome in consonants
        if _is_lenition(source, outcome)
    }
    return frozenset(deletions | substitutions)


def _is_lenition(source: _ConsonantToken, outcome: _ConsonantToken) -> bool:
    if outcome.lenition_step <= source.lenition_step:
        return False
    if source.articulation_place == "velar" and outcome.articulation_place == "dental":
        return True
    return outcome.articulation_place in (source.articulation_place, "palatal")


def find_consonant_shifts(alignment: Alignment, lenitions: Lenitions) -> list[str]:
    """Return the sorted `lenitions` from the etymon, in the lower row, to the word, as in `t>d`.

    Degemination is included, as in `cc>c`.
    """
    word_row, etymon_row = alignment
    shifts = {
        f"{source}>{outcome}"
        for source, outcome in zip(etymon_row, word_row, strict=True)
        if (source.rstrip(LENGTH_MARK), outcome.rstrip(LENGTH_MARK)) in lenitions
    }
    etymon_geminates = _find_geminates(remove_gaps(etymon_row))
    word_geminates = _find_geminates(remove_gaps(word_row))
    for token in etymon_geminates - word_geminates:
        is_consonant = (token, GAP) in lenitions
        if is_consonant:
            shifts.add(f"{token}{token}>{token}")
    return sorted(shifts)


def _find_geminates(tokens: list[str]) -> set[str]:
    """Return the tokens that are doubled or long, without their length marks."""
    return {
        token.rstrip(LENGTH_MARK)
        for token, next_token in zip(tokens, [*tokens[1:], ""], strict=False)
        if token == next_token or token.endswith(LENGTH_MARK)
    }
