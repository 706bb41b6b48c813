"""No guess, however hard to judge or settle, holds up another table or the server's stopping."""

from threading import Event, Semaphore

import pytest

from companion.game.advice import Advice, advise
from companion.rules import budget
from companion.service import app_master
from tests.rules.costly import LARGE, naming
from tests.web.devices import RULE, against_the_app

HARD = "every piece is red"


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 20_000)


def with_a_large_koan(app):
    student = against_the_app(app, mode="free")
    student.do("call", kind="master", notation=LARGE)
    return student


def test_a_guess_too_costly_for_a_koan_of_the_table_is_undecided_and_the_debrief_still_opens(app):
    student = with_a_large_koan(app)
    student.do("guess", text=f"(there is a red piece, and there are at most 29 pieces), or ({naming(5)})")
    assert student.answered()["guesses"][-1]["outcome"] == "undecided"
    student.do("call", kind="master", notation=LARGE)
    student.do("give-up")
    assert student.get(f"/t/{student.code}/rounds/1/debrief").status_code == 200


def test_after_a_restart_a_costly_guess_is_answered_and_not_worked_on_for_ever(make_app):
    student = with_a_large_koan(make_app())
    student.app.services.close()
    student.do("guess", text=f"(there is a red piece, and there are at most 29 pieces), or ({naming(5)})")
    student.app = make_app()
    assert student.answered()["guesses"][-1]["outcome"] == "undecided"


@pytest.fixture
def endless(monkeypatch):
    """Makes the first try at one guess fail, and the second go on until its time is cut short. Counts first tries."""
    tried, idle = Semaphore(0), Event()

    def slowly(game, guess, style, seconds_left):
        if guess.statement.text != HARD:
            return advise(game, guess, style, seconds_left)
        if seconds_left() < 1e6:
            tried.release()
        while seconds_left() > 1e6:
            idle.wait(0.01)
        return Advice("undecided", "")

    monkeypatch.setattr(app_master, "SECOND_TRY_S", 1e9)
    monkeypatch.setattr("companion.service.guess_jobs.advise", slowly)
    return tried


def test_hard_guesses_hold_up_neither_another_table_nor_stopping(app, endless):
    stalled = [against_the_app(app, mode="free") for _ in range(3)]
    for student in stalled:
        student.do("guess", text=HARD)
        assert endless.acquire(timeout=60)
    other = against_the_app(app, mode="free")
    other.do("guess", text=RULE)
    assert other.answered()["guesses"][-1]["outcome"] == "right"
    app.services.close()
    assert [len(student.table.snapshot.game.round.open_guesses) for student in stalled] == [1, 1, 1]


def test_withdrawing_a_hard_guess_frees_its_table(app, endless):
    student = against_the_app(app, mode="free")
    student.do("guess", text=HARD)
    assert endless.acquire(timeout=60)
    student.do("withdraw", guess=student.view()["guesses"][-1]["id"])
    student.do("guess", text=RULE)
    assert student.answered()["guesses"][-1]["outcome"] == "right"
