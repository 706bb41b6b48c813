"""Pictures of the calibration sheet through a known, imperfect camera, to measure calibration by. Nothing is traced."""

import math
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from calibration import sheet
from calibration.camera import Camera
from calibration.guidance import Step, Task
from calibration.white import GAMMA
from koan.solid import Floats

#: Each camera's picture, focal length, and range of heights above the table.
CAMERAS = {
    "module 3": ((2304, 1296), 1693, (550, 750)),
    "module 2": ((1640, 1232), 1357, (520, 680)),
    "wide": ((2304, 1296), 982, (380, 480)),
    "webcam": ((1920, 1080), 1400, (520, 700)),
}
_STEP_PX = 8
_SHEET_PX_PER_MM, _TABLE_PX_PER_MM, _TABLE_MM = 4, 0.75, 2400
_PAPER, _INK = 0.85, 0.05


@dataclass(frozen=True)
class Placement:
    """Where the middle of the pattern is, how the sheet is turned, and how steeply it is propped up."""

    place_mm: tuple[float, float]
    turn_rad: float = 0.0
    slope_rad: float = 0.0
    lift_mm: float = 0.0


@dataclass(frozen=True, eq=False)
class Studio:
    """A camera over a table. `curl_mm` is the size of the paper's bow, and `print_scale` is across and down."""

    camera: Camera
    blur_px: float = 0.8
    noise: float = 2.0
    light: tuple[float, float, float] = (1.0, 1.0, 1.0)
    curl_mm: float = 0.15
    print_scale: tuple[float, float] = (1.0, 1.0)
    grain: float = 0.25
    paper: sheet.Paper = sheet.Paper.A4

    def picture(self, rng: Generator, *placements: Placement) -> NDArray[np.uint8]:
        """RGB, after blur, noise and JPEG."""
        width, height = self.camera.size_px
        across, down = (np.arange(-1, side // _STEP_PX + 2) * _STEP_PX + (_STEP_PX - 1) / 2 for side in (width, height))
        rays = self.camera.rays(np.stack(np.meshgrid(across, down), axis=-1))
        on_table = (self.camera.eye_mm - rays * self.camera.eye_mm[2] / np.minimum(rays[..., 2:], -0.05))[..., :2]
        grain = self._seen(_grain(), (on_table + _TABLE_MM / 2) * _TABLE_PX_PER_MM, cv2.BORDER_REFLECT)
        light = cv2.merge([np.float32(tint) * (1 + np.float32(self.grain) * grain) for tint in (0.36, 0.24, 0.14)])
        for placement in placements:
            page = _page(self.paper)
            at = (self._on_sheet(rng, rays, placement) * (1, -1) + sheet.origin_mm(self.paper)) * _SHEET_PX_PER_MM - 0.5
            cover, albedo = cv2.split(self._seen(page, at, cv2.BORDER_CONSTANT))
            light = light * (1 - cover[..., None]) + albedo[..., None]
        shade = 1 / (1 + (np.linalg.norm(on_table - (120, 60), axis=-1) / 900) ** 2)
        light = cv2.GaussianBlur(
            light * self._enlarged(shade)[..., None] * np.array(self.light, np.float32), (0, 0), self.blur_px
        )
        levels = np.asarray(cv2.pow(np.clip(light, 1e-5, 1), 1 / GAMMA) * 255, np.float32)
        levels += rng.standard_normal((height, width, 1), np.float32) * np.float32(self.noise)
        bgr = np.clip(levels[..., ::-1] + 0.5, 0, 255).astype(np.uint8)
        jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
        return np.ascontiguousarray(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)[..., ::-1])

    def _on_sheet(self, rng: Generator, rays: Floats, placement: Placement) -> Floats:
        """Where rays meet the paper, which is bowed and rippled afresh each time that it is laid down."""
        turn = Rotation.from_euler("ZX", [placement.turn_rad, placement.slope_rad]).as_matrix()
        middle = (*placement.place_mm, placement.lift_mm + 140 * math.sin(placement.slope_rad))
        eye, rays = (self.camera.eye_mm - middle) @ turn, rays @ turn
        along = rays[..., :2] / np.minimum(rays[..., 2:], -0.05)
        x, y = np.moveaxis((eye[:2] - along * eye[2]) / sheet.HALF_MM, -1, 0).clip(-1.6, 1.6)
        bow = np.stack([x * x, y * y, x * y], axis=-1) @ rng.normal(0, self.curl_mm, 3)
        ripples = sum(np.sin(rng.normal(0, 3) * x + rng.normal(0, 3) * y + rng.uniform(0, 7)) for _ in range(3))
        height = np.abs(bow + ripples * self.curl_mm / 5)
        return np.asarray((eye[:2] + along * (height - eye[2])[..., None]) / self.print_scale)

    def _enlarged(self, coarse: Floats) -> NDArray[np.float32]:
        width, height = self.camera.size_px
        fine = cv2.resize(coarse.astype(np.float32), None, fx=_STEP_PX, fy=_STEP_PX, interpolation=cv2.INTER_LINEAR)
        return np.asarray(fine[_STEP_PX : _STEP_PX + height, _STEP_PX : _STEP_PX + width], np.float32)

    def _seen(self, texture: NDArray[np.float32], at: Floats, border: int) -> NDArray[np.float32]:
        where = self._enlarged(at.clip(-5000, 5000))
        return np.asarray(cv2.remap(texture, where[..., 0], where[..., 1], cv2.INTER_LINEAR, borderMode=border))


def random_studio(rng: Generator, name: str, tilt_deg: float, zoom: float = 1.0) -> Studio:
    """One of `CAMERAS`, off its maker's figures by a few percent, and bent in more ways than the solver allows for."""
    (width, height), quoted_px, heights_mm = CAMERAS[name]
    size_px, tilt = (round(width * zoom), round(height * zoom)), math.radians(tilt_deg)
    focal_px, distance = quoted_px * zoom * math.exp(rng.normal(0, 0.03)), rng.uniform(*heights_mm)
    eye = np.array([0, -math.sin(tilt), math.cos(tilt)]) * distance
    ideal = Camera.looking_at((0, 0, 0), eye, focal_px / distance, size_px, rng.normal(0, 0.05))
    matrix, reach = ideal.matrix.copy(), math.hypot(*size_px) / 2 / focal_px
    matrix[:2, 2] += rng.normal(0, 0.008, 2) * size_px[0]
    # Lenses commonly bend one way in the middle and back at the rim. These move the corners by up to 8%.
    k1 = rng.uniform(-0.1, 0.1)
    k2, k3, k4 = -k1 * rng.uniform(0.2, 1.2), k1 * rng.uniform(0, 0.3), rng.uniform(0, 0.15)
    bend = [(k1 + k4) / reach**2, k2 / reach**4, *rng.normal(0, 0.0006, 2), k3 / reach**6, k4 / reach**2, 0, 0]
    red, green, blue = rng.uniform(0.6, 1.4) * np.exp(rng.normal(0, 0.12) * np.array([1, 0, -1.3]))
    stretch = rng.normal(0, 0.0005)
    return Studio(
        replace(ideal, matrix=matrix, distortion=np.array(bend)),
        blur_px=rng.uniform(0.6, 1.5) * max(zoom, 0.7),
        noise=rng.uniform(1, 5),
        light=(red, green, blue),
        print_scale=(1 + stretch, 1 - stretch),
        paper=list(sheet.Paper)[rng.integers(2)],
    )


def follow(rng: Generator, studio: Studio, step: Step) -> Placement:
    """Where a person who follows the guidance with no great care puts the sheet."""
    place = np.zeros(2) if step.outline_px is None else studio.camera.at_height(step.outline_px).mean(0)[:2]
    x, y = place + rng.normal(0, 15, 2)
    if step.task is Task.PROP:
        return Placement((x, y), rng.uniform(0, 2 * math.pi), math.radians(rng.uniform(15, 30)))
    return Placement((x, y), rng.integers(4) * math.pi / 2 + math.radians(rng.normal(0, 10)))


@cache
def _page(paper: sheet.Paper) -> NDArray[np.float32]:
    """Two channels: where there is paper, and how much light it returns."""
    bare = (
        np.asarray(sheet.draw_sheet(paper).convert("L").reduce(sheet.PX_PER_MM // _SHEET_PX_PER_MM), np.float32) / 255
    )
    albedo = cv2.GaussianBlur(_INK + (_PAPER - _INK) * bare, (0, 0), 0.7)
    return np.dstack([np.ones_like(bare), albedo]).astype(np.float32)


@cache
def _grain() -> NDArray[np.float32]:
    rng, side = np.random.default_rng(0), round(_TABLE_MM * _TABLE_PX_PER_MM)
    layers = (rng.standard_normal(shape, np.float32) for shape in ((side // 3, side // 14), (side // 12, side // 60)))
    return np.asarray(sum(cv2.resize(each, (side, side), interpolation=cv2.INTER_CUBIC) for each in layers) / 2)
