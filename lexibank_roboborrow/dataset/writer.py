"""pylexibank's writer and form row, adapted to work without catalogues."""

import dataclasses
from types import TracebackType
from typing import Any

import pylexibank
from cldfbench import CLDFWriter
from pylexibank.cldf import LexibankWriter

from ..predictions.columns import FORM_COLUMNS, define_column

#: The cells of one row of a CLDF table, by column name.
type CldfRow = dict[str, object]

_DESCRIPTIVE_COLUMNS = [
    define_column("Stage", "For a word cited from an older stage of the language, that stage."),
    define_column("Meaning", "The dictionary's gloss or, failing that, the concept's."),
    define_column(
        "Concepticon_ID", "The concept, if Concepticon's lists use the word for no other."
    ),
    define_column("Concepticon_Gloss", "That concept's name."),
    define_column("Dictionary_Etymology", "All that the dictionaries say of the word's source."),
]
FormRow = dataclasses.make_dataclass(
    "FormRow",
    [
        (column["name"], Any, dataclasses.field(default=None, metadata=column))
        for column in [*_DESCRIPTIVE_COLUMNS, *FORM_COLUMNS]
    ],
    bases=(pylexibank.Lexeme,),
)
# pylexibank writes this docstring to the metadata, as the description of the FormTable.
FormRow.__doc__ = (
    "Words and etymons. Value is the dictionary's spelling, Form is that spelling cleaned, and "
    "Segments are eSpeak NG's, and empty where it has no voice for the language. Loan is "
    "the dictionary's statement, never a model's."
)


class DatasetWriter(LexibankWriter):
    """A `LexibankWriter` that needs no CLTS catalogue and whose output is reproducible."""

    def analyze_segments(self, form_data: CldfRow) -> None:
        """Validate the segments of a form, if the command line names a CLTS catalogue."""
        if getattr(self.args, "clts", None):
            super().analyze_segments(form_data)

    def write(self, **tables: object) -> None:
        """Write the dataset without LingPy's settings, which hold a timestamp and local paths."""
        CLDFWriter.write(self, **tables)
        # Without a remote URL, cldfbench names the repository after the checkout's directory.
        for entity in self.cldf.properties.get("prov:wasDerivedFrom", ()):
            if entity.get("rdf:about") == self.dataset.dir.name:
                entity["rdf:about"] = self.dataset.id
        self.cldf.write_metadata()

    def __exit__(
        self,
        exception_type: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """Write the dataset only if the `with` block raised no exception."""
        if exception_type is None:
            super().__exit__(exception_type, exception, traceback)
