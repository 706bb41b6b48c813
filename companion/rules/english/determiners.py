"""What "a", "every", "no", "the", "only" and numbers mean, given a noun and a predicate."""

from collections.abc import Callable
from dataclasses import replace

from companion.rules.english.meaning import (
    EACH_OR_TOGETHER,
    IN_KOAN,
    WHICH,
    about,
    about_all,
    about_pair,
    about_several,
    agree_in,
    belongs,
    describe,
    different,
    group_named,
    is_in,
    joined,
    opposite,
)
from companion.rules.english.number_tests import bounded, resolved
from companion.rules.english.phrases import Determiner, Noun, Predicate, Ratio, Scope, Test
from companion.rules.english.references import KOAN, Group, follow
from companion.rules.errors import MeaningError
from companion.rules.logic import FALSE, TRUE, Formula, Sort, Tally, Term, Var, conjuncts, signature
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import compare, conj, every, exists, negate, rebuild, rel, tally, when_empty

#: The most pieces that "three pieces that touch each other" and its like may name.
_LARGEST_CLIQUE = 4
_ALL_OR_SOME = "All of them, or at least one?"


def _settles_presence(scope: Scope, noun: Noun, var: Var, described: Formula) -> bool:
    """Whether a description of colours settles whether the koan must have them."""
    absent = signature(negate(is_in(scope, KOAN, var)))
    return noun.in_play or when_empty(described, var) == FALSE or absent in map(signature, conjuncts(described))


def _presence_needed(scope: Scope, noun: Noun, var: Var, counted: Formula) -> Formula:
    """Whether "colours" means only those that the koan has matters when an absent one would be counted."""
    if not noun.sort.values or _settles_presence(scope, noun, var, counted):
        return TRUE
    present = is_in(scope, KOAN, var)
    if counted == TRUE:
        return present
    return scope.choose(f"Only a {noun.sort} that the koan has, or any in play?", present, TRUE)


def _within_holder(scope: Scope, noun: Noun, predicate: Predicate) -> Scope:
    """Where a stack's "repeated colour" is repeated: in the stack, or in the koan."""
    held = predicate.each if predicate.role == "presence" and predicate is not IN_KOAN else None
    if not held or not noun.sort.values or not noun.tests or scope.either("Within it, or in the whole koan?"):
        return scope
    return replace(scope, within=lambda piece: conj(scope.within(piece), held(scope, piece)))


def matching(scope: Scope, noun: Noun, predicate: Predicate, *, single: bool = False) -> tuple[Var, Formula]:
    """A new variable, and the formula that says that it fits both noun and predicate."""
    if noun.vague and predicate is IN_KOAN and not (noun.tests or noun.other or noun.mutual):
        raise MeaningError
    var = scope.fresh(noun.sort, noun)
    among = describe(_within_holder(scope, noun, predicate), noun, var, indefinite=single)
    body = among
    if not (noun.sort.values and noun.tests and predicate is IN_KOAN and _settles_presence(scope, noun, var, among)):
        body = follow(among, about(scope.inside(var).after(among), predicate, var))
    body = conj(_presence_needed(scope, noun, var, body), body)
    if noun.sort is PIECE:
        kind = Group(lambda piece: rebuild(among, {var: piece})) if predicate.role == "subject" else None
        scope.mention(Group(lambda piece: rebuild(body, {var: piece})), var if single else None, kind)
    elif not noun.sort.values:
        scope.mention_non_pieces()
    return var, body


def how_many(scope: Scope, noun: Noun, predicate: Predicate) -> Term:
    if noun.plural and predicate.pair and not (predicate.each and not noun.tests):
        noun = _with_mutual(noun, predicate)
        predicate = replace(ANYTHING, role=predicate.role)
    return scope.total(noun.measure, *matching(scope, noun, predicate))


ANYTHING = Predicate(each=lambda scope, var: TRUE)


def _with_mutual(noun: Noun, predicate: Predicate) -> Noun:
    return replace(noun, mutual=joined("and", [noun.mutual, predicate]) if noun.mutual else predicate)


def _is_mutual(noun: Noun, predicate: Predicate) -> bool:
    if noun.sort is not PIECE and noun.sort.gathers and predicate.whole and not predicate.versus:
        return noun.mutual is not None
    return noun.plural and (noun.mutual is not None or predicate.pair is not None)


def _against_host(scope: Scope, noun: Noun) -> bool:
    """In "points at two pieces of the same size", whether they are the size of the piece that points."""
    mutual = noun.mutual
    ambiguous = scope.host is not None and mutual is not None and mutual.compares and not mutual.collective
    return ambiguous and scope.either("Compared with each other, or with the first piece?")


def several(scope: Scope, noun: Noun, predicate: Predicate, count: int = 2, *, universal: bool = False) -> Formula:
    """That some (or any) `count` different things fit the noun and, two by two, the predicate."""
    if noun.sort.values and not predicate.versus and not noun.mutual:
        # "Two colours touch" is about two pieces.
        aspect = noun.sort
        value = replace(noun, plural=False)
        unlike = Predicate(pair=lambda scope, a, b: negate(agree_in(scope, aspect, a, b)))
        noun = Noun(tests=(lambda scope, piece: belongs(scope, value, piece),), plural=True, mutual=unlike)
    single = replace(noun, mutual=None, plural=False)
    variables = [scope.fresh(noun.sort, single) for _ in range(count)]
    inner = replace(scope, bound=(*scope.bound, *variables), host=None)
    for var in variables if noun.sort is PIECE else ():
        scope.mention(Group.of(var), var, group_named(scope, single) if predicate.role == "subject" else None)
    if noun.sort is not PIECE and not noun.sort.values:
        scope.mention_non_pieces()
    result = about_several(inner, predicate, variables)
    if noun.mutual and noun.mutual.joint and count > 2:
        result = conj(result, about_several(inner, noun.mutual, variables))
        noun = replace(noun, mutual=None)
    for index, var in reversed(list(enumerate(variables))):
        parts = [describe(scope, single, var), *(different(before, var) for before in variables[:index])]
        parts += [about_pair(inner, noun.mutual, before, var) for before in variables[:index] if noun.mutual]
        parts.append(_presence_needed(scope, noun, var, conj(*parts, negate(result) if universal else result)))
        result = every(var, conj(*parts), result) if universal else exists(var, conj(*parts, result))
    return result


def indefinite(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if noun.measure != "count":
        raise MeaningError("Say how many pips.")
    if noun.parts:
        if predicate.pair:
            raise MeaningError
        return conj(*(indefinite(scope, part, predicate) for part in noun.parts))
    if _is_mutual(noun, predicate) and not _against_host(scope, noun):
        return several(scope, noun, predicate)
    var, body = matching(replace(scope, sole=False), noun, predicate, single=not noun.plural)
    return compare("=" if scope.sole and not noun.plural else ">=", tally("count", var, body), 1)


def a(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Means some, but asks of "a red must be flat" or "a red doesn't touch a blue", which may be about them all."""
    phrase = predicate.object
    ban = predicate.negated and phrase and phrase.determiner in (a, bare, mass) and phrase.noun.tests
    described = noun.modified and predicate.trait and predicate.generic
    if predicate.role == "subject" and predicate.bans and noun.sort.is_structure:
        return _each(scope, noun, predicate)
    if predicate.role == "subject" and (predicate.law or described or (ban and not scope.supposing)):
        return scope.choose(_ALL_OR_SOME, _each, indefinite)(scope, noun, predicate)
    return indefinite(scope, noun, predicate)


def some(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if scope.negative and predicate.role == "object":
        raise MeaningError("“Not … some” can mean none or not all; write “any” or “every” instead.")
    return indefinite(scope, noun, predicate)


def any_(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if predicate.role == "rival" and not scope.supposing and not scope.denied:
        return universal(scope, noun, predicate)
    if predicate.role in ("object", "presence") or scope.denied or (predicate.role == "subject" and scope.supposing):
        return indefinite(scope, noun, predicate)
    if predicate.role == "subject" and (predicate.law or noun.modified):
        return generic(scope, noun, predicate)
    return scope.choose("Does “any” mean some, or every?", indefinite, universal)(scope, noun, predicate)


def none(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    noun = replace(noun, parts=(), measure="count")
    seen = len(scope.run.topics)
    if noun.plural and noun.tests and predicate.pair and predicate.each and not noun.mutual:
        predicate = scope.choose("Each other, or any piece?", predicate, replace(predicate, pair=None))
    elif noun.tests and noun.mutual and noun.mutual.each and not scope.either("Any piece, or each other?"):
        noun = replace(noun, mutual=None, tests=(*noun.tests, noun.mutual.each))
    formula = negate(indefinite(replace(scope, sole=False, denied=True), noun, predicate))
    # What follows can speak of the reds in "no reds are flat", but not of the flat reds.
    del scope.run.topics[seen:]
    if noun.sort is PIECE and predicate.role == "subject" and not noun.mutual:
        scope.mention(group_named(scope, noun))
    return formula


def _each(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    var = scope.fresh(noun.sort, noun)
    among = describe(scope, noun, var)
    body = about(scope.inside(var).after(among), predicate, var)
    if noun.sort is PIECE:
        scope.mention(Group(lambda piece: rebuild(among, {var: piece})))
    elif not noun.sort.values:
        scope.mention_non_pieces()
    present = _presence_needed(scope, noun, var, conj(among, negate(body)))
    return follow(conj(present, among), body, supposing=True, lead=var)


def universal(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Gives "every" and "all" their meaning."""
    if predicate.role == "presence" and noun.sort is PIECE:
        if (not noun.plural and not noun.headless) or noun.modified or not noun.tests:
            raise MeaningError
        return only(scope, noun, predicate)
    if predicate.object and predicate.object.noun.various and predicate.object.kind == "a":
        raise MeaningError("The language cannot give each its own piece; if any other will do, write “another”.")
    if predicate.negated and not predicate.compares and scope.either("None of them, or not all?"):
        return negate(generic(scope, noun, opposite(predicate)))
    if predicate.spreads and predicate.collective is None and noun.plural:
        predicate = replace(predicate, spreads="always")
    elif predicate.each and predicate.whole and predicate.collective is None:
        apart = not noun.plural or not scope.either(EACH_OR_TOGETHER)
        predicate = replace(predicate, collective=not apart)
    return generic(scope, noun, predicate)


def each_and_every(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Gives "every" and "all the" their meaning. A stack that has all the reds leaves none out, and may have more."""
    if predicate.role == "presence" and noun.sort is PIECE and not noun.mutual:
        if predicate is IN_KOAN:
            raise MeaningError
        return _each(scope, noun, predicate)
    return universal(scope, noun, predicate)


def generic(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Gives their meaning to "the reds", and to a bare plural that speaks of them all."""
    if noun.measure != "count":
        raise MeaningError("Say what the pips must add up to.")
    if noun.sort.values and noun.plural and predicate.alike is not None and not (noun.tests or noun.other):
        # "The colours are all the same" compares the pieces by colour, and not the pieces of each colour.
        return generic(replace(scope, aspect=noun.sort), Noun(plural=True), predicate)
    if noun.mutual and noun.plural and predicate.pair:
        return several(scope, noun, predicate, universal=True)
    if noun.sort is not PIECE:
        mutual = predicate.versus or (predicate.pair and noun.plural and not (predicate.whole and noun.sort.gathers))
        return several(scope, noun, predicate, universal=True) if mutual else _each(scope, noun, predicate)
    collective = predicate.whole and not (predicate.each and predicate.collective is False)
    if collective or (predicate.pair and (noun.plural or not predicate.each)):
        if noun.mutual:
            raise MeaningError
        group = group_named(scope, noun)
        formula = about_all(scope, predicate, group)
        scope.mention(group)
        return formula
    return _each(scope, noun, predicate)


def bare(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Gives its meaning to a noun with no determiner: "reds", "blue"."""
    if noun.sort.values and not predicate.pair:
        raise MeaningError(f"Say how many {noun.sort}s, or which.")
    if noun.various and predicate.role in ("object", "goal"):
        raise MeaningError("Say how many different ones, or which must differ from which.")
    # In "neither reds nor blues have a small on top", it is about any one of them.
    one_by_one = predicate.role == "object" and predicate.each and (predicate.spreads or predicate.collective is False)
    if predicate.whole and predicate.role != "presence" and not one_by_one:
        return generic(scope, noun, predicate)
    # "Red must touch blue" may ask for one such red, or of them all.
    demands = predicate.law and not predicate.limits and not noun.plural
    noun = replace(noun, plural=True)
    if predicate.role == "subject" and (demands or not predicate.generic):
        return scope.choose(_ALL_OR_SOME, generic, indefinite)(scope, noun, predicate)
    all_of = predicate.role == "subject" or (predicate.role == "rival" and not scope.denied)
    return (generic if all_of else indefinite)(scope, noun, predicate)


def mass(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Interprets a lone colour or size: "red touches blue" is about some red, "red is never flat" about all."""
    if predicate.role == "subject" and not (predicate.generic or predicate.whole):
        return indefinite(scope, noun, predicate)
    if predicate.role == "subject" and predicate.trait:
        return scope.choose(_ALL_OR_SOME, generic, indefinite)(scope, noun, predicate)
    return bare(scope, noun, predicate)


def antecedent(scope: Scope, noun: Noun) -> Var | None:
    """The thing already mentioned that "that large" or "the stack" refers to."""
    if noun.beats or noun.other or noun.kin or noun.modified or len(noun.tests) > len(noun.traits):
        return None
    known = [var for var in scope.known if var.sort is noun.sort and var != scope.host]
    found = [var for var in known if {*noun.traits} <= {*scope.run.nouns[var].traits}]
    return scope.choose(WHICH, *found) if found else None


def the(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if predicate.role == "presence" and not noun.beats:
        raise MeaningError
    if noun.plural:
        doubtful = predicate.role == "object" or (predicate.role == "rival" and scope.denied and not predicate.whole)
        if doubtful and scope.either(_ALL_OR_SOME):
            return indefinite(scope, noun, predicate)
        return generic(scope, noun, predicate)
    if var := antecedent(scope, noun):
        return about(scope, predicate, var)
    if predicate.whole and noun.headless and not noun.beats and not (predicate.each and predicate.spreads):
        return generic(scope, noun, predicate)
    question = "There may be several such, or none: which is meant?"
    reading = scope.choose(question, "every", "some", "only")
    if reading == "every":
        return _each(scope, noun, predicate)
    unique = compare("=", how_many(scope, noun, ANYTHING), 1) if reading == "only" else TRUE
    return conj(unique, indefinite(scope, noun, predicate))


def the_rest(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Something must be said of them: that the rest are merely there would be true of any koan."""
    if predicate.role == "presence":
        raise MeaningError
    return generic(scope, noun, predicate)


def only(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """That whatever the predicate holds of fits the noun."""
    if (noun.sort is not PIECE and noun.sort.gathers) or noun.measure != "count" or noun.mutual:
        raise MeaningError
    var = scope.fresh(noun.sort, Noun(noun.sort))
    inner = scope.inside(var)
    among = conj(scope.within(var), about(inner, predicate, var), noun.kin(inner, var) if noun.kin else TRUE)
    formula = every(var, among, describe(scope, replace(noun, kin=None), var))
    if predicate.role == "object" and scope.either("Must there be at least one?"):
        return conj(exists(var, among), formula)
    return formula


def counting(test: Test) -> Determiner:
    """The determiner for "exactly two", "an odd number of", "half of" and so on."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if noun.parts and scope.either("Counted together, or each?"):
            return conj(*(determiner(scope, part, predicate) for part in noun.parts))
        noun = replace(noun, parts=())
        if test.share:
            whole = how_many(scope, noun, ANYTHING)
            return resolved(scope, test).check(_within(scope), Ratio(how_many(_within(scope), noun, predicate), whole))
        number = test.limit.top if test.limit else None
        if number != 1 and _is_mutual(noun, predicate) and not _against_host(scope, noun):
            return _counting_together(scope, noun, predicate, test)
        if number == 1 and test.op == ">=" and noun.measure == "count":
            return indefinite(_within(scope), noun, predicate)
        anothers = scope.run.anothers
        var, body = matching(_within(scope), noun, predicate, single=number == 1 and test.op in (None, "="))
        total = scope.total(noun.measure, var, body)
        if test.bare and scope.bound_op is None:
            # "One piece is inside another" is not a count, and there cannot be more than three sizes.
            idiom = number == 1 and predicate.role == "subject" and scope.run.anothers > anothers
            if idiom or (noun.sort.values and number == scope.values_in_play(noun.sort)):
                return bounded(">=", test).check(scope, Ratio(total))
        return resolved(scope, test).check(scope, Ratio(total))

    return determiner


def _within(scope: Scope) -> Scope:
    """A bound shared along a list does not reach into its items' own phrases."""
    return replace(scope, bound_op=None, sole=False) if scope.sole else scope


def _counting_together(scope: Scope, noun: Noun, predicate: Predicate, test: Test) -> Formula:
    """Counts pieces that are related to one another: "three pieces share a colour"."""
    number = test.limit.top if test.limit else None
    if test.bare and number == 2 and predicate.law and scope.either("Some two, or every two?"):
        return several(scope, noun, predicate, universal=True)
    test = bounded(">=", test) if test.bare and number == 2 and scope.bound_op is None else resolved(scope, test)
    if (test.op, number) in ((">=", 2), (">", 1)):
        return several(scope, noun, predicate)
    if noun.sort is not PIECE or noun.measure != "count":
        raise MeaningError
    mutual = _with_mutual(noun, predicate).mutual if predicate.pair else noun.mutual
    assert mutual is not None
    rest = ANYTHING if predicate.pair else predicate
    plain = replace(noun, mutual=None, tests=(*noun.tests, lambda scope, var: about(scope, rest, var)))
    upwards = test.op in (">=", ">")
    capped = test.op in ("<=", "<") and predicate.role == "presence"

    def with_partners() -> Formula:
        return test.check(scope, Ratio(how_many(scope, replace(plain, mutual=replace(mutual, each=None)), ANYTHING)))

    def clique() -> Formula:
        assert isinstance(number, int)
        return several(scope, noun, predicate, number + (test.op == ">"))

    def all_there_are() -> Formula:
        group = group_named(scope, plain)
        return conj(test.check(scope, Ratio(scope.size(group))), about_all(scope, mutual, group))

    aspect, alike = mutual.likeness or (None, False)
    readings: list[Callable[[], Formula]]
    if aspect and alike:
        readings = [lambda: _of_one_value(scope, plain, aspect, test)]
        readings += [] if upwards or capped else [with_partners]
    elif aspect:
        readings = [lambda: test.check(scope, Ratio(scope.size(group_named(scope, plain), aspect)))]
    else:
        few = isinstance(number, int) and number < _LARGEST_CLIQUE + (test.op == ">=")
        readings = [] if mutual.compares else [with_partners]
        readings += [clique] if upwards and few else []
    if (predicate.role == "presence" and test.op == "=") or (aspect and not alike and not upwards):
        readings.append(all_there_are)
    if not readings:
        raise MeaningError(
            "Say which pieces are to be counted, as in “pieces that are the same size as another piece”."
        )
    return scope.choose("Which pieces are counted?", *readings)()


def _of_one_value(scope: Scope, noun: Noun, aspect: Sort, test: Test) -> Formula:
    value = scope.fresh(aspect)
    piece = scope.fresh(PIECE, noun)
    assert aspect.member is not None
    alike = Tally("count", piece, conj(rel(aspect.member, piece, value), describe(scope, noun, piece)))
    passes = test.check(scope, Ratio(alike))
    if test.op in ("<=", "<"):
        return every(value, TRUE, passes)
    return exists(value, conj(TRUE if when_empty(passes, value) == FALSE else is_in(scope, KOAN, value), passes))
