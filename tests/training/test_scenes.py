from itertools import combinations

import numpy as np
import pytest

from koan.builders import clash_mm
from koan.geometry import KOAN_GAP_MM, are_near, derive
from koan.words import Colour, Orientation
from training.scenes import STRUCTURES, random_structure, solids_of, table_scene, tile_scene

IS_AS_NAMED = {
    "upright": lambda koan: [piece.orientation for piece in koan] == [Orientation.UPRIGHT],
    "flat": lambda koan: [piece.orientation for piece in koan] == [Orientation.FLAT],
    "stack": lambda koan: [piece.stacked_on for piece in koan] == [None, *range(len(koan) - 1)],
    "nest": lambda koan: any(piece.inside for piece in koan),
    "lying": lambda koan: koan.pieces[1].stacked_on == 0 and koan.pieces[1].orientation is Orientation.FLAT,
    "hook": lambda koan: not koan.pieces[-1].grounded and koan.pieces[-1].orientation is Orientation.WEIRD,
    "lean": lambda koan: koan.pieces[1].grounded and koan.pieces[1].rests_on == {0},
}


@pytest.mark.parametrize("name", STRUCTURES)
def test_each_structure_has_the_facts_of_its_name(name):
    rng = np.random.default_rng(1)
    assert all(IS_AS_NAMED[name](derive(solids_of(random_structure(rng, list(Colour), name)))) for _ in range(25))


def test_a_seed_fixes_a_scene():
    first, again, other = (solids_of(tile_scene(np.random.default_rng(seed)).axes) for seed in (5, 5, 6))
    assert first == again != other


def test_scenes_could_be_built_and_use_every_colour():
    colours = set()
    for seed in range(30):
        solids = solids_of(tile_scene(np.random.default_rng(seed)).axes)
        colours |= {solid.colour for solid in solids}
        assert all(solid.lowest_mm > -0.01 for solid in solids)
        assert all(clash_mm(a, b) < 0.1 for a, b in combinations(solids, 2))
    assert colours == set(Colour)


def test_the_koans_of_a_table_are_apart():
    koans = [solids_of(koan) for koan in table_scene(np.random.default_rng(2)).koans]
    assert len(koans) == 15
    assert not any(are_near(a, b, KOAN_GAP_MM) for one, other in combinations(koans, 2) for a in one for b in other)
