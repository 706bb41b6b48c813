"""Which of a photographed koan's directions and distances are in doubt, whatever the rule."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from koan.core import Koan, Relation, SpaceFact, SpaceWord
from koan.describing import join_with_and
from koan.geometry.claims import Related, claim_in_words, overruled
from koan.space import DIRECTIONS, Poses, Space
from koan.space.describing import space_statement

#: A larger koan has too many distances to go through, and nearly always has some in doubt.
_MOST_PIECES = 6
_MOST_LISTED = 6


def space_checks(koan: Koan) -> str | None:
    """What to hold against the real koan before its drawing decides a stone, or None if no rule could be in doubt."""
    return _checks(koan, tuple(piece.pose_unsure for piece in koan))


@lru_cache(maxsize=64)
def _checks(koan: Koan, unsure: tuple[bool, ...]) -> str | None:
    """`space_checks`, cached for every page. `unsure` is in the key, since koans that differ only in it are equal."""
    if len(koan) > _MOST_PIECES:
        return "Check how each piece is turned, and the gaps between them."
    space = Space(koan, Poses.ROUGH)
    doubted = [fact for fact in _facts(len(koan)) if not space.find(fact).sure]
    if not doubted:
        return None
    listed = [space_statement(fact, space.find(fact).holds, _name) for fact in doubted[:_MOST_LISTED]]
    rest = " Check the other directions and gaps too." if len(doubted) > _MOST_LISTED else ""
    names = [_name(index) for index in sorted(space.unplaced)]
    unplaced = f"Check the direction and place of {join_with_and(names)}. " if names else ""
    return f"{unplaced}As drawn, {'; '.join(listed)}.{rest}"


def contradiction(koan: Koan) -> str | None:
    """A touch or ray that is stated, in words, though the pieces are drawn well away from where it would be so."""
    space = Space(koan)
    for claim in overruled(koan):
        is_tie = isinstance(claim, Related) and claim.relation in (Relation.TOUCHES, Relation.POINTS_AT)
        if is_tie and space.moves_pieces(claim):
            return claim_in_words(claim)
    return None


def _name(index: int) -> str:
    return f"no. {index + 1}"


def _facts(count: int) -> Iterator[SpaceFact]:
    """Every fact of space of so many pieces, those that are easiest to see first."""
    pairs = list(combinations(range(count), 2))
    yield from (SpaceFact(word, pair) for pair in pairs for word in (*DIRECTIONS, SpaceWord.TIP_TO_TIP))
    yield from (SpaceFact(SpaceWord.BETWEEN, (middle, *pair)) for middle in range(count) for pair in pairs)
    for size in range(3, count + 1):
        yield from (SpaceFact(SpaceWord.IN_LINE, line, size) for line in combinations(range(count), size))
    for one, other in combinations(pairs, 2):
        yield from (SpaceFact(SpaceWord.CLOSER, pieces) for pieces in (one + other, other + one))
