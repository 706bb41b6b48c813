"""The poses at which a koan is drawn and edited."""

import math

from koan.core import Koan, Relation
from koan.geometry import derive
from koan.geometry.claims import Claim, Oriented, Related, differences, overruled
from koan.posing.blueprint import blueprint_of
from koan.posing.builders import bearing_of, on_table
from koan.posing.layout import lay_out, with_poses
from koan.posing.leaning_stacks import leaning_stacks, leant
from koan.solid import Solid, aimed
from koan.words import Orientation


def poses_for(koan: Koan) -> tuple[Solid, ...]:
    """A koan at its own poses, or at new ones if it has none or they show it lying or stacked some other way."""
    if koan.solids is None:
        return _arranged(koan)
    if any(map(_changes_the_shape, overruled(koan))) and not differences(derive(others := _arranged(koan)), koan):
        return others
    return koan.solids


def posed(koan: Koan) -> Koan:
    """The same facts, at the poses that its drawing shows."""
    return with_poses(koan, poses_for(koan))


def _changes_the_shape(claim: Claim) -> bool:
    return isinstance(claim, Oriented) or (isinstance(claim, Related) and claim.relation is Relation.STACKED_ON)


def _arranged(koan: Koan) -> tuple[Solid, ...]:
    """The layout of a koan's facts, with any weird piece that nothing holds up tilted where it lies."""
    solids = list(lay_out(koan).solids)
    for column in blueprint_of(koan).columns:
        index, *carried = column.members
        if koan.pieces[index].orientation is Orientation.WEIRD and not carried:
            solid = solids[index]
            rotation = aimed(bearing_of(solid.axis), math.radians(55))
            solids[index] = on_table((solid.colour, solid.size), rotation, (solid.base[0], solid.base[1]))
    for members, support in leaning_stacks(koan).items():
        solids = list(leant(solids, members, support))
    return tuple(solids)
