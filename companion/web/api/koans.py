"""How koans reach the master: from a picture or the editor, and by merging or splitting those."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, Response, request

from calibration.camera import MAX_BYTES
from calibration.setup import Setup
from companion.game.moves import drafts
from companion.game.sighting import Sighting
from companion.game.words import Origin, Settings, new_id
from companion.store.records import Attachments
from companion.web import access
from companion.web.api.acting import as_master, masters_table
from companion.web.editor import MAX_PIECES
from companion.web.fields import Fields
from companion.web.photos import Reception, crop_again, receive
from companion.web.services import Services, services
from companion.web.tables import Change, Snapshot
from koan.core import Koan
from koan.errors import InputError
from koan.graphs import graph_from_json, parse_graph
from koan.notation import parse_koan
from koan.serial import koan_from_json
from koan.staging import posed
from koan.variants import AnyKoan
from vision.pictures import decode_picture
from vision.reader import read_as_set_up

blueprint = Blueprint("koans", __name__, url_prefix="/api/tables/<code>/master")
_MOST_PARTS = 8


def read_picture(using: Services, content: bytes, calibration: bytes | None, settings: Settings) -> Reception:
    setup = Setup.parse(calibration) if calibration else None
    with using.reading.turn():
        picture = decode_picture(content)
        if not settings.pyramids:
            return receive(picture, (), None, calibrated=False)
        table = read_as_set_up(using.reader, picture, setup, settings.colours)
        return receive(picture, table.koans, table.camera, table.calibrated)


def with_picture(now: Snapshot, reception: Reception) -> Change:
    made = drafts.add_picture(now.game, reception.overview, reception.sightings)
    return Change(made, Attachments(photos=reception.photos))


@blueprint.post("/picture")
def picture(code: str) -> Response:
    table = masters_table(code)
    access.count_work()
    reception = posted_picture(table.snapshot.game.settings)
    return as_master(table, lambda now: with_picture(now, reception))


def posted_picture(settings: Settings) -> Reception:
    file, calibration = request.files.get("picture"), request.files.get("calibration")
    if file is None:
        raise InputError("Choose a picture of the table, and send it as the form’s file “picture”.")
    given = calibration.read(MAX_BYTES + 1) or b" " if calibration else None
    return read_picture(services(), file.read(), given, settings)


def posted_koan(fields: Fields, settings: Settings) -> AnyKoan:
    """The koan in a request, of the kind that the table plays with: `facts` as JSON or `notation` as a line."""
    notation = fields.optional("notation")
    if settings.graphs:
        return parse_graph(notation) if notation else graph_from_json(fields.raw("facts"))
    return _stated(parse_koan(notation, posed=False) if notation else koan_from_json(fields.raw("facts")))


@blueprint.post("/build")
def build(code: str) -> Response:
    """A new koan, or with `koan` that one's true facts."""
    table, fields = masters_table(code), Fields.posted()
    facts, koan = posted_koan(fields, table.snapshot.game.settings), fields.optional("koan")
    return as_master(
        table, lambda now: drafts.restate(now.game, koan, facts) if koan else drafts.add(now.game, [facts])
    )


@blueprint.post("/regroup")
def regroup(code: str) -> Response:
    """Merges or splits: the `koans` that the master confirmed in the editor take the place of the drafts `replaced`."""
    table, fields = masters_table(code), Fields.posted()
    if table.snapshot.game.settings.graphs:
        raise InputError("Graphs are not merged or split; edit one, and discard the other.")
    replaced, stated = fields.texts("replaced"), fields.raw("koans")
    if not replaced or not isinstance(stated, list) or not 1 <= len(stated) <= _MOST_PARTS:
        raise InputError(f"Name the koans replaced, and give from 1 to {_MOST_PARTS} koans to take their place.")
    koans = [_stated(koan_from_json(each)) for each in stated]

    def change(now: Snapshot) -> Change:
        old, photos = [now.game.round.draft(koan) for koan in replaced], dict[str, bytes]()
        new = [_pictured(now, koan, old, photos) for koan in koans]
        return Change(drafts.regroup(now.game, replaced, new), Attachments(photos=photos))

    return as_master(table, change)


def _stated(koan: Koan) -> Koan:
    """The koan with poses, found now so that no drawing of it has to search for them."""
    if len(koan) > MAX_PIECES:
        raise InputError(f"A koan given by hand may have at most {MAX_PIECES} pieces; use fewer.")
    return posed(koan)


def _pictured(now: Snapshot, koan: Koan, old: Sequence[Sighting], photos: dict[str, bytes]) -> Sighting:
    """The koan with a photo of it alone, added to `photos`, if it lies where those replaced lay in the last picture."""
    overview = now.game.round.overview
    places = [each.place for each in old if overview and each.place and each.place.picture == overview.id]
    jpeg = services().store.photo(now.record.code, overview.id) if overview and places else None
    cut = crop_again(overview, jpeg, koan, [place.box_px for place in places]) if overview and jpeg else None
    if not cut:
        return Sighting.stated(koan)
    photo = new_id()
    box, photos[photo] = cut
    return replace(Sighting.stated(koan, Origin.PICTURE), photo=photo, place=replace(places[0], box_px=box))
