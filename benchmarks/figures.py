"""Print the figures of the manual.

Usage: python benchmarks/figures.py SECTION ...
Most sections read the external test sets and wordlists in ../shared.
"""

import argparse
import functools
from collections.abc import Callable, Collection

import figures_benchmark
import figures_external
import figures_wordlists
from report_lines import ReportLines


def build_sections(method_names: Collection[str]) -> dict[str, Callable[[], ReportLines]]:
    """Return each section's function, by its name on the command line."""
    return {
        "methods": functools.partial(figures_benchmark.report_methods, method_names),
        "origin": figures_external.report_origin,
        "premises": figures_external.report_premises,
        "verdicts": figures_benchmark.report_verdicts,
        "citations": figures_benchmark.report_citation_forms,
        "later": functools.partial(figures_external.report_held_out_scores, method_names),
        "audit": figures_benchmark.report_audit,
        "reflex": figures_benchmark.report_reflexes,
        "wordlists": figures_wordlists.report_annotation,
        "wold41": figures_wordlists.report_wold_lists,
        "lists30": figures_wordlists.report_wiktionary_lists,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=list(build_sections(method_names=())))
    parser.add_argument(
        "--method",
        action="append",
        default=[],
        help="a method for the sections methods and later; may be repeated",
    )
    args = parser.parse_args()
    sections = build_sections(args.method)
    for section_name in args.sections:
        for cells in sections[section_name]():
            print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
