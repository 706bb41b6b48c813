"""Seeded random formulas, made in the logic itself and so independent of the grammar."""

from companion.rules.logic import SAME, Is, Var
from companion.rules.logic.normal import (
    calculate,
    canonical,
    compare,
    conj,
    every,
    factors,
    is_number,
    join,
    negate,
    rel,
    tally,
)
from companion.rules.pyramids import words as words

PLACED = (*words.SPATIAL, words.ABOVE, words.CONNECTED)
UNPLACED = (SAME, words.LARGER, *words.ALIKE.values())
TRAITS = [words.TRAITS[name] for name in ("red", "blue", "small", "large", "upright", "flat", "weird", "grounded")]


class Formulas:
    def __init__(self, rng, traits=TRAITS, links=PLACED + UNPLACED, groups=(words.STACK, words.COLOUR, words.SIZE)):
        self.rng, self.traits, self.links, self.groups = rng, traits, links, groups
        self.aspects = [aspect for aspect in words.ASPECTS if set(aspect.values) & set(traits)]

    def closed(self, depth=2):
        return canonical(self.statement((), depth))

    def statement(self, bound, depth):
        rng = self.rng
        if rng.random() < 0.2:
            op = rng.choice(("and", "or", "xor", "iff", "if"))
            return join(op, [self.quantified(bound, depth) for _ in range(2)])
        return self.quantified(bound, depth)

    def quantified(self, bound, depth):
        rng, roll = self.rng, self.rng.random()
        op = rng.choice(("=", "!=", "<", "<=", ">", ">=", ">=", ">="))
        if roll < 0.1 and self.groups and not bound and depth > 1:
            return self.about_groups()
        if roll < 0.3:
            var = Var(len(bound), words.PIECE)
            return every(var, self.description((*bound, var), 0), self.description((*bound, var), depth - 1, 1))
        if roll < 0.75:
            return compare(op, self.tally(bound, depth, "count"), rng.choice((0, 1, 1, 1, 2, 3)))
        if roll < 0.9:
            return compare(op, self.term(bound, depth), rng.choice((rng.randint(0, 9), self.term(bound, 1))))
        kind = rng.choice(("multiple", "multiple", "prime", "square"))
        divisor = rng.choice((2, 3, self.tally(bound, 1, "count"))) if kind == "multiple" else 1
        return is_number(kind, self.term(bound, depth), divisor, rng.random() < 0.5)

    def about_groups(self):
        sort = self.rng.choice(self.groups)
        group, piece = Var(0, sort), Var(1, words.PIECE)
        members = conj(rel(sort.member, piece, group), self.description((piece,), 0))
        size = tally(self.rng.choice(("count", "weight", *self.aspects)), piece, members)
        holds = compare(self.rng.choice(("=", ">=")), size, self.rng.randint(2, 3))
        if self.rng.random() < 0.3:
            return every(group, compare(">=", tally("count", piece, rel(sort.member, piece, group)), 1), holds)
        return compare(self.rng.choice(("=", ">=")), tally("count", group, holds), self.rng.randint(0, 2))

    def tally(self, bound, depth, measure):
        var = Var(len(bound), words.PIECE)
        return tally(measure, var, self.description((*bound, var), depth - 1))

    def term(self, bound, depth):
        rng, roll = self.rng, self.rng.random()
        first = self.tally(bound, depth, rng.choice(("count", "weight", "weight", *self.aspects)))
        if roll < 0.3:
            second = rng.choice((rng.randint(2, 3), self.tally(bound, 1, "count")))
            return calculate(rng.choice(("+", "-", "*", "apart")), first, second)
        return factors(first, rng.random() < 0.5) if roll < 0.35 else first

    def description(self, bound, depth, least=0):
        """Something said of the last variable. An inner variable is always related to an outer one."""
        rng, var = self.rng, bound[-1]
        parts = [self.atom(var) for _ in range(rng.randint(least, 2))]
        if len(bound) > 1:
            link, other = rng.choice(self.links), rng.choice(bound[:-1])
            parts.append(rel(link, *rng.sample((var, other), 2), positive=link is not SAME and rng.random() < 0.8))
        if depth > 0 and rng.random() < 0.6:
            parts.append(self.statement(bound, depth))
        return join("or" if len(parts) > 1 and rng.random() < 0.15 else "and", parts)

    def atom(self, var):
        atom = Is(self.rng.choice(self.traits), var)
        return negate(atom) if self.rng.random() < 0.25 else atom
