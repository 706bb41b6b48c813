import math

import numpy as np
import pytest

from koan.core import Koan, Piece, Relation
from koan.errors import ImpossibleKoanError, InputError
from koan.posing.builders import upright
from koan.solid import FACES, Pose, Solid, aimed, rotation_by
from koan.words import Colour, Size, parse_colours

RED, SMALL, LARGE = Colour.RED, Size.SMALL, Size.LARGE


def test_sizes():
    assert [(size.pips, size.base_mm, size.height_mm) for size in Size] == [
        (1, 14.3, 25.4),
        (2, 19.8, 34.925),
        (3, 25.4, 44.45),
    ]


def test_colour_lists_take_any_case_and_separator_and_drop_repeats():
    assert parse_colours("red, Yellow;GREEN red") == (RED, Colour.YELLOW, Colour.GREEN)


@pytest.mark.parametrize(("text", "message"), [(" , ", "at least one colour"), ("red, mauve", "'mauve'; choose from")])
def test_bad_colour_lists(text, message):
    with pytest.raises(InputError, match=message):
        parse_colours(text)


def test_an_upright_has_its_tip_over_its_base():
    solid = upright((RED, LARGE), (10, 20))
    assert solid.tip == pytest.approx([10, 20, 44.45])
    assert solid.vertices[0] == pytest.approx([22.7, 32.7, 0])
    assert solid.centre == pytest.approx([10, 20, 44.45 / 3])


def test_each_plane_passes_through_its_face_and_looks_outwards():
    solid = Solid(RED, SMALL, Pose.of((3, -4, 30), aimed(1.0, 2.0, 0.5)))
    normals, offsets = solid.planes
    for face, normal, offset in zip([*FACES, [0, 1, 2, 3]], normals, offsets, strict=True):
        assert solid.vertices[face] @ normal == pytest.approx(offset)
        assert solid.centre @ normal < offset


def test_aiming_moving_and_turning():
    assert aimed(math.pi / 2, math.pi / 2)[:, 2] == pytest.approx([0, 1, 0])
    assert np.linalg.det(aimed(0.3, 1.2, 2.0)) == pytest.approx(1)
    solid = upright((RED, SMALL), (10, 0)).turned(math.pi / 2, (5, 0, 0)).moved((1, 2, 3))
    assert solid.base == pytest.approx([6, 7, 3])
    assert solid.rotation[:, 0] == pytest.approx([0, 1, 0])


def test_a_koan_needs_a_piece():
    with pytest.raises(ImpossibleKoanError, match="at least one piece"):
        Koan(())


@pytest.mark.parametrize("other", [-1, 0, 2])
@pytest.mark.parametrize("relation", Relation)
def test_a_relation_must_name_another_piece(relation, other):
    value = other if relation is Relation.STACKED_ON else frozenset({other})
    with pytest.raises(ImpossibleKoanError, match=relation):
        Koan((Piece(RED, SMALL, **{relation: value}), Piece(RED, LARGE)))


def test_a_koan_has_solids_only_if_every_piece_has_a_pose():
    solid = upright((RED, SMALL))
    posed = Piece(RED, SMALL, pose=solid.pose)
    assert Koan((posed,)).solids == (solid,)
    assert Koan((posed, Piece(RED, LARGE))).solids is None


@pytest.mark.parametrize("angle", [0.0, 1e-200, 1e-13])
def test_a_vanishing_turn_leaves_things_as_they_are(angle):
    assert rotation_by(np.array([0, 0, angle])) == pytest.approx(np.eye(3))
