"""Segmentation of an etymon into the units to which sound laws apply, with their environments.

An etymon is first split into runs. Even indices hold consonant clusters, which may be empty, and
odd indices hold vowels or diphthongs. The first run and the last run are clusters.
"""

import bisect
import functools
import itertools
import unicodedata
from typing import NamedTuple

from ..text.normalization import is_vowel, romanize_text, strip_accents
from ..text.profile import Language

# The environments of a cluster.
INITIAL = "initial"
MEDIAL = "between vowels"
FINAL = "final"
# The environments of a vowel.
STRESSED = "stressed"
UNSTRESSED = "unstressed"
#: The environment of every vowel if the ancestor has no stress rule.
ANYWHERE = "anywhere"
#: The environment of an inflectional ending.
ENDING = "ending"

_DIPHTHONGS = {"ae", "oe", "au", "ai", "oi", "ou"}
_STOPS = "pbtdcgk"
_LIQUIDS = "lr"
_NASALS = ("m", "n")
#: Letters that stand for two consonants.
_DOUBLE_CONSONANTS = ("x", "z")
_FIRST_VOWEL_INDEX = 1
#: A syllable adds a vowel and a cluster to the runs.
_RUNS_PER_SYLLABLE = 2


class Unit(NamedTuple):
    """A vowel, a consonant cluster, or the inflectional ending with a leading hyphen."""

    text: str
    #: One of the environments that this module defines.
    environment: str
    #: A narrower context that may matter in the environment, such as `before a nasal`.
    condition: str = ""
    #: The number of syllables after the stressed one; negative before it. A cluster has the
    #: distance of the next vowel.
    stress_distance: int = 0


@functools.cache
def is_vowel_letter(letter: str) -> bool:
    """Return whether `letter`, which may be in any script, represents a vowel."""
    if is_vowel(letter):
        return True
    return not strip_accents(letter).isascii() and is_vowel(romanize_text(letter))


@functools.lru_cache(maxsize=100_000)
def split_into_units(form: str, ancestor: Language) -> tuple[Unit, ...]:
    """Return the units of `form`, a word of `ancestor` with its long vowels marked.

    A vowel that is prone to syncope joins the clusters around it: `oculum` gives `o`, `cul` and
    `-um`.
    """
    ending = _find_ending(form, ancestor)
    runs = _split_into_runs(form, detect_glides=bool(ancestor.stress))
    stress_index = _find_stress_index(runs) if ancestor.stress else None
    stem_runs = _truncate_runs(runs, letter_count=len(form) - len(ending))
    run_after_stem = _get_run(runs, len(stem_runs))
    if stress_index is not None:
        stem_runs = _merge_syncope_runs(stem_runs, stress_index)

    units = []
    for run_index, text in enumerate(stem_runs):
        if not text:
            continue
        ends_stem = run_index == len(stem_runs) - 1
        next_run = run_after_stem if ends_stem else _get_run(runs, run_index + 1)
        if _is_vowel_index(run_index):
            environment = _get_vowel_environment(run_index, stress_index)
            is_last_vowel = run_index + _RUNS_PER_SYLLABLE == len(runs)
            condition = _get_vowel_condition(next_run, is_last_vowel=is_last_vowel)
        else:
            environment = _get_cluster_environment(run_index, next_run)
            next_ending = ending if ends_stem and environment != INITIAL else ""
            condition = _get_cluster_condition(next_run, next_ending)
        stress_distance = _compute_stress_distance(run_index, stress_index)
        units.append(Unit(text, environment, condition, stress_distance))
    if ending:
        units.append(Unit(f"-{ending}", ENDING, stress_distance=1))
    return tuple(units)


def _find_ending(form: str, ancestor: Language) -> str:
    """Return the longest inflection that leaves a stem of two letters or more; empty if none."""
    endings = [
        ending
        for ending in ancestor.inflections
        if form.endswith(ending) and len(form) > len(ending) + 1
    ]
    return max(endings, key=len, default="")


def _split_into_runs(form: str, *, detect_glides: bool) -> list[str]:
    """Return the runs of `form`. If `detect_glides` is true, a glide counts as a consonant."""
    runs = [""]
    for position, letter in enumerate(form):
        follows_vowel = _is_vowel_index(len(runs) - 1)
        if not is_vowel_letter(letter) or (detect_glides and _is_glide(form, position, runs)):
            if follows_vowel:
                runs.append(letter)
            else:
                runs[-1] += letter
        elif not follows_vowel:
            runs.append(letter)
        elif runs[-1] + letter in _DIPHTHONGS:
            runs[-1] += letter
        else:
            runs += ["", letter]
    if _is_vowel_index(len(runs) - 1):
        runs.append("")
    return runs


def _is_glide(form: str, position: int, preceding_runs: list[str]) -> bool:
    """Return whether the vowel letter at `position` is a glide before another vowel."""
    next_letter = form[position + 1 : position + 2]
    if not next_letter or not is_vowel_letter(next_letter):
        return False
    letter = form[position]
    previous_letter = form[position - 1] if position else ""
    if letter == "u":
        return previous_letter in ("q", "g")
    if letter == "i" and (not previous_letter or is_vowel_letter(previous_letter)):
        return True
    run_index = len(preceding_runs) - 1
    follows_medial_cluster = run_index > 0 and not _is_vowel_index(run_index)
    return letter in "ie" and follows_medial_cluster


def _is_vowel_index(run_index: int) -> bool:
    return run_index % 2 == 1


def _get_run(runs: list[str], run_index: int) -> str:
    """Return the run at `run_index`, or an empty string beyond the end of the word."""
    return runs[run_index] if run_index < len(runs) else ""


def _truncate_runs(runs: list[str], letter_count: int) -> list[str]:
    """Return the runs of the first `letter_count` letters. The last run may be partial."""
    run_ends = list(itertools.accumulate(map(len, runs)))
    last_index = bisect.bisect_left(run_ends, letter_count)
    last_run = runs[last_index]
    excess_letter_count = run_ends[last_index] - letter_count
    return [*runs[:last_index], last_run[: len(last_run) - excess_letter_count]]


def _merge_syncope_runs(stem_runs: list[str], stress_index: int) -> list[str]:
    """Return `stem_runs` with a final cluster, vowel and cluster after the stress as one run."""
    posttonic_runs = stem_runs[stress_index + 1 :]
    match posttonic_runs:
        case [first_cluster, vowel, last_cluster] if all(posttonic_runs):
            return [*stem_runs[: stress_index + 1], first_cluster + vowel + last_cluster]
    return stem_runs


def _is_closing_cluster(cluster: str) -> bool:
    """Return whether `cluster` closes the preceding syllable. A stop with a liquid does not."""
    cluster = cluster.replace("h", "").replace("qu", "q")
    is_stop_with_liquid = len(cluster) == 2 and cluster[0] in _STOPS and cluster[1] in _LIQUIDS
    return cluster in _DOUBLE_CONSONANTS or (len(cluster) > 1 and not is_stop_with_liquid)


def _find_stress_index(runs: list[str]) -> int:
    """Return the index of the vowel that the penultimate rule stresses."""
    penult_index = len(runs) - 2 * _RUNS_PER_SYLLABLE
    antepenult_index = penult_index - _RUNS_PER_SYLLABLE
    if antepenult_index < _FIRST_VOWEL_INDEX:
        return _FIRST_VOWEL_INDEX
    is_long_or_diphthong = len(unicodedata.normalize("NFD", runs[penult_index])) > 1
    is_heavy = is_long_or_diphthong or _is_closing_cluster(runs[penult_index + 1])
    return penult_index if is_heavy else antepenult_index


def _compute_stress_distance(run_index: int, stress_index: int | None) -> int:
    if stress_index is None:
        return 0
    vowel_index = run_index if _is_vowel_index(run_index) else run_index + 1
    return (vowel_index - stress_index) // _RUNS_PER_SYLLABLE


def _get_vowel_environment(run_index: int, stress_index: int | None) -> str:
    if stress_index is None:
        return ANYWHERE
    return STRESSED if run_index == stress_index else UNSTRESSED


def _get_vowel_condition(next_cluster: str, *, is_last_vowel: bool) -> str:
    if is_last_vowel and not next_cluster:
        return "at the end of the word"
    if next_cluster.startswith(_NASALS):
        return "before a nasal"
    return "in a closed syllable" if _is_closing_cluster(next_cluster) else "in an open syllable"


def _get_cluster_environment(run_index: int, next_vowel: str) -> str:
    if run_index == 0:
        return INITIAL
    return MEDIAL if next_vowel else FINAL


def _get_cluster_condition(next_vowel: str, next_ending: str) -> str:
    if next_ending:
        return f"before ‹-{next_ending}›"
    if not next_vowel:
        return ""
    first_letter = romanize_text(next_vowel).replace("ae", "e").replace("oe", "e")[:1]
    if first_letter == "a":
        return "before a"
    return "before a front vowel" if first_letter in "eiy" else "before a back vowel"
