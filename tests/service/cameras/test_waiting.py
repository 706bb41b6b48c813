"""When the table is read, and what the panel says until then."""

import math
from dataclasses import replace

import pytest

from calibration.camera import Camera
from calibration.setup import load_setup
from tests.service.cameras.tabletop import BLACK, SETUP, SIZE_PX, WHITE, slid, up

FAR, NEAR = [up("r2", -200, 100)], [up("b2", 160, 60)]


def fidget(room, seconds):
    for step in range(round(seconds * 10)):
        room.top.hand = (100 + 6 * (step % 3), -60)
        room.wait(0.1)


def test_only_what_changed_is_read(room):
    room.aid().do(a=FAR, b=[up("g1", 0, -80)])
    room.top.readings.clear()
    room.do(c=NEAR)
    room.do()
    room.wait(4)
    assert room.top.readings == [1]


def test_movement_has_its_reason_and_its_time_out(room):
    room.aid().top.things["a"] = FAR
    fidget(room, 3)
    assert (room.panel["state"], room.drafts) == ("movement", [])
    assert "within 4 seconds" in room.panel["text"] and "read" in room.panel["may"]
    fidget(room, 1.3)
    assert room.drafts == ["r2"]


def test_a_resting_hand_holds_up_only_the_koan_beside_it_and_only_until_its_time_out(room):
    room.aid().top.things.update(a=FAR, b=NEAR)
    room.top.hand = (95, 80)
    room.wait(1)
    assert (room.panel["state"], room.drafts) == ("hand", ["r2"])
    room.wait(8)
    assert (room.panel["state"], room.drafts) == ("nothing", ["b2", "r2"])
    room.top.hand = None
    room.wait(1)
    assert room.panel["state"] == "nothing"


def test_read_now_does_not_wait(room):
    room.aid().top.things["b"] = NEAR
    fidget(room, 0.5)
    room.press("read")
    fidget(room, 0.1)
    assert room.drafts == ["b2"]


def test_a_koan_under_a_resting_hand_is_still_there(room):
    room.aid().do(b=NEAR, stone=(BLACK, 160, 30))
    room.top.hand = (160, 110)
    room.wait(9)
    assert room.panel["state"] == "covered"
    room.press("read")
    room.top.things["a"] = FAR
    room.wait(1)
    room.top.hand = None
    room.wait(1)
    assert (room.log, room.drafts, room.alerts, room.panel["state"]) == (["black: b2"], ["r2"], [], "nothing")
    assert not any(type(event).__name__ == "KoanBrokenDown" for event in room.history.standing)


@pytest.mark.parametrize("change", [{"light": 0.6}, {"light": 1.25}, {"shadow": 480}])
def test_light_and_shadow_are_no_hand_and_change_no_koan(room, change):
    room.aid().do(a=FAR, b=NEAR, stone=(BLACK, 160, 30))
    steps = len(room.history.steps)
    vars(room.top).update(change)
    room.wait(1)
    assert (len(room.history.steps), room.alerts, room.panel["state"]) == (steps, [], "nothing")
    room.do(c=[up("g1", 120, -80)])
    assert room.drafts == ["g1", "r2"]


def test_the_exposure_is_locked_again_when_the_light_has_changed_much(room):
    room.aid().top.light = 0.6
    room.wait(4)
    assert room.top.relocks == 1


@pytest.mark.parametrize(("fault", "state"), [({"light": 0.05}, "dark"), ({"covered": True}, "view")])
def test_the_dark_and_a_covered_lens_break_down_nothing(room, fault, state):
    room.aid().do(a=FAR, stone=(WHITE, -200, 70))
    vars(room.top).update(fault)
    room.wait(3)
    assert (room.panel["state"], room.panel["trouble"]) == (state, True)
    vars(room.top).update(light=1.0, covered=False)
    room.wait(1)
    assert (room.log, room.drafts, room.panel["state"]) == (["white: r2"], [], "nothing")


def test_a_bump_is_made_good_and_saved(room):
    room.camera.use(SETUP)
    room.aid().do(a=FAR, b=NEAR, stone=(BLACK, 160, 30))
    room.top.camera = Camera.looking_at((14, 8, 0), (4, -58, 620), 1.25, SIZE_PX, math.radians(2))
    room.wait(1)
    room.do(c=[up("g1", 0, -80)])
    assert (room.log, room.drafts, room.alerts) == (["black: b2"], ["g1", "r2"], [])
    assert "was bumped" in room.panel["text"]
    saved = load_setup(room.services.store.folder).camera
    assert saved.at_height((700, 50)) == pytest.approx(room.top.camera.at_height((700, 50)), abs=1)


def test_a_lens_covered_past_the_time_out_still_breaks_down_nothing(room):
    room.aid().do(a=FAR, stone=(WHITE, -200, 70))
    room.top.covered = True
    room.wait(32)
    assert (room.log, room.panel["state"], room.master.table.unsettled) == (["white: r2"], "view", False)
    room.top.covered = False
    room.wait(1)
    assert (room.log, room.panel["state"]) == (["white: r2"], "nothing")


def test_no_verdict_is_certain_after_a_move_that_could_not_be_made_good(room):
    room.aid().top.cloth, room.top.things = (60, 150, 70), {"a": FAR}
    room.wait(1)
    assert room.panel["state"] == "view"
    room.press("read")
    room.wait(0.5)
    assert (room.panel["state"], room.master.current["verdict"]) == ("lost", None)
    assert "set the camera up again" in room.master.current["flaws"][0]
    room.press("trust")
    room.wait(0.5)
    assert (room.panel["state"], room.master.current["verdict"]) == ("nothing", "white")


def test_a_koan_beside_a_drumming_hand_is_read_and_one_under_it_is_kept(room):
    room.aid().do(under=[up("r1", 100, -110)], stone=(WHITE, 100, -85))
    room.top.things["b"] = [up("b2", 165, -70)]
    fidget(room, 11)
    assert room.drafts == []
    fidget(room, 2)
    assert (room.drafts, room.panel["state"], room.master.table.unsettled) == (["b2"], "movement", False)
    room.top.hand = None
    room.wait(0.6)
    assert (room.log, room.drafts, room.alerts, room.panel["state"]) == (["white: r1"], ["b2"], [], "nothing")
    assert not any(type(event).__name__ == "KoanBrokenDown" for event in room.history.standing)


@pytest.mark.parametrize("flicker", [(180, 45, 205, 75), (180, 0, 270, 120)], ids=["fan", "screen"])
def test_a_game_goes_on_beside_something_that_never_stops(room, flicker):
    party = room.party()
    room.top.flicker = flicker
    room.do(b=NEAR)
    party.first.do("call", kind="master")
    room.wait(12)
    assert party.screen.view()["call"]["koan"]["pieces"] == "medium blue"
    room.master.do("mark", koan=room.draft.id, stone="black")
    room.top.things = {}
    room.wait(4.3)
    assert (room.log[2:], room.drafts, room.alerts) == (["black: b2 (gone)"], [], [])


def test_still_fingertips_at_the_edge_are_waited_for(room):
    room.aid().top.things["b"] = [up("b2", 0, -125)]
    room.top.slabs = ((-8, -300, 8, -142),)
    room.wait(1)
    assert (room.panel["state"], room.drafts) == ("hand", [])
    room.top.slabs = ()
    room.wait(0.6)
    assert (room.panel["state"], room.drafts) == ("nothing", ["b2"])


@pytest.mark.parametrize(
    ("koans", "is_bumped", "hand"), [(1, True, None), (1, True, (0, 0)), (2, True, (0, 0)), (1, False, (-200, 100))]
)
def test_on_a_plain_table_a_bump_does_not_pass_for_a_slide(room, koans, is_bumped, hand):
    room.top.cloth = (190, 190, 180)
    room.aid().do(**dict([("a", FAR), ("b", NEAR)][:koans]))
    room.top.hand = hand
    room.wait(0.1)
    room.top.hand = None
    # To the camera, that is all that a bump does to such a table.
    room.top.things = {name: slid(koan, -14, -8) for name, koan in room.top.things.items()}
    room.wait(1)
    verdicts = [each["verdict"] for each in room.master.view()["master"]["drafts"]]
    assert (room.panel["state"], verdicts) == (("lost", [None] * koans) if is_bumped else ("nothing", ["white"]))


def test_nothing_in_an_ignored_area_is_read_or_waited_for(room):
    room.restart(replace(SETUP, ignored=(((40, -400), (400, -400), (400, 200), (40, 200)),)))
    room.aid().top.things.update(a=FAR, b=NEAR)
    fidget(room, 0.8)
    assert (room.drafts, room.panel["state"]) == (["r2"], "nothing")
