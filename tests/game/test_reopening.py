"""A guess that a koan disproved, once that koan is corrected."""

import pytest

from companion.game import events
from companion.game.history import History
from companion.game.moves import drafts, guessing, marking, rounds, seating
from companion.game.words import Choice, Mode, Outcome, Statement
from koan.notation import parse_koan
from tests.game.playing import BLACK, WHITE, Play, reading
from tests.web.devices import RULE, against_the_app


def countered(mode=Mode.TURNS):
    """The first student has guessed the rule, and has been shown a mis-marked koan against it."""
    play = Play(mode=mode).opened()
    if mode is Mode.TURNS:
        play.mondo("r2", WHITE, a=WHITE)
    guess = play.guess("a", RULE)
    play.do(guessing.counter, guess)
    return play, guess, play.mark("r3", BLACK, override=True)


def test_the_rule_itself_wins_once_its_false_counterexample_is_corrected():
    play, guess, koan = countered()
    assert play.stones == [0, 0, 0]
    play.do(marking.correct, koan, WHITE)
    view = play.public()
    assert [(each["outcome"], each["koan"], each["reopened"]) for each in view["guesses"]] == [("open", None, True)]
    assert "Koan 4 was corrected and no longer disproves Student 1’s guess, which is open again." in view["notices"][-1]
    assert (play.stones, History.of(play.history.steps).game) == ([1, 0, 0], play.game)
    play.do(guessing.enlighten, guess)
    assert (play.round.winner, play.stones) == ("a", [0, 0, 0])


def test_undoing_the_correction_brings_the_answer_back():
    play, guess, koan = countered()
    play.do(marking.correct, koan, WHITE)
    play.undo()
    assert (play.round.guesses[guess].outcome, play.stones) == (Outcome.COUNTERED, [0, 0, 0])


def test_only_that_koans_guesses_reopen_and_a_stone_that_was_kept_is_not_paid_again():
    play = Play().opened()
    koan = play.mondo("g2", BLACK, a=BLACK)
    first, second = (next(iter(play.round.koans)), koan)
    play.do(guessing.point_to, play.guess("a", "it has a blue piece"), first)
    play.do(guessing.point_to, play.guess("a", "it has no blue piece"), second)
    play.do(marking.correct, first, BLACK, override=True)
    assert [each.outcome for each in play.round.guesses.values()] == [Outcome.OPEN, Outcome.REFUNDED]
    assert play.stones == [1, 0, 0]


@pytest.mark.parametrize(("pieces", "outcome"), [("g2", Outcome.OPEN), ("g1", Outcome.REFUNDED)])
def test_new_pieces_reopen_a_guess_only_if_they_no_longer_disprove_it(pieces, outcome):
    play = Play(mode=Mode.FREE).opened()
    koan = [*play.round.koans][-1]
    play.do(guessing.point_to, guess := play.guess("a", "it has a small piece"), koan)
    play.do(drafts.restate, koan, parse_koan(pieces))
    assert play.round.guesses[guess].outcome is outcome


def test_a_guess_that_only_the_master_can_judge_reopens_with_a_new_stone_alone():
    play = Play(mode=Mode.FREE).opened()
    koan = [*play.round.koans][-1]
    play.do(guessing.guess, "a", Statement("it looks calm"))
    play.do(guessing.point_to, guess := [*play.round.guesses][-1], koan)
    play.do(drafts.restate, koan, parse_koan("r2"))
    assert play.round.guesses[guess].outcome is Outcome.REFUNDED
    play.do(marking.correct, koan, WHITE)
    assert play.round.guesses[guess].outcome is Outcome.OPEN


@pytest.mark.parametrize("meanwhile", [(rounds.settle_intervention, Choice.RESIGN), (seating.leave, "a")])
def test_a_guess_that_can_get_no_new_answer_is_left_undecided(meanwhile):
    play, guess, koan = countered()
    play.do(*meanwhile)
    play.do(marking.correct, koan, WHITE)
    assert (play.round.guesses[guess].outcome, play.round.guesses[guess].koan) == (Outcome.UNDECIDED, None)
    assert "left undecided" in play.public()["notices"][-1]


def test_a_private_guess_stays_private_when_it_reopens():
    play, guess, koan = countered(Mode.ASYNC)
    play.do(marking.correct, koan, WHITE)
    view = play.public()
    assert (view["guesses"], RULE in repr(view)) == ([], False)
    assert view["notices"][-1].startswith("A koan was corrected and no longer disproves Student 1’s guess")
    play.do(guessing.enlighten, guess)
    assert sum("⛅" in line for line in play.public()["journal"]) == 1


def test_a_cameras_correction_outlasts_the_undoing_of_the_guess():
    play = Play(mode=Mode.FREE).opened()
    koan = [*play.round.koans][-1]
    play.do(guessing.point_to, play.guess("a", "it has a small piece"), koan)
    play.take([events.MarkCorrected(koan, WHITE)], undoable=False)
    play.undo()
    play.undo()
    assert (play.public()["guesses"], play.round.koans[koan].stone) == ([], WHITE)


def test_the_app_answers_again_when_a_misread_koan_is_put_right(app, reader):
    student = against_the_app(app, mode="free")
    reader.will_see(reading("g2"))
    student.send_picture()
    student.do("call", kind="master", koan=(koan := student.view()["seat"]["bench"][0]["id"]))
    student.do("guess", text="it has no blue piece")
    assert student.answered()["guesses"][0]["koan"] == 3
    student.do("build", koan=koan, notation="r2")
    view = student.answered()
    assert [(each["outcome"], each["koan"], each["reopened"]) for each in view["guesses"]] == [("countered", 4, True)]
    assert ["mis-marked" in view["notices"][0], "open again" in view["notices"][1]] == [True, True]
