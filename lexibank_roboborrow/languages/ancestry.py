"""Descent between languages, from Wiktionary's ancestors and Glottolog's tree combined."""

import functools
import itertools

from . import glottolog, wiktionary

#: Prefixes that turn the name of a Glottolog node into possible Wiktionary names.
_STAGE_PREFIXES = ("", "Old ", "Proto-")


def find_languoid(name: str) -> glottolog.Languoid | None:
    """Return the unique languoid with the name or code `name`, preferring the level `language`."""
    wiktionary_language = wiktionary.find_language(name)
    matches = glottolog.find_by_name(wiktionary_language.name if wiktionary_language else name)
    matches = [languoid for languoid in matches if languoid.level == "language"] or matches
    if len(matches) == 1:
        return matches[0]
    return glottolog.find_by_code(wiktionary_language.code if wiktionary_language else name)


@functools.cache
def is_ancestor(candidate: str, name: str, code: str = "") -> bool:
    """Return whether `candidate` is the language with `name` or `code`, or an ancestor of it.

    A `candidate` that is a variety or dialect also stands for its language.
    """
    candidate_names = {candidate}
    candidate_names.update(
        variety.name for variety in wiktionary.list_enclosing_varieties(candidate)
    )
    languoid = find_languoid(candidate)
    if languoid and languoid.level == "dialect":
        lineage = glottolog.get_lineage(languoid)
        candidate_names.update(node.name for node in lineage if node.level == "language")
    ancestor_names = _collect_ancestor_names(name, code)
    return not ancestor_names.isdisjoint(map(_normalize_node_name, candidate_names))


@functools.cache
def _collect_ancestor_names(name: str, code: str) -> frozenset[str]:
    """Return the normalised names of a language, its older stages and its families."""
    languoid = glottolog.find_by_code(code) or find_languoid(name)
    nodes = glottolog.get_lineage(languoid) if languoid else []
    names = {name, *(node.name for node in nodes)}
    # Wiktionary's chains of ancestors have gaps, so a chain is followed from every node.
    start_keys = [prefix + base for prefix, base in itertools.product(_STAGE_PREFIXES, names)]
    start_keys += [node.iso for node in nodes if node.iso]
    for key in start_keys:
        names.update(language.name for language in wiktionary.get_lineage(key))
    return frozenset(map(_normalize_node_name, names))


def _normalize_node_name(name: str) -> str:
    """Return a key that is equal for `Proto-Bantu`, `Narrow Bantu` and `Bantu`."""
    key = glottolog.normalize_name(name)
    return key.removeprefix("proto").removeprefix("narrow").removeprefix("nuclear")
