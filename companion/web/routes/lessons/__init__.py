"""Lessons: the teacher's pages and API, and how pupils reach their seats."""

from flask import Flask


def install(app: Flask) -> None:
    # Other features import `teachers`, and must not thereby import the routes, which import them.
    from companion.service.classroom.idle_clock import Idling
    from companion.service.classroom.lessons import Classroom
    from companion.web.routes.lessons import api, joining, pages

    app.extensions["zendo.lessons"] = Classroom(app.extensions["zendo"])
    idling = app.extensions["zendo.idling"] = Idling()
    app.extensions["zendo"].tables.followers.append(idling.look)
    for module in (api, joining, pages):
        app.register_blueprint(module.blueprint)
