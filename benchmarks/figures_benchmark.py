"""The sections of figures.py that are computed on the benchmark tables."""

import collections
from collections.abc import Collection, Sequence

import numpy as np
from benchmark_data import Row, get_benchmark_path, load_corpus, read_external_set, read_rows
from held_out import predict_assuming_premise
from rapidfuzz.distance import Levenshtein
from report_lines import ReportLines, format_verdict_shares

import lexibank_roboborrow as rb
from lexibank_roboborrow.lexicon.corpus import Corpus
from lexibank_roboborrow.sound_laws.sound_change import SoundChangeModel
from lexibank_roboborrow.sources.dictionary import ANCESTOR
from lexibank_roboborrow.tasks.registry import TASKS

INHERITANCE_PATH = get_benchmark_path("inheritance")
#: By Latin ending, that of another form in which a dictionary might cite the same word.
#: The first ending that matches applies.
ALTERNATIVE_ENDINGS = {
    "us": "um",
    "a": "am",
    "tio": "tionem",
    "tas": "tatem",
    "tor": "torem",
    "are": "o",
    "ire": "io",
    "lis": "lem",
    "ens": "entem",
    "tionem": "tio",
    "tudo": "tudinem",
}
TOP_FINDING_COUNT = 100
#: Etymons whose stems share a prefix of this length count as related.
STEM_PREFIX_LENGTH = 5


def report_methods(method_names: Collection[str] = ()) -> ReportLines:
    """Yield the cross-validated scores of each method in `method_names`, by default of all."""
    for task_name in ("inheritance", "direction"):
        for method_name in TASKS[task_name].trainer.methods:
            if method_names and method_name not in method_names:
                continue
            path = get_benchmark_path(task_name)
            evaluation = rb.evaluate(task_name, path, method_name, verdicts=False)
            scores = [*evaluation.groups, evaluation.mean]
            f1_cells = [f"{score.group} {score.f1:.3f}" for score in scores]
            overall_cells = [f"{name} {value:.3f}" for name, value in evaluation.overall.items()]
            yield task_name, method_name, *f1_cells, *overall_cells


def report_verdicts() -> ReportLines:
    """Yield the shares of the out-of-fold verdicts on the inheritance benchmark."""
    predictions = rb.evaluate("inheritance", INHERITANCE_PATH).table().dicts()
    inherited = [row for row in predictions if row["label"] == "inherited"]
    yield "inherited pairs", format_verdict_shares(inherited)
    yield "right verdict", np.mean([row["verdict"] == row["label"] for row in predictions])


def report_citation_forms() -> ReportLines:
    """Yield the share of the predictions that change if the etymon has another citation form."""
    original_rows = []
    modified_rows = []
    for row in read_rows(INHERITANCE_PATH):
        if etymon := _build_alternative_citation(row["etymon"]):
            original_rows.append(row)
            modified_rows.append(row | {"etymon": etymon})
    is_changed = np.not_equal(_predict_loans(original_rows), _predict_loans(modified_rows))
    yield f"{len(original_rows)} recited etymons", f"changed answers {is_changed.mean():.4f}"


def _build_alternative_citation(etymon: str) -> str | None:
    """Return `etymon` with another ending, an asterisk, macrons and a capital, if possible."""
    for ending, alternative_ending in ALTERNATIVE_ENDINGS.items():
        if etymon.endswith(ending):
            form = etymon.removesuffix(ending) + alternative_ending
            return "*" + form.replace("o", "ō").capitalize()
    return None


def _predict_loans(rows: Sequence[Row]) -> list[bool]:
    """Return for each row whether `p_borrowed` exceeds 0.5; false for a rejected row."""
    predictions = predict_assuming_premise("inheritance", rows)
    return [(row["p_borrowed"] or 0) > 0.5 for row in predictions]


def report_audit() -> ReportLines:
    """Yield how many of the most doubted Spanish labels the editors have since reversed."""
    corrected_words = {row["word"] for row in read_external_set("es-2026-corrections")}
    spanish_words = []
    for finding in rb.audit("inheritance", INHERITANCE_PATH).findings:
        language_id, word, *_ = finding.words
        if language_id == "es":
            spanish_words.append(word)
    corrected_count = len(corrected_words.intersection(spanish_words[:TOP_FINDING_COUNT]))
    yield f"reversed among the {TOP_FINDING_COUNT} most doubted", corrected_count


def report_reflexes() -> ReportLines:
    """Yield, by language, the accuracy of the regular reflexes for fold 0's inherited words."""
    corpus = load_corpus()
    profile = corpus.profile
    rows = [
        row
        for row in read_rows(INHERITANCE_PATH)
        if row["label"] == "inherited" and row["fold"] == "0"
    ]
    queries = [(row["language"], profile.normalize_word("la", row["etymon"])) for row in rows]
    model = _fit_held_out_sound_change(corpus, [etymon for _, etymon in queries])

    scores_by_language = collections.defaultdict(list)
    for row, reflex in zip(rows, model.predict_reflexes(queries), strict=True):
        expected = profile.normalize_word(row["language"], row["word"])
        distance = Levenshtein.normalized_distance(reflex, expected)
        scores_by_language[row["language"]].append((reflex == expected, distance))
    means = {
        language_id: np.mean(scores, axis=0)
        for language_id, scores in sorted(scores_by_language.items())
    }
    means["mean"] = np.mean(list(means.values()), axis=0)
    for name, (accuracy, mean_distance) in means.items():
        yield name, f"exact {accuracy:.3f}", f"distance {mean_distance:.3f}"


def _fit_held_out_sound_change(corpus: Corpus, test_etymons: Sequence[str]) -> SoundChangeModel:
    """Return a model fitted without the etymons that share a stem prefix with `test_etymons`."""

    def get_stem_prefix(language_id: str, etymon: str) -> str:
        return corpus.profile.get_stem(language_id, etymon)[:STEM_PREFIX_LENGTH]

    test_prefixes = {get_stem_prefix("la", etymon) for etymon in test_etymons}
    inherited_words = [
        (*statement.word, *statement.source)
        for statement in corpus.dictionary.list_distinct(ANCESTOR)
        if statement.label == "inherited"
        and get_stem_prefix(*statement.source) not in test_prefixes
    ]
    return SoundChangeModel.fit(corpus.lemmas, inherited_words)
