"""Openings of more than two koans, which a typed rule gets when the first that are tried have one stone."""

import pytest

from companion.teaching.quizzes import quiz
from companion.teaching.records import records_of
from koan.graphs import GRAPHS, parse_graph
from koan.notation import parse_koan
from koan.serial import koan_from_json
from koan.stash import pieces_used
from tests.service.cameras.conftest import Room
from tests.service.cameras.tabletop import up
from tests.service.classroom.classes import Teacher, download, win, words_of
from tests.web.devices import RULE, Device

KOANS, STONES = ("b1", "g1", "y1", "b2", "r1"), ["black"] * 4 + ["white"]
OPENING = [(stone, "opening") for stone in STONES]
KINDS = pytest.mark.parametrize(
    ("rule", "settings"), [(RULE, {}), ("there is a circle", {"graphs": True})], ids=["pyramids", "graphs"]
)


@pytest.fixture(autouse=True)
def long_openings(monkeypatch):
    def koans_to_try(stash, _):
        return map(parse_graph, ("s1", "t1", "s1>t2", "t1>t1", "c1")) if stash == GRAPHS else map(parse_koan, KOANS)

    monkeypatch.setattr("companion.rules.reviews.koans_to_try", koans_to_try)


def suggested(app, rule=RULE, **settings):
    master = Device(app).open(**settings)
    master.do("rule", text=rule)
    master.do("suggest-openers")
    return master


def mark_current(master):
    master.do("mark", koan=master.current["id"], stone=master.current["verdict"])


def log(device):
    return [(koan["stone"], koan["purpose"]) for koan in device.view()["koans"]]


@KINDS
def test_a_master_is_given_each_koan_in_turn_and_play_begins_with_the_last(app, rule, settings):
    master = suggested(app, rule, **settings)
    student = Device(app).join(master.code, "Student")
    assert "Mark them all, in order" in download(master, f"/t/{master.code}/master").decode()
    for _ in STONES:
        assert "The master builds the opening" in download(student, f"/t/{master.code}/student").decode()
        assert "must first mark the opening" in student.attempt("call", kind="master").json["error"]
        mark_current(master)
    assert (log(student), student.view()["round"]["phase"], master.current) == (OPENING, "play", None)


@KINDS
def test_in_a_lesson_the_app_shows_them_all_and_they_are_nobodys_work(app, rule, settings):
    teacher = Teacher(app).make(tables=1, rules=[rule], **settings)
    pupil = teacher.admit("Zoë Müller")
    teacher.start(1)
    assert log(pupil) == OPENING
    win(pupil, rule)
    teacher.do("release", rule=teacher.rule_id(1))
    assert "After the opening, no " in words_of(download(pupil, f"/t/{pupil.code}/rounds/1/debrief").decode())
    [record] = records_of(pupil.table.snapshot.history, {})
    assert [koan.stone for koan in quiz(record, questions=2).evidence] == STONES


def test_the_last_koan_of_a_rare_rule_takes_its_pieces_from_the_others(app):
    master = suggested(app, "there are at least 3 blue pieces", copies=1)
    for _ in KOANS:
        assert master.current["break_down"] == []
        mark_current(master)
    # Beside its three blues it may have a fourth piece.
    last = pieces_used([koan_from_json(master.current["koan"])])
    needed = [number for number, koan in enumerate(KOANS, 1) if pieces_used([parse_koan(koan)]) <= last]
    assert [each["number"] for each in master.current["break_down"]] == needed and {1, 4} <= {*needed}
    mark_current(master)
    assert log(master) == [("black", "opening")] * 5 + [("white", "opening")]


def test_a_rule_that_needs_a_large_koan_has_an_opening_too(app):
    drafts = suggested(app, "at least 5 pieces").view()["master"]["drafts"]
    assert [draft["verdict"] for draft in drafts] == ["black"] * 5 + ["white"]


@pytest.mark.parametrize("all_at_once", [False, True])
def test_under_a_camera_each_is_logged_once_and_none_passes_for_a_students(make_app, all_at_once):
    room = Room(make_app)
    master = room.master = suggested(room.app)
    Device(room.app).join(master.code, "Student")
    room.watch()
    for place, koan in enumerate(KOANS):
        room.do(**{koan: [up(koan, 110 * place - 220, 0)]})
        if not all_at_once:
            mark_current(master)
            assert len(room.round.drafts) == len(KOANS) - place - 1
    while not room.round.opened:
        mark_current(master)
    room.wait(3)
    assert sorted(room.log) == sorted(f"{stone}: {koan}" for stone, koan in zip(STONES, KOANS, strict=True))
    assert (sorted(log(master)), room.drafts, room.alerts) == (OPENING, [], [])
