"""The names of Wiktionary's etymology templates, and the syntax of their arguments."""

import re
from collections.abc import Mapping
from typing import Any

from .records import BORROWED, DERIVED, INHERITED

#: A template in wiktextract's JSON, with the keys `name`, `args` and `expansion`.
type Template = Mapping[str, Any]

RELATIONS_BY_TEMPLATE = {
    **dict.fromkeys(["inh", "inherited", "inh-lite"], INHERITED),
    **dict.fromkeys(["bor", "borrowed", "bor-lite"], BORROWED),
    **dict.fromkeys(["lbor", "learned borrowing"], "learned"),
    **dict.fromkeys(["slbor", "slb", "semi-learned borrowing"], "semi-learned"),
    **dict.fromkeys(["abor", "adapted borrowing"], "adapted"),
    **dict.fromkeys(["ubor", "unadapted borrowing"], "unadapted"),
    **dict.fromkeys(["obor", "orthographic borrowing"], "orthographic"),
    **dict.fromkeys(["der", "der?", "derived", "uder", "der-lite", "from"], DERIVED),
    "undefined derivation": DERIVED,
}
# The arguments of these three groups omit the hyphens of affixes.
PREFIX_TEMPLATES = {"pre", "pref", "prefix"}
SUFFIX_TEMPLATES = {"suf", "suff", "suffix"}
CONFIX_TEMPLATES = {"con", "confix", "circumfix"}
FORMATION_TEMPLATES = (
    PREFIX_TEMPLATES
    | SUFFIX_TEMPLATES
    | CONFIX_TEMPLATES
    | {"af", "affix", "com", "compound", "blend"}
    | {"clip", "clipping", "bf", "back-form", "back-formation", "deverbal", "univerbation"}
)
TREE_TEMPLATES = {"ety", "etymon"}
MENTION_TEMPLATES = {"m", "mention", "l", "cog"}
DOUBT_TEMPLATES = {"unc", "uncertain"}
#: The inline modifier that marks a term or a keyword as uncertain.
DOUBT_MODIFIER = "unc"
#: `get_arguments` pads to this length, that of a relation template: two codes, a term and its
#: display form.
MIN_ARGUMENT_COUNT = 4

_LANGUAGE_CODE = r"(?:[a-z]{2,3}(?:-[A-Za-z]+)*|[A-Z]{2,3}\.)"
#: A term with a prefix of comma-separated language codes, such as `la:schola`.
PREFIXED_TERM_PATTERN = re.compile(
    rf"(?P<codes>{_LANGUAGE_CODE}(?:,{_LANGUAGE_CODE})*):(?P<term>.*)", re.DOTALL
)
_WIKILINK_PATTERN = re.compile(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]")


def get_template_name(template: Template) -> str:
    """Return the template's name, treating a variant such as `bor+` as `bor`."""
    name: str = template["name"]
    return name.removesuffix("+")


def get_arguments(template: Template) -> list[str]:
    """Return the stripped positional arguments, with "" for those that are missing."""
    arguments = template.get("args", {})
    argument_count = max(len(arguments), MIN_ARGUMENT_COUNT)
    return [arguments.get(str(position), "").strip() for position in range(1, argument_count + 1)]


def parse_term(argument: str) -> str:
    """Return the word in `argument` without links, anchor and modifiers, or else its `alt`."""
    term, modifiers = split_modifiers(_WIKILINK_PATTERN.sub(r"\1", argument))
    if word := term.partition("#")[0].strip():
        return word
    return next(iter(get_modifier_values(modifiers, "alt")), "")


def get_modifier_values(modifiers: list[str], name: str) -> list[str]:
    """Return the value of each modifier that has the form `name:value`."""
    prefix = f"{name}:"
    return [modifier.removeprefix(prefix) for modifier in modifiers if modifier.startswith(prefix)]


def split_modifiers(argument: str) -> tuple[str, list[str]]:
    """Return the term in `argument` and its top-level inline modifiers.

    For example, `x<id:a><ety:inh<la:y>>` gives `x` and [`id:a`, `ety:inh<la:y>`].
    """
    modifiers = []
    depth = 0
    start = 0
    for bracket in re.finditer("[<>]", argument):
        if bracket[0] == "<":
            if not depth:
                start = bracket.end()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                modifiers.append(argument[start : bracket.start()])
    return argument.partition("<")[0], modifiers
