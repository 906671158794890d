"""Parser for Wiktionary's `etymon` template, which encodes an etymology as a tree."""

from collections.abc import Iterator, Sequence

from .entries import ChainStep, Term
from .records import DERIVED, INHERITED, PART_SEPARATOR
from .template_syntax import (
    DOUBT_MODIFIER,
    FORMATION_TEMPLATES,
    PREFIXED_TERM_PATTERN,
    RELATIONS_BY_TEMPLATE,
    get_modifier_values,
    parse_term,
    split_modifiers,
)

#: The keyword of the terms that no keyword precedes.
DEFAULT_KEYWORD = "from"


def parse_tree(arguments: Sequence[str], language_code: str) -> tuple[list[ChainStep], list[str]]:
    """Return the steps of a tree in depth-first order, and the parts in `language_code`.

    `arguments` excludes the template's first argument, which is the language code.
    """
    steps: list[ChainStep] = []
    parts: list[str] = []
    for keyword_argument, term_arguments in _group_by_keyword(arguments):
        keyword, modifiers = split_modifiers(keyword_argument)
        terms = [_split_language_prefix(argument, language_code) for argument in term_arguments]
        if keyword in FORMATION_TEMPLATES:
            parts += [parse_term(term) for code, term in terms if code == language_code]
            codes = {code for code, _ in terms}
            if len(codes) == 1 and language_code not in codes:
                compound = PART_SEPARATOR.join(parse_term(term) for _, term in terms)
                steps.append(ChainStep(DERIVED, codes.pop(), compound))
        elif keyword in RELATIONS_BY_TEMPLATE:
            # Several terms after one keyword are alternatives, unless `and` joins them.
            has_alternatives = len(terms) > 1 and "conj:and" not in modifiers
            is_doubtful = DOUBT_MODIFIER in modifiers or has_alternatives
            relation = RELATIONS_BY_TEMPLATE[keyword]
            for source_codes, term in terms:
                steps += _iter_branch_steps(relation, source_codes, term, is_doubtful=is_doubtful)
    return steps, parts


def _group_by_keyword(arguments: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Return each keyword, which a colon introduces, with the arguments that follow it."""
    current_terms: list[str] = []
    groups = [(DEFAULT_KEYWORD, current_terms)]
    for argument in filter(None, arguments):
        if argument.startswith(":"):
            current_terms = []
            groups.append((argument.removeprefix(":"), current_terms))
        else:
            current_terms.append(argument)
    return groups


def _split_language_prefix(argument: str, default_code: str) -> Term:
    if match := PREFIXED_TERM_PATTERN.match(argument):
        return match["codes"], match["term"]
    return default_code, argument


def _iter_branch_steps(
    relation: str, source_codes: str, term: str, *, is_doubtful: bool
) -> Iterator[ChainStep]:
    """Yield a step for each of the comma-separated `source_codes`, then the term's subtrees."""
    _, modifiers = split_modifiers(term)
    is_doubtful = is_doubtful or DOUBT_MODIFIER in modifiers
    for source_code in source_codes.split(","):
        yield ChainStep(relation, source_code, parse_term(term), is_doubtful)
    for subtree in get_modifier_values(modifiers, "ety"):
        keyword, subtree_terms = split_modifiers(subtree)
        subtree_steps, _ = parse_tree([f":{keyword}", *subtree_terms], source_codes)
        for step in subtree_steps:
            # The steps after a loan describe the source word, not the headword.
            yield step._replace(
                relation=step.relation if relation == INHERITED else DERIVED,
                is_doubtful=step.is_doubtful or is_doubtful,
            )
