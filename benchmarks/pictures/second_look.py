"""Measures a second look on rendered koans: `python -m benchmarks.pictures.second_look [--koans N]`.

Each koan that is in doubt from overhead is photographed again from a random side, with no calibration.
"""

import math
from collections import Counter
from collections.abc import Iterator

import click
import numpy as np

from calibration.camera import Camera
from koan.errors import InputError
from training.datasets.tables import truth_of
from training.render.picture import random_room, render
from training.render.sensor import to_jpeg
from training.scenes.arrangements import table_scene
from vision.evaluation.labels import true_koan
from vision.evaluation.scoring import faults
from vision.pictures import Picture, decode_picture
from vision.reader import Reader
from vision.second_look import second_look


def cameras(rng: np.random.Generator) -> Iterator[Camera]:
    for tilts, distance, px_per_mm, size in (((2, 30), 620, 2.2, (440, 440)), ((42, 60), 300, 3.0, (720, 540))):
        tilt, turn = math.radians(rng.uniform(*tilts)), rng.uniform(0, 2 * math.pi)
        eye = np.array([math.sin(tilt) * math.cos(turn), math.sin(tilt) * math.sin(turn), math.cos(tilt)]) * distance
        yield Camera.looking_at((0, 0, 12), eye, px_per_mm, size)


@click.command()
@click.option("--koans", default=80, show_default=True, help="How many doubtful koans.")
@click.option("--seed", default=1, show_default=True)
def main(koans: int, seed: int) -> None:
    reader, rng, counts = Reader(), np.random.default_rng([seed, 3]), Counter[tuple[str, str]]()
    for _ in range(koans):
        while True:
            scene, room, (above, side) = table_scene(rng, 1, 1), random_room(rng), cameras(rng)

            def taken(camera: Camera, scene=scene, room=room) -> Picture:
                return decode_picture(to_jpeg(rng, render(rng, scene, camera, room)))

            seen = reader.read(taken(above), above, scene.colours).koans
            if len(seen) == 1 and not seen[0].reading.sure:
                break
        truth, first = true_koan(truth_of(scene, above)["koans"][0]), seen[0].reading
        try:
            both = second_look(reader, first, taken(side), scene.colours)
        except InputError:
            both = first
        for name, reading in (("one view", first), ("two views", both)):
            right = not faults(truth, reading.koan, above)
            counts[name, "right"] += right
            is_settled = len(reading.plausible) == 1 and not reading.flaws
            counts[name, "no question left, and right"] += is_settled and right
            counts[name, "no question left, and wrong"] += is_settled and not right
    for (name, figure), count in counts.items():
        click.echo(f"{name}, {figure}: {count} of {koans}")


if __name__ == "__main__":
    main()
