"""What happens in the filmed round: seventeen koans, and the mishaps that a camera over a real table must survive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from koan.builders import Kind, flat, hook, stack, tower, upright
from koan.solid import Solid
from koan.words import Colour, Size, Stone

RULE = "it has a red piece"
Spot: TypeAlias = tuple[float, float]
_PITCH_MM = (148.0, 132.0)
_STONE_AT_MM = (44.0, -34.0)


class Pebble(NamedTuple):
    stone: Stone
    at_mm: Spot


Thing: TypeAlias = tuple[Solid, ...] | Pebble


@dataclass(frozen=True)
class Beat:
    """One event, and the table after it. A hand goes along `reach_mm`, and lingers at its end for `linger_s`."""

    what: str
    things: dict[str, Thing] = field(default_factory=dict)
    reach_mm: tuple[Spot, ...] = ()
    linger_s: float = 0.0
    evening: bool = False
    bumped: bool = False


def _kind(code: str) -> Kind:
    colours = {"r": Colour.RED, "y": Colour.YELLOW, "g": Colour.GREEN, "b": Colour.BLUE}
    return colours[code[0]], list(Size)[int(code[1]) - 1]


def _up(code: str, x: float = 0, y: float = 0) -> Solid:
    return upright(_kind(code), (x, y), 0.3 + 0.02 * (x - y))


def _flat(code: str, x: float, y: float, heading_deg: float) -> Solid:
    return flat(_kind(code), (x, y), math.radians(heading_deg))


def _tower(codes: str, x: float = 0, y: float = 0) -> list[Solid]:
    return tower([_kind(code) for code in codes.split()], (x, y), 0.5)


def _place(column: int, row: int, by_mm: Spot = (0, 0)) -> Spot:
    return (column - 2) * _PITCH_MM[0] + by_mm[0], (1 - row) * _PITCH_MM[1] + by_mm[1]


class Story:
    """`logged` names the koans in the order of their stones, and `last` is each one's pieces when it got its stone."""

    def __init__(self) -> None:
        self.beats = [Beat("the bare table")]
        self.logged: list[str] = []
        self.last: dict[str, tuple[Solid, ...]] = {}
        self._spots: dict[str, Spot] = {}

    def then(self, what: str, reach_mm: Sequence[Spot], linger_s: float = 0.0, /, **changes: Thing | None) -> None:
        things = {name: thing for name, thing in {**self.beats[-1].things, **changes}.items() if thing}
        self.beats.append(
            replace(self.beats[-1], what=what, things=things, reach_mm=tuple(reach_mm), linger_s=linger_s)
        )

    def pieces(self, name: str, spot_mm: Spot, solids: Sequence[Solid]) -> dict[str, Thing]:
        self._spots[name] = spot_mm
        self.last[name] = tuple(solid.moved((*spot_mm, 0)) for solid in solids)
        return {name: self.last[name]}

    def stone(self, name: str, by_mm: Spot = _STONE_AT_MM) -> dict[str, Thing]:
        self.logged.append(name)
        x, y = self._spots[name]
        return {f"{name}_stone": Pebble(self.stone_of(name), (x + by_mm[0], y + by_mm[1]))}

    def stone_of(self, name: str) -> Stone:
        return Stone.WHITE if any(solid.colour is Colour.RED for solid in self.last[name]) else Stone.BLACK

    def build(self, name: str, spot_mm: Spot, solids: Sequence[Solid], linger_s: float = 0.0) -> None:
        self.then(f"{name} is built", [spot_mm], linger_s, **self.pieces(name, spot_mm, solids))

    def mark(self, name: str, by_mm: Spot = _STONE_AT_MM) -> None:
        self.then(f"{name} gets its stone", [self._spots[name]], **self.stone(name, by_mm))

    def play(self, name: str, spot_mm: Spot, solids: Sequence[Solid], linger_s: float = 0.0) -> None:
        self.build(name, spot_mm, solids, linger_s)
        self.mark(name)

    def knock(self, name: str, piece: int, by_mm: Spot) -> None:
        moved = tuple(each.moved((*by_mm, 0)) if i == piece else each for i, each in enumerate(self.last[name]))
        self.then(f"a piece of {name} is knocked", [self._spots[name]], **{name: moved})

    def slide(self, name: str, by_mm: Spot, turn_deg: float) -> None:
        spot = self._spots[name]
        slid = tuple(
            each.turned(math.radians(turn_deg), (*spot, 0)).moved(np.array([*by_mm, 0])) for each in self.last[name]
        )
        self.then(f"{name} is nudged whole", [spot], **{name: slid})


def tell() -> Story:
    story = Story()
    first, second = _place(0, 0), _place(1, 0)
    openers = story.pieces("k1", first, [_up("r3", -16, 4), _up("b1", 17, -4)])
    openers |= story.pieces("k2", second, [_up("g2", -14, 8), _flat("y2", 12, -16, 70)])
    story.then("two opening koans are built", [first, second], **openers)
    story.mark("k1")
    story.mark("k2")

    story.build("k3", _place(2, 0), [_up("y3", -17, 0)])
    story.play("k3", _place(2, 0), [_up("y3", -17, 0), _up("r2", 18, 2)])
    story.play("k4", _place(3, 0), [_up("b3", -18, -6), _up("g1", 16, -8), _up("y2", 0, 22)])
    story.then("a hand passes", [_place(3, 0), _place(2, 0), _place(0, 0)])

    story.build("k5", _place(2, 1), [inner := _up("r1", 6, -4)])
    story.play("k5", _place(2, 1), [inner, stack(_kind("b3"), inner)])
    story.play("k6", _place(4, 0), _tower("g3 y2", 4, -4))
    story.slide("k3", (9, -8), 14)
    story.play("k7", _place(0, 1), [_flat("r3", -22, 6, -10), _up("g2", 8, -22)])
    story.knock("k4", 2, (-16, 12))
    story.then("k4 is put right", [_place(3, 0)], k4=story.last["k4"])
    story.play("k8", _place(1, 1), [_up("b2", 8, -6)])

    story.beats.append(replace(story.beats[-1], what="a lamp takes over from daylight", reach_mm=(), evening=True))
    story.play("k9", _place(3, 1), [*_tower("b3 r1", -14, 6), _up("y1", 18, -10)])
    story.build("k10", _place(0, 2), [_up("g3", -10, 12), _up("b2", 20, 14)])
    story.mark("k10", (-20, -24))
    story.build("k11", _place(0, 2, (82, 12)), [_up("r2", -15, 2), _up("y3", 18, 4)])
    story.mark("k11", (-32, -26))
    story.play("k12", _place(2, 2), [_flat("b3", -20, 10, 5), _flat("g2", -8, -20, 10)], linger_s=2.0)

    story.beats.append(replace(story.beats[-1], what="the camera is bumped", reach_mm=(), linger_s=0, bumped=True))
    story.play("k13", _place(4, 1), [support := _up("y3", 2, -2), hook(_kind("r2"), support)])
    story.then("k2 is broken down", [second], k2=None, k2_stone=None)
    story.play("k14", second, [_up("g2", -14, 8), _up("y2", 16, -8)])
    story.play("k15", _place(3, 2), [_up("r1", 8, -8), _up("r3", -18, 10)])
    story.then(
        "a stone is dropped between two koans", [_place(2, 2)], stray=Pebble(Stone.BLACK, _place(2, 2, (72, 22)))
    )
    at_once = story.pieces("k16", _place(4, 2), [_up("b1", 14, -8), _up("y2", -14, 4)]) | story.stone("k16")
    story.then("k16 and its stone arrive together", [_place(4, 2)], **at_once)
    story.then("k8 is broken down", [_place(1, 1)], k8=None, k8_stone=None)
    story.play("k17", _place(1, 1), _tower("g3 r2 b1", 6, -4))
    story.knock("k1", 1, (6, 24))
    return story
