"""Koans to and from the JSON that the commands print and the log stores."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from koan.core import Koan, Piece, Relation, SpaceFact
from koan.errors import InputError
from koan.geometry import derive
from koan.json_keys import check_keys
from koan.solid import Pose, Solid
from koan.words import Colour, Orientation, Size

_Word = TypeVar("_Word", bound=StrEnum)
_LISTED = [relation for relation in Relation if relation is not Relation.STACKED_ON]
#: Several full sets, and few enough that deriving every pair's facts stays under a few seconds.
MAX_PIECES = 120
_MAX_REACH_MM = 1e5
_MOST_ANSWERS = 1000
# Shared, since an empty set takes 216 bytes and most of a piece's relations are empty.
_NONE = frozenset[int]()
#: A koan's own, and those that are added by a reading, by `zendo read`, by a label and by a game's log.
_KOAN_KEYS = frozenset(
    {"pieces", "space"}
    | {"sure", "probability", "keys", "flaws", "alternatives"}
    | {"marker", "box_px", "supply", "may_join", "may_part"}
    | {"kind", "unstable"}
    | {"bearing_deg"}
)
_PIECE_KEYS = frozenset(
    {"colour", "size", "orientation", "grounded", "position_mm", "rotation", *(each.value for each in Relation)}
    | {"pose_unsure", "tip_px", "base_px"}
    | {"points_at_borderline", "touches_borderline"}
)


def koan_to_json(koan: Koan) -> dict[str, Any]:
    """`{"pieces": [...]}`, in which a piece's id is its index. Poses are rounded to a micrometre."""
    pieces = []
    for index, piece in enumerate(koan):
        entry: dict[str, Any] = {
            "id": index,
            "colour": piece.colour.value,
            "size": piece.size.value,
            "orientation": piece.orientation.value,
            "grounded": piece.grounded,
            "stacked_on": piece.stacked_on,
            **{relation.value: sorted(piece.related(relation)) for relation in _LISTED},
        }
        if piece.pose:
            entry["position_mm"] = np.round(piece.pose.position_mm, 3).tolist()
            entry["rotation"] = np.round(piece.pose.rotation, 5).tolist()
            entry |= {"pose_unsure": True} if piece.pose_unsure else {}
        pieces.append(entry)
    answers = {fact.code: holds for fact, holds in sorted(koan.answers)}
    return {"pieces": pieces, **({"space": answers} if answers else {})}


def koan_from_json(data: object) -> Koan:
    """The koan in `{"pieces": [...]}`. Raises `InputError` if it is malformed.

    Stated facts are taken as given. Those left out or null follow from the poses if every piece has one, and are
    otherwise those of a lone upright piece. Ids may be any distinct whole numbers. Unknown keys are refused.
    """
    if isinstance(data, Mapping) and any(str(key).lower() == "pieces" for key in data):
        check_keys(data, _KOAN_KEYS, "The koan")
    entries = data.get("pieces") if isinstance(data, Mapping) else None
    if not isinstance(entries, list) or not all(isinstance(entry, Mapping) for entry in entries):
        raise InputError('Write each koan as {"pieces": [...]}, with an object for each piece.')
    if len(entries) > MAX_PIECES:
        raise InputError(f"A koan may have at most {MAX_PIECES} pieces; split this one of {len(entries)}.")
    ids = [entry.get("id", index) for index, entry in enumerate(entries)]
    if not all(type(each) is int for each in ids) or len(set(ids)) < len(ids):
        raise InputError("Give each piece of a koan its own whole number as its id.")

    bare = Koan(
        tuple(Piece(_word(Colour, entry, "colour"), _word(Size, entry, "size"), pose=_pose(entry)) for entry in entries)
    )
    for number, entry in enumerate(entries, 1):
        check_keys(entry, _PIECE_KEYS, f"Piece {number}")
    facts = ("orientation", "grounded", *_LISTED)
    complete = all("stacked_on" in entry and all(entry.get(fact) is not None for fact in facts) for entry in entries)
    solids: tuple[Solid, ...] | None = None if complete else bare.solids
    defaults = derive(solids) if solids else bare
    pieces = tuple(_stated(entry, default, ids) for entry, default in zip(entries, defaults, strict=True))
    assert isinstance(data, Mapping)
    return Koan(pieces, _answers(data.get("space", {}), ids))


def _answers(given: object, ids: list[int]) -> frozenset[tuple[SpaceFact, bool]]:
    problem = InputError('Write a koan\'s space like {"same_way 0 1": true}, with ids of its pieces, or omit it.')
    if not isinstance(given, Mapping) or len(given) > _MOST_ANSWERS:
        raise problem
    answers = {}
    for code, holds in given.items():
        fact = SpaceFact.from_code(str(code))
        if not fact or not isinstance(holds, bool) or not {*fact.pieces} <= {*ids}:
            raise problem
        answers[fact._replace(pieces=tuple(map(ids.index, fact.pieces))).normalised()] = holds
    return frozenset(answers.items())


def _word(kind: type[_Word], entry: Mapping[str, object], key: str) -> _Word:
    value = entry.get(key)
    if key not in entry:
        raise InputError(f'A piece\'s {key} is missing; give it a "{key}", one of {", ".join(kind)}.')
    if not isinstance(value, str) or value.lower() not in list(kind):
        raise InputError(f"A piece's {key} is {str(value)[:40]!r}; make it one of {', '.join(kind)}.")
    return kind(value.lower())


def _pose(entry: Mapping[str, Any]) -> Pose | None:
    if entry.get("position_mm") is None and entry.get("rotation") is None:
        return None
    problem = InputError("Give a piece's pose as position_mm, three numbers, and rotation, a 3×3 rotation matrix.")
    try:
        position, rotation = np.array(entry["position_mm"]), np.array(entry["rotation"])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise problem from None
    if position.shape != (3,) or rotation.shape != (3, 3) or {position.dtype.kind, rotation.dtype.kind} - {"i", "f"}:
        raise problem
    position, rotation = position.astype(float), rotation.astype(float)
    if not ((abs(position) < _MAX_REACH_MM).all() and (abs(rotation) < 1.01).all()):
        raise problem
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02) or np.linalg.det(rotation) < 0:
        raise problem
    return Pose.of(position, rotation)


def _stated(entry: Mapping[str, Any], default: Piece, ids: list[int]) -> Piece:
    def indices(relation: Relation, named: object) -> frozenset[int]:
        if named is None:
            return default.related(relation)
        if not isinstance(named, list) or not all(type(each) is int and each in ids for each in named):
            raise InputError(f"Make each piece's {relation} name only ids of pieces in the same koan.")
        return frozenset(map(ids.index, named)) if named else _NONE

    grounded = default.grounded if entry.get("grounded") is None else entry["grounded"]
    if not isinstance(grounded, bool):
        raise InputError("Make each piece's grounded either true or false.")
    if not isinstance(pose_unsure := entry.get("pose_unsure", False), bool):
        raise InputError("Make each piece's pose_unsure either true or false, or omit it.")
    seat = entry.get("stacked_on")
    if "stacked_on" not in entry:
        seat = default.stacked_on
    elif seat is not None:
        [seat] = indices(Relation.STACKED_ON, [seat])
    return Piece(
        default.colour,
        default.size,
        default.orientation if entry.get("orientation") is None else _word(Orientation, entry, "orientation"),
        grounded,
        seat,
        pose=default.pose,
        pose_unsure=pose_unsure,
        **{relation.value: indices(relation, entry.get(relation)) for relation in _LISTED},
    )
