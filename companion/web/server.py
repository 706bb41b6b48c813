"""The production server: waitress, in one process, with a thread for each waiting page and more to spare."""

import errno
import logging
import socket
import threading
from typing import Any

from waitress import wasyncore
from waitress.server import BaseWSGIServer, create_server

from companion.service.errors import ConflictError
from companion.store.errors import StoreError
from companion.web.http.context import App
from companion.web.https import HttpsListener
from companion.web.phone import with_phone_app
from koan.errors import InputError

#: Threads that waiting pages can never take, so that a move is always served at once.
_SPARE_THREADS = 24
_LARGEST_ARCHIVE = 2**30 + 2**21
#: Only the last value of each counts, which is the one that the proxy itself added.
_FORWARDED = {"x-forwarded-for", "x-forwarded-proto"}


def listen(host: str, port: int) -> socket.socket:
    """A listening socket; port 0 takes any that is free. Raises `InputError`."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        number = getattr(error, "errno", None)
        if number in (errno.EADDRINUSE, errno.EACCES):
            why = "is in use, perhaps by another Zendo Companion" if number == errno.EADDRINUSE else "is reserved"
            raise InputError(f"Port {port} {why}; choose another with --port.") from None
        raise InputError(f"This computer has no address {host!r}; give --host 0.0.0.0, or leave it out.") from None


class Server:
    def __init__(self, app: App, listening: socket.socket, camera_port: int = 0) -> None:
        """`camera_port` is that of the HTTPS listener, which is opened once a phone is to be a camera."""
        self._services = app.services
        self._sockets: dict[int, socket.socket] = {}
        self._stopping = threading.Event()
        # It warns of any request that finds the threads still starting, which means nothing to a host.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        limits = self._services.limits
        hosted = app.hosting
        proxy: dict[str, Any] = {"trusted_proxy": hosted.proxy, "trusted_proxy_headers": _FORWARDED} if hosted else {}
        server = create_server(
            app,
            map=self._sockets,
            sockets=[listening],
            threads=limits.watchers + _SPARE_THREADS,
            connection_limit=900,
            # Lets a waiting request notice that its phone has gone.
            channel_request_lookahead=1,
            # Past the app's own limits, so that the app's sentence is what refuses an outsize file. A body is taken in
            # before the app sees who sent it, so a hosted server accepts less.
            max_request_body_size=2 * limits.picture_bytes if hosted else _LARGEST_ARCHIVE,
            # An ordinary photo stays in memory, so a full disk is reported where the step is saved.
            inbuf_overflow=8 * 2**20,
            ident="zendo",
            # With no proxy to believe, the app must see such headers in order to refuse the request.
            clear_untrusted_proxy_headers=bool(hosted),
            **proxy,
        )
        assert isinstance(server, BaseWSGIServer)
        self._server = server
        if not hosted:
            host, folder = listening.getsockname()[0], self._services.store.folder
            app.https = HttpsListener(with_phone_app(self._services), host, camera_port, folder, 2 * limits.frame_bytes)
        self._https = app.https
        self._listen_for_known_phones()

    def run(self) -> None:
        """Serves until `stop` or an interrupt."""
        try:
            while not self._stopping.is_set():
                wasyncore.loop(timeout=1, use_poll=True, map=self._sockets, count=1)
        except KeyboardInterrupt:
            pass
        finally:
            if self._https:
                self._https.close()
            self._services.close()
            self._server.task_dispatcher.shutdown()
            wasyncore.close_all(self._sockets)

    def stop(self) -> None:
        """Makes `run` return within a second or so. It is for any thread."""
        self._stopping.set()

    def _listen_for_known_phones(self) -> None:
        """Lets phones that were cameras before a restart come back by themselves. Games go on if they cannot."""
        try:
            if self._https and self._services.cameras.has_phones:
                self._https.open()
        except (ConflictError, StoreError) as error:
            logging.getLogger(__name__).warning("%s", error)
