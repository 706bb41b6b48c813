"""How any relation takes its object: "touches a red", "point at each other", "in the same stack"."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import any_
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.meaning import describe, different, either, is_in, partner
from companion.rules.english.phrases import Form, Noun, NounPhrase, Pair, Predicate, RelationPhrase, Role, Scope
from companion.rules.english.references import KOAN, Group
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Connective, Formula, Sort, Var, signature
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, disj, exists, join, negate

grammar = Grammar()


def back(holds: Pair) -> Pair:
    """The same relation, the other way round."""
    return lambda scope, a, b: holds(scope, b, a)


def one_of(question: str, *options: Callable[..., Formula]) -> Callable[..., Formula]:
    """A meaning that is whichever of the options answers the question."""
    return lambda scope, *things: scope.choose(question, *options)(scope, *things)


def add_ways(target: Grammar, table: Mapping[str, Pair], kind: Callable[..., RelationPhrase] = RelationPhrase) -> None:
    """Adds a relation of some `kind` for each pattern. Its first Symbol, if it has one, gives the form."""
    for pattern, holds in table.items():
        target.add("Way", pattern, lambda form=None, *_, holds=holds: kind(holds, form or "other"))


def within(scope: Scope, a: Var, b: Var) -> Formula:
    if b.sort is PIECE:
        return scope.language.inside(scope, a, b)
    return is_in(scope, Group.of(b), a)


grammar.verbs("Belong Form")
grammar.words(
    "Way",
    {
        "one and the same as": RelationPhrase(lambda scope, a, b: negate(different(a, b))),
        "distinct from": RelationPhrase(lambda scope, a, b: different(a, b)),
    },
)


def _merged(holds: Pair, ways: Sequence[RelationPhrase]) -> RelationPhrase:
    single = frozenset[Sort]().union(*(way.single for way in ways))
    role: Role = "goal" if any(way.role == "goal" for way in ways) else "object"
    return RelationPhrase(holds, ways[0].form, role, loops=any(way.loops for way in ways), single=single)


def _relation_list(op: Connective, ways: Sequence[RelationPhrase], comma: bool) -> RelationPhrase | None:
    def holds(scope: Scope, a: Var, b: Var) -> Formula:
        # "An arrow to and from it" is two arrows.
        if op == "and" and any(a.sort in way.single for way in ways):
            raise MeaningError
        return join(op, [way.holds(scope, a, b) for way in ways])

    if comma or len({way.form in ("s", "base") for way in ways}) > 1:
        return None
    return _merged(holds, ways)


add_lists(grammar, "Ways", "Way", _relation_list)


@grammar.rule("Ways", "Way [,] ((but|and) [does|do|is|are] not|without) Way [,]")
def _one_way_only(first: RelationPhrase, second: RelationPhrase) -> RelationPhrase:
    return _merged(lambda s, a, b: conj(first.holds(s, a, b), negate(second.holds(s, a, b))), (first, second))


@grammar.rule("Ways", "Way Conjunction (is|are) Way")
def _active_and_passive(first: RelationPhrase, op: Connective, second: RelationPhrase) -> RelationPhrase | None:
    """Interprets "points at or is pointed at by"."""
    fits = first.form in ("s", "base") and second.form not in ("s", "base")
    return _relation_list(op, [first, replace(second, form=first.form)], comma=False) if fits else None


def _apart_from(scope: Scope, way: RelationPhrase, phrase: NounPhrase, var: Var) -> NounPhrase:
    """Whether "points at every red" needs a red to point at itself, or "the same size as a red" counts itself."""
    noun = phrase.noun
    if phrase.parts or noun.other or noun.sort is not var.sort or phrase.kind in ("pronoun", "it", "koan", "other"):
        return phrase
    if phrase.kind == "bare" and (way.loops or way.role == "goal"):
        return phrase
    all_of = phrase.kind == "all" or (phrase.kind in ("the", "bare") and noun.plural)
    all_of |= way.role == "rival" and phrase.determiner is any_
    if (not all_of and not way.compares) or (phrase.kind == "the" and not noun.plural):
        return phrase
    if (noun.tests or noun.beats or way.loops) and scope.either("May that be the same piece?"):
        return phrase
    if noun.beats:
        raise MeaningError
    return replace(phrase, noun=replace(noun, tests=(*noun.tests, lambda _, other: different(var, other))))


def is_single(phrase: NounPhrase, denied: bool = False) -> bool:
    """Whether one piece could be all that a phrase asks for: "a red or a blue", but not "two reds" or "every red"."""
    if phrase.parts:
        return phrase.connective != "and" and all(is_single(part, denied) for part in phrase.parts)
    if phrase.determiner is any_ and not denied:
        return False
    one = phrase.kind in ("a", "bare", "it") or (phrase.kind in ("the", "no") and not phrase.noun.plural)
    return (
        one and not phrase.noun.parts and not (phrase.noun.plural and phrase.noun.mutual)
    ) or phrase.kind == "pronoun"


def with_object(way: RelationPhrase, phrase: NounPhrase) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        if var.sort in way.single and not is_single(phrase, scope.denied or scope.supposing):
            raise MeaningError(f"Each {var.sort} has just one start and one end; say which pieces point at which.")
        related = Predicate(each=lambda inner, other: way.holds(inner, var, other), role=way.role)
        return _apart_from(scope, way, phrase, var).apply(
            replace(scope, host=var, looping=way.loops, mirror=None if way.compares else var), related
        )

    ends_in_noun = phrase.kind not in ("pronoun", "it")
    return Predicate(
        each=each,
        form=way.form,
        open=ends_in_noun,
        generic=way.role == "rival",
        able=way.role == "goal",
        object=phrase,
        limits=phrase.is_limit,
    )


def no_object(holds: Pair, pair: Pair | None = None) -> Predicate:
    """A relation with its object left out, which is "some piece"."""
    return Predicate(each=lambda scope, var: scope.some(lambda other: holds(scope, var, other)), pair=pair, open=True)


def _reciprocal(way: RelationPhrase) -> Predicate:
    def both(scope: Scope, a: Var, b: Var) -> Formula:
        there, back = way.holds(scope, a, b), way.holds(scope, b, a)
        return there if signature(there) == signature(back) else conj(there, back)

    pair = both if way.both_ways else either(way.holds)
    return Predicate(pair=pair, form=way.form, trait=way.trait)


grammar.add("Relating", "Ways Objects", lambda way, phrase: None if phrase.kind == "koan" else with_object(way, phrase))
grammar.add("Relating", "Ways Reciprocal", lambda way, _: None if way.compares else _reciprocal(way))
grammar.add("Verbal", "Relating", lambda predicate: None if predicate.form == "other" else predicate)
grammar.add("Complement", "Relating", lambda predicate: predicate if predicate.form == "other" else None)


@grammar.rule("Relating", "Ways the same Noun")
def same_object(way: RelationPhrase, noun: Noun) -> Predicate | None:
    """Interprets "point at the same piece"."""

    def pair(scope: Scope, *pieces: Var) -> Formula:
        target = scope.fresh(PIECE, noun)
        return exists(target, conj(describe(scope, noun, target), *(way.holds(scope, v, target) for v in pieces)))

    def whole(scope: Scope, group: Group) -> Formula:
        if group.members:
            return pair(scope, *group.members)
        target = scope.fresh(PIECE, noun)
        # In "all the pieces touch the same piece", that one cannot touch itself.
        others = group.has(target) == TRUE and not scope.language.self_relating
        among = (lambda piece: different(piece, target)) if others else group.has
        shared = scope.each(among, lambda piece: way.holds(scope, piece, target))
        found = exists(target, conj(describe(scope, noun, target), shared))
        return disj(negate(scope.some(group.has)), found) if noun.tests else found

    fits = noun.sort is PIECE and not noun.plural and not way.compares
    return Predicate(pair=pair, whole=whole, form=way.form, compares=True, open=True, joint=True) if fits else None


def holder_of(scope: Scope, var: Var) -> Var:
    return scope.holder if scope.holder and scope.holder != var else partner(scope, var)


@grammar.rule("Complement", "in it")
def _in_it() -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        groups = [known for known in scope.known if known.sort.is_structure and known != var]
        owner = scope.holder or (groups[-1] if groups else None)
        return within(scope, var, owner) if owner and owner != var else is_in(scope, KOAN, var)

    return Predicate(each=each)


def in_one(scope: Scope, noun: Noun, body: Callable[[Group], Formula]) -> Formula:
    var = scope.fresh(noun.sort, noun)
    return exists(var, conj(describe(scope, noun, var), body(Group.of(var))))


def sharing(noun: Noun) -> Pair:
    return lambda scope, a, b: in_one(scope, noun, lambda group: conj(group.has(a), group.has(b)))


@grammar.rule("Relating", "(in|part of|Belong to) (one|a single|one single|the same) Noun")
def together(form: Form | None, noun: Noun) -> Predicate | None:
    def whole(scope: Scope, group: Group) -> Formula:
        return in_one(scope, noun, lambda holder: scope.each(group.has, holder.has))

    if not noun.sort.is_structure or noun.plural:
        return None
    said = Predicate(pair=sharing(noun), whole=whole, compares=True, collective=True, open=True, joint=True)
    return replace(said, form=form or "other")


grammar.add(
    "Way",
    "in the same Core as",
    lambda noun: RelationPhrase(sharing(noun), compares=True) if noun.sort.is_structure else None,
)
