"""Reports, spreadsheets and archives of tables and lessons."""

import io
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import IO, Annotated

from flask import Response, jsonify, render_template, request, send_file
from PIL import Image
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import Forbidden

from companion.service.history.exports import Subject, export_archive, import_upload, lesson_subject, table_subject
from companion.service.history.rounds import debrief_of
from companion.teaching import report
from companion.teaching.analysis.plots import accuracy_plot
from companion.teaching.archive import MAX_BYTES, ArchiveError
from companion.teaching.archive.format import megabytes
from companion.teaching.report import ReportedTable, Sheet
from companion.web.drawings import data_uri
from companion.web.http import access
from companion.web.http.bodies import Upload
from companion.web.http.context import Json, app, services
from companion.web.routing import Routes

blueprint = Routes("exports", __name__)

#: The start of each route. A table's pages are under /t, and a lesson's under /lessons.
PAGE = "/<any(t, lessons):kind>/<code>"
API = "/api/<any(tables, lessons):kind>/<code>"
_FORM_BYTES = 2**16

#: About 200 dots an inch at the size that a photo is printed.
_PHOTO_PX = 320


@blueprint.get(f"{PAGE}/export")
def choices(kind: str, code: str) -> str:
    return render_template("exports/choices.html", subject=_subject_at(kind, code), sheets=list(Sheet))


@blueprint.get(f"{PAGE}/report")
def show_report(kind: str, code: str) -> Response:
    """The report. `?brief` leaves out the debriefs, and `?download` asks the browser to save it."""
    subject = _subject_at(kind, code)
    access.count_work()
    tables = subject.played()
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
        photo_uri=photo_uri,
    )
    content = io.BytesIO(html.encode(errors="replace"))
    return _file(content, "text/html", subject.file_name("report.html"), "download" in request.args)


@blueprint.get(f"{API}/<any({', '.join(Sheet)}):sheet>.csv")
def spreadsheet(kind: str, code: str, sheet: str) -> Response:
    """`?semicolons` changes the separator."""
    subject = _subject_at(kind, code)
    separator = ";" if "semicolons" in request.args else ","
    content = report.spreadsheet(Sheet(sheet), subject.played(), separator, subject.terms)
    return _file(io.BytesIO(content), "text/csv", subject.file_name(f"{sheet}.csv"))


@blueprint.get("/host/archive")
def archives_page() -> str:
    lessons = services().classroom.listed()
    # A hosted server's proxy is set up for pictures, and would refuse more without saying why.
    most = services().limits.picture_bytes if app().hosting else MAX_BYTES
    return render_template(
        "exports/archives.html", lessons=lessons, is_teacher=access.viewer().teaches, most_archive_bytes=most
    )


@blueprint.get(f"{API}/archive")
def of_one(kind: str, code: str) -> Response:
    """An archive. A lesson's table is archived only with its lesson."""
    subject = _subject_at(kind, code)
    if not subject.may_archive:
        raise Forbidden("An archive is for the master, the teacher or the host; take the report or a spreadsheet.")
    name = subject.file_name("archive.zip")
    return _send_archive(name, lessons=[subject.code]) if subject.lesson else _send_archive(name, tables=[subject.code])


@blueprint.get("/api/host/archive")
def of_everything() -> Response:
    """An archive of every table and lesson."""
    return _send_archive("Zendo-archive.zip")


def _allow_large_upload() -> None:
    request.max_content_length = MAX_BYTES + _FORM_BYTES
    if (request.content_length or 0) > request.max_content_length:
        raise ArchiveError(f"That archive is over {megabytes(MAX_BYTES)}. Nothing was imported; export it in parts.")


@blueprint.post("/api/host/archive", check=_allow_large_upload)
def take_in(*, archive: Annotated[FileStorage, Upload("Choose an archive")]) -> Response:
    """Imports an archive."""
    imported = import_upload(access.viewer(), archive.stream, services().limits.tables)
    services().history_index.refresh()
    return jsonify(asdict(imported))


def _subject_at(kind: str, code: str) -> Subject:
    if kind == "lessons":
        return lesson_subject(access.viewer(), access.taught_lesson(code, or_hosted=True))
    return table_subject(access.viewer(), access.table_at(code).snapshot)


def _send_archive(name: str, tables: Sequence[str] = (), lessons: Sequence[str] = ()) -> Response:
    access.count_work()
    with ExitStack() as opened:
        file = opened.enter_context(tempfile.TemporaryFile(dir=services().store.folder))
        export_archive(access.viewer(), file, tables, lessons)
        size = file.tell()
        file.seek(0)
        response = _file(file, "application/zip", name)
        opened.pop_all()
    response.content_length = size
    return response


def _file(content: IO[bytes], mimetype: str, name: str, download: bool = True) -> Response:
    response = send_file(content, mimetype, as_attachment=download, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def _by_rule(tables: Sequence[ReportedTable]) -> list[Json]:
    """For each of a lesson's rules that has been begun, each table's round of it."""
    found = []
    for position in sorted({position for table in tables for position in table.positions.values()}):
        rounds = [(table, each) for table in tables for each in table.rounds if table.positions[each.id] == position]
        mondos = report.mondo_score(each for _, each in rounds)
        found.append({"position": position, "rounds": rounds, "mondos": mondos})
    return found


def photo_uri(code: str, photo: str | None) -> str | None:
    """A photo, made small, as an address that holds it."""
    if not photo or not (jpeg := services().store.photo(code, photo)):
        return None
    with Image.open(io.BytesIO(jpeg)) as image:
        image.thumbnail((_PHOTO_PX, _PHOTO_PX))
        image.save(small := io.BytesIO(), "JPEG", quality=80)
    return data_uri(small.getvalue())
