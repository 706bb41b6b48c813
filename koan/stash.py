"""The set in play: which colours it has, and how many of each piece."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from koan.core import Koan
from koan.errors import InputError
from koan.words import CLASSIC_COLOURS, Colour, Size

#: Four classic sets on one table.
MAX_COPIES = 20


@dataclass(frozen=True)
class Stash:
    """`copies` pieces of each size in each of `colours`. Raises `InputError` if that is no usable set."""

    colours: tuple[Colour, ...] = CLASSIC_COLOURS
    copies: int = 5

    def __post_init__(self) -> None:
        if not self.colours or len(set(self.colours)) < len(self.colours):
            raise InputError("Give the set at least one colour, and name each colour once.")
        if not 1 <= self.copies <= MAX_COPIES:
            raise InputError(f"Give the set from 1 to {MAX_COPIES} pieces of each size in each colour.")

    def __len__(self) -> int:
        return len(self.colours) * len(Size) * self.copies

    def free(self, koans: Iterable[Koan] = ()) -> Counter[tuple[Colour, Size]]:
        """How many of each piece are left once `koans` are built. Kinds that have run out are left out."""
        whole = Counter({(colour, size): self.copies for colour in self.colours for size in Size})
        return whole - pieces_used(koans)

    def can_build(self, koan: Koan) -> bool:
        return not pieces_used([koan]) - self.free()


def pieces_used(koans: Iterable[Koan]) -> Counter[tuple[Colour, Size]]:
    """How many of each piece the koans take."""
    return Counter((piece.colour, piece.size) for koan in koans for piece in koan)


CLASSIC = Stash()
ARCADE = Stash(tuple(Colour), 3)
#: The boxed sets, by the names that commands and pages use.
STASHES = {"classic": CLASSIC, "arcade": ARCADE}
