"""What the teacher sees. The board is made for projecting: it has no rule, guess, pupil's name or table's code."""

from collections.abc import Callable
from dataclasses import asdict

from companion.game.public import Json, statement
from companion.game.words import Mode
from companion.service.classroom.idle_clock import idling
from companion.service.classroom.lessons import classroom, unseen, waiting_master
from companion.service.tables import Snapshot
from companion.teaching.analysis.progress import progress
from companion.teaching.lessons import playing
from companion.teaching.lessons.model import Format, Lesson, Seat
from companion.teaching.lessons.swaps import variant
from companion.web.context import services

_STONES_SHOWN = 16


def snapshots(lesson: Lesson) -> dict[int, Snapshot]:
    return {number: table.snapshot for number, table in classroom().tables(lesson)}


def board_view(lesson: Lesson) -> Json:
    live = dict(classroom().tables(lesson))
    tables = {number: table.snapshot for number, table in live.items()}
    games = [now.game for now in tables.values()]
    rounds = [each for game in games for each in playing.rounds_of(game)]
    # Where pupils are masters, a table with nobody at it cannot begin, and must not hold the others back.
    able = [now.game for now in tables.values() if now.present or lesson.format is not Format.PUPILS] or games
    rules = []
    for position, planned in enumerate(lesson.rules, 1):
        played = [each for each in rounds if each.planned == planned.id]
        rules.append(
            {
                "id": planned.id,
                "position": position,
                "released": planned.released,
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
        "tables": [_table(lesson, number, now, idling().seconds(live[number])) for number, now in tables.items()],
    }


def seats_view(lesson: Lesson, name_of: Callable[[Seat], str]) -> list[Json]:
    tables = snapshots(lesson)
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
    """For the teacher's eyes alone."""
    begun = {each.planned for now in snapshots(lesson).values() for each in playing.rounds_of(now.game)}
    to_see = {seat for now in snapshots(lesson).values() for seat in unseen(lesson, now)}
    seat_of = {pupil: seat for seat in lesson.seats if not seat.vacated for pupil in seat.pupils}
    return {
        "lesson": {
            **{name: getattr(lesson, name) for name in ("code", "name", "title", "format", "mode", "plan", "swapped")},
            "key": services().store.secret.teacher_key(lesson.code),
        },
        "rules": [
            {
                "id": planned.id,
                "rule": statement(planned.rule),
                "note": planned.note,
                "released": planned.released,
                "begun": planned.id in begun,
                "variants": [variant(lesson, planned, number).rule.text for number in lesson.numbers],
            }
            for planned in lesson.rules
        ],
        "tables": [{**table, "code": lesson.table(table["number"])} for table in seats_view(lesson, lesson.name_of)],
        "unseen": [seat.id for seat in lesson.seats if seat.id in to_see],
        "waiting_masters": list(filter(None, map(waiting_master, snapshots(lesson).values()))),
        "pupils": [
            {**asdict(each), "seat": seat_of[each.id].id if each.id in seat_of else None} for each in lesson.pupils
        ],
    }


def _is_taken(seat: Seat, now: Snapshot | None) -> bool:
    player = now.players.get(seat.id) if now else None
    return bool(player and player.device)


def _table(lesson: Lesson, number: int, now: Snapshot, idle_s: float) -> Json:
    current, seats = now.game.round, lesson.seats_at(number)
    going, reached = progress(current, idle_s), playing.reached(lesson, now.game)
    return {
        "number": number,
        "name": now.record.name,
        "seats": len(seats),
        "joined": sum(_is_taken(seat, now) for seat in seats),
        "unseen": len(unseen(lesson, now)),
        "waiting_master": waiting_master(now),
        "rule": reached,
        "next": lesson.rules[reached].id if reached < len(lesson.rules) else None,
        "state": going.state if now.present or current.over else "waiting",
        "reasons": list(going.reasons) if now.present else [],
        "found": current.winner is not None,
        "solved": sum(each.winner is not None for each in playing.rounds_of(now.game)),
        "takes_turns": current.mode is Mode.TURNS,
        "koans": len(current.koans),
        "guesses": going.guesses,
        "stones": [koan.stone for koan in current.koans.values()][-_STONES_SHOWN:],
    }
