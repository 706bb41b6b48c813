"""One koan from the table to the log, whatever happens in between."""

import pytest

from companion.game.history import History
from companion.service.cameras.followed import last_reading
from koan.words import Colour
from tests.service.cameras.tabletop import BLACK, WHITE, mistaking, slid, up
from tests.store.test_compatibility import opened
from tests.web.devices import Device

RED, GREEN, BLUE = [up("r2", -200, 80)], [up("g2", -60, 80)], [up("b3", 120, 80)]
YELLOW = [up("y3", 220, -60)]
FAILURE = "The camera has stopped; check its cable."


def shown(party):
    called = party.screen.view()["call"]["koan"]
    return called and called["pieces"]


def master(room):
    return room.master.view()["master"]


def part(device, name, **query):
    return device.get(f"{device.api}/{device.role}/parts", query_string=query).json["parts"][name]


def fail(room, failure=FAILURE):
    room.top.failure = failure
    room.wait(0.2 if failure else 1)


@pytest.fixture
def party(room):
    """The second student's turn. They built their green koan during the first student's call."""
    party = room.party()
    room.do(a=RED)
    party.first.do("call", kind="master")
    room.do(b=GREEN)
    room.master.do("mark", koan=room.master.current["id"], stone="white")
    assert room.log[2:] == ["white: r2"]
    return party


def test_a_koan_built_while_waiting_comes_up_when_it_is_the_only_one(room, party):
    assert room.master.current["pieces"] == "medium green"
    party.second.do("call", kind="mondo")
    assert shown(party) == "medium green"


def test_with_another_students_koan_on_the_table_the_master_is_asked(room, party):
    green = room.draft.id
    room.do(c=BLUE)
    assert "Which koan is Student 2’s?" in part(room.master, "current")
    party.second.do("call", kind="mondo")
    room.wait(0.3)
    assert (shown(party), len(master(room)["which"])) == (None, 2)
    assert "Which koan did Student 2 call?" in part(room.master, "current")
    assert not any(each in part(room.master, "dock") for each in room.round.drafts)
    room.master.do("aim", call=room.round.call.id, koan=green)
    blue = next(each for each in room.round.drafts if each != green)
    assert shown(party) == "medium green" and blue not in part(room.master, "dock", koan=blue)
    assert room.master.attempt("mark", koan=blue, stone="black").status_code == 409


def test_a_call_made_before_its_koan_is_read_does_not_take_the_one_that_waits(room, party):
    room.top.hand = (120, 110)
    room.wait(0.2)
    room.top.things["c"] = BLUE
    party.second.do("call", kind="mondo")
    assert shown(party) is None
    room.do()
    assert (shown(party), len(master(room)["which"])) == (None, 2)


def test_a_koan_that_comes_after_the_call_is_not_the_one_called(room):
    party = room.party()
    party.first.do("call", kind="mondo")
    room.wait(0.3)
    room.do(a=RED)
    assert (shown(party), master(room)["which"]) == (None, [room.draft.id])


def test_a_stone_tapped_as_the_pieces_change_is_refused(room, party):
    seen = room.master.current
    room.do(b=[*GREEN, up("b1", -35, 80)])
    refusal = room.master.attempt("mark", koan=seen["id"], drawing=seen["drawing"], stone="black")
    assert (refusal.status_code, room.draft.id) == (409, seen["id"])
    assert room.master.current["photo_version"] != seen["photo_version"]


def test_the_counterexample_comes_before_a_koan_that_waits(room, party):
    room.master.do("stones", player=party.first.view()["seat"]["id"], stones=1, had=0)
    guess = party.guess("it has exactly one piece and it has a red piece")
    room.master.do("counter", guess=guess, style=party.advice()["style"])
    room.do(c=BLUE)
    assert (room.master.current["origin"], master(room)["which"]) == ("plan", [])


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("mode", ["aid", "turns"])
def test_koans_marked_by_the_stone_alone_in_an_outage_are_not_logged_again(room, mode, restarts):
    room.aid() if mode == "aid" else room.party()
    first = len(room.log)
    fail(room)
    room.master.do("mark", number=first + 1, stone="white")
    room.master.do("mark", number=first + 2, stone="black")
    room.top.things |= {"a": RED, "a_stone": (WHITE, -200, 50), "b": GREEN, "b_stone": (BLACK, -60, 50), "c": BLUE}
    if restarts:
        room.restart()
    fail(room, None)
    assert (room.log[first:], room.drafts, master(room)["unfound"]) == (["white: r2", "black: g2"], ["b3"], [])
    room.restart()
    room.wait(1)
    room.do(a=None, a_stone=None)
    assert (room.log[first:], room.drafts, room.alerts) == (["white: r2 (gone)", "black: g2"], ["b3"], [])


def test_two_with_the_same_stone_are_asked_about_and_not_logged_meanwhile(room):
    fail(room.aid())
    for number in (1, 2):
        room.master.do("mark", number=number, stone="black")
    room.top.things |= {"b": GREEN, "b_stone": (BLACK, -60, 50), "c": BLUE, "c_stone": (BLACK, 120, 50)}
    fail(room, None)
    room.restart()
    room.wait(1)
    asked = master(room)["unfound"][0]
    assert (room.log, master(room)["by_stones"], len(asked["drafts"])) == (["black: None"] * 2, [], 2)
    assert "Which of these is koan 1?" in part(room.master, "task")
    blue = next(each["id"] for each in master(room)["drafts"] if each["pieces"] == "large blue")
    room.master.do("identify", koan=asked["id"], draft=blue)
    room.wait(0.3)
    assert (room.log, room.drafts, master(room)["unfound"]) == (["black: b3", "black: g2"], [], [])
    assert room.master.attempt("identify", koan=asked["id"], draft=blue).status_code == 409


def test_a_koan_whose_stone_is_not_plainly_its_own_is_still_offered(room):
    room.party()
    fail(room)
    for number in (3, 4):
        room.master.do("mark", number=number, stone="black")
    room.top.things |= {"b": GREEN, "b_stone": (BLACK, -60, 50), "c": BLUE}
    fail(room, None)
    assert [len(each["drafts"]) for each in master(room)["unfound"]] == [2, 2]


def test_a_stored_game_opens_with_its_koans_found_and_slid(tmp_path):
    with opened("version-4-camera.sql", tmp_path) as store:
        round = History.of(store.steps(store.tables()[0].code)).game.round
    [koan] = round.koans.values()
    assert (koan.sighting.facts.summary, round.drafts) == ("medium red", {})
    assert last_reading(koan).koan.solids[0].base[0] == pytest.approx(-180, abs=0.1)


def test_a_koan_that_was_never_on_the_table_takes_no_later_one(room):
    room.aid().do(a=RED)
    room.master.do("mark", number=1, stone="white")
    room.wait(0.3)
    room.master.do("identify", koan=master(room)["unfound"][0]["id"])
    room.do(a_stone=(WHITE, -200, 50))
    assert (room.log, master(room)["unfound"]) == (["white: None", "white: r2"], [])


def test_a_koan_marked_from_a_photo_in_an_outage_is_found_again(room, party, monkeypatch, reader):
    fail(room)
    assert room.master.current is None
    monkeypatch.setattr(room.services.pictures, "_reader", reader)
    reader.will_see("g2")
    assert room.master.send_picture().status_code == 200
    party.second.do("call", kind="master")
    assert master(room)["which"] == [room.draft.id]
    room.master.do("mark", koan=room.draft.id, stone="black")
    room.top.things |= {"b_stone": (BLACK, -60, 50), "c": BLUE}
    fail(room, None)
    assert (room.log[2:], room.drafts, master(room)["unfound"]) == (["white: r2", "black: g2"], ["b3"], [])


def test_a_discarded_draft_stays_so_after_a_restart_until_it_has_been_taken_away(room):
    room.aid().do(a=RED)
    room.master.do("discard", koan=room.draft.id)
    room.restart()
    room.wait(1)
    assert room.drafts == []
    room.do(a=None)
    room.restart()
    room.wait(1)
    room.do(a=RED)
    assert room.drafts == ["r2"]


def test_a_restart_keeps_the_correction_of_an_unmarked_koan(room):
    room.top.misread = mistaking(Colour.YELLOW, Colour.RED)
    room.aid().do(a=YELLOW)
    koan, facts = room.draft.id, room.master.current["koan"]
    facts["pieces"][0]["colour"] = "yellow"
    room.master.do("build", koan=koan, facts=facts)
    for things in ({}, {"a": slid(YELLOW, -15, 10)}):
        room.top.things |= things
        room.restart()
        room.wait(1)
        assert (room.draft.id, room.drafts, room.master.current["verdict"]) == (koan, ["y3"], "black")


def test_a_restart_keeps_logged_neighbours_apart_and_knows_where_they_were_slid(room):
    room.aid()
    for name, pieces, stone in (("a", RED, "white"), ("b", [up("g2", -172, 80)], "black"), ("c", BLUE, "black")):
        room.do(**{name: pieces})
        room.master.do("mark", koan=room.draft.id, stone=stone)
    for step in (1, 2, 3):
        room.do(c=slid(BLUE, 35 * step, 0))
    room.restart()
    room.wait(1)
    assert (room.log, room.drafts, room.alerts) == (["white: r2", "black: g2", "black: b3"], [], [])


def test_the_master_is_promised_a_reading_only_while_the_camera_can_give_one(room, monkeypatch):
    monkeypatch.setattr("companion.service.cameras.from_pieces.work_out", lambda *_: None)

    def promised():
        room.wait(0.8)
        return room.master.view()["camera"], "the camera reads it" in part(room.master, "current")

    room.restart(setup=None)
    room.party()
    assert promised() == ("blind", False)
    room.restart()
    assert promised() == ("watching", True)
    fail(room)
    assert promised() == ("blind", False)
    fail(room, None)
    room.press("release")
    assert promised() == ("elsewhere", False)


def test_students_are_told_while_the_camera_has_failed(room):
    party = room.party()
    for failure in (FAILURE, None):
        fail(room, failure)
        for device in (party.first, party.screen):
            assert ("The camera cannot see the table" in part(device, "notices")) == bool(failure)
            assert device.view()["camera"] == ("blind" if failure else "watching")


def test_learn_my_set_warns_of_a_live_round_and_breaks_nothing_down(room):
    host = Device(room.app).as_host()
    assert "A round is being played" not in host.get("/host/learn").text
    room.aid().do(a=RED, a_stone=(WHITE, -200, 50))
    assert all("A round is being played" in host.get(f"/host/learn{step}").text for step in ("", "?step=1"))
    room.do(a=None, a_stone=None)
    host.get("/host/learn")
    room.wait(1)
    assert room.log == ["white: r2"]
    assert room.alerts == ["The camera cannot find koan 1. If it has been broken down, say so."]
    room.do(a=RED, a_stone=(WHITE, -200, 50))
    assert (room.log, room.drafts, room.alerts) == (["white: r2"], [], [])
