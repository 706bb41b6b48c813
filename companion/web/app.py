"""The Flask app."""

import mimetypes
import pkgutil
from functools import lru_cache
from importlib import import_module

from jinja2 import StrictUndefined

from companion.demo import PICTURES
from companion.rules import Level, Style
from companion.service.limits import Limits
from companion.service.services import Services
from companion.store.records import Store, local_day
from companion.teaching.analysis import plots
from companion.web import routes
from companion.web.drawings import drawing_uri, koan_uri, qr_uri
from companion.web.http import access
from companion.web.http.context import App
from companion.web.http.errors import handle_errors
from companion.web.http.headers import add_security_headers
from companion.web.http.invitations import require_invitation
from companion.web.http.proxies import own_origin, refuse_outsiders
from companion.web.phone import with_phone_app
from companion.web.routes.play import pages
from koan.variants import describe_any
from koan.words import Colour
from vision.reader import Reader


def create_app(
    store: Store, reader: Reader, *, limits: Limits | None = None, demo: bool = False, address: str | None = None
) -> App:
    """The app for one data folder, with its services started. Close `app.services` when it has stopped."""
    # Windows may have it down as plain text, and browsers refuse to run a module that is.
    mimetypes.add_type("text/javascript", ".js")
    app = App(Services(store, reader, limits or Limits()), demo, address)
    app.config["MAX_CONTENT_LENGTH"] = app.services.limits.picture_bytes
    _set_up_templates(app)
    app.before_request(access.authenticate)
    app.before_request(require_invitation)
    app.before_request(refuse_outsiders)
    app.after_request(access.set_device_cookie)
    app.after_request(add_security_headers)
    handle_errors(app)
    for module in pkgutil.walk_packages(routes.__path__, f"{routes.__name__}."):
        if blueprint := getattr(import_module(module.name), "blueprint", None):
            app.register_blueprint(blueprint)
    app.add_url_rule("/", "front", pages.welcome if demo else pages.start)
    # A laptop's own browser, and any behind a proxy's HTTPS, is given its camera without the install's certificate.
    app.wsgi_app = with_phone_app(app.services, app.wsgi_app)  # type: ignore[method-assign, assignment]
    app.services.start()
    return app


def _set_up_templates(app: App) -> None:
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(
        csrf=access.csrf,
        own_origin=own_origin,
        is_reachable=access.is_reachable,
        qr_uri=lru_cache(maxsize=64)(qr_uri),
        drawing_uri=drawing_uri,
        koan_uri=koan_uri,
        describe_koan=describe_any,
        plots=plots,
        local_day=local_day,
        most_bytes=app.services.limits.picture_bytes,
        all_colours=list(Colour),
        levels=list(Level),
        styles=list(Style),
        demo_pictures=PICTURES,
    )
