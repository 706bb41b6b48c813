"""Past rounds, with their replays and debriefs, and hints for the master of the round in play."""

from flask import Flask

from companion.service.history import index
from companion.store.records import local_day
from companion.teaching.analysis import plots
from companion.web.routes.history import hints, listing, pictures, replay
from koan.variants import describe_any


def install(app: Flask) -> None:
    services = app.extensions["zendo"]
    services.stopping.enter_context(index.kept(services))
    for module in (listing, replay, pictures, hints):
        app.register_blueprint(module.blueprint)
    app.jinja_env.globals.update(
        plots=plots,
        local_day=local_day,
        koan_uri=pictures.koan_uri,
        look_of=pictures.look_of,
        colours_of=pictures.colours_of,
        describe_koan=describe_any,
    )
