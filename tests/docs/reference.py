"""docs/reference/commands.md, from the declarations that `--help` prints."""

import inspect
import textwrap
from collections.abc import Iterator

import click

from companion.cli import main

_OPENING = """\
# Commands

Every command and flag, as `--help` gives them. In a clone, `./run` [stands for `zendo`](installing.md#from-a-clone).
With `--json`, standard output has only JSON. Input that cannot be used gives a message and the exit status 1, and
wrong usage gives 2. `zendo --version` prints the release.

<!-- Written by python -m tests.docs.refresh. Change the help in companion/cli, not this file. -->
"""


def commands(command: click.Command = main, name: str = "zendo") -> Iterator[tuple[str, click.Command]]:
    """Each command that is not a group of others, under its whole name."""
    if not isinstance(command, click.Group):
        yield name, command
        return
    context = click.Context(command)
    for each in command.list_commands(context):
        yield from commands(command.get_command(context, each), f"{name} {each}")


def options(command: click.Command) -> list[click.Option]:
    return [each for each in command.params if isinstance(each, click.Option)]


def reference() -> str:
    index = [f"| [`{name}`](#{name.replace(' ', '-')}) | {_paragraphs(each)[0]} |" for name, each in commands()]
    sections = [_section(name, each) for name, each in commands()]
    return "\n".join([_OPENING, "| Command | Does |", "|---|---|", *index, "", *sections])


def _paragraphs(command: click.Command) -> list[str]:
    return [" ".join(each.split()) for each in inspect.cleandoc(command.help).split("\n\n")]


def _section(name: str, command: click.Command) -> str:
    usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))])
    details = [textwrap.fill(each, 120) for each in _paragraphs(command)[1:]]
    table = ["| Option | Meaning |", "|---|---|", *map(_row, options(command))]
    return "\n\n".join([f"## {name}", f"`{usage}`", *details, "\n".join(table)]) + "\n"


def _row(option: click.Option) -> str:
    meaning = [" ".join((option.help or "").split())]
    if isinstance(option.type, click.Choice):
        meaning.append(f"One of {', '.join(f'`{choice}`' for choice in option.type.choices)}.")
    if option.show_default:
        default = option.default if option.show_default is True else option.show_default
        meaning.append(f"Default: {default}.")
    if option.envvar:
        meaning.append(f"Or set `{option.envvar}`.")
    value = "" if option.is_flag else f" {option.metavar or option.type.name.split()[0].upper()}"
    return f"| `{', '.join(option.opts + option.secondary_opts)}{value}` | {' '.join(filter(None, meaning))} |"
