"""Koans from a calibrated picture that a master has corrected or confirmed, as examples to learn from."""

from collections.abc import Iterator

from calibration.camera import Camera
from companion.game.events import DraftsChanged, KoanRevised
from companion.game.sighting import Sighting
from companion.game.state import Round
from companion.service.tables import Snapshot
from companion.store.records import Store
from vision.adaptation.examples import Example
from vision.pictures import decode_picture
from vision.table import outline_px, overlap

PREFIX = "game"
# An edit leaves the other pieces where they were seen. Facts typed from nothing have poses that match no picture.
_MOST_SHIFT = 0.35


def name_of(code: str, sighting: Sighting) -> str:
    """A correction's name. It changes with the facts, so one that was undone or made again no longer has it."""
    return f"{PREFIX}-{code}-{sighting.id}-{sighting.facts.digest if sighting.facts else ''}"


def table_of(name: str) -> str | None:
    return name.split("-")[1] if name.startswith(f"{PREFIX}-") else None


def names_in(code: str, played: Round) -> set[str]:
    """The names that this round's corrections would have. A koan whose photo was erased has none."""
    sightings = (*played.drafts.values(), *(koan.sighting for koan in played.koans.values()))
    return {name_of(code, each) for each in sightings if each.trusted and each.photo}


def just_corrected(snapshot: Snapshot) -> Iterator[Sighting]:
    for event in snapshot.history.steps[-1].events:
        sighting = snapshot.game.round.find(event.koan) if isinstance(event, KoanRevised) and event.confirmed else None
        if sighting and sighting.place and sighting.place.calibrated:
            yield sighting


def example_of(store: Store, snapshot: Snapshot, sighting: Sighting) -> Example | None:
    """A correction's example, if the picture is still there and the stated pieces lie where it shows the koan."""
    place, reading = sighting.place, sighting.reading
    if not place or not reading or not reading.koan.solids:
        return None
    overviews = (event.overview for event in reversed(snapshot.history.standing) if isinstance(event, DraftsChanged))
    overview = next((each for each in overviews if each and each.id == place.picture), None)
    jpeg = store.photo(snapshot.record.code, place.picture)
    if not overview or not overview.camera or not jpeg:
        return None
    camera = Camera.from_json(overview.camera)
    box = outline_px(reading.koan.solids, camera)
    (left, top, right, bottom) = place.box_px
    shifts = sorted(abs(stated - seen) for stated, seen in zip(box, place.box_px, strict=True))
    # Two sides may have moved far, if a piece that was missed has been added.
    if not overlap(box, place.box_px) or shifts[1] > _MOST_SHIFT * min(right - left, bottom - top):
        return None
    return Example.cut(decode_picture(jpeg), camera, reading.koan, snapshot.game.settings.colours, sighting.marker)
