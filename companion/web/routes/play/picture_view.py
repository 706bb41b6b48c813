"""The last picture as the master's page shows it: each koan's outlines, the supply, and the doubts about grouping.

None of it depends on the rule.
"""

from collections.abc import Sequence

import numpy as np

from calibration.camera import Camera
from companion.game.moves.drafts import stones_to_log
from companion.game.moves.rounds import why_pieces_are_fixed
from companion.game.sighting import Overview, Sighting
from companion.game.state import Game, student_permissions
from companion.game.views.master import MasterView
from companion.service.photos.outlines import around, camera_of, lies_as_read, outline_of, outlines_of, pictured_solids
from companion.service.photos.regrouping import is_unclear, may_be_joined, question_about
from companion.web.http.context import Json
from koan.drawing.projection import convex_hull
from koan.solid import Floats
from koan.words import Colour
from vision.table import NOT_IN_PLAY, UNCLEAR_GROUPING


def with_picture_view(game: Game, master: MasterView) -> Json:
    """The master's view, with what the picture adds to it."""
    round = game.round
    overview = round.unmarked.overview
    camera = camera_of(overview) if overview else None

    def added(koan: Sighting) -> Json:
        shown = overview is not None and overview.shows(koan) and koan.id in round.drafts
        return {
            "grouping": _question(game, koan),
            "groups": _groups(koan, camera if shown else None) if koan.id in round.drafts else [],
            "warnings": _warnings(koan),
            "foreign_colours": _foreign_colours(game, koan),
            "on_picture": shown,
            "corrected": koan.is_corrected,
        }

    def added_to_current(koan: Sighting) -> Json:
        others = [each.id for each in round.drafts.values() if koan.id in round.drafts and may_be_joined(koan, each)]
        return {**added(koan), "bearing_deg": koan.facts and koan.facts.bearing_deg, "may_be_joined_with": others}

    current = master["current"]
    return {
        **master,
        "drafts": [{**entry, **added(round.drafts[entry["id"]])} for entry in master["drafts"]],
        "current": current and {**current, **added_to_current(round.require_koan(current["id"]))},
        "supply": _supply(overview, camera) if overview else [],
        "by_stones": list(stones_to_log(game, is_unclear)),
    }


def callers_question(game: Game, player: str) -> Json | None:
    """The question where a student's koan ends, if they have called it on the app."""
    koan = student_permissions.to_group(game, player)
    asked = _question(game, koan) if koan else None
    return asked and {key: asked[key] for key in ("other", "keys", "pieces")}


def _warnings(koan: Sighting) -> list[Json]:
    """Each flaw as a short `line` and `more`, which is its remedy. That of the grouping has its question instead."""
    flaws = (flaw.partition("; ") for flaw in (koan.reading.flaws if koan.reading else ()) if flaw != UNCLEAR_GROUPING)
    return [{"line": line.rstrip(".") + ".", "more": more[:1].upper() + more[1:]} for line, _, more in flaws]


def _foreign_colours(game: Game, koan: Sighting) -> list[Colour]:
    """The colours that its pieces seem to have, and that the master could bring into play."""
    flaws = koan.reading.flaws if koan.reading and not why_pieces_are_fixed(game) else ()
    return [colour for colour, flaw in NOT_IN_PLAY.items() if flaw in flaws and colour not in game.settings.colours]


def _question(game: Game, koan: Sighting) -> Json | None:
    """The question where a koan ends. `box_px` is around all the pieces meant, if the last picture shows them."""
    round = game.round
    if not (asked := question_about(koan, round.drafts)):
        return None
    meant = [koan, *([round.drafts[asked.other]] if asked.other else [])]
    overview = round.unmarked.overview
    boxes = [each.place.box_px for each in meant if each.place and overview and overview.shows(each)]
    assert koan.reading
    best = koan.reading.alternatives[0]
    named = ", ".join(
        f"{piece.size} {piece.colour}" for key, piece in zip(best.keys, best.koan, strict=True) if key in asked.keys
    )
    return {
        "other": asked.other,
        "keys": sorted(asked.keys),
        "pieces": named,
        "box_px": list(around(boxes)) if len(boxes) == len(meant) else None,
    }


def _groups(koan: Sighting, camera: Camera | None) -> list[Json]:
    """The smallest groups that a koan can be parted into: their keys, names and places."""
    if not koan.place or not (reading := koan.reading):
        return []
    solids = pictured_solids(koan, camera) if lies_as_read(koan) else ()
    pieces = reading.koan.pieces
    return [
        {
            "keys": [reading.alternatives[0].keys[index] for index in group],
            "name": ", ".join(f"{index + 1} {pieces[index].size} {pieces[index].colour}" for index in group),
            "outlines": [_points(outline_of(solids[index], camera).corners_px) for index in group]
            if solids and camera
            else [],
            "middle_px": _points(camera.project(np.mean([solids[i].centre for i in group], axis=0)))
            if solids and camera
            else None,
        }
        for group in reading.koan.groups()
    ]


def _supply(overview: Overview, camera: Camera | None) -> list[Json]:
    return [
        {
            "id": each.id,
            "pieces": len(each.facts.data["pieces"]) if each.facts else 0,
            "outline": _points(convex_hull(np.vstack([piece.corners_px for piece in outlines_of(each, camera)]))),
        }
        for each in overview.supply
    ]


def _points(pixels: Floats) -> Sequence[object]:
    return list(pixels.round().astype(int).tolist())
