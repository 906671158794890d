"""Conversion of an entry's etymology templates to the steps of a chain."""

import re
from collections.abc import Sequence

from ..languages import wiktionary
from .entries import ChainStep, Term
from .records import DERIVED, PART_SEPARATOR
from .template_syntax import (
    CONFIX_TEMPLATES,
    DOUBT_MODIFIER,
    DOUBT_TEMPLATES,
    FORMATION_TEMPLATES,
    MENTION_TEMPLATES,
    PREFIX_TEMPLATES,
    PREFIXED_TERM_PATTERN,
    RELATIONS_BY_TEMPLATE,
    SUFFIX_TEMPLATES,
    TREE_TEMPLATES,
    Template,
    get_arguments,
    get_template_name,
    parse_term,
    split_modifiers,
)
from .tree_templates import parse_tree

#: The title of a rendered tree, and its lines, none of which ends in a full stop.
_TREE_TEXT_PATTERN = re.compile(r"\AEtymology tree\n(?:.*[^.\n]\n)*")
#: An optional gloss in parentheses, a plus sign, and a term. A word that starts a phrase is prose,
#: and does not match.
_JOINED_TERM_PATTERN = re.compile(
    r"(?: \([^()]*\))?\s\+\u200e?\s([^\s.,;:()“”]++)(?! (?!(?:with|and|or|from|via)\b)\w)"
)
#: An adverb of doubt shortly before the end of the text.
_HEDGE_PATTERN = re.compile(
    r"(?i)\b(?:probably|possibly|perhaps|maybe|likely|either),? [\w ]{0,25}$"
)


def parse_templates(
    templates: Sequence[Template], language_code: str, etymology_text: str
) -> tuple[list[ChainStep], list[str], list[Term]]:
    """Return the `steps`, `parts` and `mentions` of an entry in the language `language_code`.

    `etymology_text` is the rendered etymology, which shows the plus signs and the hedges.
    """
    prose_steps: list[ChainStep] = []
    tree_steps: list[ChainStep] = []
    parts: list[str] = []
    mentions: list[Term] = []
    follows_doubt_template = False
    prose = _remove_tree_text(etymology_text, templates)
    for template, next_template in zip(templates, [*templates[1:], {}], strict=False):
        name = get_template_name(template)
        template_code, *arguments = get_arguments(template)
        if name in RELATIONS_BY_TEMPLATE:
            steps = _parse_relation_template(template, next_template, language_code, prose)
            # wiktextract lists `bor+` a second time, as the `bor` that it expands to.
            previous_claims = [step.claim for step in prose_steps[-len(steps) :]]
            if [step.claim for step in steps] != previous_claims:
                if follows_doubt_template:
                    steps = [step._replace(is_doubtful=True) for step in steps]
                prose_steps += steps
        elif name in FORMATION_TEMPLATES and template_code == language_code:
            parts += _parse_formation_parts(name, arguments)
        elif name in TREE_TEMPLATES:
            steps, tree_parts = parse_tree(arguments, language_code)
            tree_steps += steps
            parts += tree_parts
        elif name in MENTION_TEMPLATES:
            mentions.append((template_code, parse_term(arguments[0])))
        elif name in DOUBT_TEMPLATES:
            follows_doubt_template = True
    return _merge_steps(tree_steps, prose_steps), list(dict.fromkeys(parts)), mentions


def _merge_steps(tree_steps: list[ChainStep], prose_steps: list[ChainStep]) -> list[ChainStep]:
    """Return the steps of the tree, followed by the prose steps that do not repeat them.

    The prose may specify a relation that is only `DERIVED` in the tree, or continue the chain
    where the tree ends.
    """
    languages_with_relation = {step.language for step in prose_steps if step.relation != DERIVED}
    # A tree shows no hedges, so a term that is doubtful in the prose is doubtful in the tree too.
    doubtful_terms = {step.term for step in prose_steps if step.is_doubtful}
    tree_steps = [
        step._replace(is_doubtful=True) if step.term in doubtful_terms else step
        for step in tree_steps
        if step.relation != DERIVED or step.language not in languages_with_relation
    ]
    tree_claims = {step.claim for step in tree_steps}
    return tree_steps + [step for step in prose_steps if step.claim not in tree_claims]


def _parse_relation_template(
    template: Template, next_template: Template, language_code: str, prose: str
) -> list[ChainStep]:
    """Return one step for each source language of a template such as `inh` or `bor`."""
    template_code, source_codes, term, display_form, *_ = get_arguments(template)
    if _is_same_language(template_code, language_code):
        relation = RELATIONS_BY_TEMPLATE[get_template_name(template)]
    else:
        relation = DERIVED  # A template for another language describes the source word.
    # The null character never occurs in `prose`, so a template without expansion has no match.
    text_before, expansion, text_after = prose.partition(template.get("expansion") or "\0")
    words = [parse_term(term) or parse_term(display_form)]
    words += _parse_joined_terms(text_after, next_template)
    etymon = PART_SEPARATOR.join(filter(None, words))
    _, modifiers = split_modifiers(term)
    is_hedged = bool(expansion) and _has_hedge(text_before, text_after)
    is_doubtful = DOUBT_MODIFIER in modifiers or is_hedged
    return [
        ChainStep(relation, source_code.strip(), etymon, is_doubtful)
        for source_code in source_codes.split(",")
    ]


def _has_hedge(text_before: str, text_after: str) -> bool:
    """Return whether the text around a template has an alternative or an adverb of doubt."""
    return (
        text_after.startswith((" or ", ", or "))
        or text_before.endswith((" or ", " or from "))
        or _HEDGE_PATTERN.search(text_before) is not None
    )


def _remove_tree_text(etymology_text: str, templates: Sequence[Template]) -> str:
    """Return the prose of `etymology_text`, without the preceding tree that repeats its terms."""
    for template in templates:
        if template["name"] in TREE_TEMPLATES:
            expansion = template.get("expansion") or ""
            if "\n" in expansion:
                etymology_text = etymology_text.replace(expansion, "", 1)
    return _TREE_TEXT_PATTERN.sub("", etymology_text)


def _parse_joined_terms(text: str, next_template: Template) -> list[str]:
    """Return the terms that plus signs join to the term before `text`.

    wiktextract may omit the templates of these terms, so they are read from the text. If
    `next_template` is the template of the first term, it provides that term's exact spelling.
    """
    terms: list[str] = []
    position = 0
    while match := _JOINED_TERM_PATTERN.match(text, position):
        terms.append(match[1])
        position = match.end()
    if not terms:
        return []
    first_term = terms[0]
    if next_template.get("name") in MENTION_TEMPLATES:
        expansion = next_template.get("expansion") or first_term
        if expansion.startswith(first_term):
            _, mentioned_term, *_ = get_arguments(next_template)
            terms[0] = parse_term(mentioned_term) or first_term
    elif first_term[0].isupper():
        return []  # This is a language name, followed by a term with a separate template.
    return terms


def _is_same_language(first_code: str, second_code: str) -> bool:
    """Return whether two codes denote one language or varieties of one language."""
    return not _get_enclosing_codes(first_code).isdisjoint(_get_enclosing_codes(second_code))


def _get_enclosing_codes(code: str) -> set[str]:
    return {code, *(variety.code for variety in wiktionary.list_enclosing_varieties(code))}


def _parse_formation_parts(template_name: str, arguments: Sequence[str]) -> list[str]:
    """Return the parts that are in the headword's language, each affix with its hyphen."""
    last_index = max((index for index, argument in enumerate(arguments) if argument), default=0)
    parts = []
    for index, argument in enumerate(arguments):
        if PREFIXED_TERM_PATTERN.match(argument) or not (part := parse_term(argument)):
            continue
        is_first = index == 0
        is_last = index == last_index
        is_confix = template_name in CONFIX_TEMPLATES
        if (template_name in PREFIX_TEMPLATES and (is_first or not is_last)) or (
            is_confix and is_first
        ):
            part = part.rstrip("-") + "-"
        elif (template_name in SUFFIX_TEMPLATES and not is_first) or (is_confix and is_last):
            part = "-" + part.lstrip("-")
        parts.append(part)
    return parts
