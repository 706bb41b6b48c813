"""Pieces put beside an uncalled koan may be its builder's, or another student's."""

import pytest

from tests.service.cameras.tabletop import BLACK, WHITE, slid, up
from tests.web.devices import Device, against_the_app

# Each is two medium pieces 4 mm apart.
FIRST = [up("r2", -24, 50), up("g2", 0, 50)]


def beside(gap_mm):
    return [up("b2", 20 + gap_mm, 50), up("y2", 44 + gap_mm, 50)]


def answer(room, word):
    koan = room.master.current
    asked = koan["grouping"]
    if asked["other"]:
        room.master.do({"one": "join", "two": "keep-apart"}[word], koans=[koan["id"], asked["other"]])
    else:
        room.master.do({"one": "keep-whole", "two": "part"}[word], koan=koan["id"], keys=asked["keys"])
    room.wait(0.2)


def draft_with(room, colour):
    [key] = (key for key, draft in room.round.drafts.items() if colour in draft.facts.summary)
    return key


def answer_all(room, *koans):
    """Answers each question by the colours of the true koans, and counts the answers."""
    for count in range(5):
        if not (unclear := [each for each in room.master.view()["master"]["drafts"] if each["grouping"]]):
            return count
        draft, asked = unclear[0], unclear[0]["grouping"]
        other = room.round.drafts[asked["other"]].facts.summary if asked["other"] else asked["pieces"]
        words = [*draft["pieces"].replace(",", "").split(), *other.replace(",", "").split()]
        is_one = any(set(words) - {"medium"} <= koan for koan in koans)
        if asked["other"]:
            room.master.do("join" if is_one else "keep-apart", koans=[draft["id"], asked["other"]])
        else:
            room.master.do("keep-whole" if is_one else "part", koan=draft["id"], keys=asked["keys"])
        room.wait(0.2)
    pytest.fail("The questions do not end.")


def doubts(room):
    return {(bool(each["grouping"]), each["verdict"]) for each in room.master.view()["master"]["drafts"]}


@pytest.mark.parametrize(("gap_mm", "count"), [(7, 2), (15, 2), (30, 2), (15, 1), (40, 1)])
def test_the_master_is_asked_and_no_part_is_sure_until_then(room, gap_mm, count):
    room.aid().do(a=FIRST)
    room.do(b=beside(gap_mm)[:count])
    assert doubts(room) == {(True, None)}
    room.press("read")
    room.wait(0.2)
    room.restart()
    room.wait(0.6)
    assert doubts(room) == {(True, None)}
    answer(room, "two")
    assert (room.drafts, doubts(room)) == (["b2, y2"[: 4 * count - 2], "r2, g2"], {(False, "white"), (False, "black")})


@pytest.mark.parametrize(
    ("gap_mm", "drafts"), [(0.5, ["r2, g2, b2; 2 touches 3"]), (6, ["r2, g2, b2"]), (80, ["b2", "r2, g2"])]
)
def test_a_piece_that_is_plainly_added_or_plainly_apart_costs_no_question(room, gap_mm, drafts):
    room.aid().do(a=FIRST)
    room.do(a=FIRST + beside(gap_mm)[:1])
    assert (room.drafts, any(asked for asked, _ in doubts(room))) == (drafts, False)


@pytest.mark.parametrize("was_away", [False, True])
def test_pieces_that_came_while_the_camera_was_away_need_not_have_come_together(room, was_away):
    room.aid().do(old=[up("r1", -200, -80)], stone=(WHITE, -200, -105))
    room.top.failure = "The camera has stopped; check its cable." if was_away else None
    room.wait(0.2)
    room.top.failure = None
    room.do(a=FIRST[1:] + beside(16)[:1])
    assert (room.drafts, doubts(room)) == (["g2, b2"], {(True, None) if was_away else (False, "black")})


@pytest.mark.parametrize("word", ["one", "two"])
def test_students_are_shown_nothing_until_the_master_has_said(room, word):
    party = room.party()
    room.do(mine=[up("r1", -200, -80)])
    party.first.do("call", kind="master")
    room.do(a=FIRST)
    room.master.do("mark", koan=room.master.current["id"], stone="white")
    room.do(b=beside(6)[:1])
    room.do(b=beside(6))
    party.second.do("call", kind="mondo")
    party.first.vote("white")
    assert (party.screen.view()["call"]["koan"], room.master.current["grouping"]["keys"]) == (None, [2, 3])
    assert party.first.get(f"{party.first.api}/koans/{room.draft.id}/photo").status_code == 404
    assert room.master.attempt("mark", koan=room.draft.id, stone="white").status_code == 409
    answer(room, word)
    if word == "two":
        assert party.screen.view()["call"]["koan"] is None
        room.master.do("aim", call=room.round.call.id, koan=draft_with(room, "red"))
    assert party.screen.view()["call"]["koan"]["id"] == room.master.current["id"]
    assert (len(room.round.called_koan.reading.koan), len(room.round.call.votes)) == (4 if word == "one" else 2, 1)


def test_a_stone_logs_no_koan_that_may_be_two_and_a_stone_each_settles_it(room):
    room.aid().do(a=FIRST)
    room.do(b=beside(10))
    room.do(a_stone=(WHITE, -24, 22))
    assert room.log == []
    room.do(b_stone=(BLACK, 54, 22))
    assert (sorted(room.log), room.drafts) == (["black: b2, y2", "white: r2, g2"], [])


def test_the_stone_counts_once_the_master_has_said_that_it_is_one_koan(room):
    room.aid().do(a=FIRST)
    room.do(b=beside(10))
    room.do(stone=(WHITE, 15, 22))
    assert room.log == []
    answer(room, "one")
    assert room.log == ["white: r2, g2, b2, y2"]


@pytest.mark.parametrize("gap_mm", [4, 15])
@pytest.mark.parametrize("is_named", [False, True])
def test_a_lone_piece_never_joins_a_koan_unasked_after_its_builders_call(room, gap_mm, is_named):
    party = room.party()
    room.do(a=FIRST, other=None if is_named else [up("y1", -200, -80)])
    party.first.do("call", kind="mondo")
    party.second.vote("white")
    assert bool(room.round.call.koan) is is_named
    room.do(b=beside(gap_mm)[:1])
    if not is_named:
        [both] = (each for each in room.master.view()["master"]["drafts"] if "red" in each["pieces"])
        assert (both["grouping"]["pieces"], both["verdict"]) == ("medium blue", None)
        room.master.do("part", koan=both["id"], keys=both["grouping"]["keys"])
        room.master.do("aim", call=room.round.call.id, koan=draft_with(room, "red"))
    assert party.screen.view()["call"]["koan"]["id"] == draft_with(room, "red")
    assert (room.drafts[:2], len(room.round.call.votes)) == (["b2", "r2, g2"], 1)


@pytest.mark.parametrize(("changed", "votes"), [("a", 0), ("other", 1)])
def test_votes_do_not_count_for_a_koan_rebuilt_before_the_master_said_which_was_called(room, changed, votes):
    party = room.party()
    room.do(a=FIRST, other=[up("y1", -200, -80)])
    party.first.do("call", kind="mondo")
    room.wait(0.2)
    party.second.vote("white")
    room.do(**{changed: {"a": [up("b3", -26, 50), FIRST[1]], "other": [up("y3", -200, -80)]}[changed]})
    called = draft_with(room, "green")
    if not votes:
        assert room.master.attempt("mark", koan=called, stone="black").status_code == 409
    room.master.do("aim", call=room.round.call.id, koan=called)
    assert (len(room.round.call.votes), len(party.screen.view()["notices"])) == (votes, 1 - votes)


@pytest.mark.parametrize(("gap_mm", "count"), [(11, 2), (25, 2), (13, 1), (25, 1)])
def test_two_koans_that_come_in_one_reading_are_told_apart_or_asked_about(room, gap_mm, count):
    room.aid().do(a=FIRST, b=beside(gap_mm)[:count])
    assert doubts(room) == {(True, None)}
    answer_all(room, {"red", "green"}, {"blue", "yellow"})
    assert room.drafts == ["b2, y2"[: 4 * count - 2], "r2, g2"]


def come(room, how, gap_mm):
    """Two students put down a lone piece each."""
    a, b = FIRST[1:], beside(gap_mm)[:1]
    if how == "one after the other":
        room.do(a=a, b=b)
    elif how == "in two readings":
        room.do(a=a)
        room.do(b=b)
    else:
        room.top.arms = ((a, -120), (b, -60)) if how == "at once" else ()
        room.wait(0.1)
        room.top.arms = ()
        room.top.things |= {"a": a, "b": b}
        room.wait(0.6)


@pytest.mark.parametrize(
    ("how", "gap_mm"), [("at once", 3), ("one after the other", 12), ("in two readings", 4), ("unseen", 6)]
)
def test_two_students_lone_pieces_are_neither_shown_nor_marked_as_one(room, how, gap_mm):
    party = room.party()
    come(room, how, gap_mm)
    party.first.do("call", kind="mondo")
    party.second.vote("black")
    room.wait(0.2)
    assert (party.screen.view()["call"]["koan"], doubts(room)) == (None, {(True, None)})
    assert room.master.attempt("mark", koan=room.draft.id, stone="black").status_code == 409
    answer(room, "two")
    room.master.do("aim", call=room.round.call.id, koan=draft_with(room, "blue"))
    room.master.do("mark", stone="black", koan=room.round.call.koan)
    assert (room.log[2:], room.drafts, sum(room.round.turns.stones.values())) == (["black: b2"], ["g2"], 1)


def test_a_stone_does_not_log_them_as_one_whatever_happens_before_the_answer(room):
    come(room.aid(), "at once", 5)
    room.do(stone=(BLACK, -12, 25))
    room.press("read")
    room.wait(0.2)
    room.restart()
    room.wait(0.6)
    both = slid(room.top.solids, 15, 0)
    room.do(a=both, b=None)
    room.do(a=[both[0], up("b1", 40, 50)], stone=(BLACK, 0, 25))
    assert (room.log, doubts(room)) == ([], {(True, None)})
    answer(room, "two")
    assert (room.log, room.drafts) == (["black: g2"], ["b1"])


@pytest.mark.parametrize("koans", [["red green blue"], ["red", "green", "blue"]])
def test_three_builders_pieces_take_one_answer_if_they_are_one_koan_and_else_two(room, koans):
    room.aid().do(a=FIRST[:1], b=FIRST[1:], c=beside(7)[:1])
    answers = answer_all(room, *(set(each.split()) for each in koans))
    assert (len(room.drafts), answers) == (len(koans), 1 if len(koans) == 1 else 2)


def test_a_koan_marked_in_an_outage_is_not_given_its_neighbours_piece(room):
    room.aid().top.failure = "The camera has stopped; check its cable."
    room.wait(0.2)
    room.master.do("mark", number=1, stone="black")
    room.top.things = {"a": FIRST[1:], "b": beside(5)[:1], "stone": (BLACK, -15, 25)}
    room.top.failure = None
    room.wait(1)
    [koan] = room.round.koans
    assert room.master.attempt("identify", koan=koan, draft=room.draft.id).status_code == 409
    assert room.log == ["black: None"]
    answer(room, "two")
    assert (room.log, room.drafts) == (["black: g2"], ["b2"])


def called_on_the_app(room, kind, gap_mm):
    first = room.master = against_the_app(room.app, mode="turns")
    second = Device(room.app).join(first.code, "Student 2")
    room.watch().do(a=FIRST)
    room.do(b=beside(gap_mm))
    first.do("call", kind=kind)
    if not room.round.call.koan:
        first.do("choose", koan=draft_with(room, "red"))
    return first, second


@pytest.mark.parametrize("gap_mm", [10, 36])
@pytest.mark.parametrize("is_one", [False, True])
def test_the_app_rules_only_once_its_caller_has_said_one_koan_or_two(room, is_one, gap_mm):
    first, second = called_on_the_app(room, "master", gap_mm)
    asked, koan = first.view()["grouping"], room.round.call.koan
    assert (bool(asked["other"]), second.view()["grouping"]) == (gap_mm == 36, None)
    assert "One koan or two?" in str(first.get(f"{first.api}/student/parts").json["parts"]["task"])
    said = {"koan": koan, "other": asked["other"], "keys": asked["keys"], "one": is_one}
    refused = (
        first.attempt("confirm", koan=koan),
        first.attempt("build", koan=koan, notation="r2, g2"),
        first.attempt("one-or-two", **{**said, "keys": [0]}),
        second.attempt("one-or-two", **said),
    )
    assert ([each.status_code for each in refused], len(first.answered()["koans"])) == ([409] * 4, 2)
    first.do("one-or-two", **said)
    room.wait(0.3)
    if not room.round.call.koan:
        first.do("choose", koan=draft_with(room, "red"))
    first.do("confirm", koan=room.round.call.koan)
    room.wait(0.3)
    first.answered()
    assert (room.log[2:], room.drafts) == (
        (["white: r2, g2, b2, y2"], []) if is_one else (["white: r2, g2"], ["b2, y2"])
    )


def test_a_vote_that_was_closed_before_the_app_could_rule_is_held_again_on_another_koan(room):
    first, second = called_on_the_app(room, "mondo", 10)
    first.vote("black")
    first.do("reveal", call=room.round.call.id)
    first.do("one-or-two", koan=room.round.call.koan, keys=first.view()["grouping"]["keys"], one=True)
    first.do("build", koan=room.round.call.koan, notation="b1")
    view = second.answered()
    assert (view["call"]["open"], view["call"]["voted"], len(view["koans"]), len(view["notices"])) == (True, [], 2, 1)
