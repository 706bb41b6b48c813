"""What the teacher sees. The board is made for projecting: it has no rule, guess, pupil's name or table's code."""

from collections.abc import Callable
from dataclasses import replace

from companion.game.public import statement
from companion.game.words import Mode, Statement
from companion.service.history.set_quizzes import Sitting, sittings
from companion.service.tables import Snapshot
from companion.store.records import utc_now
from companion.teaching.analysis.progress import progress
from companion.teaching.lessons import playing, register
from companion.teaching.lessons.model import Format, Lesson, Seat
from companion.teaching.lessons.swaps import rule_for_table
from companion.teaching.plans import plans
from companion.web.http import access
from companion.web.http.context import Json, services

_STONES_SHOWN = 16
_HIDDEN = Statement("Hidden from the host until its rounds end.")


def board_view(lesson: Lesson) -> Json:
    classroom = services().classroom
    live = dict(classroom.tables(lesson))
    tables = {number: table.snapshot for number, table in live.items()}
    games = [snapshot.game for snapshot in tables.values()]
    rounds = [each for game in games for each in game.rounds]
    # Where pupils are masters, a table with nobody at it cannot begin, and must not hold the others back.
    able = [each.game for each in tables.values() if each.present or lesson.format is not Format.PUPILS] or games
    quizzes = sittings(classroom, lesson)
    rules = []
    for position, planned in enumerate(lesson.rules, 1):
        played = [each for each in rounds if each.planned == planned.id]
        rules.append(
            {
                "id": planned.id,
                "position": position,
                "released": planned.released,
                "quizzed": any(each.set.rule == planned.id and not each.set.opened for each in quizzes),
                "behind": sum(playing.reached(lesson, game) < position for game in able),
                "playing": sum(not each.over for each in played),
                "finished": sum(each.over for each in played),
                "found": sum(each.winner is not None for each in played),
            }
        )
    return {
        "lesson": {"code": lesson.code, "name": lesson.name, "format": lesson.format},
        "paused": any(game.paused for game in games),
        "begun": bool(rounds),
        "rules": rules,
        "quizzes": [_quiz(each) for each in quizzes],
        "unconfirmed": sum(each.was is None for each in classroom.claims(lesson)),
        "newcomers": len(classroom.waiting_list.waiting(lesson.code)),
        "tables": [
            _table(lesson, number, snapshot, services().idle_clock.seconds(live[number]))
            for number, snapshot in tables.items()
        ],
    }


def seats_view(lesson: Lesson, name_of: Callable[[Seat], str]) -> list[Json]:
    tables = services().classroom.snapshots(lesson)
    return [
        {
            "number": number,
            "seats": [
                {"id": seat.id, "name": name_of(seat), "taken": _is_taken(seat, tables.get(number))}
                for seat in lesson.seats_at(number)
            ],
        }
        for number in lesson.numbers
    ]


def desk_view(lesson: Lesson) -> Json:
    """The lesson with its rules and names, for the teacher's eyes alone."""
    snapshots = services().classroom.snapshots(lesson).values()
    begun = {each.planned for snapshot in snapshots for each in snapshot.game.rounds}
    to_see = {seat for snapshot in snapshots for seat in register.unseen(lesson, snapshot)}
    hidden = services().classroom.hidden_from(lesson, access.device())
    rules = [replace(each, rule=_HIDDEN, note="") if each.id in hidden else each for each in lesson.rules]
    seat_of = {pupil: seat for seat in lesson.seats if not seat.vacated for pupil in seat.pupils}
    return {
        "lesson": {
            **{name: getattr(lesson, name) for name in ("code", "name", "title", "format", "mode", "plan", "swapped")},
            "key": None if hidden else services().store.secret.teacher_key(lesson.code),
        },
        "rules": [
            {
                "id": planned.id,
                "rule": statement(planned.rule),
                "note": planned.note,
                "released": planned.released,
                "begun": planned.id in begun,
                "variants": [rule_for_table(lesson, planned, number).rule.text for number in lesson.numbers],
            }
            for planned in rules
        ],
        "tables": [{**table, "code": lesson.table(table["number"])} for table in seats_view(lesson, lesson.name_of)],
        "unseen": [seat.id for seat in lesson.seats if seat.id in to_see],
        "claims": _claims(lesson),
        "waiting_masters": [each.waiting_master for each in snapshots if each.waiting_master],
        "newcomers": [{"id": it.id, "name": it.name} for it in services().classroom.waiting_list.waiting(lesson.code)],
        "quizzes": [
            {**_quiz(each), "missing": [pupil.id for pupil in each.missing()]}
            for each in sittings(services().classroom, lesson)
        ],
        "pupils": [
            {
                **{name: getattr(each, name) for name in ("id", "name", "typed", "person", "absent")},
                "seat": seat_of[each.id].id if each.id in seat_of else None,
            }
            for each in lesson.pupils
        ],
    }


def run_view(lesson: Lesson) -> Json:
    """The board, with the plan's step, the clock and who needs the teacher. The plan hints at the rules."""
    plan = plans().get(lesson.plan or "")
    clock = lesson.clock.at(utc_now())
    stages = plan.stages if plan else ()
    return {
        **board_view(lesson),
        "terms": lesson.settings.terms,
        "plan": plan,
        "clock": clock,
        "stage": stages[min(clock.step, len(stages)) - 1] if stages else None,
        "waiting": services().classroom.waiting_list.waiting(lesson.code),
        "claims": _claims(lesson),
        "running": [each for each in sittings(services().classroom, lesson) if not each.set.opened],
        "pupils": lesson.pupils,
        "seating": [
            (number, [lesson.pupil(each) for seat in lesson.seats_at(number) for each in seat.pupils])
            for number in lesson.numbers
            if lesson.format is not Format.CLASS
        ],
    }


def _claims(lesson: Lesson) -> list[Json]:
    classroom = services().classroom
    claims = classroom.claims(lesson)
    is_open = any(each.was is None for each in claims)
    doubts = register.doubts(lesson, claims, classroom.lessons_of_class(lesson)) if is_open else {}
    return [
        {
            "id": each.id,
            "pupil": each.pupil.id,
            "name": each.pupil.name,
            "absent": each.pupil.absent,
            "was": each.was,
            "doubt": doubts.get(each.id),
        }
        for each in claims
    ]


def _quiz(sitting: Sitting) -> Json:
    lesson = sitting.lesson
    return {
        "number": sitting.set.number,
        "rule": lesson.position(sitting.set.rule),
        "opened": sitting.set.opened,
        "handed_in": len(sitting.papers()),
        "pupils": len(lesson.pupils),
    }


def _is_taken(seat: Seat, snapshot: Snapshot | None) -> bool:
    player = snapshot.players.get(seat.id) if snapshot else None
    return bool(player and player.device)


def _table(lesson: Lesson, number: int, snapshot: Snapshot, idle_s: float) -> Json:
    current = snapshot.game.round
    seats = lesson.seats_at(number)
    going = progress(current, idle_s)
    reached = playing.reached(lesson, snapshot.game)
    return {
        "number": number,
        "name": snapshot.record.name,
        "seats": len(seats),
        "joined": sum(_is_taken(seat, snapshot) for seat in seats),
        "waiting_master": snapshot.waiting_master,
        "rule": reached,
        "next": lesson.rules[reached].id if reached < len(lesson.rules) else None,
        "state": going.state if snapshot.present or current.over else "waiting",
        "reasons": list(going.reasons) if snapshot.present else [],
        "found": current.winner is not None,
        "solved": sum(each.winner is not None for each in snapshot.game.rounds),
        "takes_turns": current.mode is Mode.TURNS,
        "koans": len(current.koans),
        "guesses": going.guesses,
        "stones": [koan.stone for koan in current.koans.values()][-_STONES_SHOWN:],
    }
