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


class _Allowance:
    """One request's measurements. Its address pays for them as they are made, so many requests at once gain nothing."""

    def __init__(self) -> None:
        self._used = self._paid = 0

    def spend(self, measurements: int) -> None:
        self._used += measurements
        if (owed := self._used - self._paid) >= _CHARGED_AT_ONCE:
            self._paid = self._used
            app().throttle.spend("measure", access.address(), services().limits.measurements_by_address, owed)
        if self._used > MAX_MEASUREMENTS:
            raise InputError("That koan is too crowded to work out; set some pieces apart, or use fewer.")


def limited_effort() -> AbstractContextManager[None]:
    """Makes geometry in the block raise `InputError` or `TooManyRequests` once it has had its share."""
    return effort.counted(_Allowance().spend)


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
