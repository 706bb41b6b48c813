"""What a calibration shows about the camera's height, tilt and focus, and about the light."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.sheet.solving import Solution
from calibration.white import linear

# The reader doubts a koan under 1.2 pixels a millimetre or blurred by over 1 mm. These leave it some room.
_LEAST_PX_PER_MM, _MOST_BLUR_MM = 1.5, 0.8
#: Room for about a dozen koans.
_LEAST_AREA_MM2 = 500 * 300
_MOST_TILT_DEG = 35
_LEAST_PAPER, _MOST_INK_SHARE = 110, 0.55
_MOST_UNEVEN, _MOST_CAST = 2.5, 2.0
_MOST_RESIDUAL_MM = 0.15


@dataclass(frozen=True)
class Advice:
    """One sentence or two on a topic. `fine` means that there is nothing to change."""

    topic: str
    fine: bool
    text: str


def advise(solution: Solution) -> list[Advice]:
    checks = {"Height": _height, "Tilt": _tilt, "Focus": _focus, "Light": _light}
    advice = [Advice(topic, *check(solution)) for topic, check in checks.items()]
    if solution.residual_mm > _MOST_RESIDUAL_MM:
        advice.append(Advice("Sheet", False, "The sheet does not lie flat. Smooth it, or print it on heavier paper."))
    if solution.height_doubted:
        text = "The height that you gave disagrees with the pictures, and was not used. Measure it and the sheet again."
        advice.append(Advice("Measures", False, text))
    return advice


def _height(solution: Solution) -> tuple[bool, str]:
    camera = solution.camera
    ends = camera.at_height(np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]]) * camera.size_px)
    across, down = math.dist(*ends[:2]), math.dist(*ends[2:])
    scales = [camera.px_per_mm(point) for point in camera.at_height(solution.probes_px)]
    coarse = float(np.percentile(scales, 10))
    above = f"The lens is {camera.eye_mm[2] / 10:.0f} cm above the table and" if solution.knows_focal else "The camera"
    sees = f"{above} sees {across / 10:.0f} × {down / 10:.0f} cm."
    if coarse < _LEAST_PX_PER_MM:
        lower = 5 * math.ceil((1 - coarse / _LEAST_PX_PER_MM) * 20)
        return False, f"{sees} Pieces will look too small: bring it about {lower}% closer."
    if across * down < _LEAST_AREA_MM2 and coarse > 1.2 * _LEAST_PX_PER_MM:
        return False, f"{sees} That is room for few koans: raise it."
    return True, sees


def _tilt(solution: Solution) -> tuple[bool, str]:
    tilt = math.degrees(math.acos(min(1.0, -solution.camera.rotation[2, 2])))
    looks = f"The camera looks {tilt:.0f}° from straight down."
    if tilt > _MOST_TILT_DEG:
        return False, f"{looks} Far koans will be hard to read: keep it within 25°."
    return True, looks


def _focus(solution: Solution) -> tuple[bool, str]:
    blurs = [view.blur_mm for view in solution.flat_views]
    if min(blurs) > _MOST_BLUR_MM:
        return False, "The picture is soft. Wipe the lens, focus the camera on the sheet, and start again."
    if max(blurs) > 1.25 * _MOST_BLUR_MM:
        return False, "Part of the table is out of focus. Focus on its middle, or tilt the camera less."
    return True, "The picture is sharp."


def _light(solution: Solution) -> tuple[bool, str]:
    views = solution.flat_views
    whites = [view.white for view in views]
    neutrals = [view.neutral for view in views if view.neutral]
    if max(whites) < _LEAST_PAPER:
        return False, "The picture is dark. Add a lamp, and start again."
    if max(view.black / view.white for view in views) > _MOST_INK_SHARE:
        return False, "There is glare on the table. Move the lamp aside, or shade it with paper."
    if linear(max(whites)) > _MOST_UNEVEN * linear(min(whites)):
        return False, "One side of the table is much darker. Add a second lamp, or move the first away."
    if not neutrals:
        text = "The sheet’s grey strip was hidden or burnt out, so colours are not corrected. Show all of the sheet."
        return False, text
    cast = linear(np.median(neutrals, axis=0))
    if cast.max() > _MOST_CAST * cast.min():
        return False, "The light is strongly coloured. That is corrected, but a white lamp is better."
    return True, "The light is bright and even enough."
