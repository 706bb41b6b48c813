"""How to build a koan, one sentence for each move of the hand."""

from itertools import pairwise

from koan.core import Koan
from koan.describing import as_sentence, join_with_and, resting_words
from koan.geometry.claims import claim_in_words, differences
from koan.posing.blueprint import Blueprint, Column, blueprint_of, held_up_by
from koan.words import Orientation


def building_steps(koan: Koan) -> list[str]:
    """Steps that put every piece down after what holds it up, then what to check. Numbers are those of the drawing."""
    blueprint = blueprint_of(koan)
    builder = _Builder(blueprint)
    for column in sorted(blueprint.columns, key=lambda column: column.flat):
        builder.add_column(column)
    rings = {ring[0]: ring for ring in blueprint.rings}
    for index in sorted([*rings, *blueprint.resting_order], key=lambda i: len(held_up_by(i, blueprint.leans))):
        if index in rings:
            builder.add_ring(rings[index])
        else:
            builder.add_resting(index, resting_words(koan, blueprint, index))
    steps = builder.steps
    if len(blueprint.columns) + len(rings) > 1:
        steps.append("turn and space the pieces as they are drawn")
        rays = any(piece.orientation is not Orientation.UPRIGHT for piece in blueprint.koan)
        other = "other " if blueprint.touches or blueprint.rays or len(blueprint.columns) < len(koan) else ""
        steps.append(f"check that no {other}pieces touch{' or point at each other' if rays else ''}")
    if claims := differences(blueprint.koan, koan):
        steps.append(
            "adjust the pieces so that " + join_with_and([claim_in_words(claim, builder.names) for claim in claims])
        )
    return [as_sentence(step) for step in steps]


class _Builder:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.steps: list[str] = []
        self.placed: set[int] = set()
        self.new = [f"a {size} {colour} ({i + 1})" for i, (colour, size) in enumerate(blueprint.kinds)]
        self.names = ["the" + name.removeprefix("a") for name in self.new]

    def add_column(self, column: Column) -> None:
        members = column.members
        if column.flat:
            self._put(members[-1], f"lay {self.new[members[-1]]} flat")
            for outer, inner in zip(members[:0:-1], members[-2::-1], strict=True):
                self._put(inner, f"slide {self.new[inner]}, tip first, into {self.names[outer]}")
            return
        self._put(members[0], f"stand {self.new[members[0]]} upright")
        for lower, upper in pairwise(members):
            if self.blueprint.structure.pieces[upper].stacked_on == lower:
                self._put(upper, f"stack {self.new[upper]} on {self.names[lower]}")
            else:
                self._put(upper, f"cover {self.names[lower]} with {self.new[upper]}")
        if column.hooked is not None:
            self._put(
                column.hooked, f"hang {self.new[column.hooked]} at a slant on the tip of {self.names[members[-1]]}"
            )

    def add_ring(self, ring: tuple[int, ...]) -> None:
        *others, last = ring
        self.placed.update(others)
        self._put(last, f"lean {join_with_and([self.new[i] for i in ring])} together, so that they hold each other up")

    def add_resting(self, index: int, how: str) -> None:
        supports = join_with_and([self.names[support] for support in self.blueprint.leans[index]])
        new = self.new[index]
        if orientation := self.blueprint.off_table.get(index):
            lie = "at a slant" if orientation is Orientation.WEIRD else orientation
            self._put(index, f"rest {new} {lie} on {supports}, clear of the table")
        elif how == "capping":
            self._put(index, f"stand {new} over {supports}, with one side of its rim on the table")
        else:
            self._put(index, f"lean {new} on {supports}, with {'its tip' if 'tip' in how else 'one end'} on the table")

    def _put(self, index: int, action: str) -> None:
        """Adds a step, with how the piece must stand to those that are down already."""
        blueprint = self.blueprint
        piece = self.blueprint.koan.pieces[index]
        built = blueprint.structure.pieces[index]
        aims = piece.points_at - built.points_at if index == blueprint.in_line[index][-1] else frozenset()
        conditions = [
            f"{words} {join_with_and([self.names[other] for other in sorted(found)])}"
            for words, others in (
                ("touching", piece.touches - built.touches),
                ("pointing at", aims),
                ("where it is pointed at by", {i for i, j in blueprint.rays if j == index}),
            )
            if (found := self.placed.intersection(others))
        ]
        self.steps.append(", ".join([action, *conditions]))
        self.placed.add(index)
