"""Quizzes on a finished round: on phones, whose answers are kept, and as a worksheet with its answer key."""

from flask import Flask

from companion.web.routes import quizzes
from companion.web.routes.quizzes import answering


def install(app: Flask) -> None:
    for module in (quizzes, answering):
        app.register_blueprint(module.blueprint)
