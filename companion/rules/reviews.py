"""What a master should know of a rule before playing it: whether it can be played, how hard it is, and examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from companion.rules.counterexamples import distance
from companion.rules.levels import Level, clause_count, difficulty, uses_number_theory
from companion.rules.normal import negate
from companion.rules.probes import probe_worlds
from companion.rules.proof.bounds import bound_for
from companion.rules.proof.solver import SecondsLeft
from companion.rules.rule import Rule
from companion.rules.search import Impossible, Quest, search
from koan.blueprint import blueprint_of
from koan.core import Koan
from koan.stash import pieces_used

#: A rule is lopsided if fewer than this share of the probe koans get one of its verdicts.
LOPSIDED = 0.08
MOST_OPENING_PIECES = 4
_EXAMPLES, _MOST_LAYOUTS = 3, 8
# Three pieces give students most to think about without burying the point.
_PREFERRED_SIZES = (3, 2, 4, 1)


@dataclass(frozen=True)
class Review:
    """A rule with a `refusal` cannot be played. The koans have poses, and can be built from the set.

    `openers` are a white and a black koan of at most four pieces each, if the rule has such a pair.
    """

    refusal: str | None
    warnings: tuple[str, ...]
    level: Level
    white: tuple[Koan, ...]
    black: tuple[Koan, ...]
    openers: tuple[Koan, Koan] | None


def share_white(rule: Rule) -> float:
    """The share of the probe koans that follow a rule."""
    worlds = probe_worlds(rule.stash.colours)
    return sum(rule.truth(world, {}) for world in worlds) / len(worlds)


def is_lopsided(rule: Rule) -> bool:
    return not LOPSIDED <= share_white(rule) <= 1 - LOPSIDED


def review(rule: Rule, *, seconds_left: SecondsLeft) -> Review:
    """Check a rule against the set that it was parsed for. Whatever is unknown at the deadline becomes a warning."""
    examples: dict[bool, tuple[Koan, ...]] = {}
    warnings, level = list(_cautions(rule)), difficulty(rule)
    for verdict in sorted((True, False), key=lambda verdict: verdict == (share_white(rule) > 0.5)):
        found = _examples(rule, verdict, seconds_left)
        if isinstance(found, Impossible):
            reach = "that this set can make" if found.whole_set else f"of up to {found.up_to} pieces from this set"
            refusal = (
                f"{'No' if verdict else 'Every'} koan {reach} follows that rule; choose one that can go either way."
            )
            return Review(refusal, (), level, (), (), None)
        examples[verdict] = found
        if not found:
            stone = "white" if verdict else "black"
            warnings.insert(0, f"No {stone} koan was found; make sure that you can build one before you play.")
    small = ([koan for koan in examples[verdict] if len(koan) <= MOST_OPENING_PIECES] for verdict in (True, False))
    openers = next(((a, b) for a, b in product(*small) if not pieces_used((a, b)) - rule.stash.free()), None)
    if openers is None and all(examples.values()):
        warnings.append(f"No opening pair of up to {MOST_OPENING_PIECES} pieces each was found; expect large koans.")
    return Review(None, tuple(warnings), level, examples[True], examples[False], openers)


def _cautions(rule: Rule) -> Iterator[str]:
    if is_lopsided(rule):
        common = "white" if share_white(rule) > 0.5 else "black"
        yield f"It is lopsided: nearly every koan will be {common}, which tells the students little."
    if (clauses := clause_count(rule)) >= 3:
        counting = ", counting its definitions" if rule.definitions else ""
        yield f"It has {clauses} clauses{counting}; rules with three or more are seldom guessed."
    if uses_number_theory(rule):
        yield "It needs number theory, which few students think to try."


def _examples(rule: Rule, verdict: bool, seconds_left: SecondsLeft) -> tuple[Koan, ...] | Impossible:
    """A few small koans with this verdict, unlike one another: probes if any will do, and else from the solver."""
    stash, formula = rule.stash, rule.formula if verdict else negate(rule.formula)
    quest = Quest(
        formula,
        rule.holds,
        lambda koan: rule.holds(koan) == verdict,
        stash,
        stash.free(),
        bound_for(formula),
        seconds_left,
    )
    fitting = [world.koan for world in probe_worlds(stash.colours) if rule.truth(world, {}) == verdict]
    fitting.sort(key=_plainness)
    found: list[Koan] = []
    fresh = (koan for koan in fitting if stash.can_build(koan) and all(distance(koan, old) > 1 for old in found))
    for probe in islice(fresh, _MOST_LAYOUTS):
        if len(found) < _EXAMPLES and (koan := quest.built(blueprint_of(probe))):
            found.append(koan)
    if not found or len(found[0]) > MOST_OPENING_PIECES:
        smallest = search(quest)
        if isinstance(smallest, Impossible):
            return tuple(found) or smallest
        found = [smallest, *found[: _EXAMPLES - 1]] if smallest else found
    return tuple(found)


def _plainness(koan: Koan) -> tuple[bool, int]:
    """Small koans that are easy to build come first."""
    ties = sum(len(piece.touches) + len(piece.points_at) for piece in koan)
    size = _PREFERRED_SIZES.index(len(koan)) if len(koan) in _PREFERRED_SIZES else len(koan)
    return len(koan) > MOST_OPENING_PIECES, ties + 2 * size
