import numpy as np
import pytest

from koan.geometry import derive
from koan.words import Colour, Orientation
from training.scenes.structures import STRUCTURES, random_structure, solids_of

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
