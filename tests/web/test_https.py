"""The HTTPS listener, on loopback, with a client that checks the install's certificate."""

import http.client
import socket
import ssl
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

from companion.service.errors import ConflictError
from companion.web import https
from companion.web.server import Server, listen
from tests.web.devices import Device
from tests.web.routes import addresses


@contextmanager
def running(app, camera_port=0):
    server = Server(app, listen("127.0.0.1", 0), camera_port)
    (thread := threading.Thread(target=server.run)).start()
    try:
        yield
    finally:
        server.stop()
        thread.join()


def pair(app):
    master = Device(app).open(mode="aid")
    return master.post(f"{master.api}/camera/phone")


def status(store, port, path, method="GET", key=""):
    trusting = ssl.create_default_context(cafile=store.folder / "https.pem")
    with closing(http.client.HTTPSConnection("127.0.0.1", port, context=trusting)) as connection:
        connection.request(method, path, headers={"Authorization": f"Bearer {key}"})
        return connection.getresponse().status


def test_it_opens_when_asked_and_serves_the_cameras_page_and_nothing_else(app, store):
    with running(app):
        assert not (store.folder / "https.pem").exists()
        link = urlsplit(pair(app).json["link"])
        assert (link.scheme, link.path) == ("https", "/camera/")
        for path in ("/camera/", "/camera/static/phone/page.js", "/camera/static/theme.css"):
            assert status(store, link.port, path) == 200
        assert status(store, link.port, "/camera/frame", "POST", link.fragment) == 200
        others = [path for _, path in addresses(app, "GET", lambda *_: ["1"])]
        for path in (*others, "/camera/static/api.js", "/camera/static/phone/../api.js", "/camera/api/health"):
            assert status(store, link.port, path, key=link.fragment) == 404, path


def test_a_browser_that_refuses_the_certificate_or_falls_silent_holds_nobody_up(app, store):
    with running(app):
        port = urlsplit(pair(app).json["link"]).port
        for _ in range(15):
            with closing(http.client.HTTPSConnection("127.0.0.1", port)) as wary, pytest.raises(ssl.SSLError):
                wary.connect()
        with socket.create_connection(("127.0.0.1", port)) as silent:
            assert status(store, port, "/camera/") == 200
            # The server has not given up on it, so it did not wait for that before serving the other.
            silent.setblocking(False)
            with pytest.raises(BlockingIOError):
                silent.recv(1)


def test_after_a_restart_the_same_link_and_certificate_work(make_app, store):
    with running(app := make_app()):
        link = urlsplit(pair(app).json["link"])
    certificate = (store.folder / "https.pem").read_bytes()
    with running(make_app(), link.port):
        assert status(store, link.port, "/camera/frame", "POST", link.fragment) == 200
    assert (store.folder / "https.pem").read_bytes() == certificate


def test_a_new_address_gets_a_new_certificate_with_no_restart(app, store, monkeypatch):
    with running(app):
        port = urlsplit(pair(app).json["link"]).port
        before = (store.folder / "https.pem").read_bytes()
        monkeypatch.setattr(https, "listening_addresses", lambda host: [host, "127.0.0.2"])
        pair(app)
        assert (store.folder / "https.pem").read_bytes() != before
        assert status(store, port, "/camera/") == 200


def test_a_port_in_use_is_explained_and_the_game_goes_on(app):
    with listen("127.0.0.1", 0) as taken, running(app, taken.getsockname()[1]):
        refusal = pair(app)
        assert refusal.status_code == 409 and "--camera-port" in refusal.json["error"]


def test_a_request_that_outlasts_the_server_does_not_open_the_port(app):
    with running(app):
        pass
    try:
        with pytest.raises(ConflictError, match="stopping"):
            app.https.open()
    finally:
        app.https.close()
