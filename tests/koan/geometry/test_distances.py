"""Each distance against a slow way of finding it."""

import math

import numpy as np
import pytest

from koan.geometry.distances import deepest_mm, depth_mm, gap_mm, nearest_points, overlap_mm, slide_mm
from koan.posing.builders import tower, upright
from koan.solid import FACES, Pose, Solid, aimed
from koan.words import Colour, Size

S, M, L = ((Colour.RED, size) for size in Size)


def scattered(random, spread_mm):
    pose = Pose.of(random.uniform(-spread_mm, spread_mm, 3), aimed(*random.uniform(0, math.tau, 3)))
    return Solid(Colour.RED, list(Size)[random.integers(3)], pose)


def skin(solid, steps=16):
    """Points all over the four faces, no more than 3 mm apart."""
    weights = np.array([(i, j, steps - i - j) for i in range(steps + 1) for j in range(steps + 1 - i)]) / steps
    return (weights @ solid.vertices[FACES]).reshape(-1, 3)


def holds(solid, points):
    """Whether points are in a piece's outline, from its dimensions alone."""
    x, y, z = ((points - solid.base) @ solid.rotation).T
    return (z >= 0) & (np.maximum(abs(x), abs(y)) <= solid.size.base_mm / 2 * (1 - z / solid.size.height_mm))


def test_gaps_with_known_answers():
    assert gap_mm(upright(L), upright(L, (30, 0))) == pytest.approx(30 - 25.4)
    assert gap_mm(upright(S), upright(L, (40, 40))) == pytest.approx((40 - 7.15 - 12.7) * math.sqrt(2))
    assert gap_mm(upright(L), upright(L, (10, 0))) == pytest.approx(0, abs=1e-9)
    assert gap_mm(*tower([L, L])) == pytest.approx(0, abs=1e-9)


def test_the_gap_to_a_cover_is_measured_to_its_hollow():
    headroom_mm = 44.45 - 8.5 - 25.4
    assert gap_mm(*tower([S, L])) == pytest.approx(headroom_mm * math.sin(math.atan(12.7 / 44.45)))


def test_gaps_and_overlaps_agree_with_sampling():
    random, apart, crossing = np.random.default_rng(1), 0, 0
    for _ in range(80):
        a, b = scattered(random, 16), scattered(random, 16)
        points_a, points_b = skin(a), skin(b)
        overlap = overlap_mm(a, b)
        assert overlap == pytest.approx(overlap_mm(b, a))
        if holds(a, points_b).any() or holds(b, points_a).any():
            assert overlap > 0
            crossing += 1
        elif overlap < 0:
            squares = (points_a**2).sum(1)[:, None] + (points_b**2).sum(1) - 2 * points_a @ points_b.T
            sampled, gap = math.sqrt(squares.min()), gap_mm(a, b)
            assert -overlap - 1e-9 <= gap <= sampled + 1e-9
            assert sampled - gap < 1.5
            assert gap == pytest.approx(gap_mm(b, a))
            on_a, on_b = nearest_points(a, b)
            assert (depth_mm(on_a, a), depth_mm(on_b, b)) == pytest.approx((0, 0), abs=1e-6)
            apart += 1
        else:
            assert overlap < 1.5
    assert min(apart, crossing) >= 15


def test_depth_is_positive_exactly_inside():
    random = np.random.default_rng(2)
    solid = scattered(random, 5)
    points = solid.centre + random.uniform(-20, 20, (3000, 3))
    assert ((depth_mm(points, solid) > 0) == holds(solid, points)).all()
    assert holds(solid, points).sum() > 50
    assert depth_mm(np.array([0, 0, 2.0]), upright(L)) == pytest.approx(2)


def test_the_deepest_point_of_a_segment_agrees_with_stepping_along_it():
    random = np.random.default_rng(3)
    for _ in range(100):
        solid, (start, end) = scattered(random, 5), random.uniform(-30, 30, (2, 3))
        depth, along = deepest_mm(start, end, solid)
        assert depth == pytest.approx(depth_mm(np.linspace(start, end, 2000), solid).max(), abs=0.03)
        assert depth_mm(start + (end - start) * along / np.linalg.norm(end - start), solid) == pytest.approx(depth)


def test_a_ray_along_the_table_can_be_deep_although_it_is_near_the_base():
    start, end = np.array([[-50, 0, 1.0], [50, 0, 1.0]])
    assert deepest_mm(start, end, upright(L))[0] == pytest.approx(1)
    assert deepest_mm(start, end, upright(L), level_base=False)[0] == pytest.approx(11.94, abs=0.01)


@pytest.mark.parametrize("gap", [0, 3])
def test_a_slide_ends_just_past_the_obstacle(gap):
    random, met = np.random.default_rng(4), 0
    for _ in range(40):
        moving, obstacle, direction = scattered(random, 12), scattered(random, 12), random.normal(size=3)
        direction /= np.linalg.norm(direction)
        distance = slide_mm(moving, direction, [obstacle], gap)
        if math.isfinite(distance):
            assert overlap_mm(moving.moved(direction * distance), obstacle) == pytest.approx(-gap, abs=1e-6)
            assert overlap_mm(moving.moved(direction * (distance + 0.1)), obstacle) < -gap
            met += 1
        else:
            assert all(overlap_mm(moving.moved(direction * step), obstacle) < 0 for step in range(-60, 60, 6))
    assert met >= 20


def test_a_slide_passes_every_obstacle_on_its_line_and_no_other():
    east = np.array([1.0, 0, 0])
    assert slide_mm(upright(L), east, [upright(L), upright(L, (100, 0)), upright(L, (200, 60))]) == pytest.approx(125.4)
    assert slide_mm(upright(L), east, [upright(L, (-100, 0))]) == pytest.approx(-74.6)
    assert slide_mm(upright(L), east, []) == -math.inf
