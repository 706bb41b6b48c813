"""Input past each limit, given as a user would give it, under a cap on memory: `python -m tests.faults.excesses`.

It needs Linux. Each line has the processor time, the input and the refusal.
"""

import io
import json
import re
import resource
import struct
import tempfile
import time
import zipfile
import zlib
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from click.testing import CliRunner

from calibration.setup import load_setup
from companion.cli import main
from companion.service.limits import Limits, Rate
from companion.store.records import Store
from companion.teaching.archive import format as form
from companion.web.app import create_app
from koan.errors import InputError
from tests.web.devices import RULE, Device, Party
from tests.web.scripted import CAMERA, ScriptedReader, picture

HEADROOM = 256 * 2**20
MB = 10**6


@contextmanager
def capped():
    used = int(re.search(r"VmSize:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + HEADROOM, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def png(width, height):
    """A small file that claims that size."""
    content = picture("PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def hollow(path, size, start=b""):
    """A file of which only the start takes room on the disk."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return str(path)


def archive(log=b"{}", claims=None, files=0):
    """Of one table. `claims` are the unpacked sizes that its list of contents gives, by path."""
    manifest = {"format": form.FORMAT, "version": 1, "made_at": "", "tables": ["AAAAAA"], "lessons": [], "notes": []}
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
        zipped.writestr(form.MANIFEST, json.dumps(manifest))
        zipped.writestr(form.table_path("AAAAAA"), log, zipfile.ZIP_DEFLATED, compresslevel=1)
        zipped.filelist += zipped.filelist[1:] * files
        for path, size in (claims or {}).items():
            zipped.getinfo(path).file_size = size
    return content.getvalue()


def command(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return result.output if result.exit_code else f"Accepted: {result.output}"


def upload(device, path, **files):
    return device.post(path, data={name: (io.BytesIO(content), name) for name, content in files.items()})


def pictures(app, folder):
    send = Device(app).open().send_picture
    yield "a picture of 52 megapixels", "megapixels", partial(send, png(8000, 6500))
    yield "a picture of 3,600 megapixels", "megapixels", partial(send, png(60_000, 60_000))
    yield "a picture 63 pixels high", "only 800 × 63 pixels", partial(send, png(800, 63))
    yield "a picture of 65 MiB", "at most 64 MB", partial(send, bytes(65 * 2**20))
    yield "a picture of 5 GB", "too large", partial(command, "read", hollow(folder / "a.jpg", 5000 * MB))
    padded = json.dumps({**CAMERA.to_json(), "notes": [{}] * 2_100_000}).encode()
    yield "a calibration of 8.4 MB", "at most 8 MB", partial(send, calibration=padded)
    yield "a calibration nested deeply", "not JSON", partial(send, calibration=b"[" * 500_000)
    for name, cause, content in (
        ("a saved calibration of 8.4 MB", "at most 8 MB", padded),
        ("21 areas to ignore", "At most 20 areas", {"ignored_mm": [[[0, 0], [0, 9], [9, 0]]] * 21}),
        ("an area of 33 corners", "3 to 32 corners", {"ignored_mm": [[[n, n * n] for n in range(33)]]}),
    ):
        saved = content if isinstance(content, bytes) else json.dumps({**CAMERA.to_json(), **content}).encode()
        (folder / "calibration.json").write_bytes(saved)
        yield name, cause, partial(load_setup, folder)


def lists(app, folder):
    master, host = Device(app).open(), Device(app).as_host()
    deal = partial(upload, master, f"{master.api}/master/deal")
    yield "a deck of 20 MB", "at most 1 MB", partial(deal, deck=b"\n" * 20 * MB)
    yield "a deck of 2,001 rules", "at most 2,000 rules", partial(deal, deck=f"{RULE}\n".encode() * 2001)
    yield "a deck of 500,000 rules", "at most 2,000 rules", partial(deal, deck=b"a\n" * 500_000)
    read = partial(upload, host, "/api/lessons/roster")
    yield "a roster of 20 MB", "at most 1 MB", partial(read, roster=b"Pupil\n" * 3_400_000)
    yield "a roster of 201 pupils", "a lesson takes 200", partial(read, roster=b"Name\n" + b"Aa Bb\n" * 201)
    yield "a roster of 150,000 pupils", "a lesson takes 200", partial(read, roster=b"Aa Bb\n" * 150_000)
    yield "a pupil’s name of 81 characters", "over 80 characters", partial(read, roster=b"Name\n" + b"a" * 81)
    koans = hollow(folder / "koans.txt", 5000 * MB, start=b"r1\n" * 4 * MB)
    yield "a file of koans of 5 GB", "at most 10 MB", partial(command, "judge", RULE, koans)
    for name, cause, content in (
        ("3 million koans", "at most 5,000 koans", b"r1\n" * 3 * MB),
        ("koans of nothing but brackets", "1,000,000 lists", b"[" + b"{}," * 3 * MB + b"{}]"),
        ("a koan of 75,000 pieces", "at most 120 pieces", b"r1, " * 74_999 + b"r1"),
    ):
        Path(koans).write_bytes(content)
        yield name, cause, partial(command, "judge", RULE, koans)

    def lesson(**fields):
        return host.post("/api/lessons", {"name": "7B", "roster": "Aa Bb", "rules": RULE, **fields})

    yield "a lesson of 21 tables", "1 to 20 tables", partial(lesson, tables=21)
    yield "a lesson of 21 rules", "at most 20 rules", partial(lesson, rules=f"{RULE}\n" * 21)
    yield "a team of 11", "1 to 10 pupils", partial(lesson, team_size=11)


def archives(app, folder):
    take, log = partial(upload, Device(app).as_host(), "/api/host/archive"), form.table_path("AAAAAA")
    importing = ("archive", "import", hollow(folder / "a.zip", 2**30 + 2**20), "--data", str(folder / "other"))
    yield "an archive of 1,025 MiB", "the most is 1,024 MB", partial(command, *importing)
    yield (
        "an archive that unpacks to 2.2 GB",
        "unpacks to more",
        partial(take, archive=archive(claims={log: 2200 * MB})),
    )
    yield "an archive of 100,002 files", "100,000 files", partial(take, archive=archive(files=100_000))
    yield "a log of 49 MiB", "the most is 48 MB", partial(take, archive=archive(claims={log: 49 * 2**20}))
    outsize = archive(claims={form.MANIFEST: 17 * 2**20})
    yield "another file of 17 MiB", "the most is 16 MB", partial(take, archive=outsize)
    yield "a log that belies its size", "checksum", partial(take, archive=archive(bytes(20 * MB), {log: 100}))
    yield "a log of nothing but brackets", "held in memory", partial(take, archive=archive(b"[" * 6 * MB))
    step = {"number": 1, "made_at": "", "role": "", "undoable": False, "events": []}
    long = json.dumps({"name": "", "opened_at": "", "steps": [step] * 50_001, "names": {}, "photos": []})
    yield "a log of 50,001 steps", "50,000 steps", partial(take, archive=archive(long))


def rules_and_koans(app, folder):
    master, graphs = Device(app).open(), Device(app).open(graphs=True)
    for name, cause, text in (
        ("a rule of 1,001 characters", "1,000 characters", "a" * 1001),
        ("13 levels of brackets", "at most 12 pairs", "(" * 13 + RULE + ")" * 13),
        ("7 nested descriptions", "at most 6 descriptions", "a piece touches " + "a piece that touches " * 6 + "a red"),
        ("the number 2,001", "up to 2000", "it has 2001 pips"),
    ):
        yield name, cause, partial(master.attempt, "rule", text=text)
    yield "a koan of 121 pieces", "at most 120 pieces", partial(command, "judge", RULE, ", ".join(["r1"] * 121))
    (folder / "long.txt").write_text("r1, " * 75_001)
    yield "a long notation", "300,000 characters", partial(command, "judge", RULE, str(folder / "long.txt"))
    yield "31 pieces by hand", "at most 30 pieces", partial(master.attempt, "build", notation=", ".join(["r1"] * 31))
    for name, cause, facts in (
        ("a graph of 13 nodes", "at most 12 nodes", {"nodes": ["circle"] * 13}),
        ("a graph of 100,000 arrows", "at most 24 arrows", {"nodes": ["circle"], "arrows": [[0, 0]] * 100_000}),
        ("a graph’s long notation", "1,000 characters", "c1>" * 400),
    ):
        yield name, cause, partial(graphs.attempt, "build", facts=facts)


def games(app, folder):
    open_table, party = partial(Device(app).post, "/api/tables"), Party.at(app, mode="async")
    yield "a name of 41 characters", "40 characters", partial(open_table, {"name": "a" * 41})
    yield "21 copies of a piece", "1 to 20 pieces", partial(open_table, {"copies": 21})
    yield "a body of 2 MiB", "too large", partial(open_table, {"name": "a" * 2**21})
    yield "a body nested deeply", "one JSON object", partial(open_table, data=b"[" * 2**20)
    master, student = party.master, party.first
    seat = student.view()["seat"]["id"]
    yield "100 guessing stones", "0 to 99", partial(master.attempt, "stones", player=seat, stones=100, had=0)
    for name, cause, room, move in (
        ("a sixth koan in the queue", "5 koans", 5, lambda _: student.attempt("call", kind="master", notation="r1")),
        ("a 61st seat", "at most 60", 57, lambda n: master.attempt("add-player", name=f"Pupil {n}")),
        ("a 101st draft", "At most 100", 100, lambda _: master.attempt("build", notation="r1")),
    ):
        assert all(move(number).status_code == 200 for number in range(room)), name
        yield name, cause, partial(move, room)


def refusal(give):
    try:
        with capped():
            reply = give()
    except InputError as error:
        return str(error)
    except MemoryError:
        return "Out of memory"
    if isinstance(reply, str):
        return reply
    return reply.json["error"] if reply.status_code in (400, 409, 413) else f"Status {reply.status_code}"


def run():
    """Prints a line for each input, and gives the number that were not refused for their cause."""
    missed, unlimited = 0, Rate(10_000, 1000)
    with tempfile.TemporaryDirectory() as name, closing(Store(Path(name) / "data")) as store:
        app = create_app(store, ScriptedReader(), limits=Limits(moves_by_device=unlimited))
        with closing(app.services):
            for kind in (pictures, lists, archives, rules_and_koans, games):
                for what, cause, give in kind(app, Path(name)):
                    began, said = time.process_time(), " ".join(refusal(give).split())
                    missed += (is_missed := cause not in said or said.startswith("Accepted"))
                    print(f"{time.process_time() - began:.2f} s  {'MISSED ' * is_missed}{what}: {said[:200]}")
    return missed


if __name__ == "__main__":
    raise SystemExit(min(run(), 1))
