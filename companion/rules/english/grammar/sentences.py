"""Whole rules: clauses joined, "if", "ignoring", and "for each"."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.clauses import denial
from companion.rules.english.grammar.having import leaves
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.grammar.noun_phrases import make_phrase
from companion.rules.english.meaning import about, about_all, combine, in_turn, opposite, presence
from companion.rules.english.number_tests import so_many_of
from companion.rules.english.phrases import Clause, Noun, NounPhrase, Predicate, Scope, Test
from companion.rules.english.references import KOAN, Group
from companion.rules.errors import MeaningError
from companion.rules.logic import FALSE, Connective, Formula, Sort, Var, free_vars
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, join, negate

grammar = Grammar()

_BOTH_AT_ONCE = "May both parts hold at once?"
_OWN_PIECES = "Only its own pieces, or any in the koan?"


def _steps(clauses: Sequence[Clause]) -> list[Callable[[Scope], Formula]]:
    def step(clause: Clause, before: Sequence[Clause]) -> Callable[[Scope], Formula]:
        echo = next((each.echo for each in reversed(before) if each.echo), None)
        return lambda scope: clause.truth(replace(scope, echo=echo or scope.echo))

    return [step(clause, clauses[:index]) for index, clause in enumerate(clauses)]


def _belongs_together(op: Connective, before: Clause, after: Clause, comma: bool) -> bool:
    """Whether a bare phrase is better read as part of the clause next to it, in a list of phrases."""
    if before.ends_listing and after.needs_partner and not comma:
        return True
    if after.lead:
        # In "it can't be red or only blue", the ban may be on both.
        if isinstance(before.echo, Predicate) and before.echo.bans and op == "or" and not comma:
            return True
        slight = next(leaves(after.lead)).kind in ("a", "bare")
        likeness = after.lead.noun.other and bool(after.lead.noun.sort.values)
        return before.ends_listing or likeness or (slight and not comma)
    if after.subjectless:
        return not (before.subjectless or before.fragment) or before.open
    if before.fragment and not comma:
        last = list(leaves(before.fragment))[-1].kind
        return after.starts in ("a", "bare", "all") and (last == after.starts or (last, after.starts) == ("a", "bare"))
    return False


def _clause_list(op: Connective, parts: Sequence[Clause], comma: bool) -> Clause | None:
    if any(_belongs_together(op, *pair, comma) for pair in pairwise(parts)):
        return None
    last = parts[-1]
    return Clause(
        lambda scope: combine(op, scope, _steps(parts)),
        echo=last.echo,
        starts=parts[0].starts,
        lead=parts[0].lead,
        needs_partner=parts[0].needs_partner,
        ends_listing=last.ends_listing,
        subjectless=all(part.subjectless for part in parts),
        open=last.open,
        framed=any(part.framed for part in parts[1:]),
        compound=True,
    )


grammar.add("Clause", "{ Sentence }", lambda inner: Clause(inner.truth, inner.echo, bracketed=True))
grammar.add("Clause", "not { Sentence }", denial)


@grammar.rule("Clause", "not both Holdings")
def _not_both(phrase: NounPhrase) -> Clause | None:
    return denial(Clause(lambda scope: phrase.apply(scope, presence()))) if phrase.connective == "and" else None


add_lists(grammar, "Listing", "Clause", _clause_list, denial, wide_item="Framed")
grammar.add("Tight", "ListingTight", lambda run: run.phrase)


@grammar.rule("Sentence", "ListingCommas")
def _run_on(parts: Sequence[Clause]) -> Clause | None:
    """Clauses with only commas between them all hold, unless the list ends in "or"."""
    if parts[-1].compound or any(part.framed for part in parts):
        return None
    return _clause_list("and", parts, comma=False)


grammar.add("Sentence", "Listing")
grammar.add("Sentence", "(Tight|Framed) Conjunction Framed", lambda a, op, b: _clause_list(op, [a, b], comma=False))
#: What a frame can cover: not a list that goes on to another frame, as in "if A then B, and if C then D".
grammar.add("Body", "Sentence", lambda body: None if body.framed and body.compound else body)


def _framed(truth: Callable[[Scope], Formula]) -> Clause:
    return Clause(truth, framed=True)


@grammar.rule("Framed", "If Listing [,] then Body|If Tight , Body")
def _conditional(_: object, condition: Clause, result: Clause) -> Clause:
    if condition.of_each and condition.starts != "all" and result.starts == "pronoun":
        return _for_any(*condition.of_each, "only if", result)
    return _framed(lambda scope: in_turn(scope, _steps([condition, result]), supposing=True))


@grammar.rule("Framed", "If Clause Tight")
def _unpunctuated(_: object, condition: Clause, result: Clause) -> Clause | None:
    return (
        None if condition.fragment or result.fragment or result.starts == "bare" else _conditional(_, condition, result)
    )


@grammar.rule("Framed", "If Tight [,] [then] Tight [,|;] (otherwise|else|if not) [,] Tight")
def _either_way(_: object, condition: Clause, result: Clause, otherwise: Clause) -> Clause:
    def truth(scope: Scope) -> Formula:
        return conj(
            _conditional(_, condition, result).truth(scope),
            join("if", [negate(condition.truth(scope)), otherwise.truth(scope)]),
        )

    return _framed(truth)


grammar.add("If", "if")
grammar.add("Iff", "if and only if")


def _infix(first: Clause, word: str, second: Clause) -> Clause | None:
    """Interprets a condition after its result, unless it is "black if", which is about the koan's stone."""
    noun = first.fragment.noun if first.fragment and first.fragment.kind == "bare" else Noun()
    if noun.headless and not noun.plural and [trait.name for trait in noun.traits] in (["white"], ["black"]):
        return None
    if first.of_each and second.starts == "pronoun":
        return _for_any(*first.of_each, word, second)
    refers_back = second.starts in ("pronoun", "it")
    if first.fragment and first.fragment.kind == "no" and refers_back and word in ("if", "unless"):
        return _ban_on_each(first.fragment.noun, word, second, _on_condition(first, word, second))
    return _on_condition(first, word, second)


def _ban_on_each(noun: Noun, word: str, condition: Clause, of_koan: Clause) -> Clause:
    """Interprets "no reds unless they are flat", which is about each red, and "no reds unless it has a blue"."""
    of_each = _for_any(replace(noun, plural=True), Predicate(each=lambda scope, var: FALSE), word, condition)

    def truth(scope: Scope) -> Formula:
        with suppress(MeaningError):
            return of_each.truth(scope)
        return of_koan.truth(scope)

    return _framed(truth) if condition.starts == "it" else of_each


def _on_condition(first: Clause, word: str, second: Clause) -> Clause:
    if word == "unless":
        return _unless(first, second)
    if word == "iff":
        return replace(_framed(lambda scope: combine("iff", scope, _steps([first, second]))), lead=first.lead)
    return replace(_conditional(True, *((second, first) if word == "if" else (first, second))), lead=first.lead)


grammar.words("Condition", {"If": "if", "Iff": "iff", "only if": "only if", "unless": "unless"})
grammar.add("Framed", "Tight [,] Condition Tight", _infix)


def _unless(usual: Clause, exception: Clause) -> Clause:
    def truth(scope: Scope) -> Formula:
        ban = "no" in (usual.starts, usual.fragment and usual.fragment.kind)
        op: Connective = "xor" if not ban and scope.either(_BOTH_AT_ONCE) else "or"
        return combine(op, replace(scope, supposing=True), _steps([usual, exception]))

    return _framed(truth)


grammar.add("Framed", "unless Tight , Tight", lambda exception, usual: _unless(usual, exception))


@grammar.rule("Framed", "(a|an|any|every|each) Noun Finites [,] Condition Tight")
def _for_any(noun: Noun, predicate: Predicate, word: str, condition: Clause) -> Clause:
    """Interprets "a piece is flat if it is red" and "pieces are flat if they are red", which are about each piece."""

    def each(scope: Scope, var: Var) -> Formula:
        said = about(scope, predicate, var)
        given = condition.truth(replace(scope, supposing=True, they=var if noun.plural else None))
        if var not in free_vars(given):
            raise MeaningError
        if word == "unless":
            return join("xor" if scope.either(_BOTH_AT_ONCE) else "or", (said, given))
        return join("iff" if word == "iff" else "if", (said, given) if word == "only if" else (given, said))

    return _framed(lambda scope: determiners.universal(scope, noun, Predicate(each=each)))


#: A Lens changes which pieces the rest of the rule sees.
Lens = Callable[[Scope], Scope]


def _seeing(phrase: NounPhrase, keep: bool) -> Lens | None:
    group = phrase.group
    if group is None or phrase.kind in ("koan", "it"):
        return None

    def lens(scope: Scope) -> Scope:
        has = group(scope).has
        return replace(
            scope, within=lambda piece: conj(scope.within(piece), has(piece) if keep else negate(has(piece)))
        )

    return lens


def _weighted(phrase: NounPhrase, times: int, pips_only: bool) -> Lens | None:
    group = phrase.group
    if group is None or times < 2:
        return None
    return lambda scope: replace(scope, extras=(*scope.extras, (group(scope), times, pips_only)))


grammar.add("Repeatedly", "Number times")
grammar.add("Lens", "counting Objects Repeatedly", lambda phrase, times: _weighted(phrase, times, False))
grammar.add("Lens", "counting the pips of Objects Repeatedly", lambda phrase, times: _weighted(phrase, times, True))
grammar.add("Ignoring", "ignoring")
grammar.add("Ignored", "Objects", lambda phrase: _seeing(phrase, False))


@grammar.rule("Ignored", "NounPhrase")
def _any_ignored(phrase: NounPhrase) -> Lens | None:
    """Interprets "anything flat". Nobody ignores everything, so in that phrase the last word starts no clause."""
    every = make_phrase(determiners.universal, phrase.noun, "all")
    return _seeing(every, False) if phrase.determiner is determiners.any_ and phrase.noun.tests else None


grammar.add("Lens", "Ignoring Ignored", lambda _, lens: lens)
grammar.add("Lens", "counting only Objects", lambda phrase: _seeing(phrase, True))
grammar.add("Except", "except Objects")


def _through(lens: Lens, body: Clause) -> Clause:
    return _framed(lambda scope: body.truth(lens(scope)))


grammar.add("Framed", "Lens [,|:|;|.|, and|and] Body", _through)
grammar.add("Framed", "Tight (, Lens|{ Lens })", lambda body, lens: _through(lens, body))
grammar.add("Framed", "Tight Ignoring Ignored", lambda body, _, lens: _through(lens, body))
grammar.add("Sentence", "ListingLoose , Lens", lambda run, lens: _through(lens, run.phrase) if run.op else None)


@grammar.rule("Framed", "Except , Body")
def _excepting(phrase: NounPhrase, body: Clause) -> Clause | None:
    """Interprets "all are flat, except the reds", which may also say that the reds are not."""
    lens = _seeing(phrase, False)
    group = phrase.group
    said = body.echo
    if lens is None or group is None:
        return None

    def truth(scope: Scope) -> Formula:
        formula = body.truth(lens(scope))
        sweeping = isinstance(said, Predicate) and said.each and body.starts in ("all", "no") and not body.compound
        if sweeping and isinstance(said, Predicate) and scope.either("May the exceptions do as they like?"):
            return conj(formula, about_all(scope, opposite(said) if body.starts == "all" else said, group(scope)))
        return formula

    return _framed(truth)


grammar.add("Framed", "Tight [,] Except", lambda body, phrase: None if body.ends_listing else _excepting(phrase, body))


def _about_group(scope: Scope, var: Var, body: Clause, inside: bool) -> Formula:
    """A clause that never mentions the stack or colour that it is said of is about that one's pieces.

    One that is said to hold `inside` a stack may be so even if it does mention it.
    """
    formula = body.truth(scope)
    if var in free_vars(formula) and not (inside and var.sort.is_structure and not scope.either(_OWN_PIECES)):
        return formula
    if var.sort is PIECE:
        raise MeaningError("Say how that relates to the piece, with “it”; or compare numbers, with “at least as many”.")
    has = Group.of(var).has
    return body.truth(replace(scope, within=lambda piece: conj(scope.within(piece), has(piece))))


grammar.words("ForOrIn", {"for": False, "in|within": True})


@grammar.rule("Framed", "ForOrIn NounPhrase [,|:] Body")
def _for_each(inside: bool, phrase: NounPhrase, body: Clause) -> Clause | None:
    said = Predicate(each=lambda scope, var: _about_group(scope, var, body, inside))
    return _framed(lambda scope: phrase.apply(scope, said)) if phrase.kind in ("a", "all", "no", "number") else None


grammar.add("AspectList", "Aspect", lambda aspect: (aspect,))
grammar.add("AspectList", "AspectList (,|and|, and) Aspect", lambda some, aspect: (*some, aspect))
grammar.words("EachOrSome", {"each|every one": "and", "at least one|some": "or"})


@grammar.rule("Framed", "(for|in) EachOrSome of AspectList [,|:] Body")
def _for_aspects(op: Connective, aspects: Sequence[Sort], body: Clause) -> Clause:
    return _framed(lambda scope: join(op, [body.truth(replace(scope, aspect=aspect)) for aspect in aspects]))


@grammar.rule("Complement", "such that { Sentence }")
def _such_that(body: Clause) -> Predicate:
    return Predicate(each=lambda scope, var: body.truth(replace(scope, host=None)))


@grammar.rule("Modifier", "such that Tight")
def _whereby(body: Clause) -> Predicate | None:
    said = Predicate(each=lambda scope, var: _about_group(scope, var, body, inside=True), open=True)
    return None if body.fragment or body.bracketed else said


@grammar.rule("Clause", "Clause , which Finites")
def _which(first: Clause, predicate: Predicate) -> Clause | None:
    def second(scope: Scope) -> Formula:
        if predicate.form != "base" and len(scope.earlier) == 1:
            return about(scope, predicate, scope.earlier[0])
        if len(scope.topics) != 1 or not first.ends_listing:
            raise MeaningError("Say which piece “which” is about.")
        return about_all(scope, predicate, scope.topics[0].group)

    return Clause(lambda scope: in_turn(scope, [first.truth, second]))


def _clause_sequence(*parts: Clause) -> Clause:
    return Clause(lambda scope: combine("and", scope, _steps(parts)), echo=parts[-1].echo)


grammar.add("Statements", "Sentence")
grammar.add("Statements", "Statements (;|.) [and|also|and also] [,] Sentence", _clause_sequence)
grammar.add("Statements", "Statements ; or Sentence", lambda *parts: Clause(lambda s: combine("or", s, _steps(parts))))


@grammar.rule("Rule", "Complement")
def _described(predicate: Predicate) -> Clause | None:
    """Interprets "monochrome", "connected"."""
    whole = None if predicate.each or predicate.floating else predicate.whole
    return whole and Clause(lambda scope: whole(scope, KOAN))


@grammar.rule("Framed", "Counts of these : Alternatives")
def _so_many_hold(test: Test, clauses: Sequence[Clause]) -> Clause | None:
    return _framed(lambda scope: so_many_of(scope, test, [each.truth(scope) for each in clauses]))


grammar.add("Alternatives", "Tight (,|;) [and|or] Tight", lambda *clauses: clauses)
grammar.add("Alternatives", "Alternatives (,|;) [and|or] Tight", lambda clauses, last: (*clauses, last))
grammar.add("Rule", "Statements")
grammar.add("Rule", "false if Statements", denial)
