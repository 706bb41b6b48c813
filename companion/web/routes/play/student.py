"""A student's moves."""

from functools import partial

from flask import Response, jsonify, url_for

from companion.game.moves import app_master, devices, guessing, marking, seating, submissions
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.words import CallKind
from companion.service.fields import Numbers, OptionalText, Text, structure_field
from companion.service.photos import draft_moves
from companion.service.photos.regrouping import Question
from companion.service.play import keys
from companion.service.play.wordings import Wording
from companion.service.tables import Student
from companion.web.http import access
from companion.web.http.bodies import posted
from companion.web.http.context import services
from companion.web.http.moves import Decision, as_student
from companion.web.routes.play.requests import Hands, NextRound, QuestionAnswer, StatedKoan, TablePicture
from companion.web.routes.play.views import sight_of
from companion.web.routing import AnySnapshot, AnyTable, Move, Routes, StudentsTable
from koan.words import Stone

blueprint = Routes("student", __name__, url_prefix="/api/tables/<code>/student")


def _vote(game: Game, player: str, shown: Hands, call: Text, stone: Stone | None = None) -> Decision:
    """A `stone`, or where a class shows hands, the counts `white` and `black`."""
    if stone is None and (shown.white, shown.black) != (None, None):
        return app_master.vote_by_hands(game, player, call, shown.hands)
    return marking.vote(game, call, player, structure_field("stone", Stone, stone))


def _next_round(me: Student, asked: NextRound) -> Decision:
    """`round` is the one just won, or any of the app's."""
    return devices.take_over(me.snapshot, me.player, access.device(), asked.round, asked.mode, asked.apps_level)


def _answer(game: Game, player: str, asked: QuestionAnswer) -> Decision:
    return submissions.answer(game, player, asked.koan, *asked.parsed())


def _one_or_two(me: Student, koan: Text, one: bool, other: OptionalText = None, keys: Numbers = ()) -> Decision:
    """The caller answers the view's `grouping`, giving back its `other` and `keys`. The app rules only after that."""
    return draft_moves.say_one_or_two(services().store, me, koan, Question(other or None, frozenset(keys)), one)


_move = partial(Move, given={"me": lambda me: me, "game": lambda me: me.game, "player": lambda me: me.player})

MOVES = {
    "vote": _move(_vote),
    "withdraw": _move(guessing.withdraw, "guess"),
    "pass": _move(seating.skip),
    "raise-hand": _move(seating.raise_hand),
    "lower-hand": _move(seating.lower_hand),
    "leave": _move(seating.leave),
    "next-round": _move(_next_round),
    #: Keeps one `koan` of the bench or of `choices`.
    "choose": _move(submissions.choose, "koan"),
    "answer": _move(_answer),
    "one-or-two": _move(_one_or_two),
    #: Says that the drawing is right, where the app is master.
    "confirm": _move(submissions.confirm, "koan"),
    "discard": _move(lambda game, player: submissions.submit(game, player, [])),
    #: Takes one's own koan out of the queue.
    "take-back": _move(submissions.take_back, "koan"),
    #: Stops waiting for the votes of the app's Mondo: for its caller, or anyone if they have no device.
    "reveal": _move(app_master.close_votes, "call"),
    #: Drops anyone's call, where the app is master.
    "cancel-call": _move(app_master.cancel_call, "call"),
    #: Passes over a student, where the app is master.
    "skip": _move(app_master.skip, "player"),
    #: Only the first seat may remove another, where the app is master.
    "remove-player": _move(app_master.remove, "player"),
    #: Asks to give the app's round up. `play-on` takes that back.
    "give-up": _move(lambda game, player: app_master.give_up(game, player)),
    "play-on": _move(lambda game, player: app_master.give_up(game, player, taken_back=True)),
}


@blueprint.post("/<move>", moves=MOVES)
def act(table: AnyTable, move: str) -> Response:
    values = posted()
    return as_student(table, lambda me: MOVES[move].make(me, values))


@blueprint.post("/guess")
def guess(table: StudentsTable, *, asked: Wording) -> Response:
    statement = asked.guess(table.snapshot.game, access.count_work)
    return as_student(table, lambda me: guessing.guess(me.game, me.player, statement))


@blueprint.post("/call")
def call(table: StudentsTable, *, asked: StatedKoan, kind: CallKind) -> Response:
    """Calls a koan on the table, a `koan` from the bench, or one given as `facts` or `notation`."""
    if asked.facts or asked.notation:
        built = Sighting.stated(asked.parsed(table.snapshot.game.settings))
        return as_student(table, lambda me: submissions.submit_and_call(me.game, kind, me.player, built))
    return as_student(table, lambda me: submissions.call(me.game, kind, me.player, asked.koan, sight_of(table).is_read))


@blueprint.post("/build")
def build(table: StudentsTable, *, asked: StatedKoan) -> Response:
    """Puts a koan on the bench, where nobody else sees it until it is called."""
    facts = asked.parsed(table.snapshot.game.settings)
    return as_student(table, lambda me: submissions.build(me.game, me.player, asked.koan, facts))


@blueprint.post("/picture")
def picture(table: StudentsTable, *, asked: TablePicture) -> Response:
    """Reads a picture, and puts its koans on the bench."""
    marking.require_opened(table.snapshot.game)
    access.count_work()
    cropped = services().pictures.read_students(*asked.contents(), table.snapshot.game.settings)
    return as_student(table, lambda me: draft_moves.bring_picture(me, cropped))


@blueprint.post("/key")
def key(snapshot: AnySnapshot) -> Response:
    """Gives the seat's `key` and `link`. They are on no page, where a neighbour or a shared screen could show them."""
    found = keys.seat_key(snapshot, access.require_seat(snapshot), services().store.secret)
    return jsonify(key=found, link=f"{access.join_url(url_for('pages.entry', code=snapshot.record.code))}#{found}")
