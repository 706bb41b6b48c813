"""Takes back the answers to guesses that a corrected koan no longer supports. It never consults the secret rule."""

from collections.abc import Sequence

from companion.game import events, referee
from companion.game.events import Event
from companion.game.state import Game
from companion.game.state.guesses import Guess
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
    """Whether its koan no longer disproves a guess. If the engine cannot judge, only a new stone means that."""
    old, new = (game.round.koans.get(guess.koan or "") for game in (before, after))
    if not old or not new:
        return False
    rulings = (referee.counters(after, guess, koan.sighting, koan.stone) for koan in (old, new))
    disproved, disproves = (found.verdict if found and found.certain else None for found in rulings)
    if new.stone is not old.stone:
        return disproves is not True
    return disproves is False and disproved is not False


def _outcome(guess: Guess, game: Game) -> Outcome:
    """Where a reopened guess stands: open, unless a new answer could no longer be given or be of any use."""
    round = game.round
    is_seeking = guess.player is None or (guess.player in game.students and guess.player not in round.solvers)
    is_sealed = round.guesses_private and guess.id in round.secrecy.sealed
    return Outcome.OPEN if is_seeking and not round.over and not is_sealed else Outcome.UNDECIDED
