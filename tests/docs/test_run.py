"""`./run`, with a Python that only writes down what it is asked, since the real one would fetch the libraries."""

import os
import shutil
import subprocess

import pytest

from tests.docs.manual import ROOT

_STAND_IN = """#!/usr/bin/env bash
[[ $1 == -c ]] && exit
(IFS='|' && echo "${0##*/}|$*" >>"$ASKED")
if [[ $2 == venv ]]; then
  mkdir -p "$4/bin" && cp "$0" "$4/bin/python" && cp "$0" "$4/bin/zendo"
fi
[[ $2 != pip || ! $OFFLINE ]]
"""


class Clone:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "my games" / "zendo companion"
        self.root.mkdir(parents=True)
        for name in ("run", "pyproject.toml"):
            shutil.copy(ROOT / name, self.root)
        (folder / "python3").write_text(_STAND_IN)
        (folder / "python3").chmod(0o755)

    def run(self, *arguments, offline=False):
        """The result, and what was set up or run."""
        asked = self.folder / "asked"
        asked.write_text("")
        variables = {"PYTHON": str(self.folder / "python3"), "ASKED": str(asked), "OFFLINE": "1" * offline}
        result = subprocess.run(
            [self.root / "run", *arguments],
            env={"PATH": os.environ["PATH"], **variables},
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        lines = asked.read_text().splitlines()
        return result, ["venv" if "|venv|" in line else "pip" if "|pip|" in line else line for line in lines]


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_it_sets_up_once_and_then_needs_no_network(clone):
    result, asked = clone.run()
    assert (result.returncode, result.stdout, asked) == (0, "", ["venv", "pip", "zendo|serve|--demo"])
    assert clone.run("--port", "0", offline=True)[1] == ["zendo|serve|--demo|--port|0"]
    assert clone.run("read", "my table.jpg", offline=True)[1] == ["zendo|read|my table.jpg"]
    assert clone.run("test", "-k", "a or b")[1] == ["pip", "python|-m|pytest|-n|auto|--dist|loadfile|-k|a or b"]
    assert clone.run("test", offline=True)[1] == ["python|-m|pytest|-n|auto|--dist|loadfile"]


def test_it_sets_up_again_after_a_change_of_libraries_or_a_move(clone):
    clone.run("setup")
    with (clone.root / "pyproject.toml").open("a") as project:
        project.write("\n")
    assert clone.run("setup")[1] == ["pip"]
    clone.root = clone.root.rename(clone.folder / "elsewhere")
    assert [clone.run("setup")[1] for _ in range(2)] == [["pip"], []]


def test_with_no_network_it_says_so_and_tries_again_next_time(clone):
    result, asked = clone.run(offline=True)
    assert (result.returncode, asked) == (1, ["venv", "pip"])
    assert "connect to the internet" in result.stderr
    assert clone.run()[1] == ["pip", "zendo|serve|--demo"]
