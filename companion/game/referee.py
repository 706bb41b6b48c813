"""What the rule says about the koans of a game. All of it is for the master's eyes only."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.state.koans import MarkedKoan
from companion.game.words import Origin, Statement, stone_for
from companion.rules import Reason, Rule, RuleError, TooCostlyError, parse_rule
from companion.rules.budget import shared_budget
from koan.questions import Question, Ruling
from koan.space.doubts import space_checks
from koan.variants import AnyKoan, AnySet
from koan.words import Stone


def state(text: str, game: Game) -> Statement:
    """A rule or guess with its read-back. Raises `RuleError`."""
    return Statement(text, parse_rule(text, game.settings.components).reading)


def rule_of(statement: Statement | None, game: Game) -> Rule | None:
    """The statement as the engine knows it, or None if the master must judge."""
    return _parse(statement, game.settings.components) if statement and game.settings.judged else None


@lru_cache(maxsize=512)
def _parse(statement: Statement, stash: AnySet) -> Rule | None:
    """The rule that people agreed to: the read-back counts if a later release takes the text another way."""
    if statement.reading is None:
        return None
    with suppress(RuleError):
        if (rule := parse_rule(statement.text, stash)).reading == statement.reading:
            return rule
    with suppress(RuleError):
        return parse_rule(statement.reading, stash)
    return None


def _weighed(game: Game, sighting: Sighting, test: Callable[[AnyKoan], bool], for_stone: bool = False) -> Ruling | None:
    """Weighs a test. For the app as master a koan on a screen is its drawing.

    For its stone, so is a picture whose drawing the student has confirmed.
    """
    is_confirmed = for_stone and sighting.reading is not None and sighting.reading.is_stated
    as_drawn = game.round.master.is_app and (is_confirmed or sighting.origin is not Origin.PICTURE)
    try:
        with shared_budget():
            return sighting.weigh(test, as_drawn)
    except TooCostlyError:
        return None


def drawing_checks(game: Game, sighting: Sighting) -> str | None:
    """What a student must confirm of a picture's directions and distances before the app as master marks it.

    The rule plays no part, but that one which the app dealt itself, as everyone knows, is never about them.
    """
    reading = sighting.reading
    is_asked = may_rule_on_space(game) and sighting.origin is Origin.PICTURE and reading and not reading.is_stated
    return space_checks(reading.koan) if is_asked and reading else None


def may_rule_on_space(game: Game) -> bool:
    return game.round.master.is_app and not game.round.master.level


def is_ready(game: Game, sighting: Sighting) -> bool:
    """Whether the app as master has nothing more to ask about a koan."""
    return sighting.trusted and not drawing_checks(game, sighting)


def ruling(game: Game, sighting: Sighting) -> Ruling | None:
    """The rule's verdict, or None if the facts or the rule are unknown to the engine, or it is too costly."""
    rule = rule_of(game.round.rule, game)
    return _weighed(game, sighting, rule.holds, for_stone=True) if rule else None


def reason(game: Game, sighting: Sighting) -> Reason | None:
    """Why the likeliest reading gets its verdict, or None if the engine cannot say."""
    rule = rule_of(game.round.rule, game)
    try:
        return rule.explain(sighting.facts.koan) if rule and sighting.facts else None
    except TooCostlyError:
        return None


def certain_stone(game: Game, sighting: Sighting) -> Stone | None:
    found = ruling(game, sighting)
    return stone_for(found.verdict) if found and found.certain else None


def counters(game: Game, guess: Guess, sighting: Sighting, stone: Stone) -> Ruling | None:
    """Whether a koan with this stone disproves a guess, or None if the engine cannot say."""
    if not (guessed := rule_of(guess.statement, game)):
        return None
    return _weighed(game, sighting, lambda koan: stone_for(guessed.holds(koan)) is not stone)


def splits(game: Game, guess: Guess, sighting: Sighting) -> Ruling | None:
    """Whether the rule and a guess disagree about a koan, or None if the engine cannot say."""
    rule, guessed = rule_of(game.round.rule, game), rule_of(guess.statement, game)
    if not rule or not guessed:
        return None
    return _weighed(game, sighting, lambda koan: rule.holds(koan) != guessed.holds(koan))


@dataclass(frozen=True)
class Doubt:
    """A koan on the table that may disprove a guess. The master must look."""

    koan: MarkedKoan
    why: str
    question: Question | None = None


@dataclass(frozen=True)
class TableAnswer:
    """What the table says of a guess. It is `too_costly` if the guess could not be tried on some koan."""

    disproof: MarkedKoan | None
    doubts: tuple[Doubt, ...]
    too_costly: bool = False


@shared_budget()
def table_answer(game: Game, guess: Guess) -> TableAnswer:
    """The first koan on the table that disproves a guess in all its plausible readings, or else those that might."""
    doubts = []
    too_costly = False
    for koan in game.round.on_table:
        found = counters(game, guess, koan.sighting, koan.stone)
        if found is None and koan.sighting.facts and rule_of(guess.statement, game):
            too_costly = True
            doubts.append(Doubt(koan, "The guess takes too much work to judge on it."))
        elif found is None:
            doubts.append(Doubt(koan, "Its pieces are not recorded."))
        elif not found.certain:
            doubts.append(Doubt(koan, "Its reading is in doubt.", found.question))
        elif certain_stone(game, koan.sighting) not in (None, koan.stone):
            doubts.append(Doubt(koan, "Its stone disagrees with the rule."))
        elif found.verdict:
            return TableAnswer(koan, ())
    return TableAnswer(None, tuple(doubts), too_costly)


@dataclass(frozen=True)
class Alert:
    """A stone that seems wrong. `id` is the same for as long as the disagreement is, so a dismissal lasts."""

    id: str
    koan: str
    text: str


@shared_budget()
def alerts(game: Game) -> list[Alert]:
    """Stones on the table that disagree with the log or the rule, and stones in the log that disagree with the rule."""
    round = game.round
    terms = game.settings.terms
    found = []
    for draft in round.drafts.values():
        twin = round.koans.get(draft.twin or "")
        if twin and twin.on_table and draft.marker not in (None, twin.stone):
            text = f"The stone beside koan {twin.number} looks {draft.marker}, but the log says {twin.stone}."
            found.append(Alert(f"{twin.id}-table-{draft.marker}", twin.id, text))
        elif not twin and draft.marker and (ruled := certain_stone(game, draft)) not in (None, draft.marker):
            text = f"A stone on the table looks {draft.marker}, but the rule says {ruled}."
            found.append(Alert(f"{draft.id}-rule-{ruled}", draft.id, text))
    for koan in round.on_table:
        if not koan.checked and (ruled := certain_stone(game, koan.sighting)) not in (None, koan.stone):
            said, meant = terms.stone(koan.stone), terms.stone(ruled or "")
            text = f"{terms.numbered(koan.number)} is marked {said}, but the rule says {meant}."
            found.append(Alert(f"{koan.id}-log-{ruled}", koan.id, text))
    return [alert for alert in found if alert.id not in round.marked.dismissed_alerts]
