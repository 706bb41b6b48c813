"""The touch editor's API. It holds no state: each request brings a koan, and each answer returns the changed one."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, TypeVar

from flask import Blueprint

from companion.web.http.fields import posted_json
from companion.web.http.measuring import check_count, koan_given, limited_effort, within_limits
from koan import editing
from koan.core import Koan, Relation
from koan.describing import describe_pieces
from koan.drawing import draw_svg, view_bearing_deg
from koan.errors import InputError
from koan.geometry import effort
from koan.geometry.claims import Grounded, Oriented, Related, claim_in_words, overruled
from koan.notation import koan_notation, parse_koan
from koan.serial import koan_to_json
from koan.words import Colour, Orientation, Size

blueprint = Blueprint("editor", __name__, url_prefix="/api/editor")

MAX_NOTATION_CHARACTERS = 2000

_Word = TypeVar("_Word", bound=StrEnum)
_BETWEEN_TWO: dict[str, Callable[[Koan, int, int], Koan]] = {
    each.__name__: each
    for each in (editing.stack, editing.nest, editing.hook, editing.lean, editing.touch, editing.point)
}


class _Fields:
    """A JSON object whose fields are checked as they are read."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data = data

    def index(self, key: str) -> int:
        if type(value := self.data.get(key)) is not int:
            raise InputError(f"Give {key} as the id of a piece.")
        return value

    def number(self, key: str) -> float:
        if type(value := self.data.get(key)) not in (int, float) or not abs(self.data[key]) <= 1000:
            raise InputError(f"Give {key} as a number from -1000 to 1000.")
        return float(value or 0)

    def flag(self, key: str) -> bool:
        if not isinstance(value := self.data.get(key), bool):
            raise InputError(f"Give {key} as true or false.")
        return value

    def word(self, kind: type[_Word], key: str) -> _Word:
        if self.data.get(key) not in list(kind):
            raise InputError(f"Give {key} as one of {', '.join(kind)}.")
        return kind(self.data[key])


@blueprint.post("/edit")
def edit() -> dict[str, Any]:
    """Applies `edit`, if there is one, to `koan`, which may be null. The drawing keeps `bearing_deg` if it is given."""
    body = _Fields(posted_json())
    bearing_deg = None if body.data.get("bearing_deg") is None else body.number("bearing_deg")
    if not isinstance(change := body.data.get("edit"), Mapping | None):
        raise InputError("Send the edit as a JSON object.")
    with limited_effort():
        koan = None if body.data.get("koan") is None else koan_given(body.data["koan"])
        if change is not None:
            koan = _edited(koan, _Fields(change))
        return {"koan": None} if koan is None else _shown(koan, bearing_deg)


@blueprint.post("/split")
def split() -> dict[str, Any]:
    """Answers with `koans`: what is left of `koan`, and then its `pieces`."""
    body = _Fields(posted_json())
    pieces = body.data.get("pieces")
    if not isinstance(pieces, list) or not all(type(piece) is int for piece in pieces):
        raise InputError("Give pieces as a list of the ids that form the second koan.")
    with limited_effort():
        parts = editing.split(koan_given(body.data.get("koan")), set(pieces))
    return {"koans": [koan_to_json(each) for each in parts]}


@blueprint.post("/merge")
def merge() -> dict[str, Any]:
    """Answers as `edit` does, with the two `koans` as one."""
    koans = posted_json().get("koans")
    if not isinstance(koans, list) or len(koans) != 2:
        raise InputError("Give koans as a list of the two koans to merge.")
    with limited_effort():
        first, second = map(koan_given, koans)
        check_count(len(first) + len(second))
        return _shown(editing.merge(first, second), None)


def _edited(koan: Koan | None, edit: _Fields) -> Koan | None:
    operation = edit.data.get("op")
    if operation == "add":
        check_count(len(koan or ()) + 1)
        return editing.add(koan, edit.word(Colour, "colour"), edit.word(Size, "size"))
    if operation == "type":
        if not isinstance(text := edit.data.get("text"), str) or len(text) > MAX_NOTATION_CHARACTERS:
            raise InputError(f"Give text as koan notation of at most {MAX_NOTATION_CHARACTERS} characters.")
        return parse_koan(text, posed=False)
    if koan is None:
        raise InputError("There is no koan to change yet; add a piece first.")
    match operation:
        case "colour":
            return editing.set_colour(koan, edit.index("piece"), edit.word(Colour, "colour"))
        case "size":
            return editing.set_size(koan, edit.index("piece"), edit.word(Size, "size"))
        case "orientation":
            return editing.set_orientation(koan, edit.index("piece"), edit.word(Orientation, "orientation"))
        case "remove":
            return editing.remove(koan, edit.index("piece"))
        case "apart":
            return editing.set_apart(koan, edit.index("piece"))
        case "turn":
            return editing.turn(koan, edit.index("piece"), edit.number("degrees"))
        case "slide":
            return editing.slide(koan, edit.index("piece"), edit.number("x_mm"), edit.number("y_mm"))
        case "overrule":
            return editing.overrule(koan, _claim(edit))
        case "clear":
            return editing.clear_overrules(koan)
        case str() if operation in _BETWEEN_TWO:
            return _BETWEEN_TWO[operation](koan, edit.index("piece"), edit.index("other"))
    raise InputError(
        "Give op as one of add, type, colour, size, orientation, remove, apart, turn, slide, overrule, clear, "
        f"{', '.join(_BETWEEN_TWO)}."
    )


def _claim(edit: _Fields) -> Oriented | Grounded | Related:
    piece = edit.index("piece")
    if "orientation" in edit.data:
        return Oriented(piece, edit.word(Orientation, "orientation"))
    if "grounded" in edit.data:
        return Grounded(piece, edit.flag("grounded"))
    return Related(piece, edit.word(Relation, "relation"), edit.index("other"), edit.flag("holds"))


def _shown(koan: Koan, bearing_deg: float | None) -> dict[str, Any]:
    koan = editing.posed(within_limits(koan))
    # Placing the numbers measures no pieces, and takes about as long as this.
    effort.count(2 * len(koan) ** 2)
    if bearing_deg is None:
        bearing_deg = view_bearing_deg(koan)
    return {
        "koan": koan_to_json(koan),
        "svg": draw_svg(koan, bearing_deg=bearing_deg, compact=True),
        "bearing_deg": bearing_deg,
        "notation": koan_notation(koan),
        "pieces": describe_pieces(koan),
        "overruled": [claim_in_words(claim) for claim in overruled(koan)],
    }
