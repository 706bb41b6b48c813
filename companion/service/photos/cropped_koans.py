"""A picture becomes sightings, with a photo cropped to each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from PIL import Image

from calibration.camera import Camera
from companion.game.sighting import Facts, Overview, Place, PlacedStone, Sighting
from companion.game.words import Origin, new_id
from companion.service.photos.crops import CROP_PX, jpeg, with_photos, within
from companion.service.photos.outlines import bearing_deg
from koan.reading import Reading
from vision.pictures import Picture
from vision.table import SeenKoan, SeenStone

_OVERVIEW_PX = 2400
# The supply is stored with each picture, so a group keeps only as many alternatives as have this many pieces in all.
_MOST_SPARE_PIECES = 48
_UNCHECKED = "Too much of this koan is in doubt; check every piece."


@dataclass(frozen=True)
class CroppedKoans:
    """One picture as the game takes it: `photos` holds the JPEG of the overview and of each sighting, by id."""

    overview: Overview
    sightings: tuple[Sighting, ...]
    photos: dict[str, bytes]

    def with_new_ids(self) -> Self:
        """The same with new koans' ids, so that one picture can be given to a game more than once."""
        ids = {each.id: new_id() for each in (*self.sightings, *self.overview.supply)}

        def renamed(koans: Sequence[Sighting]) -> tuple[Sighting, ...]:
            return tuple(
                replace(each, id=ids[each.id], may_join=tuple(ids[i] for i in each.may_join)) for each in koans
            )

        overview = replace(self.overview, supply=renamed(self.overview.supply))
        return replace(self, overview=overview, sightings=renamed(self.sightings))


def crop_koans(
    picture: Picture,
    koans: Sequence[SeenKoan],
    camera: Camera | None,
    calibrated: bool,
    stones: Sequence[SeenStone] = (),
    beside: Sequence[SeenKoan] = (),
) -> CroppedKoans:
    """Gives each koan a photo. With no `koans`, the whole picture is taken as one whose pieces are unknown.

    The koans `beside` them are in the picture too, and are only kept out of their photos.
    """
    full = Image.fromarray(picture.rgb)
    shrunk = within(full, _OVERVIEW_PX)
    placed = tuple(
        PlacedStone(each.stone, (round(each.position_mm[0], 1), round(each.position_mm[1], 1))) for each in stones
    )
    overview = Overview(
        new_id(), shrunk.size, camera.resized(shrunk.size).to_json() if camera else None, calibrated, stones=placed
    )
    photos = {overview.id: jpeg(shrunk)}
    if not koans:
        photos[photo := new_id()] = jpeg(within(shrunk, 2 * CROP_PX))
        return CroppedKoans(overview, (Sighting(new_id(), Origin.PICTURE, photo=photo),), photos)

    def sighting(seen: SeenKoan) -> Sighting:
        left, top, right, bottom = (round(edge * shrunk.width / full.width) for edge in seen.box_px)
        return Sighting(
            new_id(),
            Origin.PICTURE,
            Facts.of(_shortened(seen.reading) if seen.is_supply else seen.reading).seen_from(
                bearing_deg(camera, seen.box_px) if camera else None
            ),
            seen.reading.sure,
            place=Place(overview.id, (left, top, right, bottom), calibrated),
            marker=seen.marker,
            marker_in_doubt=not seen.marker_is_sure,
            may_part=(tuple(sorted(seen.may_part)),) if seen.may_part else (),
        )

    found = _linked(koans, [sighting(seen) for seen in koans])
    overview = replace(overview, supply=tuple(each for each, seen in zip(found, koans, strict=True) if seen.is_supply))
    offered = [each for each, seen in zip(found, koans, strict=True) if not seen.is_supply]
    sightings, crops = with_photos(offered, [sighting(seen) for seen in beside], overview, full)
    return CroppedKoans(overview, tuple(sightings), photos | crops)


def _shortened(reading: Reading) -> Reading:
    kept = max(1, _MOST_SPARE_PIECES // len(reading.koan))
    short = replace(reading, alternatives=reading.alternatives[:kept])
    return short if len(short.plausible) == len(reading.plausible) else replace(short, flaws=(*short.flaws, _UNCHECKED))


def _linked(koans: Sequence[SeenKoan], sightings: Sequence[Sighting]) -> list[Sighting]:
    """The sightings, with each of two that may be one koan naming the other."""
    pairs = [{index, seen.may_join} for index, seen in enumerate(koans) if seen.may_join is not None]
    return [
        replace(each, may_join=tuple(other.id for j, other in enumerate(sightings) if j != i and {i, j} in pairs))
        for i, each in enumerate(sightings)
    ]
