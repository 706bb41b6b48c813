"""Which koans to break down when pieces have run out."""

from collections import Counter
from collections.abc import Sequence

from koan.core import Koan
from koan.posing.builders import PieceKind
from koan.stash import pieces_used


def to_break_down(koan: Koan, free: Counter[PieceKind], table: Sequence[Koan], spare: int | None) -> tuple[int, ...]:
    """Few koans that free enough pieces: the older before the newer, and the one to `spare` last of all."""
    lacking = pieces_used([koan]) - free
    chosen = []
    while lacking:
        gains = {i: (pieces_used([old]) & lacking).total() for i, old in enumerate(table) if i not in chosen}
        best = max((i for i in gains if gains[i]), key=lambda i: (i != spare, gains[i], -i))
        chosen.append(best)
        lacking -= pieces_used([table[best]])
    return tuple(sorted(chosen))
