"""A table as one role sees it: as JSON, and as the parts of that role's page, which are rendered from that JSON."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum

from flask import current_app
from jinja2.runtime import Macro
from markupsafe import Markup

from companion.game.advice import guess_to_advise_on
from companion.game.views.master import advice_view, master_view
from companion.game.views.seat import seat_view
from companion.game.words import Weather, WordStyle, terms_for
from companion.rules import Style
from companion.service.cameras.status import Sight
from companion.service.classroom.table_view import lesson_view, private_guesses
from companion.service.play.first_game import coach_view
from companion.service.tables import LiveTable, Snapshot
from companion.teaching.lessons.playing import offers
from companion.web.http import access
from companion.web.http.context import Json, services
from companion.web.routes.play.picture_view import callers_question, with_picture_view


class Role(StrEnum):
    MASTER = "master"
    STUDENT = "student"
    SCREEN = "screen"


#: Parts made from the public view alone are rendered once for everyone.
_SHARED = {
    Role.MASTER: ("notices", "status", "reveal", "guesses", "journal"),
    Role.STUDENT: ("notices", "reveal", "mondo", "asked", "koans", "guesses", "players", "journal"),
    Role.SCREEN: ("notices", "status", "asked", "guesses", "players"),
}
_OWN = {
    Role.MASTER: ("peek", "task", "current", "queue", "drafts", "log", "seats", "guesser", "dock", "dialogs"),
    Role.STUDENT: ("seat", "status", "task", "more", "dock"),
    Role.SCREEN: ("reveal", "koans"),
}
_CAMERA_STOPPED = "The camera cannot see the table just now. The game goes on without it."


@dataclass(frozen=True)
class PageView:
    """What one page is looking at.

    `koan` and `style` are the master's choice of koan and of counterexample. A `whole` page lists every koan.
    """

    table: LiveTable
    role: Role
    koan: str | None = None
    style: Style = Style.HELPFUL
    whole: bool = False

    def as_json(self) -> tuple[str, Json]:
        """The view, and a tag that changes only when it does. Raises `Forbidden` if the device lacks the role."""
        snapshot, sight = self.table.snapshot, sight_of(self.table)
        own = {**self._own(snapshot, sight), **self._camera(snapshot, sight)}
        public = public_of(snapshot)
        shared = snapshot.memo.get("tag", lambda: digest_of(json.dumps(public)))
        return digest_of(shared + json.dumps(own)), {**public, **own}

    def as_parts(self) -> dict[str, tuple[str, Markup]]:
        """Each part's digest and HTML, by the id of the element that holds it."""
        snapshot, sight = self.table.snapshot, sight_of(self.table)
        if self.role is Role.STUDENT:
            # Each phone asks again the moment that it has an update, while others are still waiting for theirs.
            key = ("seat", access.require_seat(snapshot), self.whole, sight.state, sight.has_stopped)
            return snapshot.memo.get(key, lambda: self._parts(snapshot, sight))
        return self._parts(snapshot, sight)

    def _parts(self, snapshot: Snapshot, sight: Sight) -> dict[str, tuple[str, Markup]]:
        own = self._own(snapshot, sight)
        if self.role is Role.MASTER and own["master"]["which"]:
            # While the page asks which koan it is, none is before the master for a tap to mark.
            own["master"]["current"] = None
        shared = {**public_of(snapshot), **self._camera(snapshot, sight), "whole": self.whole}
        view = {**shared, **own}
        is_projected = self.role is Role.STUDENT and snapshot.game.settings.hands
        return {
            **{name: _shared_part(snapshot, name, shared) for name in _SHARED[self.role]},
            **({"guesses": _render("parts/guesses.html", view)} if "guesses" in own else {}),
            **{name: _render(f"{self.role}/{name}.html", view) for name in _OWN[self.role]},
            **{name: _render(f"screen/{name}.html", shared) for name in _OWN[Role.SCREEN] if is_projected},
        }

    def _camera(self, snapshot: Snapshot, sight: Sight) -> Json:
        """The camera's state, and a notice if it has stopped. The master has its panel instead, which says why."""
        is_told = sight.has_stopped and self.role is not Role.MASTER and not snapshot.game.round.over
        return {"camera": sight.state, "notices": [*public_of(snapshot)["notices"], *[_CAMERA_STOPPED] * is_told]}

    def _own(self, snapshot: Snapshot, sight: Sight) -> Json:
        if self.role is Role.SCREEN:
            return {}
        if self.role is Role.STUDENT:
            player = access.require_seat(snapshot)
            known = snapshot.game.round.secrets_of(player)
            seat = seat_view(snapshot.game, player, snapshot.names)
            has_master = snapshot.game.round.master.tenure in snapshot.tenures
            return {
                "seat": seat,
                "grouping": callers_question(snapshot.game, player),
                "has_master": has_master,
                "is_master": snapshot.is_master(access.device()),
                "alone": snapshot.game.is_solo,
                "coach": coach_view(snapshot.game),
                **private_guesses(snapshot, known),
            }
        access.require_master(snapshot)
        master = master_view(snapshot.history, snapshot.names, self.koan, is_seen=sight.state == "watching")
        return {
            **private_guesses(snapshot, snapshot.game.round.masters_secrets),
            "master": {
                **with_picture_view(snapshot.game, master),
                "advice": self._advice(snapshot),
                "key": services().store.secret.master_key(self.table.code, snapshot.game.round.master.tenure),
                "phones": [player for player in snapshot.game.seats if snapshot.players[player].device],
            },
        }

    def _advice(self, snapshot: Snapshot) -> Json | None:
        if not (guess := guess_to_advise_on(snapshot.game)):
            return None
        advice = services().guess_jobs.finished(self.table, snapshot.game, guess, self.style)
        return {"guess": guess.id, "style": self.style, **(advice_view(advice) if advice else {"finding": "pending"})}


def sight_of(table: LiveTable) -> Sight:
    return services().cameras.sight(table)


def public_of(snapshot: Snapshot) -> Json:
    record = snapshot.record
    about = {"code": record.code, "name": record.name, "demo": record.demo}
    return snapshot.memo.get(
        "public", lambda: {"table": about, **lesson_view(snapshot), "offers": offers(snapshot.lesson, snapshot.game)}
    )


def _shared_part(snapshot: Snapshot, name: str, shared: Json) -> tuple[str, Markup]:
    key = (name, shared["whole"], shared["camera"], len(shared["notices"]))
    return snapshot.memo.get(key, lambda: _render(f"parts/{name}.html", shared))


def shared_macros() -> Json:
    """The macros of macros.html, which every template is given."""
    defined = vars(current_app.jinja_env.get_template("macros.html").module)
    return {name: each for name, each in defined.items() if isinstance(each, Macro)}


def _render(template: str, view: Json) -> tuple[str, Markup]:
    """A part's digest and HTML, from nothing but the view, so that a template cannot reach a secret."""
    words = WordStyle(view["settings"]["vocabulary"])
    terms = terms_for(view["settings"]["graphs"])
    students = [each for each in view["players"] if not each["master"]]
    given = shared_macros() | view | {"students": students, "api": f"/api/tables/{view['table']['code']}"}
    html = current_app.jinja_env.get_template(template).render(given, words=words, terms=terms, sky=Weather).strip()
    return digest_of(html), Markup(html)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
