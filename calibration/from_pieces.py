"""What a camera that was worked out from the pieces rests on. It says how far that camera may be out."""

from dataclasses import astuple, dataclass

MOST_MEASUREMENTS = 120
_LARGEST = 100_000


@dataclass(frozen=True)
class Measurement:
    """What the edges of one piece said of the view, with a `weight` from 0 to 1.

    It is kept as its difference from what the camera says at that place on the table, so that it holds after a bump.
    """

    x_mm: float
    y_mm: float
    lean_x_rad: float
    lean_y_rad: float
    log_scale: float
    weight: float


@dataclass(frozen=True)
class FromPieces:
    """The measurements, oldest first, and the chances that every piece is a size `smaller` or `larger` than it is read.

    Raises `ValueError` if they are not usable.
    """

    measurements: tuple[Measurement, ...]
    smaller: float = 0.0
    larger: float = 0.0

    def __post_init__(self) -> None:
        are_numbers = all(abs(value) < _LARGEST for each in self.measurements for value in astuple(each))
        are_chances = min(self.smaller, self.larger) >= 0 and self.smaller + self.larger < 1
        are_weighed = all(0 < each.weight <= 1 for each in self.measurements)
        if not (0 < len(self.measurements) <= MOST_MEASUREMENTS and are_numbers and are_chances and are_weighed):
            raise ValueError("These are not measurements of pieces.")

    @property
    def knows_sizes(self) -> bool:
        return not (self.smaller or self.larger)
