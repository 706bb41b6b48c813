import json

import cv2
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

from calibration.camera import Camera
from calibration.setup import load_setup
from calibration.stones import NAMED, StoneColours
from companion.cli import main
from tests.calibration import studio


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    for number, place in enumerate(studio.PLACES[1:], 1):
        Image.fromarray(studio.picture(place)).save(folder / f"{number}.jpg", quality=95)
    Image.fromarray(studio.picture()).save(folder / "bare.jpg")
    return folder


@pytest.fixture
def zendo(tmp_path):
    return lambda *words: CliRunner().invoke(main, ["calibrate", *map(str, words), "--data", str(tmp_path / "data")])


def test_a_folder_of_pictures_gives_a_calibration_that_read_accepts(zendo, pictures, tmp_path):
    result = zendo(pictures, "--height", "50 cm", "--ignore", "0,0,20,100", "--black-stone", "blue", "--json")
    report, setup = json.loads(result.stdout), load_setup(tmp_path / "data")
    assert max(studio.error_mm(setup.camera, studio.camera())) < report["error_mm"] < 1
    assert (report["views"], report["notes"]) == (4, ["bare.jpg: no sheet was found in it."])
    assert (len(setup.ignored), setup.stones) == (1, StoneColours(black=NAMED["blue"]))
    read = CliRunner().invoke(main, ["read", str(pictures / "bare.jpg"), "--calibration", report["file"], "--json"])
    assert json.loads(read.stdout)["calibrated"]

    assert zendo("--ignore", "none", "--white-stone", "red", "--mains", "60").exit_code == 0
    changed = load_setup(tmp_path / "data")
    assert (changed.ignored, changed.stones, changed.mains_hz) == ((), StoneColours(NAMED["red"], NAMED["blue"]), 60)
    assert (changed.error_mm, changed.reference_jpeg) == (setup.error_mm, setup.reference_jpeg)


def test_one_photo_takes_its_focal_length_from_exif_and_says_what_would_help(zendo, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 29
    Image.fromarray(studio.picture((0, 0))).save(tmp_path / "photo.jpg", exif=exif, quality=95)
    result = zendo(tmp_path / "photo.jpg", "--out", tmp_path / "phone.json")
    assert "more than 10 mm" in result.stdout
    assert "add a picture with the sheet at the" in result.stdout
    assert Camera.parse((tmp_path / "phone.json").read_bytes()).eye_mm[2] == pytest.approx(500, abs=15)
    assert not (tmp_path / "data").exists()


def test_of_a_video_only_the_places_where_the_sheet_rests_are_used(zendo, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "sheet.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 2, studio.SIZE_PX)
    for index in (1, 1, 1, 0, 2, 2):
        writer.write(studio.picture(studio.PLACES[index])[..., ::-1].copy())
    writer.release()
    assert json.loads(zendo(tmp_path / "sheet.avi", "--focal-px", 900, "--json").stdout)["views"] == 2


def test_the_sheet_is_written_for_printing(zendo, tmp_path):
    assert "100%" in zendo("--sheet", tmp_path / "sheet.pdf", "--paper", "Letter").stdout
    assert b"/MediaBox [ 0 0 612" in (tmp_path / "sheet.pdf").read_bytes()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "--sheet sheet.pdf"),
        ("--white-stone red", "Give the pictures"),
        ("--height 60cm", "only with the pictures"),
        ("1.jpg", "give the height"),
        ("bare.jpg", "sheet was not found"),
        ("missing.jpg", "Cannot read"),
        ("1.jpg --height 50", "give the unit"),
        ("1.jpg --module 3 --ignore 1,2,3", "not an area"),
        ("1.jpg --module 3 --ignore 0,0,640,480", "within 0 to 100%"),
        ("1.jpg --module 3 --out 2.jpg", "left as it is"),
        ("1.jpg --module 3 --out nowhere/c.json", "Cannot save"),
        ("--sheet 1.jpg", "is a PDF"),
    ],
)
def test_what_cannot_be_done_says_why_and_writes_nothing(zendo, pictures, tmp_path, monkeypatch, words, complaint):
    monkeypatch.chdir(pictures)
    before = {path: path.read_bytes() for path in pictures.iterdir()}
    result = zendo(*words.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert complaint in result.stderr
    assert {path: path.read_bytes() for path in pictures.iterdir()} == before
    assert not (tmp_path / "data").exists()
