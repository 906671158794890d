"""Streaming download of the current Wiktionary dump."""

import datetime
import email.utils
import os

lazy import requests
lazy import urllib3

from ..errors import RoboborrowError
from ..io.streams import open_decompressed
from ..text.profile import Profile
from . import wiktextract
from .extract import Extract

DEFAULT_URL = "https://kaikki.org/dictionary/raw-wiktextract-data.jsonl.gz"
#: The environment variable that overrides `DEFAULT_URL`.
URL_VARIABLE = "ROBOBORROW_DUMP_URL"
#: The timeout for connecting and for each read.
TIMEOUT_SECONDS = 60


def download_dump(profile: Profile) -> Extract:
    """Return the extract of the profile's daughter languages, parsing the dump as it arrives."""
    url = os.environ.get(URL_VARIABLE) or DEFAULT_URL
    headers = {"Accept-Encoding": "identity"}
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS, headers=headers) as response:
            extract = _read_response(response, url, profile)
    except urllib3.exceptions.HTTPError as error:
        raise RoboborrowError(f"The connection to {url} broke before the dump ended.") from error
    except requests.RequestException as error:
        raise RoboborrowError(f"Cannot reach {url} ({type(error).__name__}).") from error
    extract.date = str(_parse_dump_date(response.headers.get("Last-Modified", "")))
    extract.check_not_empty(url)
    return extract


def _read_response(response: requests.Response, url: str, profile: Profile) -> Extract:
    if not response.ok:
        raise RoboborrowError(f"{url} returned HTTP {response.status_code} {response.reason}.")
    content_length = response.headers.get("Content-Length", "")
    byte_count = int(content_length) if content_length.isdigit() else None
    with open_decompressed(response.raw, url, byte_count) as stream:
        return wiktextract.read_stream(stream, url, profile, profile.daughters, donor_words=True)


def _parse_dump_date(last_modified: str) -> datetime.date:
    """Return the date in a Last-Modified header, or today's date if it has none."""
    if not (timestamp := email.utils.parsedate(last_modified)):
        return datetime.date.today()
    year, month, day, *_ = timestamp
    return datetime.date(year, month, day)
