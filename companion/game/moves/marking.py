"""Calls, Mondos and stones."""

from collections.abc import Collection

from companion.game import events, identity, referee
from companion.game.errors import IllegalMoveError, overrides
from companion.game.events import Event
from companion.game.fold import apply_all
from companion.game.identity.matching import looks_like
from companion.game.moves.seating import require_floor
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.words import CallKind, Mode, Origin, Outcome, Purpose, new_id, opposite
from koan.words import Stone


def call(game: Game, kind: CallKind, player: str, koan: str | None = None, is_read: bool = False) -> list[Event]:
    """Says, from a student's own phone, that their koan is finished.

    `koan` is one that they have submitted. Otherwise it is on the table, which `is_read` if a camera has read it all.
    """
    game.require_student(player)
    _require_callable(game)
    if game.round.mode is Mode.TURNS and player != game.builder:
        raise IllegalMoveError("It is not your turn to build; wait for it.")
    require_floor(game, player)
    only = identity.only_koan(game.round, player, is_read)
    return [events.Called(new_id(), kind, player, koan or (only.id if only else None))]


def open_mondo(game: Game, koan: str | None) -> list[Event]:
    """Opens the vote for a student who called aloud."""
    if game.round.mode is Mode.AID:
        raise IllegalMoveError("There are no phones to vote on at an aid-only table; log the votes with the stone.")
    _require_callable(game)
    if koan:
        _require_not_voted_on(game, game.round.require_unmarked(koan).id)
        _require_unqueued(game, koan)
    return [events.Called(new_id(), CallKind.MONDO, game.builder, koan)]


def cancel_call(game: Game, call_id: str) -> list[Event]:
    if not game.round.call or game.round.call.id != call_id:
        raise IllegalMoveError("That call has already been answered; undo the step if it was a mistake.")
    return [events.CallCancelled()]


def vote(game: Game, call_id: str, player: str, stone: Stone) -> list[Event]:
    """Casts a student's vote, which they may change until the Mondo is revealed."""
    game.require_running()
    game.require_student(player)
    call = game.round.call
    if not call or call.id != call_id or call.kind is not CallKind.MONDO or call.closed:
        raise IllegalMoveError(f"That {game.settings.vocabulary.quiz} is closed; vote in the next one.")
    return [events.Voted(call_id, player, stone)]


def mark(
    game: Game, koan: str | None, stone: Stone, *, override: bool = False, extra: bool = False, quiz: bool = False
) -> list[Event]:
    """Gives a draft its stone, which closes and reveals an open Mondo.

    With no `koan`, it is the one that the call names, or else the stone is recorded alone.

    An `extra` koan is the master's own, and takes nobody's turn. A `quiz` is a Mondo played with real stones.
    """
    game.require_play()
    round = game.round
    called = round.called_koan
    koan = koan or (called.id if called else None)
    sighting = round.require_unmarked(koan) if koan else Sighting(new_id(), Origin.UNSEEN)
    if queued := round.unmarked.in_queue(koan):
        if quiz:
            _require_unqueued(game, sighting.id)
        ruled = referee.certain_stone(game, sighting)
        overridden = overrides(_against_rule(game, ruled, stone), override)
        return [events.KoanMarked(sighting.id, stone, Purpose.TURN, queued.player, False, ruled, overridden)]
    if called and called.id != koan:
        remedy = "cancel the call" if called.id in round.unmarked.submissions else "show this one as the one called"
        raise IllegalMoveError(f"Another koan was called; give that one its stone, or {remedy}.")
    if koan and round.call and round.call.votes and round.call.koan not in (None, koan):
        raise IllegalMoveError("The votes are on a koan that was discarded; show this one as the one called.")
    if round.call and round.call.koan != koan and koan in round.call.rebuilt:
        raise IllegalMoveError("That koan has changed since the votes were cast; show it as the one called.")
    if round.call or round.unmarked.is_watched:
        require_clear(game, sighting)
    made: list[Event] = [] if koan else [events.DraftsChanged((sighting,))]
    purpose = _purpose(game, extra or (sighting.origin is Origin.PLAN and not quiz))
    if quiz and purpose in (Purpose.OPENING, Purpose.COUNTEREXAMPLE):
        raise IllegalMoveError("Nobody votes on the master’s own koans; just mark it.")
    if round.call and round.call.kind is CallKind.MONDO:
        quiz = True
        if not round.call.closed:
            _require_not_voted_on(game, sighting.id)

    ruled = referee.certain_stone(game, sighting)
    objection = _against_rule(game, ruled, stone)
    if round.owed and not objection:
        objection = _against_guess(game, round.owed, sighting, stone)
    overridden = overrides(objection, override)
    builder = (round.call.player if round.call else game.builder) if purpose is Purpose.TURN else None
    scored = quiz and round.call is not None and round.call.scored
    made.append(events.KoanMarked(sighting.id, stone, purpose, builder, quiz, ruled, overridden, scored))
    if round.owed:
        made.append(events.GuessAnswered(round.owed.id, Outcome.COUNTERED, sighting.id))
    if purpose is Purpose.OPENING:
        for plan in (draft for draft in round.drafts.values() if draft.origin is Origin.PLAN and draft.id != koan):
            made += _settle_suggestion(apply_all(made, game), plan)
    return made


def mark_as_placed(game: Game, draft: Sighting, stone: Stone, *, override: bool, extra: bool = False) -> list[Event]:
    """Logs a draft by the stone beside it. One that goes against the rule is left unchecked, which raises an alert."""
    made = mark(game, draft.id, stone, override=override, extra=extra)
    if draft.facts and referee.certain_stone(game, draft) not in (None, stone):
        made.append(events.KoanRevised(draft.id, draft.facts, confirmed=False))
    return made


def mark_all(game: Game, stones: dict[str, Stone]) -> list[Event]:
    """Logs several of an aid-only table's drafts in one step. No stone may go against the rule."""
    if game.round.mode is not Mode.AID or game.round.owed or not stones:
        raise IllegalMoveError("Mark these koans one at a time.")
    return [event for koan, stone in stones.items() for event in mark(game, koan, stone)]


def mark_mondo(
    game: Game,
    koan: str | None,
    stone: Stone,
    winners: Collection[str] = (),
    unnamed: tuple[int, int] = (0, 0),
    *,
    override: bool = False,
    losers: Collection[str] = (),
) -> list[Event]:
    """A Mondo played with real stones, all in one step. `unnamed` counts white and black votes where no names are."""
    made = mark(game, koan, stone, override=override, quiz=True)
    game = apply_all(made, game)
    return [*made, *enter_winners(game, [*game.round.koans][-1], winners, unnamed, losers)]


def enter_winners(
    game: Game, koan: str, winners: Collection[str], unnamed: tuple[int, int] = (0, 0), losers: Collection[str] = ()
) -> list[Event]:
    """Says who was right and who wrong, among those who did not vote by phone. The rest of them did not vote."""
    marked = game.round.require_marked(koan)
    if not marked.mondo:
        raise IllegalMoveError("No votes were cast on that koan; adjust the stones in the list of players instead.")
    for player in (*winners, *losers):
        game.require_student(player)
    votes = {player: cast for player, cast in marked.mondo.by_hand.items() if player not in game.students}
    for player in game.students:
        if player not in marked.mondo.by_phone and (player in winners or player in losers):
            votes[player] = marked.stone if player in winners else opposite(marked.stone)
    return [events.VotesEntered(koan, votes, *unnamed)]


def wrong_voters(game: Game, losers: Collection[str], rest_wrong: bool) -> Collection[str]:
    """Who voted wrongly unless they are winners. Nobody is taken to have voted unless the master says so."""
    return game.students if rest_wrong else losers


def correct(game: Game, koan: str, stone: Stone, *, override: bool = False) -> list[Event]:
    marked = game.round.require_marked(koan)
    if marked.stone is stone:
        raise IllegalMoveError(f"Koan {marked.number} is already marked {stone}; there is nothing to correct.")
    ruled = referee.certain_stone(game, marked.sighting)
    return [events.MarkCorrected(koan, stone, ruled, overrides(_against_rule(game, ruled, stone), override))]


def break_down(game: Game, koan: str) -> list[Event]:
    marked = game.round.require_marked(koan)
    if not marked.on_table:
        raise IllegalMoveError(f"Koan {marked.number} is already broken down; choose another.")
    return [events.KoanBrokenDown(koan)]


def dismiss_alert(game: Game, alert: str) -> list[Event]:
    if alert not in (each.id for each in referee.alerts(game)):
        raise IllegalMoveError("That alert has already gone; carry on.")
    return [events.AlertDismissed(alert)]


def _settle_suggestion(game: Game, plan: Sighting) -> list[Event]:
    """Drops a suggested opening koan once it is logged from a picture, or once play has begun.

    Nothing of the opening may then pass for the first student's koan, so one that stands built is logged.
    """
    round = game.round
    stone = referee.certain_stone(game, plan)
    dropped = events.DraftsChanged(removed=(plan.id,))
    if any(koan.stone is stone and looks_like(koan.sighting, plan) for koan in round.koans.values()):
        return [dropped]
    if not round.opened:
        return []
    for built in (each for each in identity.waiting(round) if looks_like(each, plan) and not round.is_unclear(each)):
        if stone and (ruled := referee.certain_stone(game, built)) in (None, stone):
            return [dropped, events.KoanMarked(built.id, stone, Purpose.OPENING, ruled=ruled)]
    return [dropped]


def _purpose(game: Game, extra: bool) -> Purpose:
    round = game.round
    if round.owed:
        return Purpose.COUNTEREXAMPLE
    if round.call:
        return Purpose.TURN
    if not round.opened:
        return Purpose.OPENING
    if extra or round.mode in (Mode.AID, Mode.ASYNC):
        return Purpose.EXTRA
    _require_no_guess(game)
    return Purpose.TURN


def _against_rule(game: Game, ruled: Stone | None, stone: Stone) -> str | None:
    if not ruled or ruled is stone:
        return None
    return f"The rule says {game.settings.terms.stone(ruled)}; check the reading, or overrule it."


def _against_guess(game: Game, guess: Guess, sighting: Sighting, stone: Stone) -> str | None:
    """Why a koan is no counterexample, if it is not, by the guess and the rule and in every plausible reading."""
    by_stone, by_rule = referee.counters(game, guess, sighting, stone), referee.splits(game, guess, sighting)
    if any(found and not found.certain for found in (by_stone, by_rule)):
        return "As it is read, this koan may not disprove the guess; settle its reading, or overrule that."
    if by_stone and not by_stone.verdict:
        mark = game.settings.terms.stone(stone)
        return f"The guess also makes this koan {mark}, so it disproves nothing; build another, or overrule that."
    return None


def require_clear(game: Game, koan: Sighting) -> None:
    if game.round.is_unclear(koan):
        raise IllegalMoveError("Some of these pieces may be another koan’s; answer “One koan or two?” first.")


def require_next_number(game: Game, number: int) -> None:
    """Refuses a stone with no koan unless it names the next number, so that a second tap logs no second stone."""
    if number != len(game.round.koans) + 1:
        raise IllegalMoveError("That koan has its stone already; see how the game stands now.")


def require_unchanged(game: Game, koan: str, drawing: str) -> None:
    """Refuses a stone that was tapped for a koan as it was before its pieces changed."""
    facts = game.round.require_unmarked(koan).facts
    if not facts or facts.digest != drawing:
        raise IllegalMoveError("That koan has just changed; look at it again, and then give it its stone.")


def require_opened(game: Game) -> None:
    game.require_play()
    if not game.round.opened:
        raise IllegalMoveError("The master must first mark the opening koans; wait for those.")


def _require_callable(game: Game) -> None:
    require_opened(game)
    if game.round.mode is Mode.ASYNC:
        raise IllegalMoveError("There are no calls or votes in asynchronous play; send a koan for a ruling instead.")
    if game.round.call:
        raise IllegalMoveError("A koan has been called already; wait for its stone.")
    if game.round.owed:
        raise IllegalMoveError("The master is building a counterexample; wait for its stone.")
    _require_no_guess(game)


def _require_no_guess(game: Game) -> None:
    if game.round.mode is Mode.TURNS and game.round.open_guesses:
        raise IllegalMoveError("A guess is waiting; the master must answer it before the next koan.")


def _require_not_voted_on(game: Game, koan: str) -> None:
    if koan in game.round.marked.voted_on:
        raise IllegalMoveError("That koan’s stone has been shown, so no new vote counts; mark it without one.")


def _require_unqueued(game: Game, koan: str) -> None:
    if game.round.unmarked.in_queue(koan):
        raise IllegalMoveError("That koan was sent for a plain ruling; just give it its stone.")
