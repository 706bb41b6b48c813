"""Quizzes on a finished round: on phones, and as a worksheet with its answer key."""

from flask import Flask

from companion.web.quizzes import pages


def install(app: Flask) -> None:
    app.register_blueprint(pages.blueprint)
