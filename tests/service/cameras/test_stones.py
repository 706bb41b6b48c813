"""Stones on the table, and the log."""

from tests.service.cameras.tabletop import BLACK, WHITE, up
from tests.web.devices import RULE, Device

RED, BLUE = [up("r2", -45, 50)], [up("b2", 45, 50)]


def test_a_stone_against_the_rule_is_logged_with_an_alert_and_put_right_by_swapping_it(room):
    room.aid().do(a=RED)
    room.do(stone=(BLACK, -45, 20))
    assert (room.log, room.alerts) == (["black: r2"], ["Koan 1 is marked black, but the rule says white."])
    room.do(stone=(WHITE, -45, 20))
    assert (room.log, room.alerts) == (["white: r2"], [])


def test_a_right_stone_swapped_for_a_wrong_one_raises_an_alert_and_changes_nothing(room):
    room.aid().do(a=RED, stone=(WHITE, -45, 20))
    room.do(stone=(BLACK, -45, 20))
    assert (room.log, room.alerts) == (["white: r2"], ["The stone beside koan 1 looks black, but the log says white."])
    room.press("dismiss", alert=room.panel["alerts"][0]["id"])
    room.do(stone=(BLACK, -70, 30))
    assert room.alerts == []


def test_a_stone_between_two_unmarked_koans_marks_neither_and_raises_no_alert(room):
    room.aid().do(a=RED, b=BLUE)
    room.do(stone=(BLACK, -2, 50))
    assert (room.log, room.alerts) == ([], [])


def test_a_stone_between_two_marked_koans_raises_no_alert(room):
    room.aid().do(a=RED, b=BLUE)
    for draft, stone in zip(list(room.round.drafts.values()), ("white", "black"), strict=True):
        room.master.do("mark", koan=draft.id, stone=stone)
    room.do(stone=(BLACK, -3, 50))
    room.do(stone=(WHITE, 3, 60))
    assert (room.log, room.alerts) == (["white: r2", "black: b2"], [])


def test_a_stone_between_a_marked_koan_and_a_new_one_is_the_new_ones_unless_it_is_wrong_for_it(room):
    room.aid().do(a=RED, a_stone=(WHITE, -75, 40))
    room.do(b=BLUE)
    room.do(stone=(WHITE, 0, 50))
    assert (room.log, room.alerts) == (["white: r2"], [])
    room.do(stone=(BLACK, 0, 50))
    assert (room.log, room.alerts) == (["white: r2", "black: b2"], [])


def test_the_stone_of_a_koan_that_was_tapped_does_not_log_its_neighbour(room):
    room.aid().do(a=RED)
    room.master.do("mark", koan=room.draft.id, stone="white")
    room.do(b=[up("r1", 45, 50)])
    room.do(stone=(WHITE, -5, 50))
    assert (room.log, room.drafts) == (["white: r2"], ["r1"])


def test_a_stone_that_lay_there_first_does_not_mark_a_new_koan(room):
    room.aid().do(stone=(WHITE, -45, 20))
    room.do(a=RED)
    assert (room.log, room.draft.marker) == ([], None)


def test_a_stone_that_the_master_undid_is_not_logged_again(room):
    room.aid().do(a=RED, stone=(WHITE, -45, 20))
    room.master.do("undo", step=room.master.view()["master"]["undo"]["step"])
    room.do(stone=(WHITE, -58, 24))
    assert (room.log, room.drafts) == ([], ["r2"])


def test_stones_put_down_before_the_rule_are_logged_with_it(room):
    room.master = Device(room.app).open(mode="aid")
    room.watch().do(a=RED, stone=(WHITE, -75, 40))
    assert room.log == []
    room.master.do("rule", text=RULE)
    room.wait(0.2)
    assert room.log == ["white: r2"]


def test_a_koan_logged_on_the_page_is_not_logged_again_by_its_stone(room):
    room.aid().do(a=RED)
    room.master.do("mark", koan=room.draft.id, stone="white")
    room.do(a_stone=(WHITE, -75, 40))
    room.master.mark("b2", "black")
    room.do(b=BLUE)
    room.do(b_stone=(BLACK, 75, 40))
    room.do(c=[up("g1", 150, -80)])
    room.master.do("mark", number=3, stone="black")
    room.do(c_stone=(BLACK, 175, -80))
    assert (room.log, room.drafts, room.alerts) == (["white: r2", "black: b2", "black: g1"], [], [])


def test_the_last_rounds_koans_are_not_logged_in_the_next(room):
    room.aid().do(a=RED, stone=(WHITE, -75, 40))
    room.master.do("next-round", round=room.round.id)
    room.master.do("rule", text="it has a blue piece")
    room.wait(0.5)
    assert (room.log, room.round.unmarked.recent) == ([], {})
    room.do(stone=(BLACK, -75, 40))
    assert room.log == ["black: r2"]


def test_in_a_full_game_a_stone_logs_nothing(room):
    room.party()
    room.do(a=[up("r2", -45, 50), up("g1", -15, 50)], stone=(WHITE, -75, 40))
    assert (len(room.log), room.draft.marker) == (2, WHITE)


def test_stones_put_down_while_the_app_was_off_are_logged_but_not_one_that_was_undone(room):
    room.aid().do(first=[up("r1", -200, 50)], first_stone=(WHITE, -200, 20))
    room.do(a=RED, a_stone=(WHITE, -45, 20))
    room.master.do("undo", step=room.master.view()["master"]["undo"]["step"])
    room.do(b=[up("b2", 80, 50)])
    room.top.things |= {"b_stone": (BLACK, 80, 20), "c": [up("g1", 200, 50)], "c_stone": (BLACK, 200, 20)}
    room.restart()
    room.wait(1)
    assert (room.log, room.drafts) == (["white: r1", "black: b2", "black: g1"], ["r2"])
