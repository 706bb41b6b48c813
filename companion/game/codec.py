"""Events to and from the JSON of the log."""

from collections.abc import Mapping
from typing import Any

from cattrs import BaseValidationError
from cattrs.preconf.json import make_converter

from companion.game import events
from companion.game.sighting import Facts

KINDS = {kind.__name__: kind for kind in events.Event.__subclasses__()}
_converter = make_converter()
_converter.register_unstructure_hook(Facts, lambda facts: facts.data)
_converter.register_structure_hook(Facts, lambda data, _: Facts.from_json(data))


class UnreadableEventError(ValueError):
    """The event is damaged, or was written by a later release."""


def event_to_json(event: events.Event) -> dict[str, Any]:
    """The event's fields, with its class's name as `event`."""
    data = {"event": type(event).__name__, **_converter.unstructure(event)}
    if not event.holders:
        del data["holders"]
    return data


def event_from_json(data: Mapping[str, Any]) -> events.Event:
    """The inverse of `event_to_json`. Missing fields take their defaults. Raises `UnreadableEventError`."""
    try:
        return _converter.structure(data, KINDS[data["event"]])
    except (KeyError, TypeError, BaseValidationError) as error:
        raise UnreadableEventError(str(error)) from error
