"""Selecting the model that judges each language of a wordlist."""

import collections
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..models.origin.model import OriginModel
from ..models.pair_model import Model, PairModel
from ..models.storage import load_pretrained_model
from ..progress import format_list
from ..tasks.registry import DIRECTION, INHERITANCE, ORIGIN
from ..text.cell_parsing import check_encoding
from ..wordlists import varieties
from ..wordlists.wordlist import Lexeme, Variety, Wordlist
from .partners import PartnerPair

#: The summary names at most this many varieties for each reason why they are not judged.
MAX_LISTED_VARIETIES = 30


class _VarietyStatus(NamedTuple):
    is_identified: bool
    #: What identified the variety, or why it is not judged.
    reason: str
    #: Its name in the summary.
    label: str


class ModelRouter:
    """For each task, routes a language to the first user's or shipped model that supports it."""

    def __init__(self, user_models: Sequence[Model]) -> None:
        self.user_models = user_models
        shipped = [load_pretrained_model(task.name) for task in (ORIGIN, INHERITANCE, DIRECTION)]
        self.models: list[Model] = [*user_models, *shipped]
        self._used_indices: set[int] = set()

    def identify_varieties(self, wordlist: Wordlist) -> list[str]:
        """Set `language` and `spelling` on the lexemes, and return notes on every variety."""
        origin_models = [model for model in self.models if isinstance(model, OriginModel)]
        shipped_model = origin_models[-1]

        @functools.cache
        def find_common_letters(language_id: str) -> set[str]:
            supporting_models = (model for model in origin_models if language_id in model.letters)
            return next(supporting_models, shipped_model).find_common_letters(language_id)

        unidentified = wordlist.lexemes
        statuses: dict[Variety, _VarietyStatus] = {}
        for model in self.models:
            language_ids = {*model.letters, *model.ancestors.values()} - {""}
            identifications = varieties.assign_languages_and_spellings(
                model.profile, unidentified, language_ids, find_common_letters
            )
            for variety, (language_id, reason) in identifications.items():
                if language_id:
                    name = model.profile.get_name(language_id)
                    label = variety.name if variety.name == name else f"{variety.name} as {name}"
                    statuses[variety] = _VarietyStatus(
                        is_identified=True, reason=reason, label=label
                    )
                elif variety not in statuses or reason != varieties.UNSUPPORTED_LANGUAGE:
                    statuses[variety] = _VarietyStatus(
                        is_identified=False, reason=reason, label=variety.name
                    )
            unidentified = [lexeme for lexeme in unidentified if not lexeme.language]
        languages = [lexeme.language for lexeme in wordlist.lexemes]
        spellings = [lexeme.spelling for lexeme in wordlist.lexemes]
        check_encoding(shipped_model.profile, wordlist.table, languages, spellings)
        return _describe_varieties(statuses.values())

    def route_to_origin_models(
        self, lexemes: Iterable[Lexeme]
    ) -> list[tuple[OriginModel, list[Lexeme]]]:
        """Return each origin model that judges some of `lexemes`, with those."""
        return self._route_inputs(ORIGIN.name, OriginModel, lexemes, _get_lexeme_languages)

    def route_to_inheritance_models(
        self, lexemes: Iterable[Lexeme]
    ) -> list[tuple[PairModel, list[Lexeme]]]:
        """Return each inheritance model that judges some of `lexemes`, with those."""
        return self._route_inputs(INHERITANCE.name, PairModel, lexemes, _get_lexeme_languages)

    def route_to_direction_models(
        self, pairs: Iterable[PartnerPair]
    ) -> list[tuple[PairModel, list[PartnerPair]]]:
        """Return each direction model that judges some of `pairs`, with those."""
        return self._route_inputs(DIRECTION.name, PairModel, pairs, _get_pair_languages)

    def _route_inputs[ModelT: Model, InputT](
        self,
        task_name: str,
        model_type: type[ModelT],
        inputs: Iterable[InputT],
        get_languages: Callable[[InputT], set[str]],
    ) -> list[tuple[ModelT, list[InputT]]]:
        """Group `inputs` by the task's first model that supports all their languages."""
        models_by_index: dict[int, ModelT] = {
            index: model
            for index, model in enumerate(self.models)
            if isinstance(model, model_type) and model.task == task_name
        }
        inputs_by_index = collections.defaultdict(list)
        for model_input in inputs:
            language_ids = get_languages(model_input)
            for index, model in models_by_index.items():
                if language_ids <= model.letters.keys():
                    inputs_by_index[index].append(model_input)
                    break
        self._used_indices.update(inputs_by_index)
        return [
            (models_by_index[index], inputs_by_index[index]) for index in sorted(inputs_by_index)
        ]

    def list_used_versions(self) -> list[tuple[str, str]]:
        """Return the task name and version of each model that has received an input."""
        used_models = [self.models[index] for index in sorted(self._used_indices)]
        return [(model.task, model.version) for model in used_models]

    def describe_unused_models(self) -> list[str]:
        """Return a note on each of the user's models that has received no input."""
        return [
            f"The {model.task} model {model.version}, for {model.language_names}, judged no form."
            for index, model in enumerate(self.user_models)
            if index not in self._used_indices
        ]


def _get_lexeme_languages(lexeme: Lexeme) -> set[str]:
    return {lexeme.language}


def _get_pair_languages(pair: PartnerPair) -> set[str]:
    return {pair.first.language, pair.second.language}


def _describe_varieties(statuses: Iterable[_VarietyStatus]) -> list[str]:
    """Return a sentence for each reason, with its varieties. The identified ones come first."""
    identified_labels: dict[str, list[str]] = collections.defaultdict(list)
    skipped_labels: dict[str, list[str]] = collections.defaultdict(list)
    for status in statuses:
        labels_by_reason = identified_labels if status.is_identified else skipped_labels
        labels_by_reason[status.reason].append(status.label)
    sentences = []
    for reason, labels in sorted(identified_labels.items()):
        sentences.append(f"Identified by {reason}: {format_list(labels, len(labels))}.")
    for reason, labels in sorted(skipped_labels.items()):
        sentences.append(f"Left alone, as {reason}: {format_list(labels, MAX_LISTED_VARIETIES)}.")
    return sentences
