"""Fixtures for the tests of the store, the pages and whole games."""

import gc
import itertools
import random
from contextlib import closing
from pathlib import Path

import pytest

#: The fast tier: `./run test -m fast`.
FAST = [
    Path(__file__).parent / name
    for name in ("game", "koan", "store", "teaching", "rules/test_guesses.py", "rules/test_rule_docs.py")
]


def is_fast(path):
    return any(path.is_relative_to(each) for each in FAST)


def pytest_ignore_collect(collection_path, config):
    """Importing the other folders would take a quarter of the fast tier's time."""
    is_needed = is_fast(collection_path) or any(each.is_relative_to(collection_path) for each in FAST)
    return True if config.option.markexpr == "fast" and not is_needed else None


def pytest_itemcollected(item):
    if is_fast(item.path):
        item.add_marker("fast")


def pytest_collection_finish():
    """Or each full collection sweeps all the libraries again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def same_draws(monkeypatch):
    """The app's rules, examples and suggested koans are the same in each run of a test, so none fails by chance."""
    seeds = itertools.count()
    monkeypatch.setattr(random, "SystemRandom", lambda: random.Random(next(seeds)))


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    """Each test has an app of its own, which would spend 0.4 s compiling the same templates."""
    from jinja2 import FileSystemBytecodeCache

    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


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
def make_app(store, reader, compiled_templates):
    """Makes the app, with `create_app`'s options, on this test's store and scripted reader."""
    from companion.web.app import create_app

    made = []

    def make(**options):
        made.append(create_app(store, options.pop("reader", reader), **options))
        made[-1].jinja_env.bytecode_cache = compiled_templates
        return made[-1]

    yield make
    for each in made:
        each.services.close()


@pytest.fixture
def app(make_app):
    return make_app()
