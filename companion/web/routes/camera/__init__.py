"""A table's camera and its phone, and the host's pages for listing cameras and setting them up."""

from companion.web.routes.camera import calibration, listing, pairing, panel

BLUEPRINTS = [each.blueprint for each in (calibration, listing, pairing, panel)]
