import pytest

from companion.game import referee
from companion.game.errors import IllegalMoveError, OverrideNeededError
from companion.game.moves import calls, drafts, marking, rounds, seating
from companion.game.words import CallKind, Mode, Origin, Statement
from koan.reading import Fact
from tests.game.playing import BLACK, WHITE, Play, reading, sighting


def test_a_mondo_pays_those_who_were_right_by_their_last_vote():
    play = Play().opened()
    koan = play.build("r2")
    play.do(marking.call, CallKind.MONDO, "a")
    call = play.round.call.id
    play.vote(a=WHITE, b=WHITE)
    play.vote(a=BLACK)
    play.do(marking.mark, koan, WHITE)
    assert play.stones == [0, 1, 0]
    with pytest.raises(IllegalMoveError, match="closed"):
        play.do(marking.vote, call, "c", WHITE)


def test_nobody_votes_on_a_call_of_master():
    play = Play().opened()
    play.do(marking.call, CallKind.MASTER, "a")
    with pytest.raises(IllegalMoveError, match="closed"):
        play.vote(b=WHITE)


def test_a_mondo_with_real_stones_is_one_step():
    play = Play().opened()
    play.do(marking.mark_mondo, play.build("b2"), BLACK, ["a", "c"])
    assert (play.stones, play.game.guesser) == ([1, 0, 1], "a")
    play.undo()
    assert (play.stones, len(play.round.koans)) == ([0, 0, 0], 2)


def test_winners_entered_by_hand_never_change_a_phones_vote_or_pay_twice():
    play = Play().opened()
    koan = play.mondo("r2", WHITE, a=BLACK)
    for _ in range(2):
        play.do(marking.enter_winners, koan, ["a", "b"])
    assert play.stones == [0, 1, 0]
    play.do(marking.enter_winners, koan, ["c"])
    assert play.stones == [0, 0, 1]


def test_a_stone_against_the_rule_needs_an_override_which_is_logged():
    play = Play().opened()
    koan = play.build("r2")
    with pytest.raises(OverrideNeededError, match="The rule says white"):
        play.do(marking.mark, koan, BLACK)
    play.do(marking.mark, koan, BLACK, override=True)
    [marked] = play.history.steps[-1].events
    assert (marked.stone, marked.ruled, marked.override) == (BLACK, WHITE, True)
    assert (play.private()["overrides"], play.private()["alerts"]) == ([koan], [])


def test_a_correction_is_announced_and_settles_its_mondo_again():
    play = Play().opened()
    koan = play.see(sighting(reading("b2")))
    play.do(marking.open_mondo, koan)
    play.vote(a=BLACK, b=WHITE, c=BLACK)
    play.do(marking.mark, koan, BLACK)
    play.do(seating.set_stones, "c", 0, 1)
    play.do(drafts.restate, koan, reading("r2").koan)
    assert [alert.text for alert in referee.alerts(play.game)] == ["Koan 3 is marked black, but the rule says white."]
    play.do(marking.correct, koan, WHITE)
    assert (play.stones, referee.alerts(play.game)) == ([0, 1, 0], [])
    assert play.public()["notices"] == ["Correction: koan 3 was mis-marked. It is white."]


def test_a_koan_that_is_broken_down_stays_in_the_record():
    play = Play().opened()
    play.do(marking.break_down, next(iter(play.round.koans)))
    assert [(koan["number"], koan["on_table"]) for koan in play.public()["koans"]] == [(1, False), (2, True)]


def test_an_uncertain_verdict_names_no_stone_and_asks_one_question():
    play = Play().opened()
    koan = play.see(sighting(reading("r2", "y2")))
    current = play.private()["current"]
    assert (current["verdict"], current["question"]["text"]) == (None, "Is the medium piece red or yellow?")
    play.do(drafts.answer, koan, Fact("colour", 0), "yellow")
    current = play.private()["current"]
    assert (current["verdict"], current["question"]) == ("black", None)


def test_doubt_that_the_rule_ignores_asks_nothing_unless_it_takes_a_visible_act():
    play = Play().opened()
    play.see(sighting(reading("r2", "r3")))
    assert (play.private()["current"]["verdict"], play.private()["current"]["question"]) == ("white", None)
    play.see(sighting(reading("r2, b1", "r2, b1; 1 touches 2")))
    current = play.private()["current"]
    assert (current["verdict"], current["checks"], current["question"]["fact"]) == ("white", 1, ["touches", 0, 1])


def test_a_flawed_picture_gives_no_verdict_until_the_master_confirms_it():
    play = Play().opened()
    koan = play.see(sighting(reading("r2", flaws=["The frame cuts it."])))
    assert play.private()["current"]["verdict"] is None
    play.do(drafts.confirm, koan)
    assert play.private()["current"]["verdict"] == "white"


def test_a_rule_that_the_app_cannot_state_is_judged_by_the_master():
    play = Play(rule=None)
    play.do(rounds.set_rule, Statement("It looks like a boat"))
    play.mark("b1", WHITE)
    play.do(marking.mark, None, BLACK)
    assert (play.public()["round"]["phase"], play.private()["overrides"]) == ("play", [])


def test_restating_the_rule_is_announced_and_flags_the_stones_that_no_longer_fit():
    play = Play().opened()
    play.do(rounds.set_rule, referee.state("it has a small piece", play.game))
    assert [alert.text for alert in referee.alerts(play.game)] == ["Koan 2 is marked black, but the rule says white."]
    assert play.public()["notices"] == ["The master entered the rule anew."]


def test_a_stone_on_the_table_is_checked_against_the_log_and_the_rule():
    play = Play().opened()
    table = [("r1", BLACK), ("b1", BLACK), ("g3", WHITE), ("y3", BLACK)]
    play.see(*(sighting(reading(notation), stone) for notation, stone in table))
    first, second = referee.alerts(play.game)
    assert first.text == "The stone beside koan 1 looks black, but the log says white."
    assert second.text == "A stone on the table looks white, but the rule says black."
    play.do(marking.dismiss_alert, first.id)
    play.see(sighting(reading("r1"), BLACK))
    assert referee.alerts(play.game) == []


def test_a_copy_of_an_old_koan_is_new_unless_it_has_a_stone():
    play = Play().opened()
    old, copy = sighting(reading("r1"), WHITE), sighting(reading("r1"))
    play.see(old, copy)
    assert [draft["twin"] for draft in play.private()["drafts"]] == [1, None]
    assert play.private()["current"]["id"] == copy.id


def test_a_koan_left_over_from_an_earlier_picture_is_not_offered_as_the_next_one():
    play = Play().opened()
    play.do(marking.mark, play.see(sighting(reading("r3")), sighting(reading("g3"))), WHITE)
    play.do(marking.call, CallKind.MONDO, "b")
    assert (play.private()["current"], play.public()["call"]["koan"]) == (None, None)


def test_suggested_openers_that_were_never_built_go_when_play_begins():
    play = Play()
    play.do(drafts.plan_openers, [reading("r3").koan, reading("b3").koan])
    play.mark("r1", WHITE)
    assert len(play.round.drafts) == 2
    play.mark("b1", BLACK)
    assert play.private()["current"] is None
    play.undo()
    assert len(play.round.drafts) == 3


def test_the_master_is_told_when_several_koans_could_be_the_one_just_built():
    play = Play().opened()
    play.see(sighting(reading("r1"), WHITE), sighting(reading("g3")))
    assert play.private()["current"]["rivals"] == 0
    play.see(sighting(reading("r1")), sighting(reading("g3")))
    assert play.private()["current"]["rivals"] == 1


def test_correcting_a_mondo_and_correcting_it_back_pays_nobody_twice():
    play = Play().opened()
    koan = play.mondo("r2", WHITE, a=WHITE, b=WHITE, c=BLACK)
    play.do(seating.set_stones, "a", 0, 1)
    play.do(marking.correct, koan, BLACK, override=True)
    assert play.stones == [0, 0, 1]
    play.do(marking.correct, koan, WHITE)
    assert play.stones == [0, 1, 0]


def test_a_correction_pays_those_who_were_wrong_and_not_those_who_did_not_vote():
    play = Play().opened()
    koan = play.mondo("r2", WHITE)
    play.do(marking.enter_winners, koan, ["a"], losers=["b"])
    assert [vote["id"] for vote in play.public()["koans"][-1]["quiz"]["votes"]] == ["a", "b"]
    play.do(marking.correct, koan, BLACK, override=True)
    assert play.stones == [0, 1, 0]


def cancel(play):
    play.do(marking.call, CallKind.MASTER, "a")
    play.do(marking.cancel_call, play.round.call.id)


def pictured_again(play):
    play.mark("r3", WHITE, extra=True)
    play.see(sighting(reading("g2")))


@pytest.mark.parametrize(
    ("mode", "meanwhile"),
    [
        (Mode.TURNS, lambda play: play.do(seating.skip, "a")),
        (Mode.TURNS, lambda play: play.do(seating.leave, "a")),
        (Mode.FREE, cancel),
        (Mode.FREE, pictured_again),
    ],
    ids=["skipped", "left", "cancelled", "pictured again"],
)
def test_a_stale_draft_is_not_shown_as_the_next_callers_koan(mode, meanwhile):
    play = Play(mode=mode).opened()
    play.see(sighting(reading("g2")))
    meanwhile(play)
    play.do(marking.call, CallKind.MONDO, "b")
    assert (len(play.round.drafts), play.public()["call"]["koan"]) == (1, None)
    fresh = play.see(sighting(reading("y1")))
    assert play.public()["call"]["koan"]["id"] == fresh


def test_a_student_who_calls_again_keeps_their_koan():
    play = Play().opened()
    koan = play.see(sighting(reading("g2")))
    cancel(play)
    play.do(marking.call, CallKind.MONDO, "a")
    assert play.public()["call"]["koan"]["id"] == koan


def test_what_the_master_drew_before_a_call_is_shown_only_if_they_say_so():
    play = Play().opened()
    koan = play.build("g2")
    play.do(marking.call, CallKind.MONDO, "a")
    assert (play.public()["call"]["koan"], play.private()["current"]["may_be_called"]) == (None, True)
    play.do(calls.aim, play.round.call.id, koan)
    assert play.public()["call"]["koan"]["id"] == koan


def test_a_koan_that_the_app_suggested_takes_nobodys_turn():
    play = Play().opened()
    play.do(drafts.add, [reading("r3").koan], Origin.PLAN)
    play.do(marking.mark, next(iter(play.round.drafts)), WHITE)
    assert (play.public()["koans"][-1]["purpose"], play.game.builder) == ("extra", "a")


@pytest.mark.parametrize("rule", ["it has a red piece", "it has a small piece"])
def test_a_second_look_is_offered_by_the_doubt_alone(rule):
    play = Play(rule)
    unsure, sure = sighting(reading("y2", "r2")), sighting(reading("r2"))
    play.see(unsure, sure)
    assert [play.private(each.id)["current"]["second_look"] for each in (unsure, sure)] == [True, False]
