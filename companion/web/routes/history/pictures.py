"""The photos and drawings of any round's koans, as far as its record has them."""

from flask import Response

from companion.service.history.rounds import record_at
from companion.service.tables import LiveTable
from companion.teaching.records import LoggedKoan
from companion.web.http.context import Json
from companion.web.routes.play import images
from companion.web.routing import AnyTable, Routes
from koan.core import Koan
from koan.drawing.shapes import LETTERS
from koan.variants import AnyKoan

blueprint = Routes("past_pictures", __name__, url_prefix="/api/tables/<code>/rounds/<int:number>/koans/<koan>")


@blueprint.get("/photo")
def photo(table: AnyTable, number: int, koan: str) -> Response:
    """A marked koan's JPEG, for anyone with the code."""
    found = _logged(table, number, koan)
    return images.jpeg(table, found.photo if found else None)


@blueprint.get("/drawing")
def past_drawing(table: AnyTable, number: int, koan: str) -> Response:
    """A marked koan's SVG, for anyone with the code."""
    found = _logged(table, number, koan)
    return images.svg(found.facts if found else None)


def _logged(table: LiveTable, number: int, koan: str) -> LoggedKoan | None:
    return next((each for each in record_at(table.snapshot, number).koans if each.id == koan), None)


@blueprint.app_template_global()
def look_of(koan: LoggedKoan) -> Json:
    """A koan as the `looks` macro takes it."""
    facts = koan.facts
    return {
        "id": koan.id,
        "photo": koan.photo is not None,
        "drawing": facts.digest if facts else None,
        "pieces": facts.summary if facts else None,
    }


@blueprint.app_template_global()
def colours_of(koan: AnyKoan) -> str:
    """The key to a compact drawing's letters, for those who cannot see its colours or have a photocopy."""
    if not isinstance(koan, Koan):
        return ""
    return " · ".join(dict.fromkeys(f"{LETTERS[piece.colour]}:\N{NO-BREAK SPACE}{piece.colour}" for piece in koan))
