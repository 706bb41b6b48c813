"""Why a koan got its verdict: the counts that decide it, and the pieces behind them."""

from dataclasses import dataclass

from companion.rules.evaluate import Env, bits, compile_selection, compile_truth, compile_value
from companion.rules.logic import (
    TRUE,
    Compare,
    Every,
    Formula,
    Is,
    Join,
    NumberIs,
    Sort,
    Tally,
    Term,
    Var,
    children,
    conjuncts,
)
from companion.rules.normal import conj, negate
from companion.rules.pyramids import PIECE
from companion.rules.readback import BOUNDS, Writer, number_kind
from companion.rules.world import VALUES, KoanWorld
from koan.words import Orientation

#: A longer list of pieces would bury the count; the drawing shows them all.
_MOST_NAMED = 3


@dataclass(frozen=True)
class Reason:
    """`text` is such as "3 green pips; needs an even number". `pieces` are the indices of those that decide it."""

    verdict: bool
    text: str
    pieces: frozenset[int]


def explain(formula: Formula, world: KoanWorld) -> Reason:
    verdict = compile_truth(formula)(world, {})
    if isinstance(formula, Join):
        parts = _deciding(formula, [explain(part, world) for part in formula.parts], verdict)
        text = ". ".join(part.text[0].upper() + part.text[1:] if i else part.text for i, part in enumerate(parts))
        return Reason(verdict, text + _aside(formula, parts), frozenset[int]().union(*(p.pieces for p in parts)))
    return Reason(verdict, _account(formula, world, verdict), frozenset(bits(_involved(formula, world, {}))))


def _deciding(formula: Join, parts: list[Reason], verdict: bool) -> list[Reason]:
    """One part settles a false "and", a true "or" and a true "if"; otherwise it takes them all."""
    if formula.op in ("and", "or") and verdict == (formula.op == "or"):
        return [next(part for part in parts if part.verdict == verdict)]
    if formula.op == "if" and verdict:
        return parts[:1] if not parts[0].verdict else parts
    return parts


def _aside(formula: Join, parts: list[Reason]) -> str:
    if formula.op in ("xor", "iff"):
        held = ("Neither part holds", "One part holds", "Both parts hold")[sum(part.verdict for part in parts)]
        return f". {held}; needs {'exactly one' if formula.op == 'xor' else 'both or neither'}"
    return ", so the rule asks nothing more" if formula.op == "if" and len(parts) == 1 else ""


def _account(formula: Formula, world: KoanWorld, verdict: bool) -> str:
    match formula:
        case Every(var, among, body):
            if not verdict:
                return f"{_amount(Tally('count', var, conj(among, negate(body))), world)}; needs none"
            if not compile_selection(var, among)(world, {}):
                return f"{_amount(Tally('count', var, among), world)}, so none breaks the rule"
            return Writer().sentence(formula).replace(" (if any)", "")
        case Compare(op, left, int(number)):
            need = "none" if (op, number) == ("=", 0) else f"{BOUNDS[op].replace('other than', 'any but')} {number}"
            return f"{_amount(left, world)}; needs {need}"
        case Compare(op, left, right):
            need = {"=": "them equal", "!=": "them to differ"}.get(op, f"the first to be {BOUNDS[op]} the second")
            return f"{_amount(left, world)}, against {_amount(right, world)}; needs {need}"
        case NumberIs(_, term, divisor):
            kind = number_kind(formula, str(compile_value(divisor)(world, {})))
            need = {"even": "an even number", "odd": "an odd number", "prime": "a prime"}.get(kind, kind)
            return f"{_amount(term, world)}; needs {need.replace('not ', 'a number that is not ')}"
    return f"the rule holds of {'every' if verdict else 'no'} koan"


def _amount(term: Term, world: KoanWorld) -> str:
    """Such as "2 flat pieces", "3 green pips" or "2 colours"."""
    value = compile_value(term)(world, {})
    if not isinstance(term, Tally):
        return f"{value} for {Writer().amount(term)}"
    measure, var, body = term.measure, term.var, term.body
    number, plural = str(value or "no"), value > 1
    if measure == "count":
        simple = var.sort is PIECE and all(isinstance(part, Is) for part in conjuncts(body))
        names = "" if simple else _names(var, compile_selection(var, body)(world, {}), world)
        return f"{number} {Writer().noun(var, body, plural)}{names}"
    unit = (measure.name if isinstance(measure, Sort) else "pip") + "s" * (value != 1)
    pieces = Writer().noun(var, body, True)
    if body == TRUE or (measure == "weight" and pieces.endswith(" pieces") and " that " not in pieces):
        return f"{value} {pieces.removesuffix('pieces')}{unit}"
    return f"{value} {unit} among the {pieces}"


def _names(var: Var, things: int, world: KoanWorld) -> str:
    if not 0 < things.bit_count() <= _MOST_NAMED or (var.sort is not PIECE and not var.sort.values):
        return ""
    return ": " + ", ".join(_name(thing, world) for thing in bits(things))


def _name(thing: int, world: KoanWorld) -> str:
    if thing >= world.size:
        return VALUES[thing - world.size].name
    piece = world.koan.pieces[thing]
    lie = "" if piece.orientation is Orientation.UPRIGHT else f" {piece.orientation}"
    return f"the {piece.size}{lie} {piece.colour}"


def _involved(node: Formula | Term, world: KoanWorld, env: Env) -> int:
    """The pieces that a part of a rule counts, with those that they bear its relations to."""
    if isinstance(node, Every):
        breakers = Tally("count", node.var, conj(node.among, negate(node.body)))
        return _involved(breakers, world, env) or _involved(
            Tally("count", node.var, conj(node.among, node.body)), world, env
        )
    found = 0
    if not isinstance(node, Tally):
        for child in children(node):
            found |= _involved(child, world, env)
        return found
    member = node.var.sort.member
    for thing in bits(compile_selection(node.var, node.body)(world, dict(env))):
        found |= world.columns(member)[thing] if member else 1 << thing
        # Two levels show who points at whom; more would light up the whole koan.
        found |= _involved(node.body, world, {**env, node.var.id: thing}) if not env else 0
    return found
