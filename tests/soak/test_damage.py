"""A data folder that is damaged or taken, as the commands and pages show it."""

from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.store.erasures import note_erasure
from companion.store.errors import DamagedError
from companion.store.files import FILE_NAME, backups_in
from companion.store.records import Store
from companion.web.app import create_app
from tests.service.classroom.classes import download
from tests.web.devices import RULE, Device, Party


@pytest.fixture
def played(app, store):
    """A folder with a game and a backup of it, whose server has stopped; and the game's code."""
    code = Party.at(app).master.code
    store.backups.make()
    store.close()
    return store.folder, code


def zendo(folder, *arguments):
    return CliRunner().invoke(main, [*arguments, "--data", str(folder)])


def screen(folder, code):
    with closing(Store(folder)) as store:
        app = create_app(store, reader=None)
        with closing(app.services):
            return Device(app).get(f"/api/tables/{code}/screen")


def spoil(folder, old, new):
    content = (path := folder / FILE_NAME).read_bytes()
    assert old in content
    path.write_bytes(damaged := content.replace(old, new))
    return damaged


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"SQLite format 3", b"\0" * 15),
        (b"bytes INTEGER", b"bytez INTEGER"),
        (b"CREATE TABLE steps", b"CREATE TABLE st\xffps"),
    ],
)
def test_the_server_refuses_a_damaged_database_and_its_remedy_works(played, old, new):
    folder, code = played
    damaged, backups = spoil(folder, old, new), backups_in(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr("companion.cli.commands.serve.create_app")
        refusal = zendo(folder, "serve", "--port", "0")
    assert (refusal.exit_code, "run “zendo archive restore”" in refusal.output) == (1, True)
    assert RULE not in refusal.output
    assert ((folder / FILE_NAME).read_bytes(), backups_in(folder)) == (damaged, backups)
    assert zendo(folder, "archive", "restore").exit_code == 0
    assert (folder / "damaged-1" / FILE_NAME).read_bytes() == damaged
    assert len(screen(folder, code).json["koans"]) == 2


@pytest.mark.parametrize(
    "spoil_photo",
    [
        lambda path: path.write_bytes(b"\0" + path.read_bytes()[1:]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"\xff\xc4", b"\xff\xc8", 1)),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(b""),
        Path.unlink,
    ],
    ids=["first byte", "a byte within", "cut short", "emptied", "deleted"],
)
def test_a_damaged_photo_costs_only_that_photo(app, store, reader, make_app, tmp_path, spoil_photo):
    party = Party.at(app)
    for notation in ("r3", "r2"):
        reader.will_see(notation)
        party.master.send_picture()
        party.master.do("mark", koan=party.master.current["id"], stone="white")
    *_, lost, kept = party.master.table.snapshot.game.round.koans.values()
    spoil_photo(store.photos.path(code := party.master.code, lost.sighting.photo))
    store.close()
    with closing(Store(store.folder)) as again, closing((app := create_app(again, reader)).services):
        party.master.app = app
        assert len(party.master.view()["koans"]) == 4
        assert [party.master.get(f"/api/tables/{code}/koans/{it.id}/photo").status_code for it in (lost, kept)] == [
            404,
            200,
        ]
        assert download(party.master, f"/t/{code}/report?brief").count(b"data:image/jpeg") == 1
        again.backups.make()
    assert zendo(store.folder, "archive", "export", str(archive := tmp_path / "games.zip")).exit_code == 0
    assert zendo(tmp_path / "other", "archive", "import", str(archive)).exit_code == 0
    assert len(screen(tmp_path / "other", code).json["koans"]) == 4


def test_damage_under_a_running_server_pushes_out_no_backup(app, store):
    Party.at(app)
    made = [store.backups.make() for _ in range(3)]
    store.database.remove_traces()
    [[page]] = store.database.read("SELECT rootpage FROM sqlite_master WHERE name = 'steps'")
    with (store.folder / FILE_NAME).open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(bytes(4096))
    with pytest.raises(DamagedError):
        store.backups.make()
    with store.database.writing() as connection:
        note_erasure(connection)
    store.erasures.purge()
    assert backups_in(store.folder) == made[::-1]


@pytest.mark.parametrize("new", [b'"event"!"RuleSet"', b'"event":"Rule\xffet"'])
def test_a_step_whose_damage_sqlite_does_not_see_shows_no_rule_and_has_a_way_back(played, new):
    folder, code = played
    spoil(folder, b'"event":"RuleSet"', new)
    with closing(Store(folder)) as store:
        store.backups.make()
    refusal = screen(folder, code)
    assert (refusal.status_code, "damaged" in refusal.text, RULE in refusal.text) == (503, True, False)
    assert "zendo archive restore" in refusal.text
    damaged = (folder / FILE_NAME).read_bytes()
    assert zendo(folder, "archive", "restore", "--force").exit_code == 0
    assert (folder / "damaged-1" / FILE_NAME).read_bytes() == damaged
    assert len(screen(folder, code).json["koans"]) == 2


def test_a_damaged_lock_file_is_not_taken_for_a_damaged_database(played):
    folder, code = played
    (folder / "server.lock").write_bytes(b"junk" * 300)
    assert screen(folder, code).status_code == 200


def test_a_second_server_on_the_same_data_is_refused_and_the_first_plays_on(app, store, monkeypatch):
    party = Party.at(app)
    monkeypatch.delattr("companion.cli.commands.serve.create_app")
    for _ in range(2):
        refusal = zendo(store.folder, "serve", "--port", "0")
        assert (refusal.exit_code, "Another program is using the data folder" in refusal.output) == (1, True)
    party.win_a_stone()
    assert party.first.view()["seat"]["stones"] == 1
