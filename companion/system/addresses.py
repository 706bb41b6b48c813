"""The addresses at which people reach the server."""

import ipaddress
import socket

import ifaddr

#: Those kept for private networks, those in use on them, and those that home routers give out.
_LOCAL_ENDINGS = (
    *(".local", ".localhost", ".home.arpa", ".internal"),
    *(".localdomain", ".lan", ".home", ".intranet", ".private", ".corp"),
    *(".fritz.box", ".speedport.ip", ".attlocal.net"),
)


def is_loopback(host: str) -> bool:
    address = _parsed(host)
    return address.is_loopback if address else host == "localhost"


def is_private(host: str) -> bool:
    """Whether it is a numeric address that means nothing on the internet."""
    address = _parsed(host)
    return address is not None and not address.is_global


def is_distant(host: str) -> bool:
    """Whether it is a numeric address on the internet, and on none of this computer's own networks."""
    address = _parsed(host)
    return address is not None and address.is_global and not is_on_own_network(host)


def is_on_own_network(host: str) -> bool:
    address = _parsed(host)
    return address is not None and any(address in each.network for each in _interfaces(address.version))


def is_local_name(host: str) -> bool:
    """Whether a name or numeric address can only be one on this computer's own network."""
    return is_private(host) if _parsed(host) else "." not in host or host.endswith(_LOCAL_ENDINGS)


def url(host: str, port: int, scheme: str = "http") -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def own_host(host: str) -> str:
    """The host at which the server's own machine reaches a server that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def own_address(host: str, port: int) -> str:
    """The address for a browser on the server's own machine."""
    return url(own_host(host), port)


def local_name(port: int) -> str:
    """The address that a Pi announces on its network."""
    return url(f"{socket.gethostname().split('.')[0]}.local", port)


def network_address(host: str, port: int) -> str | None:
    """The address for phones, or None if they cannot reach a server that listens on `host`."""
    if is_loopback(host):
        return None
    if host not in ("0.0.0.0", "::"):
        return url(host, port)
    usable = _interfaces(6 if host == "::" else 4)
    return url(str(usable[0].ip), port) if usable else None


def listening_addresses(host: str) -> list[str]:
    """The addresses of a server on the numeric `host`, less the network's IPv6 ones, which change by the day."""
    return [own_host(host), *(str(each.ip) for each in _interfaces(4))] if host in ("0.0.0.0", "::") else [host]


def address_facing(client: str) -> str | None:
    """This computer's IPv4 address on the client's own network, or else its likeliest, if it has any."""
    usable = _interfaces(4)
    asker = _parsed(client)
    shared = [each for each in usable if asker and asker in each.network]
    return str((shared or usable)[0].ip) if usable else None


def subscriber(client: str) -> str:
    """An IPv4 address, or an IPv6 address's /64: one household holds all of that, and can move about in it."""
    asker = _parsed(client)
    if isinstance(asker, ipaddress.IPv6Address):
        return str(asker.ipv4_mapped or ipaddress.IPv6Network((int(asker), 64), strict=False))
    return client


def _parsed(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(address.strip("[]"))
    except ValueError:
        return None


def _interfaces(version: int) -> list[ipaddress.IPv4Interface | ipaddress.IPv6Interface]:
    """The interfaces that another device could reach, the likeliest first."""
    found = [
        ipaddress.ip_interface(f"{each.ip if isinstance(each.ip, str) else each.ip[0]}/{each.network_prefix}")
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
    ]
    usable = [each for each in found if each.version == version and not (each.ip.is_loopback or each.ip.is_link_local)]
    # Home routers use 192.168 and 10; 172.x is more often a container's bridge.
    return sorted(usable, key=lambda each: (not str(each).startswith("192.168."), not str(each).startswith("10.")))
