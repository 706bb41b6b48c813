"""The addresses of an app's routes, from its URL map, so that a new route cannot be forgotten."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator


def addresses(app, method: str, values: Callable[[str, str], Iterable]) -> Iterator[tuple[str, str]]:
    """Each endpoint and path, with every fixed choice, and the `values` for an endpoint's other named arguments."""
    urls = app.url_map.bind("")
    for rule in app.url_map.iter_rules():
        if method in rule.methods:
            names = sorted(rule.arguments)
            fixed = {name: items.split(", ") for items, name in re.findall(r"<any\((.*?)\):(\w+)>", rule.rule)}
            for chosen in itertools.product(*(fixed.get(name) or values(rule.endpoint, name) for name in names)):
                yield rule.endpoint, urls.build(rule.endpoint, dict(zip(names, chosen, strict=True)), method)
