"""The app as master: its own moves, and those by which students tell it what a person would see for themselves.

`present` are the students who have a device. The app cannot hear the others, so it does not wait for them. But when
all lose their devices together, the round stands still: each keeps their turn and vote until someone passes them over.
"""

from collections.abc import Collection, Sequence, Set

from companion.game import events, referee
from companion.game.advice import Advice
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import marking, seating
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.words import CallKind, Choice, Mode, Origin, Outcome, Purpose, Statement, stone_for
from koan.errors import InputError
from koan.variants import AnyKoan
from koan.words import Stone


def is_in_charge(game: Game) -> bool:
    return game.round.master.is_app and not game.round.over and not game.paused


def needs_opening(game: Game) -> bool:
    return is_in_charge(game) and not game.round.opened and bool(game.round.rule or game.round.master.level)


def next_guess(game: Game) -> Guess | None:
    waiting = game.round.open_guesses if is_in_charge(game) else ()
    return next((guess for guess in waiting if guess.outcome is Outcome.OPEN), None)


def begin(game: Game, rule: Statement, koans: Sequence[AnyKoan]) -> list[Event]:
    """Sets the rule, unless a lesson has, and marks the opening koans."""
    made: list[Event] = [] if game.round.rule else [events.RuleSet(rule)]
    judge = referee.rule_of(rule, game)
    assert judge
    for koan in koans:
        made += _own_koan(Sighting.stated(koan, Origin.PLAN), stone_for(judge.holds(koan)), Purpose.OPENING)
    return made


def next_step(game: Game, present: Collection[str], camera_settled: bool = True) -> list[Event]:
    """The next thing that needs no solver, if there is one."""
    if not game.round.master.is_app or game.round.over:
        return []
    # Seats are mostly freed during a pause, and some are taken again before it ends.
    if (noted := _attendance(game, present)) or game.paused:
        return noted
    if _all_give_up(game):
        return [events.InterventionSettled(Choice.RESIGN)]
    if not game.round.opened:
        return []
    return _correct(game) or _answer_call(game, camera_settled) or _answer_queue(game) or _skip(game)


def answer_guess(game: Game, guess: Guess, advice: Advice) -> list[Event]:
    """Answers a guess as advised. The table is asked again, since a koan may have come while the solver worked."""
    if disproof := referee.table_answer(game, guess).disproof:
        return [events.GuessAnswered(guess.id, Outcome.REFUNDED, disproof.id)]
    if advice.finding == "same":
        return [events.GuessAnswered(guess.id, Outcome.RIGHT)]
    example = Sighting.stated(advice.counterexample, Origin.PLAN) if advice.counterexample else None
    stone = referee.certain_stone(game, example) if example else None
    # It is checked again as the log will hold it, since nobody is there to overrule the app.
    split = referee.splits(game, guess, example) if example else None
    if not (example and stone and split and split.verdict):
        return [events.GuessAnswered(guess.id, Outcome.UNDECIDED)]
    return [
        events.GuessAnswered(guess.id, Outcome.OWED),
        *_own_koan(example, stone, Purpose.COUNTEREXAMPLE),
        events.GuessAnswered(guess.id, Outcome.COUNTERED, example.id),
    ]


def give_up(game: Game, player: str, taken_back: bool = False) -> list[Event]:
    _require_app(game, player)
    if (player in game.round.attendance.giving_up) != taken_back:
        raise IllegalMoveError("The app has noted that already; see how the game stands now.")
    return [events.GaveUp(player, taken_back)]


def close_votes(game: Game, player: str, call_id: str, hands: tuple[int, int] = (0, 0)) -> list[Event]:
    """Closes a Mondo: the caller says that nobody else will vote, or counts the white and black `hands`.

    If the caller has no device, anyone may.
    """
    _require_app(game, player)
    round = game.round
    call = game.round.call
    if not call or call.id != call_id or call.player not in {player, *round.attendance.away, *round.attendance.awaited}:
        raise IllegalMoveError("That call is not yours, or has been answered; see how the game stands now.")
    if call.kind is not CallKind.MONDO or call.closed:
        raise IllegalMoveError(f"That {game.settings.vocabulary.quiz} is closed; see how the game stands now.")
    return [events.VotesClosed(call_id, *hands), *_pass_over(game, round.attendance.awaited - call.votes.keys())]


def vote_by_hands(game: Game, player: str, call_id: str, hands: tuple[int, int]) -> list[Event]:
    if not game.settings.hands:
        raise InputError("Each student votes for themselves at this table; choose the stone: white or black.")
    return close_votes(game, player, call_id, hands)


def cancel_call(game: Game, player: str, call_id: str) -> list[Event]:
    """Cancels a call, at no cost. Anyone may, since a caller who has walked away would hold up the table."""
    _require_app(game, player)
    return marking.cancel_call(game, call_id)


def skip(game: Game, player: str, other: str) -> list[Event]:
    _require_app(game, player)
    return [*seating.skip(game, other), *_pass_over(game, game.round.attendance.awaited & {other})]


def remove(game: Game, player: str, other: str) -> list[Event]:
    if player != game.seat_keeper or other == player:
        raise IllegalMoveError("Only the first in the list of students may free another’s seat; ask them.")
    return seating.leave(game, other)


def _require_app(game: Game, player: str) -> None:
    game.require_running()
    game.require_student(player)
    if not is_in_charge(game):
        raise IllegalMoveError("The app is not master of a round now; ask the master, or start the next round.")


def _attendance(game: Game, present: Collection[str]) -> list[Event]:
    round = game.round
    absent = frozenset(player for player in game.students if player not in present)
    awaited = absent - round.attendance.away if absent == set(game.students) else absent & round.attendance.awaited
    return _away(game, absent - awaited, awaited)


def _pass_over(game: Game, players: Set[str]) -> list[Event]:
    """Stops waiting for these players, who were awaited."""
    return _away(game, game.round.attendance.away | players, game.round.attendance.awaited - players)


def _away(game: Game, away: Set[str], awaited: Set[str]) -> list[Event]:
    """Notes who is away and who is awaited, unless that is so already."""
    if (away, awaited) == (game.round.attendance.away, game.round.attendance.awaited):
        return []
    return [events.SeatsAway(*(tuple(each for each in game.students if each in group) for group in (away, awaited)))]


def _own_koan(koan: Sighting, stone: Stone, purpose: Purpose) -> list[Event]:
    return [events.DraftsChanged((koan,)), events.KoanMarked(koan.id, stone, purpose, ruled=stone)]


def _here(game: Game) -> list[str]:
    return [player for player in game.students if player not in game.round.attendance.away]


def _all_give_up(game: Game) -> bool:
    """Whether enough would give up: a majority, or in asynchronous play all whose puzzle it would spoil."""
    round = game.round
    voters = [player for player in _here(game) if player not in round.attendance.awaited]
    asking = [player for player in voters if player in round.attendance.giving_up]
    if round.mode is Mode.ASYNC:
        return bool(asking) and all(player in asking or player in round.solvers for player in voters)
    return 2 * len(asking) > len(voters)


def _correct(game: Game) -> list[Event]:
    for koan in game.round.koans.values():
        if not koan.checked and (ruled := referee.certain_stone(game, koan.sighting)) and ruled is not koan.stone:
            return [events.MarkCorrected(koan.id, ruled, ruled)]
    return []


def _answer_call(game: Game, camera_settled: bool) -> list[Event]:
    """Marks the called koan once its whole reading is trusted, even if the doubt has no bearing on the rule."""
    round = game.round
    call = round.call
    koan = round.called_koan
    if not call or not koan or not (camera_settled or koan.id in round.unmarked.submissions):
        return []
    if not referee.is_ready(game, koan):
        return []
    voters = set(_here(game))
    if call.kind is CallKind.MONDO and not call.closed and not (voters and voters <= call.votes.keys()):
        return []
    if not (stone := referee.certain_stone(game, koan)):
        return []
    counted = [events.VotesEntered(koan.id, {}, *call.hands)] if any(call.hands) else []
    return [*marking.mark(game, koan.id, stone), *counted]


def _answer_queue(game: Game) -> list[Event]:
    for each in game.round.unmarked.queue:
        if stone := referee.certain_stone(game, each.sighting):
            return marking.mark(game, each.sighting.id, stone)
    return []


def _skip(game: Game) -> list[Event]:
    """Passes on the turn of a student who went away in it."""
    round = game.round
    here = _here(game)
    if round.mode is not Mode.TURNS or round.call or round.open_guesses or game.builder in here:
        return []
    following = game.next_student(game.builder)
    return [events.TurnGiven(following)] if following and following in here else []
