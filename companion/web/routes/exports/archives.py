"""Downloading and importing archives."""

import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict

from flask import Blueprint, Response, jsonify, render_template, request, send_file
from werkzeug.exceptions import Forbidden

from companion.service.history.exports import API, subject_at
from companion.teaching.archive import MAX_BYTES, ArchiveError, Exporter, import_archive, write_archive
from companion.teaching.archive.format import megabytes
from companion.teaching.lessons.model import lesson_from_json
from companion.web.context import services
from companion.web.http import access
from companion.web.http.hosting import hosting
from companion.web.routes.lessons.teachers import is_teacher
from koan.errors import InputError

blueprint = Blueprint("archives", __name__)
#: Two imports of one archive at once would each find that its codes were free.
_importing = threading.Lock()
_FORM_BYTES = 2**16


@blueprint.get("/host/archive")
def page() -> str:
    store = services().store
    if not store.is_host(access.device()):
        return render_template("host/sign_in.html")
    lessons = [lesson_from_json(store.lessons.get(code)) for code in store.lessons.codes()]
    # A hosted server's proxy is set up for pictures, and would refuse more without saying why.
    most = services().limits.picture_bytes if hosting() else MAX_BYTES
    return render_template("exports/archives.html", lessons=lessons, is_teacher=is_teacher, most_archive_bytes=most)


@blueprint.get(f"{API}/archive")
def of_one(kind: str, code: str) -> Response:
    subject = subject_at(kind, code)
    if not subject.may_archive:
        raise Forbidden("An archive is for the master, the teacher or the host; take the report or a spreadsheet.")
    name = subject.file_name("archive.zip")
    return _sent(name, lessons=[subject.code]) if subject.lesson else _sent(name, tables=[subject.code])


@blueprint.get("/api/host/archive")
def of_everything() -> Response:
    access.require_host()
    return _sent("Zendo-archive.zip")


@blueprint.post("/api/host/archive")
def take_in() -> Response:
    access.require_host()
    request.max_content_length = MAX_BYTES + _FORM_BYTES
    if (request.content_length or 0) > request.max_content_length:
        raise ArchiveError(f"That archive is over {megabytes(MAX_BYTES)}. Nothing was imported; export it in parts.")
    file = request.files.get("archive")
    if file is None:
        raise InputError("Choose an archive, and send it as the form’s file “archive”.")
    with _importing:
        imported = import_archive(services().store, file.stream, services().limits.tables, access.device())
    return jsonify(asdict(imported))


def _sent(name: str, tables: Sequence[str] = (), lessons: Sequence[str] = ()) -> Response:
    access.count_work()
    store, device = services().store, access.device()
    exporter = Exporter(lambda code, tenure: store.tenures(code).get(tenure) == device, is_teacher)
    with ExitStack() as opened:
        file = opened.enter_context(tempfile.TemporaryFile(dir=store.folder))
        write_archive(store, file, exporter, tables, lessons)
        size = file.tell()
        file.seek(0)
        response = send_file(file, "application/zip", as_attachment=True, download_name=name)
        opened.pop_all()
    response.content_length, response.headers["Cache-Control"] = size, "no-store"
    return response
