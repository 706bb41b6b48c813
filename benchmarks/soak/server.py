"""`zendo serve`, started and killed over and over. Each one is forked from a process that has imported the app."""

import logging
import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from unittest import mock

import click

from companion.cli import main
from companion.cli.commands import serve
from companion.rules import builtin_deck
from companion.service.limits import Limits
from companion.web.app import create_app
from koan.graphs import GRAPHS
from koan.stash import CLASSIC

_FORK = multiprocessing.get_context("fork")


class SoakError(click.ClickException):
    """The run could not go on."""


class Server:
    """The server of one data folder, on 127.0.0.1. Make it before any thread is started, since it forks."""

    def __init__(self, folder: Path) -> None:
        builtin_deck(CLASSIC)
        builtin_deck(GRAPHS)
        self._orders, theirs = _FORK.Pipe()
        self._parent = _FORK.Process(target=_keep_starting, args=[folder, theirs, self._orders])
        self._parent.start()
        theirs.close()
        self._port: int | None = None
        self._lives, self._closed = 0, False
        self._changed = threading.Condition()

    @contextmanager
    def alive(self) -> Iterator[None]:
        """It is listening on entering, and gets SIGKILL on leaving."""
        self._orders.send(None)
        if not (port := self._orders.recv()):
            raise SoakError("The server did not start.")
        with self._changed:
            self._port, self._lives = port, self._lives + 1
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._port = None
            self._orders.send(None)
            ended = self._orders.recv()
        if ended != -signal.SIGKILL:
            raise SoakError(f"The server ended by itself, with status {ended}.")

    def kill_while_starting(self, after_s: float) -> None:
        self._orders.send(after_s)
        self._orders.recv()

    def listening(self, after_life: int = 0) -> tuple[int, int] | None:
        """Waits for a server later than `after_life`, and gives its number and port. None when the run is over."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or (self._port and self._lives > after_life))
            return (self._lives, self._port) if self._port and not self._closed else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._orders.close()
        self._parent.join()


def _keep_starting(folder: Path, orders: Connection, other_end: Connection) -> None:
    other_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while True:
            _one_life(folder, orders, orders.recv())
    except (EOFError, ConnectionError):
        pass


def _one_life(folder: Path, orders: Connection, kill_after_s: float | None) -> None:
    reading, writing = os.pipe()
    server = _FORK.Process(target=_serve, args=[folder, writing])
    server.start()
    os.close(writing)
    with os.fdopen(reading) as output:
        try:
            if kill_after_s is None:
                found = re.search(r":(\d+)/", output.readline())
                orders.send(found and int(found[1]))
                orders.recv()
            else:
                server.join(kill_after_s)
        finally:
            server.kill()
            server.join()
    orders.send(server.exitcode)


def _serve(folder: Path, output: int) -> None:
    os.dup2(output, 1)
    logging.getLogger("waitress.queue").disabled = True
    # Compiling templates, and starting a thread for each page of a large class, would be most of each start.
    smaller = partial(create_app, limits=Limits(watchers=16))
    with mock.patch.object(serve, "warm_up"), mock.patch.object(serve, "create_app", smaller):
        main(["serve", "--port", "0", "--data", str(folder)])
