"""The touch editor's API. It holds no state: each request brings a koan, and each answer returns the changed one."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, TypeVar

from flask import Blueprint

from companion.web.http.fields import posted_json
from companion.web.http.measuring import check_count, koan_given, limited_effort, within_limits
from koan import editing
from koan.core import Koan, Relation
from koan.describing import as_sentence, describe_pieces, piece_names
from koan.drawing import draw_svg, view_bearing_deg
from koan.drawing.scene import scene_of
from koan.errors import InputError
from koan.geometry import effort
from koan.geometry.claims import Grounded, Oriented, Related, claim_in_words, overruled
from koan.notation import koan_notation, parse_koan
from koan.serial import koan_to_json
from koan.solid import Solid
from koan.stash import MAX_COPIES, Stash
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

    def indices(self, key: str) -> list[int]:
        if not isinstance(values := self.data.get(key), list) or not all(type(value) is int for value in values):
            raise InputError(f"Give {key} as a list of the ids of pieces.")
        return values

    def stash(self, key: str) -> Stash:
        value = self.data[key]
        colours, copies = (value.get("colours"), value.get("copies", MAX_COPIES)) if type(value) is dict else (0, 0)
        if not isinstance(colours, list) or type(copies) is not int:
            raise InputError(f"Give {key} as colours, a list, and copies, a whole number.")
        return Stash(tuple(_Fields({"colour": each}).word(Colour, "colour") for each in colours), copies)


@blueprint.post("/edit")
def edit() -> dict[str, Any]:
    """Applies `edit`, if there is one, to `koan`, which may be null. The drawing keeps `bearing_deg` if it is given."""
    body = _Fields(posted_json())
    bearing_deg = None if body.data.get("bearing_deg") is None else body.number("bearing_deg")
    stash = None if body.data.get("set") is None else body.stash("set")
    if not isinstance(change := body.data.get("edit"), Mapping | None):
        raise InputError("Send the edit as a JSON object.")
    with limited_effort():
        before = None if body.data.get("koan") is None else koan_given(body.data["koan"])
        koan = before if change is None else _edited(before, _Fields(change))
        if koan is None:
            return {"koan": None}
        if stash:
            editing.check_in_set(koan, stash, before)
        shown = _shown(koan, bearing_deg, with_svg="svg" not in body.data or body.flag("svg"))
        return shown | {"lost": _lost(before, koan, _Fields(change)) if before and change else []}


@blueprint.post("/split")
def split() -> dict[str, Any]:
    """Answers with `koans`: what is left of `koan`, and then its `pieces`."""
    body = _Fields(posted_json())
    pieces = body.indices("pieces")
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
        within_limits(parse_koan(text, posed=False))
        return parse_koan(text)
    if operation == "place":
        moves = _moves(edit.data.get("pieces"))
        check_count(len({*range(len(koan or ())), *moves}))
        return editing.place(koan, moves)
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
            return editing.remove(koan, *_removed(edit))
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
        "Give op as one of add, type, place, colour, size, orientation, remove, apart, turn, slide, overrule, clear, "
        f"{', '.join(_BETWEEN_TWO)}."
    )


def _moves(entries: object) -> dict[int, Solid]:
    """The pieces of a `place` edit, by their ids."""
    if isinstance(entries, list) and entries and all(isinstance(entry, Mapping) for entry in entries):
        ids = [_Fields(entry).index("id") for entry in entries]
        # Rounded now as they will be in the answer, or a fact on the edge might change and seem to be overruled.
        if solids := koan_given(koan_to_json(koan_given({"pieces": entries}))).solids:
            return dict(zip(ids, solids, strict=True))
    raise InputError("Give pieces as a list, each with its id, colour, size, position_mm and rotation.")


def _removed(edit: _Fields) -> list[int]:
    if edit.data.get("op") != "remove":
        return []
    return edit.indices("pieces") if "pieces" in edit.data else [edit.index("piece")]


def _lost(before: Koan, after: Koan, edit: _Fields) -> list[str]:
    """A sentence for each touch or ray that an edit ended without being asked to."""
    if edit.data.get("op") in ("type", "overrule"):
        return []
    names = piece_names(after)
    return [
        as_sentence(f"{names[each.piece]} no longer {each.relation.replace('_', ' ')} {names[each.other]}")
        for each in editing.lost_touches_and_rays(before, after, set(_removed(edit)))
    ]


def _claim(edit: _Fields) -> Oriented | Grounded | Related:
    piece = edit.index("piece")
    if "orientation" in edit.data:
        return Oriented(piece, edit.word(Orientation, "orientation"))
    if "grounded" in edit.data:
        return Grounded(piece, edit.flag("grounded"))
    return Related(piece, edit.word(Relation, "relation"), edit.index("other"), edit.flag("holds"))


def _shown(koan: Koan, bearing_deg: float | None, *, with_svg: bool = True) -> dict[str, Any]:
    koan = editing.posed(within_limits(koan))
    # Placing the letters measures no pieces, and takes about as long as this.
    effort.count(2 * len(koan) ** 2)
    if bearing_deg is None:
        bearing_deg = view_bearing_deg(koan)
    scene = scene_of(koan)
    return {
        "koan": koan_to_json(koan),
        "svg": draw_svg(koan, bearing_deg=bearing_deg, compact=True, numbered=True) if with_svg else None,
        "bearing_deg": bearing_deg,
        "notation": koan_notation(koan),
        "pieces": describe_pieces(koan),
        "captions": describe_pieces(koan, piece_names(koan)),
        "overruled": [claim_in_words(claim) for claim in overruled(koan)],
        "touches": [{"pieces": [at.first, at.second], "path_mm": at.ends.round(2).tolist()} for at in scene.contacts],
        "rays": [{"pieces": [ray.pointer, ray.target], "path_mm": ray.path.round(2).tolist()} for ray in scene.arrows],
    }
