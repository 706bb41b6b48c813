"""Takes back the answers to guesses that a corrected koan no longer supports. It never consults the secret rule."""

from collections.abc import Sequence

from companion.game import events, referee
from companion.game.events import Event
from companion.game.state import Game, Guess
from companion.game.words import Outcome


def reopened_by(made: Sequence[Event], before: Game, after: Game) -> list[Event]:
    """What must follow the events of a step, which have led from `before` to `after`."""
    changed = {each.koan for each in made if isinstance(each, events.MarkCorrected | events.KoanRevised)}
    return [
        events.GuessAnswered(guess.id, _outcome(guess, after), guess.koan, reopened=True)
        for guess in (after.round.guesses.values() if changed else ())
        if guess.koan in changed and _has_lost_its_disproof(guess, before, after)
    ]


def _has_lost_its_disproof(guess: Guess, before: Game, after: Game) -> bool:
    """Where the engine cannot judge, the master did so from the real pieces, and only a new stone overturns that."""
    old, new = (game.round.koans.get(guess.koan or "") for game in (before, after))
    if not old or not new:
        return False
    was, now = (referee.counters(after, guess, koan.sighting, koan.stone) for koan in (old, new))
    disproved, disproves = (found.verdict if found and found.certain else None for found in (was, now))
    if new.stone is not old.stone:
        return disproves is not True
    return disproves is False and disproved is not False


def _outcome(guess: Guess, game: Game) -> Outcome:
    """It waits for a new answer, unless that could no longer be given or be of any use."""
    now = game.round
    is_seeking = guess.player is None or (guess.player in game.students and guess.player not in now.solvers)
    is_sealed = now.guesses_private and guess.id in now.sealed
    return Outcome.OPEN if is_seeking and not now.over and not is_sealed else Outcome.UNDECIDED
