"""Why a koan got its verdict: the counts that decide it, and the pieces behind them."""

from dataclasses import dataclass

from companion.rules.english.phrasebook import Phrasebook
from companion.rules.english.readback import BOUNDS, Writer, alternatives, number_kind
from companion.rules.logic import (
    TRUE,
    Compare,
    Every,
    Factors,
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
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.evaluate import Env, World, bits, compile_selection, compile_truth, compile_value
from companion.rules.logic.normal import breakers, conj

#: A longer list of pieces would bury the count; the drawing shows them all.
_MOST_NAMED = 3


@dataclass(frozen=True)
class Reason:
    """A verdict, with a `text` such as "3 green pips; needs an even number" and the indices of deciding `pieces`."""

    verdict: bool
    text: str
    pieces: frozenset[int]


def explain(formula: Formula, world: World, words: Phrasebook) -> Reason:
    verdict = compile_truth(formula)(world, {})
    if not isinstance(formula, Join) or alternatives(formula):
        found, needed = _account(formula, world, words, verdict)
        pieces = frozenset(bits(_involved(formula, world, {})))
        return Reason(verdict, f"{found}; needs {needed}" if needed else found, pieces)
    parts = [explain(part, world, words) for part in formula.parts]
    if formula.op == "if" and not parts[0].verdict:
        condition = formula.parts[0]
        found = parts[0].text if isinstance(condition, Join) else _account(condition, world, words, False)[0]
        return Reason(True, f"{found}, so the rule asks nothing more", parts[0].pieces)
    if formula.op in ("and", "or") and verdict == (formula.op == "or"):
        return next(part for part in parts if part.verdict == verdict)
    first, *rest = (part.text for part in parts)
    if formula.op in ("xor", "iff"):
        held = ("Neither part holds", "One part holds", "Both parts hold")[sum(part.verdict for part in parts)]
        rest.append(f"{held}; needs {'exactly one' if formula.op == 'xor' else 'both or neither'}")
    lead = "Or: " if formula.op == "or" else ""
    text = ". ".join([first, *(lead + each if lead else each[0].upper() + each[1:] for each in rest)])
    return Reason(verdict, text, frozenset[int]().union(*(part.pieces for part in parts)))


def _account(formula: Formula, world: World, words: Phrasebook, verdict: bool) -> tuple[str, str]:
    """What the koan has, and what the rule needs if that does not go without saying."""
    if listed := alternatives(formula):
        return _amount(listed[0], world, words), listed[1]
    match formula:
        case Every(var, among):
            if not verdict:
                return _amount(breakers(formula), world, words), "none"
            if not compile_selection(var, among)(world, {}):
                return f"{_amount(Tally('count', var, among), world, words)}, so none breaks the rule", ""
            return Writer(words).sentence(formula).replace(" (if any)", ""), ""
        case Compare(op, left, int(number)):
            needed = "none" if (op, number) == ("=", 0) else f"{'any but' if op == '!=' else BOUNDS[op]} {number}"
            return _amount(left, world, words), needed
        case Compare(op, Tally() as left, Tally() as right):
            needed = {"=": "them equal", "!=": "them to differ"}.get(op, f"the first to be {BOUNDS[op]} the second")
            return f"{_amount(left, world, words)}, against {_amount(right, world, words)}", needed
        case Compare(op, left, right):
            bound = {"=": "equal to"}.get(op, BOUNDS[op])
            first, second = (
                f"{Writer(words).amount(side)} ({compile_value(side)(world, {})})" for side in (left, right)
            )
            return _tallies(formula, world, words), f"{first} to be {bound} {second}"
        case NumberIs(_, term, divisor):
            kind = number_kind(formula, str(compile_value(divisor)(world, {})))
            needed = {"even": "an even number", "odd": "an odd number", "prime": "a prime"}.get(kind, kind)
            return _amount(term, world, words), needed.replace("not ", "a number that is not ")
    return f"the rule holds of {'every' if verdict else 'no'} koan", ""


def _tallies(node: Formula | Term, world: World, words: Phrasebook) -> str:
    if isinstance(node, Tally):
        return _amount(node, world, words)
    return " and ".join(dict.fromkeys(text for child in children(node) if (text := _tallies(child, world, words))))


def _amount(term: Term, world: World, words: Phrasebook) -> str:
    """An amount in words: "2 flat pieces", "1 piece touches a red piece (the small blue)" or "3 green pips"."""
    value = compile_value(term)(world, {})
    if isinstance(term, Factors):
        factors = f"{value}{' distinct' * term.distinct} prime factor{'s' * (value != 1)}"
        return f"{_amount(term.term, world, words)}, with {factors}"
    if not isinstance(term, Tally):
        return f"{_tallies(term, world, words)}, which makes {value}"
    measure, var, body = term.measure, term.var, term.body
    plain = var.sort is PIECE and all(isinstance(part, Is) for part in conjuncts(body))
    if measure == "count":
        counted = Writer(words).counted(var, body, str(value or "no"), value > 1)
        names = "" if plain else _names(var, compile_selection(var, body)(world, {}), world)
        return counted.removeprefix("there is ").removeprefix("there are ") + names
    unit = (measure.name if isinstance(measure, Sort) else "pip") + "s" * (value != 1)
    pieces = Writer(words).noun(var, body, True)
    if measure == "line":
        return f"the longest line of {pieces} has {value}"
    if body == TRUE:
        return f"{value} {unit}"
    if measure == "weight" and plain:
        return f"{value} {pieces.removesuffix('pieces')}{unit}"
    return f"{value} {unit} among the {pieces}"


def _names(var: Var, items: int, world: World) -> str:
    if not 0 < items.bit_count() <= _MOST_NAMED or var.sort.is_structure:
        return ""
    return f" ({', '.join(world.name(item) for item in bits(items))})"


def _involved(node: Formula | Term, world: World, env: Env) -> int:
    """The pieces that a part of a rule counts, with those that they bear its relations to."""
    if isinstance(node, Every):
        keepers = Tally("count", node.var, conj(node.among, node.body))
        return _involved(breakers(node), world, env) or _involved(keepers, world, env)
    found = 0
    if not isinstance(node, Tally):
        for child in children(node):
            found |= _involved(child, world, env)
        return found
    member = node.var.sort.member
    for item in bits(compile_selection(node.var, node.body)(world, dict(env))):
        found |= world.columns(member)[item] if member else 1 << item
        # Two levels show who points at whom; more would light up the whole koan.
        found |= _involved(node.body, world, {**env, node.var.id: item}) if not env else 0
    return found
