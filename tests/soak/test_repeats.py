"""The server saves a request and dies before its reply; the page sends it again to the next one."""

import itertools
from unittest import mock

import pytest

from tests.service.classroom.classes import Teacher
from tests.web.devices import RULE, Device


@pytest.mark.parametrize(
    ("path", "fields"),
    [("/api/tables", {}), ("/api/lessons", {"name": "8C", "rules": [RULE], "format": "pupils", "tables": 1})],
)
def test_one_table_or_lesson_is_made(make_app, store, path, fields):
    device = Device(make_app()).as_host()
    first = device.post(path, fields, key="once")
    device.app = make_app()
    again = device.post(path, fields, key="once")
    assert (first.status_code, again.status_code, again.json, len(store.tables())) == (201, 201, first.json, 1)
    assert device.post(path, fields, key="another").json != first.json


class KilledError(BaseException):
    pass


def killed_after_one_commit(store, send):
    """Nothing more is saved once the request's first transaction is."""
    writing, commits = store.database.writing, itertools.count()

    def dying(*arguments, **options):
        if next(commits):
            raise KilledError
        return writing(*arguments, **options)

    with mock.patch.object(store.database, "writing", dying), pytest.raises(KilledError):
        send()


@pytest.mark.parametrize(
    ("move", "fields", "seen", "expected"),
    [
        ("enrol", {"roster": "Ada"}, lambda it: [table["seats"] for table in it.board["tables"]], [3, 2]),
        ("add-table", {}, lambda it: len(it.board["tables"]), 3),
        ("add-rules", {"rules": [RULE]}, lambda it: len(it.board["rules"]), 4),
        ("end", {}, lambda it: it.board["rules"][0]["finished"], 2),
        (
            "free-guesses",
            {"table": 2},
            lambda it: [table["takes_turns"] for table in it.board["tables"]],
            [True, False],
        ),
    ],
)
def test_a_teachers_move_that_a_crash_cut_short_is_finished_once(make_app, store, move, fields, seen, expected):
    teacher = Teacher(make_app()).make(plan="first-game", rules=[], mode="turns")
    teacher.start(1)
    killed_after_one_commit(store, lambda: teacher.post(f"{teacher.api}/{move}", fields, key="once"))
    for _ in range(2):
        teacher.app = make_app()
        assert (teacher.post(f"{teacher.api}/{move}", fields, key="once").status_code, seen(teacher)) == (200, expected)
    assert sum(len(store.players(table.code)) for table in store.tables()) == len(teacher.desk["pupils"])


def test_a_late_repeat_does_not_end_the_next_round(make_app):
    teacher = Teacher(make_app()).make(plan="first-game", rules=[])
    for position in (1, 2):
        teacher.app = make_app()
        teacher.start(position)
        assert teacher.post(f"{teacher.api}/end", key="once").status_code == 200
    assert [rule["playing"] for rule in teacher.board["rules"]] == [0, 2, 0]


def test_a_pupil_who_typed_a_name_as_the_server_died_gets_that_seat(make_app, store):
    teacher = Teacher(make_app()).make(roster="")
    pupil = Device(teacher.app, role="student")
    killed_after_one_commit(store, lambda: pupil.post(f"{teacher.api}/join", {"name": "Ada"}, key="once"))
    pupil.app = teacher.app = make_app()
    pupil.code = pupil.post(f"{teacher.api}/join", {"name": "Ada"}, key="once").json["table"]
    assert (pupil.view()["seat"]["name"], len(teacher.desk["pupils"])) == ("Ada", 1)
