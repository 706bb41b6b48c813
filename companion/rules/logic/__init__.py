"""The typed first-order logic that rules are translated into. Its vocabularies are `pyramids` and `graphs.words`.

Build formulas with `normal`, which keeps them in normal form.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True, eq=False, repr=False)
class _Word:
    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class Trait(_Word):
    """A property of one item. The world supplies it unless it has a `definition`, over the variable numbered 0.

    An item has exactly one of the traits of a `family`.
    """

    family: str | None = None
    definition: "Formula | None" = None


@dataclass(frozen=True, eq=False, repr=False)
class Link(_Word):
    """A relation. The world supplies it unless it is the transitive `closure` of another, or has a `definition` over
    the variables numbered 0 and 1. It always holds between an item and itself if it is `reflexive`, may do so if it
    `loops`, and otherwise never does. Wherever it holds, so does the link that it is `within`.

    One that is `measured` may be in doubt, and is asked of the world one case at a time. It may relate more than two
    items, in a `MultiRel`: then those at each pair of places in `apart` must differ, and those in `swappable` may swap.
    """

    symmetric: bool = False
    reflexive: bool = False
    definition: "Formula | None" = None
    closure: "Link | None" = None
    loops: bool = False
    within: "Link | None" = None
    measured: bool = False
    apart: tuple[tuple[int, int], ...] = ()
    swappable: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Sort(_Word):
    """What a variable ranges over: those items that have the trait `domain`.

    A sort with a `member` link is one of groups. Either each group is stood for by one of its members (a stack by its
    bottom piece), or the groups are the `values` of one family of traits (the colours), which items that are `alike`
    share. One that never `gathers` has members but is not spoken of as a group: an arrow, with its ends.
    """

    domain: Trait
    member: Link | None = None
    values: tuple[Trait, ...] = ()
    alike: Link | None = None
    gathers: bool = True

    @property
    def is_structure(self) -> bool:
        """Whether it is a stack, a cycle or the like."""
        return self.member is not None and self.gathers and not self.values


@dataclass(frozen=True)
class Var:
    id: int
    sort: Sort


@dataclass(frozen=True)
class Const:
    value: bool


@dataclass(frozen=True)
class Is:
    trait: Trait
    var: Var
    positive: bool = True


@dataclass(frozen=True)
class Rel:
    link: Link
    a: Var
    b: Var
    positive: bool = True


@dataclass(frozen=True)
class MultiRel:
    """A relation of three or more items."""

    link: Link
    args: tuple[Var, ...]
    positive: bool = True


Connective: TypeAlias = Literal["and", "or", "xor", "iff", "if"]
Comparison: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]
Operator: TypeAlias = Literal["+", "-", "*", "apart"]
NumberKind: TypeAlias = Literal["multiple", "prime", "square"]
#: What a tally adds up: items, their weights, or the distinct values of a sort that they have. With "line", it is the
#: most of them that are in one straight line, which any two are.
Measure: TypeAlias = Literal["count", "weight", "line"] | Sort


@dataclass(frozen=True)
class Join:
    """Formulas under a connective. Only "and" and "or" take more than two parts."""

    op: Connective
    parts: "tuple[Formula, ...]"


@dataclass(frozen=True)
class Every:
    var: Var
    among: "Formula"
    body: "Formula"


@dataclass(frozen=True)
class Compare:
    """A comparison of two numbers. It is also the existential quantifier, as a count of at least 1."""

    op: Comparison
    left: "Term"
    right: "Term"


@dataclass(frozen=True)
class NumberIs:
    """That a number is of some kind. `divisor` matters only for a multiple. Only 0 is a multiple of 0."""

    kind: NumberKind
    term: "Term"
    divisor: "Term" = 1
    positive: bool = True


@dataclass(frozen=True)
class Tally:
    measure: Measure
    var: Var
    body: "Formula"


@dataclass(frozen=True)
class Arithmetic:
    """A sum, difference or product of two numbers. The operator "apart" is the absolute difference."""

    op: Operator
    left: "Term"
    right: "Term"


@dataclass(frozen=True)
class Factors:
    """How many prime factors a number has. Numbers below 2 have none."""

    term: "Term"
    distinct: bool


Formula: TypeAlias = Const | Is | Rel | MultiRel | Join | Every | Compare | NumberIs
Term: TypeAlias = int | Tally | Arithmetic | Factors
Node: TypeAlias = Formula | Term

TRUE, FALSE = Const(True), Const(False)
SAME = Link("is", symmetric=True, reflexive=True)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Join(_, parts):
            return parts
        case Every(_, among, body):
            return among, body
        case Compare(_, left, right) | Arithmetic(_, left, right) | NumberIs(_, left, right):
            return left, right
        case Tally(_, _, body):
            return (body,)
        case Factors(term):
            return (term,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    """A node and everything within it."""
    yield node
    for child in children(node):
        yield from walk(child)


def free_vars(node: Node) -> frozenset[Var]:
    if isinstance(node, Is):
        return frozenset({node.var})
    if isinstance(node, Rel):
        return frozenset({node.a, node.b})
    if isinstance(node, MultiRel):
        return frozenset(node.args)
    inner = frozenset[Var]().union(*map(free_vars, children(node)))
    return inner - {node.var} if isinstance(node, Every | Tally) else inner


def depth(node: Node, sort: Sort | None = None) -> int:
    """How many quantifiers deep a node goes, counting only those over `sort` if one is given."""
    own = isinstance(node, Every | Tally) and sort in (None, node.var.sort)
    return own + max((depth(child, sort) for child in children(node)), default=0)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Join) and formula.op == "and":
        return formula.parts
    return () if formula == TRUE else (formula,)


def signature(node: Node, bound: tuple[Var, ...] = ()) -> str:
    """Text that two nodes share when they differ only in their variables' numbers and the order of unordered parts."""

    def name(var: Var) -> str:
        return f"v{bound.index(var)}" if var in bound else f"free{var.id}"

    inner = (node.var, *bound) if isinstance(node, Every | Tally) else bound
    parts = [signature(child, inner) for child in children(node)]
    match node:
        case int() | Const():
            return str(node)
        case Is(trait, var, positive):
            head, parts = f"{trait}:{positive}", [name(var)]
        case Rel(link, a, b, positive):
            head, parts = f"{link}:{positive}", [name(a), name(b)]
            parts = sorted(parts) if link.symmetric else parts
        case MultiRel(link, args, positive):
            head, parts = f"{link}:{positive}", [name(var) for var in args]
            for i, j in link.swappable:
                parts[i], parts[j] = sorted((parts[i], parts[j]))
        case Join(op) | Compare(op) | Arithmetic(op):
            head, parts = op, parts if op in ("if", "-", "<", "<=", ">", ">=") else sorted(parts)
        case Every(var):
            head = f"every {var.sort}"
        case Tally(measure, var):
            head = f"{measure} {var.sort}"
        case NumberIs(kind, _, _, positive):
            head = f"{kind}:{positive}"
        case Factors(_, distinct):
            head = f"factors:{distinct}"
    return f"{head}({', '.join(parts)})"


def primitives(node: Node) -> frozenset[Trait | Link | Sort | str]:
    """The traits, links, sorts and measures that a node depends on, with those that they are defined by."""

    def expanded(word: Trait | Link) -> frozenset[Trait | Link | Sort | str]:
        closure = expanded(word.closure) if isinstance(word, Link) and word.closure else frozenset()
        return closure | {word} | (primitives(word.definition) if word.definition else frozenset())

    found: set[Trait | Link | Sort | str] = set()
    for each in walk(node):
        if isinstance(each, Is | Rel | MultiRel):
            found |= expanded(each.trait if isinstance(each, Is) else each.link)
        elif isinstance(each, Every | Tally):
            found |= expanded(each.var.sort.domain) | {each.var.sort}
            found |= {each.measure} if isinstance(each, Tally) else set()
    return frozenset(found)


def is_measured(node: Node) -> bool:
    """Whether a node depends on measurements, which may be in doubt."""
    return any(word == "line" or (isinstance(word, Link) and word.measured) for word in primitives(node))
