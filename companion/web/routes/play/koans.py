"""How koans reach the master: from a picture or the editor, and by merging or splitting those."""

from typing import Annotated

from flask import Response
from werkzeug.datastructures import FileStorage

from companion.game.moves import drafts
from companion.service.fields import Text, Texts, Unparsed
from companion.service.photos import draft_moves
from companion.service.photos.earlier import earlier_of
from companion.web.http import access
from companion.web.http.bodies import Upload
from companion.web.http.context import services
from companion.web.http.koan_limits import koan_given, limited_effort, posed_now
from companion.web.http.moves import as_master
from companion.web.routes.play.requests import StatedKoan, TablePicture
from companion.web.routing import MastersTable, Routes
from koan.errors import InputError

blueprint = Routes("koans", __name__, url_prefix="/api/tables/<code>/master")
_MOST_PARTS = 8
_SidePicture = Annotated[FileStorage, Upload("Take a photo of the koan from the side")]


@blueprint.post("/picture")
def picture(table: MastersTable, *, asked: TablePicture) -> Response:
    """Reads a picture of the table, and makes drafts of its koans."""
    access.count_work()
    before = table.snapshot
    cropped = services().pictures.read(*asked.contents(), before.game.settings, earlier_of(before.history))
    return as_master(table, lambda snapshot: draft_moves.with_picture(snapshot, cropped))


@blueprint.post("/second-look")
def second_look(table: MastersTable, *, koan: Text, picture: _SidePicture) -> Response:
    """Weighs a draft's readings again by a `picture` from the side, at about 45°."""
    return as_master(
        table, services().pictures.look_again(table.snapshot.game, koan, picture.read(), access.count_work)
    )


@blueprint.post("/build")
def build(table: MastersTable, *, asked: StatedKoan) -> Response:
    facts = asked.parsed(table.snapshot.game.settings)
    koan = asked.koan
    return as_master(
        table,
        lambda snapshot: drafts.restate(snapshot.game, koan, facts) if koan else drafts.add(snapshot.game, [facts]),
    )


@blueprint.post("/regroup")
def regroup(table: MastersTable, *, replaced: Texts = (), koans: Unparsed = None) -> Response:
    """Merges or splits: the facts of 1 to 8 `koans` take the place of the drafts `replaced`."""
    drafts.require_pieces(table.snapshot.game)
    if not isinstance(koans, list) or not 1 <= len(koans) <= _MOST_PARTS:
        raise InputError(f"Give from 1 to {_MOST_PARTS} koans to take the place of those replaced.")
    with limited_effort():
        parts = [posed_now(koan_given(each)) for each in koans]
    if not replaced:
        return as_master(table, lambda snapshot: drafts.add(snapshot.game, parts))
    return as_master(table, lambda snapshot: draft_moves.replace_drafts(services().store, snapshot, replaced, parts))
