"""`zendo read`, `evaluate` and `bench`."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from companion.cli import main
from tests.service.cameras.tabletop import up
from tests.web.scripted import picture, seen

TABLES = Path(__file__).parents[2] / "benchmarks/tables"
PICTURE, CALIBRATION = TABLES / "00.jpg", TABLES / "00.camera.json"
FACTS = {"id", "colour", "size", "orientation", "grounded", "stacked_on", "rests_on", "inside", "points_at", "touches"}


def zendo(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def test_read_prints_json_that_is_also_a_label_and_draws_it(tmp_path):
    drawing = tmp_path / "drawn.png"
    result = zendo("read", PICTURE, "--calibration", CALIBRATION, "--annotate", drawing, "--json")
    koans = json.loads(result.stdout)["koans"]
    assert len(koans) == 14
    assert {koan["marker"] for koan in koans} == {"white", "black", None}
    assert all(FACTS | {"tip_px", "base_px"} <= set(piece) for koan in koans for piece in koan["pieces"])
    with Image.open(drawing) as drawn, Image.open(PICTURE) as given:
        assert drawn.size == given.size
        assert drawn.tobytes() != given.tobytes()

    (tmp_path / "00.truth.json").write_text(result.stdout)
    for path in (PICTURE, CALIBRATION):
        shutil.copy(path, tmp_path)
    (tmp_path / "rules.txt").write_text("no greens\nat least 2 pieces\n")
    figures = json.loads(zendo("evaluate", tmp_path, "--rules", tmp_path / "rules.txt", "--json").stdout)["figures"]
    assert figures["koans exact"] == {"hits": 14, "cases": 14}
    assert figures["verdicts that need no question"]["cases"] == 28
    assert figures["such verdicts that are wrong"]["hits"] == 0


def test_read_gives_a_reason_for_every_koan_that_is_not_sure():
    koans = zendo("read", PICTURE, "--calibration", CALIBRATION).stdout.split("Koan ")[1:]
    assert all(("check it" in each) == any(sign in each for sign in ("  ! ", "  ? ", "hard to tell")) for each in koans)
    assert any("% likely. Are the pieces as listed?" in each for each in koans)


def test_read_keeps_to_the_colours_in_play_and_prints_for_people():
    lines = zendo("read", PICTURE, "--calibration", CALIBRATION, "--colours", "Red").stdout.splitlines()
    assert lines[0].startswith("Koan 1 at (")
    koans = [line for line in lines if "not in play" not in line]
    assert not any(colour in line for line in koans for colour in ("yellow", "green", "blue"))
    assert any("looks yellow, a colour not in play" in line for line in lines)


def test_spare_pieces_are_printed_apart_and_not_judged(tmp_path, monkeypatch, reader):
    monkeypatch.setattr("companion.cli.pictures.Reader", lambda: reader)
    (path := tmp_path / "table.jpg").write_bytes(picture())
    for _ in range(2):
        reader.will_see(seen([up("r1", x, 80) for x in (0, 20, 40)], supply=True), seen([up("b2", 0, 0)]))
    koan, notation, spare = zendo("read", path, "--annotate", tmp_path / "drawn.png").stdout.splitlines()
    assert (koan[:9], notation) == ("Koan 1 at", "  b2")
    assert re.fullmatch(r"Spare pieces at \(\d+, \d+\), not a koan: r1, r1, r1", spare)
    assert json.loads(zendo("judge", "it has a red piece", path, "--json").stdout)[0]["verdicts"] == [False]


def test_bench_times_each_stage_and_counts_the_arithmetic():
    cases = json.loads(zendo("bench", "--runs", 1, "--json").stdout)["cases"]
    assert list(cases["whole table"]["stages_ms"]) == ["decode", "find", "look", "fit", "doubt"]
    assert "viewpoint" in cases["no calibration"]["stages_ms"]
    assert cases["one koan"]["koans"] == 1
    assert 0 < cases["one koan"]["reader_gflop"] < 4
    path, table = cases["hand leaving to verdict"], cases["whole table"]
    assert list(path["stages_ms"]) == ["wait", "compare", "read", "follow", "judge"]
    assert path["koans"] == 1
    assert 0 < path["finder_gflop"] < table["finder_gflop"] / 2
    on_five, on_four = path["projected"]["Pi 5"], path["projected"]["Pi 4"]
    assert on_five["wait_ms"] == on_four["wait_ms"] == path["stages_ms"]["wait"]
    assert 0 < on_five["python_ms"] < on_four["python_ms"]
    assert on_five["total_ms"] == pytest.approx(on_five["wait_ms"] + on_five["networks_ms"] + on_five["python_ms"])


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["read", "missing.jpg"], "check the file's name"),
        (["read", "."], "check the file's name"),
        (["read", CALIBRATION], "not a picture"),
        (["read", "short.jpg"], "cut short"),
        (["read", PICTURE, "--calibration", PICTURE], "not JSON"),
        (["read", PICTURE, "--calibration", "square.json"], "for pictures of 1920 × 1920"),
        (["read", PICTURE, "--colours", "red,mauve"], "no colour called 'mauve'"),
        (["read", "whole.jpg", "--annotate", "whole.jpg"], "would overwrite"),
        (["read", PICTURE, "--calibration", CALIBRATION, "--annotate", "drawn.txt"], "give a .jpg or .png name"),
        (["evaluate", "."], "no labelled picture"),
        (["bench", "short.jpg"], "cut short"),
    ],
)
def test_bad_input_gets_one_sentence(tmp_path, monkeypatch, args, complaint):
    monkeypatch.chdir(tmp_path)
    Path("whole.jpg").write_bytes(PICTURE.read_bytes())
    Path("square.json").write_text(json.dumps({**json.loads(CALIBRATION.read_text()), "image_size": [1920, 1920]}))
    Path("short.jpg").write_bytes(PICTURE.read_bytes()[:40_000])
    result = zendo(*args, "--json")
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert complaint in line


def test_read_leaves_out_the_areas_that_the_calibration_ignores(tmp_path):
    left_half = [[-900, -900], [0, -900], [0, 900], [-900, 900]]
    (tmp_path / "c.json").write_text(json.dumps({**json.loads(CALIBRATION.read_text()), "ignored_mm": [left_half]}))
    koans = json.loads(zendo("read", PICTURE, "--calibration", tmp_path / "c.json", "--json").stdout)["koans"]
    assert 4 < len(koans) < 11
    assert min(piece["position_mm"][0] for koan in koans for piece in koan["pieces"]) > -25
