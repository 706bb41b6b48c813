"""The whole way from a picture to its koans."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.setup import Setup
from calibration.stones import StoneColours
from koan.errors import InputError
from koan.solid import Floats
from koan.words import Colour, Orientation
from vision.networks.encoding import Mark
from vision.networks.runner import SHIPPED, Network
from vision.pictures import Picture
from vision.pipeline import select_marks
from vision.pipeline.candidates import fit_ahead, koans_of, resolve
from vision.pipeline.checkers import checks, pooled
from vision.pipeline.doubt.alternatives import ViewDoubt
from vision.pipeline.doubt.koans import PictureContext, seen_koan
from vision.pipeline.doubt.tints import with_odd_tints
from vision.pipeline.find import scan
from vision.pipeline.select_crops import predict_axes
from vision.pipeline.stones import checked, seen_stones, with_stones
from vision.pipeline.viewpoint.clues import CONFIDENT_HEAT
from vision.pipeline.viewpoint.estimate import estimate_view
from vision.pipeline.viewpoint.kept import SetupDoubt, WithDoubt
from vision.pipeline.viewpoint.staleness import calibration_flaws
from vision.table import Box, Earlier, SeenKoan, Table, outline_px, overlap, scaled_box

WORKING_SIDE_PX = 3200


class Reader:
    """Reads pictures with the networks in `folder`. One reader may serve several threads."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.finder = Network(folder / "finder.onnx")
        # Crops are small, so it is quicker to run several batches side by side than to share each among the cores.
        self.network = self.shipped = Network(folder / "reader.onnx", threads=1)
        self.stone_checker = Network(folder / "stones.onnx", threads=1)
        self.axis_checkers = {each: Network(folder / f"{each.value}.onnx", threads=1) for each in Orientation}

    def adapt(self, correction: Floats | None) -> None:
        """Reads from now on with a correction from `vision.adaptation`, or with none."""
        self.network = self.shipped if correction is None else self.shipped.corrected(correction)

    def read(
        self,
        picture: Picture,
        camera: Camera | None = None,
        colours: Sequence[Colour] | None = None,
        on_stage: Callable[[str], None] = lambda stage: None,
        *,
        within: Sequence[Box] | None = None,
        ignored: select_marks.Ignored | None = None,
        stones: StoneColours | None = None,
        earlier: Earlier | None = None,
        most_axes: int | None = None,
        with_doubt: WithDoubt = lambda context, solids: context,
    ) -> Table:
        """The koans in a picture, as pieces of the given `colours` (by default, any).

        With no `camera`, the view is estimated, with what `earlier` offers. `on_stage` is told as each stage ends.
        Given `within`, only the koans that reach into those boxes are read. What lies in `ignored` areas never is.
        `stones` gives the marking stones' colours, if they are not the usual pale and dark ones.
        `with_doubt` adds how far out the given `camera` may be at a koan.
        Raises `InputError` if the camera is that of a picture of another shape, or it has over `most_axes`.
        """
        colours = colours or tuple(Colour)
        earlier = earlier or Earlier()
        working = reduced(picture)
        if camera:
            view = camera_for(picture, camera).resized(working.size_px)
            view_doubt = ViewDoubt()
        else:
            view, view_doubt = estimate_view(self.finder, self.network, working.rgb, working.focal_px, earlier)
            on_stage("viewpoint")
        spots, obstacles_px = scan(self.finder, working.rgb, view, ignored)
        spots = with_stones(checked(self.stone_checker, spots, working.rgb, view), working.rgb, view, stones)
        if ignored:
            spots = select_marks.outside(spots, view, ignored)
        stones_seen = seen_stones(spots, view)
        if within is not None:
            zoom = working.size_px[0] / picture.size_px[0]
            spots = select_marks.around(spots, view, [scaled_box(box, zoom) for box in within])
        if most_axes and sum(spot.mark is Mark.AXIS and spot.heat > CONFIDENT_HEAT for spot in spots) > most_axes:
            raise InputError(f"The picture shows more than {most_axes} pieces and stacks; take a closer one, of fewer.")
        on_stage("find")
        predictions = predict_axes(self.network, working.rgb, view, spots, colours, meanwhile=fit_ahead)
        closer = checks(self.axis_checkers, predictions, working.rgb, view)
        predictions = pooled(predictions, closer, has_learnt=self.network is not self.shipped)
        on_stage("look")
        candidates = resolve(predictions)
        grouped = koans_of(candidates, stones_seen, earlier.followed)
        on_stage("fit")
        solids = [[solid for each in own if each.is_likely for solid in each.axis.solids] for _, own in grouped]
        shown = view.resized(picture.size_px)
        has_stones = any(group.marker for group, _ in grouped)
        flaws, misfits = calibration_flaws(candidates, view, earlier.misfits) if camera else ([], ())
        pieces = list(chain(*solids))
        context = PictureContext(view, shown, colours, view_doubt, flaws, obstacles_px, pieces, has_stones)
        koans = {
            number: seen_koan(*grouped[number], with_doubt(context, own))
            for number, own in enumerate(solids)
            if within is None or any(overlap(outline_px(own, shown), box) for box in within)
        }
        koans = with_odd_tints(koans, earlier, shown)
        on_stage("doubt")
        likely = tuple(stone for stone in stones_seen if stone.chance >= 0.5)
        return Table(_in_row_order(koans), shown, camera is not None, likely, misfits)


def read_as_set_up(
    reader: Reader,
    picture: Picture,
    setup: Setup | None,
    colours: Sequence[Colour] | None,
    *,
    within: Sequence[Box] | None = None,
    ignored: select_marks.Ignored | None = None,
    earlier: Earlier | None = None,
    most_axes: int | None = None,
) -> Table:
    """Reads with all of a calibration, if there is one: its camera, white reference, ignored areas and stones.

    `within` is as for `Reader.read`, and `ignored` takes the place of the calibration's areas.
    """
    read = partial(reader.read, colours=colours, within=within, earlier=earlier, most_axes=most_axes)
    if not setup:
        return read(picture, ignored=ignored)
    camera_for(picture, setup.camera)
    balanced = replace(picture, rgb=setup.balanced(picture.rgb))
    doubt = SetupDoubt(setup).added_to
    return read(balanced, setup.camera, ignored=ignored or setup.ignores, stones=setup.stones, with_doubt=doubt)


def camera_for(picture: Picture, camera: Camera) -> Camera:
    """The camera of a picture that may have been resized. Raises `InputError` if it has another shape."""
    zoom = picture.size_px[0] / camera.size_px[0]
    if abs(camera.size_px[1] * zoom - picture.size_px[1]) > 1:
        made_for, given = ("{} × {}".format(*size) for size in (camera.size_px, picture.size_px))
        raise InputError(
            f"The calibration is for pictures of {made_for} pixels but this one is {given}; "
            "use the calibration made for this camera, or leave it out."
        )
    return camera.resized(picture.size_px)


def reduced(picture: Picture) -> Picture:
    """The picture, with its focal length, scaled down to `WORKING_SIDE_PX` if it is longer than that."""
    zoom = WORKING_SIDE_PX / max(picture.size_px)
    if zoom >= 1:
        return picture
    width, height = (max(1, round(side * zoom)) for side in picture.size_px)
    rgb = np.asarray(cv2.resize(picture.rgb, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    return Picture(rgb, picture.focal_px and picture.focal_px * width / picture.size_px[0])


def _in_row_order(koans: Mapping[int, SeenKoan]) -> tuple[SeenKoan, ...]:
    """The koans row by row from the top, and then the supply. One below a row's first starts a new row."""
    boxes = {number: each.box_px for number, each in koans.items()}
    rows: list[list[int]] = []
    for number in sorted(boxes, key=lambda each: boxes[each][1] + boxes[each][3]):
        if not rows or boxes[number][1] > boxes[rows[-1][0]][3]:
            rows.append([])
        rows[-1].append(number)
    order = [number for row in rows for number in sorted(row, key=lambda each: boxes[each][0])]
    order.sort(key=lambda number: koans[number].is_supply)
    places: dict[int | None, int] = {number: place for place, number in enumerate(order)}
    return tuple(replace(koans[number], may_join=places.get(koans[number].may_join)) for number in order)
