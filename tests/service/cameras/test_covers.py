"""No part of the table stays unread while it can be seen."""

import pytest

from tests.service.cameras.tabletop import BLACK, WHITE, up

BLUE, STONE = [up("b2", 160, 60)], (BLACK, 160, 30)
PHONE, OTHER_PHONE = (110, -40, 190, 110), (-200, -40, -120, 110)
GREY, SKY = (0.55, 0.55, 0.55), (0.45, 0.55, 0.75)


@pytest.mark.parametrize("cover", [{"hand": (160, 110)}, {"slabs": (PHONE,)}])
def test_what_a_cover_in_the_first_frame_hid_is_read_as_soon_as_it_goes(room, cover):
    vars(room.top).update(cover, things={"b": BLUE})
    assert room.aid().drafts == []
    room.top.hand, room.top.slabs = None, ()
    room.wait(0.6)
    assert (room.drafts, room.panel["state"]) == (["b2"], "nothing")
    room.do(stone=STONE)
    assert room.log == ["black: b2"]


@pytest.mark.parametrize("lain_s", [1, 9])
def test_a_koan_built_where_a_phone_has_lain_is_read_at_once(room, lain_s):
    room.aid()
    for slabs in ((PHONE,), (PHONE, OTHER_PHONE)):
        room.top.slabs = slabs
        room.wait(lain_s)
    room.top.slabs = ()
    room.do(b=BLUE)
    assert (room.drafts, room.panel["state"]) == (["b2"], "nothing")


def test_a_koan_built_where_a_phone_was_pushed_from_is_read_after_the_wait(room):
    room.top.slabs = (PHONE,)
    room.aid().top.slabs = ((50, -40, 130, 110),)
    room.do(b=BLUE)
    assert (room.drafts, room.panel["state"]) == ([], "hand")
    room.wait(8)
    assert (room.drafts, room.panel["state"]) == (["b2"], "nothing")


@pytest.mark.parametrize(("tint", "wait_s"), [(GREY, 0.6), (SKY, 9)])
def test_a_sharp_shadow_across_a_marked_koan_hides_nothing(room, tint, wait_s):
    room.aid().do(b=BLUE, stone=STONE)
    room.top.sharp_shadow = ((90, -300, 230, 300), tint)
    room.wait(wait_s)
    assert (room.log, room.alerts, room.panel["state"]) == (["black: b2"], [], "nothing")
    room.do(c=[up("r1", 160, -70)], c_stone=(WHITE, 160, -95))
    room.do(b=None, stone=None)
    room.top.sharp_shadow = None
    room.wait(0.6)
    assert (room.log, room.drafts, room.panel["state"]) == (["black: b2 (gone)", "white: r1"], [], "nothing")


def test_read_now_reads_what_is_being_waited_for(room):
    room.aid().do(b=BLUE, stone=STONE)
    room.top.sharp_shadow = ((90, -300, 230, 300), SKY)
    room.do(c=[up("r1", 160, -70)])
    assert (room.drafts, room.panel["state"]) == ([], "hand")
    room.press("read")
    room.wait(0.3)
    assert (room.drafts, room.panel["state"]) == (["r1"], "nothing")


def test_koans_come_and_go_in_the_shadow_of_a_cover_that_hides_another(room):
    room.aid().do(b=BLUE, stone=STONE)
    room.top.slabs, room.top.sharp_shadow = (PHONE,), ((90, -300, 230, 300), SKY)
    room.wait(9)
    room.do(c=[up("r1", 160, -100)])
    assert (room.log, room.drafts, room.panel["state"]) == (["black: b2"], ["r1"], "covered")
    room.top.slabs, room.top.sharp_shadow = (), None
    room.do(c=None)
    assert (room.log, room.drafts, room.alerts, room.panel["state"]) == (["black: b2"], [], [], "nothing")


def test_a_hand_is_waited_for_while_a_phone_hides_a_koan_and_the_koan_goes_with_the_phone(room):
    room.aid().do(b=BLUE, stone=STONE)
    room.top.slabs = (PHONE,)
    room.wait(9)
    room.top.hand, room.top.things["a"] = (-100, 80), [up("r2", -45, 60)]
    room.wait(1)
    assert (room.log, room.drafts, room.panel["state"]) == (["black: b2"], [], "hand")
    room.top.slabs = ()
    room.do(b=None, stone=None)
    assert (room.log, room.drafts, room.panel["state"]) == (["black: b2 (gone)"], ["r2"], "nothing")
