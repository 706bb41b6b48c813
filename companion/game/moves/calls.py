"""Which koan a call is about. It is named as soon as that is known, and the votes last only while the koan does."""

from companion.game import events, identity
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.fold import apply_all
from companion.game.history import History
from companion.game.identity.matching import may_show
from companion.game.sighting import Facts
from companion.game.state import Game
from companion.game.words import new_id


def name_only_koan(game: Game, is_read: bool = False) -> list[Event]:
    """Names the koan of a call that has none, if it can be only one."""
    round = game.round
    if not round.call or round.called_koan or not (koan := identity.only_koan(round, round.call.player, is_read)):
        return []
    return aim_at(game, koan.id)


def aim_at(game: Game, koan: str) -> list[Event]:
    """Names the open call's koan. Any votes are void if everyone has been shown another, or it has been rebuilt."""
    call = game.round.call
    assert call
    is_unshown = game.round.called_koan and not game.round.shown_koan
    return named(game, koan, is_void=koan in call.rebuilt or (call.koan not in (None, koan) and not is_unshown))


def named(game: Game, koan: str | None, is_void: bool) -> list[Event]:
    """Names the call's koan. A void vote that was already closed is held again, since it was on another koan."""
    call = game.round.call
    assert call
    if is_void and call.closed:
        again = events.Called(new_id(), call.kind, call.player, koan)
        return [again, events.CallAimed(again.call, koan, moved=True)]
    return [events.CallAimed(call.id, koan, is_void)]


def aim(game: Game, call_id: str, koan: str) -> list[Event]:
    """The master says which koan was called, so that everyone is shown it."""
    round = game.round
    if not round.call or round.call.id != call_id:
        raise IllegalMoveError("That call has already been answered; see how the game stands now.")
    round.require_unmarked(koan)
    if koan != round.call.koan and {koan, round.call.koan} & round.unmarked.submissions.keys():
        raise IllegalMoveError("A student says for themselves which koan they send; mark it, or cancel the call.")
    return aim_at(game, koan)


def revise(game: Game, koan: str, facts: Facts, confirmed: bool) -> list[Event]:
    """Gives a koan other facts. If they make the one called another koan, the votes go and everyone is told.

    Where no drawing was shown, the votes are on the real pieces, and stand if the picture may well show these facts.
    Only facts that are `confirmed` can void them, so the notice comes with a drawing and tells no more than that does.
    """
    made: list[Event] = [events.KoanRevised(koan, facts, confirmed)]
    call = game.round.call
    before = game.round.require_koan(koan)
    if not (call and call.koan == koan and before.facts and before.facts.digest != facts.digest):
        return made
    if call.closed and not game.round.master.is_app:
        # The master has undone a stone to mend a misreading. All have seen that stone, so a new vote would be unfair.
        return made
    if before.trusted or (confirmed and call.votes and not may_show(before, facts)):
        made += named(game, koan, is_void=True)
    return made


def undo(history: History, step: int) -> list[Event]:
    """Takes back a step. If that puts another koan before the voters, their votes go."""
    made = history.undo(step)
    call = history.game.round.call
    if not call or not (call.votes or call.closed):
        return made
    before = history.game.round.called_koan
    game = history.then(made).game
    if not before or not game.round.call or game.round.call.id != call.id:
        return made
    now = game.round.called_koan
    drawings = {each.public_facts.digest for each in (before, now) if each and each.public_facts}
    is_same = now is not None and now.id == before.id and (call.closed or len(drawings) < 2)
    return made if is_same else [*made, *named(game, game.round.call.koan, is_void=True)]


def with_only_koan(game: Game, made: list[Event]) -> list[Event]:
    """Some events, and the naming of the called koan if they leave only one that it can be."""
    return [*made, *name_only_koan(apply_all(made, game))]
