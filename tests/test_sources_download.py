"""The download command, against a local HTTP server."""

import contextlib
import gzip
import http.server
import threading

import pytest
from conftest import read_csv, run_cldfbench
from test_sources import build_wiktextract_line

from lexibank_roboborrow.sources.download import URL_VARIABLE


@contextlib.contextmanager
def serve_response(body, status=200, content_length=None):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Length", str(content_length or len(body)))
            self.send_header("Last-Modified", "Tue, 01 Dec 2026 08:00:00 GMT")
            self.end_headers()
            self.wfile.write(body)

    with (
        http.server.HTTPServer(("127.0.0.1", 0), Handler) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv(URL_VARIABLE, f"http://127.0.0.1:{server.server_port}/dump.jsonl.gz")
        patch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.handle_request, daemon=True)
        thread.start()
        yield
        thread.join(10)


def build_dump(dataset_directory, line_count=None):
    """Return a gzipped wiktextract dump of the dataset's etymologies, each with a gloss."""
    lines = [
        build_wiktextract_line(
            row["word"],
            row["language"],
            (
                "inh" if row["relation"] == "inherited" else "bor",
                row["source_language"],
                row["source_word"],
            ),
            senses=[{"glosses": [f"sense of {row['word']}"]}],
        )
        for row in read_csv(dataset_directory / "raw/wiktionary/etymologies.csv")
        if row["source_language"].islower()
    ]
    return gzip.compress("\n".join(lines[:line_count]).encode())


def read_file_contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("build_response", "message"),
    [
        (
            lambda full_dump, short_dump: (full_dump[:5000], 200, len(full_dump)),
            "broke before the dump ended",
        ),
        (lambda full_dump, short_dump: (full_dump[:5000],), "truncated"),
        (lambda full_dump, short_dump: (b"<html>Busy</html>",), "is not wiktextract's"),
        (lambda full_dump, short_dump: (b"", 503), "503"),
        (lambda full_dump, short_dump: (short_dump,), "only"),
    ],
)
def test_failed_download_leaves_dataset_unchanged(small_dataset, build_response, message):
    original_contents = read_file_contents(small_dataset)
    with serve_response(*build_response(build_dump(small_dataset), build_dump(small_dataset, 20))):
        result = run_cldfbench("download roboborrow")
    assert result.status == 1
    assert message in result.log
    assert read_file_contents(small_dataset) == original_contents


@pytest.mark.slow
def test_makecldf_uses_downloaded_dump(small_dataset):
    with serve_response(build_dump(small_dataset)):
        assert run_cldfbench("download roboborrow").status == 0
    assert run_cldfbench("makecldf roboborrow --glottolog -").status == 0
    (nuit,) = [row for row in read_csv(small_dataset / "cldf/forms.csv") if row["Form"] == "nuit"]
    assert (nuit["Meaning"], nuit["Inheritance_Verdict"]) == ("sense of nuit", "inherited")
    assert "dump of 2026-12-01" in (small_dataset / "cldf/cldf-metadata.json").read_text("utf-8")
