"""Rendering, training and export, on a few tiles. These need the training extra."""

from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("numba")

from click.testing import CliRunner  # noqa: E402

from calibration.camera import Camera  # noqa: E402
from koan.posing import builders  # noqa: E402
from koan.words import Colour, Size  # noqa: E402
from training.__main__ import main  # noqa: E402
from training.datasets import tiles  # noqa: E402
from training.render.picture import _room_for_wall_mm, render  # noqa: E402
from training.scenes.arrangements import Scene  # noqa: E402
from training.train import export, loop  # noqa: E402
from vision.evaluation.labels import labelled_pictures  # noqa: E402
from vision.networks import encoding as enc  # noqa: E402
from vision.networks.axis import Axis, Posture  # noqa: E402
from vision.networks.runner import SHIPPED, Network  # noqa: E402

FOLDERS = {"finder": "wide-tiles", "reader": "tiles"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    for name, place in FOLDERS.items():
        (folder / place).mkdir()
        lines = (tiles.tile_to_line(tiles.make_tile(9, number, name == "finder")) + "\n" for number in range(6))
        tiles.shard_path(folder / place, 9, 0).write_text("".join(lines))
    return folder


def test_a_seed_fixes_a_tile_and_its_line_keeps_it():
    tile = tiles.make_tile(9, 1)
    again = tiles.tile_from_line(tiles.tile_to_line(tiles.make_tile(9, 1)))
    assert again.jpeg == tile.jpeg != tiles.make_tile(9, 2).jpeg
    assert again.camera.project(again.axes[0].middle) == pytest.approx(
        tile.camera.project(tile.axes[0].middle), abs=0.01
    )


def test_a_piece_is_rendered_where_the_camera_puts_it_and_in_its_colour():
    camera = Camera.looking_at((0, 0, 0), (0, -200, 500), 2.0, (200, 200))
    pieces = {colour: builders.upright((colour, Size.LARGE), (20, -10)) for colour in (Colour.RED, Colour.BLUE)}
    red, blue = (
        render(np.random.default_rng(3), Scene((colour,), [[Axis(Posture.UPRIGHT, (piece,))]]), camera)
        for colour, piece in pieces.items()
    )
    x, y = camera.project(pieces[Colour.RED].centre).astype(int)
    redder = (red[y - 5 : y + 5, x - 5 : x + 5] / blue[y - 5 : y + 5, x - 5 : x + 5]).mean((0, 1))
    assert redder[0] > 1.5
    assert redder[2] < 0.7


@pytest.mark.parametrize("step_mm", [7.6, 8.5, 9.7])
def test_the_walls_of_a_stacked_piece_fill_the_gap_but_clear_the_piece_inside(step_mm):
    axis = Axis(Posture.UPRIGHT, tuple(builders.tower([(Colour.RED, Size.LARGE)] * 2, step_mm=step_mm)))
    taper = 12.7 / np.hypot(12.7, 44.5)
    assert _room_for_wall_mm(axis, axis.solids[0]) == np.inf
    assert step_mm * taper - 0.1 < _room_for_wall_mm(axis, axis.top) < step_mm * taper


@pytest.mark.parametrize("name", ["finder", "reader"])
def test_training_lowers_the_loss_and_goes_on_from_its_checkpoint(data, name):
    recipe, losses = loop.RECIPES[name], []
    batch = next(loop.batches(recipe, tiles.TileSet(data / FOLDERS[name]), np.random.default_rng(0)))
    for steps in (1, 9):
        result = CliRunner().invoke(main, ["train", name, "--data", str(data), "--steps", str(steps)])
        assert result.exit_code == 0, result.output
        saved, network = torch.load(data / f"{name}.pt"), recipe.network()
        assert saved["steps"] == steps
        network.load_state_dict(saved["weights"])
        losses.append(recipe.loss(network, batch)[0].item())
    assert f"1/{steps}" in result.output
    assert losses[1] < losses[0]


def test_a_teacher_costs_a_reader_nothing_until_they_differ(data):
    recipe = loop.RECIPES["reader"]
    teacher, untrained = recipe.network().eval(), recipe.network().eval()
    export.load_weights(teacher, SHIPPED / "reader.onnx")
    batch = next(loop.batches(recipe, tiles.TileSet(data / FOLDERS["reader"]), np.random.default_rng(0)))
    assert recipe.loss(teacher, batch, teacher)[1]["straying"] == pytest.approx(0, abs=0.01)
    assert recipe.loss(untrained, batch, teacher)[1]["straying"] > 1


@pytest.mark.parametrize("name", ["finder", "reader"])
def test_the_shipped_weights_load_for_training_and_export_to_the_same_outputs(tmp_path, name):
    network = loop.RECIPES[name].network()
    export.load_weights(network, SHIPPED / f"{name}.onnx")
    export.export(name, network, tmp_path / "again.onnx")
    rgb = tiles.make_tile(9, 1).rgb[None, 50 : 50 + enc.CROP_PX, 50 : 50 + enc.CROP_PX]
    view = {"view": np.array([[0.5, 0.87, 0]], np.float32)} if name == "reader" else {}
    by_torch = network(torch.tensor(rgb).permute(0, 3, 1, 2).float(), *map(torch.tensor, view.values()))
    for path in (SHIPPED / f"{name}.onnx", tmp_path / "again.onnx"):
        expected = (by_torch[0] if name == "reader" else by_torch).detach().numpy()
        assert Network(path).run(rgb, **view)[0] == pytest.approx(expected, abs=0.01)


def test_a_labelled_folder_becomes_tiles_that_show_each_piece_where_its_label_says(tmp_path):
    folder = Path(__file__).parents[1] / "vision/adaptation/odd-set"
    assert CliRunner().invoke(main, ["add", str(folder), "--data", str(tmp_path), "--copies", "1"]).exit_code == 0
    own = tiles.TileSet(tmp_path / "tiles")
    assert len(own) == 12
    batch = next(loop.batches(loop.RECIPES["reader"], own, np.random.default_rng(0)))
    facts = Network(SHIPPED / "reader.onnx").run(batch["image"].numpy(), view=batch["view"].numpy())[0]
    there = batch["posture"].numpy() != Posture.NONE
    assert np.abs(facts[:, enc.POINTS] - batch["points"].numpy())[there].mean() * enc.POINT_UNIT_PX < 3


@pytest.mark.parametrize("name", ["finder", "reader"])
def test_training_with_no_tiles_says_what_to_run(tmp_path, name):
    result = CliRunner().invoke(main, ["train", name, "--data", str(tmp_path)])
    assert result.exit_code == 1
    assert f"python -m training render {name}" in result.output


def test_a_snapshot_has_every_piece_in_its_frame(tmp_path):
    assert CliRunner().invoke(main, ["tables", str(tmp_path), "--count", "3", "--kind", "snapshot"]).exit_code == 0
    snapshots = labelled_pictures(tmp_path)
    cameras = [Camera.parse(each.calibration.read_bytes()) for each in snapshots]
    assert len({camera.size_px for camera in cameras}) == 3
    for snapshot, camera in zip(snapshots, cameras, strict=True):
        ends_px = np.concatenate([koan.ends_px for koan in snapshot.koans])
        assert ((ends_px > 0) & (ends_px < camera.size_px)).all()
