from unittest import mock

import pytest

from companion.game.advice import Advice
from companion.rules import Style
from companion.service import guess_jobs
from companion.service.fair_pool import FairPool
from tests.web.devices import RULE, Party


@pytest.fixture
def party(app, monkeypatch):
    monkeypatch.setattr(guess_jobs, "advise", lambda game, guess, style, _: Advice("undecided", style))
    party = Party.at(app)
    party.win_a_stone()
    return party


@pytest.fixture
def jobs():
    with mock.patch.object(FairPool, "submit", autospec=True, side_effect=FairPool.submit) as submit:
        yield submit


def test_a_guess_starts_its_job_and_a_view_starts_none(app, party, jobs):
    party.guess("it has a small piece")
    assert jobs.call_count == 1
    assert party.advice()["finding"] == "undecided"
    app.services.tables.listeners.remove(app.services.guess_jobs.on_change)
    app.services.guess_jobs._jobs.clear()
    assert party.master.view()["master"]["advice"]["finding"] == "pending"
    assert jobs.call_count == 1


def test_only_the_master_can_choose_a_style_and_its_job_starts_once(party, jobs):
    party.guess("it has a small piece")
    party.first.get(f"{party.first.api}/master?style=smallest")
    assert jobs.call_count == 1
    for _ in range(2):
        assert party.advice(style="smallest")["style"] == Style.SMALLEST
    assert jobs.call_count == 2


def test_a_solver_that_fails_is_logged_with_its_place_and_without_the_rule(party, monkeypatch, caplog):
    def broken_solver(game, *_):
        raise ValueError(game.round.rule.text)

    monkeypatch.setattr(guess_jobs, "advise", broken_solver)
    party.guess("it has a small piece")
    assert party.advice()["finding"] == "undecided"
    assert "in broken_solver" in caplog.text
    assert RULE not in caplog.text
