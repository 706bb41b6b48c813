"""A data folder that is damaged or taken, as the commands and pages show it."""

import random
from contextlib import closing

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.store import checksums
from companion.store.errors import DamagedError, StoreError
from companion.store.files import FILE_NAME, backups_in, check, connect
from companion.store.records import Store
from companion.web.app import create_app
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
        with closing(app.extensions["zendo"]):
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
        (b"jpeg BLOB", b"jpeh BLOB"),
        (b"CREATE TABLE steps", b"CREATE TABLE st\xffps"),
        (b'"event":"RuleSet"', b'"event":"Rule\xffet"'),
        (b"a red piece", b"a rod piece"),
        (b"Student 2", b"Student 3"),
    ],
)
def test_the_server_refuses_a_damaged_database_and_its_remedy_works(played, old, new):
    folder, code = played
    damaged, backups = spoil(folder, old, new), backups_in(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr("companion.cli.serve.create_app")
        refusal = zendo(folder, "serve", "--port", "0")
    assert (refusal.exit_code, "run “zendo archive restore”" in refusal.output) == (1, True)
    assert RULE not in refusal.output
    assert ((folder / FILE_NAME).read_bytes(), backups_in(folder)) == (damaged, backups)
    assert zendo(folder, "archive", "restore").exit_code == 0
    assert (folder / "damaged-1" / FILE_NAME).read_bytes() == damaged
    assert len(screen(folder, code).json["koans"]) == 2


def test_no_changed_byte_is_taken_for_sound_unless_nothing_reads_it(played):
    path, rng = played[0] / FILE_NAME, random.Random(1)

    def content():
        with closing(connect(path, read_only=True)) as connection:
            return [line for line in connection.iterdump() if line.startswith("INSERT")]

    whole, rows, refused = path.read_bytes(), content(), 0
    for place in rng.sample([place for place, byte in enumerate(whole) if byte], 150):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << rng.randrange(8)]) + whole[place + 1 :])
        try:
            check(path)
        except StoreError:
            refused += 1
        else:
            assert content() == rows, place
    assert refused > 100


def test_damage_under_a_running_server_pushes_out_no_backup(app, store):
    Party.at(app)
    made = store.backups.make()
    with closing(connect(store.folder / FILE_NAME)) as behind_its_back:
        behind_its_back.execute("UPDATE players SET name = 'Studemt 1' WHERE name = 'Student 1'")
    with pytest.raises(DamagedError):
        store.backups.make()
    assert backups_in(store.folder) == [made]


def test_a_step_that_was_damaged_before_it_had_a_checksum_shows_no_rule_and_has_a_way_back(played):
    folder, code = played
    spoil(folder, b'"event":"RuleSet"', b'"event"!"RuleSet"')
    with closing(connect(folder / FILE_NAME)) as connection:
        checksums.renew(connection)
    refusal = screen(folder, code)
    assert (refusal.status_code, "damaged" in refusal.text, RULE in refusal.text) == (503, True, False)
    assert "zendo archive restore" in refusal.text
    assert "add --force" in zendo(folder, "archive", "restore").output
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
    monkeypatch.delattr("companion.cli.serve.create_app")
    for _ in range(2):
        refusal = zendo(store.folder, "serve", "--port", "0")
        assert (refusal.exit_code, "Another program is using the data folder" in refusal.output) == (1, True)
    party.win_a_stone()
    assert party.first.view()["seat"]["stones"] == 1
