"""Films a whole round, with its calibration and its truth: `python -m training.video FOLDER`."""

import json
import math
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import av
import click
import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.camera import Camera
from koan.geometry import derive
from koan.notation import koan_notation
from koan.solid import Floats
from training.video_stage import Stage
from training.video_story import RULE, Beat, Story, tell

Rgb: TypeAlias = NDArray[np.uint8]

FRAMES_PER_S = 10
_SIZE_PX = (1920, 1080)
_CAMERA = Camera.looking_at((0, 0, 0), (0, -130, 620), 2.35, _SIZE_PX)
_BUMPED = Camera.looking_at((11, -6, 0), (5, -134, 619), 2.35, _SIZE_PX, math.radians(1.2))
_REST_S, _FADE_S = 0.9, 0.8
_SKINS = ((224, 172, 148), (141, 96, 70), (198, 146, 112), (92, 62, 48))
# Strokes from the wrist's side to the fingertips, as (across, along) in millimetres from the grip, with their widths.
_HAND = (
    ((0, -900), (0, -110), 62),
    ((0, -85), (0, -45), 84),
    ((-30, -30), (-36, 28), 17),
    ((-11, -25), (-13, 46), 19),
    ((9, -25), (10, 52), 19),
    ((29, -28), (33, 42), 19),
    ((36, -80), (64, -22), 22),
)


def _with_hand(table: Rgb, camera: Camera, grip_mm: Floats, from_far_side: bool, skin: tuple[int, int, int]) -> Rgb:
    """A hand and forearm with their shadow. They are drawn, at a quarter of the size, and not traced."""
    small = camera.resized((_SIZE_PX[0] // 4, _SIZE_PX[1] // 4))
    along = np.array([-0.2, -0.98] if from_far_side else [0.2, 0.98])
    turn = np.array([[along[1], -along[0]], along])
    mask = np.zeros(small.size_px[::-1], np.uint8)
    for start, end, width_mm in _HAND:
        ends = np.column_stack([np.array([start, end]) @ turn + grip_mm, [70, 60]])
        first, second = small.project(ends).round().astype(int).tolist()
        cv2.line(mask, first, second, (255,), round(width_mm * small.px_per_mm(ends[1])), cv2.LINE_AA)
    cover = mask.astype(np.float32) / 255
    shadow = cv2.GaussianBlur(cv2.warpAffine(cover, np.array([[1.0, 0, -14], [0, 1, 10]]), small.size_px), (0, 0), 7)
    relief = 0.45 + 0.55 * cv2.GaussianBlur(cover, (0, 0), 4)
    keep, add = (1 - 0.25 * shadow) * (1 - cover), (cover * relief)[..., None] * np.array(skin, np.float32)
    shaded = cv2.multiply(table, cv2.resize(cv2.merge([keep] * 3), _SIZE_PX), dtype=cv2.CV_8U)
    return np.asarray(cv2.add(shaded, cv2.resize(add.astype(np.uint8), _SIZE_PX)), np.uint8)


def _visit(number: int, beat: Beat, before: Rgb, after: Rgb) -> Iterator[Rgb]:
    """A hand comes in from the nearer edge, changes the table at the end of its reach, and leaves."""
    reach = np.array(beat.reach_mm, float)
    far = bool(reach[0, 1] > 50)
    edge = np.array([0, 250.0 if far else -250.0])
    way_in = [(reach[0] + edge + (reach[0][0], 0)) / 2, *reach]
    way_out = [reach[-1] + (3, -4), (reach[-1] + edge + (reach[-1][0], 0)) / 2]
    camera, skin = _BUMPED if beat.bumped else _CAMERA, _SKINS[number % len(_SKINS)]
    for grip in way_in:
        yield _with_hand(before, camera, grip, far, skin)
    yield from [_with_hand(after, camera, way_out[0], far, skin)] * (1 + round(beat.linger_s * FRAMES_PER_S))
    yield _with_hand(after, camera, way_out[1], far, skin)


def film(story: Story, folder: Path) -> Iterator[tuple[Rgb, Beat | None]]:
    """Each frame. The first to show a beat's outcome, with nothing in the way, comes with that beat."""

    @cache
    def stage(evening: bool, bumped: bool) -> Stage:
        return Stage(_BUMPED if bumped else _CAMERA, evening, folder)

    def still(beat: Beat) -> Rgb:
        light = cv2.GaussianBlur(stage(beat.evening, beat.bumped).picture(beat.things.values()), (0, 0), 0.5)
        return np.asarray(cv2.convertScaleAbs(cv2.pow(light.clip(1e-5, 1), 1 / 2.2), alpha=255), np.uint8)

    before = still(story.beats[0])
    yield from [(before, None)] * FRAMES_PER_S
    for number, (last, beat) in enumerate(pairwise(story.beats)):
        after = still(beat)
        if beat.reach_mm:
            yield from ((frame, None) for frame in _visit(number, beat, before, after))
        else:
            steps = 2 if beat.bumped != last.bumped else round(_FADE_S * FRAMES_PER_S)
            for share in np.arange(1, steps) / steps:
                yield np.asarray(cv2.addWeighted(before, 1 - share, after, share, 0), np.uint8), None
        yield after, beat
        yield from [(after, None)] * round(_REST_S * FRAMES_PER_S)
        before = after


def _truth(story: Story, times_s: list[tuple[float, str]]) -> dict[str, Any]:
    koans = [
        {
            "name": name,
            "notation": koan_notation(derive(story.last[name])),
            "pieces": len(story.last[name]),
            "centre_mm": np.mean([solid.centre[:2] for solid in story.last[name]], axis=0).round(1).tolist(),
            "stone": story.stone_of(name),
            "on_table": name in story.beats[-1].things,
        }
        for name in story.logged
    ]
    return {"rule": RULE, "koans": koans, "beats": [{"time_s": time_s, "what": what} for time_s, what in times_s]}


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Writes round.mp4, round.camera.json and round.truth.json in FOLDER."""
    story, times_s, traced = tell(), [], Path(tempfile.gettempdir()) / "zendo-video"
    for each in (folder, traced):
        each.mkdir(parents=True, exist_ok=True)
    with av.open(str(folder / "round.mp4"), "w") as container:
        # One key frame: a still table then costs almost nothing.
        options = {"crf": "21", "preset": "veryfast", "x264-params": "keyint=infinite:scenecut=0:bframes=0:ref=6"}
        stream = container.add_stream("libx264", FRAMES_PER_S, options)
        stream.width, stream.height = _SIZE_PX
        for index, (rgb, beat) in enumerate(film(story, traced)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
            times_s += [(index / FRAMES_PER_S, beat.what)] if beat else []
        container.mux(stream.encode())
    (folder / "round.camera.json").write_text(json.dumps(_CAMERA.to_json()) + "\n")
    (folder / "round.truth.json").write_text(json.dumps(_truth(story, times_s), indent=1) + "\n")


if __name__ == "__main__":
    main()
