"""The manual's shell lines: finding them, checking what they name, and running those that are `zendo` commands."""

import itertools
import re
import shlex
from pathlib import Path

import click
from click.testing import CliRunner

from companion.cli import main
from tests.docs.manual import ROOT, Page
from tests.docs.reference import options


def shell_lines(page: Page) -> list[str]:
    """Those of its blocks, without their remarks."""
    lines = [line for block in page.blocks("sh") for line in block.splitlines()]
    lines += [line[2:] for block in page.blocks("console") for line in block.splitlines() if line.startswith("$ ")]
    return [bare(line) for line in lines if bare(line)]


def bare(line: str) -> str:
    return re.sub(r"(^|\s)#\s.*", "", line).strip()


def _commands(line: str) -> list[list[str]]:
    return [shlex.split(each.strip().removeprefix("sudo ")) for each in line.split(" && ")]


def is_zendo(line: str) -> bool:
    return line.split()[0] in {"zendo", "./run"}


def faults_of(line: str) -> list[str]:
    """The commands, flags and choices in a line that do not exist. Only the project's own programs are looked at."""
    faults = []
    for program, *words in _commands(line):
        words = [word.strip("[]") for word in words]
        if program == "zendo" or (program == "./run" and words[:1] not in (["test"], ["setup"])):
            faults += _unknown_to_zendo(words)
        elif Path(program).name == "python" and words[0] == "-m":
            faults += _unknown_in_source(_source_of(words[1]), words[2:])
        elif Path(program).name == "python":
            faults += _unknown_in_source(ROOT / words[0], words[1:])
        elif program.startswith("deploy/"):
            faults += _unknown_in_source(ROOT / program, words)
    return [f"{line}: {fault}" for fault in faults]


def _unknown_to_zendo(words: list[str]) -> list[str]:
    command: click.Command = main
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        name, *words = words
        if not (command := command.get_command(click.Context(command), name)):
            return [name]
    flags = {flag: each for each in options(command) for flag in each.opts + each.secondary_opts}
    unknown = [word for word in words if word.startswith("--") and word not in {*flags, "--help"}]
    for flag, value in itertools.pairwise(words):
        if flag in flags and isinstance(flags[flag].type, click.Choice) and value not in flags[flag].type.choices:
            unknown.append(value)
    return unknown


def _source_of(module: str) -> Path:
    path = ROOT.joinpath(*module.split("."))
    return path / "__main__.py" if path.is_dir() else path.with_suffix(".py")


def _unknown_in_source(path: Path, words: list[str]) -> list[str]:
    """The text is searched, since some of these programs need libraries that only training installs."""
    if not path.is_file():
        return [path.name]
    source = path.read_text(encoding="utf-8")
    unknown = [word for word in words if word.startswith("--") and not re.search(rf"{word}(?![\w-])", source)]
    if "@click.group" in source and words and f"def {words[0]}(" not in source:
        unknown.append(words[0])
    return unknown


def run_zendo(line: str) -> str:
    """Runs the real command in this process, which spares a second of imports each time. Gives what it prints."""
    printed = ""
    for _, *words in _commands(line):
        words, file = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        if file:
            Path(file).write_text(result.stdout, encoding="utf-8")
        else:
            printed += result.output
    return printed
