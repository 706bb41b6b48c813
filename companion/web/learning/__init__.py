"""Learn my set: the host's guided page, and the master's corrections kept as examples."""

from flask import Flask

from companion.web.learning import routes
from companion.web.learning.learner import KEY, Learner


def install(app: Flask) -> None:
    app.extensions[KEY] = Learner(app.extensions["zendo"])
    app.register_blueprint(routes.blueprint)
