"""A phone's photo from the side, weighed together with a koan's first reading."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import Conflict

from companion.game.errors import IllegalMoveError
from companion.game.events import Event, KoanRevised
from companion.game.sighting import Facts
from companion.service.tables import Snapshot
from companion.web.context import services
from companion.web.http import access
from companion.web.http.bodies import Fields
from companion.web.http.moves import as_master, masters_table
from koan.errors import InputError
from vision.pictures import decode_picture
from vision.reader import WORKING_SIDE_PX, Reader
from vision.second_look import second_look

blueprint = Blueprint("second_look", __name__, url_prefix="/api/tables/<code>/master")


@blueprint.post("/second-look")
def look_again(code: str) -> Response:
    """Like an answer to a question, it leaves the koan unconfirmed, so that no drawing appears for the students."""
    table, using = masters_table(code), services()
    koan, file, game = Fields.posted().text("koan"), request.files.get("picture"), table.snapshot.game
    before = game.round.sighting(koan)
    if file is None:
        raise InputError("Take a photo of the koan from the side, and send it as the form’s file “picture”.")
    if before.trusted or not before.reading:
        raise IllegalMoveError("That koan has no doubtful reading to settle; if it is wrong, correct it in the editor.")
    if not isinstance(using.reader, Reader):
        raise Conflict("This server’s recogniser cannot take a second look; correct the koan in the editor.")
    access.count_work()
    with using.reading.turn():
        reading = second_look(
            using.reader,
            before.reading,
            decode_picture(file.read(), max_side_px=WORKING_SIDE_PX),
            game.settings.colours,
        )

    def revise(now: Snapshot) -> list[Event]:
        if now.game.round.sighting(koan).facts != before.facts:
            raise IllegalMoveError("That koan changed while the photo was being read; take another if it is needed.")
        return [KoanRevised(koan, Facts.of(reading), confirmed=False)]

    return as_master(table, revise)
