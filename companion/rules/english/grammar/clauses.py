"""Simple clauses: a subject and predicate, "there is", a bare phrase, or something said of a quantity."""

from dataclasses import replace
from typing import TypeVar

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import generic
from companion.rules.english.grammar.amounts import PIECES_OR_PIPS, against, combined, tally_of
from companion.rules.english.grammar.comparisons import by_margin
from companion.rules.english.grammar.having import leaves
from companion.rules.english.grammar.nouns import PIPS
from companion.rules.english.grammar.predicates import floated
from companion.rules.english.grammar.pronouns import THEM, topic
from companion.rules.english.meaning import about_all, opposite, presence
from companion.rules.english.number_tests import failing, resolved
from companion.rules.english.phrases import Amount, Clause, Noun, NounPhrase, Predicate, Ratio, Scope, Test
from companion.rules.english.references import Group, Topic
from companion.rules.errors import MeaningError
from companion.rules.logic import Comparison, Formula
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import MIRROR, conj, negate

grammar = Grammar()

_Echo = TypeVar("_Echo", Predicate, Test)
_ONLY_ALLOWS = "That says what is allowed, not what is needed; write “must”, or a limit with “only” or “at most”."


@grammar.rule("Clause", "Subject Finites")
def said_of(subject: NounPhrase, predicate: Predicate) -> Clause | None:
    if subject.connective == "and" and predicate.form == "s" and subject.kind != "all":
        return None
    of_koan = subject.kind in ("koan", "it")
    # "It is white" is about the koan's stone, unless "it" is a piece.
    stone = of_koan and predicate.trait is not None and predicate.trait.name in ("white", "black")
    listing = of_koan and predicate.open and predicate.whole is not None

    def truth(scope: Scope) -> Formula:
        if stone and (subject.kind == "koan" or not scope.known):
            raise MeaningError
        if predicate.permits and not subject.is_limit and not (of_koan and scope.supposing):
            raise MeaningError(_ONLY_ALLOWS)
        # In "no other colour has more than red", the rival says what "other" means.
        rivals = predicate.object.group if predicate.contest and predicate.object else None
        if rivals and subject.noun.other and subject.noun.sort.values:
            scope = replace(scope, topics=(Topic(rivals(scope), len(scope.bound)),))
        return subject.apply(scope, predicate)

    noun = subject.noun
    lone = subject.kind in ("a", "bare", "number") and not subject.parts and (not noun.plural or bool(noun.tests))
    needs_partner = lone and predicate.pair is not None and predicate.form != "s"
    spread = subject.kind in ("bare", "the", "all") and noun.plural and not subject.parts and not predicate.pair
    of_each = (noun, predicate) if spread and predicate.each and noun.sort is PIECE else None
    return Clause(truth, predicate, subject.kind, ends_listing=listing, of_each=of_each, needs_partner=needs_partner)


grammar.add(
    "Clause", "Subject , Finites", lambda subject, said: said_of(subject, said) if subject.noun.modified else None
)


@grammar.rule("Clause", "Subject Complements")
def _verbless(subject: NounPhrase, predicate: Predicate) -> Clause | None:
    """Interprets "all reds upright", "no two touching". Other subjects take the complement as a modifier."""
    whole = subject.kind == "all" and (subject.noun.plural or not subject.noun.headless) and not subject.noun.open
    of_them = subject.noun.tests == THEM.tests or (subject.elided and subject.kind != "number")
    return said_of(subject, predicate) if whole or of_them else None


@grammar.rule("Clause", "both Complements")
def _both(predicate: Predicate) -> Clause:
    def truth(scope: Scope) -> Formula:
        if not scope.topics:
            raise MeaningError
        return about_all(scope, floated(predicate, "all"), topic(scope))

    return Clause(truth, starts="pronoun")


def _there_is(phrase: NounPhrase) -> Clause | None:
    if any(leaf.kind in ("pronoun", "it", "koan") or leaf.share for leaf in leaves(phrase)):
        return None
    return Clause(lambda scope: phrase.apply(scope, presence()), ends_listing=True, open=phrase.noun.modified)


def denial(clause: Clause | None) -> Clause | None:
    return clause and replace(
        clause, truth=lambda scope: negate(clause.truth(replace(scope, supposing=True, denied=True))), echo=None
    )


grammar.add("There", "there (is|are)")
grammar.add("ThereIsNot", "there is not")
grammar.words("Has", {"has": True, "lacks": False})
grammar.add("Clause", "There Holdings", lambda _, phrase: _there_is(phrase))
grammar.add("Clause", "ThereIsNot Holdings", lambda _, phrase: denial(_there_is(phrase)))


@grammar.rule("Clause", "there may be Holdings")
def _there_may_be(phrase: NounPhrase) -> Clause | None:
    """Interprets "there may be", which is a rule only with a limit, or with "only if" to follow."""

    def truth(scope: Scope) -> Formula:
        if not phrase.is_limit and not scope.supposing:
            raise MeaningError(_ONLY_ALLOWS)
        return phrase.apply(scope, presence())

    clause = _there_is(phrase)
    return clause and replace(clause, truth=truth)


grammar.add("Clause", "Clause too", lambda clause: clause if clause.ends_listing else None)


@grammar.rule("Clause", "Has Holdings")
def _subjectless(positive: bool, phrase: NounPhrase) -> Clause | None:
    clause = _there_is(phrase) if positive else denial(_there_is(phrase))
    return clause and replace(clause, subjectless=True)


@grammar.rule("Clause", "Holdings")
def _fragment(phrase: NounPhrase) -> Clause | None:
    """Interprets a phrase with no verb. "Same-sized pieces" may be about them all."""
    alike = phrase.noun.mutual

    def truth(scope: Scope) -> Formula:
        if phrase.kind == "bare" and alike and alike.likeness and not scope.either("All of them, or some two?"):
            return generic(scope, replace(phrase.noun, mutual=None), alike)
        return phrase.apply(scope, presence())

    clause = _there_is(phrase)
    return clause and replace(clause, truth=truth, fragment=phrase, lead=phrase)


@grammar.rule("Clause", "There Counts")
def _so_many(_: object, test: Test) -> Clause:
    """Interprets a count with no noun, as in "if there are reds, there are at least two"."""

    def truth(scope: Scope) -> Formula:
        if not scope.topics:
            raise MeaningError("Say what is to be counted.")
        return resolved(scope, test).check(scope, Ratio(scope.size(topic(scope))))

    return Clause(truth, ends_listing=True)


def _echoed(scope: Scope, kind: type[_Echo]) -> _Echo:
    if not isinstance(scope.echo, kind):
        raise MeaningError("Finish the last clause: say what it is or does.")
    return scope.echo


grammar.words("Echo", {"is": True, "is not": False})


@grammar.rule("Clause", "Subject Echo")
def _echo(subject: NounPhrase, positive: bool) -> Clause:
    """Interprets "and nothing else is"."""

    def truth(scope: Scope) -> Formula:
        predicate = _echoed(scope, Predicate)
        if predicate.negated:
            raise MeaningError("Finish the last clause: say what it is or does.")
        return subject.apply(scope, predicate if positive else opposite(predicate))

    return Clause(truth, starts=subject.kind)


def measured(amount: Amount, test: Test) -> Clause | None:
    def truth(scope: Scope) -> Formula:
        return test.check(replace(scope, in_pips=amount.pips), amount.value(scope))

    return None if amount.constant else Clause(truth, echo=test, starts="the")


@grammar.rule("Clause", "Amount Echo")
def _amount_echo(amount: Amount, positive: bool) -> Clause | None:
    def check(scope: Scope, value: Ratio) -> Formula:
        test = _echoed(scope, Test)
        return (test if positive else failing(test)).check(scope, value)

    return None if amount.bare else measured(amount, Test(check))


grammar.words("Is", {"is|are": True, "is never": False})
grammar.words("Equals", {"equals": True, "does not equal": False})


@grammar.rule("Clause", "Amount [Is] Tests [in total]")
def _amount_is(amount: Amount, positive: bool | None, test: Test) -> Clause | None:
    """Tests an amount. "Reds are odd" counts them; "reds are half the pieces" and "reds 2" are parsed elsewhere."""
    lone = amount.bare and len(amount.nouns) == 1
    if lone and (positive is None or test.bare or test.share or not amount.nouns[0].plural):
        return None
    return measured(amount, failing(test) if positive is False else test)


@grammar.rule("Clause", "Amount Counting Amount")
def _symbolic(left: Amount, op: Comparison, right: Amount) -> Clause | None:
    if left.constant:
        return measured(right, against(MIRROR[op], left))
    return measured(left, against(op, right)) if left.bare else None


@grammar.rule("Clause", "Amount Equals Tests")
def _equals(amount: Amount, positive: bool, test: Test) -> Clause | None:
    test = test if positive else failing(test)
    if not amount.bare or len(amount.nouns) > 1:
        return measured(amount, test)
    counted, weighed = measured(amount, test), measured(tally_of(replace(amount.nouns[0], measure="weight")), test)
    if counted is None or weighed is None or amount.nouns[0].sort is not PIECE:
        return counted
    return Clause(lambda scope: scope.choose(PIECES_OR_PIPS, counted, weighed).truth(scope))


@grammar.rule("Clause", "Amount Equals Amount")
def _equals_bare(left: Amount, positive: bool, right: Amount) -> Clause | None:
    return measured(left, against("=" if positive else "!=", right)) if right.bare else None


@grammar.rule("Clause", "Amount (Equals|Is) Counts (pip|pips)")
def _equals_pips(amount: Amount, positive: bool, test: Test) -> Clause | None:
    if not amount.pips and (amount.nouns or amount.constant):
        return None
    return measured(amount if amount.pips else tally_of(PIPS), test if positive else failing(test))


grammar.add("Clause", "Amount Have Factors", lambda amount, _, test: measured(amount, test))


@grammar.rule("Clause", "Amount [Must|Do not] (Beat|Outnumber) Amount [Margin]")
def _exceeds(
    left: Amount, helper: object, _: object, right: Amount, by: tuple[Test | None, object] | None
) -> Clause | None:
    relation = by_margin(by[0] if by else None, 1)
    test = Test(lambda scope, value: relation(scope, value, right.value(scope)))
    plain = left.bare and len(left.nouns) == 1 and left.nouns[0].sort is PIECE and not right.constant
    return None if plain and right.bare else measured(left, failing(test) if helper in ("s", "base") else test)


@grammar.rule("Clause", "[both] Product and Product are [both|each] Tests")
def _both_amounts(left: Amount, right: Amount, test: Test) -> Clause | None:
    return (
        None if left.bare else measured(left, Test(lambda s, v: conj(test.check(s, v), test.check(s, right.value(s)))))
    )


grammar.words("Agree", {"match": "=", "differ": "!="})
grammar.add(
    "Clause",
    "Product and Product Agree",
    lambda a, b, op: None if a.bare and op == "!=" else measured(a, against(op, b)),
)


@grammar.rule("Clause", "[the] Quantity (of|in) NounPhrase (Is|Equals) Tests")
def _for_each_group(noun: Noun, groups: NounPhrase, positive: bool, test: Test) -> Clause | None:
    """Interprets "the number of pieces of each colour is odd"."""

    def whole(scope: Scope, group: Group) -> Formula:
        return (test if positive else failing(test)).check(scope, tally_of(noun, lambda _: group).value(scope))

    if groups.noun.sort is PIECE or groups.group or noun.open:
        return None
    return Clause(lambda scope: groups.apply(scope, Predicate(whole=whole)), starts="the")


@grammar.rule("Clause", "Clause Afterthought")
def _bounded(clause: Clause, op: Comparison) -> Clause | None:
    """Bounds a clause's number by its last words, as in "two pieces are red, exactly"."""

    def truth(scope: Scope) -> Formula:
        before = scope.run.bounds_borrowed
        formula = clause.truth(replace(scope, bound_op=op))
        if op != "=" and scope.run.bounds_borrowed != before + 1:
            raise MeaningError("Put “at least” or “at most” before the number that it is about.")
        return formula

    listing = clause.ends_listing and op != "="
    return None if listing or (isinstance(clause.echo, Test) and op != "=") else replace(clause, truth=truth)


@grammar.rule("Clause", "[the] (numbers|counts) of Noun (Agree|differ by Counts)")
def _counts_agree(noun: Noun, verdict: Comparison | Test) -> Clause | None:
    if len(noun.parts) != 2:
        return None
    first, second = map(tally_of, noun.parts)
    if isinstance(verdict, Test):
        return measured(combined("apart", first, second), verdict)
    return measured(first, against(verdict, second))
