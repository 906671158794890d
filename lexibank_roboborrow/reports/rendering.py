"""The Jinja environment of the HTML pages, with its filters."""

import collections
import functools
import re

lazy import jinja2
lazy import markupsafe

from ..text.alignment import GAP
from ..text.normalization import strip_accents
from ..version import __version__
lazy from ..quiet_lingpy import lingpy

#: Matches a number as text, with an optional significance star or confidence interval.
_NUMERIC_TEXT = re.compile(r"[\d.*]+( \([\d.]+ to [\d.]+\))?")
#: Matches letters or a word that an explanation cites, such as ‹ct›.
_CITED_FORM = re.compile("‹([^‹›]*)›")
#: The CSS class for each of Dolgopolsky's sound classes, as LingPy names them.
_CSS_CLASS_BY_SOUND_CLASS = {
    "V": "vowel",
    "P": "labial",
    "T": "dental",
    "S": "sibilant",
    "K": "velar",
    "H": "velar",
    "M": "nasal",
    "N": "nasal",
    "R": "liquid",
    "W": "glide",
    "J": "glide",
}
#: The background colour of each of those CSS classes, in the order of the legend.
_SOUND_CLASS_COLORS = {
    "vowel": "#fde9a9",
    "labial": "#f6b8b8",
    "dental": "#b9d7f5",
    "sibilant": "#d9c4f0",
    "velar": "#b5e3c0",
    "nasal": "#f7cda3",
    "liquid": "#aee5e3",
    "glide": "#e3ecb0",
}


def render_template(template_name: str, **context: object) -> str:
    """Return templates/`template_name`.html, rendered with the variables in `context`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True
    )
    environment.filters.update(
        get_sound_class=_get_sound_class,
        italicize_forms=_italicize_forms,
        is_numeric_text=_is_numeric_text,
        sum_counts=collections.Counter.total,
    )
    environment.globals.update(sound_class_colors=_SOUND_CLASS_COLORS, version=__version__)
    return environment.get_template(f"{template_name}.html").render(context) + "\n"


@functools.cache
def _get_sound_class(token: str) -> str:
    """Return the CSS class of the token's sound class, or "" for a gap or an unknown token."""
    if token == GAP:
        return ""
    sound_class = lingpy.sequence.sound_classes.token2class(
        strip_accents(token) or token, lingpy.rc("dolgo")
    )
    return _CSS_CLASS_BY_SOUND_CLASS.get(sound_class, "")


def _italicize_forms(text: object) -> markupsafe.Markup:
    """Return `text` escaped for HTML, with each span between ‹ and › in italics."""
    return markupsafe.Markup(_CITED_FORM.sub(r"<i>\1</i>", str(markupsafe.escape(text))))


def _is_numeric_text(cell: object) -> bool:
    return bool(_NUMERIC_TEXT.fullmatch(str(cell)))
