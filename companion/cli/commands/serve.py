"""`zendo serve`: the game's pages."""

import gc
import os
import signal
import threading
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import click

from companion.cli.data import data_option
from companion.failures import failures_logged
from companion.service.cameras.awaited import AwaitedSource
from companion.service.cameras.setups import Setups
from companion.store.records import Store
from companion.system.addresses import is_loopback, network_address, own_address, own_host
from companion.system.machine import Hotspot, Machine
from companion.system.memory import share_one_heap
from companion.system.watchdog import systemd_watchdog
from companion.web.app import create_app
from companion.web.http.context import App
from companion.web.http.hosting import Hosting
from companion.web.https import USUAL_PORT
from companion.web.routes.play.pages import warm_up
from companion.web.server import Server, listen
from koan.errors import InputError
from vision.reader import Reader
from vision.sources import Source, open_source

_FILE = click.Path(path_type=Path)
_FIRST_REQUEST_S = 5.0


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on; 0.0.0.0 lets phones join.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    envvar="ZENDO_PORT",
    help="0 takes any free port.",
)
@data_option
@click.option("--demo", is_flag=True, help="Open on a first game and a demo, which need no camera.")
@click.option(
    "--camera",
    metavar="SOURCE",
    envvar="ZENDO_CAMERA",
    help="Watch the table: auto, pi, usb, an MJPEG or RTSP address, a video file or a folder of pictures.",
)
@click.option("--calibration", type=_FILE, metavar="FILE", help="The camera's calibration, instead of the saved one.")
@click.option(
    "--camera-port",
    type=click.IntRange(0, 65535),
    default=USUAL_PORT,
    show_default=True,
    envvar="ZENDO_CAMERA_PORT",
    help="The HTTPS port for phones that are cameras. It is opened once one is asked for.",
)
@click.option("--fast", is_flag=True, help="Play a video as fast as it can be read.")
@click.option(
    "--public-url",
    metavar="URL",
    envvar="ZENDO_PUBLIC_URL",
    help="Serve only invited players, behind a reverse proxy at this HTTPS address.",
)
@click.option("--proxy", metavar="ADDRESS", help="The address that the proxy connects from.  [default: 127.0.0.1]")
@click.option(
    "--photos-mb",
    type=click.IntRange(1),
    metavar="N",
    envvar="ZENDO_PHOTOS_MB",
    help="Past this size, ask the host to erase old photos, and take no more if the disk is short.",
)
@click.option("--helper", type=_FILE, metavar="SOCKET", help="The Pi's helper, which shuts down and sets the clock.")
def serve(
    host: str,
    port: int,
    data: Path,
    demo: bool,
    camera: str | None,
    calibration: Path | None,
    camera_port: int,
    fast: bool,
    public_url: str | None,
    proxy: str | None,
    photos_mb: int | None,
    helper: Path | None,
) -> None:
    """Serve the pages for the master, the students and the table's screen."""
    if camera is None and (calibration or fast):
        raise InputError("--calibration and --fast are for a camera; name one with --camera.")
    if public_url is None and proxy is not None:
        raise InputError("--proxy goes with --public-url, the HTTPS address that players will open.")
    share_one_heap()
    with closing(listen(host, port)) as listening, closing(Store(data)) as store, store.keep_backups():
        # A name would be printed and put in QR codes, and visitors who use a public one need a code.
        host, port = listening.getsockname()[:2]
        loopback = "::1" if ":" in host else "127.0.0.1"
        hosting = None if public_url is None else Hosting(public_url, data, proxy or loopback)
        app = create_app(store, Reader(), demo=demo, address=network_address(host, port))
        with closing(services := app.services), ExitStack() as stopping:
            app.hosting = hosting
            services.cameras.are_the_hosts = hosting is not None
            services.machine = Machine(helper, Hotspot.described_in(os.environ))
            store.photos.allowance = photos_mb and photos_mb * 10**6
            if camera is not None:
                setups = Setups(store.folder, calibration)
                services.start_camera(_source(camera, fast, setups), setups)
            server = Server(app, listening, camera_port)
            answered = threading.Event()
            app.teardown_request(lambda _: answered.set())
            stopping.callback(answered.set)
            threading.Thread(target=_warm_up, args=[app, answered]).start()
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            _announce(app, host, port)
            with systemd_watchdog(own_host(host), port, services.cameras.is_responsive):
                server.run()
        services.history_index.refresh()  # Or the next start would have to.


def _source(camera: str, fast: bool, setups: Setups) -> Source:
    """The camera named. One at a full path may only be unplugged, so the game starts without it."""
    open_it = partial(open_source, camera, fast=fast, setup=setups.current)
    try:
        return open_it()
    except InputError as error:
        if not Path(camera).is_absolute():
            raise
        click.echo(f"{error} The server starts without it, and keeps looking.", err=True)
        return AwaitedSource(open_it)


def _announce(app: App, host: str, port: int) -> None:
    if hosting := app.hosting:
        click.echo(f"Have the proxy pass {hosting.site} to {own_address(host, port)}")
        click.echo(f"Invitation, for the players only: {hosting.link('/start')}")
    else:
        click.echo(f"Open {own_address(host, port)}/ in a browser{' to see the demo' if app.demo else ''}.")
        if app.address:
            click.echo(f"Phones on this network can use {app.address}/")
        elif is_loopback(host):
            click.echo("Only this computer can reach it. To let phones join, add --host 0.0.0.0")
    click.echo(f"Host code, for settings and deleting: {app.services.store.secret.code('host')}")
    click.echo(f"Games are kept in {app.services.store.folder}. Press Ctrl+C to stop.")


def _warm_up(app: App, answered: threading.Event) -> None:
    """Prepares a game's pages and the demo's picture, once a browser that was waiting has had its first page.

    If that fails, the page that needs them will say why.
    """
    answered.wait(_FIRST_REQUEST_S)
    if app.services.tables.closing:
        return
    with failures_logged("Warming up"), suppress(InputError):
        warm_up(app)
        gc.freeze()  # It spares any page 100 ms for a sweep of the libraries.
        if app.demo:
            app.services.demo.read()
