"""Formulas into English that a person would say, with no letters for pieces and no brackets.

A read-back has one meaning by its form. These sentences may have others, so parse one before relying on it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product, starmap

from companion.rules.english.phrasebook import Phrasebook
from companion.rules.english.readback import Writer, alternatives, conjugated, number_kind, quantifier
from companion.rules.english.tokens import ORDINALS
from companion.rules.logic import (
    FALSE,
    SAME,
    TRUE,
    Compare,
    Every,
    Formula,
    Is,
    Join,
    NumberIs,
    Rel,
    Tally,
    Term,
    Var,
    conjuncts,
    free_vars,
    signature,
    walk,
)
from companion.rules.logic.normal import cases, conj, disj, every, exists, negate, rebuild, rel, witness

#: No sentence about a formula with more nodes would be plain.
_MOST_NODES = 90
#: How many ways to put each clause are kept, and how many clauses may be reworded in all.
_KEPT, _MOST_REWORDED = 4, 40
#: In a draft, "<0 red piece>" brings in the variable numbered 0, and "<0>" refers to it.
_MARK = re.compile(r"<(\d+) ?([^>]*)>")
#: A bracket that groups words, as opposed to one round a remark such as "(ignoring direction)".
_GROUPING = re.compile(r"(\(\w+ing \w+\))|[()]")
_RIVALRY = {">": "more {} than {}", "<": "fewer {} than {}", "=": "as many {} as {}", ">=": "at least as many {} as {}"}
#: What makes a sentence hard to follow, besides its length, and by how much.
_AWKWARD = {
    r"such that|\bwhere\b": 6,
    r"distinct from|one and the same|\bnot (?!every|all)[^,]*\bevery\b|^(for )?every [^,]* no\b": 2,
    r"\b(no|not|non)\b|\bfor (every|at|exactly)\b|\bor\b[^,]*\band\b|\band\b[^,]*\bor\b": 1.5,
    r"<\d+>|\bit\b|\bthe (first|second|third)\b": 0.7,
}


def awkwardness(text: str) -> float:
    return len(text) / 100 + sum(weight * len(re.findall(pattern, text)) for pattern, weight in _AWKWARD.items())


def _subject(formula: Formula) -> tuple[Var, list[Is]] | None:
    """What a clause counts or speaks of, and the traits that it must have or lack."""
    match formula:
        case Every(var, described) | Compare(_, Tally(_, var, described)):
            return var, [part for part in conjuncts(described) if isinstance(part, Is) and part.var == var]
    return None


def _exclude(one: Is, other: Is) -> bool:
    if one.trait is other.trait:
        return one.positive != other.positive
    return one.positive and other.positive and one.trait.family is not None and one.trait.family == other.trait.family


def _without_other(formula: Formula) -> Formula:
    """A clause that no longer says that its red piece is not its blue one."""

    def inner(clause: Formula) -> Formula:
        one, other = _subject(formula), _subject(clause)
        if not one or not other or not any(starmap(_exclude, product(one[1], other[1]))):
            return clause
        same = rel(SAME, one[0], other[0])
        return rebuild(clause, {}, atom=lambda atom: {same: FALSE, negate(same): TRUE}.get(atom, atom))

    return rebuild(formula, {}, comparison=inner)


def _simplified(formula: Formula) -> Formula:
    """A clause without what goes without saying, and with a piece's relation to itself set apart."""
    if not isinstance(formula, Every):
        return formula
    var, among, body = formula.var, formula.among, formula.body
    if among == TRUE and all(isinstance(each, Rel) and each.link is SAME for each in cases(body)):
        return Compare("=", Tally("count", var, TRUE), len(cases(body)))
    if (
        among == TRUE
        and isinstance(body, Rel)
        and body.a.sort is body.b.sort
        and len(ends := {body.a, body.b} - {var}) == 1
    ):
        [own] = ends
        return conj(rel(body.link, own, own), every(var, rel(SAME, own, var, positive=False), body))
    return every(var, among, conj(*(part for part in conjuncts(body) if conj(among, part) != among)))


def _as_none(formula: Every) -> Formula:
    """That nothing breaks an "every"."""
    return negate(exists(formula.var, conj(formula.among, negate(formula.body))))


def _as_every(formula: Formula) -> Every | None:
    """The "every" that a formula denies, if it says that something fails to do something."""
    if counted := witness(formula):
        for part in reversed(conjuncts(counted.body)):
            failing = isinstance(part, Rel) and not part.positive and part.link is not SAME
            if said := negate(part) if failing else _as_every(part):
                return Every(counted.var, conj(*(each for each in conjuncts(counted.body) if each != part)), said)
    return None


def _equivalents(formula: Formula) -> Iterator[Formula]:
    """The same clause parted into several, or with another subject."""
    if isinstance(formula, Every):
        var, among, body = formula.var, formula.among, formula.body
        if len(conjuncts(body)) > 1:
            yield conj(*(every(var, among, part) for part in conjuncts(body)))
        elif isinstance(body, Join) and body.op in ("or", "if"):
            first, *rest = cases(body)
            yield Every(var, conj(among, negate(first)), disj(*rest))
        elif isinstance(body, Every) and var not in free_vars(body.body):
            yield rebuild(every(body.var, exists(var, conj(among, body.among)), body.body), {}, level=var.id)
        yield _as_none(formula)
    for positive, counted in ((True, witness(formula)), (False, witness(negate(formula)))):
        parts = conjuncts(counted.body) if counted else ()
        if counted and (choice := next((part for part in parts if isinstance(part, Join)), None)):
            common = [part for part in parts if part != choice]
            some = disj(*(exists(counted.var, conj(*common, case)) for case in cases(choice)))
            yield some if positive else negate(some)


class _PlainWriter(Writer):
    """Writes drafts, in which `_MARK` stands for each name. A `careful` one says which piece "other" is other than."""

    def __init__(self, words: Phrasebook, careful: bool) -> None:
        super().__init__(words)
        self._careful = careful
        self._reworded = 0

    def _name(self, var: Var) -> str:
        return f"<{var.id}>"

    def _head(self, var: Var, body: Formula, plural: bool, counted: Formula, other: bool = False) -> str:
        traits = [part for part in conjuncts(body) if isinstance(part, Is) and self._is_adjective(part, var)]
        noun = " ".join(self._words.head(var.sort, traits, plural=False))
        return f"{super()._head(var, body, plural, counted, other)}<{var.id} {noun}>"

    def _restricted(self, var: Var, among: Formula, body: Formula, tail: bool = True, other: bool = False) -> str:
        return super()._restricted(var, among, body, tail, other).replace(" (if any)", "")

    def _leaves_no_doubt(self, formula: Formula, var: Var, tie: Rel, apart: bool) -> tuple[bool, bool]:
        return super()._leaves_no_doubt(formula, var, tie, apart) if self._careful else (True, apart)

    def sentence(self, formula: Formula) -> str:
        return self.drafts(formula)[0]

    def drafts(self, formula: Formula) -> list[str]:
        """A few ways to put a formula, plainest first."""
        if isinstance(formula, Join) and not alternatives(formula):
            ways = product(*(self._joined(part) for part in formula.parts))
            found = [self._connected(formula, list(parts)) for parts in islice(ways, _MOST_REWORDED)]
        elif isinstance(formula, Join):
            found = [super().sentence(formula)]
        else:
            found = [self._clause(formula)]
            found += self._other_clauses(formula) if re.search(r"\(|<\d+>|. no[t ]", found[0]) else ()
        return sorted(dict.fromkeys(found), key=awkwardness)[:_KEPT]

    def _joined(self, part: Formula) -> list[str]:
        """Drafts for one clause among several. Where it has clauses of its own, they lose their commas."""
        drafts = self.drafts(part)
        if isinstance(part, Join) and part.op == "or" and not alternatives(part):
            drafts = [f"either {each}" for each in drafts]
        if isinstance(part, Join) and part.op in ("and", "or"):
            drafts = [re.sub(", (and|or) ", r" \1 ", each) for each in drafts]
        return drafts

    def _other_clauses(self, formula: Formula) -> Iterator[str]:
        self._reworded += 1
        if self._reworded > _MOST_REWORDED:
            return
        for each in _equivalents(formula):
            yield from self.drafts(each)
        if denied := _as_every(formula):
            yield f"not {self._clause(denied)}"
        if isinstance(formula, Compare) and (stated := _as_every(negate(formula))):
            yield self._clause(stated)
        match formula:
            case Every(var, among, body):
                yield f"for every {self._restricted(var, among, body)}, {self.sentence(body)}"
            case Compare(op, Tally("count", var, body), int(number)) if counter := quantifier(op, number):
                rest = self._described(var, body)
                said = [part for part in rest if not isinstance(part, Rel)] or rest
                nouns = self.noun(var, conj(*(part for part in conjuncts(body) if part not in said)), counter[1])
                which, claim = (counter[0], conj(*said)) if number else ("every", negate(conj(*said)))
                yield f"for {which} {nouns}, {self.sentence(claim)}"

    def _predicate(self, formula: Formula, var: Var, plural: bool) -> str:
        said = super()._predicate(formula, var, plural)
        return f"each {said}" if plural and self._name(var) in said else said

    def _fits_verb(self, formula: Formula, var: Var) -> bool:
        return super()._fits_verb(formula, var) or bool(self._other_verb_phrase(formula, var, False))

    def _verb_phrase(self, formula: Formula, var: Var, plural: bool, tail: bool, alone: bool = False) -> str:
        if super()._fits_verb(formula, var):
            return super()._verb_phrase(formula, var, plural, tail, alone)
        return self._other_verb_phrase(formula, var, plural)

    def _said(self, formula: Formula | None, var: Var, plural: bool) -> str:
        """The read-back's own verb phrase, or nothing if it has none."""
        fits = formula is not None and super()._fits_verb(formula, var)
        return super()._verb_phrase(formula, var, plural, True, alone=True) if formula and fits else ""

    def _so_many(self, term: Term, var: Var, plural: bool) -> tuple[str, str]:
        """For a count of what a thing has or touches: the verb, and the plural noun. Both are empty for any other."""
        verb, _, nouns = self._said(Compare(">=", term, 2), var, plural).partition(" at least 2 ")
        return (verb, nouns) if nouns else ("", "")

    def _other_verb_phrase(self, formula: Formula, var: Var, plural: bool) -> str:
        """Words for what the read-back can only put with "such that", or else nothing."""
        match formula:
            case Every(member, Rel(link, _, group, True), Join("or", parts)) if (
                link is var.sort.member and group == var
            ):
                kinds = [self._words.adjective(part) for part in parts if isinstance(part, Is) and part.var == member]
                said = f"have only {' or '.join(kinds)} {self._words.noun(member.sort, True)}"
                return conjugated(said, plural) if len(kinds) == len(parts) else ""
            case Every():
                return self._said(_as_none(formula), var, plural)
            case Join("xor", parts) if all(either := [self._said(part, var, plural) for part in parts]):
                return f"{' or '.join(either)} but not both"
            case Join("if" | "iff"):
                return self._said(disj(*cases(formula)), var, plural)
            case NumberIs(_, term, int(divisor)) if (kind := number_kind(formula, str(divisor))).isalpha():
                verb, nouns = self._so_many(term, var, plural)
                return verb and f"{verb} {'a' if kind == 'prime' else 'an'} {kind} number of {nouns}"
            case Compare("=", Tally("count", rival, Compare(">", more, fewer)), 0) if rival.sort is var.sort:
                most = var in free_vars(fewer)
                own, rivals = (fewer, more) if most else (more, fewer)
                verb, nouns = self._so_many(own, var, plural)
                alike = signature(own, (var,)) == signature(rivals, (rival,))
                return f"{verb} the {'most' if most else 'fewest'} {nouns}" if verb and alike else ""
            case Compare(op, left, Tally() as right) if op in _RIVALRY:
                (verb, first), (again, second) = (self._so_many(each, var, plural) for each in (left, right))
                return f"{verb} {_RIVALRY[op].format(first, second)}" if verb and verb == again else ""
            case Compare("!=", _, int()):
                return self._denied(replace(formula, op="="), var, plural)
        return self._said(_as_every(negate(formula)), var, plural) or self._denied(_as_every(formula), var, plural)

    def _denied(self, formula: Formula | None, var: Var, plural: bool) -> str:
        said = re.sub(r"^are\b", "is", self._said(formula, var, plural=True))
        return said and conjugated(said, plural, positive=False)


def _finished(draft: str, pronouns: bool) -> str:
    """A draft with "it", "that red piece" or "the first piece" for each reference."""
    nouns: dict[int, str] = {}

    def words(mark: re.Match[str]) -> str:
        number = int(mark[1])
        if mark[2]:
            for later in [each for each in nouns if each >= number]:
                del nouns[later]
            nouns[number] = mark[2]
            return ""
        noun = nouns[number]
        if pronouns and len(nouns) <= 2:
            return "it"
        alike = [each for each, other in nouns.items() if other.endswith(noun)]
        return f"that {noun}" if len(alike) < 2 else f"the {ORDINALS[min(alike.index(number), 2)]} {noun}"

    return _GROUPING.sub(r"\1", _MARK.sub(words, draft)).replace("such that", "where")


def plain_sentences(formula: Formula, words: Phrasebook, careful: bool) -> list[str]:
    """Ways to put a closed formula, plainest first, with no capital or stop. There are none for a very large one."""
    if sum(1 for _ in walk(formula)) > _MOST_NODES:
        return []
    for step in (_without_other, _simplified):
        formula = rebuild(formula, {}, comparison=step)
    drafts = _PlainWriter(words, careful).drafts(formula)
    return list(dict.fromkeys(_finished(draft, pronouns) for draft in drafts for pronouns in (True, False)))
