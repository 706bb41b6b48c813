"""Whole scenes, and the heaps in them. These need the training extra."""

from itertools import combinations

import numpy as np
import pytest

pytest.importorskip("mujoco")

from koan.geometry import are_near, derive
from koan.geometry.distances import gap_mm
from koan.geometry.stability import clash_mm
from koan.posing import builders
from koan.words import Colour, Orientation, Size
from training.scenes import arrangements
from training.scenes.arrangements import HABITS_MM, crowded_scene, recoloured, table_scene, tile_scene
from training.scenes.heaps import random_heap
from training.scenes.physics import settle
from training.scenes.structures import solids_of

LARGE = (Colour.RED, Size.LARGE)


def test_a_seed_fixes_a_scene():
    first, again, other = (solids_of(tile_scene(np.random.default_rng(seed)).axes) for seed in (5, 5, 6))
    assert first == again != other


def test_scenes_of_templates_could_be_built_and_use_every_colour(monkeypatch):
    monkeypatch.setattr(arrangements, "_TILE_HEAP_SHARE", 0)
    colours = set()
    for rng in map(np.random.default_rng, range(12)):
        solids = solids_of(recoloured(rng, tile_scene(rng)).axes)
        colours |= {solid.colour for solid in solids}
        assert all(solid.lowest_mm > -0.01 for solid in solids)
        assert all(clash_mm(a, b) < 0.1 for a, b in combinations(solids, 2))
    assert colours == set(Colour)


def test_the_koans_of_a_table_are_apart():
    koans = [solids_of(koan) for koan in table_scene(np.random.default_rng(2)).koans]
    assert len(koans) == 15
    assert not any(are_near(a, b, 40) for one, other in combinations(koans, 2) for a in one for b in other)


def test_the_koans_of_a_crowded_game_are_near_but_do_not_touch():
    koans = [solids_of(koan) for koan in crowded_scene(np.random.default_rng(2)).koans]
    gaps = [min(gap_mm(a, b) for a in one for b in other) for one, other in combinations(koans, 2)]
    assert HABITS_MM[0][1] - 0.2 < min(gaps) < HABITS_MM[-1][2]


def test_a_piece_dropped_over_a_tip_seats_itself_one_step_higher():
    below = builders.upright(LARGE)
    first, second = settle([below, below.moved((0.5, 0, 20))], friction=0.3)
    assert second.tip - first.tip == pytest.approx((0, 0, 8.5), abs=0.4)


def test_heaps_stay_where_they_are_and_include_poses_that_no_template_has():
    rng, pieces = np.random.default_rng(0), []
    for _ in range(25):
        solids = solids_of(random_heap(rng, list(Colour)))
        moves = [np.abs(a.vertices - b.vertices).max() for a, b in zip(solids, settle(solids, 0.9), strict=True)]
        assert max(moves) < 1
        pieces += derive(solids)
    propped = [piece for piece in pieces if piece.orientation is Orientation.WEIRD]
    assert {piece.grounded for piece in propped if len(piece.rests_on) > 1} == {True, False}
