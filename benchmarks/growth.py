"""How time and memory grow with the job: `python benchmarks/growth.py [JOB]...`. It needs Linux.

Each job is done at its usual size and at ten times that, each in a process of its own, after a small warm-up.
Time is the processor's, and memory is the peak resident size above what the warm process held. It prints the table
in docs/reference/limits.md, and exits with 1 if anything grew over 15 times.
"""

import ctypes
import gc
import json
import os
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, redirect_stdout
from functools import cache, partial
from itertools import cycle, islice, product
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from calibration.camera import Camera
from companion.cli import main as zendo
from companion.game import events
from companion.game.history import History
from companion.game.moves import drafts, marking, rounds
from companion.game.referee import state
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.table import Attachments, Player
from companion.game.views.master import master_view
from companion.game.words import Choice, Mode, Origin, Settings, new_id, stone_for
from companion.rules import Level, builtin_deck, parse_rule, sample_deck
from companion.rules.graphs.probes import random_graph
from companion.rules.pyramids.probes import random_koan
from companion.service.tables import Tables
from companion.store.records import Entry, Store, TableRecord, insert_table, utc_now
from companion.teaching.analysis.debrief import debrief
from companion.teaching.archive import Exporter, import_archive, write_archive
from companion.teaching.records import records_of
from companion.teaching.rosters import read_roster
from koan.graphs import graph_notation
from koan.notation import koan_notation, parse_koan
from koan.reading import Reading
from koan.serial import koan_from_json, koan_to_json
from koan.stash import CLASSIC
from koan.words import CLASSIC_COLOURS
from vision.pictures import decode_picture
from vision.reader import Reader

Work = Callable[[], object]
RULE = "a red piece touches a piece"
TABLE = Path(__file__).parent / "tables" / "00.jpg"
#: Growth is not judged below these, where the clock and the allocator decide the ratio.
LEAST_S, LEAST_MB = 0.02, 2.0
TOO_FAST = 15


def command(*arguments: object) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        zendo([*map(str, arguments), "--json"], standalone_mode=False)


def saved(folder: Path, name: str, lines: list[str]) -> Path:
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return folder / name


def wordings(count: int) -> list[str]:
    return list(islice(cycle(rule.text for rule in builtin_deck().rules), count))


def notations(count: int) -> list[str]:
    rng = random.Random(0)
    return [koan_notation(random_koan(rng, CLASSIC_COLOURS)) for _ in range(count)]


def rule_file(folder: Path, size: int) -> Work:
    rules, koans = saved(folder, "rules.txt", wordings(size)), saved(folder, "koans.txt", notations(20))
    return partial(command, "judge", "--rules", rules, koans)


def deck(folder: Path, size: int) -> Work:
    content = "\n".join(wordings(size)).encode()
    return partial(sample_deck, content, CLASSIC, Level.EASY, random.Random(0), seconds_left=lambda: 5.0)


def koans_as_json(folder: Path, size: int) -> Work:
    koans = [koan_to_json(parse_koan("g3/y2, flat r1, b3; 3 touches 4"))] * size
    return partial(command, "judge", RULE, saved(folder, "koans.json", [json.dumps({"koans": koans})]))


def koans_as_notation(folder: Path, size: int) -> Work:
    return partial(command, "judge", RULE, saved(folder, "koans.txt", notations(size)))


def pieces(folder: Path, size: int) -> Work:
    """Facts from poses alone, for pieces that lie at random and equally densely."""
    rng, side_mm = random.Random(0), 50 * size**0.5
    lying = koan_to_json(parse_koan("flat r2"))["pieces"][0]
    height_mm, rotation = lying["position_mm"][2], lying["rotation"]
    places = ([rng.uniform(0, side_mm), rng.uniform(0, side_mm), height_mm] for _ in range(size))
    entries = [{"colour": "red", "size": "medium", "position_mm": at, "rotation": rotation} for at in places]
    return partial(koan_from_json, {"pieces": entries})


def graphs(folder: Path, size: int) -> Work:
    rng = random.Random(0)
    file = saved(folder, "graphs.txt", [graph_notation(random_graph(rng)) for _ in range(size)])
    return partial(command, "judge", "every cycle contains a square", file)


def roster(folder: Path, size: int) -> Work:
    names = islice(product("ABCDEFGHIJKLMNOPQRST", repeat=2), size)
    return partial(read_roster, "".join(["First name,Last name\n", *(f"{a}aa,{b}bb\n" for a, b in names)]).encode())


def played(koans: int) -> History:
    """One round, in which each koan is read from a picture and then marked."""
    history = History().then(rounds.open_table(Settings(), Mode.FREE, "m"), False)
    history = history.then(rounds.set_rule(history.game, state(RULE, history.game)))
    rule, rng = parse_rule(RULE), random.Random(0)
    made = (random_koan(rng, CLASSIC_COLOURS) for _ in cycle([None]))
    for number in range(koans):
        koan = next(each for each in made if rule.holds(each) == bool(number % 2))
        seen = Sighting(new_id(), Origin.PICTURE, Facts.of(Reading.certain(koan)), trusted=True)
        history = history.then(drafts.add_picture(history.game, Overview(new_id(), (2304, 1296)), [seen]))
        history = history.then(marking.mark(history.game, seen.id, stone_for(rule.holds(koan))))
    return history


def stored(folder: Path, tables: int, koans: int) -> Store:
    store, entries = Store(folder / "data"), [Entry(step, utc_now(), "master") for step in played(koans).steps]
    with store.database.writing() as connection:
        for number in range(tables):
            record = TableRecord("AAAA" + "".join("ABCDEFGHJK"[int(d)] for d in f"{number:02}"), f"{number}", utc_now())
            insert_table(connection, record, entries, Attachments({"m": Player("Master")}))
    return store


def game_folded(folder: Path, size: int) -> Work:
    return partial(History.of, played(size).steps)


def game_opened(folder: Path, size: int) -> Work:
    store = stored(folder, 1, size)

    def work() -> object:
        table = Tables(store, 1).find("AAAAAA")
        assert table
        return master_view(table.snapshot.history, table.snapshot.names, None)

    return work


def round_debriefed(folder: Path, size: int) -> Work:
    history = played(size).then([events.InterventionSettled(Choice.RESIGN)])
    return lambda: debrief(records_of(history, {"m": "Master"})[0])


def archive_out(folder: Path, tables: int, koans: int) -> Work:
    store = stored(folder, tables, koans)

    def work() -> None:
        with (folder / "games.zip").open("wb") as file:
            write_archive(store, file, Exporter(lambda code, tenure: True, lambda code: True))

    return work


def archive_in(folder: Path, tables: int, koans: int) -> Work:
    archive_out(folder, tables, koans)()

    def work() -> None:
        with closing(Store(folder / "other")) as store, (folder / "games.zip").open("rb") as file:
            assert len(import_archive(store, file, tables).tables) == tables

    return work


@cache
def reader() -> Reader:
    return Reader()


def reading(rgb: np.ndarray, camera: Camera) -> Work:
    content = cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()
    return lambda: reader().read(decode_picture(content), camera)


def table() -> tuple[np.ndarray, Camera]:
    return decode_picture(TABLE.read_bytes()).rgb, Camera.parse(TABLE.with_suffix(".camera.json").read_bytes())


def picture_pixels(folder: Path, size: int) -> Work:
    rgb, camera = table()
    zoom = (size * 1e6 / rgb[..., 0].size) ** 0.5
    size_px = round(rgb.shape[1] * zoom), round(rgb.shape[0] * zoom)
    return reading(cv2.resize(rgb, size_px), camera.resized(size_px))


def picture_koans(folder: Path, size: int) -> Work:
    """The table, with all but so many koans painted out."""
    rgb, camera = table()
    koans = json.loads(TABLE.with_suffix(".truth.json").read_text())["koans"]
    assert len(koans) >= size
    bare = np.full_like(rgb, np.median(rgb[::8, ::8], (0, 1)))
    for koan in sorted(koans, key=lambda koan: abs(len(koan["pieces"]) - 3))[:size]:
        points = np.array([piece[end] for piece in koan["pieces"] for end in ("tip_px", "base_px")], int)
        (left, top), (right, bottom) = np.maximum(points.min(0) - 60, 0), points.max(0) + 60
        bare[top:bottom, left:right] = rgb[top:bottom, left:right]
    return reading(bare, camera)


class Job(NamedTuple):
    prepare: Callable[[Path, int], Work]
    usual: int
    unit: str


JOBS = {
    "Judge a file of rules on 20 koans": Job(rule_file, 100, "rules"),
    "Deal from a deck": Job(deck, 70, "rules"),
    "Judge koans in JSON": Job(koans_as_json, 400, "koans"),
    "Judge koans in notation": Job(koans_as_notation, 100, "koans"),
    "Find a koan's facts from its poses": Job(pieces, 12, "pieces"),
    "Judge graphs": Job(graphs, 100, "graphs"),
    "Read a roster": Job(roster, 20, "pupils"),
    "Fold a game": Job(game_folded, 100, "koans"),
    "Open a saved game": Job(game_opened, 100, "koans"),
    "Debrief a round": Job(round_debriefed, 20, "koans"),
    "Export tables of 30 koans": Job(partial(archive_out, koans=30), 6, "tables"),
    "Import tables of 30 koans": Job(partial(archive_in, koans=30), 6, "tables"),
    "Export one game": Job(lambda folder, size: archive_out(folder, 1, size), 100, "koans"),
    "Import one game": Job(lambda folder, size: archive_in(folder, 1, size), 100, "koans"),
    "Read a picture, by its size": Job(picture_pixels, 3, "megapixels"),
    "Read a picture, by its koans": Job(picture_koans, 1, "koan"),
}


def resident_mb(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1000


def measure(name: str, size: int) -> tuple[float, float]:
    """Seconds and megabytes. It must have a process to itself."""
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as folder:
        JOBS[name].prepare(Path(small), min(JOBS[name].usual, 5))()
        work = JOBS[name].prepare(Path(folder), size)
        gc.collect()
        gc.freeze()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
        held_mb, start = resident_mb("VmRSS"), time.process_time()
        work()
        return time.process_time() - start, max(resident_mb("VmHWM") - held_mb, 0)


def apart(name: str, size: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(measure, name, size).result()


def in_mb(size: float) -> str:
    return f"{size:.0f} MB" if round(size) else "under 1 MB"


def main(wanted: list[str]) -> None:
    print("| Job | Usual size | Time, usual | Ten times | Memory, usual | Ten times |\n" + "|---" * 6 + "|", flush=True)
    too_fast = []
    for name, job in JOBS.items():
        if not wanted or any(word.lower() in name.lower() for word in wanted):
            (usual_s, usual_mb), (large_s, large_mb) = apart(name, job.usual), apart(name, 10 * job.usual)
            times = f"{1000 * usual_s:,.0f} ms | {1000 * large_s:,.0f} ms"
            print(f"| {name} | {job.usual} {job.unit} | {times} | {in_mb(usual_mb)} | {in_mb(large_mb)} |", flush=True)
            if large_s > TOO_FAST * max(usual_s, LEAST_S) or large_mb > TOO_FAST * max(usual_mb, LEAST_MB):
                too_fast.append(name)
    sys.exit(f"Faster than the job: {'; '.join(too_fast)}" if too_fast else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
