"""The camera's panel at a table, and the host's page for setting it up."""

from companion.web.routes.camera import calibration, panel

BLUEPRINTS = [each.blueprint for each in (calibration, panel)]
