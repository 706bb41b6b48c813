import random
import shutil
import threading
from contextlib import closing

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.game.history import Step
from companion.store import backups
from companion.store.errors import DiskFullError, StoreError
from companion.store.files import backups_in
from companion.store.records import Attachments, Player, Store, TableRecord
from tests.lessons.classes import bytes_kept


def add_table(store, code, **attached):
    store.create(TableRecord(code, "Zendo"), Step(1, ()), Attachments(**attached))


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
    assert "no sound backup; use another" in restore(tmp_path, "--force").output
    assert (tmp_path / "zendo.sqlite3").exists()


def test_with_no_backup_a_changed_row_can_be_kept_by_force(tmp_path):
    with closing(Store(tmp_path)) as store:
        add_table(store, "AAAAAA", players={"1": Player("Zebedee")})
    path = tmp_path / "zendo.sqlite3"
    path.write_bytes(damaged := path.read_bytes().replace(b"Zebedee", b"Zebedef"))
    assert ("add --force to keep" in restore(tmp_path).output, path.read_bytes()) == (True, damaged)
    assert restore(tmp_path, "--force").exit_code == 0
    with closing(Store(tmp_path)) as store:
        assert store.players("AAAAAA") == {"1": Player("Zebedef")}
    assert (tmp_path / "damaged-1" / "zendo.sqlite3").read_bytes() == damaged


def test_nothing_is_restored_under_a_running_server(store):
    assert "Another program is using" in restore(store.folder).output


def test_three_backups_are_kept_and_none_is_made_on_a_nearly_full_disk(store, monkeypatch):
    made = [store.backups.make() for _ in range(5)]
    usage = shutil.disk_usage(store.folder)
    monkeypatch.setattr(backups.shutil, "disk_usage", lambda _: usage._replace(free=10**8))
    with pytest.raises(DiskFullError):
        store.backups.make()
    assert backups_in(store.folder) == made[:1:-1]


def test_a_backup_is_made_at_the_start_and_again_after_an_erasure(store, monkeypatch):
    add_table(store, "AAAAAA", players={"1": Player("Zebedee")})
    make, made = store.backups.make, threading.Semaphore(0)
    monkeypatch.setattr(store.backups, "make", lambda: (make(), made.release()))
    with store.keep_backups():
        assert made.acquire(timeout=120)
        assert b"Zebedee" in backups_in(store.folder)[0].read_bytes()
        store.delete("AAAAAA")
        assert made.acquire(timeout=120)
    assert (len(backups_in(store.folder)), b"Zebedee" in bytes_kept(store)) == (1, False)


def test_no_old_name_lingers_in_pages_that_sqlite_has_rearranged(store):
    rng, names = random.Random(3), {}
    add_table(store, "AAAAAA")
    for turn in range(30):
        changed = {str(rng.randrange(600)): f"name-{turn}-{n}-" + "x" * rng.randrange(60) for n in range(100)}
        store.append("AAAAAA", None, "", None, Attachments({key: Player(name) for key, name in changed.items()}))
        names |= changed
    store.forget()
    assert bytes_kept(store).count(b"name-") == len(names)
