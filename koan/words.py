"""The game's plain vocabulary: colours, sizes, orientations and stones."""

from enum import StrEnum

from koan.errors import InputError


class Colour(StrEnum):
    RED = "red"
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"
    ORANGE = "orange"
    PURPLE = "purple"
    CYAN = "cyan"
    CLEAR = "clear"
    BLACK = "black"
    WHITE = "white"

    @property
    def is_opaque(self) -> bool:
        return self in (Colour.BLACK, Colour.WHITE)


CLASSIC_COLOURS = (Colour.RED, Colour.YELLOW, Colour.GREEN, Colour.BLUE)


class Size(StrEnum):
    SMALL = "small"
    MEDIUM = "medium"
    LARGE = "large"

    @property
    def pips(self) -> int:
        return _DIMENSIONS[self][0]

    @property
    def base_mm(self) -> float:
        return _DIMENSIONS[self][1]

    @property
    def height_mm(self) -> float:
        return _DIMENSIONS[self][2]


_DIMENSIONS = {Size.SMALL: (1, 14.3, 25.4), Size.MEDIUM: (2, 19.8, 34.925), Size.LARGE: (3, 25.4, 44.45)}


class Orientation(StrEnum):
    UPRIGHT = "upright"
    FLAT = "flat"
    WEIRD = "weird"


class Stone(StrEnum):
    """A marking stone: white for a koan that follows the rule, black for one that does not."""

    WHITE = "white"
    BLACK = "black"


def parse_colours(text: str) -> tuple[Colour, ...]:
    """The distinct colours in a list such as "red, Yellow; green". Raises `InputError` for none or an unknown one."""
    names = text.lower().replace(",", " ").replace(";", " ").split()
    choices = ", ".join(Colour)
    if not names:
        raise InputError(f"Name at least one colour, from {choices}.")
    for name in names:
        if name not in list(Colour):
            raise InputError(f"There is no colour called {name!r}; choose from {choices}.")
    return tuple(dict.fromkeys(map(Colour, names)))
