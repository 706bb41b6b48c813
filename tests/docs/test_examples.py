"""The manual's examples are run, and print what it shows.

Those in the tables of koans.md, rules.md and graphs.md are tried in tests/koan, tests/rules and tests/rules/graphs.
"""

import doctest
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from calibration.setup import Setup
from companion.store.files import FILE_NAME
from koan.serial import koan_from_json
from tests.docs.manual import PAGES, ROOT, Page
from tests.docs.props import DATA, PROPS, stored_games
from tests.docs.shell import bare, is_zendo, run_zendo, shell_lines

#: Lines that are not run here, and why. test_pages.py still checks that their commands and flags exist.
SKIPPED = {
    r"\./run( test| setup \w+)?$": "It installs libraries. tests/docs/test_run.py tries the script, and CI runs it.",
    r"pip ": "It installs libraries. CI installs and runs the wheel.",
    r"sudo |journalctl ": "It is for a Pi. tests/deploy tries the installer.",
    r".* --host 0\.0\.0\.0": "It would open a port to the network, and perhaps the tester's own camera.",
    r"python -m training|.* training-data/": "It takes hours. tests/training runs a few steps of each.",
    r"(zendo|\./run) bench": "It repeats its work to time it. tests/cli runs it once.",
    r"zendo learn ": "It needs dozens of examples. tests/vision/adaptation runs it on those of a whole set.",
    r"python -m tests\.docs\.": "It rewrites the manual.",
}
#: The examples of released manuals, each with its digest, so that no renaming of the whole tree can rewrite one.
RELEASED = {"f52278a-python.txt": "9f68e1f730e25767", "f52278a-koans.txt": "66655349e353bebd"}
_SCRIPT = "localhost:8000"


def pages_with(*languages):
    return pytest.mark.parametrize("page", [it for it in PAGES if it.blocks(*languages)], ids=lambda it: it.name)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder, in which the project's sample files have their usual paths."""
    for name in ("benchmarks", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ZENDO_DATA", str(tmp_path / DATA))
    monkeypatch.setenv("ZENDO_PORT", "0")


@contextmanager
def serving(arguments):
    """The real server, in a process of its own. Gives its port."""
    command = [sys.executable, "-c", "from companion.cli import main; main()", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.kill()


def run_line(line):
    """What it prints."""
    assert is_zendo(line), f"Only zendo is run here; list this in SKIPPED: {line}"
    for word in line.split():
        if word in PROPS and not Path(word).exists():
            PROPS[word](Path(word))
    if line.split()[1] != "serve":
        return run_zendo(line)
    with serving(line.split()[1:]) as port, closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/api/health")
        assert json.load(connection.getresponse()) == {"ok": True}
    return ""


def run_python(examples, name):
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, name, name, 0))
    assert (failed, tried > 0) == (0, True)


def is_skipped(line):
    return any(re.match(pattern, line) for pattern in SKIPPED)


def test_every_block_says_what_it_is():
    known = {"sh", "console", "python", "json", "sql", "text"}
    assert [page.name for page in PAGES if not page.languages <= known] == []


def test_every_skip_and_prop_is_still_needed():
    lines = [line for page in PAGES for line in shell_lines(page)]
    assert [pattern for pattern in SKIPPED if not any(re.match(pattern, line) for line in lines)] == []
    assert set(PROPS) - {word for line in lines for word in line.split()} == set()


@pages_with("sh")
def test_commands_succeed_in_order(page, folder):
    lines = [bare(line) for block in page.blocks("sh") if _SCRIPT not in block for line in block.splitlines()]
    real = stored_games() if any(" archive " in line for line in lines) else {}
    for line in lines:
        if line and not is_skipped(line):
            run_line(" ".join(real.get(word, word) for word in line.split(" ")))


@pages_with("console")
def test_commands_print_what_is_shown(page, folder):
    for block in page.blocks("console"):
        for line, shown in re.findall(r"^\$ (.+)\n((?:(?!\$ ).*\n)*)", block, re.M):
            printed = run_line(bare(line))
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{line}\n{printed}"


def test_the_api_script_prints_what_its_remark_shows(folder):
    if not (shutil.which("curl") and shutil.which("jq")) and not os.environ.get("CI"):
        pytest.skip("This example needs curl and jq.")
    [script] = [block for page in PAGES for block in page.blocks("sh") if _SCRIPT in block]
    with serving(["serve"]) as port:
        command = ["bash", "-euo", "pipefail", "-c", script.replace(_SCRIPT, f"127.0.0.1:{port}")]
        printed = subprocess.check_output(command, text=True, env={**os.environ, "no_proxy": "127.0.0.1"})
    assert '"error"' not in printed
    assert printed.splitlines()[-1] == script.rpartition("# ")[2].strip()


@pages_with("python")
def test_python_examples_give_what_is_shown(page, folder):
    run_python("".join(page.blocks("python")), page.name)


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_manuals_python_examples_run_unchanged(name, folder):
    examples = (ROOT / "tests/docs/released" / name).read_text(encoding="utf-8")
    assert hashlib.sha256(examples.encode()).hexdigest()[:16] == RELEASED[name], "Mend the product, not this file."
    run_python(examples, name)


@pages_with("json")
def test_json_examples_are_koans_or_calibrations(page):
    for block in page.blocks("json"):
        example = json.loads(block)
        assert koan_from_json(example).pieces if "pieces" in example else Setup.parse(block).camera.size_px


def test_the_query_lists_the_stones(folder):
    stored_games()
    [query] = Page("docs/reference/formats.md").blocks("sql")
    with closing(sqlite3.connect(DATA / FILE_NAME)) as connection:
        assert {stone for _, _, stone, *_ in connection.execute(query)} == {"white", "black"}
