"""The disk fills up in mid-game. `test_disk.py` runs it on a small file system, whose folder is the argument."""

import shutil
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from companion.game.table import Attachments
from companion.store import reserve
from companion.store.records import Store
from companion.web.app import create_app
from tests.web.devices import Device, Party
from tests.web.scripted import ScriptedReader

PHOTO = b"a face in a photo" * 60_000


@contextmanager
def running(folder):
    with closing(Store(folder)) as store:
        app = create_app(store, ScriptedReader())
        with closing(app.services), store.keep_backups():
            yield app, store


def fill_up(disk):
    with suppress(OSError), (disk / "someone else’s file").open("ab", buffering=0) as file:
        while file.write(bytes(2**16)):
            pass
    assert shutil.disk_usage(disk).free == 0


def refused_move(party):
    """The write-ahead log has room of its own for a while. Every stone that is accepted until then must count."""
    seat = party.first.view()["seat"]
    for turn in range(seat["stones"], 10_000):
        before = party.first.view()
        response = party.master.attempt("stones", player=seat["id"], stones=(turn + 1) % 99, had=turn % 99)
        if response.status_code != 200:
            assert (response.status_code, response.json["error"][:16]) == (507, "The disk is full")
            assert party.first.view() == before
            return before
    raise AssertionError("The disk never filled.")


def main(disk):
    folder = disk / "data"
    with running(folder) as (app, store):
        party, old = Party.at(app), [Device(app).open().code for _ in range(2)]
        for code in old:
            for number in range(reserve.BYTES // len(PHOTO) + 3):
                store.append(code, None, "master", None, Attachments(photos={f"p{number}": PHOTO + code.encode()}))
        store.database.remove_traces()
        fill_up(disk)
        before = refused_move(party)

    fill_up(disk)
    with running(folder) as (app, store):
        party.master.app = party.first.app = app
        assert party.first.view() == before
        for code, remedy in zip(old, ("erase-photos", "delete"), strict=True):
            fill_up(disk)
            refused_move(party)
            response = Device(app).as_host().post(f"/api/host/tables/{code}/{remedy}")
            assert response.status_code == 200, response.text
            assert shutil.disk_usage(disk).free > reserve.BYTES == (folder / reserve.FILE_NAME).stat().st_size
            party.master.mark("g1", "black")
        assert not any(PHOTO[:100] in path.read_bytes() for path in folder.rglob("*") if path.is_file())

    with running(folder) as (app, store):
        party.first.app = app
        assert len(party.first.view()["koans"]) == 4


if __name__ == "__main__":
    main(Path(sys.argv[1]))
