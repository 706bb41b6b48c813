"""Bounds the work of reading, posing and drawing a koan that a request gives by hand."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

from companion.web.http import access
from companion.web.http.context import app, services
from koan.core import Koan
from koan.errors import InputError
from koan.geometry import effort
from koan.posing.blueprint import blueprint_of
from koan.posing.shown import posed
from koan.serial import koan_from_json

#: An edit derives every pair's facts several times, so its cost grows as the square of this.
MAX_PIECES = 30
#: Touches and rays, where a stack casts one ray. Each has a mark, which every number in a drawing must keep clear of.
MAX_LINKS = 120
#: One whole search for poses, with room to check and draw what it finds.
MAX_MEASUREMENTS = 14_000
_CHARGED_AT_ONCE = 200


def limited_effort() -> AbstractContextManager[None]:
    """Makes geometry in the block raise `InputError` or `TooManyRequests` once it has had its share.

    The request's address pays for measurements as they are made, so many requests at once gain nothing.
    """
    used = paid = 0

    def spend(measurements: int) -> None:
        nonlocal used, paid
        used += measurements
        if (owed := used - paid) >= _CHARGED_AT_ONCE:
            paid = used
            app().throttle.spend("measure", access.address(), services().limits.measurements_by_address, owed)
        if used > MAX_MEASUREMENTS:
            raise InputError("That koan is too crowded to work out; set some pieces apart, or use fewer.")

    return effort.counted(spend)


def koan_given(data: object) -> Koan:
    """The koan in a request's JSON. Its pieces are counted before anything is worked out from their poses."""
    pieces = data.get("pieces") if isinstance(data, Mapping) else None
    check_count(len(pieces) if isinstance(pieces, list) else 0)
    return within_limits(koan_from_json(data))


def within_limits(koan: Koan) -> Koan:
    check_count(len(koan))
    lines = blueprint_of(koan).in_line
    touches = {frozenset((i, j)) for i, piece in enumerate(koan) for j in piece.touches}
    rays = {(lines[i], j) for i, piece in enumerate(koan) for j in piece.points_at if j not in lines[i]}
    if len(touches) + len(rays) > MAX_LINKS:
        raise InputError(f"A koan given by hand may have at most {MAX_LINKS} touches and rays; set some pieces apart.")
    return koan


def check_count(count: int) -> None:
    if count > MAX_PIECES:
        raise InputError(f"A koan given by hand may have at most {MAX_PIECES} pieces; use fewer.")


def posed_now(koan: Koan) -> Koan:
    """The koan with poses, found now so that no drawing of it has to search for them."""
    return posed(within_limits(koan))
