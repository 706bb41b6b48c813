"""What an earlier reading of a koan adds to a new one."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from koan.geometry import derive, is_inside
from koan.geometry.claims import overruled, renumbered, with_claims
from koan.posing import builders
from koan.reading import Alternative, Reading
from koan.solid import Solid
from koan.words import Orientation
from vision.pipeline.doubt.alternatives import MOST_ALTERNATIVES
from vision.watching.tracking.columns import Column, Kinds, columns_of, kinds_of, solid_of

# A piece is lowered over another with its middle this near to the other's.
_OVER_MM = 9.0
# Under cover, a piece may as well have been swapped for the larger one, so its presence is never taken as certain
# unless the reader saw it too. The least chance that it is given under a translucent piece, and under an opaque one:
_THROUGH_PLASTIC, _UNDER_OPAQUE = 0.65, 0.85
# How many times likelier a nest is where its inner piece was seen to stand.
_NEST_ODDS = 30.0
# What a column's looks keep of their chance if an earlier reading of the same pixels did not have them at all.
_UNFORESEEN = 0.02
MISSING = "A piece that was here a moment ago was not read this time; count the pieces."


def with_covered(new: Reading, old: Sequence[Column], elsewhere: Collection[Column] = ()) -> Reading:
    """The new reading, with the `old` pieces that a larger one now covers. One that turned up `elsewhere` is not."""
    for before in old:
        under = next((each for each in columns_of(new) if math.dist(each.at_mm, before.at_mm) < _OVER_MM), None)
        if under and (hidden := _hidden(before, under)):
            moved = {each.appearances[0] for each in elsewhere if math.dist(each.at_mm, under.at_mm) >= _OVER_MM}
            if before.appearances[0] not in moved:
                new = _nested(under, hidden)
    return new


def _hidden(before: Column, now: Column) -> list[Solid]:
    """The pieces of `before` that would be wholly inside the column as it is now, centred under it."""
    upright = all(piece.orientation is Orientation.UPRIGHT for piece in [*before.pieces(), *now.pieces()])
    cover = next((solid_of(piece) for piece in now.pieces() if not piece.inside), None)
    if not upright or not cover:
        return []
    tower = builders.tower([(s.colour, s.size) for s in before.solids], (cover.base[0], cover.base[1]))
    centred = [replace(each, pose=replace(each.pose, rotation=cover.pose.rotation)) for each in tower]
    inner = [solid for solid in centred if solid.size.pips < cover.size.pips and is_inside(solid, cover)]
    rest = before.solids[len(inner) :]
    is_same_cover = not rest or (rest[0].colour, rest[0].size) == (cover.colour, cover.size)
    # More pieces may have come with the cover, but then those that stood here are the innermost.
    read = [(piece.colour, piece.size) for piece in now.pieces() if piece.inside]
    is_added_to = len(read) > len(inner) and read[: len(inner)] == [(solid.colour, solid.size) for solid in inner]
    return inner if is_same_cover and not is_added_to else []


def _nested(column: Column, hidden: Sequence[Solid]) -> Reading:
    reading = column.reading
    wanted = [(solid.colour, solid.size) for solid in hidden]
    inner = [[(p.colour, p.size) for p in column.pieces(i) if p.inside] for i in range(len(reading.alternatives))]
    seen = [each for each, kinds in zip(reading.alternatives, inner, strict=True) if kinds == wanted]
    rest = [each for each, kinds in zip(reading.alternatives, inner, strict=True) if kinds != wanted]
    if not rest:
        return reading
    had, other = (sum(each.probability for each in part) for part in (seen, rest))
    least = _UNDER_OPAQUE if any(solid.colour.is_opaque for solid in column.solids) else _THROUGH_PLASTIC
    share = max(least, _NEST_ODDS * had / (_NEST_ODDS * had + other))
    if had < other:
        # The reader's few alternatives with the nest would leave out its doubts about everything else.
        first = 1 + max(key for each in reading.alternatives for key in each.keys)
        keys = _keys_inside(column, inner.index(wanted)) if seen else tuple(range(first, first + len(hidden)))
        bare = [each for index, each in enumerate(reading.alternatives) if not inner[index] and column.members[index]]
        seen = [_with(each, hidden, keys) for each in bare[:6] if not set(keys) & set(each.keys)] or seen
    if not seen:
        return reading
    total = min(1.0, had + other)
    return _ranked(_scaled(seen, total * share) + _scaled(rest, total * (1 - share)), reading)


def _keys_inside(column: Column, alternative: int) -> tuple[int, ...]:
    each = column.reading.alternatives[alternative]
    return tuple(each.keys[index] for index in column.members[alternative] if each.koan.pieces[index].inside)


def _with(alternative: Alternative, hidden: Sequence[Solid], keys: tuple[int, ...]) -> Alternative:
    koan = alternative.koan
    shifted = {index: index + len(hidden) for index in range(len(koan))}
    whole = derive([*hidden, *map(solid_of, koan)])
    stated = with_claims(whole, [renumbered(claim, shifted) for claim in overruled(koan)])
    return Alternative(stated, alternative.probability, keys + alternative.keys)


def _scaled(alternatives: Sequence[Alternative], total: float) -> list[Alternative]:
    scale = total / sum(each.probability for each in alternatives)
    return [replace(each, probability=max(each.probability * scale, 1e-6)) for each in alternatives]


def _ranked(alternatives: Sequence[Alternative], like: Reading) -> Reading:
    return Reading(Reading.of(alternatives).alternatives[:MOST_ALTERNATIVES], like.flaws)


def blended_with_earlier(new: Reading, untouched: Sequence[Column]) -> Reading:
    """The new reading, weighed against the earlier one wherever it relabels a column whose pixels are unchanged."""
    for before in untouched:
        now = min(columns_of(new), key=lambda each: math.dist(each.at_mm, before.at_mm))
        if math.dist(now.at_mm, before.at_mm) > _OVER_MM:
            new = replace(new, flaws=tuple(dict.fromkeys([*new.flaws, MISSING])))
        elif now.appearances[0] != before.appearances[0]:
            chances: Counter[Kinds] = Counter()
            for index, each in enumerate(before.reading.alternatives):
                chances[kinds_of(before.pieces(index))] += round(1000 * each.probability)
            weighed = [
                replace(each, probability=each.probability * (chances[kinds_of(now.pieces(i))] / 1000 + _UNFORESEEN))
                for i, each in enumerate(new.alternatives)
            ]
            total = min(1.0, sum(each.probability for each in new.alternatives))
            # The two readings disagree, so the loser stays plausible.
            new = _ranked(_scaled(weighed, 0.85 * total) + _scaled(new.alternatives, 0.15 * total), new)
    return new
