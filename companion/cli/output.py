"""How the rule commands print: JSON, marks, and a rule that was not understood."""

import json
from typing import Any

import click

from companion.rules import RuleError
from koan.graphs import Graph
from koan.variants import AnyKoan


def mark(koan: AnyKoan, verdict: bool) -> str:
    return (("false", "true") if isinstance(koan, Graph) else ("black", "white"))[verdict]


def error_to_json(error: RuleError) -> dict[str, Any]:
    """`error`, with `readings`, `position`, `suggestion` and `completions` where there are any."""
    details = {
        "readings": list(error.readings) or None,
        "position": error.position,
        "suggestion": error.suggestion,
        "completions": list(error.completions) or None,
    }
    return {"error": str(error)} | {key: value for key, value in details.items() if value is not None}


def error_for_people(text: str, error: RuleError) -> str:
    """The error's sentence, and then its readings, or the rule with the place marked."""
    lines = [str(error), *(f"  - {reading}" for reading in error.readings)]
    if error.position is not None and text.strip() and text.isprintable():
        lines += [f"  {text}", f"  {' ' * error.position}^"]
    return "\n".join(lines)


def print_json(data: object) -> None:
    click.echo(json.dumps(data))
