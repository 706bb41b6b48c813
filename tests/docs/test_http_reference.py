"""The HTTP API's page has every route, request and typed view, as the code now has them."""

import re
from typing import Annotated

import pytest

from companion.service.fields import Between, Line, Name, Number, RequestBody, Texts, Whole
from companion.web.http.bodies import OptionalFile
from companion.web.routing import Routes
from koan.words import Stone
from tests.docs.http_reference import PAGE, refreshed, written
from tests.docs.manual import Page
from tests.docs.surface import routes

page = Page(PAGE)


def test_the_page_is_not_stale(app):
    assert page.text == refreshed(page.text, app), "Run: python -m tests.docs.refresh"


def test_every_route_and_move_is_listed_once(app):
    listed = re.findall(r"^\| `([A-Z]+) (/\S*)` \|", page.text, re.M)
    by_hand = re.findall(r"^\| `([A-Z]+) (/\S*)` \|", written(page.text), re.M)
    for each in by_hand:
        listed.remove(each)
    assert sorted((method, re.sub(r"\b(?!CODE)[A-Z]+\b", "ID", path)) for method, path in listed) == sorted(routes(app))


def test_the_usual_limits_are_those_of_the_checks():
    assert f"one line of up to {Line().longest:,} characters" in page.text
    assert f"from 0 to {Whole().most:,}" in page.text


class Shuffle(RequestBody):
    """Either pile | or both. That is all."""

    stone: Stone = Stone.BLACK
    name: Name
    first: Number = 3
    last: Number = 3
    share: Annotated[float, Between(0, 1)] | None = None
    piles: Texts = ()
    deck: OptionalFile = None


def test_a_new_route_joins_its_section_and_the_written_text_stays(app):
    blueprint = Routes("shuffling", __name__)

    @blueprint.post("/api/host/learn/<int:number>/shuffle")
    def shuffle(number: int, *, asked: Shuffle):
        """Shuffles
        the `piles`. It saves nothing."""

    app.register_blueprint(blueprint)
    text = refreshed(page.text, app)
    assert (
        "| `POST /api/host/learn/N/shuffle` | **`name`**: text of up to 40 characters<br>"
        '`stone`: `white` or `black`, default `"black"`<br>`first`, `last`: whole number, default `3`<br>'
        "`share`: number from 0 to 1<br>`piles`: list of text<br>`deck`: file "
        r"| Shuffles the `piles`. It saves nothing. Either pile \| or both. That is all. |"
    ) in text.partition("## Learning a set")[2].partition("## Pages")[0].splitlines()
    assert written(text) == written(page.text)


def test_moves_that_share_a_request_are_described_apart():
    about = dict(re.findall(r"^\| `POST /api/tables/CODE/master/(\S+)` \|.*\| (.*) \|$", page.text, re.M))
    assert "are one koan" in about["join"]
    assert "are two koans" in about["keep-apart"]


def test_routes_cannot_lose_their_section(app):
    with pytest.raises(AssertionError, match="Exports"):
        refreshed(page.text.replace("## Exports", "## Downloads"), app)
