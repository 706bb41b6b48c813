"""Real reverse proxies on loopback, set up from the files in deploy/proxy."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from companion.web.http.hosting import Hosting
from companion.web.server import Server, listen

SHIPPED = Path(__file__).parents[2] / "deploy" / "proxy"


def program(name):
    """In CI, a missing one is a failure."""
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found and not os.environ.get("CI"):
        pytest.skip(f"This test needs {name}.")
    return found or name


def adapted(name, changes):
    text = (SHIPPED / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def nginx(folder, port, upstream, dropping=(), adding=""):
    changes = {"443": f"127.0.0.1:{port}", "/etc/letsencrypt/live/zendo.example.org": folder, ":8000": f":{upstream}"}
    spools = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    outer = f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {spools}"
    lines = [each for each in adapted("nginx.conf", changes).splitlines() if not each.strip().startswith(dropping)]
    text = "\n".join([outer, *lines, "}"])
    (folder / "nginx.conf").write_text(text.replace("proxy_pass ", f"{adding} proxy_pass "))
    return [program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]


def caddy(folder, port, upstream, options=""):
    site = f"https://:{port} {{\nbind 127.0.0.1\ntls {folder}/fullchain.pem {folder}/privkey.pem"
    text = adapted("Caddyfile", {"zendo.example.org {": site, ":8000": f":{upstream} {options}"})
    (folder / "Caddyfile").write_text(f"{{\nadmin off\nauto_https off\n}}\n{text}")
    return [program("caddy"), "run", "--adapter", "caddyfile", "--config", folder / "Caddyfile"]


#: nginx with only `proxy_pass`.
bare_nginx = partial(nginx, dropping=("proxy_set_header", "proxy_http_version"))


def unmarked_nginx(*arguments, host="$proxy_host"):
    return nginx(*arguments, dropping=("proxy_set_header",), adding=f"proxy_set_header Host {host};")


def unmarked_caddy(*arguments, host="{upstream_hostport}"):
    return caddy(*arguments, options=f"{{\nheader_up Host {host}\nheader_up -X-Forwarded-*\nheader_up -Via\n}}")


@contextmanager
def proxying(kind, folder, port, upstream):
    folder.mkdir()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=127.0.0.1"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run([program("openssl"), *request.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    with subprocess.Popen(kind(folder, port, upstream), env={"HOME": str(folder)}) as process:
        try:
            for _ in range(600):
                assert process.poll() is None
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            process.kill()


@contextmanager
def behind(kind, app, folder, declared=True):
    """Serves the app behind a proxy. Gives its `Hosting`, the proxy's port and the server's own."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        listening, port = listen("127.0.0.1", 0), spare.getsockname()[1]
    hosting = Hosting(f"https://127.0.0.1:{port}", app.services.store.folder)
    app.hosting = hosting if declared else None
    server, upstream = Server(app, listening), listening.getsockname()[1]
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with proxying(kind, folder, port, upstream):
            yield hosting, port, upstream
    finally:
        server.stop()
        thread.join()
