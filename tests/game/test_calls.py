"""A call names its koan, and only that koan answers it."""

from dataclasses import replace

import pytest

from companion.game.errors import IllegalMoveError
from companion.game.moves import calls, camera, drafts, marking, submissions
from companion.game.sighting import Sighting
from companion.game.words import CallKind, Mode, Origin
from koan.notation import parse_koan
from koan.questions import doubts
from tests.game.playing import BLACK, WHITE, Play, reading, sighting


def koan(notation):
    return parse_koan(notation, posed=False)


def shown(play):
    called = play.public()["call"]["koan"]
    return called and called["pieces"]


def mondo_on(*seen, mode=Mode.TURNS):
    play = Play(mode=mode).opened()
    play.see(*seen)
    play.do(marking.call, CallKind.MONDO, "a")
    return play


def test_the_masters_spare_cannot_close_a_students_mondo():
    play = Play().opened()
    spare = play.build("g2")
    play.do(submissions.submit_and_call, CallKind.MONDO, "a", built := Sighting.stated(koan("r2")))
    play.vote(a=WHITE, b=BLACK)
    assert (play.private()["current"]["id"], play.private(spare)["current"]["may_be_called"]) == (built.id, False)
    for move in (
        (marking.mark, spare, BLACK),
        (marking.mark_mondo, spare, BLACK),
        (calls.aim, play.round.call.id, spare),
    ):
        with pytest.raises(IllegalMoveError, match="cancel the call"):
            play.do(*move)
    play.do(marking.mark, None, WHITE)
    assert ([*play.round.koans][-1], play.stones, [*play.round.drafts]) == (built.id, [1, 0, 0], [spare])


def test_of_two_koans_the_master_is_asked_which_and_can_change_the_answer():
    play = mondo_on(red := sighting(reading("r2")), green := sighting(reading("g2")))
    assert (shown(play), play.private()["which"]) == (None, [red.id, green.id])
    play.vote(a=BLACK)
    play.do(calls.aim, play.round.call.id, red.id)
    assert (shown(play), play.private()["which"], play.public()["notices"]) == ("medium red", [], [])
    assert play.round.call.votes and play.private(green.id)["current"]["may_be_called"]
    play.do(calls.aim, play.round.call.id, green.id)
    assert (shown(play), play.round.call.votes, len(play.public()["notices"])) == ("medium green", {}, 1)


def test_a_koan_that_waited_through_the_last_call_is_asked_about():
    play = Play().opened()
    play.do(marking.mark, play.see(sighting(reading("r3")), waited := sighting(reading("g3"))), WHITE)
    play.do(marking.call, CallKind.MONDO, "b")
    assert (shown(play), play.private()["which"]) == (None, [waited.id])
    play.see(sighting(reading("g3")), sighting(reading("y1")))
    assert (shown(play), len(play.private()["which"])) == (None, 2)


def test_editing_the_called_koan_clears_the_votes_and_tells_everyone():
    play = mondo_on(seen := sighting(reading("r2")))
    play.vote(a=WHITE, b=WHITE)
    play.do(drafts.confirm, seen.id)
    assert (len(play.round.call.votes), play.public()["notices"]) == (2, [])
    play.do(drafts.restate, seen.id, koan("g2"))
    assert (shown(play), play.round.call.votes) == ("medium green", {})
    assert play.public()["notices"] == ["The koan was changed after the call, so any votes were cleared."]


def test_settling_a_reading_that_nobody_was_shown_keeps_the_votes_and_tells_nobody():
    play = mondo_on(seen := sighting(reading("r2", "y2")))
    play.vote(a=WHITE)
    play.do(drafts.restate, seen.id, koan("y2"))
    assert (len(play.round.call.votes), play.public()["notices"]) == (1, [])


@pytest.mark.parametrize("edited", ["g2", "r2, b1", "r2 flat"])
def test_an_edit_to_what_the_picture_cannot_show_clears_the_votes_though_no_drawing_was_shown(edited):
    play = mondo_on(seen := sighting(reading("r2", "y2")))
    play.vote(a=WHITE)
    assert shown(play) is None
    play.do(drafts.restate, seen.id, koan(edited))
    assert (play.round.call.votes, bool(shown(play))) == ({}, True)
    assert play.public()["notices"] == ["The koan was changed after the call, so any votes were cleared."]


def test_a_masters_answer_changes_nothing_that_voters_see():
    play = mondo_on(seen := sighting(reading("r2", "y2")))
    play.vote(a=WHITE)
    before = play.public()
    [question] = doubts(seen.reading)
    play.do(drafts.answer, seen.id, question.fact, "yellow")
    assert play.public() == before
    play.do(drafts.confirm, seen.id)
    assert (shown(play), len(play.round.call.votes), play.public()["notices"]) == ("medium yellow", 1, [])


@pytest.mark.parametrize("seen", [sighting(reading("r2", "y2")), Sighting("blank", Origin.PICTURE, photo="photo")])
def test_nobody_is_told_of_an_unseen_edit_that_no_vote_depends_on(seen):
    play = mondo_on(seen)
    play.do(calls.aim, play.round.call.id, seen.id)
    play.vote(**({} if seen.facts else {"a": WHITE}))
    votes = play.round.call.votes
    play.do(drafts.restate, seen.id, koan("g2"))
    assert (play.round.call.votes, play.public()["notices"]) == (votes, [])


def test_votes_on_an_edit_do_not_outlast_its_undoing():
    play = mondo_on(seen := sighting(reading("r2")))
    play.do(drafts.restate, seen.id, koan("g2"))
    play.vote(a=BLACK)
    play.take(calls.undo(play.history, play.history.last_undoable.number))
    assert (shown(play), play.round.call.votes, len(play.public()["notices"])) == ("medium red", {}, 1)


def revealed_and_undone():
    play = mondo_on(seen := sighting(reading("r2")))
    play.vote(a=WHITE, b=BLACK)
    play.do(marking.mark, seen.id, WHITE)
    play.undo()
    return play, seen


def test_revealed_votes_stand_when_the_master_mends_the_reading_and_no_notice_says_otherwise():
    play, seen = revealed_and_undone()
    notices = play.public()["notices"]
    play.do(drafts.restate, seen.id, koan("g2"))
    assert play.public()["notices"] == notices
    play.do(marking.mark, seen.id, BLACK)
    assert play.stones == [0, 1, 0]


def test_revealed_votes_pay_nobody_for_another_koan():
    play, _ = revealed_and_undone()
    play.do(calls.aim, play.round.call.id, play.build("g2"))
    assert (play.round.call.votes, play.round.call.closed) == ({}, False)


@pytest.mark.parametrize("by", ["photo", "camera"])
def test_a_closed_vote_is_held_again_when_a_new_picture_shows_its_koan_changed(by):
    play, seen = revealed_and_undone()
    changed = replace(sighting(reading("g2")), photo="another")
    if by == "photo":
        play.see(changed)
    else:
        play.do(camera.show, [replace(changed, id=seen.id)], [seen.id])
    assert (shown(play), play.round.call.votes, play.round.call.closed) == ("medium green", {}, False)
    play.do(marking.mark, None, BLACK)
    assert play.stones == [0, 0, 0]


def test_a_closed_vote_does_not_pass_to_another_koan_by_undoing_the_choice():
    play = mondo_on(red := sighting(reading("r2")), green := sighting(reading("g2")))
    play.do(calls.aim, play.round.call.id, red.id)
    play.vote(a=WHITE, b=BLACK)
    play.do(marking.mark, red.id, WHITE)
    for _ in range(2):
        play.take(calls.undo(play.history, play.history.last_undoable.number))
    play.do(marking.mark, green.id, BLACK)
    assert play.stones == [0, 0, 0]


@pytest.mark.parametrize(("again", "votes"), [("r2", 1), ("y2", 0)])
def test_a_picture_taken_again_for_a_call_takes_the_first_ones_place(again, votes):
    play = mondo_on(sighting(reading("r2")))
    play.vote(a=WHITE)
    second = play.see(sighting(reading(again)))
    assert (play.round.call.koan, [*play.round.drafts], len(play.round.call.votes)) == (second, [second], votes)


def test_votes_on_a_discarded_koan_pay_nobody_for_another():
    play = mondo_on(seen := sighting(reading("r2")))
    spare = play.build("g2")
    play.vote(a=WHITE, b=BLACK)
    play.do(drafts.discard, seen.id)
    with pytest.raises(IllegalMoveError, match="show this one as the one called"):
        play.do(marking.mark, spare, BLACK)
    play.do(calls.aim, play.round.call.id, spare)
    play.do(marking.mark, spare, BLACK)
    assert play.stones == [0, 0, 0]
