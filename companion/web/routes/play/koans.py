"""How koans reach the master: from a picture or the editor, and by merging or splitting those."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, Response, request

from calibration.camera import MAX_BYTES
from calibration.setup import Setup
from companion.game.moves import drafts
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.words import Origin, Settings, new_id
from companion.service.photos import Reception, receive
from companion.service.photos.carrying import with_corrections
from companion.service.photos.crops import opened, with_photos
from companion.service.photos.earlier import earlier_of
from companion.service.photos.outlines import bearing_deg, camera_of
from companion.service.photos.regrouping import as_koan
from companion.service.tables import Change, Snapshot
from companion.store.records import Attachments
from companion.web.http import access
from companion.web.http.acting import as_master, masters_table
from companion.web.http.fields import Fields
from companion.web.http.measuring import koan_given, limited_effort, within_limits
from companion.web.routes.play.grouping import regrouped
from companion.web.services import Services, services
from koan.core import Koan
from koan.errors import InputError
from koan.graphs import graph_from_json, parse_graph
from koan.notation import parse_koan
from koan.posing.shown import posed
from koan.variants import AnyKoan
from vision.pictures import decode_picture
from vision.pipeline.select_crops import MAX_AXES
from vision.reader import WORKING_SIDE_PX, read_as_set_up
from vision.table import Earlier, outline_px, overlap

blueprint = Blueprint("koans", __name__, url_prefix="/api/tables/<code>/master")
_MOST_PARTS = 8
#: Every table waits while a picture is read, and a student's need show only their own koan.
STUDENTS_AXES = 50


def read_picture(
    using: Services,
    content: bytes,
    calibration: bytes | None,
    settings: Settings,
    earlier: Earlier | None = None,
    most_axes: int = MAX_AXES,
) -> Reception:
    setup = Setup.parse(calibration) if calibration else None
    with using.reading.turn():
        picture = decode_picture(content, max_side_px=WORKING_SIDE_PX)
        if not settings.pyramids:
            return receive(picture, (), None, calibrated=False)
        table = read_as_set_up(using.reader, picture, setup, settings.colours, earlier=earlier, most_axes=most_axes)
        return receive(picture, table.koans, table.camera, table.calibrated, table.stones)


def with_picture(now: Snapshot, reception: Reception) -> Change:
    reception, carried = with_corrections(now.game.round, reception)
    made = drafts.add_picture(now.game, reception.overview, reception.sightings, carried)
    return Change(made, Attachments(photos=reception.photos))


@blueprint.post("/picture")
def picture(code: str) -> Response:
    table = masters_table(code)
    access.count_work()
    before = table.snapshot
    reception = read_picture(services(), *_posted_files(), before.game.settings, earlier_of(before.history))
    return as_master(table, lambda now: with_picture(now, reception))


def posted_picture(settings: Settings) -> Reception:
    """A student's picture. It is read by itself, so that it tells them nothing of what the master has settled.

    If it seems to show only spare pieces, those are the koan that the student means.
    """
    reception = read_picture(services(), *_posted_files(), settings, most_axes=STUDENTS_AXES)
    if reception.sightings:
        return reception
    overview = reception.overview
    koans, photos = with_photos(
        [as_koan(each) for each in overview.supply], (), overview, opened(reception.photos[overview.id])
    )
    return Reception(overview, tuple(koans), photos)


def _posted_files() -> tuple[bytes, bytes | None]:
    """The picture, and its calibration if there is one."""
    file, calibration = request.files.get("picture"), request.files.get("calibration")
    if file is None:
        raise InputError("Choose a picture of the table, and send it as the form’s file “picture”.")
    given = calibration.read(MAX_BYTES + 1) or b" " if calibration else None
    return file.read(), given


def posted_koan(fields: Fields, settings: Settings) -> AnyKoan:
    """The koan in a request, of the kind that the table plays with: `facts` as JSON or `notation` as a line."""
    notation = fields.optional("notation")
    if settings.graphs:
        return parse_graph(notation) if notation else graph_from_json(fields.raw("facts"))
    with limited_effort():
        return _stated(parse_koan(notation, posed=False) if notation else koan_given(fields.raw("facts")))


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
    with limited_effort():
        koans = [_stated(koan_given(each)) for each in stated]

    def change(now: Snapshot) -> Change:
        old = [now.game.round.draft(koan) for koan in replaced]
        return regrouped(now, replaced, [_placed(now.game.round.overview, koan, old) for koan in koans])

    return as_master(table, change)


def _stated(koan: Koan) -> Koan:
    """The koan with poses, found now so that no drawing of it has to search for them."""
    return posed(within_limits(koan))


def _placed(overview: Overview | None, koan: Koan, old: Sequence[Sighting]) -> Sighting:
    """The koan with its place, if it lies where those replaced lay in the last picture."""
    camera = camera_of(overview) if overview else None
    places = [each.place for each in old if overview and each.place and overview.shows(each)]
    box = outline_px(koan.solids, camera) if camera and koan.solids else None
    if not camera or not box or not any(overlap(box, place.box_px) for place in places):
        return Sighting.stated(koan)
    facts, place = Facts.stated(koan).seen_from(bearing_deg(camera, box)), replace(places[0], box_px=box)
    return Sighting(new_id(), Origin.PICTURE, facts, trusted=True, place=place, as_read=facts, regrouped=True)
