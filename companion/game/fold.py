"""How each event changes the game.

Folding never fails and never consults the rule, so that a later release reads an old log as it was played. Votes,
hands and departures are not undone, so each must bear the loss of an earlier step that was.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from companion.game import events
from companion.game.sighting import Sighting
from companion.game.state import Call, Game, Round
from companion.game.state.guesses import Guess
from companion.game.state.koans import MarkedKoan, Mondo, Submission
from companion.game.state.players import Floor, Master, Turns, add_count
from companion.game.words import Choice, Mode, Origin, Outcome, Purpose
from koan.words import Stone


def apply(event: events.Event, game: Game) -> Game:
    """The game after an event. One that has no case below, or that no longer fits the game, changes nothing."""
    match event:
        case events.TableSet(settings):
            return replace(game, settings=settings)
        case events.LessonJoined(lesson):
            return replace(game, lesson=lesson)
        case events.PlayPaused() | events.PlayResumed():
            return replace(game, paused=isinstance(event, events.PlayPaused))
        case events.SeatsOrdered(seats):
            return replace(game, seats=seats)
        case events.PlayerJoined():
            return _player_joined(event, game)
        case events.PlayerLeft(player):
            return _player_left(player, game)
        case events.RoundStarted():
            return replace(game, round=_new_round(event, game.round.number + 1), earlier=tuple(game.rounds))
        case events.RoundPlanned(round_id, rule):
            return _in_rounds(game, lambda each: replace(_withholding(each, True), planned=rule), round_id)
        case events.RuleReleased(round_id):
            return _in_rounds(game, lambda each: _withholding(each, False), round_id)
        case events.PhotosErased():
            return _in_rounds(game, _without_photos)
    changed = _of_koans(event, game) or _of_calls(event, game) or _of_play(event, game) or _of_students(event, game)
    return replace(game, round=changed) if changed else game


def apply_all(made: Iterable[events.Event], game: Game) -> Game:
    for event in made:
        game = apply(event, game)
    return game


def apply_undone(event: events.Event, game: Game) -> Game:
    """The game after an event that was undone: the same, except that a revealed Mondo takes no more votes."""
    if not (isinstance(event, events.KoanMarked) and event.quiz):
        return game
    round = game.round
    marked = replace(round.marked, voted_on=round.marked.voted_on | {event.koan})
    return replace(game, round=replace(round, call=round.call and replace(round.call, closed=True), marked=marked))


def _of_koans(event: events.Event, game: Game) -> Round | None:
    round = game.round
    unmarked = round.unmarked
    match event:
        case events.DraftsChanged():
            return _drafts_changed(event, game)
        case events.KoansBrought(player, koans):
            unmarked = unmarked.without(*(each.id for each in round.uncalled(player)))
            return replace(round, unmarked=unmarked.with_submissions(*(Submission(koan, player) for koan in koans)))
        case events.RulingAsked(koan, number) if koan in unmarked.submissions and not round.over:
            unmarked = unmarked.with_submissions(replace(unmarked.submissions[koan], number=number))
            return replace(round, unmarked=unmarked, marked=round.marked.numbered_to(number))
        case events.KoanTakenBack(koan) if koan in unmarked.submissions:
            return replace(round, unmarked=unmarked.without(koan))
        case events.KoanRevised(koan, facts, confirmed) if before := round.find(koan):
            return _koan_revised(before.revised(facts, confirmed), round)
        case events.KoanMarked(koan) if sighting := unmarked.find(koan):
            return _koan_marked(event, sighting, game)
        case events.VotesEntered(koan, votes, white, black):
            mondo = round.koans[koan].mondo
            assert mondo
            mondo = replace(mondo, by_hand=votes, unnamed={Stone.WHITE: white, Stone.BLACK: black}, entered=True)
            return _logged(round, replace(round.koans[koan], mondo=mondo))
        case events.MarkCorrected(koan, stone, override=override):
            corrected = replace(round.koans[koan], stone=stone, override=override, checked=True, corrected=True)
            return _logged(round, corrected)
        case events.KoanBrokenDown(koan) | events.KoanPutBack(koan) if koan in round.koans:
            return _logged(round, replace(round.koans[koan], on_table=isinstance(event, events.KoanPutBack)))
        case events.KoanSought(koan, drafts) if koan in round.koans:
            return _logged(round, replace(round.koans[koan], may_be=drafts))
        case events.KoanFound(koan, draft) if koan in round.koans and draft in round.drafts:
            found = _found(round.koans[koan], round.drafts[draft])
            return replace(_logged(round, found), unmarked=unmarked.without(draft))
        case events.KoanSlid(koan, facts) if koan in round.koans:
            return _logged(round, replace(round.koans[koan], last_seen=facts))
        case events.AlertDismissed(alert):
            dismissed = round.marked.dismissed_alerts | {alert}
            return replace(round, marked=replace(round.marked, dismissed_alerts=dismissed))
    return None


def _of_calls(event: events.Event, game: Game) -> Round | None:
    round = game.round
    call = round.call
    match event:
        case events.Called(call_id, kind, player, koan):
            in_turns = round.mode is Mode.TURNS
            turns = round.turns.given_to(player) if in_turns and player else round.turns
            return replace(round, call=Call(call_id, kind, player, koan, scored=in_turns), turns=turns)
        case events.CallAimed(call_id, koan, moved) if call and call.id == call_id:
            call = replace(call, votes={}, rebuilt=frozenset()) if moved and not call.closed else call
            return replace(round, call=replace(call, koan=koan))
        case events.VotesClosed(call_id, white, black) if call and call.id == call_id:
            return replace(round, call=replace(call, closed=True, hands=(white, black)))
        case events.Voted(call_id, player, stone) if call and call.id == call_id and not call.closed:
            voted = replace(call, votes={**call.votes, player: stone}, hidden=call.hidden - {player})
            return replace(round, call=voted) if player in game.students else None
        case events.SeatFreed(player, vote_kept=False) if call and not call.closed:
            votes = {voter: stone for voter, stone in call.votes.items() if voter != player}
            return replace(round, call=replace(call, votes=votes))
        case events.CallCancelled():
            caller = call.player if call else None
            recent = {key: whose or caller for key, whose in round.unmarked.recent.items()}
            return replace(round, call=None, unmarked=replace(round.unmarked, recent=recent))
    return None


def _of_play(event: events.Event, game: Game) -> Round | None:
    round = game.round
    match event:
        case events.RuleSet(rule):
            unchecked = (replace(koan, checked=False) for koan in round.koans.values())
            return replace(round, rule=rule, marked=round.marked.with_koans(*unchecked))
        case events.MasterMoved(round_id, tenure, by_host) if round_id == round.id:
            round = _without_rule(round) if by_host and not round.over else round
            return replace(round, master=replace(round.master, tenure=tenure))
        case events.ModeSet(mode, hands_required):
            return replace(round, mode=mode, floor=Floor(hands_required, times_spoken=round.floor.times_spoken))
        case events.InterventionOffered():
            return replace(round, intervention=True)
        case events.InterventionSettled(Choice.RESIGN):
            return _ended(round, round.winner)
        case events.InterventionSettled(choice):
            return replace(round, intervention=False, mode=Mode.FREE if choice is Choice.FREE else round.mode)
        case events.GuessMade(guess, player, statement, override):
            round = _with_guess(round, Guess(guess, player, statement, override=override))
            turns = replace(round.turns, guessed_last=round.turns.guessed_last | {player})
            return replace(round, turns=turns, floor=round.floor.after_move_by(player))
        case events.GuessAnswered():
            return _guess_reopened(event, round) if event.reopened else _guess_answered(event, round)
    return None


def _of_students(event: events.Event, game: Game) -> Round | None:
    round = game.round
    floor = round.floor
    match event:
        case events.StonesSet(player, stones):
            return replace(round, turns=replace(round.turns, stones={**round.turns.stones, player: stones}))
        case events.TurnGiven(player):
            return replace(round, turns=round.turns.given_to(player))
        case events.HandRaised(player) if (
            floor.hands_required and player in game.students and player not in floor.hands
        ):
            return replace(round, floor=replace(floor, hands=(*floor.hands, player)))
        case events.HandLowered(player):
            return replace(round, floor=floor.without_hand(player))
        case events.FloorGiven(player):
            return replace(round, floor=floor.given_to(player))
        case events.SeatMoved(player, vouched=True):
            inherited = round.secrecy.inherited - round.guesses_by(player)
            return replace(round, secrecy=replace(round.secrecy, inherited=inherited))
        case events.SeatsAway(away, awaited):
            attendance = replace(round.attendance, away=frozenset(away), awaited=frozenset(awaited))
            return replace(round, attendance=attendance)
        case events.GaveUp(player, taken_back):
            others = round.attendance.giving_up - {player}
            giving_up = others if taken_back else others | {player}
            return replace(round, attendance=replace(round.attendance, giving_up=giving_up))
    return None


def _in_rounds(game: Game, change: Callable[[Round], Round], only: str | None = None) -> Game:
    *earlier, round = (change(each) if only in (None, each.id) else each for each in (*game.earlier, game.round))
    return replace(game, round=round, earlier=tuple(earlier))


def _new_round(event: events.RoundStarted, number: int) -> Round:
    master = Master(event.master, event.round, event.by_app, event.level)
    return Round(
        event.round, number, event.mode, opened=event.mode is Mode.AID, master=master, turns=Turns(event.first)
    )


def _withholding(round: Round, withheld: bool) -> Round:
    return replace(round, secrecy=replace(round.secrecy, withheld=withheld))


def _with_guess(round: Round, guess: Guess) -> Round:
    return replace(round, guesses={**round.guesses, guess.id: guess})


def _without_photos(round: Round) -> Round:
    drafts = {key: replace(draft, photo=None) for key, draft in round.drafts.items()}
    own = (replace(each, sighting=replace(each.sighting, photo=None)) for each in round.unmarked.submissions.values())
    koans = (replace(each, sighting=replace(each.sighting, photo=None)) for each in round.koans.values())
    unmarked = replace(round.unmarked, overview=None, drafts=drafts).with_submissions(*own)
    return replace(round, unmarked=unmarked, marked=round.marked.with_koans(*koans))


def _without_rule(round: Round) -> Round:
    """The round without its rule, and without whatever was worked out from that."""
    marked = round.marked.with_koans(*(replace(koan, override=False) for koan in round.koans.values()))
    guesses = {key: replace(guess, override=False) for key, guess in round.guesses.items()}
    secrecy = replace(round.secrecy, sealed=frozenset(guesses.keys() - {guess.id for guess in round.open_guesses}))
    unmarked = round.unmarked.without_plans()
    return replace(round, rule=None, marked=marked, unmarked=unmarked, guesses=guesses, secrecy=secrecy)


def _ended(round: Round, winner: str | None) -> Round:
    for guess in round.open_guesses:
        unanswered = Outcome.UNDECIDED if guess.reopened else Outcome.WITHDRAWN
        outcome = unanswered if guess.outcome is Outcome.OPEN else Outcome.COUNTERED
        round = _with_guess(round, replace(guess, outcome=outcome))
    return replace(round, over=True, winner=winner, call=None, floor=replace(round.floor, hands=()), intervention=False)


def _player_joined(event: events.PlayerJoined, game: Game) -> Game:
    round = game.round
    if event.by_name:
        call = round.call and replace(round.call, hidden=round.call.hidden | {event.player})
        secrecy = replace(round.secrecy, inherited=round.secrecy.inherited | round.guesses_by(event.player))
        times_taken = add_count(game.times_taken, event.player, 1)
        game = replace(game, round=replace(round, call=call, secrecy=secrecy), times_taken=times_taken)
    return game if event.player in game.seats else replace(game, seats=(*game.seats, event.player))


def _player_left(player: str, game: Game) -> Game:
    round = game.round
    if round.turns.player == player:
        following = game.next_student(player)
        round = replace(round, turns=round.turns.given_to(None if following == player else following))
    for guess in round.open_guesses:
        if guess.player == player and guess.outcome is Outcome.OPEN:
            round = _guess_answered(events.GuessAnswered(guess.id, Outcome.WITHDRAWN), round)
    floor = round.floor.without_hand(player)
    round = replace(round, floor=replace(floor, speaker=None) if floor.speaker == player else floor)
    seats = tuple(each for each in game.seats if each != player)
    return apply(events.SeatFreed(player), replace(game, round=round, seats=seats))


def _drafts_changed(event: events.DraftsChanged, game: Game) -> Round:
    round = game.round
    if round.call and event.rebuilt:
        round = replace(round, call=replace(round.call, rebuilt=round.call.rebuilt | {*event.rebuilt}))
    kept = {key: draft for key, draft in round.drafts.items() if key not in event.removed}
    drafts = {draft.id: draft for draft in event.added} | kept
    recent = {key: game.builder for key in drafts if key not in round.drafts} | dict(round.unmarked.recent)
    recent = {key: whose for key, whose in recent.items() if key in drafts and key not in event.left_over}
    discarded = {key: draft for key, draft in round.unmarked.discarded.items() if key not in event.removed}
    discarded |= {key: draft for key, draft in round.drafts.items() if event.discarded and key in event.removed}
    overview = event.overview or round.unmarked.overview
    unmarked = replace(round.unmarked, drafts=drafts, recent=recent, overview=overview, discarded=discarded)
    # A draft has a new photo only when its pieces have changed, and then nobody has been shown its stone.
    rebuilt = {each.id for each in event.added if each.photo != round.drafts.get(each.id, each).photo}
    return replace(round, unmarked=unmarked, marked=replace(round.marked, voted_on=round.marked.voted_on - rebuilt))


def _found(koan: MarkedKoan, draft: Sighting) -> MarkedKoan:
    if not koan.sighting.facts:
        koan = replace(koan, sighting=replace(draft, id=koan.id), checked=False)
    return replace(koan, may_be=None, found_as=draft.id, last_seen=draft.as_read or draft.facts)


def _logged(round: Round, koan: MarkedKoan) -> Round:
    """Files a koan, and settles its Mondo: stones go to new winners, and from former ones who still have them."""
    turns = round.turns
    if koan.mondo and koan.mondo.scored:
        won_before = round.koans[koan.id].winners if koan.id in round.koans else set()
        repaying = {player for player in won_before - koan.winners if turns.stones.get(player)}
        for player in (koan.winners - koan.paid) | repaying:
            turns = turns.paying(player, -1 if player in repaying else 1)
        koan = replace(koan, paid=(koan.paid | koan.winners) - repaying)
    marked = round.marked.with_koans(koan).numbered_to(koan.number)
    opened = round.opened or {each.stone for each in marked.koans.values()} == set(Stone)
    return replace(round, marked=marked, turns=turns, opened=opened)


def _koan_revised(sighting: Sighting, round: Round) -> Round:
    if own := round.unmarked.submissions.get(sighting.id):
        return replace(round, unmarked=round.unmarked.with_submissions(replace(own, sighting=sighting)))
    if sighting.id in round.drafts:
        return replace(round, unmarked=replace(round.unmarked, drafts={**round.drafts, sighting.id: sighting}))
    return _logged(round, replace(round.koans[sighting.id], sighting=sighting, checked=False))


def _koan_marked(event: events.KoanMarked, sighting: Sighting, game: Game) -> Round:
    round = game.round
    queued = round.unmarked.in_queue(event.koan)
    votes = round.call.votes if round.call else {}
    mondo = Mondo(event.scored or round.mode is Mode.TURNS, votes) if event.quiz else None
    number = (queued and queued.number) or round.marked.last_number + 1
    koan = MarkedKoan(sighting, number, event.stone, event.purpose, event.builder, mondo, event.override)
    round = _logged(round, koan)
    turns = replace(round.turns, guessed_last=round.turns.guessed_last - {event.builder})
    round = replace(round, unmarked=round.unmarked.without(event.koan), turns=turns)
    # A koan from the queue, and a counterexample of the app's, leave a waiting call as it is.
    if not queued and not (round.call and event.purpose is Purpose.COUNTEREXAMPLE):
        is_planned = event.purpose is Purpose.EXTRA and sighting.origin is Origin.PLAN
        unmarked = round.unmarked if is_planned or event.purpose is Purpose.OPENING else round.unmarked.without_plans()
        round = replace(round, unmarked=replace(unmarked, recent={}), call=None)
        if event.purpose is Purpose.TURN and round.mode is Mode.TURNS and event.builder in game.students:
            return replace(round, turns=turns.given_to(event.builder, built=True))
    return replace(round, floor=round.floor.after_move_by(event.builder))


def _guess_answered(event: events.GuessAnswered, round: Round) -> Round:
    guess = round.guesses[event.guess]
    guess = replace(guess, outcome=event.outcome, koan=event.koan, override=guess.override or event.override)
    if event.outcome in (Outcome.OWED, Outcome.RIGHT) and round.mode is Mode.TURNS:
        guess = replace(guess, spent=bool(round.turns.stones.get(guess.player or "")))
        round = replace(round, turns=round.turns.paying(guess.player, -1))
    round = _with_guess(round, guess)
    if event.outcome is Outcome.OWED and not round.call:
        # The counterexample is still to be built, so it is none of the drafts so far.
        round = replace(round, unmarked=replace(round.unmarked, recent={}))
    if event.outcome is not Outcome.RIGHT:
        return round
    round = replace(round, solvers=(*round.solvers, *filter(None, [guess.player])))
    if round.mode is Mode.ASYNC:
        return replace(round, winner=round.winner or guess.player)
    return _ended(round, guess.player)


def _guess_reopened(event: events.GuessAnswered, round: Round) -> Round:
    # A camera's correction is not undone, so the answer that it takes back may have gone already.
    guess = round.guesses.get(event.guess)
    if not guess or guess.outcome not in (Outcome.REFUNDED, Outcome.COUNTERED):
        return round
    round = _with_guess(round, replace(guess, outcome=event.outcome, koan=None, spent=False, reopened=True))
    return replace(round, turns=round.turns.paying(guess.player, 1)) if guess.spent else round
