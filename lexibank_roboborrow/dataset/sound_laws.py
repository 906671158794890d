"""The dataset's table of sound laws."""

from collections.abc import Iterable

from ..lexicon.corpus import Corpus
from ..predictions.columns import define_column
from ..sound_laws.laws import SoundLaw
from ..sound_laws.sound_change import SoundChangeModel
from ..sources.dictionary import ANCESTOR
from ..sources.records import INHERITED
from .writer import CldfRow, DatasetWriter

SOUND_LAW_TABLE = "sound_laws.csv"
_COLUMNS = [
    define_column("ID", "The language, and a number that holds for this build.", term="id"),
    define_column(
        "Language_ID", "The language whose inherited words follow it.", term="languageReference"
    ),
    define_column(
        "Ancestral", "Letters of the etymon: a vowel, a cluster, or an ending after a hyphen."
    ),
    define_column("Reflex", "What they became. Empty if they were lost."),
    define_column("Environment", "Where they stand and, after a comma, any narrower condition."),
    define_column("Count", "The inherited words that follow it.", "integer"),
    define_column(
        "Exceptions", "The inherited words with those letters there that do not.", "integer"
    ),
    define_column("Examples", "Words that follow it.") | {"separator": "; "},
    define_column("Counterexamples", "Words that do not.") | {"separator": "; "},
]


def fit_sound_laws(corpus: Corpus) -> list[SoundLaw]:
    """Return the sound laws that the inherited words of the corpus's dictionary follow."""
    inherited_pairs = [
        (*statement.word, *statement.source)
        for statement in corpus.dictionary.list_distinct(ANCESTOR)
        if statement.label == INHERITED
    ]
    return SoundChangeModel.fit(corpus.lemmas, inherited_pairs, fit_reflex_generator=False).laws


def add_sound_law_table(writer: DatasetWriter, laws: Iterable[SoundLaw]) -> None:
    """Add sound_laws.csv, with one row per law."""
    table = writer.cldf.add_table(SOUND_LAW_TABLE, *_COLUMNS, primaryKey="ID")
    table.common_props["dc:description"] = (
        "Regular correspondences in spelling, learnt from the dictionaries' inherited words."
    )
    writer.objects[SOUND_LAW_TABLE] = [
        _build_law_row(law, row_number) for row_number, law in enumerate(laws, start=1)
    ]


def _build_law_row(law: SoundLaw, row_number: int) -> CldfRow:
    return {
        "ID": f"{law.language}-{row_number}",
        "Language_ID": law.language,
        "Ancestral": law.source,
        "Reflex": law.outcome,
        "Environment": law.full_environment,
        "Count": law.word_count,
        "Exceptions": law.total_count - law.word_count,
        "Examples": law.examples,
        "Counterexamples": law.exceptions,
    }
