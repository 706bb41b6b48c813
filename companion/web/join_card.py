"""The join card: one self-contained page to print and leave on the table. It never holds the host code."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from segno.helpers import make_wifi_data

from companion.system.addresses import url
from companion.system.machine import Hotspot
from companion.web.drawings import qr_uri


def join_card(address: str | None, name: str | None, hotspot: Hotspot | None, port: int) -> str:
    """The card's HTML. `address` is where the server is now, and `name` one that outlasts a change of number."""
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
