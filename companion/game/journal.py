"""Events in words: what everyone is told, and what the master's Undo would take back."""

from collections.abc import Mapping, Sequence

from companion.game import events
from companion.game.credits import names_at
from companion.game.state import Game
from companion.game.words import Choice, Mode, Outcome, Purpose

#: A notice stays before the players until this many more things have been told.
_NOTICE_LINES = 4
#: The events that are always told in the same words, but for the `name` of their player and the table's `koan`.
_SENTENCES: dict[type[events.Event], str] = {
    events.PlayerJoined: "{name} joined.",
    events.PlayerLeft: "{name} left.",
    events.SeatFreed: "{name} can join again from another phone.",
    events.SeatsOrdered: "The seats were reordered.",
    events.TurnGiven: "The turn went to {name}.",
    events.HandRaised: "{name} raised a hand.",
    events.HandLowered: "{name} lowered a hand.",
    events.FloorGiven: "The master called on {name}.",
    events.KoanRevised: "A {koan}’s reading was revised.",
    events.KoanTakenBack: "A {koan} left the queue with no ruling.",
    events.CallCancelled: "The call was taken back.",
    events.KoanSought: "A koan of the log was looked for on the table.",
    events.KoanFound: "A koan of the log was looked for on the table.",
    events.AlertDismissed: "An alert was dismissed.",
    events.PlayPaused: "The lesson was paused.",
    events.PlayResumed: "The lesson went on.",
    events.InterventionOffered: "The master offered a choice: continue, switch to free mode, or resign.",
}


def is_told(event: events.Event, game: Game) -> bool:
    return event.visibility(game.round) >= events.TOLD


def notices(told: Sequence[events.Event], game: Game) -> list[events.Event]:
    """The notices that are still fresh. Answers do not age one, since the app gives them as soon as a guess reopens."""
    found = []
    later = 0
    for event in reversed(told):
        if later == _NOTICE_LINES:
            break
        if event.visibility(game.round) is events.NOTICE:
            found.append(event)
        is_counterexample = isinstance(event, events.KoanMarked) and event.purpose is Purpose.COUNTEREXAMPLE
        later += not (isinstance(event, events.GuessAnswered) or is_counterexample)
    return found[::-1]


def latest(standing: Sequence[events.Event], game: Game, most: int) -> list[events.Event]:
    """The last things that were told in this round, oldest first."""
    told: list[events.Event] = []
    for event in reversed(standing):
        if is_told(event, game):
            told.append(event)
        if len(told) == most or isinstance(event, events.RoundStarted):
            break
    return told[::-1]


def tell(event: events.Event, game: Game, names: Mapping[str, str]) -> str:
    """One sentence about an event that stands in the current round. It never quotes the rule."""
    names = names_at(names, event.guess if isinstance(event, events.GuessAnswered) else event)
    if sentence := _SENTENCES.get(type(event)):
        return sentence.format(name=_name(getattr(event, "player", None), names), koan=game.settings.terms.koan)
    return _of_koans(event, game, names) or _of_play(event, game, names)


def _name(player: str | None, names: Mapping[str, str]) -> str:
    return names.get(player or "", "A student")


def _of_koans(event: events.Event, game: Game, names: Mapping[str, str]) -> str | None:
    koans = game.round.koans
    words = game.settings.vocabulary
    terms = game.settings.terms
    match event:
        case events.DraftsChanged(overview=overview) if overview:
            return "A picture was read."
        case events.DraftsChanged(added, removed) if added and removed:
            return "Koans were regrouped."
        case events.DraftsChanged(added):
            return f"A {terms.koan} was {'added' if added else 'discarded'}."
        case events.Called(_, kind, player):
            return f"{_name(player, names)} called “{words.call(kind)}”."
        case events.CallAimed(moved=True):
            return f"The {terms.koan} was changed after the call, so any votes were cleared."
        case events.CallAimed():
            return f"The {terms.koan} that was called was picked out."
        case events.RulingAsked(_, number):
            return f"A ruling was asked for on {terms.koan} {number}."
        case events.KoanMarked(koan, stone, purpose, quiz=quiz):
            what = {Purpose.OPENING: f", an opening {terms.koan},", Purpose.COUNTEREXAMPLE: ", the counterexample,"}
            after = f" after a {words.quiz}" if quiz else ""
            return (
                f"{terms.numbered(koans[koan].number)}{what.get(purpose, '')} was marked {terms.stone(stone)}{after}."
            )
        case events.VotesEntered(koan):
            return f"The {words.quiz} votes on {terms.koan} {koans[koan].number} were entered."
        case events.MarkCorrected(koan, stone):
            return f"Correction: {terms.koan} {koans[koan].number} was mis-marked. It is {terms.stone(stone)}."
        case events.KoanBrokenDown(koan):
            return f"{terms.numbered(koans[koan].number)} was broken down."
        case events.KoanPutBack(koan):
            return f"Koan {koans[koan].number} is back on the table." if koan in koans else "A koan was put back."
    return None


def _of_play(event: events.Event, game: Game, names: Mapping[str, str]) -> str:
    match event:
        case events.SeatMoved(player, vouched=True):
            return f"The master vouched for {_name(player, names)}’s new device."
        case events.SeatMoved(player):
            return f"{_name(player, names)} came back on another device."
        case events.StonesSet(player, stones):
            return f"{_name(player, names)} now has {stones} guessing stone{'' if stones == 1 else 's'}."
        case events.GaveUp(player, taken_back):
            return f"{_name(player, names)} would {'play on after all' if taken_back else 'end the round'}."
        case events.RoundStarted(by_app=True):
            return f"Round {game.round.number} began, with the app as master."
        case events.MasterMoved(by_host=True):
            return "The host handed the master’s role to another device, without the rule."
        case events.MasterMoved() if game.lesson and game.round.over:
            return "The round is over, so the master’s page has closed."
        case events.MasterMoved():
            return f"The master’s role {'is moving to' if game.lesson else 'was recovered on'} another device."
        case events.ModeSet(Mode.ASYNC):
            return "Asynchronous play: guesses are private."
        case events.RoundStarted(master=master):
            return f"Round {game.round.number} began" + (f", with {_name(master, names)} as master." if master else ".")
        case events.RuleSet(restated=restated):
            return "The master entered the rule anew." if restated else "The rule was set."
        case events.ModeSet(Mode.FREE, hands_required):
            return "Free mode: raise a hand to speak." if hands_required else "Free mode: anyone may build or guess."
        case events.ModeSet():
            return "Students take turns."
        case events.InterventionSettled(Choice.RESIGN):
            ended = "The round was closed" if game.round.winner else "The round ended with no winner"
            return f"{ended}." if game.round.secrecy.withheld else f"{ended}, and the rule is revealed."
        case events.InterventionSettled(choice):
            return "The round goes on in free mode." if choice is Choice.FREE else "The round goes on."
        case events.GuessMade(guess, player) if _is_unquotable(guess, game):
            return f"{_name(player, names)} made a guess."
        case events.GuessMade(_, player, statement):
            return f"{_name(player, names)} guessed “{statement.text}”."
        case events.GuessAnswered(reopened=True):
            return _of_reopening(event, game, names)
        case events.GuessAnswered():
            return _of_answer(event, game, names)
        case events.Undone(correction=True):
            what = "graph has its earlier ruling" if game.settings.graphs else "koan has its earlier stone"
            return f"The master took back a correction: that {what} again."
        case events.Undone():
            return "The master took back a step."
    return "The table’s settings were changed."


def _is_unquotable(guess: str, game: Game) -> bool:
    round = game.round
    return round.guesses_private or (guess in round.guesses and round.is_secret(round.guesses[guess]))


def _of_reopening(event: events.GuessAnswered, game: Game, names: Mapping[str, str]) -> str:
    round = game.round
    terms = game.settings.terms
    guess = round.guesses.get(event.guess)
    koan = round.koans.get(event.redacted(round).koan or "")
    corrected = terms.numbered(koan.number) if koan else f"A {terms.koan}"
    whose = f"{_name(guess.player, names)}’s guess" if guess and guess.player else "a guess"
    result = "is open again" if event.outcome is Outcome.OPEN else "is left undecided"
    refund = " Any stone spent on it is given back." if round.mode is Mode.TURNS and not round.over else ""
    return f"{corrected} was corrected and no longer disproves {whose}, which {result}.{refund}"


def _of_answer(event: events.GuessAnswered, game: Game, names: Mapping[str, str]) -> str:
    name = _name(game.round.guesses[event.guess].player, names)
    if event.outcome is Outcome.RIGHT:
        return f"{name} {game.settings.vocabulary.wins}."
    if event.outcome is Outcome.UNDECIDED:
        return "The app could not decide the guess, so it cost nothing."
    if game.round.guesses_private and (weather := event.outcome.weather):
        return f"{name} guessed: {weather.sign} {weather.meaning}."
    if event.koan:
        return f"{game.settings.terms.numbered(game.round.koans[event.koan].number)} disproves the guess."
    if event.outcome is Outcome.WITHDRAWN:
        return f"{name} withdrew the guess."
    return "The guess is wrong, and the master builds a counterexample."
