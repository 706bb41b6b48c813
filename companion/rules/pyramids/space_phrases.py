"""The words in which rules about direction and distance are read back."""

from collections.abc import Callable, Iterator

from companion.rules.english.phrasebook import Phrasebook, Verbs
from companion.rules.english.readback import article
from companion.rules.logic import SAME, Compare, Formula, Is, Join, MultiRel, Rel, Tally, Var, conjuncts
from companion.rules.logic.normal import negate, witness
from companion.rules.pyramids import space_words as words
from koan.describing import join_with_and

SPACE_VERBS: Verbs = {
    words.SAME_WAY: ("point the same way as",) * 2,
    words.OPPOSITE_WAYS: ("point the opposite way to",) * 2,
    words.DIFFERENT_WAYS: ("point in a different direction from",) * 2,
    words.PARALLEL: ("is parallel to",) * 2,
    words.RIGHT_ANGLES: ("is at right angles to",) * 2,
    words.TIP_TO_TIP: ("is tip to tip with",) * 2,
    words.CLOSEST: ("is among the pieces closest to", "have as a closest piece"),
    words.FURTHEST: ("is among the pieces furthest from", "have as a furthest piece"),
    words.CLOSEST_PAIR: ("is in a closest pair with",) * 2,
    words.FURTHEST_PAIR: ("is in a furthest pair with",) * 2,
}


class SpacePhrasebook(Phrasebook):
    def own_verb_phrase(self, formula: Formula, var: Var, name: Callable[[Var], str]) -> str | None:
        """What a relation of several pieces says of one of them, such as "is between a red piece and Y"."""
        unnamed: dict[Var, str] = {}
        denied = isinstance(formula, Compare) and (formula.op, formula.right) == ("=", 0)
        formula = negate(formula) if denied else formula
        while (counted := witness(formula)) and counted.var.sort is var.sort:
            own = [part for part in conjuncts(counted.body) if isinstance(part, Is) and part.var == counted.var]
            rest = [part for part in conjuncts(counted.body) if part not in own]
            if len(rest) != 1:
                return None
            noun = " ".join(self.head(var.sort, own, plural=False))
            unnamed[counted.var] = f"{article(noun)} {noun}"
            formula = rest[0]
        if not isinstance(formula, MultiRel) or (unnamed and not formula.positive):
            return None
        for shape, others in _shapes(formula, var):
            # The pieces must come in the order of their quantifiers, once each, to be read back as the same rule.
            if [each for each in others if each in unnamed] == [*unnamed]:
                said = shape.format(*(unnamed.get(each) or name(each) for each in others))
                return f"is not {said}" if denied or not formula.positive else f"is {said}"
        return None

    def own_clause(
        self, formula: Formula, name: Callable[[Var], str], nouns: Callable[[Var, Formula], str]
    ) -> str | None:
        """A clause about pieces in a line, such as "at least 3 red pieces are in a line"."""
        match formula:
            case Compare(op, Tally("line", var, body), right):
                named = listed_pieces(var, body)
            case _:
                return None
        if named and (op, right) in ((">=", len(named)), ("<=", len(named) - 1)):
            return f"{join_with_and([name(each) for each in named])} are {'' if op == '>=' else 'not '}in a line"
        pieces = nouns(var, body)
        if not isinstance(right, int):
            return f"{'' if op == '=' else 'not '}all the {pieces} are in a line"
        if op == "<=":
            return f"no {right + 1} {pieces} are in a line"
        if op == ">=":
            return f"at least {right} {pieces} are in a line"
        return f"the longest line of {pieces} {'has' if op == '=' else 'does not have'} exactly {right} pieces"


def _shapes(atom: MultiRel, subject: Var) -> Iterator[tuple[str, tuple[Var, ...]]]:
    """Each way to say a relation of one of its pieces, with the other pieces in the order in which it names them."""
    args = atom.args
    if atom.link is words.BETWEEN:
        yield from [("between {} and {}", args[1:])] if args[0] == subject else ()
        return
    for than, to, own, rival in (("closer", "to", args[:2], args[2:]), ("further", "from", args[2:], args[:2])):
        if subject in own:
            [partner] = {*own} - {subject}
            if len(others := {*rival} - {*own}) != 1:
                yield f"{than} {to} {{}} than {{}} is {to} {{}}", (partner, *rival)
            elif subject in rival:
                yield f"{than} {to} {{}} than {to} {{}}", (partner, *others)
            else:
                yield f"{than} {to} {{}} than {{}} is", (partner, *others)


def listed_pieces(var: Var, body: Formula) -> list[Var]:
    """The pieces, if a description only lists some."""
    parts = body.parts if isinstance(body, Join) and body.op == "or" else ()
    listed = [part for part in parts if isinstance(part, Rel) and part.link is SAME and part.positive]
    return [part.a if part.b == var else part.b for part in listed] if len(listed) == len(parts) else []
