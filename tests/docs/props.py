"""The files that the manual's examples speak of. Each is made, in the current folder, before a line that names it."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import cv2
from PIL import Image

from companion.store.files import FILE_NAME
from companion.store.records import Store
from companion.teaching.archive import import_archive
from koan.notation import parse_koan
from koan.serial import koan_to_json
from tests.calibration import studio
from tests.docs.manual import ROOT

#: The examples' data folder.
DATA = Path("data")


def _copy(source: str):
    def make(path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / source, path)

    return make


def _one_koan(path: Path) -> None:
    """A corner of a table, since reading a whole one with no calibration takes seconds."""
    path.parent.mkdir(exist_ok=True)
    with Image.open(ROOT / "benchmarks/tables/00.jpg") as table:
        table.crop((760, 60, 1120, 400)).save(path, quality=95)


def _labelled(folder: Path) -> None:
    folder.mkdir()
    for path in (ROOT / "tests/vision/adaptation/odd-set").glob("game-1.*"):
        shutil.copy(path, folder)


def _shots(folder: Path) -> None:
    folder.mkdir()
    for number, place in enumerate(studio.PLACES[:3]):
        rgb = studio.picture(place, distance_mm=620.0, print_scale=(176 / 180, 195.5 / 200))
        Image.fromarray(rgb).save(folder / f"{number}.jpg", quality=95)


def _film(path: Path) -> None:
    film = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 2, studio.SIZE_PX)
    for _ in range(3):
        film.write(cv2.cvtColor(studio.picture(studio.PLACES[0]), cv2.COLOR_RGB2BGR))
    film.release()


def stored_games() -> dict[str, str]:
    """Fills the data folder, and gives its lesson's code and key for those that the manual makes up."""
    with closing(Store(DATA)) as store, (ROOT / "tests/store/archive-1.zip").open("rb") as archive:
        [lesson] = import_archive(store, archive, 500).lessons
    return {"7NHZXB86": lesson.code, "ABCD-EFGH-JKMN-PQRS": lesson.key}


def _damaged_games(done: Path) -> None:
    done.touch()
    with closing(Store(DATA)) as store:
        store.backups.make()
    (DATA / FILE_NAME).write_bytes(b"not a database" * 1000)


PROPS = {
    "rules.txt": lambda path: path.write_text("no greens\nan odd number of pips\n"),
    "koans.json": lambda path: path.write_text(json.dumps({"koans": [koan_to_json(parse_koan("g3/y2/r1"))]})),
    "photo.heic": _copy("tests/vision/data/quarters.heic"),
    "mine/a.jpg": _one_koan,
    "zendo-examples": _labelled,
    "shots/": _shots,
    "sheet.mp4": _film,
    "game.jpg": lambda path: Image.fromarray(studio.picture()).save(path),
    "restore": _damaged_games,
}
