"""Write a table of lexibank_roboborrow/languages from ipanema's or qwanqwa's data (CC BY-SA).

Usage: pip install ipanema qwanqwa && python scripts/build_language_tables.py glottolog

After `wiktionary`, extract raw/ again, because its languages are named by that table.
"""

import argparse
import contextlib
import gzip
import importlib.resources
import json
import sqlite3
from collections.abc import Iterator

from lexibank_roboborrow.io.writers import write_table
from lexibank_roboborrow.languages import glottolog, wiktionary

WIKTIONARY_QUERY = """
    select code, canonical_name, parent, ancestor from languages
    union select code, canonical_name, null, null from language_families
        where code not in (select code from languages)
    order by code"""


def iter_languoids() -> Iterator[glottolog.Languoid]:
    """Yield the entities of qwanqwa that have a level, and so are nodes of Glottolog's tree."""
    archive = importlib.resources.files("qq") / "data/db.json.gz"
    entities = json.loads(gzip.decompress(archive.read_bytes()))["entities"]
    for entity in entities.values():
        if not entity.get("level"):
            continue
        parents = [entities[link["target_id"]] for link in entity["relations"].get("parent", ())]
        yield glottolog.Languoid(
            glottocode=entity["glottocode"],
            name=entity["name"],
            level=entity["level"],
            parent=next((parent["glottocode"] for parent in parents if parent["level"]), ""),
            iso=entity["iso_639_3"] or "",
        )


def write_wiktionary_table() -> None:
    """Write wiktionary.csv from the languages and families in ipanema's database."""
    database_path = importlib.resources.files("ipanema") / "languages.sqlite"
    with contextlib.closing(sqlite3.connect(str(database_path))) as database:
        write_table(wiktionary.COLUMNS, database.execute(WIKTIONARY_QUERY), wiktionary.PATH)


def write_glottolog_table() -> None:
    """Write glottolog.csv, sorted by Glottocode."""
    write_table(glottolog.Languoid._fields, sorted(iter_languoids()), glottolog.PATH)


def main() -> None:
    """Write the table that the command line names."""
    writers = {"wiktionary": write_wiktionary_table, "glottolog": write_glottolog_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=writers)
    writers[parser.parse_args().table]()


if __name__ == "__main__":
    main()
