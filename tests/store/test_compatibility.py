"""What earlier releases stored must open in this one. Never regenerate the files beside this one: migrate them."""

import errno
import io
import sqlite3
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path
from unittest import mock

import pytest

from companion.game import referee
from companion.game.codec import KINDS, event_from_json
from companion.game.events import RuleSet
from companion.game.history import History
from companion.game.moves import marking
from companion.game.public import public_view
from companion.game.state import Game
from companion.game.table import Change
from companion.game.views.master import master_view
from companion.game.words import Statement
from companion.service.tables import Tables
from companion.store.copies.restoring import restore_automatic
from companion.store.errors import DamagedError, DiskFullError, StoreError
from companion.store.records import Store
from companion.store.schema import MIGRATIONS, table_names
from companion.teaching.archive import Exporter, import_archive, write_archive
from companion.teaching.archive.secrets import shareable
from companion.teaching.lessons.stored import stored_lesson
from companion.web.app import create_app
from koan.notation import parse_koan
from koan.words import Stone
from tests.service.classroom.classes import Teacher, download
from tests.store.filling import files_of, jpeg, old_database
from tests.web.devices import Device

HERE = Path(__file__).parent


def opened(name, folder):
    """A data folder that has one of the files here in it."""
    folder.mkdir(exist_ok=True)
    if name.endswith(".sql"):
        with closing(sqlite3.connect(folder / "zendo.sqlite3")) as connection:
            connection.executescript((HERE / name).read_text(encoding="utf-8"))
    else:
        with closing(Store(folder)) as store, (HERE / name).open("rb") as file:
            import_archive(store, file, most_tables=10)
    return closing(Store(folder))


def test_a_game_of_the_first_release_opens_and_goes_on(tmp_path):
    with opened("version-3-game.sql", tmp_path) as store:
        table = Tables(store, 10).find(store.tables()[0].code)
        now = table.snapshot
        view, current = public_view(now.history, now.names), master_view(now.history, now.names)["current"]
        assert [(koan["stone"], koan["pieces"], koan["corrected"], koan["on_table"]) for koan in view["koans"]] == [
            ("white", "small green", False, True),
            ("black", "small blue", False, True),
            ("white", None, True, True),
            ("black", "small yellow", False, True),
        ]
        assert [(guess["outcome"], guess["koan"]) for guess in view["guesses"]] == [("countered", 4)]
        assert view["earlier"][0]["rule"]["text"] == "it has a red piece"
        assert (current["pieces"], current["verdict"]) == ("large green, medium yellow", "white")
        assert store.photo(table.code, list(now.game.round.koans.values())[2].sighting.photo)[:2] == b"\xff\xd8"

        table.act("master", None, lambda now: Change(marking.mark(now.game, current["id"], Stone.WHITE)))
        players = public_view(table.snapshot.history, now.names)["players"]
        assert [(player["name"], player["stones"]) for player in players] == [
            ("Master", 0),
            ("Student 2", 1),
            ("Student 1", 1),
            ("Student 3", 1),
        ]


def test_the_first_release_is_upgraded_with_a_copy_and_its_game_survives_an_archive(tmp_path):
    with opened("version-3-game.sql", tmp_path / "old") as store, closing(Store(tmp_path / "new")) as other:
        assert (store.database.read("PRAGMA user_version"), store.lessons.codes()) == ([(max(MIGRATIONS),)], [])
        with closing(sqlite3.connect(store.folder / "zendo.v3.bak")) as copy:
            assert copy.execute("PRAGMA user_version").fetchone() == (3,)
        write_archive(store, file := io.BytesIO(), Exporter(lambda *_: True, bool), [code := store.tables()[0].code])
        import_archive(other, file, most_tables=10)
        names = {player: each.name for player, each in other.players(code).items()}
        before, after = (public_view(History.of(each.steps(code)), names) for each in (store, other))
        assert [after[part] for part in ("koans", "guesses", "earlier", "players")] == [
            before[part] for part in ("koans", "guesses", "earlier", "players")
        ]


@pytest.mark.parametrize("name", ["version-3-lesson.sql", "archive-1.zip"])
def test_a_lesson_and_tables_of_the_first_release_open_and_go_on(tmp_path, reader, name):
    with opened(name, tmp_path) as store, closing((app := create_app(store, reader)).services):
        teacher = Teacher(app, *store.lessons.codes())
        teacher.do("recover", key=store.secret.teacher_key(teacher.code))
        assert teacher.seating == [["Zoë Müller & Sam Lee", "José Cruz"], ["Sam Lee (2)", "Bo Chen"]]
        assert [rule["released"] for rule in teacher.desk["rules"]] == [True, False, False]
        assert [(each["rule"], each["stones"]) for each in teacher.board["tables"]] == [
            (2, ["white", "black"]),
            (1, ["white", "black", "black"]),
        ]
        report = download(teacher, f"/lessons/{teacher.code}/report?brief").decode()
        assert ("at least one green piece" in report, "Photo of koan 3" in report, "lies flat" in report) == (1, 1, 0)
        assert ("(as last seated)" in report, "Unknown pupil" in report) == (True, False)

        teacher.do("free-seats")
        teacher.do("resume")
        pupil = teacher.admit("Bo Chen")
        pupil.do("call", kind="master", notation="b2")
        assert pupil.answered()["koans"][-1]["stone"] == "white"

        forum, club = (Device(app, each.code).view() for each in reversed(store.tables()[:2]))
        assert [(koan["number"], koan["stone"]) for koan in forum["koans"]] == [
            (1, "white"),
            (2, "black"),
            (4, "white"),
        ]
        assert [each["name"] for each in forum["round"]["solvers"]] == ["Ivo"]
        assert [(koan["pieces"], koan["on_table"], koan["photo"]) for koan in club["koans"]][::2] == [
            ("small red", True, False),
            ("medium red", True, True),
        ]


@pytest.mark.parametrize("name", ["version-3.sql", "version-4.sql", "archive-1-quiz.zip"])
def test_a_lesson_with_quiz_answers_and_absent_pupils_opens(tmp_path, reader, name):
    with opened(name, tmp_path) as store, closing((app := create_app(store, reader)).services):
        teacher = Teacher(app, *store.lessons.codes())
        teacher.do("recover", key=store.secret.teacher_key(teacher.code))
        rows = [line.split(",") for line in download(teacher, f"{teacher.api}/quizzes.csv").decode().splitlines()[1:]]
        assert [(row[4], row[-2]) for row in rows] == [("Zoë Müller", "1")] * 2 + [("José Cruz", n) for n in "10"]
        teacher.do("free-seats")
        now = teacher.admit("Bo Chen").view()["round"]
        assert (now["number"], now["builder"]["name"], len(now["away"]), len(now["awaited"])) == (2, "Zoë M", 1, 1)


def rows_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in table_names(connection)}


@pytest.mark.parametrize("version", ["3-game", "3-lesson", "3"])
def test_an_upgrade_keeps_every_row_and_photo_and_drops_the_checksums(tmp_path, version):
    before = rows_of(path := old_database(tmp_path, version, {"0" * 16: jpeg("red")}))
    with closing(Store(tmp_path)) as store:
        assert [store.photo(code, photo) for code, photo, _ in before["photos"]] == [row[2] for row in before["photos"]]
        assert store.photo_bytes().keys() == {row[0] for row in before["photos"]}
    after = rows_of(path)
    assert ("checksums" in after, b"JFIF" in path.read_bytes()) == (False, False)
    for name in before.keys() - {"photos", "checksums"}:
        assert after[name] == before[name], name
    assert rows_of(tmp_path / "zendo.v3.bak") == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_database_from_before_the_first_release_is_refused_and_left_as_it_is(tmp_path, version):
    with closing(sqlite3.connect(old_database(tmp_path, 3, {}))) as connection:
        connection.executescript(f"DROP TABLE checksums; DROP TABLE lesson_requests; PRAGMA user_version = {version}")
    before = files_of(tmp_path)
    with pytest.raises(StoreError, match=r"before Zendo Companion’s first release.*open them once in that release"):
        Store(tmp_path)
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("spoilt_bytes", [1, 3 * 4096], ids=["a byte", "whole pages"])
def test_a_damaged_photo_in_an_older_database_costs_only_that_photo(tmp_path, spoilt_bytes):
    photos = {"0" * 16: jpeg("red") + b"spoilt" * 9000, "1" * 16: jpeg("blue")}
    content = bytearray((path := old_database(tmp_path, 3, photos)).read_bytes())
    steps, at = rows_of(path)["steps"], content.index(b"spoilt" * 600) // 4096 * 4096 + 4096 + (spoilt_bytes == 1) * 99
    content[at : at + spoilt_bytes] = bytes(spoilt_bytes)
    path.write_bytes(content)
    with closing(Store(tmp_path)) as store:
        assert [store.photo(store.tables()[0].code, photo) for photo in photos] == [None, jpeg("blue")]
    assert rows_of(path)["steps"] == steps


def test_an_upgrade_that_does_not_fit_changes_nothing_and_says_what_it_needs(tmp_path):
    before = rows_of(path := old_database(tmp_path, 3, {"0" * 16: jpeg("red"), "1" * 16: jpeg("blue")}))
    fsync = mock.patch("os.fsync", side_effect=chain([None] * 4, repeat(OSError(errno.ENOSPC, "No space left"))))
    with fsync, pytest.raises(DiskFullError, match="needs 1 MB of free disk, and nothing was changed"):
        Store(tmp_path)
    assert (rows_of(path), set(files_of(tmp_path))) == (before, {path.name})


def test_the_copy_from_before_an_upgrade_is_a_backup_with_its_photos(tmp_path):
    path = old_database(tmp_path, 3, {"0" * 16: jpeg("red")})
    Store(tmp_path).close()
    path.unlink()
    with pytest.raises(DamagedError):
        Store(tmp_path)
    assert restore_automatic(tmp_path, stored_lesson).backup.name == "zendo.v3.bak"
    with closing(Store(tmp_path)) as store:
        assert store.photo(store.tables()[0].code, "0" * 16) == jpeg("red")


def test_the_databases_here_use_every_kind_of_event():
    stored = "".join(path.read_text(encoding="utf-8") for path in HERE.glob("version-*.sql"))
    assert [kind for kind in KINDS if f'"event":"{kind}"' not in stored] == []


@pytest.mark.parametrize("name", ["version-3-game.sql", "version-3-lesson.sql", "version-3.sql"])
def test_at_every_step_a_log_without_its_secrets_shows_the_same_table_and_no_secret_rule(tmp_path, name):
    with opened(name, tmp_path) as store:
        logs = [(store.entries(each.code), store.players(each.code)) for each in store.tables()]
    for entries, players in logs:
        names = {player: each.name for player, each in players.items()}
        for length in range(1, len(entries) + 1):
            whole = History.of([each.step for each in entries[:length]])
            shared = History.of([each.step for each in shareable(entries[:length], whole, known=())])
            before, after = (public_view(each, names) for each in (whole, shared))
            assert (after["koans"], after["players"]) == (before["koans"], before["players"]), length
            rounds = (*whole.game.earlier, whole.game.round)
            secret = [each.rule for each in rounds if each.rule and not each.revealed]
            told = [event.rule for step in shared.steps for event in step.events if isinstance(event, RuleSet)]
            assert [rule for rule in secret if rule in told] == []


def test_a_missing_field_takes_its_default_and_an_unknown_one_is_ignored():
    stored = {"event": "RuleSet", "rule": {"text": "a boat"}, "added_later": 1}
    assert event_from_json(stored) == RuleSet(Statement("a boat", None), restated=False)


def test_the_read_back_counts_if_the_text_is_now_taken_another_way():
    agreed = referee.state("it has a blue piece", Game()).reading
    rule = referee.rule_of(Statement("it has a red piece", agreed), Game())
    assert [rule.holds(parse_koan(each, posed=False)) for each in ("b1", "r1")] == [True, False]
    assert referee.rule_of(Statement("it has a red piece", "Words of no release."), Game()) is None
