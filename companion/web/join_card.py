"""The join card: one self-contained page to print and leave on the table. It never holds the host code."""

import segno
from jinja2 import Environment, PackageLoader, StrictUndefined
from segno.helpers import make_wifi_data

from companion.system.addresses import url
from companion.system.machine import Hotspot


def join_card(address: str | None, name: str | None, hotspot: Hotspot | None, port: int) -> str:
    """`address` is where the server is now, and `name` an address for it that outlasts a change of number."""
    hotspot_url = url(hotspot.address, port) if hotspot else None
    templates = Environment(loader=PackageLoader("companion.web"), autoescape=True, undefined=StrictUndefined)
    return templates.get_template("machine/card.html").render(
        address=address if address and address.rstrip("/") != hotspot_url else None,
        name=name,
        hotspot=hotspot,
        hotspot_url=hotspot_url,
        wifi=make_wifi_data(hotspot.name, hotspot.password, "WPA") if hotspot else None,
        qr=qr_uri,
    )


def qr_uri(content: str) -> str:
    return str(segno.make_qr(content, error="m").svg_data_uri(light="#fff", border=4, omitsize=True))
