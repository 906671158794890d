"""An example dictionary format, with lines such as `Spanish jardín < French jardin (borrowed)`."""

import re
from pathlib import Path

from lexibank_roboborrow.errors import RoboborrowError
from lexibank_roboborrow.io.readers import read_text
from lexibank_roboborrow.sources.extract import Extract
from lexibank_roboborrow.sources.records import parse_relation
from lexibank_roboborrow.text.profile import Profile

LINE_PATTERN = re.compile(r"(.+) (\S+) < (.+) (\S+) \((.+)\)")


def read_glossary(path: Path, profile: Profile, encoding: str | None = None) -> Extract:
    """Return the etymologies in the file at `path`."""
    extract = Extract(profile, reference="glossary")
    for line_number, line in enumerate(read_text(path, encoding).content.splitlines(), 1):
        if match := LINE_PATTERN.fullmatch(line.strip()):
            language, word, source_language, source_word, relation = match.groups()
            language_id = profile.get_language(language).id
            extract.add_etymology(
                language_id, word, source_language, source_word, relation=parse_relation(relation)
            )
        elif line.strip():
            raise RoboborrowError(f"{path}, line {line_number}: expected an etymology.")
    return extract
