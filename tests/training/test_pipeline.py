"""Rendering, training and export, on a few tiles. These need the training extra."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from click.testing import CliRunner

from calibration.camera import Camera
from training.__main__ import main
from training.datasets.pool import TilePool
from training.datasets.reader_examples import reader_examples
from training.datasets.reader_questions import with_finder_marks
from training.datasets.rendering import Layouts, rendered
from training.train import loop
from training.train.export import load_weights, write_onnx
from vision.evaluation.labels import labelled_pictures
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.runner import SHIPPED, Network


def shipped(name):
    network = loop.RECIPES[name].network().eval()
    load_weights(network, SHIPPED / f"{name}.onnx")
    return network


def pool_of(tiles):
    pool = TilePool(len(tiles["share"]))
    pool.add(with_finder_marks(tiles, shipped("finder")))
    return pool


@pytest.fixture(scope="module")
def pool():
    torch.manual_seed(0)
    return pool_of(rendered([Layouts(9, 2)[number] for number in range(2)], torch.device("cpu")))


def test_a_seed_and_a_number_fix_a_layout():
    first, again, other = (Layouts(9, 2)[number] for number in (1, 1, 2))
    assert all(first[name].equal(again[name]) for name in first)
    assert not first["corners"].equal(other["corners"])
    assert first["corners"][0].equal(first["corners"][1])
    assert not first["piece_colour"][0].equal(first["piece_colour"][1])


def test_the_pool_forgets_its_oldest_tiles_but_not_those_that_are_kept():
    pool = TilePool(3, {"share": torch.ones(1), "number": torch.tensor([-1])})
    for first in (0, 2):
        pool.add({"share": torch.ones(2), "number": torch.tensor([first, first + 1])})
    assert set(pool.draw(200)["number"].tolist()) == {-1, 1, 2, 3}


def test_the_shipped_networks_agree_with_what_rendered_tiles_teach(pool):
    with torch.no_grad():
        finder, reader, stones, *checkers = (
            it.loss(shipped(name), it.examples(pool, 100))[1] for name, it in loop.RECIPES.items()
        )
    assert stones["stones right"] > 0.9
    assert all(each["sizes"] < 0.7 and each["colours"] < 0.6 and each["pose"] < -2 for each in checkers)
    assert reader["exact"] > 0.7 and reader["points"] < 0.1
    assert finder["offset"] < 0.4 and finder["scale"] < 0.15 and finder["up"] < 0.2


def test_training_lowers_the_loss_and_goes_on_from_its_checkpoints(tmp_path, pool, monkeypatch):
    monkeypatch.setitem(loop.ROUNDS, "cpu", loop.Round(1, 1, 4, 8, 32))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    batches = {name: recipe.examples(pool, 32) for name, recipe in loop.RECIPES.items()}
    losses = {name: [] for name in batches}
    for steps in (8, 24):
        result = CliRunner().invoke(main, ["train", *batches, "--data", str(tmp_path), "--steps", str(steps)])
        assert result.exit_code == 0, result.output
        for name, recipe in loop.RECIPES.items():
            saved, network = torch.load(tmp_path / f"{name}.pt"), recipe.network()
            assert saved["steps"] == steps
            network.load_state_dict(saved["weights"])
            losses[name].append(recipe.loss(network, batches[name])[0].item())
    assert "8/24" in result.output
    assert all(later < earlier for earlier, later in losses.values())


@pytest.mark.parametrize("name", loop.RECIPES)
def test_the_shipped_weights_load_for_training_and_export_to_the_same_outputs(tmp_path, pool, name):
    write_onnx(name, network := shipped(name), tmp_path / "again.onnx")
    batch = loop.RECIPES[name].examples(pool, 1)
    rgb, view = batch["image"].numpy(), {"view": batch["view"].numpy()} if "view" in batch else {}
    by_torch = network(torch.tensor(rgb).permute(0, 3, 1, 2).float(), *map(torch.tensor, view.values()))
    for path in (SHIPPED / f"{name}.onnx", tmp_path / "again.onnx"):
        expected = (by_torch[0] if isinstance(by_torch, tuple) else by_torch).detach().numpy()
        assert Network(path).run(rgb, **view)[0] == pytest.approx(expected, abs=0.01)


def test_a_labelled_folder_becomes_tiles_that_show_each_piece_where_its_label_says(tmp_path):
    folder = Path(__file__).parents[1] / "vision/adaptation/odd-set"
    assert CliRunner().invoke(main, ["add", str(folder), "--data", str(tmp_path), "--copies", "3"]).exit_code == 0
    own = torch.load(tmp_path / "own-odd-set.tiles")
    assert own["share"].tolist() == [3] * 12
    batch = reader_examples(pool_of(own), 64)
    facts = Network(SHIPPED / "reader.onnx").run(batch["image"].numpy(), view=batch["view"].numpy())[0]
    there = batch["posture"].numpy() != Posture.NONE
    assert np.abs(facts[:, enc.POINTS] - batch["points"].numpy())[there].mean() * enc.POINT_UNIT_PX < 3


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(["export", "reader"], "python -m training train reader"), (["add", "nowhere"], "nowhere")],
)
def test_what_is_missing_is_named(tmp_path, arguments, remedy):
    result = CliRunner().invoke(main, [*arguments, "--data", str(tmp_path)])
    assert result.exit_code == 1
    assert remedy in result.output


def test_a_snapshot_has_every_piece_in_its_frame(tmp_path):
    assert CliRunner().invoke(main, ["tables", str(tmp_path), "--count", "3", "--kind", "snapshot"]).exit_code == 0
    snapshots = labelled_pictures(tmp_path)
    cameras = [Camera.parse(each.calibration.read_bytes()) for each in snapshots]
    assert len({camera.size_px for camera in cameras}) == 3
    for snapshot, camera in zip(snapshots, cameras, strict=True):
        ends_px = np.concatenate([koan.ends_px for koan in snapshot.koans])
        assert ((ends_px > 0) & (ends_px < camera.size_px)).all()
