"""Fixtures for the tests of the store, the pages and whole games."""

from contextlib import closing

import pytest


@pytest.fixture
def store(tmp_path):
    from companion.store.records import Store

    with closing(Store(tmp_path / "data")) as opened:
        yield opened


@pytest.fixture
def reader():
    from tests.web.scripted import ScriptedReader

    return ScriptedReader()


@pytest.fixture
def make_app(store, reader):
    """Makes the app, with `create_app`'s options, on this test's store and scripted reader."""
    from companion.web.app import create_app

    made = []

    def make(**options):
        made.append(create_app(store, options.pop("reader", reader), **options))
        return made[-1]

    yield make
    for each in made:
        each.extensions["zendo"].close()


@pytest.fixture
def app(make_app):
    return make_app()
