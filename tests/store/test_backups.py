import random
import re
import shutil
import threading
from contextlib import closing
from types import SimpleNamespace
from unittest import mock

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.game.history import Step
from companion.game.table import Attachments, Player
from companion.store.copies import backups
from companion.store.errors import DamagedError, DiskFullError, StoreError
from companion.store.files import backups_in
from companion.store.records import Store, TableRecord
from tests.service.classroom.classes import bytes_kept
from tests.store.filling import add_table, jpeg
from tests.web.devices import Device, Party

#: Where SQLite's header counts the free pages. No row depends on it.
FREE_PAGE_COUNT = 39


def restore(folder, *flags):
    return CliRunner().invoke(main, ["archive", "restore", *flags, "--data", str(folder)])


def scribble(path):
    with path.open("r+b") as file:
        file.seek(3 * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    "spoil",
    [
        scribble,
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(b""),
    ],
    ids=["a page", "cut short", "overwritten", "emptied"],
)
def test_a_damaged_database_is_refused_untouched_and_the_newest_sound_backup_takes_its_place(tmp_path, spoil):
    folder = tmp_path / "my games? #1"
    with closing(Store(folder)) as store:
        for code in ("AAAAAA", "BBBBBB", "CCCCCC"):
            add_table(store, code)
            newest = store.backups.make()
    assert "not damaged" in restore(folder).output
    scribble(newest)
    spoil(path := folder / "zendo.sqlite3")
    damaged = path.read_bytes()
    with pytest.raises(StoreError, match="zendo archive restore"):
        Store(folder)
    assert path.read_bytes() == damaged

    assert "zendo-000002" in restore(folder).output
    assert (folder / "damaged-1" / "zendo.sqlite3").read_bytes() == damaged
    with closing(Store(folder)) as store:
        assert [each.code for each in store.tables()] == ["BBBBBB", "AAAAAA"]


def test_with_no_backup_nothing_is_moved(tmp_path):
    (tmp_path / "zendo.sqlite3").write_bytes(b"not a database" * 100)
    assert "no sound backup" in restore(tmp_path).output
    assert "no sound backup; use “zendo restore”" in restore(tmp_path, "--force").output
    assert (tmp_path / "zendo.sqlite3").exists()


def test_with_no_backup_rows_that_can_still_be_read_are_kept_by_force(tmp_path):
    with closing(Store(tmp_path)) as store:
        add_table(store, "AAAAAA", players={"1": Player("Zebedee")})
    content = bytearray((path := tmp_path / "zendo.sqlite3").read_bytes())
    content[FREE_PAGE_COUNT] = 9
    path.write_bytes(content)
    assert ("add --force to keep" in restore(tmp_path).output, path.read_bytes()) == (True, content)
    assert restore(tmp_path, "--force").exit_code == 0
    with closing(Store(tmp_path)) as store:
        assert store.players("AAAAAA") == {"1": Player("Zebedee")}
    assert (tmp_path / "damaged-1" / "zendo.sqlite3").read_bytes() == content


def test_going_back_keeps_the_older_photos_and_sets_the_later_ones_aside(store):
    add_table(store, "AAAAAA", photos={"0" * 16: (old := jpeg("red"))})
    store.backups.make()
    add_table(store, "BBBBBB", photos={"1" * 16: (later := jpeg("blue"))})
    store.close()
    assert restore(store.folder, "--force").exit_code == 0
    with closing(Store(store.folder)) as again:
        assert again.photo("AAAAAA", "0" * 16) == old
    assert (store.folder / "damaged-1/photos/BBBBBB" / f"{'1' * 16}.jpg").read_bytes() == later


def test_nothing_is_restored_under_a_running_server(store):
    assert "Another program is using" in restore(store.folder).output


def test_three_backups_are_kept_and_none_is_made_on_a_nearly_full_disk(store, monkeypatch):
    made = [store.backups.make() for _ in range(5)]
    usage = shutil.disk_usage(store.folder)
    monkeypatch.setattr(backups.shutil, "disk_usage", lambda _: usage._replace(free=10**8))
    with pytest.raises(DiskFullError):
        store.backups.make()
    assert backups_in(store.folder) == made[:1:-1]


def test_a_backup_is_made_at_the_start_and_holds_no_photo(store, monkeypatch):
    add_table(store, "AAAAAA", players={"1": Player("Zebedee")}, photos={"1": jpeg("red")})
    make, made = store.backups.make, threading.Semaphore(0)
    monkeypatch.setattr(store.backups, "make", lambda: (make(), made.release()))
    with store.keep_backups():
        assert made.acquire(timeout=120)
    content = backups_in(store.folder)[0].read_bytes()
    assert (b"Zebedee" in content, b"JFIF" in content) == (True, False)


def test_an_erasure_puts_one_checked_backup_in_the_place_of_the_others(store):
    for code, name in (("AAAAAA", "Zebedee"), ("BBBBBB", "Xanthe")):
        add_table(store, code, players={"1": Player(name)})
        store.backups.make()
    store.delete("AAAAAA")
    store.erasures.purge()
    [backup] = backups_in(store.folder)
    assert (b"Xanthe" in backup.read_bytes(), b"Zebedee" in bytes_kept(store)) == (True, False)


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [
        (lambda store: mock.patch("companion.store.files.check", side_effect=DamagedError), "is damaged"),
        (lambda store: mock.patch("shutil.disk_usage", return_value=SimpleNamespace(free=0)), "The disk is full"),
        (lambda store: closing(Store(store.folder, read_only=True)), "Another program"),
    ],
    ids=["the new copy is unsound", "it does not fit", "an export is reading"],
)
def test_a_rename_keeps_the_old_backups_until_a_new_one_is_sound_and_the_host_is_told(app, store, obstacle, reason):
    party, host = Party.at(app), Device(app).as_host()
    store.database.read("PRAGMA busy_timeout = 0")
    made = [store.backups.make() for _ in range(3)]
    asked = {"player": party.first.view()["seat"]["id"], "name": "Ada"}
    with obstacle(store):
        assert host.post(f"/api/host/tables/{party.master.code}/rename-player", asked).status_code == 200
    assert (backups_in(store.folder), party.first.view()["seat"]["name"]) == (made[::-1], "Ada")
    assert re.search(f"still in the automatic backups.*{reason}", host.get("/host").text)
    store.erasures.purge()
    assert (len(backups_in(store.folder)), b"Student 1" in bytes_kept(store)) == (1, False)
    assert "still in the automatic backups" not in host.get("/host").text


def test_joining_and_the_demos_tables_cost_no_backup(app, store):
    made = [store.backups.make() for _ in range(2)]
    Party.at(app)
    store.create(TableRecord("AAAAAA", "Demo", demo=True), Step(1, ()), Attachments())
    app.services.tables.delete("AAAAAA")
    assert backups_in(store.folder) == made[::-1]


def test_no_old_name_lingers_in_pages_that_sqlite_has_rearranged(store):
    rng, names = random.Random(3), {}
    add_table(store, "AAAAAA")
    for turn in range(30):
        changed = {str(rng.randrange(600)): f"name-{turn}-{n}-" + "x" * rng.randrange(60) for n in range(100)}
        store.append("AAAAAA", None, "host", None, Attachments({key: Player(name) for key, name in changed.items()}))
        names |= changed
    store.erasures.purge()
    assert bytes_kept(store).count(b"name-") == len(names)
