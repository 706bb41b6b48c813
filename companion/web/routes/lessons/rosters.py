"""The preview of a roster, in which the teacher ticks its columns and rows. Nothing is saved."""

from dataclasses import asdict

from flask import Response, jsonify
from werkzeug.datastructures import FileStorage

from companion.service.classroom.planning import Lines, OptionalLines
from companion.service.fields import OptionalText, RequestBody, Unparsed, structure_field
from companion.teaching.rosters import ticked_roster
from companion.teaching.rosters.cells import MAX_BYTES, Cells, read_cells
from companion.teaching.rosters.likely import Column, Ticks, likely_ticks
from companion.web.http import access
from companion.web.http.context import services
from companion.web.routing import Routes
from koan.errors import InputError

blueprint = Routes("rosters", __name__)


class PreviewRoster(RequestBody):
    """The `roster` is a form's file, or text as for a new lesson. Ticks that are left out are the likely ones.

    `columns` says what each holds, as in `given,family,,table`. `unticked` is the rows to leave out, as in `0,31`.
    """

    roster: Unparsed = ""
    sheet: OptionalText = None
    encoding: OptionalText = None
    columns: OptionalLines = None
    unticked: OptionalLines = None


def _require_teacher_or_host() -> None:
    if not services().store.lessons.taught_by(access.device()):
        access.require_host()


@blueprint.post("/api/lessons/roster", check=_require_teacher_or_host)
def preview(*, asked: PreviewRoster) -> tuple[Response, int]:
    """Gives the host or a teacher the `pupils`, `notes` and `text`, and the ticked `columns` and `rows`.

    The cells come with a refusal too, so that other ticks can mend it. `encoding` is one of the reply's `spellings`.
    """
    given = asked.roster
    content = given.read(MAX_BYTES + 1) if isinstance(given, FileStorage) else structure_field("roster", Lines, given)
    cells = read_cells(content, asked.sheet, asked.encoding)
    ticks = _ticks(cells, asked)
    width = max((len(row.cells) for row in cells.rows), default=0)
    grid = {
        "columns": [ticks.columns.get(at) for at in range(width)],
        "rows": [{**row._asdict(), "ticked": at not in ticks.left_out} for at, row in enumerate(cells.rows)],
        "sheets": cells.sheets,
        "sheet": cells.sheet,
        "spellings": list(cells.spellings.items()),
    }
    try:
        roster = ticked_roster(cells, ticks)
    except InputError as error:
        return jsonify(error=str(error), **grid), 400
    return jsonify(pupils=list(map(asdict, roster.pupils)), notes=list(roster.notes), text=roster.text, **grid), 200


def _ticks(cells: Cells, asked: PreviewRoster) -> Ticks:
    ticks = likely_ticks(cells.rows)
    if asked.columns is not None:
        kinds = enumerate(asked.columns.split(","))
        ticks = Ticks({at: structure_field("column", Column, kind) for at, kind in kinds if kind}, ticks.left_out)
    if asked.unticked is not None:
        indices = {str(at): at for at in range(len(cells.rows))}
        if not (chosen := set(filter(None, asked.unticked.split(",")))) <= indices.keys():
            raise InputError("Give the unticked rows by their indices, from 0, with commas between.")
        left_out = {at: ticks.left_out.get(at, "") for text, at in indices.items() if text in chosen}
        ticks = Ticks(ticks.columns, left_out, ticks.is_headed)
    return ticks
