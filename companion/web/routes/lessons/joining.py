"""The pupils' side of a lesson: finding a seat, and going on to the next rule."""

from flask import Blueprint, Response, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from companion.game.errors import IllegalMoveError
from companion.service.classroom.lessons import classroom
from companion.store.secret import tidy_code
from companion.teaching.lessons import playing
from companion.teaching.lessons.model import CODE_LENGTH, Format, Lesson
from companion.teaching.lessons.roster import NAME_LENGTH
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import saved
from companion.web.routes.lessons.teachers import lesson_at, teaches
from companion.web.routes.lessons.views import seats_view
from companion.web.routes.play.lobby import player_named

blueprint = Blueprint("lessons_joining", __name__)
#: A table's own ways to do what, in a lesson, must go through its roster.
_BY_THE_ROSTER = {
    "lobby.join": "This table is part of a lesson; join with the code on the teacher’s screen.",
    "lobby.come_back": "This table is part of a lesson; ask the teacher to free your seat, and tap your name again.",
    "host.rename_player": "This table is part of a lesson; rename its pupils at the teacher’s desk.",
}


@blueprint.before_app_request
def _through_the_lesson() -> ResponseReturnValue | None:
    if request.endpoint == "pages.by_code" and len(code := tidy_code(request.args.get("code", ""))) == CODE_LENGTH:
        return redirect(url_for("lessons_joining.door", code=lesson_at(code).code))
    asked = request.view_args or {}
    is_adding = request.endpoint == "master.act" and asked["move"] == "add-player"
    if not is_adding and request.endpoint not in ("pages.door", *_BY_THE_ROSTER):
        return None
    now = access.table_at(asked["code"]).snapshot
    if not now.game.lesson:
        return None
    if request.endpoint in _BY_THE_ROSTER:
        raise IllegalMoveError(_BY_THE_ROSTER[request.endpoint])
    if is_adding:
        access.require_master(now)
        # The teacher can rename and erase only those on the roster.
        if not player_named(now, Fields.posted().text("name", NAME_LENGTH)):
            raise IllegalMoveError(
                "This table is part of a lesson; give the name as the game showed it, or ask the teacher to add it."
            )
        return None
    if now.is_master(access.device()) or now.seat_of(access.device()):
        return None
    return redirect(url_for("lessons.board" if teaches(now) else "lessons_joining.door", code=now.game.lesson))


@blueprint.get("/l/<code>")
def door(code: str) -> ResponseReturnValue:
    """The address in the board's QR code."""
    lesson = lesson_at(code)
    held = classroom().seat_of(lesson, access.device())
    table = services().tables.find(lesson.table(held.table)) if held else None
    if table and table.snapshot.seat_of(access.device()):
        return redirect(url_for("pages.door", code=table.code))
    return render_template("lessons/join.html", lesson=lesson, tables=_open_seats(lesson), held=held)


@blueprint.get("/api/lessons/<code>/seats")
def seats(code: str) -> Response:
    lesson = lesson_at(code)
    return jsonify(name=lesson.name, tables=_open_seats(lesson))


@blueprint.post("/api/lessons/<code>/join")
def join(code: str) -> Response:
    lesson, fields = lesson_at(code), Fields.posted()
    if lesson.format is Format.CLASS:
        raise IllegalMoveError("This lesson is played by show of hands; watch the teacher’s screen.")
    seat = fields.optional("seat")
    name = None if seat else fields.text("name", NAME_LENGTH)
    return jsonify(table=classroom().claim(lesson.code, seat, name, access.device(), access.request_key()))


@blueprint.post("/api/tables/<code>/lesson/next")
def next_rule(code: str) -> Response:
    """Everyone at the table is offered this, so all but the first to ask after a round get nothing more."""
    now = access.table_at(code).snapshot
    if not now.is_master(access.device()):
        access.require_seat(now)
    if not now.game.lesson:
        raise IllegalMoveError("This table is not part of a lesson; start its next round in the usual way.")
    if Fields.posted().text("round") != now.game.round.id:
        return saved()
    lesson = classroom().get(now.game.lesson)
    if not now.game.round.over:
        raise IllegalMoveError("This round is not over; play on until someone finds the rule.")
    if (reached := playing.reached(lesson, now.game)) >= len(lesson.rules):
        raise IllegalMoveError("That was the lesson’s last rule; tell the teacher that you have finished.")
    if not lesson.self_paced:
        raise IllegalMoveError("The teacher starts each rule in this lesson; wait for the other tables.")
    number = lesson.tables.index(now.record.code) + 1
    classroom().start(lesson.code, lesson.rules[reached].id, number, access.request_key())
    return saved()


def _open_seats(lesson: Lesson) -> list[dict[str, object]]:
    return [] if lesson.format is Format.CLASS else seats_view(lesson, lesson.short_name_of)
