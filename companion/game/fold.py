"""How each event changes the game.

Folding never fails and never consults the rule, so that a later release reads an old log as it was played. Votes,
hands and departures are not undone, so each must bear the loss of an earlier step that was.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import singledispatch
from typing import Any

from companion.game import events
from companion.game.state import Brought, Call, Game, Guess, MarkedKoan, Quiz, Round
from companion.game.words import Choice, Mode, Origin, Outcome, Purpose
from koan.words import Stone


@singledispatch
def apply(event: events.Event, game: Game) -> Game:
    """The game after an event. Those not registered below are only announced."""
    return game


def after(made: Iterable[events.Event], game: Game) -> Game:
    for event in made:
        game = apply(event, game)
    return game


def apply_undone(event: events.Event, game: Game) -> Game:
    """What stays of an event that was undone: nothing, except that a revealed Mondo takes no more votes."""
    if not (isinstance(event, events.KoanMarked) and event.quiz):
        return game
    call = game.round.call
    return _with(game, call=call and replace(call, closed=True), quizzed=game.round.quizzed | {event.koan})


def _with(game: Game, **changes: Any) -> Game:
    return replace(game, round=replace(game.round, **changes))


def _add(counts: Mapping[str, int], player: str | None, change: int) -> Mapping[str, int]:
    return counts if player is None else {**counts, player: max(0, counts.get(player, 0) + change)}


def _log(game: Game, koan: MarkedKoan) -> Game:
    """Files a koan, and settles its Mondo: stones go to new winners, and from former ones who still have them."""
    now = game.round
    stones, paid = now.stones, set(koan.paid)
    if koan.quiz and koan.quiz.scored:
        won_before = now.koans[koan.id].winners if koan.id in now.koans else set()
        for player in koan.winners - paid:
            stones, paid = _add(stones, player, 1), paid | {player}
        for player in won_before - koan.winners:
            if stones.get(player):
                stones, paid = _add(stones, player, -1), paid - {player}
    koans = {**now.koans, koan.id: replace(koan, paid=frozenset(paid))}
    opened = now.opened or {each.stone for each in koans.values()} == set(Stone)
    return _with(game, koans=koans, stones=stones, opened=opened)


def _set_aside(game: Game) -> Game:
    """Whatever has been built so far is not the next student's koan."""
    return _with(game, leftovers=frozenset(game.round.drafts))


def _in_round(game: Game, round_id: str, change: Callable[[Round], Round]) -> Game:
    *earlier, now = (change(each) if each.id == round_id else each for each in (*game.earlier, game.round))
    return replace(game, round=now, earlier=tuple(earlier))


def _speak(game: Game, player: str | None) -> Game:
    return _with(game, spoken=_add(game.round.spoken, player, 1))


@apply.register
def _table_set(event: events.TableSet, game: Game) -> Game:
    return replace(game, settings=event.settings)


@apply.register
def _photos_erased(event: events.PhotosErased, game: Game) -> Game:
    def erased(each: Round) -> Round:
        drafts = {key: replace(draft, photo=None) for key, draft in each.drafts.items()}
        koans = {key: replace(koan, sighting=replace(koan.sighting, photo=None)) for key, koan in each.koans.items()}
        brought = {key: replace(own, sighting=replace(own.sighting, photo=None)) for key, own in each.brought.items()}
        return replace(each, overview=None, drafts=drafts, koans=koans, brought=brought)

    return replace(game, round=erased(game.round), earlier=tuple(map(erased, game.earlier)))


@apply.register
def _lesson_joined(event: events.LessonJoined, game: Game) -> Game:
    return replace(game, lesson=event.lesson)


@apply.register
def _play_paused(event: events.PlayPaused, game: Game) -> Game:
    return replace(game, paused=True)


@apply.register
def _play_resumed(event: events.PlayResumed, game: Game) -> Game:
    return replace(game, paused=False)


@apply.register
def _round_planned(event: events.RoundPlanned, game: Game) -> Game:
    return _in_round(game, event.round, lambda each: replace(each, planned=event.rule, withheld=True))


@apply.register
def _rule_released(event: events.RuleReleased, game: Game) -> Game:
    return _in_round(game, event.round, lambda each: replace(each, withheld=False))


@apply.register
def _player_joined(event: events.PlayerJoined, game: Game) -> Game:
    now, player = game.round, event.player
    if event.by_name:
        call = now.call and replace(now.call, hidden=now.call.hidden | {player})
        game = _with(game, call=call, inherited=now.inherited | _guesses_by(game, player))
        game = replace(game, takings=_add(game.takings, player, 1))
    return game if player in game.seats else replace(game, seats=(*game.seats, player))


def _guesses_by(game: Game, player: str) -> set[str]:
    return {guess.id for guess in game.round.guesses.values() if guess.player == player}


@apply.register
def _seat_moved(event: events.SeatMoved, game: Game) -> Game:
    return _with(game, inherited=game.round.inherited - _guesses_by(game, event.player)) if event.vouched else game


@apply.register
def _player_left(event: events.PlayerLeft, game: Game) -> Game:
    now, player = game.round, event.player
    if game.builder == player and not now.call:
        game = _set_aside(game)
    if now.turn == player:
        following = game.after(player)
        game = _with(game, turn=None if following == player else following, built=False)
    for guess in now.open_guesses:
        if guess.player == player and guess.outcome is Outcome.OPEN:
            game = apply(events.GuessAnswered(guess.id, Outcome.WITHDRAWN), game)
    game = _with(apply(events.HandLowered(player), game), floor=None if now.floor == player else now.floor)
    game = apply(events.SeatFreed(player), game)
    return replace(game, seats=tuple(each for each in game.seats if each != player))


@apply.register
def _seat_freed(event: events.SeatFreed, game: Game) -> Game:
    call = game.round.call
    if not call or call.closed or event.vote_kept:
        return game
    return _with(game, call=replace(call, votes={key: vote for key, vote in call.votes.items() if key != event.player}))


@apply.register
def _seats_away(event: events.SeatsAway, game: Game) -> Game:
    return _with(game, away=frozenset(event.players), awaited=frozenset(event.awaited))


@apply.register
def _seats_ordered(event: events.SeatsOrdered, game: Game) -> Game:
    return replace(game, seats=event.seats)


@apply.register
def _stones_set(event: events.StonesSet, game: Game) -> Game:
    return _with(game, stones={**game.round.stones, event.player: event.stones})


@apply.register
def _turn_given(event: events.TurnGiven, game: Game) -> Game:
    return _with(game if event.player == game.builder else _set_aside(game), turn=event.player, built=False)


@apply.register
def _hand_raised(event: events.HandRaised, game: Game) -> Game:
    if event.player in game.round.hands or event.player not in game.students or not game.round.hands_required:
        return game
    return _with(game, hands=(*game.round.hands, event.player))


@apply.register
def _hand_lowered(event: events.HandLowered, game: Game) -> Game:
    return _with(game, hands=tuple(player for player in game.round.hands if player != event.player))


@apply.register
def _floor_given(event: events.FloorGiven, game: Game) -> Game:
    if game.round.floor not in (None, event.player) and not game.round.call:
        game = _set_aside(game)
    return _speak(_with(apply(events.HandLowered(event.player), game), floor=event.player), event.player)


@apply.register
def _round_started(event: events.RoundStarted, game: Game) -> Game:
    last = game.round
    started = Round(event.round, last.number + 1, event.round, event.mode, event.master, turn=event.first)
    earlier = (*game.earlier, last) if last.number else ()
    started = replace(started, opened=event.mode is Mode.AID, by_app=event.by_app, level=event.level)
    return replace(game, round=started, earlier=earlier)


@apply.register
def _master_moved(event: events.MasterMoved, game: Game) -> Game:
    if event.round != game.round.id:
        return game
    if event.by_host and not game.round.over:
        # Whatever was worked out from the rule goes with it.
        koans = {key: replace(koan, override=False) for key, koan in game.round.koans.items()}
        drafts = {key: draft for key, draft in game.round.drafts.items() if draft.origin is not Origin.PLAN}
        guesses = {key: replace(guess, override=False) for key, guess in game.round.guesses.items()}
        sealed = frozenset(guesses.keys() - {guess.id for guess in game.round.open_guesses})
        game = _with(game, rule=None, koans=koans, drafts=drafts, guesses=guesses, sealed=sealed)
    return _with(game, tenure=event.tenure)


@apply.register
def _rule_set(event: events.RuleSet, game: Game) -> Game:
    koans = {key: replace(koan, checked=False) for key, koan in game.round.koans.items()}
    return _with(game, rule=event.rule, koans=koans)


@apply.register
def _mode_set(event: events.ModeSet, game: Game) -> Game:
    return _with(game, mode=event.mode, hands_required=event.hands_required, hands=(), floor=None)


@apply.register
def _intervention_offered(event: events.InterventionOffered, game: Game) -> Game:
    return _with(game, intervention=True)


@apply.register
def _intervention_settled(event: events.InterventionSettled, game: Game) -> Game:
    game = _with(game, intervention=False)
    if event.choice is Choice.RESIGN:
        return _end(game, game.round.winner)
    return _with(game, mode=Mode.FREE) if event.choice is Choice.FREE else game


def _end(game: Game, winner: str | None) -> Game:
    guesses = dict(game.round.guesses)
    for guess in game.round.open_guesses:
        unanswered = Outcome.UNDECIDED if guess.reopened else Outcome.WITHDRAWN
        outcome = unanswered if guess.outcome is Outcome.OPEN else Outcome.COUNTERED
        guesses[guess.id] = replace(guess, outcome=outcome)
    return _with(game, over=True, winner=winner, guesses=guesses, call=None, hands=(), intervention=False)


@apply.register
def _gave_up(event: events.GaveUp, game: Game) -> Game:
    others = game.round.giving_up - {event.player}
    return _with(game, giving_up=others if event.taken_back else others | {event.player})


@apply.register
def _koans_brought(event: events.KoansBrought, game: Game) -> Game:
    replaced = {each.id for each in game.round.bench(event.player)}
    kept = {key: each for key, each in game.round.brought.items() if key not in replaced}
    return _with(game, brought=kept | {koan.id: Brought(koan, event.player) for koan in event.koans})


@apply.register
def _ruling_asked(event: events.RulingAsked, game: Game) -> Game:
    now = game.round
    if event.koan not in now.brought or now.over:
        return game
    brought = {**now.brought, event.koan: replace(now.brought[event.koan], number=event.number)}
    return _with(game, brought=brought, numbered=max(now.numbered, event.number))


@apply.register
def _koan_taken_back(event: events.KoanTakenBack, game: Game) -> Game:
    return _with(game, brought={key: each for key, each in game.round.brought.items() if key != event.koan})


@apply.register
def _drafts_changed(event: events.DraftsChanged, game: Game) -> Game:
    kept = {key: draft for key, draft in game.round.drafts.items() if key not in event.removed}
    drafts = {draft.id: draft for draft in event.added} | kept
    leftovers = game.round.leftovers | set(event.left_over)
    return _with(game, drafts=drafts, leftovers=leftovers, overview=event.overview or game.round.overview)


@apply.register
def _koan_revised(event: events.KoanRevised, game: Game) -> Game:
    now, before = game.round, game.round.find(event.koan)
    if not before:
        return game
    sighting = before.revised(event.facts, event.confirmed)
    if own := now.brought.get(event.koan):
        return _with(game, brought={**now.brought, event.koan: replace(own, sighting=sighting)})
    if event.koan in now.drafts:
        return _with(game, drafts={**now.drafts, event.koan: sighting})
    return _log(game, replace(now.koans[event.koan], sighting=sighting, checked=False))


@apply.register
def _called(event: events.Called, game: Game) -> Game:
    """What the master drew before the call may be a private trial, and another's cancelled koan is still theirs."""
    unrelated = frozenset(
        draft.id
        for draft in game.round.newcomers
        if draft.origin is Origin.EDITOR or game.round.claimed.get(draft.id, event.player) != event.player
    )
    in_turns = game.round.mode is Mode.TURNS
    game = _with(
        game, call=Call(event.call, event.kind, event.player, event.koan, unrelated=unrelated, scored=in_turns)
    )
    if in_turns and event.player:
        return _with(game, turn=event.player, built=False)
    return game


@apply.register
def _call_aimed(event: events.CallAimed, game: Game) -> Game:
    call = game.round.call
    if not call or call.id != event.call:
        return game
    return _with(game, call=replace(call, koan=event.koan, votes={} if event.moved and not call.closed else call.votes))


@apply.register
def _votes_closed(event: events.VotesClosed, game: Game) -> Game:
    call = game.round.call
    if not call or call.id != event.call:
        return game
    return _with(game, call=replace(call, closed=True, hands=(event.white, event.black)))


@apply.register
def _call_cancelled(event: events.CallCancelled, game: Game) -> Game:
    now = game.round
    caller = now.call.player if now.call else None
    return _with(game, call=None, claimed={draft.id: now.claimed.get(draft.id, caller) for draft in now.newcomers})


@apply.register
def _voted(event: events.Voted, game: Game) -> Game:
    call = game.round.call
    if not call or call.id != event.call or call.closed or event.player not in game.students:
        return game
    votes = {**call.votes, event.player: event.stone}
    return _with(game, call=replace(call, votes=votes, hidden=call.hidden - {event.player}))


@apply.register
def _koan_marked(event: events.KoanMarked, game: Game) -> Game:
    """A koan from the queue, and a counterexample of the app's, leave a waiting call as it is."""
    now = game.round
    sighting, queued = now.unmarked(event.koan), now.in_queue(event.koan)
    if not sighting:
        return game
    quiz = Quiz(event.scored or now.mode is Mode.TURNS, now.call.votes if now.call else {}) if event.quiz else None
    number = (queued and queued.number) or now.numbered + 1
    game = _log(game, MarkedKoan(sighting, number, event.stone, event.purpose, event.builder, quiz, event.override))
    drafts = {key: draft for key, draft in now.drafts.items() if key != event.koan}
    brought = {key: each for key, each in now.brought.items() if key != event.koan}
    game = _with(game, drafts=drafts, brought=brought, numbered=max(now.numbered, number))
    game = _with(game, guessed_last=now.guessed_last - {event.builder})
    if queued or (now.call and event.purpose is Purpose.COUNTEREXAMPLE):
        return game if now.hands_required else _speak(game, event.builder)
    if event.purpose is not Purpose.OPENING:
        drafts = {key: draft for key, draft in drafts.items() if draft.origin is not Origin.PLAN}
    game = _set_aside(_with(game, drafts=drafts, call=None))
    if event.purpose is Purpose.TURN and now.mode is Mode.TURNS and event.builder in game.students:
        return _with(game, turn=event.builder, built=True)
    return game if now.hands_required else _speak(game, event.builder)


@apply.register
def _votes_entered(event: events.VotesEntered, game: Game) -> Game:
    koan = game.round.koans[event.koan]
    assert koan.quiz
    quiz = replace(koan.quiz, by_hand=event.votes, unnamed_white=event.white, unnamed_black=event.black, entered=True)
    return _log(game, replace(koan, quiz=quiz))


@apply.register
def _mark_corrected(event: events.MarkCorrected, game: Game) -> Game:
    koan = game.round.koans[event.koan]
    return _log(game, replace(koan, stone=event.stone, override=event.override, checked=True, corrected=True))


@apply.register
def _koan_broken_down(event: events.KoanBrokenDown, game: Game) -> Game:
    koan = game.round.koans.get(event.koan)
    return _log(game, replace(koan, on_table=False)) if koan else game


@apply.register
def _koan_put_back(event: events.KoanPutBack, game: Game) -> Game:
    koan = game.round.koans.get(event.koan)
    return _log(game, replace(koan, on_table=True)) if koan else game


@apply.register
def _alert_dismissed(event: events.AlertDismissed, game: Game) -> Game:
    return _with(game, dismissed=game.round.dismissed | {event.alert})


@apply.register
def _guess_made(event: events.GuessMade, game: Game) -> Game:
    guess = Guess(event.guess, event.player, event.statement, override=event.override)
    game = _with(
        game, guesses={**game.round.guesses, guess.id: guess}, guessed_last=game.round.guessed_last | {event.player}
    )
    return game if game.round.hands_required else _speak(game, event.player)


@apply.register
def _guess_answered(event: events.GuessAnswered, game: Game) -> Game:
    if event.reopened:
        return _reopened(event, game)
    now, guess = game.round, game.round.guesses[event.guess]
    answered = replace(guess, outcome=event.outcome, koan=event.koan, override=guess.override or event.override)
    if event.outcome in (Outcome.OWED, Outcome.RIGHT) and now.mode is Mode.TURNS:
        answered = replace(answered, spent=bool(now.stones.get(guess.player or "")))
        game = _with(game, stones=_add(now.stones, guess.player, -1))
    game = _with(game, guesses={**now.guesses, guess.id: answered})
    if event.outcome is not Outcome.RIGHT:
        return game
    game = _with(game, solvers=(*now.solvers, *filter(None, [guess.player])))
    return _with(game, winner=now.winner or guess.player) if now.mode is Mode.ASYNC else _end(game, guess.player)


def _reopened(event: events.GuessAnswered, game: Game) -> Game:
    """A camera's correction is not undone, so the answer that it takes back may have gone already."""
    now, guess = game.round, game.round.guesses.get(event.guess)
    if not guess or guess.outcome not in (Outcome.REFUNDED, Outcome.COUNTERED):
        return game
    again = replace(guess, outcome=event.outcome, koan=None, spent=False, reopened=True)
    stones = _add(now.stones, guess.player, 1) if guess.spent else now.stones
    return _with(game, guesses={**now.guesses, guess.id: again}, stones=stones)
