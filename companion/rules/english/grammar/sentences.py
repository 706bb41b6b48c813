"""Whole rules: clauses joined, "if", "ignoring", "for each", and the customary openings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.clauses import denial
from companion.rules.english.grammar.having import having, leaves
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.grammar.noun_phrases import make_phrase
from companion.rules.english.meaning import about, about_all, combine, in_turn, opposite, presence
from companion.rules.english.number_tests import so_many_of
from companion.rules.english.phrases import Clause, Noun, NounPhrase, Predicate, Scope, Test
from companion.rules.english.references import KOAN, Group
from companion.rules.errors import MeaningError
from companion.rules.logic import Connective, Formula, Sort, Var, free_vars
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, join, negate

grammar = Grammar()

_BOTH_AT_ONCE = "May both parts hold at once?"


def _steps(clauses: Sequence[Clause]) -> list[Callable[[Scope], Formula]]:
    def step(clause: Clause, before: Sequence[Clause]) -> Callable[[Scope], Formula]:
        echo = next((each.echo for each in reversed(before) if each.echo), None)
        return lambda scope: clause.truth(replace(scope, echo=echo or scope.echo))

    return [step(clause, clauses[:index]) for index, clause in enumerate(clauses)]


def _belongs_together(before: Clause, after: Clause, comma: bool) -> bool:
    """Whether a bare phrase is better read as part of the clause next to it, in a list of phrases."""
    if after.lead:
        slight = next(leaves(after.lead)).kind in ("a", "bare")
        likeness = after.lead.noun.other and bool(after.lead.noun.sort.values)
        return before.ends_listing or likeness or (slight and not comma)
    if after.subjectless:
        return not (before.subjectless or before.fragment) or before.open
    if before.fragment and not comma:
        return after.starts in ("a", "bare", "all") and list(leaves(before.fragment))[-1].kind == after.starts
    return False


def _clause_list(op: Connective, parts: Sequence[Clause], comma: bool) -> Clause | None:
    if any(_belongs_together(*pair, comma) for pair in pairwise(parts)):
        return None
    last = parts[-1]
    return Clause(
        lambda scope: combine(op, scope, _steps(parts)),
        echo=last.echo,
        starts=parts[0].starts,
        lead=parts[0].lead,
        ends_listing=last.ends_listing,
        subjectless=all(part.subjectless for part in parts),
        open=last.open,
        framed=any(part.framed for part in parts[1:]),
        compound=True,
    )


grammar.add("Clause", "{ Sentence }", lambda inner: Clause(inner.truth, inner.echo, bracketed=True))
grammar.add("Clause", "(it is not (true|the case) that|it is false that) Clause", denial)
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


grammar.add("If", "if|whenever|when|wherever|(provided|so long as|as long as) [that]")
grammar.add("Iff", "if [,] and only if [,]|iff|when and only when|just in case")


def _infix(first: Clause, whole: Clause) -> Clause | None:
    """Accepts a condition after its result, unless it is "black if", which is about the koan's stone."""
    word = first.fragment.noun if first.fragment and first.fragment.kind == "bare" else Noun()
    stone = word.headless and not word.plural and [trait.name for trait in word.traits] in (["white"], ["black"])
    return None if stone else replace(whole, lead=first.lead)


grammar.add("Framed", "Tight [,] If Tight", lambda result, _, given: _infix(result, _conditional(_, given, result)))
grammar.add(
    "Framed", "Tight [,] (only (if|when)|implies [that]) Tight", lambda a, b: _infix(a, _conditional(True, a, b))
)
grammar.add(
    "Framed", "Tight [,] Iff Tight", lambda a, _, b: _infix(a, _framed(lambda s: combine("iff", s, _steps([a, b]))))
)


@grammar.rule("Framed", "Tight [,] (unless|except (if|when)) Tight")
def _unless(usual: Clause, exception: Clause) -> Clause:
    def truth(scope: Scope) -> Formula:
        ban = "no" in (usual.starts, usual.fragment and usual.fragment.kind)
        op: Connective = "xor" if not ban and scope.either(_BOTH_AT_ONCE) else "or"
        return combine(op, replace(scope, supposing=True), _steps([usual, exception]))

    return _framed(truth)


grammar.add("Framed", "unless Tight , Tight", lambda exception, usual: _unless(usual, exception))

grammar.words("Condition", {"If": "if", "Iff": "iff", "only (if|when)": "only if", "unless": "unless"})


@grammar.rule("Framed", "(a|an|any|every|each) Noun Finites [,] Condition Tight")
def _for_any(noun: Noun, predicate: Predicate, word: str, condition: Clause) -> Clause:
    """Interprets "a piece is flat if it is red", which is about every piece."""

    def each(scope: Scope, var: Var) -> Formula:
        said = about(scope, predicate, var)
        given = condition.truth(replace(scope, supposing=True))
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


grammar.add("Repeatedly", "Often|Number times")
grammar.words("Repeatedly", {"[as] double": 2, "[as] triple": 3})
grammar.add("Lens", "counting Objects Repeatedly", lambda phrase, times: _weighted(phrase, times, False))
grammar.add(
    "Lens",
    "(with|if|when) Objects (counting|count|counted|are counted) Repeatedly",
    lambda t, n: _weighted(t, n, False),
)
grammar.add(
    "Lens", "counting the (pips|pip value|value) (of|on) Objects Repeatedly", lambda t, n: _weighted(t, n, True)
)
grammar.add(
    "Ignoring", "ignoring|ignore|disregarding|excluding|(not|without) counting|not including|omitting|discounting"
)
grammar.add(
    "Ignoring",
    "(leaving|setting|putting) (out|aside)|(if|when|once|after) [you] (ignore|remove|take away|leave out|removing)",
)
grammar.add("Ignoring", "(forget|forgetting) [about]|disregard|(leave|take|taking) (out|away)|removing|do not count")
grammar.add("Lens", "Objects (count|counts) Repeatedly", lambda phrase, times: _weighted(phrase, times, False))
grammar.add("Lens", "Ignored (do|does) not count")
grammar.add("Ignored", "Objects", lambda phrase: _seeing(phrase, False))


@grammar.rule("Ignored", "NounPhrase")
def _any_ignored(phrase: NounPhrase) -> Lens | None:
    every = make_phrase(determiners.universal, phrase.noun, "all")
    return _seeing(every, False) if phrase.determiner is determiners.any_ else None


grammar.add("Lens", "Ignoring Ignored", lambda _, lens: lens)
grammar.add("Lens", "(leaving|setting|putting) Ignored (out|aside)|Ignored (aside|excluded|ignored)")
grammar.add("Lens", "with Ignored (ignored|removed|left out|excluded)")
grammar.add(
    "Lens",
    "((counting|considering) only|only (counting|considering)|looking only at) Objects",
    lambda t: _seeing(t, True),
)
grammar.add("Except", "(apart from|aside from|except [for]|other than|besides) Objects")


def _through(lens: Lens, body: Clause) -> Clause:
    return _framed(lambda scope: body.truth(lens(scope)))


grammar.add("Framed", "Lens [,|:|;|.|, and|and] Body", _through)
grammar.add("Among", "among Objects", lambda phrase: _seeing(phrase, True))
grammar.add("Framed", "Among [,|:] Body", _through)
grammar.add("Framed", "Tight , Among", lambda body, lens: _through(lens, body))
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


def _about_group(scope: Scope, var: Var, body: Clause) -> Formula:
    """A clause that never mentions the stack or colour that it is said of is about that one's pieces."""
    formula = body.truth(scope)
    if var in free_vars(formula):
        return formula
    if var.sort is PIECE:
        raise MeaningError("Say how that relates to the piece, with “it”; or compare numbers, with “at least as many”.")
    has = Group.of(var).has
    return body.truth(replace(scope, within=lambda piece: conj(scope.within(piece), has(piece))))


@grammar.rule("Framed", "(for|in|within) NounPhrase [,|:] Body")
def _for_each(phrase: NounPhrase, body: Clause) -> Clause | None:
    said = Predicate(each=lambda scope, var: _about_group(scope, var, body))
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


@grammar.rule("Modifier", "(such that|where|in which|for which) Tight")
def _whereby(body: Clause) -> Predicate | None:
    said = Predicate(each=lambda scope, var: _about_group(scope, var, body), open=True)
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


grammar.add("Koan", "(a|the|this|any|your) koan|it|koans|koan|they")
grammar.add("Nature", "[the] (buddha [nature]|nature|bn)|a white stone")
grammar.add("Good", "white|good|valid|true|fine|ok|okay|correct|acceptable|legal|marked white")
grammar.add("Bad", "black|bad|invalid|false|wrong|illegal|marked black")
grammar.add(
    "Passes", "(has|have|gets|get|'s got|possesses) Nature|(is|are|'s) Good|passes|pass|qualifies", lambda *_: True
)
grammar.add("Passes", "(follows|follow|obeys|obey|fits|satisfies|matches) (the|my) rule", lambda: True)
grammar.add("Passes", "((does|do) not have|lacks|lack) Nature|(is|are|'s) (Bad|not Good)|fails|fail", lambda *_: False)
grammar.add("Passes", "(has|have|gets|get) a black stone", lambda: False)
grammar.add("Verdict", "Koan Passes", lambda _, positive: positive)
grammar.words(
    "Verdict",
    {"akhtbn|akhbn|khtbn|anything goes|[has] [the] buddha nature|white|true|valid": True, "false|invalid": False},
)
grammar.words("Verdict", {"[a] white stone": True, "black|[a] black stone": False})
grammar.words("When", {"(If|Iff|only (if|when)) [,|:]|:": True, "unless|except (if|when)": False})


def _signed(body: Clause, positive: bool) -> Clause | None:
    return body if positive else denial(body)


@grammar.rule("Rule", "Verdict [,] When Statements")
def _opened(verdict: bool, when: bool, body: Clause) -> Clause | None:
    return _signed(body, verdict == when)


grammar.add(
    "Else",
    "(otherwise|else|if not) [,] Verdict|Verdict (otherwise|If [there|it] [is|are|does] not)",
    lambda verdict, _: verdict,
)


@grammar.rule("Rule", "Verdict [,] When Statements [,|;|.] [and|but] Else")
def _opened_both_ways(verdict: bool, when: bool, body: Clause, otherwise: bool) -> Clause | None:
    return _opened(verdict, when, body) if when and otherwise != verdict else None


@grammar.rule("Rule", "If Listing [,] [then] Verdict")
def _closed(_: object, body: Clause, verdict: bool) -> Clause | None:
    return _signed(body, verdict)


@grammar.rule("Rule", "([all] Good koans|koans [with Nature]|(a|every) Good koan) Finites")
def _koans_do(_: object, predicate: Predicate) -> Clause | None:
    whole = predicate.whole
    return Clause(lambda scope: whole(scope, KOAN)) if whole else None


@grammar.rule("Rule", "(koans|a koan|any koan) Modifier Passes")
def _koans_that(predicate: Predicate, verdict: bool) -> Clause | None:
    body = _koans_do(None, predicate)
    return body and _signed(body, verdict)


grammar.add("Rule", "(koans|a koan|any koan) (where|in which) Listing Passes", _signed)


grammar.add("Statements", "Sentence")
grammar.add("Statements", "Statements (;|.) [and|also|and also] [,] Sentence", lambda *parts: _clause_sequence(parts))
grammar.add("Statements", "Statements ; or Sentence", lambda *parts: Clause(lambda s: combine("or", s, _steps(parts))))


def _clause_sequence(parts: Sequence[Clause]) -> Clause:
    return Clause(lambda scope: combine("and", scope, _steps(parts)), echo=parts[-1].echo)


@grammar.rule("Rule", "Complement")
def _described(predicate: Predicate) -> Clause | None:
    """Interprets "monochrome", "connected"."""
    return None if predicate.each or predicate.floating else _koans_do(None, predicate)


@grammar.rule("Rule", "worth Holdings")
def _worth(phrase: NounPhrase) -> Clause | None:
    return _koans_do(None, having(phrase, exact=True)) if phrase.noun.measure == "weight" else None


@grammar.rule("Rule", "not all Likeness")
def _not_all(likeness: Predicate) -> Clause:
    return Clause(lambda scope: negate(about_all(scope, likeness, KOAN)))


@grammar.rule("Framed", "Counts of (these|the following) [is true|are true|holds|hold] : Alternatives")
def _so_many_hold(test: Test, clauses: Sequence[Clause]) -> Clause | None:
    return _framed(lambda scope: so_many_of(scope, test, [each.truth(scope) for each in clauses]))


grammar.add("Alternatives", "Tight (,|;) [and|or] Tight", lambda *clauses: clauses)
grammar.add("Alternatives", "Alternatives (,|;) [and|or] Tight", lambda clauses, last: (*clauses, last))
grammar.add("Rule", "Statements")
grammar.add(
    "Rule",
    "(akhtbn|akhbn|[the|my] [secret] rule (is [that|:]|:)) [,] Statements",
)
grammar.add("Rule", "([my] guess (is [that|:]|:)|i (think|guess) [that|the rule is [that|:]]) Statements")
grammar.add("Rule", "(to (have Nature|be Good)) [,] Statements", lambda _, body: body)
