"""Compares what was read with what was there."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibration.camera import Camera
from koan.core import Koan, Relation
from koan.questions import checks, weigh
from vision.evaluation.labels import Labelled, TrueKoan
from vision.matching import cheapest_pairs
from vision.table import SeenKoan, Table

#: A piece that was read is the same as a true one only if their centres are this close in the picture.
MATCH_MM = 14.0
_MISMATCH_MM = 15.0
_UNMATCHED = 1e5


@dataclass
class Scores:
    """For each figure, how many cases there were and in how many it held. `misses` describes each wrong koan."""

    hits: Counter[str] = field(default_factory=Counter)
    cases: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)

    def count(self, figure: str, holds: bool) -> None:
        self.hits[figure] += holds
        self.cases[figure] += 1


def _pairs(truths: Sequence[TrueKoan], koans: Sequence[Koan], camera: Camera) -> dict[tuple[int, int], tuple[int, int]]:
    """The read (koan, piece) for each true (koan, piece) that was found."""
    true = [(k, i) for k, truth in enumerate(truths) for i in range(len(truth.koan))]
    read = [(k, i) for k, koan in enumerate(koans) for i in range(len(koan))]
    if not true or not read:
        return {}
    true_px = np.concatenate([truth.ends_px for truth in truths])
    scales = np.array([camera.px_per_mm(point) for point in camera.at_height(true_px[:, 1])])
    read_px = camera.project(np.array([[solid.tip, solid.base] for koan in koans for solid in koan.solids or ()]))
    shifts = (true_px[:, None] - read_px) / scales[:, None, None, None]
    costs = np.linalg.norm(shifts, axis=3).sum(2)
    for name in ("colour", "size"):
        wanted = np.array([getattr(truths[k].koan.pieces[i], name) for k, i in true])
        costs += _MISMATCH_MM * (wanted[:, None] != np.array([getattr(koans[k].pieces[i], name) for k, i in read]))
    costs[np.linalg.norm(np.average(shifts, 2, (1, 2)), axis=2) > MATCH_MM] = _UNMATCHED
    return {true[row]: read[column] for row, column in cheapest_pairs(costs) if costs[row, column] < _UNMATCHED}


def faults(truth: TrueKoan, koan: Koan, camera: Camera) -> list[str]:
    """The kinds of fact that a koan, read with poses, has wrong. It has none if it is exactly right."""
    twin = {true: read for (_, true), (_, read) in _pairs([truth], [koan], camera).items()}
    if not len(twin) == len(koan) == len(truth.koan):
        return ["pieces"]
    wrong = set()
    for index, piece in enumerate(truth.koan):
        read = koan.pieces[twin[index]]
        for name in ("colour", "size", "orientation", "grounded"):
            if getattr(piece, name) != getattr(read, name) and (name, index, None) not in truth.open_facts:
                wrong.add(name)
        for relation in Relation:
            differing = piece.related(relation) ^ {true for true in twin if twin[true] in read.related(relation)}
            if any((relation, index, other) not in truth.open_facts for other in differing):
                wrong.add(relation.value)
    return sorted(wrong)


def score(scores: Scores, labelled: Labelled, table: Table, rules: Sequence[Callable[[Koan], bool]] = ()) -> None:
    """Adds one picture's outcome to the scores, with the verdicts of any `rules` on its koans."""
    koans = [seen.reading.koan for seen in table.koans]
    pairs = _pairs(labelled.koans, koans, table.camera)
    right, exempt = set(), set()
    owners = [{true[0] for true, read in pairs.items() if read[0] == number} for number in range(len(koans))]
    for number, truth in enumerate(labelled.koans):
        found = [pairs.get((number, index)) for index in range(len(truth.koan))]
        homes = Counter(pair[0] for pair in found if pair)
        if not truth.scored:
            exempt |= set(homes)
            continue
        for piece, pair in zip(truth.koan, found, strict=True):
            read = pair and koans[pair[0]].pieces[pair[1]]
            alike = read is not None and (read.colour, read.size) == (piece.colour, piece.size)
            scores.count("pieces found with the right colour and size", alike)
        home = max(homes, key=homes.__getitem__, default=None)
        seen = None if home is None else table.koans[home]
        wrong = faults(truth, seen.reading.koan, table.camera) if seen else ["not found"]
        scores.count("koans told apart", len(homes) == 1 and all(owners[k] == {number} for k in homes))
        marked = seen is not None and seen.marker == truth.marker
        if marked and not wrong:
            right.add(home)
        else:
            x, y = truth.ends_px.mean((0, 1))
            scores.misses.append(f"{labelled.picture.name} at ({x:.0f}, {y:.0f}): {', '.join(wrong or ['stone'])}")
        scores.count("koans exact", not wrong)
        scores.count(f"koans exact: {truth.kind}{', dark table' if labelled.is_dark else ''}", not wrong)
        scores.count("stones right", marked)
        scores.count("koans sure and right", seen is not None and seen.sure and home in right)
        if seen:
            _score_doubt(scores, truth, seen, table.camera, rules)
    matched = set(pairs.values())
    for number, seen in enumerate(table.koans):
        for index in range(len(seen.reading.koan)):
            scores.count("reported pieces that are real", (number, index) in matched)
        if seen.sure and number not in exempt:
            scores.count("sure koans that are wrong", number not in right)


def _score_doubt(
    scores: Scores, truth: TrueKoan, seen: SeenKoan, camera: Camera, rules: Sequence[Callable[[Koan], bool]]
) -> None:
    reading = seen.reading
    among = any(not faults(truth, each.koan, camera) for each in reading.plausible)
    scores.count("koans whose truth is a plausible reading", among)
    scores.count("koans that call for a lift or a close look", bool(checks(reading)))
    for rule in rules:
        ruling = weigh(reading, rule)
        scores.count("verdicts that need no question", ruling.certain)
        if ruling.certain:
            scores.count("such verdicts that are wrong", ruling.verdict != rule(truth.koan))
