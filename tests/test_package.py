"""The package as it is installed and laid out."""

import ast
import collections
import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, read_csv

import lexibank_roboborrow as rb

PACKAGE_DIRECTORY = ROOT / "lexibank_roboborrow"


def parse_modules(directory):
    return {path: ast.parse(path.read_text("utf-8")) for path in directory.rglob("*.py")}


def test_imports_follow_the_documented_layers():
    manual = (ROOT / "docs/architecture.md").read_text("utf-8")
    layers = re.findall(r"^\| `(\w+)/` \|", manual, re.MULTILINE)
    for path, module in parse_modules(PACKAGE_DIRECTORY).items():
        package, *subpath = path.relative_to(PACKAGE_DIRECTORY).parts
        higher_layers = layers[layers.index(package) + 1 :] if subpath else []
        for node in ast.walk(module):
            if isinstance(node, ast.ImportFrom) and node.level == len(subpath) + 1 and node.module:
                assert node.module.split(".")[0] not in higher_layers, f"{path}: {node.module}"


def test_class_names_are_unique():
    counts = collections.Counter(
        node.name.lstrip("_")
        for module in parse_modules(PACKAGE_DIRECTORY).values()
        for node in ast.walk(module)
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_package_is_distributed():
    packages = {
        ".".join(path.parent.relative_to(ROOT).parts)
        for path in PACKAGE_DIRECTORY.rglob("__init__.py")
    }
    assert packages <= set((ROOT / "setup.cfg").read_text("utf-8").split())


def test_other_cldfbench_commands_import_no_heavy_library():
    code = """
import importlib, pkgutil, sys
import lexibank_roboborrow.commands as commands
for module in pkgutil.iter_modules(commands.__path__, commands.__name__ + "."):
    importlib.import_module(module.name)
print(*{"numpy", "sklearn", "lingpy", "torch"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_every_public_name_is_documented():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [
        name for name in rb.__all__ if not getattr(rb, name).__doc__ or name not in manual
    ] == []


@pytest.mark.slow
def test_installed_copy_builds_into_a_new_directory(tmp_path, small_template):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    shutil.copytree(small_template, source)
    shutil.copytree(ROOT / "lexibank_roboborrow", source / "lexibank_roboborrow")
    for name in ("setup.cfg", "pyproject.toml", "cldfbench_roboborrow.py"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "-q"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "wheel", *offline, "-w", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", site, wheel], check=True)
    (work / "cldf").mkdir(parents=True)
    (work / "metadata.json").write_text('{"id": "another"}')
    installed = set(site.rglob("*"))
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}

    def run_command(line):
        command = [sys.executable, "-m", "cldfbench", *line.split()]
        return subprocess.check_output(command, cwd=work, env=environment, text=True)

    assert run_command("roboborrow.explain fr:nuit la:nox").startswith(
        "French nuit < Latin nox: inherited"
    )
    run_command("makecldf roboborrow --glottolog -")
    assert "nuit" in {row["Form"] for row in read_csv(work / "roboborrow/cldf/forms.csv")}
    assert (list((work / "cldf").iterdir()), set(site.rglob("*"))) == ([], installed)
