"""Carries what the master has settled about a koan over to its next reading, as far as the change leaves it true."""

import math
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from koan.core import Koan, Piece, Relation
from koan.errors import InputError
from koan.geometry.claims import Claim, Grounded, Oriented, Related, with_claims
from koan.reading import Alternative, Answer, Fact, Reading
from koan.words import Colour, Orientation, Size
from vision.watching.tracking.sliding import TIGHT

#: The editor moves a piece's middle by up to this when it changes its size or stands it up.
EDITED_MM = 16.0
_OWN_FACTS = ("colour", "size")
_LOST = "This koan was corrected by hand, and has since been changed; check it again."


def with_corrections(raw: Reading, corrected: Reading, new: Reading) -> Reading:
    """`new`, with what the master changed or settled in going from `raw` to `corrected`.

    All three have the koan in one place. A piece's colour and size go wherever it does; any other fact lasts only if
    its pieces have not moved. A piece that the master added or took out cannot be followed, and leaves a flaw.
    """
    to_raw = _same_pieces(corrected, raw, EDITED_MM)
    unmoved = {
        old: key
        for old, key in _same_pieces(raw, new, TIGHT.mm).items()
        if _is_unmoved(raw, old, corrected, to_raw, new, key)
    }
    anywhere = _only_ones(raw, new) | unmoved
    for fact, answer in _settled(raw, corrected, to_raw):
        keys = anywhere if fact.name in _OWN_FACTS else unmoved
        if fact.piece in keys and (fact.other is None or fact.other in keys):
            new = _stating(new, _rekeyed(fact, keys), answer)
    if not len(to_raw) == len(raw.koan) == len(corrected.koan):
        return replace(new, flaws=(*new.flaws, _LOST))
    return new


def with_corrections_by_keys(
    raw: Reading, corrected: Reading, new: Reading, same: Mapping[int, int], unmoved: Set[int]
) -> tuple[Reading, bool]:
    """As `with_corrections`, for a `new` reading from another side. `same` has its key for each raw one that it shows.

    Also gives whether it contradicts the master as the raw one did not: it has a third answer, or it is sure of a
    relation that was in doubt. A piece may have been swapped or nudged, so such a fact is not carried.
    """
    is_contradicted = False
    for fact, answer in _settled(raw, corrected, _same_pieces(corrected, raw, EDITED_MM)):
        if {fact.piece, fact.other} <= {*(same if fact.name in _OWN_FACTS else unmoved), None}:
            own = _rekeyed(fact, same)
            before, now = {each.answer(fact) for each in raw.plausible}, {each.answer(own) for each in new.plausible}
            if answer not in now and (not now & before or (fact.other is not None and answer in before)):
                is_contradicted = True
            else:
                new = _stating(new, own, answer)
    return new, is_contradicted


def with_corrected_kinds(raw: Reading, corrected: Reading, new: Reading) -> Reading:
    """`new`, with just the colours and sizes that the master corrected."""
    to_raw = _same_pieces(corrected, raw, EDITED_MM)
    keys = _only_ones(raw, new)
    for fact, answer in _settled(raw, corrected, to_raw):
        if fact.name in _OWN_FACTS and fact.piece in keys:
            new = _stating(new, _rekeyed(fact, keys), answer)
    return new


def _keyed(reading: Reading) -> dict[int, Piece]:
    return dict(zip(reading.alternatives[0].keys, reading.koan, strict=True))


def _rekeyed(fact: Fact, keys: Mapping[int, int]) -> Fact:
    """The fact about the same pieces under other keys. A touch names the lower key first."""
    pieces = [keys[key] for key in (fact.piece, fact.other) if key is not None]
    return Fact(fact.name, *(sorted(pieces) if fact.name == Relation.TOUCHES else pieces))


def _same_pieces(these: Reading, those: Reading, within_mm: float) -> dict[int, int]:
    """Keys to keys, by place: nearest first, and one each."""
    apart = sorted(
        (math.dist(a.solid.centre, b.solid.centre), (a.colour, a.size) != (b.colour, b.size), key, other)
        for key, a in _keyed(these).items()
        for other, b in _keyed(those).items()
        if a.solid and b.solid
    )
    found: dict[int, int] = {}
    for distance_mm, _, key, other in apart:
        if distance_mm <= within_mm and key not in found and other not in found.values():
            found[key] = other
    return found


def _is_unmoved(raw: Reading, old: int, corrected: Reading, to_raw: dict[int, int], new: Reading, key: int) -> bool:
    """A piece in an old one's place is that piece if it lies as it did, and is read as before or as corrected."""
    before, now = _keyed(raw)[old], _keyed(new)[key]
    names = [before, *(piece for own, piece in _keyed(corrected).items() if to_raw.get(own) == old)]
    assert before.solid and now.solid
    parallel = before.solid.axis @ now.solid.axis > math.cos(math.radians(TIGHT.degrees))
    return bool(parallel) and any((piece.colour, piece.size) == (now.colour, now.size) for piece in names)


def _only_ones(raw: Reading, new: Reading) -> dict[int, int]:
    """The pieces that are the only ones of their kind in both readings."""
    before, now = ([(piece.colour, piece.size) for piece in each.koan] for each in (raw, new))
    return {
        key: new.alternatives[0].keys[now.index(kind)]
        for key, kind in zip(raw.alternatives[0].keys, before, strict=True)
        if before.count(kind) == now.count(kind) == 1
    }


def _settled(raw: Reading, corrected: Reading, to_raw: dict[int, int]) -> Iterator[tuple[Fact, Answer]]:
    """The facts, by raw keys, that the corrected reading is sure of and the raw one denied or doubted."""
    singles = [Fact(name, key) for key in to_raw for name in (*_OWN_FACTS, "orientation", "grounded", "present")]
    pairs = [
        Fact(r.value, a, b) for r in Relation for a, b in permutations(to_raw, 2) if a < b or r != Relation.TOUCHES
    ]
    for fact in [*singles, *sorted(pairs)]:
        own = _rekeyed(fact, to_raw)
        answer, *others = {each.answer(fact) for each in corrected.plausible}
        if answer is not None and not others and {each.answer(own) for each in raw.plausible} - {None} != {answer}:
            yield own, answer


def _stating(reading: Reading, fact: Fact, answer: Answer) -> Reading:
    """The reading given the fact, which overrules every alternative if none agrees."""
    with suppress(InputError):
        return reading.given(fact, answer)
    return Reading.of((_overruled(each, fact, answer) for each in reading.alternatives), reading.flaws)


def _overruled(alternative: Alternative, fact: Fact, answer: Answer) -> Alternative:
    if fact.name == "present" or alternative.answer(fact) is None:
        return alternative
    index = alternative.keys.index(fact.piece)
    pieces = list(alternative.koan)
    claims: list[Claim] = []
    if fact.name == "colour":
        pieces[index] = replace(pieces[index], colour=Colour(str(answer)))
    elif fact.name == "size":
        pieces[index] = replace(pieces[index], size=Size(str(answer)))
    elif fact.other is not None:
        claims = [Related(index, Relation(fact.name), alternative.keys.index(fact.other), bool(answer))]
    elif fact.name == "orientation":
        claims = [Oriented(index, Orientation(str(answer)))]
    else:
        claims = [Grounded(index, bool(answer))]
    return replace(alternative, koan=with_claims(Koan(tuple(pieces)), claims))
