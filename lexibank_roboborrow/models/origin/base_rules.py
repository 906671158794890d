"""Affixation rules that propose bases for a word that was formed within its own language."""

import collections
import dataclasses
import difflib
import functools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

#: A prefix, an ending or a rule with fewer occurrences in training is discarded.
MIN_OCCURRENCE_COUNT = 2
#: The maximum number of letters that a rule removes from the end of a base.
MAX_ENDING_LENGTH = 4
#: The minimum number of letters that a word shares with its base.
MIN_STEM_LENGTH = 3
#: For each suffix, this many of the endings that it replaces most often are tried.
MAX_ENDINGS_PER_SUFFIX = 8
#: The same limit for an unlisted suffix, not counting the empty ending and the hyphen.
MAX_WILDCARD_ENDING_COUNT = 5
#: Represents a prefix or a suffix that is not listed.
WILDCARD = "*"

#: A rule's prior probability is linear in the ratio of the base's length to the word's.
PRIOR_INTERCEPT = 0.1
PRIOR_SLOPE = 0.3
#: The weight of the prior, in observations.
PRIOR_PSEUDOCOUNT = 2
#: A rule's probability is clipped to this distance from 0 and from 1.
MIN_PROBABILITY = 1e-3

#: The word's prefix, the ending that the base loses, and the word's suffix.
type Rule = tuple[str, str, str]


def extract_rule(word: str, base: str) -> Rule | None:
    """Return the rule that derives `word` from `base`, or None if they differ too much.

    `desabrochar` from `broche` gives (`desa`, `e`, `ar`).
    """
    if base.endswith("-"):
        return "", "-", word[len(base) - 1 :]
    matcher = difflib.SequenceMatcher(None, word, base, autojunk=False)
    word_start, base_start, stem_length = matcher.find_longest_match()
    ending_length = len(base) - stem_length
    if base_start > 0 or stem_length < MIN_STEM_LENGTH or ending_length > MAX_ENDING_LENGTH:
        return None
    return word[:word_start], base[stem_length:], word[word_start + stem_length :]


@dataclasses.dataclass
class BaseRules:
    """The affixation rules of one language.

    In every method, `word_indices` maps the language's words to their lexicon indices.
    """

    prefixes: list[str]
    #: By suffix, the endings of a base that it replaces.
    replaced_endings: dict[str, list[str]]
    #: By rule key, how often the rule produced a stated base, and how often any lexicon word.
    counts: dict[str, list[int]]

    @classmethod
    def fit(
        cls, words_with_bases: Sequence[tuple[str, list[str]]], word_indices: Mapping[str, int]
    ) -> BaseRules:
        """Return the rules of `words_with_bases`, in which a word that was not formed has none."""
        rules = [
            rule
            for word, bases in words_with_bases
            for base in bases
            if (rule := extract_rule(word, base))
        ]
        base_rules = cls(_select_prefixes(rules), _select_replaced_endings(rules), counts={})
        base_rules.counts = base_rules._count_outcomes(words_with_bases, word_indices)
        return base_rules

    def _count_outcomes(
        self, words_with_bases: Iterable[tuple[str, list[str]]], word_indices: Mapping[str, int]
    ) -> dict[str, list[int]]:
        correct_counts: collections.Counter[str] = collections.Counter()
        total_counts: collections.Counter[str] = collections.Counter()
        for word, stated_bases in words_with_bases:
            for base, rule in self._iter_analyses(word, word_indices):
                for key in _list_backoff_keys(rule):
                    total_counts[key] += 1
                    if base in stated_bases:
                        correct_counts[key] += 1
        return {
            key: [correct_counts[key], total_count]
            for key, total_count in sorted(total_counts.items())
            if total_count >= MIN_OCCURRENCE_COUNT
        }

    @functools.cached_property
    def _prefix_set(self) -> frozenset[str]:
        return frozenset(["", *self.prefixes])

    def _iter_analyses(
        self, word: str, word_indices: Mapping[str, int]
    ) -> Iterator[tuple[str, Rule]]:
        """Yield every possible base of `word` in `word_indices`, with the rule that applies."""
        for start in range(len(word) - MIN_STEM_LENGTH + 1):
            prefix = word[:start]
            if prefix not in self._prefix_set:
                if word[start:] in word_indices:
                    yield word[start:], (WILDCARD, "", "")
                continue
            for stop in range(start + MIN_STEM_LENGTH, len(word) + 1):
                suffix = word[stop:] if word[stop:] in self.replaced_endings else WILDCARD
                if prefix and suffix == WILDCARD:
                    continue
                for ending in self.replaced_endings.get(suffix, ()):
                    base = word[start:stop] + ending
                    if base not in word_indices or base == word:
                        continue
                    # If the ending begins with the word's next letter, a shorter rule applies.
                    if not ending or ending[0] != word[stop : stop + 1]:
                        yield base, (prefix, ending, suffix)

    def find_bases(self, word: str, word_indices: Mapping[str, int]) -> list[tuple[float, int]]:
        """Return (log odds, lexicon index) for each possible base of `word`, the best first."""
        best_log_odds: dict[int, float] = {}
        for base, rule in self._iter_analyses(word, word_indices):
            probability = PRIOR_INTERCEPT + PRIOR_SLOPE * len(base) / len(word)
            # The estimate for each key is the prior for the next, more specific one.
            for key in _list_backoff_keys(rule):
                correct_count, total_count = self.counts.get(key, (0, 0))
                smoothed_count = correct_count + PRIOR_PSEUDOCOUNT * probability
                probability = smoothed_count / (total_count + PRIOR_PSEUDOCOUNT)
            probability = min(max(probability, MIN_PROBABILITY), 1 - MIN_PROBABILITY)
            log_odds = math.log(probability / (1 - probability))
            base_index = word_indices[base]
            best_log_odds[base_index] = max(best_log_odds.get(base_index, -math.inf), log_odds)
        return sorted(zip(best_log_odds.values(), best_log_odds, strict=True), reverse=True)


def _select_prefixes(rules: Sequence[Rule]) -> list[str]:
    prefix_counts = collections.Counter(prefix for prefix, _, _ in rules if prefix)
    return sorted(
        prefix for prefix, frequency in prefix_counts.items() if frequency >= MIN_OCCURRENCE_COUNT
    )


def _select_replaced_endings(rules: Sequence[Rule]) -> dict[str, list[str]]:
    """Return by suffix, `WILDCARD` included, the endings that it replaces most often."""
    endings_by_suffix: dict[str, list[str]] = collections.defaultdict(list)
    pair_counts = collections.Counter((ending, suffix) for _, ending, suffix in rules)
    for ending, suffix in sorted(pair_counts, key=lambda pair: (-pair_counts[pair], pair)):
        is_frequent = pair_counts[ending, suffix] >= MIN_OCCURRENCE_COUNT
        if is_frequent and len(endings_by_suffix[suffix]) < MAX_ENDINGS_PER_SUFFIX:
            endings_by_suffix[suffix].append(ending)

    ending_counts = collections.Counter(ending for _, ending, suffix in rules if suffix)
    ranked_endings = sorted(ending_counts, key=lambda ending: (-ending_counts[ending], ending))
    wildcard_endings = ["", "-", *ranked_endings[:MAX_WILDCARD_ENDING_COUNT]]
    endings_by_suffix[WILDCARD] = list(dict.fromkeys(wildcard_endings))
    return dict(sorted(endings_by_suffix.items()))


def _list_backoff_keys(rule: Rule) -> list[str]:
    """Return the keys of `rule` in `BaseRules.counts`, from the general to the specific.

    A rule that changes both ends of a word is also counted for each end separately.
    """
    prefix, ending, suffix = rule
    full_key = "|".join(rule)
    if prefix and (ending or suffix):
        return [f"+|{ending}|{suffix}", f"{prefix}|+", full_key]
    return [full_key]
