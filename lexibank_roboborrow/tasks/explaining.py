"""`explain`: from words as typed, such as `fr:droit la:directus`, to their explanation."""

import dataclasses
from collections.abc import Sequence

from ..errors import RoboborrowError
from ..explanation.explanation import Explanation
from ..io.tables import Table
from ..memory import disable_gc
from ..models.pair_model import Model
from ..models.storage import resolve_model
from ..progress import logger
from ..text.profile import Profile
from ..type_aliases import PathLike
from .base import ParseContext, PredictionOptions, join_notes
from .prediction import describe_dictionary_conflicts, find_stated_etymologies, get_active_lookup
from .protocols import CitedWord, ExplanationRequest
from .registry import TASKS
from .task import AnyTask


def explain(
    word: str,
    other: str | None = None,
    model: Model | PathLike | None = None,
    *,
    meaning: str = "",
    even_prior: bool = False,
    known_loan: bool = False,
    known_etymon: bool = False,
) -> Explanation:
    """Return the verdict and its evidence for `word`, which is written like `es:almohada`.

    `other` is the word's etymon, or a word of a sister language.
    """
    custom_model = None if model is None else resolve_model(None, model)
    texts = [word] if other is None else [word, other]
    options = PredictionOptions(even_prior, known_loan, known_etymon)
    return _explain_question(texts, meaning, options, custom_model)


def explain_words(
    texts: Sequence[str],
    model: Model | PathLike | None,
    meaning: str,
    options: PredictionOptions,
    separately: bool = False,
) -> list[Explanation]:
    """Return an explanation per word, or one for two words of different languages.

    With `separately`, two words are never one question. A word that cannot be judged is named in a
    warning, or in an error if no word can be judged.
    """
    custom_model = None if model is None else resolve_model(None, model)
    profile = _get_profile(custom_model)
    languages = {profile.get_lineage_id(_parse_cited_word(text).language) for text in texts}
    accepts_pairs = not custom_model or 2 in TASKS[custom_model.task].explainer.word_counts
    if len(texts) == len(languages) == 2 and accepts_pairs and not separately:
        return [_explain_question(texts, meaning, options, custom_model)]

    explanations = []
    error_messages = []
    for text in texts:
        try:
            explanations.append(_explain_question([text], meaning, options, custom_model))
        except RoboborrowError as error:
            error_messages.append(str(error))
    if not explanations:
        raise RoboborrowError(" ".join(dict.fromkeys(error_messages)))
    for message in error_messages:
        logger.warning("%s", message)
    return explanations


@disable_gc()
def _explain_question(
    texts: Sequence[str], meaning: str, options: PredictionOptions, custom_model: Model | None
) -> Explanation:
    task, words = _select_task([_parse_cited_word(text) for text in texts], custom_model)
    if meaning and not task.explainer.accepts_meaning:
        raise RoboborrowError(
            f"The task {task.name} takes no --meaning, which goes with a word alone."
        )
    task.check_options(options)
    model = resolve_model(task.name, custom_model)
    table = _build_table(task, words, meaning)
    (case,), (remark,) = task.parser.parse_table(ParseContext.from_model(model), table)
    (judgement,) = task.predictor.judge_cases(model, [case], options)
    if judgement.probability is None:
        message = f"{' '.join(texts)} cannot be judged: {judgement.note}."
        if "does not know" in judgement.note:
            message = f"{message} {task.explainer.unknown_language_advice}".strip()
        raise RoboborrowError(message)

    lookup = get_active_lookup()
    request = ExplanationRequest(
        model, custom_model is None, words, meaning, options, lookup, case, judgement
    )
    explanation = task.explainer.explain_judgement(request)
    (etymologies,) = find_stated_etymologies(task, [case], lookup)
    note = join_notes(
        remark, describe_dictionary_conflicts(task, case, judgement, etymologies, lookup)
    )
    return dataclasses.replace(
        explanation,
        sentence=f"{explanation.sentence} Note: {note}." if note else explanation.sentence,
        dictionary=lookup.format_etymologies(etymologies),
        model=model.version,
    )


def _parse_cited_word(text: str) -> CitedWord:
    language, colon, word = str(text).partition(":")
    if not colon or not language.strip():
        raise RoboborrowError(f"Give a word with its language, as in fr:droit, not {text!r}.")
    return CitedWord(language.strip(), word.strip())


def _get_profile(custom_model: Model | None) -> Profile:
    return custom_model.profile if custom_model else get_active_lookup().profile


def _select_task(
    words: Sequence[CitedWord], custom_model: Model | None
) -> tuple[AnyTask, list[CitedWord]]:
    """Return the task that `words` ask about, and the words with any etymon last."""
    profile = _get_profile(custom_model)
    ancestors = {*profile.ancestors, *(custom_model.ancestors.values() if custom_model else ())}

    def is_etymon(word: CitedWord) -> bool:
        return profile.get_lineage_id(word.language) in ancestors

    words = sorted(words, key=is_etymon)
    if custom_model:
        task = TASKS[custom_model.task]
        if len(words) not in task.explainer.word_counts:
            raise RoboborrowError(
                f"That model was trained for {task.name}, which does not take {len(words)} word(s)."
            )
        return task, words
    has_etymon = is_etymon(words[-1])
    tasks = (
        task for task in TASKS.values() if task.explainer.accepts_words(len(words), has_etymon)
    )
    return next(tasks), words


def _build_table(task: AnyTask, words: Sequence[CitedWord], meaning: str) -> Table:
    """Return a table with one row, in which `words` fill the task's word columns."""
    row = {"meaning": meaning}
    for columns, word in zip(task.parser.list_word_columns(Table([], [])), words, strict=False):
        row[columns.language] = word.language
        row[columns.word] = word.word
    return Table.from_dicts([row])
