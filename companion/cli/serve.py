"""`zendo serve`: the game's pages."""

import gc
import signal
import threading
from contextlib import closing, suppress
from pathlib import Path

import click
from flask import Flask
from platformdirs import user_data_path

from companion.demo import PICTURES
from companion.store.records import Store
from companion.web.addresses import is_loopback, network_address, own_address
from companion.web.app import create_app
from companion.web.demo import bundled
from companion.web.server import Server, listen
from companion.web.services import Services
from koan.errors import InputError
from vision.reader import Reader


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on; 0.0.0.0 lets phones join.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--data", type=click.Path(path_type=Path), metavar="DIR", help="Folder for the games and their photos.")
@click.option("--demo", is_flag=True, help="Open on a demo table that needs no camera.")
def serve(host: str, port: int, data: Path | None, demo: bool) -> None:
    """Serve the pages for the master, the students and the table's screen."""
    folder = data.expanduser() if data else user_data_path("zendo-companion", appauthor=False)
    with closing(listen(host, port)) as listening, closing(Store(folder)) as store:
        port = listening.getsockname()[1]
        address = network_address(host, port)
        app = create_app(store, Reader(), demo=demo, address=address)
        _warm_up(app)
        server = Server(app, listening)
        if demo:
            threading.Thread(target=_read_ahead, args=[app.extensions["zendo"]]).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)

        click.echo(f"Open {own_address(host, port)}/ in a browser{' to see the demo' if demo else ''}.")
        if address:
            click.echo(f"Phones on this network can use {address}/")
        elif is_loopback(host):
            click.echo("Only this computer can reach it. To let phones join, add --host 0.0.0.0")
        click.echo(f"Host code, for settings and deleting: {store.secret.code('host')}")
        click.echo(f"Games are kept in {folder}. Press Ctrl+C to stop.")
        server.run()


def _warm_up(app: Flask) -> None:
    """Otherwise the first page waits 200 ms for its templates, and any may wait 100 ms for a sweep of the libraries."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)
    gc.freeze()


def _read_ahead(services: Services) -> None:
    """So that the demo table is ready by the time a browser asks. If it fails, that page will say why."""
    with suppress(InputError):
        bundled(services, PICTURES[0])
