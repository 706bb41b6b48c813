"""A student confirms a picture's doubtful directions before the app as master marks it."""

import pytest

from companion.game.errors import IllegalMoveError
from companion.game.moves import app_master, drafts, marking, submissions
from companion.game.sighting import Overview
from companion.game.views.seat import seat_view
from companion.game.words import CallKind
from koan.notation import parse_koan
from koan.words import Stone
from tests.game.playing import NAMES
from tests.game.test_space_rules import RULE, app_table, disputed, overruled, photographed, turned

RULES = pytest.mark.parametrize("rule", [RULE, "it has a small piece"], ids=["doubt matters", "doubt does not"])


def opened(rule):
    play = app_table(rule)
    play.take(app_master.begin(play.game, play.round.rule, [turned(0), parse_koan("b3")]))
    return play


def stones(play):
    while step := app_master.next_step(play.game, ["a"]):
        play.take(step)
    return [koan.stone for koan in play.round.koans.values()][2:]


@RULES
@pytest.mark.parametrize("seen", [photographed(14), disputed()], ids=["close", "disputed"])
def test_a_photo_waits_for_its_drawing_to_be_confirmed(rule, seen):
    play = opened(rule)
    play.do(submissions.submit, "a", [seen])
    [own] = seat_view(play.game, "a", NAMES)["bench"]
    assert not own["ready"] and "no. 1 and no. 2 point the same way" in own["flaws"][0]
    with pytest.raises(IllegalMoveError, match="check its drawing"):
        play.do(submissions.call, CallKind.MASTER, "a", seen.id)
    play.do(submissions.confirm, "a", seen.id)
    play.do(submissions.call, CallKind.MASTER, "a", seen.id)
    assert stones(play) == [Stone.WHITE]


@RULES
def test_the_cameras_koan_waits_too_and_is_judged_as_the_student_turns_it(rule):
    play, seen = opened(rule), disputed()
    play.do(drafts.add_picture, Overview("picture", (9, 9)), [seen])
    play.do(marking.call, CallKind.MASTER, "a")
    assert (stones(play), seat_view(play.game, "a", NAMES)["called"]["ready"]) == ([], False)
    play.do(submissions.restate, "a", seen.id, turned(180))
    assert stones(play) == [Stone.BLACK if rule == RULE else Stone.WHITE]


@RULES
def test_a_drawing_that_its_own_facts_dispute_is_refused(rule):
    play, seen = opened(rule), overruled()
    play.do(submissions.submit, "a", [seen])
    for move, *rest in ((submissions.confirm,), (submissions.restate, seen.facts.koan)):
        with pytest.raises(IllegalMoveError, match="does not show that 1 points at 2; turn or move"):
            play.do(move, "a", seen.id, *rest)
