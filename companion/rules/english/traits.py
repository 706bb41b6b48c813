"""Words for one piece's properties, and for two pieces being alike: "red", "off the table", "the same size"."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from companion.rules.chart import Grammar
from companion.rules.english.lists import add_lists
from companion.rules.english.meaning import (
    about,
    about_all,
    about_pair,
    describe,
    different,
    has_trait,
    joined,
    opposite,
    partner,
    relate,
)
from companion.rules.english.phrases import Form, Noun, Pair, Predicate, Way
from companion.rules.english.scope import Group, Misfit, Scope
from companion.rules.logic import Connective, Formula, Sort, Var
from companion.rules.normal import compare, conj, negate
from companion.rules.pyramids import ALIKE, ASPECTS, COLOUR, ORIENTATION, PIECE, SIZE, TRAITS

grammar = Grammar()


def trait_named(name: str) -> Predicate:
    trait = TRAITS[name]
    return Predicate(each=lambda scope, var: has_trait(scope, trait, var), trait=trait, generic=True)


def verb(symbol: str, base: str, third: str, ing: str) -> None:
    """A symbol for a verb's three forms, whose value is the form. Each argument is a pattern."""
    grammar.words(symbol, {base: "base", third: "s", ing: "ing"})


UPRIGHT, FLAT, WEIRD, GROUNDED = map(trait_named, ("upright", "flat", "weird", "grounded"))
_OPAQUE = joined("or", [trait_named("black"), trait_named("white")])


def non(predicate: Predicate) -> Predicate:
    """The opposite as a property in its own right: "all are non-red" is not "not all are red"."""

    def each(scope: Scope, var: Var) -> Formula:
        if var.sort is PIECE or (predicate.trait in var.sort.values):
            return negate(about(scope, predicate, var))
        return scope.each(Group.of(var).has, lambda piece: negate(about(scope, predicate, piece)))

    return Predicate(each=each, generic=True)


UNGROUNDED = non(GROUNDED)

#: A Trait can also be a noun.
for _name in TRAITS:
    grammar.words("Trait", {_name: trait_named(_name)})
grammar.words("Trait", {"ungrounded": UNGROUNDED})
grammar.add("Trait", "non Trait", non)

grammar.add("Adjective", "Trait [coloured|sized]")
grammar.words(
    "Adjective",
    {
        "standing|vertical|erect": UPRIGHT,
        "lying|horizontal|prone": FLAT,
        "tilted|slanted|slanting|askew|weirdly (oriented|placed|positioned)": WEIRD,
        "elevated|airborne|raised": UNGROUNDED,
        "opaque": _OPAQUE,
        "translucent": non(_OPAQUE),
        "mid sized|middle sized": trait_named("medium"),
    },
)


@grammar.rule("Adjective", "Number (pip|pips)")
def _pips(number: int) -> Predicate | None:
    return trait_named(SIZE.values[number - 1].name) if 1 <= number <= len(SIZE.values) else None


@grammar.rule("Adjective", "#defined")
def _defined(noun: Noun) -> Predicate | None:
    def each(scope: Scope, var: Var) -> Formula:
        if var.sort is not noun.sort:
            raise Misfit(f"That word was defined for a {noun.sort}, not a {var.sort}.")
        return describe(scope, noun, var)

    return None if noun.plural else Predicate(each=each, generic=True)


grammar.add("Table", "the (table|ground|floor|surface|tabletop|table top|table surface|playing surface)")
verb("Stand", "stand", "stands", "standing")
verb("Lie", "lie|lay", "lies|lays", "lying")
verb("Sit", "sit|rest", "sits|rests", "sitting|resting")
verb("Touch", "touch|contact", "touches|contacts", "touching|contacting")
verb("Point", "(point|aim) [back]", "(points|aims) [back]", "(pointing|aiming) [back]")


def _formed(predicate: Predicate) -> Callable[..., Predicate]:
    return lambda form, *_: replace(predicate, form=form)


grammar.add("Verbal", "Stand ([straight] up|upright|erect|on (its|their) (base|bases))", _formed(UPRIGHT))
grammar.add("Verbal", "Stand", lambda form: None if form == "ing" else replace(UPRIGHT, form=form))
grammar.add("Verbal", "(Sit upright|Point [straight] (up|upwards|upward))", _formed(UPRIGHT))
grammar.add("Verbal", "Lie (flat|down [flat]|[flat|down] on (its|their|a|one) (side|sides|face))", _formed(FLAT))
grammar.add("Verbal", "(Touch|Sit [directly] on) Table", _formed(GROUNDED))
grammar.add("Verbal", "Stand [up|upright] [directly] on Table", _formed(joined("and", [UPRIGHT, GROUNDED])))
grammar.add("Verbal", "Lie [flat|down] [directly] on Table", _formed(joined("and", [FLAT, GROUNDED])))
grammar.words(
    "Complement",
    {
        "([directly] on|in contact with) Table": GROUNDED,
        "[up|lifted|raised] (off [of]|clear of) Table|[up] in the air": UNGROUNDED,
        "[flat] on (its|their) (side|sides)|laid (flat|down)|knocked over": FLAT,
        "stood (up|upright)": UPRIGHT,
        "at (an angle|a slant)|in a weird (orientation|position)": WEIRD,
    },
)
grammar.add("Complement", "Adjective [in (colour|size|orientation)]")
grammar.add("Complement", "Adjective on Table", lambda adjective, _: joined("and", [adjective, GROUNDED]))
grammar.add("Complement", "(coloured|sized|of (colour|size)) Trait")


def alike(aspect: Sort, same: bool = True) -> Predicate:
    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        agree = relate(scope, ALIKE[aspect], a, b)
        return agree if same else negate(agree)

    return Predicate(pair=pair, likeness=(aspect, same), compares=True, generic=True)


def _aspect_list(op: Connective, parts: Sequence[Predicate], comma: bool) -> Predicate | None:
    return None if comma else joined(op, parts)


for _aspect in ASPECTS:
    grammar.words("Aspect", {f"{_aspect}|{_aspect}s": _aspect})
grammar.add("SameAspect", "[in] Aspect", alike)
grammar.add("OtherAspect", "[in] Aspect", lambda aspect: alike(aspect, same=False))
add_lists(grammar, "SameAspects", "SameAspect", _aspect_list, opposite)
add_lists(grammar, "OtherAspects", "OtherAspect", _aspect_list, opposite)

grammar.add("SameAspects", "in both SameAspect and SameAspect", lambda *parts: joined("and", parts))
grammar.add("OtherAspects", "in both OtherAspect and OtherAspect", lambda *parts: joined("and", parts))

grammar.add("Likeness", "([exactly] the same|same|[a|an] (equal|matching|identical)|a common) SameAspects")
grammar.add("Likeness", "[a] (different|distinct|differing|unequal) OtherAspects")
add_lists(grammar, "Likenesses", "Likeness", _aspect_list)

verb("Share", "share", "shares", "sharing")
verb("Match", "match|agree", "matches|agrees", "matching|agreeing")
verb("Differ", "differ", "differs", "differing")
verb("Have", "have [got]|got", "has [got]|'s got", "having")


def _as(form: Form, predicate: Predicate) -> Predicate:
    return replace(predicate, form=form)


#: Comparing can stand alone or take an object: "the same size", "the same size as a red".
grammar.add("Comparing", "Likeness|(of|with) Likenesses")
grammar.add("Comparing", "(alike|identical|equal|[exactly] the same|matched) (SameAspects|{ [same] SameAspects })")
grammar.add("Comparing", "(different|distinct|unequal) in OtherAspects")
grammar.add("Comparing", "Have Likenesses", _as)
grammar.add("Comparing", "Share [a|an|the same|both|its|their] SameAspects", _as)
grammar.add("Comparing", "Have [a|an|their] SameAspects in common", _as)
grammar.add("Comparing", "Match SameAspects", _as)
grammar.add("Comparing", "Differ [by] OtherAspects", _as)
grammar.words("Comparing", {"oriented (alike|the same [way])": alike(ORIENTATION)})


def _unsaid(same: bool) -> Predicate:
    """ "Alike" or "different", with no word for how."""

    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        aspects: Sequence[Sort] = [scope.aspect] if scope.aspect else []
        aspects = aspects or scope.choose("In colour and size, or orientation too?", (COLOUR, SIZE), ASPECTS)
        agree = conj(*(relate(scope, ALIKE[aspect], a, b) for aspect in aspects))
        return agree if same else negate(agree)

    return Predicate(pair=pair, compares=True, generic=True)


grammar.words("Comparing", {"alike|identical|[exactly] the same": _unsaid(True), "different": _unsaid(False)})
grammar.add("Comparing", "Match", lambda form: _as(form, _unsaid(True)))
grammar.add("Compared", "Comparing")
grammar.add("Compared", "Comparing (as|to|from|with) Reciprocal", lambda said, _: replace(said, collective=True))
grammar.add("Complement", "Compared", lambda said: said if said.form == "other" else None)
grammar.add("Verbal", "Compared", lambda said: None if said.form == "other" else said)
grammar.add("Reciprocal", "each other|one another")
grammar.words(
    "Attributive",
    {
        "identical": _unsaid(True),
        "(same|like) (coloured|colour)": alike(COLOUR),
        "(same|equal|equally) (sized|size)": alike(SIZE),
        "(different|differently) coloured": alike(COLOUR, same=False),
        "(different|differently) sized": alike(SIZE, same=False),
        "(different|differently) oriented": alike(ORIENTATION, same=False),
    },
)
grammar.add("Complement", "Attributive", lambda predicate: predicate if predicate.likeness else None)


@grammar.rule("Way", "Comparing (as|from|than|to|with)")
def _compared_to(predicate: Predicate) -> Way:
    assert predicate.pair is not None
    return Way(predicate.pair, predicate.form, compares=True)


@grammar.rule("Complement", "[of] its [own] SameAspects")
def _its_own(predicate: Predicate) -> Predicate:
    return Predicate(each=lambda scope, var: about_pair(scope, predicate, var, partner(scope, var)))


def uniform(aspect: Sort) -> Predicate:
    """ "All one colour"."""
    return replace(alike(aspect), whole=lambda scope, group: about_all(scope, alike(aspect), group))


grammar.add("OneValue", "(one|a single|one single|a uniform|uniform in|uniformly one) Aspect", uniform)
grammar.add("Complement", "[of] OneValue")
grammar.words("Adjective", {"monochrome|monochromatic|(single|one|solid) (colour|coloured)": uniform(COLOUR)})
grammar.words(
    "Adjective",
    {"multicoloured|multi coloured": Predicate(whole=lambda scope, group: compare(">=", scope.size(group, COLOUR), 2))},
)


def _unique(likeness: Predicate) -> Predicate:
    pair: Pair | None = likeness.pair
    assert pair is not None
    return Predicate(each=lambda scope, var: negate(scope.some(lambda p: conj(different(var, p), pair(scope, var, p)))))


grammar.add("Unique", "(a unique|unique|the only [one|piece] of its) SameAspects", _unique)
grammar.add("Complement", "[of|with] Unique")
grammar.add("Verbal", "Have Unique", _as)
