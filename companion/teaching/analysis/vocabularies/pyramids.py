"""Pyramids, as the analysis sees them. `AnalysisVocabulary` says what each public function does."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from companion.rules.logic import SAME, TRUE, Formula, Is, Link, Term, Var
from companion.rules.logic.normal import conj, exists, negate, rel, tally
from companion.rules.pyramids import words as pyramids
from companion.rules.pyramids.building import build
from companion.rules.pyramids.changes import CHANGERS
from companion.rules.pyramids.setting_out import set_out
from companion.teaching.analysis.clauses import ADJECTIVE, Lexicon
from koan.core import Koan, Relation
from koan.posing.blueprint import blueprint_of
from koan.posing.layout import without_poses
from koan.stash import Stash
from koan.words import Colour


def standard_set(stash: Stash) -> Stash:
    return Stash(tuple(colour for colour in Colour if colour in stash.colours))


def can_make(stash: Stash, koan: Koan) -> bool:
    return stash.can_build(koan)


def changes(stash: Stash, koan: Koan, choose: Callable[[list[object]], list[int]]) -> Iterator[tuple[str, Koan]]:
    if (plan := blueprint_of(koan)).koan == without_poses(koan):
        found = [(sort, change) for sort, changer in enumerate(CHANGERS) for change in changer(plan, stash.colours)]
        for _, change in (found[index] for index in choose([sort for sort, _ in found])):
            yield change.text, change.result.koan


def lay_out(koan: Koan, verdicts: Callable[[Koan], object]) -> Koan | None:
    built = build(blueprint_of(koan), verdicts)
    return set_out(built, verdicts) if built and verdicts(built) == verdicts(koan) else None


def things(koan: Koan) -> Sequence[object]:
    return [(piece.colour, piece.size) for piece in koan]


def lexicon(stash: Stash) -> Lexicon:
    piece, other = Var(0, pyramids.PIECE), Var(1, pyramids.PIECE)
    plain = [*(pyramids.TRAITS[colour] for colour in stash.colours), *pyramids.SIZE.values]
    plain += [pyramids.UPRIGHT, pyramids.FLAT]
    adjectives: dict[Formula, int] = {Is(trait, piece): ADJECTIVE for trait in plain}
    adjectives |= {Is(pyramids.WEIRD, piece): ADJECTIVE + 1, Is(pyramids.GROUNDED, piece, False): ADJECTIVE + 1}

    predicates: dict[Formula, int] = {}
    for link, backwards, length in (
        (pyramids.TOUCHES, False, 4),
        (pyramids.POINTS_AT, False, 4),
        (pyramids.RESTS_ON, False, 5),
        (pyramids.POINTS_AT, True, 6),
        (pyramids.RESTS_ON, True, 6),
    ):
        predicates[_related(piece, link, backwards=backwards)] = length
        if not backwards:
            predicates |= {_related(piece, link, Is(trait, other)): length + ADJECTIVE for trait in plain}
            for alike in (pyramids.ALIKE[pyramids.COLOUR], pyramids.ALIKE[pyramids.SIZE]):
                predicates |= {
                    _related(piece, link, rel(alike, piece, other, same)): length + 4 for same in (True, False)
                }
            for larger, smaller in ((piece, other), (other, piece)):
                predicates[_related(piece, link, rel(pyramids.LARGER, larger, smaller))] = length + 4
    predicates[_related(piece, pyramids.STACKED_ON)] = 6
    predicates[_related(piece, pyramids.INSIDE)] = 6
    for aspect in (pyramids.COLOUR, pyramids.SIZE):
        predicates[_related(piece, pyramids.ALIKE[aspect], rel(SAME, piece, other, False))] = 6
    for backwards in (True, False):
        predicates[negate(_related(piece, pyramids.LARGER, backwards=backwards))] = 6

    totals: dict[Term, int] = {tally(aspect, piece, TRUE): 3 for aspect in pyramids.ASPECTS}
    totals[tally("count", Var(0, pyramids.STACK), TRUE)] = 4
    for aspect in (pyramids.COLOUR, pyramids.SIZE):
        apart = (trait for trait in plain if trait.family != aspect.name)
        totals |= {tally(aspect, piece, Is(trait, piece)): 4 + ADJECTIVE for trait in apart}
    statements = {exists(Var(0, sort), TRUE): 7 for sort in (pyramids.TREE, pyramids.NEST)}
    return Lexicon(piece, adjectives, predicates, totals, statements, weighed=True)


def _related(thing: Var, link: Link, described: Formula = TRUE, backwards: bool = False) -> Formula:
    """That the thing has the link to another, the variable numbered 1, or from it."""
    other = Var(1, thing.sort)
    return exists(other, conj(rel(link, other, thing) if backwards else rel(link, thing, other), described))


def differences(small: Koan, large: Koan, grown: str, matching: tuple[int, ...]) -> list[str]:
    """The changes. Moving a piece is one, whatever that does to how it lies and to what it touches and points at."""
    pairs = [(small.pieces[i], large.pieces[j]) for i, j in enumerate(matching)]
    found = [f"a piece {grown}"] * (len(large) - len(small))
    found += ["a colour changed" for a, b in pairs if a.colour is not b.colour]
    found += ["a size changed" for a, b in pairs if a.size is not b.size]
    if len(found) > 1:
        return found
    moved = [{i} for i, (a, b) in enumerate(pairs) if a.orientation is not b.orientation]
    for relation, (i, (a, b)) in product(Relation, enumerate(pairs)):
        old, new = a.related(relation), b.related(relation)
        moved += [{i, k} for k, j in enumerate(matching) if (k in old) != (j in new)] if old or new else []
    return found + ["a piece moved"] * (0 if not moved else 1 if set.intersection(*moved) else 2)
