"""The manual's examples, run as they are printed."""

import doctest
import re
import shutil

import pytest
from conftest import ROOT, get_shared_path, run_roboborrow

PAGES = [ROOT / "README.md", ROOT / "RELEASING.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK = re.compile(r"```(console|python)\n(.*?)```", re.DOTALL)
PAGES_WITH_EXAMPLES = [page for page in PAGES if CODE_BLOCK.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_print_the_documented_output(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if page.name == "study.md":
        shutil.copytree(get_shared_path("wordlists/saenkoromance"), tmp_path / "saenkoromance")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for block_language, block in CODE_BLOCK.findall(page.read_text("utf-8")):
        if block_language == "python":
            example = doctest.DocTestParser().get_doctest(block, namespace, page.name, None, 0)
            assert example.examples
            assert runner.run(example, clear_globs=False).failed == 0
            namespace = example.globs
            continue
        command_line, expected = block.removeprefix("$ roboborrow ").split("\n", 1)
        result = run_roboborrow(command_line)
        assert result.status == 0, result.log
        is_match = doctest.OutputChecker().check_output(expected, result.stdout, doctest.ELLIPSIS)
        assert is_match, result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_exist(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
