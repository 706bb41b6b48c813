"""Arrows as things to count: "two incoming arrows", "a loop"."""

from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.nouns import modify
from companion.rules.english.grammar.relations import holder_of
from companion.rules.english.grammar.traits import non
from companion.rules.english.meaning import attach
from companion.rules.english.phrases import Each, Noun, NounPhrase, Predicate, Scope
from companion.rules.errors import MeaningError
from companion.rules.graphs.english.relations import POINTS_AT
from companion.rules.graphs.words import ARROW, END, HEAD, LOOP, NODE, REPEATED, TAIL, TWO_WAY
from companion.rules.logic import TRUE, Formula, Is, Link, Rel, Term, Trait, Var, walk
from companion.rules.logic.normal import compare, conj, disj, negate, rebuild, rel, witness

grammar = Grammar()

#: Stands for "has" until the rest of the phrase shows which end of the arrow the node is.
_HAS = Link("has")


def holding(scope: Scope, phrase: NounPhrase, node: Var) -> Formula:
    """Interprets "has an arrow to a square" as about the arrows out, and "from a square" as about those in."""

    def has(inner: Scope, var: Var) -> Formula:
        return Rel(_HAS, node, var) if var.sort is ARROW else TRUE

    formula = phrase.apply(scope, Predicate(each=has, role="presence"))
    atoms = [atom for atom in walk(formula) if isinstance(atom, Rel | Is)]
    held = {atom.b for atom in atoms if isinstance(atom, Rel) and atom.link is _HAS and atom.a == node}
    meanings: dict[Formula, Formula] = {}
    for arrow in sorted(held, key=lambda var: var.id):
        ends = [atom for atom in atoms if isinstance(atom, Rel) and atom.b == arrow and atom.link in (TAIL, HEAD, END)]
        links = {end.link for end in ends}
        link = END
        if Is(LOOP, arrow) in atoms or any(end.a == node for end in ends):
            pass
        elif links in ({TAIL}, {HEAD}):
            link = HEAD if TAIL in links else TAIL
        elif links == {TAIL, HEAD} and len({end.a for end in ends}) == 1:
            meanings |= {end: conj(end, Rel(HEAD if end.link is TAIL else TAIL, node, arrow)) for end in ends}
        elif links:
            raise MeaningError("Say whether those arrows come from the node or go to it.")
        elif phrase.kind != "no" and not scope.denied and not any(a.var == arrow for a in atoms if isinstance(a, Is)):
            link = scope.choose("Arrows in or out, or only those out?", END, TAIL)
        meanings[Rel(_HAS, node, arrow)] = Rel(link, node, arrow)

    def meaning(atom: Formula) -> Formula:
        return meanings.get(atom) or (negate(meanings[negate(atom)]) if negate(atom) in meanings else atom)

    return rebuild(formula, {}, atom=meaning)


def _of_arrows(each: Each) -> Predicate:
    def checked(scope: Scope, var: Var) -> Formula:
        if var.sort is not ARROW:
            raise MeaningError
        return each(scope, var)

    return Predicate(each=checked, generic=True)


def _is(trait: Trait) -> Predicate:
    return _of_arrows(lambda scope, var: Is(trait, var))


def _at_holder(link: Link) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        if scope.holder is None and not any(known.sort is NODE for known in scope.known):
            raise MeaningError("Say whose arrows those are, as in “some node has exactly 2 incoming arrows”.")
        return rel(link, holder_of(scope, var), var)

    return _of_arrows(each)


def _looping(scope: Scope, var: Var) -> Formula:
    return Is(LOOP, var) if var.sort is ARROW else POINTS_AT(scope, var, var)


def _doubled(scope: Scope, var: Var) -> Formula:
    return Is(scope.choose("Two arrows the same way, or one each way?", REPEATED, TWO_WAY), var)


def _returned(scope: Scope, var: Var) -> Formula:
    itself = scope.either("Is a self-loop its own way back?")
    return disj(Is(TWO_WAY, var), Is(LOOP, var)) if itself else Is(TWO_WAY, var)


_ARROW, _ARROWS = Noun(ARROW), Noun(ARROW, plural=True)
_INCOMING, _OUTGOING, _ATTACHED = map(_at_holder, (HEAD, TAIL, END))
_RETURNED = _of_arrows(_returned)

grammar.words("Head", {"arrow|link|line|connection": _ARROW, "arrows|links|lines|connections": _ARROWS})
grammar.words("Head", {"loop": attach(_ARROW, _is(LOOP)), "loops": attach(_ARROWS, _is(LOOP))})
grammar.add("Head", "non loop [arrow]", lambda: attach(_ARROW, non(_is(LOOP))))
grammar.add("Head", "non (loops|loop arrows)", lambda: attach(_ARROWS, non(_is(LOOP))))
grammar.words("Flow", {"incoming|inbound|inward|ingoing": _INCOMING, "outgoing|outbound|outward": _OUTGOING})
grammar.words("InOrOut", {"in": _INCOMING, "out": _OUTGOING})
grammar.add("Adjective", "Flow")
grammar.add("Head", "Flow", lambda flow: attach(replace(_ARROW, headless=True), flow))
grammar.add("Head", "Flow|[going|coming] InOrOut", lambda flow: attach(replace(_ARROWS, headless=True), flow))
grammar.words("Head", {"input": attach(_ARROW, _INCOMING), "inputs": attach(_ARROWS, _INCOMING)})
grammar.words("Head", {"output|exit": attach(_ARROW, _OUTGOING), "outputs|exits": attach(_ARROWS, _OUTGOING)})
grammar.add("Core", "InOrOut Core", lambda flow, noun: attach(noun, flow) if noun in (_ARROW, _ARROWS) else None)
grammar.words("Attributive", {"attached|incident": _ATTACHED})
grammar.words(
    "ArrowKind",
    {
        "looping|looped": Predicate(each=_looping, generic=True),
        "repeated|duplicate|duplicated|parallel|multi": _is(REPEATED),
        "double|doubled": _of_arrows(_doubled),
        "bidirectional|mutual": _is(TWO_WAY),
    },
)
grammar.add("Adjective", "ArrowKind")
grammar.add("Adjective", "non ArrowKind", non)
grammar.words("Complement", {"reciprocated|returned|reciprocal|matched by an arrow (back|the other way)": _RETURNED})
grammar.add(
    "Verbal",
    "Go both ways|Have (a|an) (reverse|opposite|return) [arrow]",
    lambda form: replace(_RETURNED, form=form),
)
grammar.add("Verbal", "loop (back|[back] (to|on|onto) themselves)", lambda: Predicate(each=_looping, form="base"))
grammar.add("Verbal", "loops (back|[back] (to|on|onto) itself)", lambda: Predicate(each=_looping, form="s"))

grammar.words(
    "Flowing",
    {
        "[going|coming|pointing|leading] (in|inwards|inward)|entering|arriving": _INCOMING,
        "[going|coming|pointing|leading] (out|outwards|outward|away)|leaving|exiting": _OUTGOING,
        "attached|[going|coming] (in or out|out or in)|in either direction": _ATTACHED,
    },
)
grammar.add("Head", "multiple arrows", lambda: attach(_ARROWS, _is(REPEATED)))
grammar.add(
    "NounPhrase", "none Flowing", lambda flow: NounPhrase(determiners.none, attach(_ARROWS, flow) or _ARROWS, "no")
)
grammar.add("Noun", "Noun Flowing", lambda noun, flow: modify(noun, flow) if noun.sort is ARROW else None)


@grammar.rule("Noun", "Noun (with|that has|that have|having) the Most Noun")
def _with_most(nodes: Noun, direction: int, phrase: Noun) -> Noun | None:
    """Interprets "the node with the most incoming arrows"."""

    def number(scope: Scope, node: Var) -> Term:
        some = holding(replace(scope, holder=node, host=node), NounPhrase(determiners.indefinite, phrase, "a"), node)
        if (counted := witness(some)) is None:
            raise MeaningError
        return counted

    def beats(scope: Scope, a: Var, b: Var) -> Formula:
        return compare(">" if direction > 0 else "<", number(scope, a), number(scope, b))

    countable = phrase.plural and (phrase.sort is ARROW or phrase.kin)
    fits = nodes.sort is NODE and not (nodes.open or nodes.beats) and countable
    return replace(nodes, beats=beats, modified=True, open=phrase.open) if fits else None
