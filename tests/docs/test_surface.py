"""What was once public stays so, and is in the manual."""

import re
from functools import cache

import pytest

from tests.docs.manual import Page
from tests.docs.reference import reference
from tests.docs.surface import broken, call_lines, promised, routes, surface


def test_everything_that_was_promised_still_holds(app):
    assert len(promised()) > 500
    assert broken(promised(), surface(app)) == []


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        (lambda text, posed=True, *, seed=0, more=1: None, True),
        (lambda text, posed=True, more=1, *, seed=0: None, True),
        (lambda text="", posed=True, *, seed=0: None, True),
        (lambda words, posed=True, *, seed=0: None, False),
        (lambda text, more=1, posed=True, *, seed=0: None, False),
        (lambda text, posed, *, seed=0: None, False),
        (lambda text, posed=True, *, seed=0, more: None, False),
        (lambda text, posed=True: None, False),
    ],
)
def test_a_function_may_gain_only_optional_parameters(later, holds):
    earlier = set(call_lines("f", lambda text, posed=True, *, seed=0: None))
    assert (not broken(earlier, set(call_lines("f", later)))) is holds


def test_the_command_reference_is_the_commands_help():
    assert Page("docs/reference/commands.md").text == reference(), "Run: python -m tests.docs.refresh"


@cache
def described_paths():
    """A pattern for the paths that the HTTP API's page gives in backticks, whole or as a stem and an ending.

    An ending counts only with a stem of its own section, or with a table's, under which most sections are.
    """
    sections = re.split(r"^## ", Page("docs/reference/http-api.md").prose, flags=re.M)
    return re.compile("|".join(_paths_in(section) for section in sections))


def _paths_in(section):
    """A word in capitals stands for an argument, or for any other word that the section quotes."""
    spans = re.findall(r"`([^`]+)`", section)
    words = {re.sub(r"\?.*", "", word).strip("/") for span in spans for word in span.split()}
    quoted = "|".join(["CODE", "ID", *(word for word in words if re.fullmatch(r"[a-z-]+", word))])
    pieces = {word: re.sub(r"[A-Z]+\b", f"(?:{quoted})", re.escape(word)) for word in words}
    stems = "|".join(piece for word, piece in pieces.items() if word.startswith("api/")) or "api/tables/CODE"
    endings = "|".join(piece for word, piece in pieces.items() if re.search(r"[a-z]|^CODE$|^$", word))
    return rf"(?:/(?:{stems})(?:/CODE|/master|/student)?)?/(?:{endings})"


def test_every_route_and_move_is_described(app):
    assert sorted({path for _, path in routes(app) if not described_paths().fullmatch(path)}) == []


@pytest.mark.parametrize(
    "path",
    [
        "/api/tables/CODE/master/shuffle",
        "/api/tables/CODE/master/refit",
        "/api/other/join",
        "/api/host/start",
        "/about",
    ],
)
def test_a_new_route_is_not_taken_as_described(path):
    assert not described_paths().fullmatch(path)
