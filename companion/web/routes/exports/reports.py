"""The page of exports, the report, and the spreadsheets."""

import base64
import io
from collections.abc import Sequence
from importlib.resources import files

from flask import Blueprint, Response, render_template, request, send_file
from markupsafe import Markup
from PIL import Image

from companion.game.public import Json
from companion.teaching import report
from companion.teaching.analysis.plots import accuracy_plot
from companion.teaching.report import Played, Sheet
from companion.web.http import access
from companion.web.routes.exports.subjects import API, PAGE, subject_at
from companion.web.routes.history.pictures import koan_uri
from companion.web.routes.history.rounds import debrief_of
from companion.web.services import services

blueprint = Blueprint("reports", __name__)
_STYLES = ("theme.css", "history/debrief.css", "exports/report.css")
#: About 200 dots an inch at the size that a photo is printed.
_PHOTO_PX = 320


@blueprint.get(f"{PAGE}/export")
def choices(kind: str, code: str) -> str:
    return render_template("exports/choices.html", subject=subject_at(kind, code), sheets=list(Sheet))


@blueprint.get(f"{PAGE}/report")
def show_report(kind: str, code: str) -> Response:
    """`brief` leaves out the debriefs, and `download` asks the browser to save it."""
    subject = subject_at(kind, code)
    access.count_work()
    tables, static = subject.played(), files("companion.web") / "static"
    by_rule = _by_rule(tables)
    html = render_template(
        "exports/report.html",
        subject=subject,
        tables=tables,
        by_rule=by_rule,
        own_rounds=[(table, each) for table in tables for each in table.rounds],
        accuracy=accuracy_plot([(each["position"], *each["mondos"]) for each in by_rule], "Rule") if by_rule else None,
        report=report,
        debrief_of=None if "brief" in request.args else debrief_of,
        koan_uri=koan_uri,
        photo_uri=_photo_uri,
        styles=Markup("\n".join((static / name).read_text(encoding="utf-8") for name in _STYLES)),
    )
    return _file(
        html.encode(errors="replace"), "text/html", subject.file_name("report.html"), "download" in request.args
    )


@blueprint.get(f"{API}/<any({', '.join(Sheet)}):sheet>.csv")
def spreadsheet(kind: str, code: str, sheet: str) -> Response:
    """`semicolons` is for spreadsheets in languages that write a decimal comma."""
    subject = subject_at(kind, code)
    content = report.spreadsheet(Sheet(sheet), subject.played(), ";" if "semicolons" in request.args else ",")
    return _file(content, "text/csv", subject.file_name(f"{sheet}.csv"), download=True)


def _file(content: bytes, mimetype: str, name: str, download: bool) -> Response:
    response = send_file(io.BytesIO(content), mimetype, as_attachment=download, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def _by_rule(tables: Sequence[Played]) -> list[Json]:
    """For each of a lesson's rules that has been begun, each table's round of it."""
    found = []
    for position in sorted({position for table in tables for position in table.positions.values()}):
        rounds = [(table, each) for table in tables for each in table.rounds if table.positions[each.id] == position]
        mondos = report.mondo_score(each for _, each in rounds)
        found.append({"position": position, "rounds": rounds, "mondos": mondos})
    return found


def _photo_uri(code: str, photo: str | None) -> str | None:
    if not photo or not (jpeg := services().store.photo(code, photo)):
        return None
    with Image.open(io.BytesIO(jpeg)) as image:
        image.thumbnail((_PHOTO_PX, _PHOTO_PX))
        image.save(small := io.BytesIO(), "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(small.getvalue()).decode()
