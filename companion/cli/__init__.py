"""The `zendo` command. Each subcommand is a module here, imported only when it is run."""

import importlib
from typing import Any

import click

from koan.errors import InputError

#: Each is a module of this package with a `click` command of the same name.
COMMANDS = (
    *("read", "judge", "disprove", "rule"),
    *("serve", "calibrate", "learn", "backup", "restore", "archive", "card", "doctor"),
    *("evaluate", "bench"),
)


class _Zendo(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.commands.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Zendo)
@click.version_option(package_name="zendo-companion")
def main() -> None:
    """Read Zendo koans from pictures, check rules against them, and keep a game's log."""
