"""The teacher's pages. They only show things: every change goes through the API."""

from collections.abc import Iterable

from flask import Response, jsonify, render_template, request, url_for
from werkzeug.exceptions import Forbidden, NotFound

from companion.game.public import look
from companion.game.sighting import Sighting
from companion.game.words import Settings
from companion.service.history.class_record import ClassRecord
from companion.service.history.rounds import records_at
from companion.service.tables import Snapshot
from companion.teaching.lessons import classes, playing, register
from companion.teaching.lessons.model import MAX_TABLES, MAX_TEAM, Lesson
from companion.teaching.plans import plans
from companion.teaching.rosters import Roster
from companion.web import glossary
from companion.web.http import access
from companion.web.http.context import Json, app, services
from companion.web.routes.lessons.views import board_view, desk_view, run_view
from companion.web.routing import AnyLesson, Routes, TaughtLesson
from koan.steps import building_steps
from koan.words import Stone

blueprint = Routes("lessons", __name__)


@blueprint.get("/lessons")
def own() -> str:
    lessons, unreadable = services().classroom.listed(access.device())
    if not (lessons or unreadable or access.is_host()):
        return render_template("lessons/sign_in.html")
    by_class = dict[str, list[Lesson]]()
    for lesson in lessons:
        by_class.setdefault(lesson.class_id or lesson.code, []).append(lesson)
    return render_template("lessons/list.html", classes=by_class.values(), problems=unreadable, plans=plans().values())


@blueprint.get("/lessons/new")
def new() -> str:
    """The form for a lesson. `like` is an earlier one, whose class and tables are offered again."""
    if not access.is_host():
        return render_template("lessons/sign_in.html")
    like = access.taught_lesson(request.args["like"]) if request.args.get("like") else None
    return render_template(
        "lessons/new.html",
        like=like,
        roster=Roster(classes.seating_of(like)).text if like and like.pupils else "",
        settings=like.settings if like else Settings(),
        plans=plans().values(),
        chosen=plans().get(request.args.get("plan", ""), next(iter(plans().values()))),
        most_tables=MAX_TABLES,
        largest_team=MAX_TEAM,
    )


@blueprint.get("/lessons/plans/<key>")
def plan(key: str) -> str:
    """A plan to print."""
    if not services().store.lessons.taught_by(access.device()) and not access.is_host():
        raise Forbidden("A lesson plan has its rules in it, so it is for teachers; sign in as the host first.")
    if key not in plans():
        raise NotFound
    return render_template("lessons/plan.html", plan=plans()[key], opener_uri=glossary.picture)


@blueprint.get("/lessons/<code>")
def board(lesson: AnyLesson) -> str:
    """The board."""
    if not access.viewer().teaches(lesson.code):
        return render_template("lessons/recover.html", lesson=lesson, is_host=access.is_host())
    address = access.site() + url_for("lessons_joining.entry", code=lesson.code)
    view = {**board_view(lesson), "terms": lesson.settings.terms}
    return render_template("lessons/board.html", **view, join_url=address, is_hosted=bool(app().hosting))


@blueprint.get("/api/lessons/<code>/parts")
def board_parts(lesson: TaughtLesson) -> Response:
    """The board as HTML."""
    view = {**board_view(lesson), "terms": lesson.settings.terms}
    return jsonify(_parts("board", ("tables", "rules"), view))


@blueprint.get("/lessons/<code>/run")
def run(lesson: TaughtLesson) -> str:
    """The one page from which the teacher runs the lesson. It is not for the projector."""
    return render_template("lessons/run.html", **run_view(lesson))


@blueprint.get("/api/lessons/<code>/run/parts")
def run_parts(lesson: TaughtLesson) -> Response:
    view = run_view(lesson)
    return jsonify(_parts("board", ("rules", "tables"), view) | _parts("run", ("step", "needs", "pupils"), view))


def _parts(page: str, names: Iterable[str], view: Json) -> dict[str, str]:
    return {name: render_template(f"lessons/{page}_{name}.html", **view) for name in names}


@blueprint.get("/lessons/<code>/desk")
def desk(lesson: TaughtLesson) -> str:
    invitation = access.join_url(url_for("lessons_joining.entry", code=lesson.code)) if app().hosting else None
    return render_template("lessons/desk.html", **desk_view(lesson), invitation=invitation)


@blueprint.get("/lessons/<code>/results")
def results(lesson: TaughtLesson) -> str:
    """The released rules, for the class to talk over."""
    played = [
        (planned.planned, snapshot.record, record)
        for snapshot in services().classroom.snapshots(lesson).values()
        for planned, record in zip(snapshot.game.rounds, records_at(snapshot), strict=True)
    ]
    rules = [
        (position, [(table, record) for rule, table, record in played if rule == planned.id])
        for position, planned in enumerate(lesson.rules, 1)
        if lesson.shows(planned.id)
    ]
    return render_template("lessons/results.html", lesson=lesson, rules=rules)


@blueprint.get("/lessons/<code>/class")
def of_class(lesson: TaughtLesson) -> str:
    """The class's record."""
    return render_template("classes/class.html", lesson=lesson, record=ClassRecord(access.viewer(), lesson))


@blueprint.get("/lessons/<code>/pupils/<pupil>")
def of_pupil(lesson: TaughtLesson, pupil: str) -> str:
    """A pupil's record, by their id in this lesson or as a person."""
    person = next((each.person for each in lesson.pupils if each.id == pupil), pupil)
    record = ClassRecord(access.viewer(), lesson)
    if not (found := next((each for each in record.pupils if each.person == person), None)):
        raise NotFound("That pupil is no longer in the class; choose one from the class’s page.")
    doubts = {each.code: register.doubts(each, record.claims(each), ()) for each in record.lessons}
    return render_template("classes/pupil.html", lesson=lesson, record=record, pupil=found, doubts=doubts)


@blueprint.get("/lessons/<code>/sheet")
def sheet(lesson: TaughtLesson) -> str:
    """A sheet for putting each table back as it was. It has only what that table has seen, so it can be handed out."""
    unfinished = [
        snapshot
        for snapshot in services().classroom.snapshots(lesson).values()
        if snapshot.game.round.number and not snapshot.game.round.over
    ]
    tables = [_to_rebuild(lesson, snapshot) for snapshot in unfinished]
    return render_template("lessons/sheet.html", lesson=lesson, terms=lesson.settings.terms, tables=tables)


def _to_rebuild(lesson: Lesson, snapshot: Snapshot) -> Json:
    game = snapshot.game
    names = snapshot.names

    def shown(seen: Sighting, number: int | None = None, stone: Stone | None = None) -> Json:
        steps = building_steps(facts.reading.koan) if (facts := seen.public_facts) and facts.reading else []
        return {**look(seen), "steps": steps, "number": number, "stone": stone}

    koans = [shown(koan.sighting, koan.number, koan.stone) for koan in game.round.on_table]
    if called := game.round.shown_koan:
        koans.append(shown(called))
    return {
        "code": snapshot.record.code,
        "name": snapshot.record.name,
        "rule": playing.reached(lesson, game),
        "koans": koans,
        "master": names.get(game.round.master.player or ""),
        "builder": names.get(game.builder or ""),
        "stones": [
            (names[player], count) for player in game.students if (count := game.round.turns.stones.get(player))
        ],
    }
