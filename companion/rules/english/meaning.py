"""How predicates apply to things and groups, and what a noun says of a variable."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from companion.rules.english.phrases import Form, Noun, Pair, Predicate, Scope
from companion.rules.english.references import KOAN, Group, Topic, follow
from companion.rules.errors import MeaningError
from companion.rules.logic import SAME, TRUE, Connective, Formula, Is, Rel, Sort, Trait, Var, free_vars, walk
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import compare, conj, disj, exists, join, negate, rebuild, rel

WHICH = "Which piece does that word refer to?"
EACH_OR_TOGETHER = "Each of them, or all together?"
ONLY_PIECES = "Only pieces can be compared in that way; compare the numbers of pieces or pips instead."


def different(a: Var, b: Var) -> Formula:
    return rel(SAME, a, b, positive=False) if a.sort is b.sort else TRUE


def agree_in(scope: Scope, aspect: Sort, a: Var, b: Var) -> Formula:
    """That two pieces are the same colour, say."""
    if a.sort is not PIECE or b.sort is not PIECE or aspect.alike is None:
        raise MeaningError(ONLY_PIECES)
    return rel(aspect.alike, a, b)


def is_in(scope: Scope, group: Group, var: Var) -> Formula:
    """That a group has a piece, a colour or a stack."""
    if var.sort is PIECE:
        return group.has(var)
    if var.sort.values:
        return scope.some(lambda piece: conj(Group.of(var).has(piece), group.has(piece)))
    closed = scope.language.closed
    if closed is not None and group is not KOAN and not (group.var and group.var.sort in closed):
        raise MeaningError
    return scope.each(Group.of(var).has, group.has)


IN_KOAN = Predicate(each=lambda scope, var: is_in(scope, KOAN, var), role="presence")


def presence(group: Group = KOAN) -> Predicate:
    if group is KOAN:
        return IN_KOAN
    return Predicate(each=lambda scope, var: is_in(scope, group, var), role="presence")


def partner(scope: Scope, var: Var) -> Var:
    """The piece that "it", "the same size" or "larger" relates `var` to."""
    known = [each for each in scope.known if each != var]
    candidates = [each for each in known if each.sort is PIECE] or known
    if not candidates:
        raise MeaningError("Say which other piece is meant.")
    return scope.choose(WHICH, *candidates)


def about(scope: Scope, predicate: Predicate, var: Var) -> Formula:
    """A predicate said of one piece, stack or value."""
    if predicate.floating and var.sort in scope.language.indivisible:
        raise MeaningError
    if var.sort is not PIECE and var.sort.gathers and predicate.whole:
        return predicate.whole(scope, Group.of(var))
    if predicate.each:
        return predicate.each(scope, var)
    if predicate.pair:
        other = partner(scope, var)
        return conj(different(var, other), predicate.pair(scope, var, other))
    raise MeaningError


def about_pair(scope: Scope, predicate: Predicate, a: Var, b: Var) -> Formula:
    if predicate.pair:
        return predicate.pair(scope, a, b)
    if predicate.whole and not predicate.each and a.sort is PIECE:
        return predicate.whole(scope, Group.of(a, b))
    return conj(about(scope, predicate, a), about(scope, predicate, b))


def about_several(scope: Scope, predicate: Predicate, variables: Sequence[Var]) -> Formula:
    """A predicate said of some pieces two by two, or of all at once if that says more."""
    if predicate.joint and predicate.pair and predicate.whole and len(variables) > 2:
        return predicate.whole(scope, Group.of(*variables))
    return conj(*(about_pair(scope, predicate, a, b) for a, b in combinations(variables, 2)))


def about_all(scope: Scope, predicate: Predicate, group: Group) -> Formula:
    """A predicate said of a group: of it as a whole if it can be, else of its pairs, else of each piece."""
    loose = group is not KOAN and group.var is None and predicate.each and predicate.collective is None
    spreads = predicate.spreads if loose else None
    if spreads and (spreads == "always" or predicate.law or not scope.either(EACH_OR_TOGETHER)):
        with suppress(MeaningError):
            return _about_each(scope, predicate, group)
    if predicate.whole and (predicate.role == "presence" or not (predicate.each and predicate.collective is False)):
        return predicate.whole(scope, group)
    if group.var and predicate.each:
        return predicate.each(scope, group.var)
    if predicate.pair and len(group.members) > 1:
        return conj(*(predicate.pair(scope, a, b) for a, b in combinations(group.members, 2)))
    if predicate.pair:
        return _about_pairs(scope, predicate, predicate.pair, group)
    if group.members:
        return conj(*(about(scope, predicate, member) for member in group.members))
    return _about_each(scope, predicate, group)


def _about_each(scope: Scope, predicate: Predicate, group: Group) -> Formula:
    piece = scope.fresh(PIECE, Noun())
    body = about(scope.inside(piece), predicate, piece)
    return scope.each(group.has, lambda var: rebuild(body, {piece: var}))


def _about_pairs(scope: Scope, predicate: Predicate, pair: Pair, group: Group) -> Formula:
    def each_with_one() -> Formula:
        return scope.each(
            group.has, lambda a: scope.some(lambda b: conj(group.has(b), different(a, b), pair(scope, a, b)))
        )

    def not_all() -> Formula:
        return negate(every_two(scope, group, lambda scope, a, b: negate(pair(scope, a, b))))

    aspect, alike = predicate.likeness or (scope.aspect, predicate.alike)
    if aspect and alike and not predicate.negated:
        return compare("<=", scope.size(group, aspect), 1)
    readings: list[Callable[[], Formula]] = [lambda: every_two(scope, group, pair)]
    everything = group.has(scope.fresh()) == TRUE
    if predicate.compares:
        readings += [not_all] if predicate.negated else []
    elif not predicate.negated:
        readings.insert(0, each_with_one)
        if everything and predicate.trait is TOUCHING:
            readings.insert(1, lambda: every_two(scope, group, lambda scope, a, b: rel(scope.language.connected, a, b)))
    if predicate.each and not everything:
        readings.append(lambda: _about_each(scope, predicate, group))
    return scope.choose("Which of them must that hold between?", *readings)()


#: Marks the predicate "touching", which said of a whole koan can mean that it is connected.
TOUCHING = Trait("touching")


def in_form(form: Form, predicate: Predicate) -> Predicate:
    return replace(predicate, form=form)


def every_two(scope: Scope, group: Group, holds: Pair) -> Formula:
    """That a relation holds from each piece of a group to each other one."""
    return scope.each(
        group.has, lambda a: scope.each(lambda b: conj(group.has(b), different(a, b)), lambda b: holds(scope, a, b))
    )


def opposite(predicate: Predicate) -> Predicate:
    def flipped(meaning: Callable[..., Formula] | None) -> Callable[..., Formula] | None:
        if meaning is None:
            return None
        return lambda scope, *args: negate(meaning(replace(scope, negative=True, denied=True), *args))

    # "Not all alike" is about the group, though "all alike" can be read of its pairs.
    pair = None if predicate.whole and (predicate.floating or predicate.likeness) else flipped(predicate.pair)
    return replace(
        predicate,
        each=flipped(predicate.each),
        pair=pair,
        # "Reds never point at the same piece" is about any two.
        whole=None if predicate.joint and predicate.pair and not predicate.floating else flipped(predicate.whole),
        versus=flipped(predicate.versus),
        negated=not predicate.negated,
        generic=True,
        likeness=None,
        trait=None,
        role="subject",
        joint=False,
        limits=True,
    )


def combine(op: Connective, scope: Scope, steps: Sequence[Callable[[Scope], Formula]]) -> Formula:
    if op == "xor" and len(steps) > 2:
        raise MeaningError("“But not both” needs exactly two alternatives.")
    return in_turn(scope, steps) if op == "and" else join(op, [step(scope) for step in steps])


def joined(op: Connective, parts: Sequence[Predicate], *, in_own_ways: bool = False) -> Predicate:
    """Several predicates of one subject.

    With `in_own_ways`, each is said of a group separately: "they are the same colour but not the same size".
    """

    def lifted(apply: Callable[..., Formula]) -> Callable[..., Formula]:
        def step(part: Predicate, args: tuple[object, ...]) -> Callable[[Scope], Formula]:
            return lambda scope: apply(scope, part, *args)

        return lambda scope, *args: combine(op, scope, [step(part, args) for part in parts])

    pairs = [part for part in parts if part.pair]
    compares = any(part.compares for part in pairs)
    return Predicate(
        each=lifted(about) if all(part.each for part in parts) else None,
        pair=lifted(about_pair) if pairs else None,
        whole=lifted(about_all) if any(part.whole for part in parts) or (in_own_ways and compares) else None,
        form=parts[0].form,
        compares=compares,
        generic=all(part.generic for part in parts),
        spreads=next((part.spreads for part in parts if part.spreads), None),
        able=all(part.able for part in parts),
        law=any(part.law for part in parts),
        open=parts[-1].open,
        joint=any(part.joint for part in pairs),
        permits=any(part.permits for part in parts),
        limits=op != "and" or all(part.limits for part in parts),
    )


def mixture(parts: Sequence[Predicate]) -> Predicate:
    """Interprets "are red and blue", of pieces that are each one or the other."""

    def whole(scope: Scope, group: Group) -> Formula:
        def found(part: Predicate) -> Formula:
            return scope.some(lambda piece: conj(group.has(piece), about(scope, part, piece)))

        mixed = scope.each(group.has, lambda piece: about(scope, joined("or", parts), piece))
        return conj(mixed, *map(found, parts)) if scope.either("Must there be some of each?") else mixed

    return replace(joined("and", parts), whole=whole, joint=True)


def attach(noun: Noun, modifier: Predicate) -> Noun | None:
    """A noun with one more modifier, or None if it cannot take that one."""
    single = noun.sort is PIECE or not noun.sort.gathers
    if not single and modifier.compares and not modifier.versus and not modifier.whole:
        if noun.plural or noun.sort.values:
            return None
        inner = modifier
        modifier = Predicate(whole=lambda scope, group: about_all(scope, inner, group))
    parts = tuple(attach(part, modifier) or part for part in noun.parts)
    if modifier.pair and (single or modifier.versus) and (noun.plural or not modifier.each):
        return replace(noun, mutual=joined("and", [noun.mutual, modifier]) if noun.mutual else modifier, parts=parts)
    if single and not modifier.each:
        return None
    final = modifier
    return replace(
        noun,
        tests=(*noun.tests, lambda scope, var: about(scope, final, var)),
        traits=(*noun.traits, modifier.trait) if modifier.trait else noun.traits,
        parts=parts,
        options=tuple(attach(option, modifier) or option for option in noun.options),
    )


def describe(scope: Scope, noun: Noun, var: Var, *, indefinite: bool = False) -> Formula:
    """What a noun says of a variable. `scope` is the one outside the variable's quantifier."""
    if noun.sort is not PIECE and not noun.sort.values and scope.within(scope.fresh()) != TRUE:
        raise MeaningError(
            f"It is unclear what becomes of {noun.sort}s when some pieces are ignored; say it another way."
        )
    inner = scope.inside(var)
    parts = [scope.within(var) if noun.sort is PIECE else TRUE, *(test(inner, var) for test in noun.tests)]
    if noun.kin:
        parts.append(noun.kin(inner, var))
    if noun.proform:
        parts.append(_inherited(scope, noun, var))
    if noun.mutual:
        parts.append(_related(scope, noun, noun.mutual, var))
    if noun.beats:
        rival = scope.fresh(noun.sort, Noun(noun.sort))
        rivals = describe(scope, replace(noun, beats=None, other=False), rival)
        present = [is_in(scope, KOAN, each) if noun.sort.values else TRUE for each in (var, rival)]
        parts += [present[0], negate(exists(rival, conj(rivals, present[1], noun.beats(inner, rival, var))))]
    if noun.other:
        scope.run.anothers += indefinite and not scope.denied
        parts.append(_otherness(scope, var, indefinite))
    return conj(*parts)


def belongs(scope: Scope, noun: Noun, piece: Var) -> Formula:
    """That a piece has a value, or is in a group, that fits a noun."""
    if noun.sort.values and not noun.tests:
        return TRUE
    holder = scope.fresh(noun.sort, noun)
    return exists(holder, conj(Group.of(holder).has(piece), describe(scope, noun, holder)))


def group_named(scope: Scope, noun: Noun) -> Group:
    """All the pieces that fit a noun."""
    if noun.sort is not PIECE:
        raise MeaningError
    piece = scope.fresh(PIECE, noun)
    description = describe(scope, noun, piece)
    return Group(lambda var: rebuild(description, {piece: var}))


def _related(scope: Scope, noun: Noun, mutual: Predicate, var: Var) -> Formula:
    """A piece "of the same size" matches one already mentioned; "touching pieces" touch one another."""
    inner = scope.inside(var)
    if noun.measure != "count":
        raise MeaningError("Say whose pips are counted, as in “some stack has at least 5 pips”.")
    if scope.looping and mutual.pair and mutual.compares:
        return mutual.pair(inner, var, partner(inner, var))
    if mutual.pair is None or not noun.plural or (mutual.compares and scope.host):
        return about(inner, replace(mutual, each=None), var)
    if mutual.each and (not noun.tests or scope.either("Each other, or any piece?")):
        return mutual.each(inner, var)
    if mutual.compares and not (mutual.likeness and mutual.likeness[1]):
        raise MeaningError("Say which pieces must differ from which.")
    other = scope.fresh(noun.sort)
    fits = describe(scope, replace(noun, mutual=None), other)
    return exists(other, conj(fits, different(var, other), mutual.pair(inner, var, other)))


def _inherited(scope: Scope, noun: Noun, var: Var) -> Formula:
    """What "another" keeps of an earlier noun: in "a red touches another", the other may have to be red."""
    kinds = [topic.kind for topic in scope.topics if topic.kind and topic.depth == len(scope.bound)]
    if kinds and noun.other and not noun.traits and not scope.host:
        return scope.choose("Any other piece, or one of the same kind?", TRUE, kinds[-1].has(var))
    before = [each for each in ([scope.host] if scope.host else scope.earlier[-1:]) if each in scope.run.nouns]
    source = scope.run.nouns[before[0]] if before else None
    if source is None or (noun.traits and not source.headless):
        return TRUE
    own = {trait.family for trait in noun.traits}
    traits = [Is(trait, var) for trait in source.traits if trait.family not in own and trait is not TOUCHING]
    return scope.choose("Any other piece, or one of the same kind?", TRUE, conj(*traits)) if traits else TRUE


def _otherness(scope: Scope, var: Var, indefinite: bool) -> Formula:
    def apart(other: Var) -> Formula:
        if var.sort is other.sort:
            return different(var, other)
        piece, group = (var, other) if var.sort is PIECE else (other, var)
        if not group.sort.gathers:
            raise MeaningError("Say which piece the other is other than.")
        return negate(Group.of(group).has(piece)) if piece.sort is PIECE else TRUE

    if topics := [topic for topic in scope.topics if topic.depth == len(scope.bound) and topic.of_pieces]:
        by_kind = conj(*(negate(overlaps(scope, topic.group, var)) for topic in topics))
        # "A red touching a green, and nothing else" has room for the green.
        named = [each for each in scope.earlier if each.sort is var.sort is PIECE and (scope.denied or not indefinite)]
        objects = [each for each in named if all(topic.var != each for topic in topics)]
        host = apart(scope.host) if scope.host else conj(*map(apart, objects))
        singles = [topic.var for topic in topics if topic.var]
        if len(singles) < len(topics):
            return conj(host, by_kind)
        by_piece = conj(host, *map(apart, singles))
        if indefinite:
            return by_piece
        return scope.choose("Other than that one piece, or than all like it?", by_piece, conj(host, by_kind))
    alike = [each for each in scope.known if each.sort is var.sort and each != var]
    nearest = scope.host if scope.host and (scope.host.sort is var.sort or not alike) else None
    if nearest is None and not alike:
        if scope.within(scope.fresh()) != TRUE:
            return TRUE
        raise MeaningError("Say what the other pieces are other than.")
    nearest = nearest or alike[-1]
    outer = [each for each in alike if each != nearest and each in scope.bound]
    if outer and scope.either("Other than which piece?"):
        return conj(*map(apart, [nearest, *outer]))
    return apart(nearest)


def overlaps(scope: Scope, group: Group, var: Var) -> Formula:
    """That a piece is in a group, or that a value is one that the group is named for or has."""
    if var.sort is PIECE:
        return group.has(var)
    piece = scope.fresh()
    description = group.has(piece)
    atoms = [node for node in walk(description) if isinstance(node, Is | Rel)]
    if free_vars(description) == {piece} and all(isinstance(a, Is) and a.trait in var.sort.values for a in atoms):
        return group.has(var)
    return scope.some(lambda each: conj(Group.of(var).has(each), group.has(each)))


def either(first: Pair) -> Pair:
    """A relation in one direction or the other."""
    return lambda scope, a, b: disj(first(scope, a, b), first(scope, b, a))


def in_turn(scope: Scope, steps: Sequence[Callable[[Scope], Formula]], *, supposing: bool = False) -> Formula:
    """The conjunction of steps, each of which may refer to those before it. With `supposing`, the last is a result."""
    formula: Formula = TRUE
    for index, step in enumerate(steps):
        last = index == len(steps) - 1
        seen = len(scope.run.topics)
        told = step(replace(scope, supposing=True) if supposing and not last else scope)
        formula = follow(formula, told, supposing=supposing and last)
        topics = tuple(topic for topic in scope.run.topics[seen:] if topic.depth == len(scope.bound))
        scope = replace(scope, topics=_carried(scope.topics, topics, index)).after(formula)
    return formula


def _carried(old: tuple[Topic, ...], new: tuple[Topic, ...], step: int) -> tuple[Topic, ...]:
    """A list's topics add up ("a red, a blue and nothing else"), and hide any from before the list."""
    return (*old, *new) if step or not new else new
