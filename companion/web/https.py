"""The HTTPS listener for phones that are cameras. It is cheroot, since waitress speaks no TLS."""

import logging
import socket
import ssl
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from companion.service.errors import ConflictError
from companion.store.errors import StoreError
from companion.system.addresses import listening_addresses
from koan.files import file_errors

USUAL_PORT = 8443
_THREADS = 12
_MOST_KEPT_ALIVE = 100
_MOST_HEADER_BYTES = 16 * 2**10


class _Adapter(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        """Leaves the handshake to a worker. In the listening thread, one phone's lost Wi-Fi would stall them all."""
        return self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False), {"HTTPS": "on"}


class _Server(wsgi.Server):
    keep_alive_conn_limit = _MOST_KEPT_ALIVE
    max_request_header_size = _MOST_HEADER_BYTES

    def bind(self, family: Any, type: Any, proto: int = 0) -> socket.socket:
        """Binds as the game's own port is bound. cheroot's way leaves a socket open if the port is taken."""
        self.socket = bound = socket.create_server(self.bind_addr, family=family)
        return bound

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: Any = False) -> None:
        """Every browser breaks off its first connection, to show its warning. That means nothing to a host."""
        logging.getLogger(__name__).debug("%s", msg, exc_info=bool(traceback))


class HttpsListener:
    """Serves an app with the install's own certificate. It takes no port, and makes no certificate, before `open`."""

    def __init__(self, app: WSGIApplication, host: str, port: int, folder: Path, most_body_bytes: int) -> None:
        self._app = app
        self._host = host
        self._port = port
        self._file = folder / "https.pem"
        self._most_body_bytes = most_body_bytes
        self._lock = threading.Lock()
        self._running: tuple[_Server, threading.Thread] | None = None
        self._is_closed = False

    def open(self) -> int:
        """Listens if it does not yet, with a certificate for this computer's addresses of now, and gives the port."""
        from companion.system import certificate  # Its library takes 10 MB, and most servers never need it.

        with self._lock:
            if self._is_closed:
                raise ConflictError("The server is stopping; wait until it has started again.")
            with file_errors("save the certificate", "check the data folder", StoreError):
                is_new = certificate.renew_if_needed(self._file, listening_addresses(self._host), datetime.now(UTC))
            if not self._running:
                self._running = self._started()
            elif is_new:
                self._running[0].ssl_adapter = self._adapter()
            return int(self._running[0].socket.getsockname()[1])

    def close(self) -> None:
        """Stops for good: a request that is still being served must not start threads that keep the process alive."""
        with self._lock:
            self._is_closed = True
            if self._running:
                server, thread = self._running
                server.stop()
                thread.join()
                self._running = None

    def _adapter(self) -> _Adapter:
        return _Adapter(str(self._file), str(self._file))

    def _started(self) -> tuple[_Server, threading.Thread]:
        server = _Server((self._host, self._port), self._app, _THREADS, "zendo", request_queue_size=64)
        server.shutdown_timeout = 1
        server.max_request_body_size = self._most_body_bytes
        server.ssl_adapter = self._adapter()
        try:
            server.prepare()
        except OSError:
            raise ConflictError(
                f"Port {self._port}, which phones need in order to be cameras, is in use or reserved; the host must "
                "start the app with another --camera-port."
            ) from None
        thread = threading.Thread(target=server.serve, name="https")
        thread.start()
        return server, thread
