"""Conversion of a table's rows to queries for the origin model."""

from ...errors import RoboborrowError
from ...io.tables import Table
from ...models.origin.candidates import Query
from ...sources.dictionary import WordKey
from ...text.cell_parsing import is_null, parse_word
from ..base import ParseContext, ParsedTable, describe_ignored_forms
from ..protocols import TableParser, WordColumns

#: A longer meaning is truncated to this many characters.
MAX_MEANING_LENGTH = 200


class OriginParser(TableParser[Query]):
    """Parses a word and its optional meaning."""

    def list_word_columns(self, table: Table) -> list[WordColumns]:
        return [WordColumns("language", "word")]

    def parse_table(self, context: ParseContext, table: Table) -> ParsedTable[Query]:
        parsed: ParsedTable[Query] = ParsedTable([], [])
        meaning_column = table.select_column_name("meaning", "gloss", "concept")
        records = table.get_records("language", "word", "segments", meaning_column)
        for language, spelling, segments, meaning in records:
            try:
                language_id = context.resolve_language(language)
                cell = spelling or segments.replace(" ", "")
                word, further_forms = parse_word(context.profile, language_id, cell, "word")
            except RoboborrowError as error:
                parsed.cases.append(str(error))
                parsed.remarks.append("")
            else:
                meaning = "" if is_null(meaning) else meaning[:MAX_MEANING_LENGTH]
                parsed.cases.append(Query(language_id, word, meaning))
                parsed.remarks.append(describe_ignored_forms(word, further_forms))
        return parsed

    def list_headwords(self, case: Query) -> list[WordKey]:
        return [(case.language, case.word)]
