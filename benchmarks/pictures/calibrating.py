"""Calibration's true error on rendered sheets: python benchmarks/pictures/calibrating.py [SET_UPS] [FIRST_SEED]

Each set-up is a camera with its own height, tilt, distortion, blur, noise and light. A simulated person lays the sheet
in the middle, and then wherever the guidance asks, missing by 15 mm and 10 degrees. The webcam's focal length is not
given: when it is asked for, the person measures the height to 5 mm or props the sheet up, by turns.
"""

import math
import sys

import numpy as np

from calibration.sheet import accuracy
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import Calibrator
from calibration.sheet.detection import find_sheets
from calibration.sheet.guidance import Task
from training.fixtures.sheets import CAMERAS, follow, random_studio


def errors(calibrator, truth):
    solution = calibrator.solution
    on_table, at_tips = accuracy.errors_mm(solution.camera, truth, accuracy.probes_px(truth))
    return np.hypot(*on_table.T).max(), solution.error_mm, np.hypot(*at_tips.T).max(), solution.tip_error_mm


def run(seed):
    rng, name = np.random.default_rng(seed), list(CAMERAS)[seed % len(CAMERAS)]
    tilt = rng.uniform(0, 3) if seed // 4 % 2 else rng.uniform(3, 20 if name == "wide" else 35)
    studio = random_studio(rng, name, tilt)
    calibrator, first = Calibrator(Known(None if name == "webcam" else CAMERAS[name][1])), None
    for _ in range(16):
        step = calibrator.step
        if step.task is Task.DONE:
            break
        if step.task is Task.PROP and seed // 8 % 2:
            calibrator = calibrator.knowing(Known(height_mm=studio.camera.eye_mm[2] + rng.normal(0, 5)))
            continue
        rgb = studio.picture(rng, follow(rng, studio, step))
        calibrator = calibrator.adding(rgb, views) if (views := find_sheets(rgb)) else calibrator.skipping()
        first = first or errors(calibrator, studio.camera)
    last = errors(calibrator, studio.camera)
    figures = " ".join(f"{each:5.2f}" for each in (first[0], *last))
    print(f"{seed:4} {name:9} tilt {tilt:2.0f} views {len(calibrator.views):2} {step.task:5} {figures}", flush=True)
    return first[0], *last, len(calibrator.views)


def main(count=48, first=1000):
    print("seed, camera; one sheet's error; then the guided error, as reported, at tips, as reported (mm)")
    one, error, reported, tips, tips_reported, views = np.array([run(int(first) + n) for n in range(int(count))]).T
    for label, values in (("One sheet in the middle", one), ("Guided", error), ("Guided, added at tips", tips)):
        print(f"{label}: median {np.median(values):.2f} mm, worst {values.max():.2f}, {sum(values <= 1)} within 1 mm")
    print(f"Views: median {math.ceil(np.median(views))}, from {views.min():.0f} to {views.max():.0f}")
    print(f"The reported error was too low in {sum(error > reported)}, and at tips in {sum(tips > tips_reported)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
