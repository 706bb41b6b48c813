"""Learn my set: the host's guided page, and the master's corrections kept as examples."""

from flask import Flask

from companion.service.learning.learner import KEY, Learner
from companion.web.routes import learning


def install(app: Flask) -> None:
    app.extensions[KEY] = Learner(app.extensions["zendo"])
    app.register_blueprint(learning.blueprint)
