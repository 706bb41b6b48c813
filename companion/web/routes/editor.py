"""The touch editor's API. It holds no state: each request brings a koan, and each answer returns the changed one."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from flask import Blueprint

from companion.service.fields import Between, FieldError, ListOf, Number, RequestBody, Unparsed, structure_field
from companion.web.http.bodies import Body, with_body
from companion.web.http.koan_limits import check_count, koan_given, limited_effort, within_limits
from companion.web.http.moves import Move, move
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


def _notation(value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_NOTATION_CHARACTERS:
        raise FieldError(f"Give {{}} as koan notation of at most {MAX_NOTATION_CHARACTERS} characters.")
    return value


def _object(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise FieldError("Send the {} as a JSON object.")
    return value


Amount = Annotated[float, Between(-1000, 1000)]


class Edit(RequestBody):
    """`edit` has an `op` of `EDITS`, and that one's fields. The drawing keeps `bearing_deg` if it is given."""

    koan: Unparsed = None
    edit: Annotated[Mapping[str, Any] | None, _object] = None
    bearing_deg: Amount | None = None


class Split(RequestBody):
    koan: Unparsed
    pieces: Annotated[tuple[int, ...], ListOf(int, "the ids that form the second koan")]


class Merge(RequestBody):
    koans: Unparsed


class Add(RequestBody):
    colour: Colour
    size: Size


class Type(RequestBody):
    text: Annotated[str, _notation]


class OnePiece(RequestBody):
    piece: Number


class TwoPieces(OnePiece):
    other: Number


class SetColour(OnePiece):
    colour: Colour


class SetSize(OnePiece):
    size: Size


class SetOrientation(OnePiece):
    orientation: Orientation


class Turn(OnePiece):
    degrees: Amount


class Slide(OnePiece):
    x_mm: Amount
    y_mm: Amount


class Overrule(OnePiece):
    """An `orientation`, whether it is `grounded`, or whether a `relation` to an `other` piece `holds`."""

    orientation: Orientation | None = None
    grounded: bool | None = None
    relation: Relation | None = None
    other: Number | None = None
    holds: bool | None = None

    def claim(self) -> Oriented | Grounded | Related:
        if self.orientation:
            return Oriented(self.piece, self.orientation)
        if self.grounded is not None:
            return Grounded(self.piece, self.grounded)
        relation = structure_field("relation", Relation, self.relation)
        other = structure_field("other", Number, self.other)
        return Related(self.piece, relation, other, structure_field("holds", bool, self.holds))


def _add(koan: Koan | None, r: Add) -> Koan:
    check_count(len(koan or ()) + 1)
    return editing.add(koan, r.colour, r.size)


def _between_two(edit: Callable[[Koan, int, int], Koan]) -> Move[Koan, Koan | None]:
    return move(TwoPieces, lambda koan, r: edit(koan, r.piece, r.other))


#: The edits that need no koan to start from.
_FIRST_EDITS: dict[str, Move[Koan | None, Koan | None]] = {
    "add": move(Add, _add),
    "type": move(Type, lambda koan, r: parse_koan(r.text, posed=False)),
}
EDITS: dict[str, Move[Any, Koan | None]] = {
    **_FIRST_EDITS,
    "colour": move(SetColour, lambda koan, r: editing.set_colour(koan, r.piece, r.colour)),
    "size": move(SetSize, lambda koan, r: editing.set_size(koan, r.piece, r.size)),
    "orientation": move(SetOrientation, lambda koan, r: editing.set_orientation(koan, r.piece, r.orientation)),
    "remove": move(OnePiece, lambda koan, r: editing.remove(koan, r.piece)),
    "apart": move(OnePiece, lambda koan, r: editing.set_apart(koan, r.piece)),
    "turn": move(Turn, lambda koan, r: editing.turn(koan, r.piece, r.degrees)),
    "slide": move(Slide, lambda koan, r: editing.slide(koan, r.piece, r.x_mm, r.y_mm)),
    "overrule": move(Overrule, lambda koan, r: editing.overrule(koan, r.claim())),
    "clear": move(RequestBody, lambda koan, r: editing.clear_overrules(koan)),
    **{
        each.__name__: _between_two(each)
        for each in (editing.stack, editing.nest, editing.hook, editing.lean, editing.touch, editing.point)
    },
}


@blueprint.post("/edit")
@with_body
def edit(body: Body[Edit]) -> dict[str, Any]:
    """Applies `edit`, if there is one, to `koan`, which may be null."""
    asked = body()
    with limited_effort():
        koan = None if asked.koan is None else koan_given(asked.koan)
        if asked.edit is not None:
            koan = _edited(koan, asked.edit)
        return {"koan": None} if koan is None else _shown(koan, asked.bearing_deg)


@blueprint.post("/split")
@with_body
def split(body: Body[Split]) -> dict[str, Any]:
    """Answers with `koans`: what is left of `koan`, and then its `pieces`."""
    asked = body()
    with limited_effort():
        parts = editing.split(koan_given(asked.koan), set(asked.pieces))
    return {"koans": [koan_to_json(each) for each in parts]}


@blueprint.post("/merge")
@with_body
def merge(body: Body[Merge]) -> dict[str, Any]:
    """Answers as `edit` does, with the two `koans` as one."""
    koans = body().koans
    if not isinstance(koans, list) or len(koans) != 2:
        raise InputError("Give koans as a list of the two koans to merge.")
    with limited_effort():
        first, second = map(koan_given, koans)
        check_count(len(first) + len(second))
        return _shown(editing.merge(first, second), None)


def _edited(koan: Koan | None, edit: Mapping[str, Any]) -> Koan | None:
    operation = str(edit.get("op"))
    if koan is None and operation not in _FIRST_EDITS:
        raise InputError("There is no koan to change yet; add a piece first.")
    if operation not in EDITS:
        raise InputError(f"Give op as one of {', '.join(EDITS)}.")
    return EDITS[operation].make(koan, edit)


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
