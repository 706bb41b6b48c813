"""What was once public stays so, and is in the manual."""

import re
from fnmatch import fnmatchcase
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
    assert Page("docs/commands.md").text == reference(), "Run: python -m tests.docs.refresh"


@cache
def index():
    page = Page("docs/compatibility.md")
    return [
        (pattern, page.follow(re.search(r"\((.+)\)", link)[1]))
        for patterns, link in page.rows("Routes")
        for pattern in re.findall(r"`(.+?)`", patterns)
    ]


def page_of(path):
    return next(page for pattern, page in index() if fnmatchcase(path, pattern))


@cache
def paths_on(page):
    """A page gives a path in backticks, whole or as a stem and an ending.

    There, a word in capitals or angle brackets stands for an argument, or for any other word that the page quotes.
    """
    words = {re.sub(r"^…|\?.*", "", word).strip("/") for span in page.spans for word in span.split()}
    quoted = "|".join(["CODE", "ID", *(word for word in words if re.fullmatch(r"[a-z-]+", word))])
    pieces = {word: re.sub(r"[A-Z]+\b|<\w+>", f"(?:{quoted})", re.escape(word)) for word in words}
    stems = "|".join(piece for word, piece in pieces.items() if word.startswith(("api/", "t/", "lessons/"))) or "(?!)"
    endings = "|".join(piece for word, piece in pieces.items() if re.search(r"[a-z]|^CODE$|^$", word))
    return re.compile(rf"(?:/(?:{stems})(?:/CODE|/master|/student)?)?/(?:{endings})")


def is_described(path):
    return paths_on(page_of(path)).fullmatch(path)


def test_every_route_and_move_is_described_on_its_page(app):
    paths = sorted({path for _, path in routes(app)})
    missing = [f"{page_of(path).name} lacks {path}" for path in paths if not is_described(path)]
    assert not missing, "\n".join(missing)


@pytest.mark.parametrize("path", ["/api/tables/CODE/master/shuffle", "/api/other/join", "/api/host/start", "/about"])
def test_a_new_route_is_not_taken_as_described(path):
    assert not is_described(path)
