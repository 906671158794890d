"""Browser tests of the HTML reports, and of EDICTOR with an annotated wordlist."""

import functools
import http.server
import importlib.util
import re
import shutil
import threading
from pathlib import Path

import pytest
from conftest import ROOT, read_csv, run_roboborrow
from playwright.sync_api import sync_playwright

import lexibank_roboborrow as rb

VIEWPORT_WIDTHS = {"laptop": 1280, "phone": 375}


@pytest.fixture(scope="module")
def browser():
    if not (executable := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    context = browser.new_context()
    # Block HTTP requests to any host other than 127.0.0.1.
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    yield context.new_page()
    context.close()


@pytest.fixture(scope="module")
def page_paths(tmp_path_factory, french_rows, spanish_italian_rows):
    output_directory = tmp_path_factory.mktemp("pages")
    run_roboborrow("explain fr:constitution la:constitutio -o", output_directory / "pair.html")
    run_roboborrow("explain es:almohada es:noche -o", output_directory / "origin.html")
    run_roboborrow(
        "annotate", ROOT / "examples/words.csv", "-o", output_directory / "wordlist.html"
    )
    extra_rows = [
        french_rows[0] | {"word": "<img src=x>"},
        french_rows[0] | {"word": "cœur", "etymon": "cor", "label": "borrowed"},
    ]
    rb.write_page(
        rb.audit("inheritance", french_rows + extra_rows), output_directory / "audit.html"
    )
    rb.write_page(rb.audit("direction", spanish_italian_rows), output_directory / "loans.html")
    rb.reproduce(output_directory / "papers", french_rows, methods=["majority", "svm"])
    generated_paths = {path.stem: path for path in output_directory.glob("*.html")}
    return generated_paths | {
        "dataset": ROOT / "cldf/index.html",
        "papers": output_directory / "papers/index.html",
    }


@pytest.mark.parametrize(
    "name", ["pair", "origin", "wordlist", "audit", "loans", "dataset", "papers"]
)
def test_page_fits_viewport_and_supports_dark_theme(page, page_paths, name):
    page.goto(page_paths[name].as_uri())
    for device, width in VIEWPORT_WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        page.screenshot(path=page_paths["pair"].parent / f"{name}-{device}.png")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"


def test_explanation_page_starts_with_verdict(page, page_paths):
    page.goto(page_paths["pair"].as_uri())
    assert page.locator(".lead").first.inner_text().startswith("French borrowed it from Latin")


def test_audit_page_filters_rows_and_downloads_selected_corrections(page, page_paths, tmp_path):
    page.goto(page_paths["audit"].as_uri())
    visible_rows = page.locator("#entries > tbody > tr:visible")
    assert page.locator("img").count() == 0
    page.fill("#filter", "inherited")
    assert visible_rows.count() == 0
    page.fill("#filter", "coeur")
    page.goto(page_paths["pair"].as_uri())
    page.go_back()
    page.wait_for_function("count.textContent.startsWith('1 of')")
    visible_rows.locator("input").check()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "corrections.csv")
    (row,) = read_csv(tmp_path / "corrections.csv")
    assert (row["word"], row["source_word"], row["relation"]) == ("cœur", "cor", "inherited")


def test_edictor_loads_annotated_wordlist(page, tmp_path):
    rb.annotate(ROOT / "examples/words.csv", tmp_path / "out.tsv")
    app_directory = Path(importlib.util.find_spec("edictor").origin).parent / "app"
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=app_directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/edictor.html")
        page.set_input_files("#file", tmp_path / "out.tsv")
        page.wait_for_function("typeof STORE == 'string' && STORE.length")
        page.evaluate("showWLS(1)")
        header, row = page.evaluate("[WLS.header, WLS[19]]")
        server.shutdown()
    # EDICTOR drops the underscores from the names of columns.
    cells = dict(zip(header, row, strict=True))
    assert (cells["FORM"], cells["JUDGEDSOURCE"]) == ("bagaj", "French bagage")
