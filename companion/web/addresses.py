"""The addresses at which people reach the server."""

import ipaddress

import ifaddr


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def own_address(host: str, port: int) -> str:
    """For a browser on the server's own machine."""
    return url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def network_address(host: str, port: int) -> str | None:
    """For phones, or None if they cannot reach a server that listens on `host`."""
    if is_loopback(host):
        return None
    if host not in ("0.0.0.0", "::"):
        return url(host, port)
    listed = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4 == (host != "::")]
    found = [ipaddress.ip_address(ip if isinstance(ip, str) else ip[0]) for ip in listed]
    usable = [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)]
    # Home routers use 192.168 and 10; 172.x is more often a container's bridge.
    usable.sort(key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))
    return url(usable[0], port) if usable else None
