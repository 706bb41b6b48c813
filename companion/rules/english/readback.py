"""Formulas back into English: the regular core of the language, which has one reading and parses to the same rule."""

from collections.abc import Sequence

from companion.rules.english.phrasebook import Phrasebook
from companion.rules.english.tokens import NAMES
from companion.rules.logic import (
    FALSE,
    SAME,
    TRUE,
    Arithmetic,
    Compare,
    Comparison,
    Const,
    Every,
    Factors,
    Formula,
    Is,
    Join,
    MultiRel,
    NumberIs,
    Rel,
    Sort,
    Tally,
    Term,
    Var,
    conjuncts,
    free_vars,
)
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, is_distinctness, negate, when_empty

BOUNDS: dict[Comparison, str] = {
    "=": "exactly",
    ">=": "at least",
    "<=": "at most",
    ">": "more than",
    "<": "less than",
    "!=": "other than",
}


def conjugated(verb: str, plural: bool, positive: bool = True) -> str:
    first, _, rest = verb.partition(" ")
    if first == "is":
        first = ("are" if plural else "is") + ("" if positive else " not")
    elif not positive:
        first = f"{'do' if plural else 'does'} not {first}"
    elif not plural:
        first = "has" if first == "have" else first + ("es" if first.endswith("ch") else "s")
    return f"{first} {rest}".strip()


def article(noun: str) -> str:
    return "an" if noun[0] in "aeiou" else "a"


def quantifier(op: Comparison, number: int) -> tuple[str, bool] | None:
    """The determiner, and whether its noun is plural."""
    if op == "!=":
        return None
    return ("no", False) if number == 0 else (f"{BOUNDS[op]} {'one' if number == 1 else number}", number > 1)


def alternatives(formula: Formula) -> tuple[Term, str] | None:
    """For "this is 4 or this is 7": the term, and "4 or 7"."""
    parts = formula.parts if isinstance(formula, Join) and formula.op == "or" else ()
    equations = [p for p in parts if isinstance(p, Compare) and p.op == "=" and isinstance(p.right, int)]
    if not parts or len(equations) < len(parts) or len({each.left for each in equations}) > 1:
        return None
    *most, last = (str(each.right) for each in equations)
    return equations[0].left, f"{', '.join(most)} or {last}"


def number_kind(formula: NumberIs, divisor: str) -> str:
    if formula.kind == "multiple" and formula.divisor == 2:
        return "even" if formula.positive else "odd"
    kind = {"multiple": f"a multiple of {divisor}", "prime": "prime", "square": "a perfect square"}[formula.kind]
    return kind if formula.positive else f"not {kind}"


class Writer:
    """Writes one rule. A variable is given a name only if the text has had to refer to it."""

    def __init__(self, words: Phrasebook) -> None:
        self._words = words
        self._named: set[Var] = set()
        self._alone: list[Formula] = []
        self._tallies = 0

    def _described(self, var: Var, body: Formula) -> list[Formula]:
        """The parts of a description that are not adjectives."""
        rest = [part for part in conjuncts(body) if not self._is_adjective(part, var)]
        if var.id == 0:
            self._alone = rest if len(rest) == 1 else []
        return rest

    def _name(self, var: Var) -> str:
        self._named.add(var)
        return NAMES[var.id].upper()

    def sentence(self, formula: Formula) -> str:
        if not isinstance(formula, Join):
            return self._clause(formula)
        if listed := alternatives(formula):
            return f"{self.amount(listed[0])} is {listed[1]}"
        parts = [f"({self.sentence(part)})" if isinstance(part, Join) else self._clause(part) for part in formula.parts]
        if formula.op == "xor" and " or " in parts[-1] and not isinstance(formula.parts[-1], Join):
            parts[-1] = f"({parts[-1]})"  # Or else "but not both" could belong to that inner "or".
        return self._connected(formula, parts)

    @staticmethod
    def _connected(formula: Join, parts: Sequence[str]) -> str:
        if formula.op in ("and", "or"):
            return f", {formula.op} ".join(parts)
        shapes = {"xor": "either {}, or {}, but not both", "iff": "{} if and only if {}", "if": "if {}, then {}"}
        return shapes[formula.op].format(*parts)

    def _clause(self, formula: Formula) -> str:
        if own := self._words.own_clause(formula, self._name, lambda var, body: self.noun(var, body, True, tail=False)):
            return own
        match formula:
            case Const(value):
                return f"there is {'at least one' if value else 'no'} {self._words.piece}"
            case Is(_, var) | Rel(_, var) | MultiRel(_, (var, *_)):
                return f"{self._name(var)} {self._verb_phrase(formula, var, False, True)}"
            case Every(var, among, body):
                self._described(var, body if len(conjuncts(body)) == 1 else TRUE)
                said = self._predicate(body, var, plural=False)
                return f"every {self._restricted(var, among, body)} {said}"
            case Compare(op, Tally("count", var, body), int(number)) if counter := quantifier(op, number):
                return self.counted(var, body, *counter)
            case Compare(op, left, right):
                equal = op in ("=", "!=") and not isinstance(right, int)
                bound = ("equal to" if op == "=" else "not equal to") if equal else BOUNDS[op]
                return f"{self.amount(left)} is {bound} {self.amount(right)}"
            case NumberIs(_, term, divisor):
                return f"{self.amount(term)} is {number_kind(formula, self._factor(divisor))}"
        return f"({self.sentence(formula)})"

    def counted(self, var: Var, body: Formula, counter: str, plural: bool) -> str:
        rest = self._described(var, body)
        if not rest or not all(self._fits_verb(part, var) for part in rest):
            return f"there {'are' if plural else 'is'} {counter} {self.noun(var, body, plural)}"
        said = self._predicate(conj(*rest), var, plural)
        return f"{counter} {self._head(var, body, plural, body)} {said}"

    def _restricted(self, var: Var, among: Formula, body: Formula, tail: bool = True, other: bool = False) -> str:
        """What follows "every"."""
        unconditional = among == TRUE or self._words.extreme(among, var) is not None
        certain = not other and (var.sort is PIECE or var.sort.values) and unconditional
        head, relative = self._noun_parts(var, among, False, tail, other, conj(among, negate(body)))
        return head + ("" if certain else " (if any)") + relative

    @staticmethod
    def _is_adjective(part: Formula, var: Var) -> bool:
        return isinstance(part, Is) and part.var == var and (var.sort is PIECE or not var.sort.gathers)

    def _head(self, var: Var, body: Formula, plural: bool, counted: Formula, other: bool = False) -> str:
        """Adjectives, noun and name. Call it after writing whatever may refer to the variable."""
        traits = [part for part in conjuncts(body) if isinstance(part, Is) and self._is_adjective(part, var)]
        words = ["other"] * other + self._words.head(var.sort, traits, plural)
        if var in self._named:
            self._named.remove(var)
            words.append(NAMES[var.id].upper())
        if var.sort.values and when_empty(counted, var) != FALSE:
            words.append("in play")
        return " ".join(words)

    def noun(self, var: Var, body: Formula, plural: bool, *, tail: bool = True) -> str:
        """The things that satisfy `body`. With `tail`, nothing that follows could be taken for part of it."""
        return "".join(self._noun_parts(var, body, plural, tail, other=False, counted=body))

    def _noun_parts(
        self, var: Var, body: Formula, plural: bool, tail: bool, other: bool, counted: Formula
    ) -> tuple[str, str]:
        rest = self._described(var, body)
        if not rest:
            relative = ""
        elif all(self._fits_verb(part, var) for part in rest):
            said = self._predicate(conj(*rest), var, plural)
            relative = f" that {said}" if tail and len(rest) == 1 else f" (that {said})"
        else:
            relative = f" such that ({self.sentence(conj(*rest))})"
        return self._head(var, body, plural, counted, other), relative

    def _predicate(self, formula: Formula, var: Var, plural: bool) -> str:
        parts = conjuncts(formula)
        if not all(self._fits_verb(part, var) for part in parts):
            return f"{'are' if plural else 'is'} such that ({self.sentence(formula)})"
        return self._verb_list("and", parts, var, plural)

    def _verb_list(self, op: str, parts: Sequence[Formula], var: Var, plural: bool) -> str:
        if len(parts) > 1 and all(isinstance(part, Is) and part.positive for part in parts):
            names = f" {op} ".join(self._words.adjective(part) for part in parts if isinstance(part, Is))
            return conjugated(f"is {names}", plural)
        last = len(parts) - 1
        return f" {op} ".join(
            self._verb_phrase(part, var, plural, index == last, alone=last == 0) for index, part in enumerate(parts)
        )

    def _fits_verb(self, formula: Formula, var: Var) -> bool:
        """Whether a formula can be written with the variable as its subject."""
        match formula:
            case Is(_, subject):
                return subject == var
            case Rel(link, a, b):
                return a == var or (b == var and self._words.verbs[link][1] is not None)
            case Join("and" | "or", parts):
                return all(self._fits_verb(part, var) for part in parts)
        return bool(
            self._words.extreme(formula, var)
            or self._words.own_verb_phrase(formula, var, str)
            or self._holding(formula, var)
            or self._has_only(formula, var)
            or self._object(formula, var)
        )

    def _has_only(self, formula: Formula, group: Var) -> bool:
        if not isinstance(formula, Every) or group.sort.member is None or not group.sort.gathers:
            return False
        plain = all(self._is_adjective(part, formula.var) for part in conjuncts(formula.body))
        return plain and formula.among == Rel(group.sort.member, formula.var, group)

    @staticmethod
    def _holding(formula: Formula, group: Var) -> tuple[Tally, Formula] | None:
        """For a count of a group's members: the tally, and what else it asks of them."""
        match formula:
            case Compare(op, Tally(measure, piece, body) as tally, int()) if op != "!=" and group.sort.member:
                if not group.sort.gathers:
                    return None
                membership = Rel(group.sort.member, piece, group)
                rest = conj(*(part for part in conjuncts(body) if part != membership))
                if membership in conjuncts(body) and (measure == "count" or (rest == TRUE and measure != "line")):
                    return tally, rest
        return None

    def _object(self, formula: Formula, var: Var) -> tuple[Rel, Var, Formula, bool] | None:
        """For a formula that relates `var` to some or all of something: the link, that thing, and its description."""
        match formula:
            case Compare(op, Tally("count", other, body), int()) if op != "!=":
                candidates = conjuncts(body)
                described = body
            case Every(other, described, body):
                candidates = (body,)
            case _:
                return None
        apart = [p for p in conjuncts(described) if is_distinctness(p) and free_vars(p) == {var, other}]
        leading = self._words.leading
        for part in sorted(candidates, key=lambda part: not (isinstance(part, Rel) and part.link in leading)):
            if not (isinstance(part, Rel) and part.positive and {part.a, part.b} == {var, other}):
                continue
            verb = self._words.verbs[part.link][part.a != var]
            certain, says_other = self._leaves_no_doubt(formula, var, part, bool(apart))
            if verb and part.link is not SAME and certain and (other.sort is PIECE or not isinstance(formula, Every)):
                rest = (p for p in conjuncts(described) if p != part and not (says_other and p in apart))
                return part, other, conj(*rest), says_other
        return None

    def _leaves_no_doubt(self, formula: Formula, var: Var, tie: Rel, apart: bool) -> tuple[bool, bool]:
        """Whether a verb and its object can put a formula with one meaning, and whether the object has "other"."""
        # "Other" has one meaning only when nothing but the subject has been mentioned.
        says_other = apart and var.id == 0 and formula in self._alone
        # "Every piece" or "the same size as a piece" would leave open whether the subject itself counts.
        likens = tie.link.reflexive and tie.link.definition is None
        return says_other or not (likens or isinstance(formula, Every)), says_other

    def _verb_phrase(self, formula: Formula, var: Var, plural: bool, tail: bool, alone: bool = False) -> str:
        match formula:
            case Is():
                return conjugated(f"is {self._words.adjective(formula)}", plural)
            case Rel(link, a, b, positive):
                verb = self._words.verbs[link][a != var] or ""
                if link is SAME and not positive:
                    verb = "is distinct from"
                    positive = True
                whom = self._name(b if a == var else a) if a != b else "themselves" if plural else "itself"
                said = f"{conjugated(verb, plural, positive)} {whom}"
                return said if positive or tail else f"({said})"
            case Join(op, parts):
                said = self._verb_list(op, parts, var, plural)
                simple = all(isinstance(part, Is) and part.positive for part in parts)
                return said if simple and alone and not self._tallies else f"({said})"
        if own := self._words.own_verb_phrase(formula, var, self._name):
            return conjugated(own, plural) if tail else f"({conjugated(own, plural)})"
        if extreme := self._words.extreme(formula, var):
            return conjugated(f"is among the {extreme}", plural)
        if isinstance(formula, Every) and self._has_only(formula, var):
            return conjugated(f"have only {self.noun(formula.var, formula.body, True)}", plural)
        counter = "every"
        many = False
        if isinstance(formula, Compare) and isinstance(formula.right, int):
            counter, many = quantifier(formula.op, formula.right) or ("", False)
        if holding := self._holding(formula, var):
            tally, rest = holding
            unit = "pip" if tally.measure == "weight" else str(tally.measure)
            nouns = self.noun(tally.var, rest, many, tail=tail) if tally.measure == "count" else unit + "s" * many
            return conjugated(f"have {counter} {nouns}", plural)
        found = self._object(formula, var)
        assert found is not None
        tie, other, rest, says_other = found
        verb = self._words.verbs[tie.link][tie.a != var] or ""
        if isinstance(formula, Every):
            nouns = self._restricted(other, rest, formula.body, tail, says_other)
        else:
            whole = formula.left.body if isinstance(formula, Compare) and isinstance(formula.left, Tally) else rest
            nouns = "".join(self._noun_parts(other, rest, many, tail, says_other, counted=whole))
            if tie.a == var and tie.link in self._words.held:
                verb = "have"
                nouns = f"{self._words.held[tie.link]} {nouns}"
            if counter == "at least one":
                counter, nouns = ("another", nouns.removeprefix("other ")) if says_other else (article(nouns), nouns)
        return f"{conjugated(verb, plural)} {counter} {nouns}"

    def _factor(self, term: Term) -> str:
        return f"({self.amount(term)})" if isinstance(term, Arithmetic | Factors) else self.amount(term)

    def amount(self, term: Term) -> str:
        match term:
            case Tally(measure, var, body):
                # A sum goes on after its nouns, so an open list of adjectives within one could run into it.
                self._tallies += 1
                text = self._tally(measure, var, body)
                self._tallies -= 1
                return text
            case Factors(inner, distinct):
                kind = "distinct prime factors of {}" if distinct else "prime factors of {} (counting repeats)"
                return "the number of " + kind.format(f"({self.amount(inner)})")
            case Arithmetic("apart", left, right):
                return f"the difference between ({self.amount(left)}) and ({self.amount(right)})"
            case Arithmetic("*", 2, right):
                return f"twice {self._factor(right)}"
            case Arithmetic("*", left, right):
                return f"{self._factor(left)} times {self._factor(right)}"
            case Arithmetic(op, left, right):
                sums = isinstance(left, Arithmetic) and left.op != "apart"
                product = isinstance(right, Arithmetic) and right.op == "*"
                first, second = (self.amount if sums else self._factor), (self.amount if product else self._factor)
                return f"{first(left)} {'plus' if op == '+' else 'minus'} {second(right)}"
        return str(term)

    def _tally(self, measure: str | Sort, var: Var, body: Formula) -> str:
        if measure == "count":
            return f"the number of {self.noun(var, body, True)}"
        what = "the pip total" if measure == "weight" else f"the number of {measure}s"
        if isinstance(body, Rel) and body.positive and var in (body.a, body.b):
            owner = body.b if body.a == var else body.a
            if body.link in (SAME, owner.sort.member):
                return f"{what} {'of' if measure == 'weight' else 'in'} {self._name(owner)}"
        pieces = f"the {self.noun(var, body, True)}"
        return what if body == TRUE else f"{what} {'of' if measure == 'weight' else 'among'} {pieces}"


def read_back(formula: Formula, words: Phrasebook) -> str:
    """A closed formula, with its variables numbered by depth, as one sentence."""
    text = Writer(words).sentence(formula) + words.note(formula)
    start = len(text) - len(text.lstrip("("))
    return f"{text[:start]}{text[start].upper()}{text[start + 1 :]}."
