"""Runs the manual's examples as a reader would, each page from top to bottom in an empty folder.

A block with a title is a file to save, or to extend if the title ends in "(add)". Blocks of `bash` and `python` are
run. Blocks of `sh` need something that a test lacks, such as a cluster, and are only shown.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

CHECKOUT = Path(__file__).parents[1]
PAGES = {str(page.relative_to(CHECKOUT)): page.read_text() for page in sorted(CHECKOUT.glob("docs/**/*.md"))}
PAGES["README.md"] = (CHECKOUT / "README.md").read_text()
BLOCK = re.compile(r'^```(\w*)(?: title="(\S+)( \(add\))?")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def pages_with(*languages):
    return [name for name, text in PAGES.items() if any(block[0] in languages for block in BLOCK.findall(text))]


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("bash", "python"))
def test_the_examples_run_and_write_the_files_that_the_page_names(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Other tests keep the remaining cores busy.
    namespace = {}
    for language, file, adds, code in BLOCK.findall(PAGES[page]):
        if file:
            with Path(file).open("a" if adds else "w") as stream:
                stream.write(code)
        elif language == "python":
            exec(code, namespace)
        elif language == "bash":
            ended = subprocess.run(["bash", "-e"], input=code, capture_output=True, text=True)
            assert ended.returncode == 0, f"{code}\n{ended.stdout}{ended.stderr}"
    if "bash" in {block[0] for block in BLOCK.findall(PAGES[page])}:
        named = re.findall(r"`(results/[-\w/]+\.\w+)`", PAGES[page])
        assert named and [name for name in named if not Path(name).exists()] == []


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_every_piece_of_a_study_fits_the_schema(page):
    schema = jsonschema.Draft202012Validator(json.loads((CHECKOUT / "docs/study.schema.json").read_text()))
    least = {"graphs": {"karate": {"builtin": "karate"}}, "methods": {"laplacian": {}}}
    for language, _, _, code in BLOCK.findall(PAGES[page]):
        if language == "yaml":
            schema.validate(least | yaml.safe_load(code))
