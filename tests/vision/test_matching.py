import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy

from vision.matching import cheapest_pairs, distances
from vision.pipeline.grouping.gaps import connected_sets

SHAPES = [(0, 0), (0, 3), (3, 0), (1, 1), (1, 5), (5, 1), (4, 4), (6, 15), (15, 6)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("least", "most"), [(-9, 9), (-9, 0), (0, 1000)])
def test_pairs_cost_as_little_as_scipys_even_with_many_ties(shape, least, most):
    for seed in range(20):
        costs = np.random.default_rng(seed).normal(0, most - least, shape).clip(least, most)
        pairs = cheapest_pairs(costs)
        assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs) == min(shape)
        expected = costs[scipy.optimize.linear_sum_assignment(costs)].sum()
        assert sum(costs[pair] for pair in pairs) == pytest.approx(expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_distances_are_scipys(shape):
    these, those = (np.random.default_rng(count).normal(0, 50, (count, 2)) for count in shape)
    assert distances(these, those) == pytest.approx(scipy.spatial.distance.cdist(these, those))


def test_links_in_either_direction_connect_a_set():
    linked = np.zeros((6, 6), bool)
    linked[[5, 5, 2, 1], [0, 3, 3, 1]] = True
    assert connected_sets(linked) == [[0, 2, 3, 5], [1], [4]]


def test_reading_a_table_loads_none_of_scipys_large_parts():
    code = """
import sys
import scipy.special  # Reading needs it, and in some versions it loads other parts itself.
needed = {*sys.modules}
from companion.cli import main
main(["read", sys.argv[1] + ".jpg", "--calibration", sys.argv[1] + ".camera.json"], standalone_mode=False)
sys.exit(" ".join({"scipy.linalg", "scipy.optimize", "scipy.sparse", "scipy.spatial"} & {*sys.modules} - needed) or 0)
"""
    table = Path(__file__).parents[2] / "companion/demo/laminate"
    assert "Koan 14" in subprocess.check_output([sys.executable, "-c", code, table], text=True)
