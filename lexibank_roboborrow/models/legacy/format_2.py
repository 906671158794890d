"""Migration of formats 2 and 3, which lack some of today's fields."""

from typing import Any

_PAIR_THRESHOLDS = {"min_confidence": 0.75, "min_related": 0.5, "min_named_origin_share": 0.55}
#: By task, the decision thresholds of a file that stores none. They must never change, whereas the
#: defaults of a task's policy, which apply to new models, may.
IMPLICIT_THRESHOLDS: dict[str, dict[str, float]] = {
    "inheritance": _PAIR_THRESHOLDS
    | {
        "min_other": 0.75,
        "max_other_if_inherited": 0.2,
        "max_other_if_inherited_without_etymon": 0.25,
        "max_other_if_borrowed": 0.6,
        "min_reflex_similarity": 0.75,
        "min_rival_stem_similarity": 0.7,
        "min_rival_stem_margin": 0.1,
        "min_preferred_etymon": 0.9,
        "min_review": 0.35,
    },
    "direction": _PAIR_THRESHOLDS
    | {"min_parallel": 0.6, "max_parallel_if_related": 0.35, "one_sided_log_odds": 4.6},
    "origin": {
        "min_confidence": 0.8,
        "min_noted_kind": 0.1,
        "min_source_share": 0.08,
        "min_alternative": 0.02,
        "min_review": 0.35,
        "min_sister_loan": 0.95,
        "min_donor_share": 0.5,
        "min_source_word_share": 0.3,
        "min_etymon": 0.5,
        "min_statement": 0.03,
        "min_statement_with_other_meaning": 0.5,
        "min_displacing_source": 0.25,
    },
}


def migrate_fields(kind: str, values: dict[str, Any]) -> dict[str, Any]:
    """Return the stored `values` of a part with the added fields that keep its answers."""
    match kind:
        case "profile" | "contacts":
            return {"keeps_vowel_signs": False} | values
        case "origin model":
            return values | {"thresholds": dict(IMPLICIT_THRESHOLDS["origin"])}
        case "pair model":
            values = dict(values)
            stored_thresholds = {"max_unrelated": values.pop("barely_related")}
            return values | {"thresholds": IMPLICIT_THRESHOLDS[values["task"]] | stored_thresholds}
    return values
