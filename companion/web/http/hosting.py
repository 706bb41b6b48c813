"""Serving a remote group from behind a reverse proxy: the public address, and the invitation that lets a device in."""

import ipaddress
import re
import threading
from pathlib import Path
from urllib.parse import urlsplit

from companion.store.errors import StoreError
from companion.store.secret import Secret
from koan.errors import InputError
from koan.files import file_errors

#: The query parameter by which a link carries the invitation.
INVITE = "invite"
_HOST_AND_PORT = re.compile(r"([a-z0-9-]+(\.[a-z0-9-]+)*|\[[0-9a-f:]+\])(:[0-9]{1,5})?")


class Hosting:
    """A hosted server's address. Only the forwarded headers of `proxy` are believed. Raises `InputError`."""

    def __init__(self, public_url: str, folder: Path, proxy: str = "127.0.0.1") -> None:
        self.site = _site(public_url)
        self.proxy = _proxy(proxy)
        self._file = folder / "invitation"
        self._lock = threading.Lock()
        self._load(afresh=False)

    @property
    def invitation(self) -> str:
        return self._secret.code(INVITE)

    def accepts(self, typed: str) -> bool:
        return self._secret.accepts(typed, INVITE)

    def link(self, path: str) -> str:
        """The public address of a page, with the invitation in it."""
        address, mark, fragment = path.partition("#")
        return f"{self.site}{address}{'&' if '?' in address else '?'}{INVITE}={self.invitation}{mark}{fragment}"

    def renew(self) -> None:
        """Replaces the invitation, which shuts out every link and device that holds the old one."""
        self._load(afresh=True)

    def _load(self, afresh: bool) -> None:
        with self._lock, file_errors("save the invitation", "check the data folder", StoreError):
            if afresh:
                self._file.unlink(missing_ok=True)
            self._secret = Secret.at(self._file)


def _site(public_url: str) -> str:
    example = "such as https://zendo.example.org"
    try:
        parts = urlsplit(public_url.strip())
        place = parts.netloc.encode("idna").decode().lower()
        usable = parts.scheme == "https" and _HOST_AND_PORT.fullmatch(place) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"Give --public-url the HTTPS address that players will open, {example}.")
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise InputError(f"The app cannot be served under a path; give it a name of its own, {example}.")
    return f"https://{place.removesuffix(':443')}"


def _proxy(address: str) -> str:
    try:
        return str(ipaddress.ip_address(address.strip("[]")))
    except ValueError:
        raise InputError("Give --proxy the numeric address that the proxy connects from, such as 127.0.0.1.") from None
