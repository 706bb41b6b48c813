"""Past rounds, with their replays and debriefs, and hints for the master of the round in play."""

from companion.web.routes.history import hints, listing, pictures, replay

BLUEPRINTS = [each.blueprint for each in (hints, listing, pictures, replay)]
