"""What a master should know of a rule before playing it: whether it can be played, how hard it is, and examples."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from companion.rules.guesses import extent, hunt_for
from companion.rules.hunts import Wanted
from companion.rules.levels import Level, clause_count, difficulty, uses_number_theory
from companion.rules.normal import negate
from companion.rules.proof.solver import SecondsLeft
from companion.rules.rule import Rule
from companion.rules.search import Impossible
from companion.rules.variants import distance
from koan.core import Koan
from koan.graphs import Graph
from koan.stash import Stash, pieces_used
from koan.variants import AnyKoan

#: A rule is lopsided if fewer than this share of the probe koans get one of its verdicts.
LOPSIDED = 0.08
MOST_OPENING_PIECES = 4
_EXAMPLES, _MOST_LAYOUTS = 3, 8
# Three pieces give students most to think about without burying the point.
_PREFERRED_SIZES = (3, 2, 4, 1)


@dataclass(frozen=True)
class Review:
    """A rule with a `refusal` cannot be played. Pyramid koans have poses, and can be built from the set.

    `openers` are a white and a black koan of at most four pieces each, if the rule has such a pair.
    """

    refusal: str | None
    warnings: tuple[str, ...]
    level: Level
    white: tuple[AnyKoan, ...]
    black: tuple[AnyKoan, ...]
    openers: tuple[AnyKoan, AnyKoan] | None


def share_white(rule: Rule) -> float:
    """The share of the probe koans that follow a rule."""
    worlds = rule.variant.probes
    return sum(rule.truth(world, {}) for world in worlds) / len(worlds)


def is_lopsided(rule: Rule) -> bool:
    return not LOPSIDED <= share_white(rule) <= 1 - LOPSIDED


def review(rule: Rule, *, seconds_left: SecondsLeft) -> Review:
    """Check a rule against the set that it was parsed for. Whatever is unknown at the deadline becomes a warning."""
    examples: dict[bool, tuple[AnyKoan, ...]] = {}
    warnings, level = list(_cautions(rule)), difficulty(rule)
    noun, piece = rule.variant.koan, rule.variant.phrases.piece
    for verdict in sorted((True, False), key=lambda verdict: verdict == (share_white(rule) > 0.5)):
        found = _examples(rule, verdict, seconds_left)
        if isinstance(found, Impossible):
            reach = extent(rule, found) + " from this set" * (isinstance(rule.stash, Stash) and not found.whole_set)
            refusal = (
                f"{'No' if verdict else 'Every'} {noun} {reach} follows that rule; choose one that can go either way."
            )
            return Review(refusal, (), level, (), (), None)
        examples[verdict] = found
        if not found:
            stone = "white" if verdict else "black"
            warnings.insert(0, f"No {stone} {noun} was found; make sure that you can build one before you play.")
    small = ([koan for koan in examples[verdict] if len(koan) <= MOST_OPENING_PIECES] for verdict in (True, False))
    openers = next(((a, b) for a, b in product(*small) if _can_build(rule, a, b)), None)
    if openers is None and all(examples.values()):
        warnings.append(
            f"No opening pair of up to {MOST_OPENING_PIECES} {piece}s each was found; expect large {noun}s."
        )
    return Review(None, tuple(warnings), level, examples[True], examples[False], openers)


def _can_build(rule: Rule, *koans: AnyKoan) -> bool:
    used = pieces_used(koan for koan in koans if isinstance(koan, Koan))
    return not isinstance(rule.stash, Stash) or not used - rule.stash.free()


def _cautions(rule: Rule) -> Iterator[str]:
    if is_lopsided(rule):
        common = "white" if share_white(rule) > 0.5 else "black"
        yield f"It is lopsided: nearly every {rule.variant.koan} will be {common}, which tells the students little."
    if (clauses := clause_count(rule)) >= 3:
        counting = ", counting its definitions" if rule.definitions else ""
        yield f"It has {clauses} clauses{counting}; rules with three or more are seldom guessed."
    if uses_number_theory(rule):
        yield "It needs number theory, which few students think to try."


def _examples(rule: Rule, verdict: bool, seconds_left: SecondsLeft) -> tuple[AnyKoan, ...] | Impossible:
    """A few small koans with this verdict, unlike one another: probes if any will do, and else from the solver."""
    formula = rule.formula if verdict else negate(rule.formula)
    hunt = hunt_for(Wanted(formula, (rule,), lambda koan: rule.holds(koan) == verdict, seconds_left))
    fitting = [world.koan for world in rule.variant.probes if rule.truth(world, {}) == verdict]
    fitting.sort(key=_plainness)
    found: list[AnyKoan] = []
    fresh = (koan for koan in fitting if _can_build(rule, koan) and all(distance(koan, old) > 1 for old in found))
    for probe in islice(fresh, _MOST_LAYOUTS):
        if len(found) < _EXAMPLES and (koan := hunt.built(probe)):
            found.append(koan)
    if not found or len(found[0]) > MOST_OPENING_PIECES:
        smallest = hunt.smallest()
        if isinstance(smallest, Impossible):
            return tuple(found) or smallest
        found = [smallest, *found[: _EXAMPLES - 1]] if smallest else found
    return tuple(found)


def _plainness(koan: AnyKoan) -> tuple[bool, int]:
    """Small koans that are easy to build come first."""
    if isinstance(koan, Graph):
        ties = abs(len(koan.arrows) - len(koan)) + len(koan.arrows) - len({(a, b) for a, b in koan.arrows if a != b})
    else:
        ties = sum(len(piece.touches) + len(piece.points_at) for piece in koan)
    size = _PREFERRED_SIZES.index(len(koan)) if len(koan) in _PREFERRED_SIZES else len(koan)
    return len(koan) > MOST_OPENING_PIECES, ties + 2 * size
