"""The touch editor's API. It holds no state: each request brings a koan, and each answer returns the changed one."""

from collections.abc import Mapping
from typing import Annotated, Any, cast

from companion.service.fields import (
    Amount,
    FieldError,
    ListOf,
    Number,
    Numbers,
    RequestBody,
    Texts,
    Unparsed,
    structure,
    structure_field,
)
from companion.web.http.koan_limits import check_count, koan_given, limited_effort, within_limits
from companion.web.routing import Move, Routes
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
from koan.space.describing import describe_space
from koan.stash import MAX_COPIES, Stash
from koan.words import Colour, Orientation, Size, parse_colours

blueprint = Routes("editor", __name__, url_prefix="/api/editor")

MAX_NOTATION_CHARACTERS = 2000


def _notation(value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_NOTATION_CHARACTERS:
        raise FieldError(f"Give {{}} as koan notation of at most {MAX_NOTATION_CHARACTERS} characters.")
    return value


def _object(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise FieldError("Send the {} as a JSON object.")
    return value


_SecondKoan = Annotated[tuple[int, ...], ListOf(int, "the ids that form the second koan")]


class Edit(RequestBody):
    """`edit` has an `op` of `EDITS`, and that one's fields. The drawing keeps `bearing_deg` if it is given.

    With `colours`, the edit may bring in no piece that a set of those, with `copies` of each, lacks.
    """

    koan: Unparsed = None
    edit: Annotated[Mapping[str, Any] | None, _object] = None
    bearing_deg: Amount | None = None
    colours: Texts | None = None
    copies: Number = MAX_COPIES
    svg: bool = True
    space: bool = False


class Remove(RequestBody):
    """One `piece`, or several `pieces`."""

    piece: Number | None = None
    pieces: Numbers | None = None

    def indices(self) -> tuple[int, ...]:
        return self.pieces or (structure_field("piece", Number, self.piece),)


def _add(koan: Koan | None, colour: Colour, size: Size) -> Koan:
    check_count(len(koan or ()) + 1)
    return editing.add(koan, colour, size)


def _type(_: Koan | None, text: Annotated[str, _notation]) -> Koan:
    """`text` is notation."""
    within_limits(parse_koan(text, posed=False))
    return parse_koan(text)


def _place(koan: Koan | None, pieces: Unparsed) -> Koan:
    """Each of `pieces` has `id`, `colour`, `size`, `position_mm` and `rotation`. Ids after the last add pieces."""
    entries = pieces if isinstance(pieces, list) else []
    is_listed = entries and all(isinstance(entry, Mapping) and "id" in entry for entry in entries)
    # Rounded now as they will be in the answer, or a fact on the edge might change and seem to be overruled.
    if not is_listed or not (solids := koan_given(koan_to_json(koan_given({"pieces": entries}))).solids):
        raise InputError("Give pieces as a list, each with its id, colour, size, position_mm and rotation.")
    moves = {entry["id"]: solid for entry, solid in zip(entries, solids, strict=True)}
    check_count(len({*range(len(koan or ())), *moves}))
    return editing.place(koan, moves)


def _remove(koan: Koan, asked: Remove) -> Koan | None:
    return editing.remove(koan, *asked.indices())


def _overrule(
    koan: Koan,
    piece: Number,
    orientation: Orientation | None = None,
    grounded: bool | None = None,
    relation: Relation | None = None,
    other: Number | None = None,
    holds: bool | None = None,
) -> Koan:
    """An `orientation`, whether it is `grounded`, or whether a `relation` to an `other` piece `holds`."""
    if orientation:
        return editing.overrule(koan, Oriented(piece, orientation))
    if grounded is not None:
        return editing.overrule(koan, Grounded(piece, grounded))
    claimed = structure_field("relation", Relation, relation), structure_field("other", Number, other)
    return editing.overrule(koan, Related(piece, *claimed, structure_field("holds", bool, holds)))


#: The edits that need no koan to start from.
_FIRST_EDITS = {"add": Move(_add), "type": Move(_type), "place": Move(_place)}
_BETWEEN_TWO = (editing.stack, editing.nest, editing.hook, editing.lean, editing.touch, editing.point)
EDITS = {
    **_FIRST_EDITS,
    "colour": Move(editing.set_colour, "piece", "colour"),
    "size": Move(editing.set_size, "piece", "size"),
    "orientation": Move(editing.set_orientation, "piece", "orientation"),
    "remove": Move(_remove),
    "apart": Move(editing.set_apart, "piece"),
    #: `degrees` are anticlockwise.
    "turn": Move(editing.turn, "piece", "degrees"),
    "slide": Move(editing.slide, "piece", "x_mm", "y_mm"),
    "overrule": Move(_overrule),
    #: Drops every overruled fact.
    "clear": Move(editing.clear_overrules),
    **{each.__name__: Move(each, "piece", "other") for each in _BETWEEN_TWO},
}


@blueprint.post("/edit")
def edit(*, asked: Edit) -> dict[str, Any]:
    """Applies `edit`, if there is one, to `koan`, which may be null. Gives just `{"koan": null}` if no piece is left.

    Otherwise it gives `koan`, `svg`, `bearing_deg`, `notation`, and the `touches` and `rays` to draw. In sentences, it
    gives `pieces`, `overruled`, the touches and rays that were `lost`, `captions` that name pieces by colour and size,
    and if it is asked for, `space`: the directions and distances.
    """
    stash = None if asked.colours is None else Stash(parse_colours(",".join(asked.colours)), asked.copies)
    with limited_effort():
        before = None if asked.koan is None else koan_given(asked.koan)
        koan = before if asked.edit is None else _edited(before, asked.edit)
        if koan is None:
            return {"koan": None}
        if stash:
            editing.check_in_set(koan, stash, before)
        koan = editing.posed(within_limits(koan))
        answer = _shown(koan, asked.bearing_deg, with_svg=asked.svg)
        answer["lost"] = _lost(before, koan, asked.edit) if before and asked.edit else []
        return answer | ({"space": describe_space(koan)} if asked.space else {})


@blueprint.post("/split")
def split(*, koan: Unparsed, pieces: _SecondKoan) -> dict[str, Any]:
    """Answers with `koans`: what is left of `koan`, and then its `pieces`."""
    with limited_effort():
        parts = editing.split(koan_given(koan), set(pieces))
    return {"koans": [koan_to_json(each) for each in parts]}


@blueprint.post("/merge")
def merge(*, koans: Unparsed) -> dict[str, Any]:
    """Answers as `edit` does, with the two `koans` as one."""
    if not isinstance(koans, list) or len(koans) != 2:
        raise InputError("Give koans as a list of the two koans to merge.")
    with limited_effort():
        first, second = map(koan_given, koans)
        check_count(len(first) + len(second))
        return _shown(editing.posed(within_limits(editing.merge(first, second))), None)


def _edited(koan: Koan | None, edit: Mapping[str, Any]) -> Koan | None:
    operation = str(edit.get("op"))
    if koan is None and operation not in _FIRST_EDITS:
        raise InputError("There is no koan to change yet; add a piece first.")
    if operation not in EDITS:
        raise InputError(f"Give op as one of {', '.join(EDITS)}.")
    return cast(Koan | None, EDITS[operation].make(koan, edit))


def _lost(before: Koan, after: Koan, edit: Mapping[str, Any]) -> list[str]:
    """A sentence for each touch or ray that an edit ended without naming it."""
    if edit["op"] in ("type", "overrule"):
        return []
    removed = structure(Remove, edit).indices() if edit["op"] == "remove" else ()
    names = piece_names(after)
    return [
        as_sentence(f"{names[each.piece]} no longer {each.relation.replace('_', ' ')} {names[each.other]}")
        for each in editing.lost_touches_and_rays(before, after, set(removed))
    ]


def _shown(koan: Koan, bearing_deg: float | None, *, with_svg: bool = True) -> dict[str, Any]:
    """The answer for a posed koan."""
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
