"""Events in words: what everyone is told, and what the master's Undo would take back."""

from collections.abc import Mapping, Sequence

from companion.game import events
from companion.game.state import Game
from companion.game.words import Choice, Mode, Outcome, Purpose

_PRIVATE = (events.DraftsChanged, events.KoanRevised, events.AlertDismissed, events.Voted)
_UNTOLD = (events.HandRaised, events.HandLowered, events.TableSet, events.PhotosErased)
_CHOICES = {
    Choice.CONTINUE: "The round goes on.",
    Choice.FREE: "The round goes on in free mode.",
    Choice.RESIGN: "The round ended with no winner, and the rule is revealed.",
}


def is_public(event: events.Event) -> bool:
    """Whether everyone is told of an event."""
    if isinstance(event, events.RuleSet):
        return event.restated
    return event.seen if isinstance(event, events.Undone) else not isinstance(event, _PRIVATE + _UNTOLD)


def is_notice(event: events.Event) -> bool:
    """Whether it changes what players thought they knew, so that it must be put before their eyes."""
    if isinstance(event, events.Undone):
        return event.correction
    return is_public(event) and isinstance(event, events.MarkCorrected | events.MasterMoved | events.RuleSet)


def this_round(standing: Sequence[events.Event]) -> Sequence[events.Event]:
    starts = [index for index, event in enumerate(standing) if isinstance(event, events.RoundStarted)]
    return standing[starts[-1] :] if starts else standing


def tell(event: events.Event, game: Game, names: Mapping[str, str]) -> str:
    """One sentence about an event that stands in the current round. It never quotes the rule."""
    return _of_players(event, names) or _of_koans(event, game, names) or _of_play(event, game, names)


def _name(player: str | None, names: Mapping[str, str]) -> str:
    return names.get(player or "", "A student")


def _of_players(event: events.Event, names: Mapping[str, str]) -> str | None:
    match event:
        case events.PlayerJoined(player):
            return f"{_name(player, names)} joined."
        case events.PlayerLeft(player):
            return f"{_name(player, names)} left."
        case events.SeatFreed(player):
            return f"{_name(player, names)} can join again from another phone."
        case events.SeatsOrdered():
            return "The seats were reordered."
        case events.StonesSet(player, stones):
            return f"{_name(player, names)} now has {stones} guessing stone{'' if stones == 1 else 's'}."
        case events.TurnGiven(player):
            return f"The turn went to {_name(player, names)}."
        case events.HandRaised(player):
            return f"{_name(player, names)} raised a hand."
        case events.HandLowered(player):
            return f"{_name(player, names)} lowered a hand."
        case events.FloorGiven(player):
            return f"The master called on {_name(player, names)}."
        case events.MasterMoved(by_host=True):
            return "The host handed the master’s role to another device, without the rule."
        case events.MasterMoved():
            return "The master’s role was recovered on another device."
    return None


def _of_koans(event: events.Event, game: Game, names: Mapping[str, str]) -> str | None:
    koans, words = game.round.koans, game.settings.vocabulary
    match event:
        case events.DraftsChanged(added, removed, overview):
            if overview:
                return "A picture was read."
            return "Koans were regrouped." if added and removed else f"A koan was {'added' if added else 'discarded'}."
        case events.KoanRevised():
            return "A koan’s reading was revised."
        case events.Called(_, kind, player):
            return f"{_name(player, names)} called “{words.call(kind)}”."
        case events.CallCancelled():
            return "The call was taken back."
        case events.KoanMarked(koan, stone, purpose, quiz=quiz):
            what = {Purpose.OPENING: ", an opening koan,", Purpose.COUNTEREXAMPLE: ", the counterexample,"}
            after = f" after a {words.quiz}" if quiz else ""
            return f"Koan {koans[koan].number}{what.get(purpose, '')} was marked {stone}{after}."
        case events.VotesEntered(koan):
            return f"The {words.quiz} votes on koan {koans[koan].number} were entered."
        case events.MarkCorrected(koan, stone):
            return f"Correction: koan {koans[koan].number} was mis-marked. It is {stone}."
        case events.KoanBrokenDown(koan):
            return f"Koan {koans[koan].number} was broken down."
        case events.AlertDismissed():
            return "An alert was dismissed."
    return None


def _of_play(event: events.Event, game: Game, names: Mapping[str, str]) -> str:
    match event:
        case events.RoundStarted(master=master):
            return f"Round {game.round.number} began" + (f", with {_name(master, names)} as master." if master else ".")
        case events.RuleSet(restated=restated):
            return "The master entered the rule anew." if restated else "The rule was set."
        case events.ModeSet(Mode.FREE, hands_required):
            return "Free mode: raise a hand to speak." if hands_required else "Free mode: anyone may build or guess."
        case events.ModeSet():
            return "Students take turns."
        case events.InterventionOffered():
            return "The master offered a choice: continue, switch to free mode, or resign."
        case events.InterventionSettled(choice):
            return _CHOICES[choice]
        case events.GuessMade(_, player, statement):
            return f"{_name(player, names)} guessed “{statement.text}”."
        case events.GuessAnswered():
            return _of_answer(event, game, names)
        case events.Undone(correction=True):
            return "The master took back a correction: that koan has its earlier stone again."
        case events.Undone():
            return "The master took back a step."
    return "The table’s settings were changed."


def _of_answer(event: events.GuessAnswered, game: Game, names: Mapping[str, str]) -> str:
    name = _name(game.round.guesses[event.guess].player, names)
    if event.outcome is Outcome.RIGHT:
        return f"{name} {game.settings.vocabulary.wins}."
    if event.koan:
        return f"Koan {game.round.koans[event.koan].number} disproves the guess."
    if event.outcome is Outcome.WITHDRAWN:
        return f"{name} withdrew the guess."
    return "The guess is wrong, and the master builds a counterexample."
