"""How each event changes the game.

Folding never fails and never consults the rule, so that a later release reads an old log as it was played. Votes,
hands and departures are not undone, so each must bear the loss of an earlier step that was.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import singledispatch
from typing import Any

from companion.game import events
from companion.game.state import Call, Game, Guess, MarkedKoan, Quiz, Round
from companion.game.words import Choice, Mode, Origin, Outcome, Purpose
from koan.words import Stone


@singledispatch
def apply(event: events.Event, game: Game) -> Game:
    """The game after an event. Those not registered below are only announced."""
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
    stones, paid = now.stones, now.koans[koan.id].winners if koan.id in now.koans else set()
    if koan.quiz and koan.quiz.scored:
        for player in koan.winners ^ paid:
            stones = _add(stones, player, -1 if player in paid else 1)
    koans = {**now.koans, koan.id: koan}
    opened = now.opened or {each.stone for each in koans.values()} == set(Stone)
    return _with(game, koans=koans, stones=stones, opened=opened)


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
        return replace(each, overview=None, drafts=drafts, koans=koans)

    return replace(game, round=erased(game.round), earlier=tuple(map(erased, game.earlier)))


@apply.register
def _player_joined(event: events.PlayerJoined, game: Game) -> Game:
    return game if event.player in game.seats else replace(game, seats=(*game.seats, event.player))


@apply.register
def _player_left(event: events.PlayerLeft, game: Game) -> Game:
    now, player = game.round, event.player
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
    """A secret vote goes with its phone, or whoever took the seat next would see it."""
    call = game.round.call
    if not call or call.closed:
        return game
    return _with(game, call=replace(call, votes={key: vote for key, vote in call.votes.items() if key != event.player}))


@apply.register
def _seats_ordered(event: events.SeatsOrdered, game: Game) -> Game:
    return replace(game, seats=event.seats)


@apply.register
def _stones_set(event: events.StonesSet, game: Game) -> Game:
    return _with(game, stones={**game.round.stones, event.player: event.stones})


@apply.register
def _turn_given(event: events.TurnGiven, game: Game) -> Game:
    return _with(game, turn=event.player, built=False)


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
    return _speak(_with(apply(events.HandLowered(event.player), game), floor=event.player), event.player)


@apply.register
def _round_started(event: events.RoundStarted, game: Game) -> Game:
    last = game.round
    started = Round(event.round, last.number + 1, event.round, event.mode, event.master, turn=event.first)
    earlier = (*game.earlier, last) if last.number else ()
    return replace(game, round=replace(started, opened=event.mode is Mode.AID), earlier=earlier)


@apply.register
def _master_moved(event: events.MasterMoved, game: Game) -> Game:
    if event.round != game.round.id:
        return game
    if event.by_host and not game.round.over:
        # Whatever was worked out from the rule goes with it.
        koans = {key: replace(koan, override=False) for key, koan in game.round.koans.items()}
        drafts = {key: draft for key, draft in game.round.drafts.items() if draft.origin is not Origin.PLAN}
        guesses = {key: replace(guess, override=False) for key, guess in game.round.guesses.items()}
        game = _with(game, rule=None, koans=koans, drafts=drafts, guesses=guesses)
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
        return _end(game, None)
    return _with(game, mode=Mode.FREE) if event.choice is Choice.FREE else game


def _end(game: Game, winner: str | None) -> Game:
    guesses = dict(game.round.guesses)
    for guess in game.round.open_guesses:
        outcome = Outcome.WITHDRAWN if guess.outcome is Outcome.OPEN else Outcome.COUNTERED
        guesses[guess.id] = replace(guess, outcome=outcome)
    return _with(game, over=True, winner=winner, guesses=guesses, call=None, hands=(), intervention=False)


@apply.register
def _drafts_changed(event: events.DraftsChanged, game: Game) -> Game:
    kept = {key: draft for key, draft in game.round.drafts.items() if key not in event.removed}
    drafts = {draft.id: draft for draft in event.added} | kept
    return _with(game, drafts=drafts, overview=event.overview or game.round.overview)


@apply.register
def _koan_revised(event: events.KoanRevised, game: Game) -> Game:
    now, before = game.round, game.round.sighting(event.koan)
    sighting = replace(before, facts=event.facts, trusted=before.trusted or event.confirmed)
    if event.koan in now.drafts:
        return _with(game, drafts={**now.drafts, event.koan: sighting})
    return _log(game, replace(now.koans[event.koan], sighting=sighting, checked=False))


@apply.register
def _called(event: events.Called, game: Game) -> Game:
    game = _with(game, call=Call(event.call, event.kind, event.player, event.koan))
    if game.round.mode is Mode.TURNS and event.player:
        return _with(game, turn=event.player, built=False)
    return game


@apply.register
def _call_cancelled(event: events.CallCancelled, game: Game) -> Game:
    return _with(game, call=None)


@apply.register
def _voted(event: events.Voted, game: Game) -> Game:
    call = game.round.call
    if not call or call.id != event.call or call.closed or event.player not in game.students:
        return game
    return _with(game, call=replace(call, votes={**call.votes, event.player: event.stone}))


@apply.register
def _koan_marked(event: events.KoanMarked, game: Game) -> Game:
    now = game.round
    drafts = dict(now.drafts)
    sighting = drafts.pop(event.koan)
    if event.purpose is not Purpose.OPENING:
        drafts = {key: draft for key, draft in drafts.items() if draft.origin is not Origin.PLAN}
    quiz = Quiz(now.mode is Mode.TURNS, now.call.votes if now.call else {}) if event.quiz else None
    number = len(now.koans) + 1
    game = _log(game, MarkedKoan(sighting, number, event.stone, event.purpose, event.builder, quiz, event.override))
    game = _with(game, drafts=drafts, leftovers=frozenset(drafts), call=None)
    if event.purpose is Purpose.TURN and now.mode is Mode.TURNS and event.builder in game.students:
        return _with(game, turn=event.builder, built=True)
    return game if now.hands_required else _speak(game, event.builder)


@apply.register
def _votes_entered(event: events.VotesEntered, game: Game) -> Game:
    koan = game.round.koans[event.koan]
    assert koan.quiz
    quiz = replace(koan.quiz, by_hand=event.votes, unnamed_white=event.white, unnamed_black=event.black)
    return _log(game, replace(koan, quiz=quiz))


@apply.register
def _mark_corrected(event: events.MarkCorrected, game: Game) -> Game:
    koan = game.round.koans[event.koan]
    return _log(game, replace(koan, stone=event.stone, override=event.override, checked=True, corrected=True))


@apply.register
def _koan_broken_down(event: events.KoanBrokenDown, game: Game) -> Game:
    return _log(game, replace(game.round.koans[event.koan], on_table=False))


@apply.register
def _alert_dismissed(event: events.AlertDismissed, game: Game) -> Game:
    return _with(game, dismissed=game.round.dismissed | {event.alert})


@apply.register
def _guess_made(event: events.GuessMade, game: Game) -> Game:
    guess = Guess(event.guess, event.player, event.statement, override=event.override)
    game = _with(game, guesses={**game.round.guesses, guess.id: guess})
    return game if game.round.hands_required else _speak(game, event.player)


@apply.register
def _guess_answered(event: events.GuessAnswered, game: Game) -> Game:
    now, guess = game.round, game.round.guesses[event.guess]
    answered = replace(guess, outcome=event.outcome, koan=event.koan, override=guess.override or event.override)
    game = _with(game, guesses={**now.guesses, guess.id: answered})
    if event.outcome in (Outcome.OWED, Outcome.RIGHT) and now.mode is Mode.TURNS:
        game = _with(game, stones=_add(now.stones, guess.player, -1))
    return _end(game, guess.player) if event.outcome is Outcome.RIGHT else game
