import pytest

from companion.game.names import name_key, tidy_name
from companion.teaching.rosters import read_roster
from tests.service.classroom.classes import Teacher
from tests.web.devices import Device

INVISIBLE = "\u200b\u200c\u200d\u200e\u2060\ufeff\xad\u034f\u3164\u115f\uffa0\ufe0f\u180e\U00016fe4\U000e0041"
#: Persian, Sinhala, Malayalam, a family, and a Japanese character in a chosen form.
JOINED = ["علی\u200c" + "رضی", "ශ්\u200dරී", "അവന്\u200d", "👩\u200d👩\u200d👧", "葛\U000e0100城"]


@pytest.mark.parametrize("mark", INVISIBLE, ids=ascii)
def test_an_invisible_character_makes_neither_a_name_nor_another_name(mark):
    assert tidy_name(mark) == tidy_name(f"{mark} {mark}") == ""
    spellings = (f"Zoë Lee{mark}", f"{mark}Zoë Lee", f"Zoe{mark}\u0308 Lee", f"Zoë {mark} Lee")
    assert {name_key(each) for each in spellings} == {name_key("zoë lee")}


def test_names_that_look_different_are():
    assert len({name_key(each) for each in ("Zoe", "Zoë", "Jo Ann", "Joann", "Ann", "Ann 2")}) == 6


@pytest.mark.parametrize("name", JOINED, ids=ascii)
def test_a_name_keeps_the_joiners_that_it_is_spelled_with(name):
    assert tidy_name(f"\u200e{name} ") == name


def test_a_table_seats_no_blank_name_and_no_double(app):
    master = Device(app).open()
    for name in ("Ann", *JOINED):
        Device(app).join(master.code, name)
    for name, status in (
        ("\u3164", 400),
        ("\u2800\u0301", 400),
        ("Ann\u200b", 409),
        ("A\u200dnn", 409),
        ("\uff21nn", 409),
    ):
        assert Device(app).post(f"{master.api}/join", {"name": name}).status_code == status
        assert master.attempt("add-player", name=name).status_code == status
    assert [each["name"] for each in master.view()["players"]] == ["Master", "Ann", *JOINED]


def test_a_lesson_tells_such_names_apart_too(app):
    assert [each.name for each in read_roster("Ann\n\u3164\nBo\u3164").pupils] == ["Ann", "Bo"]
    teacher = Teacher(app).make(roster=["Ann", "A\u200dnn"], tables=1)
    assert teacher.seating == [["Ann", "A\u200dnn (2)"]]
    assert Device(app).post(f"{teacher.api}/join", {"name": "An\u200cn"}).status_code == 409
