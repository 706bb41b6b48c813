"""How well a bumped camera is found again: python benchmarks/pictures/bumps.py [TABLES]

Each picture of benchmarks/tables is warped as by a bump, with the light changed, an arm in view and a patch slid along.
"""

import sys
import time
from pathlib import Path

import numpy as np

from calibration.camera import Camera
from calibration.drift import DriftState, check_drift
from calibration.sheet.accuracy import probes_px
from training.fixtures.bumps import bumped, seen_again
from vision.pictures import decode_picture

BUMPS = [(0, 0), (0.3, 2), (2, 10), (8, 30)]


def main(count=24):
    results, times = {bump: [] for bump in BUMPS}, []
    for number, path in enumerate(sorted((Path(__file__).parents[1] / "tables").glob("*.jpg"))[: int(count)]):
        rng, rgb = np.random.default_rng(number), decode_picture(path.read_bytes()).rgb
        camera = Camera.parse(path.with_suffix(".camera.json").read_bytes())
        for bump in BUMPS:
            truth = bumped(rng, camera, *bump)
            later, began = seen_again(rng, rgb, camera, truth), time.process_time()
            drift, probes = check_drift(camera, rgb, later), probes_px(truth)
            times.append(time.process_time() - began)
            error = np.linalg.norm(drift.camera.at_height(probes) - truth.at_height(probes), axis=1).max()
            results[bump].append((drift.state, error))
    for (turn, shift), each in results.items():
        states = ", ".join(f"{sum(state is s for s, _ in each)} {state}" for state in DriftState)
        errors = [error for state, error in each if state is not DriftState.UNKNOWN] or [np.nan]
        print(f"{turn}° and {shift} mm: {states}; error median {np.median(errors):.2f} mm, worst {max(errors):.2f}")
    print(f"Processor time for a check: median {np.median(times):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
