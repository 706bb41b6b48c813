"""The events by which a lesson steers its tables' games, and brings each table into line with it."""

from collections.abc import Sequence

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import rounds
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.table import Attachments, Change, Player, TableState
from companion.game.words import Choice, Origin, Purpose, new_id
from companion.teaching.lessons.model import Format, Lesson, PlannedRule
from companion.teaching.lessons.register import unseen
from companion.teaching.lessons.swaps import rule_for_table
from koan.words import Stone


def opening(lesson: Lesson, paused: bool) -> list[Event]:
    """A table's first step. It has no round until the teacher starts one."""
    made = [events.TableSet(lesson.settings), events.LessonJoined(lesson.code), events.ModeSet(lesson.mode)]
    return [*made, events.PlayPaused()] if paused else made


def reached(lesson: Lesson, game: Game) -> int:
    """The position in the plan of the last rule that a table has begun, or 0."""
    return max((lesson.position(each.planned) for each in game.rounds), default=0)


def offers(lesson: Lesson | None, game: Game) -> dict[str, bool]:
    """What a table's pages may offer: the `next_rule` once its round is over, unless that was the `last_rule`."""
    coming = lesson.rules[reached(lesson, game) :] if lesson else ()
    return {
        "next_rule": bool(lesson and coming and lesson.self_paced and not lesson.is_quizzing(coming[0].id)),
        "last_rule": lesson is not None and not coming,
        "quiz": lesson is not None and lesson.format is not Format.CLASS and bool(lesson.running_quizzes),
    }


def next_rule(lesson: Lesson, game: Game) -> PlannedRule:
    """The rule that a table may go on to by itself. Raises `IllegalMoveError` if it must wait."""
    if not game.round.over:
        raise IllegalMoveError("This round is not over; play on until someone finds the rule.")
    if reached(lesson, game) >= len(lesson.rules):
        raise IllegalMoveError("That was the lesson’s last rule; tell the teacher that you have finished.")
    if not lesson.self_paced:
        raise IllegalMoveError("The teacher starts each rule in this lesson; wait for the other tables.")
    return lesson.rules[reached(lesson, game)]


def require_unplayed(planned: PlannedRule, games: Sequence[Game]) -> None:
    if any(each.planned == planned.id for game in games for each in game.rounds):
        raise IllegalMoveError("A table has begun that rule, so it stays in the lesson; start a later one instead.")


def require_movable(lesson: Lesson, pupil: str, games: Sequence[Game]) -> None:
    masters = {game.round.master.player for game in games if not game.round.over}
    if any(seat.id in masters and pupil in seat.pupils for seat in lesson.seats):
        raise IllegalMoveError("That pupil is master, and knows the rule; move them once the round is over.")


def start(lesson: Lesson, planned: PlannedRule, number: int, table: TableState) -> Change:
    """Ends any round in play at a table, and begins one with a planned rule, unless the table has reached that."""
    game = table.game
    if reached(lesson, game) >= lesson.position(planned.id):
        return Change()
    game.require_running()
    if lesson.is_quizzing(planned.id):
        raise IllegalMoveError("A quiz on that rule is being taken; play it once the teacher has opened the answers.")
    by_app = lesson.format is not Format.PUPILS
    last = game.round
    # Of the players who have a device, the master is the first who has been master least often.
    served = [each.master.player for each in game.rounds]
    able = (player for player in game.seats if player in table.present)
    master = None if by_app else min(able, key=served.count, default=None)
    if not by_app and not master:
        raise IllegalMoveError("A pupil is to be master, and needs a device; have one of that table join first.")
    first = last.winner if last.winner in game.seats and last.winner != master else None
    table_rule = rule_for_table(lesson, planned, number)
    started = events.RoundStarted(new_id(), lesson.mode, master, first, by_app=by_app)
    made = [*end(game), started, events.RuleSet(table_rule.rule), events.RoundPlanned(started.round, planned.id)]
    if by_app and (absent := tuple(player for player in game.seats if player not in table.present)):
        made.append(events.SeatsAway(absent))
    if lesson.shows(planned.id):
        made.append(events.RuleReleased(started.round))
    if openers := tuple(Sighting.stated(koan, Origin.PLAN) for koan in table_rule.openers):
        made.append(events.DraftsChanged(openers))
    if openers and by_app:
        stones = zip(openers, (Stone.WHITE, Stone.BLACK), strict=True)
        made += [events.KoanMarked(koan.id, stone, Purpose.OPENING, ruled=stone) for koan, stone in stones]
    device = table.players[master].device if master and master not in unseen(lesson, table) else None
    return Change(made, Attachments(tenures={started.round: device} if device else {}))


def end(game: Game) -> list[Event]:
    return [events.InterventionSettled(Choice.RESIGN)] if game.round.number and not game.round.over else []


def releases(lesson: Lesson, game: Game) -> list[Event]:
    """Releases each round's rule that the lesson shows, and withholds again any that a quiz has been set on."""
    made = list[Event]()
    for each in game.rounds:
        if each.secrecy.withheld and lesson.shows(each.planned):
            made.append(events.RuleReleased(each.id))
        elif not each.secrecy.withheld and each.planned and lesson.is_quizzing(each.planned):
            made.append(events.RoundPlanned(each.id, each.planned))
    return made


def arrangement(lesson: Lesson, number: int, table: TableState) -> Change:
    """Seats, names and removes a table's players as the lesson has them, and releases the rules that it has."""
    made = [*releases(lesson, table.game), *_closed_for_quiz(lesson, table)]
    players = {}
    for seat in (each for each in lesson.seats if each.table == number):
        known = table.players.get(seat.id)
        player = Player(lesson.short_name_of(seat), known.device if known and not seat.vacated else None)
        if player != known:
            players[seat.id] = player
        # The app passes over a seat with no device, but a pupil who is master may have removed someone who is away.
        wanted = not known or (lesson.format is Format.APP and not player.device and seat.id not in table.game.seats)
        if wanted and not seat.vacated:
            made.append(events.PlayerJoined(seat.id))
        elif seat.vacated and seat.id in table.game.students:
            made.append(events.PlayerLeft(seat.id))
        elif seat.vacated and seat.id == table.game.round.master.player:
            # Nobody can take a vacated seat, so the round could never have another master.
            made += [each for each in end(table.game) if each not in made]
            made += [rounds.move_master(table.game, by_host=False)] if known and known.device else []
    return Change(made, Attachments(players))


def _closed_for_quiz(lesson: Lesson, table: TableState) -> list[events.Event]:
    """Ends a round of a rule that is in a set quiz, and takes the role from a pupil who is its master.

    Or the table could have each question marked, and its master could read the rule, or undo the quiz's round.
    """
    game = table.game
    if not lesson.is_quizzing(game.round.planned):
        return []
    has_master = game.round.master.tenure in table.tenures
    return [*end(game), *([rounds.move_master(game, by_host=False)] if has_master else [])]
