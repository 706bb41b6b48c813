import errno
import sqlite3
import stat
from contextlib import closing, nullcontext
from itertools import chain, repeat
from unittest import mock

import pytest

from companion.store.copies.upgrading import upgrade
from companion.store.errors import StoreError
from companion.store.files import check
from companion.store.records import Store
from companion.store.schema import MIGRATIONS
from companion.web.app import create_app
from tests.store.filling import add_table, files_of, jpeg
from tests.web.devices import Device, Party


def test_a_game_resumes_from_the_store_exactly_as_it_stood(app, store, reader):
    party = Party.at(app)
    party.win_a_stone()
    party.master.do("undo", step=party.master.view()["master"]["undo"]["step"])
    devices = (party.master, party.first, party.screen)
    before, later = [device.view() for device in devices], create_app(store, reader)
    for device in devices:
        device.app = later
    assert [device.view() for device in devices] == before


@pytest.mark.parametrize("no_room_for", ["the step", "a photo"])
def test_a_full_disk_saves_neither_step_nor_photo_and_says_so(app, store, reader, no_room_for):
    party = Party.at(app)
    before, [[pages]] = party.master.view(), store.database.read("PRAGMA page_count")
    full = chain([None] * 4, repeat(OSError(errno.ENOSPC, "No space left")))
    store.database.read(f"PRAGMA max_page_count = {pages if no_room_for == 'the step' else 100000}")
    reader.will_see(*["r3, b2, g1, y2, r1"] * 4)
    with mock.patch("os.fsync", side_effect=full) if no_room_for == "a photo" else nullcontext():
        response = party.master.send_picture()
    assert (response.status_code, response.json["error"][:40]) == (507, "The disk is full, so this was not saved;")
    assert (party.master.view(), store.photo_bytes(), [*store.folder.glob("photos/*/*")]) == (before, {}, [])
    assert store.steps(party.master.code)[-1].number == before["master"]["undo"]["step"]

    store.database.read("PRAGMA max_page_count = 100000")
    reader.will_see("r3")
    assert party.master.send_picture().status_code == 200


def test_commits_are_synchronous_and_steps_cannot_be_rewritten(app, store):
    Device(app).open()
    assert store.database.read("PRAGMA synchronous") == [(2,)]
    with pytest.raises(StoreError), store.database.writing() as connection:
        connection.execute("UPDATE steps SET events = '[]'")


def test_a_second_server_on_the_same_folder_is_refused(store, tmp_path):
    with pytest.raises(StoreError, match="Another program is using"):
        Store(tmp_path / "data")


def test_each_install_has_its_own_secret_which_lasts_and_is_private(store, tmp_path):
    with closing(Store(tmp_path / "other")) as other:
        code = other.secret.code("host")
    with closing(Store(tmp_path / "other")) as again:
        assert again.secret.code("host") == code != store.secret.code("host")
    assert stat.S_IMODE((tmp_path / "other" / "secret").stat().st_mode) == 0o600


def sql_in(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: sql_in(path, "CREATE TABLE accounts (id)"), "another program"),
        (lambda path: sql_in(path, "PRAGMA user_version = 999"), "later Zendo Companion"),
    ],
)
def test_a_database_that_is_not_ours_to_use_is_left_untouched(tmp_path, spoil, problem):
    spoil(path := tmp_path / "zendo.sqlite3")
    content = path.read_bytes()
    with pytest.raises(StoreError, match=problem):
        Store(tmp_path)
    assert path.read_bytes() == content


def test_a_data_folder_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="choose another with --data"):
        Store(tmp_path / "file")


def test_an_upgrade_keeps_a_copy_and_is_all_or_nothing(store):
    for code in ("BBBBBB", "AAAAAA"):
        add_table(store, code, photos={"1": jpeg("red")})
    store.close()
    folder, added, version = store.folder, "ALTER TABLE tables ADD COLUMN lesson TEXT;", max(MIGRATIONS)
    before = files_of(folder)
    failing = {version + 1: added, version + 2: "DROP TABLE missing;"}
    with mock.patch.dict(MIGRATIONS, failing), pytest.raises(StoreError):
        upgrade(folder, version)
    assert files_of(folder) == before
    with mock.patch.dict(MIGRATIONS, {version + 1: added}):
        upgrade(folder, version)
    with closing(sqlite3.connect(folder / "zendo.sqlite3")) as new:
        sql = "SELECT code, lesson, id FROM tables JOIN photos ON code = table_code ORDER BY tables.rowid"
        assert new.execute(sql).fetchall() == [("BBBBBB", None, "1"), ("AAAAAA", None, "1")]
    assert check(folder / f"zendo.v{version}.bak") == version


def test_a_photo_with_any_id_stays_in_its_tables_folder(store):
    photos = {
        name: jpeg(colour) for name, colour in (("../x", "red"), ("A", "blue"), ("a", "green"), ("é" * 300, "tan"))
    }
    add_table(store, "AAAAAA", photos=photos)
    assert {name: store.photo("AAAAAA", name) for name in photos} == photos
    assert {path.parent.name for path in store.folder.rglob("*.jpg")} == {"AAAAAA"}


def test_a_log_from_a_later_release_is_refused_but_can_be_deleted(app, store, reader):
    code = Device(app).open().code
    with store.database.writing() as connection:
        connection.execute("INSERT INTO steps VALUES (?, 2, '', 'master', 1, NULL, '[{\"event\": \"New\"}]')", (code,))
    host = Device(create_app(store, reader)).as_host()
    response = host.get(f"/t/{code}/screen")
    assert (response.status_code, "later release" in response.text) == (503, True)
    assert host.post(f"/api/host/tables/{code}/delete").status_code == 200
