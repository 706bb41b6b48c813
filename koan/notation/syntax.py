"""The grammar of the koan notation: from text to statements, with nothing yet known about what can be built."""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from koan.core import Relation
from koan.errors import InputError
from koan.geometry.claims import Claim, Grounded, Oriented, Related
from koan.posing.builders import PieceKind
from koan.serial import MAX_PIECES
from koan.words import Colour, Orientation, Size

#: Enough for a koan of `MAX_PIECES` pieces with every fact overruled.
MAX_CHARACTERS = 300_000


class NotationError(InputError):
    """The text is not koan notation. `column` counts characters from 1."""

    def __init__(self, message: str, column: int = 1) -> None:
        super().__init__(message)
        self.column = column


class Verb(Enum):
    """Each value is a pattern for the verb's spellings. The first that matches counts."""

    OVER = r"over\b"
    UNDER = r"\/|under\b"
    ON = r"(stacked\s+)?on\b"
    IN = r"in(side)?\b"
    HOOKED_ON = r"hook(ed|s)(\s+on)?\b"
    CARRIES = r"\^"
    LEANS_WITH = r"lean(ing|s)\s+with\b"
    COCKED_ON = r"cocked(\s+(on|against))?\b"
    CAPS = r"cap(ping|s)\b"
    BRIDGES = r"bridg(ing|es)\b"
    LEANS_ON = r"lean(ing|s)(\s+on)?\b"
    RESTS_ON = r"rest(ing|s)(\s+on)?\b"
    TOUCHES = r"touch(es|ing)\b"
    POINTS_AT = r"point(ing|s)(\s+at)?\b"


_RELATIONS = {
    Verb.ON: Relation.STACKED_ON,
    Verb.RESTS_ON: Relation.RESTS_ON,
    Verb.IN: Relation.INSIDE,
    Verb.POINTS_AT: Relation.POINTS_AT,
    Verb.TOUCHES: Relation.TOUCHES,
}
_INITIALS = {colour[0]: colour for colour in Colour if colour not in (Colour.BLACK, Colour.CYAN, Colour.CLEAR)}
_COLOURS = "|".join(Colour)
_CODE = rf"({_COLOURS}|[{''.join(_INITIALS)}])[123]\b"
#: Each piece names its colour once, so they can be counted without parsing.
_PIECE = re.compile(rf"{_CODE}|({_COLOURS})\b")
_GRAMMAR = rf"""
    start: phrase (_COMMA phrase)* (_COMMA? _BUT claim (_COMMA claim)*)?
    phrase: (piece | NUMBER) clause*
    clause: LIE | VERB (piece | NUMBER+)
    piece: LIE? (CODE | SIZE LIE? COLOUR | COLOUR SIZE)
    claim: NUMBER (LIE | NOT? GROUNDED | NOT? VERB NUMBER+ ONE_WAY?)

    CODE: /{_CODE}/
    COLOUR: /({_COLOURS})\b/
    SIZE: /({"|".join(Size)})\b/
    LIE: /({"|".join(Orientation)})\b/
    VERB: /{"|".join(verb.value for verb in Verb)}/
    NUMBER: /[0-9]{{1,6}}\b/
    GROUNDED: /grounded\b/
    NOT: /not\b/
    ONE_WAY: /one\s+way\b/
    _BUT: /but\b/
    _COMMA: /[,;]/
    %ignore /\s+/
"""
#: What to suggest, by the first of these terminals that could have come next.
_REMEDIES = {
    frozenset({"CODE", "NUMBER"}): "write a piece, such as r1 or 'small red', or a piece's number",
    frozenset({"CODE"}): "write a piece, such as r1 or 'small red'",
    frozenset({"COLOUR"}): f"add a colour ({', '.join(Colour)})",
    frozenset({"SIZE"}): "add a size (small, medium or large)",
    frozenset({"GROUNDED"}): "state a fact, such as 'not grounded' or 'touches 2'",
    frozenset({"_COMMA", "VERB"}): "put a comma between pieces, or a word such as on, touches or points at",
    frozenset({"_COMMA"}): "put a comma between facts",
    frozenset({"NUMBER"}): "give a piece's number",
}


class Link(NamedTuple):
    piece: int
    verb: Verb
    other: int
    column: int


@dataclass
class Statements:
    """What a text says. Pieces are indices, and each `int` beside a statement is the column where it was made."""

    kinds: list[PieceKind] = field(default_factory=list)
    lies: list[tuple[Oriented, int]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def read_statements(text: str) -> Statements:
    """What a text says. Raises `NotationError` if it is too long, breaks the grammar or numbers a missing piece."""
    if len(text) > MAX_CHARACTERS:
        raise NotationError(f"A koan's notation may have at most {MAX_CHARACTERS:,} characters; shorten this one.")
    if not text.strip():
        raise NotationError("The koan is empty; write its pieces, such as 'g3/y2, flat r1'.")
    # `str.lower` can change a text's length, and with it the places that errors give.
    lowered = re.sub("[A-Z]+", lambda match: match[0].lower(), text)
    if (count := sum(1 for _ in _PIECE.finditer(lowered))) > MAX_PIECES:
        raise NotationError(f"A koan may have at most {MAX_PIECES} pieces; split this one of {count}.")
    try:
        tree = _parser().parse(lowered)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _notation_error(text, error) from None
    return _Reader(tree).statements


def _notation_error(text: str, error: UnexpectedCharacters | UnexpectedToken) -> NotationError:
    expected: set[str] = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    remedy = next(remedy for terminals, remedy in _REMEDIES.items() if terminals <= expected)
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return NotationError(f"The koan stops short after character {len(text.rstrip())}; {remedy}.", len(text) + 1)
    start = error.pos_in_stream or 0
    word = re.split(r"(?<=.)[\s,;/^]", text[start : start + 20])[0]
    if re.fullmatch(r"[A-Za-z]+[0-9]+", word) and isinstance(error, UnexpectedCharacters):
        remedy = "a piece is a colour (r, y, g, b or its name) and 1, 2 or 3 pips, such as r1 or cyan3"
    return NotationError(f"The koan cannot have {word!r} at character {start + 1}; {remedy}.", start + 1)


def _column(token: Token) -> int:
    return (token.start_pos or 0) + 1


def _error_at(token: Token, problem: str, remedy: str) -> NotationError:
    return NotationError(f"{problem} (character {_column(token)}); {remedy}.", _column(token))


def _verb(token: Token) -> Verb:
    return next(verb for verb in Verb if re.fullmatch(verb.value, token))


def _tokens(tree: Tree[Token]) -> dict[str, Token]:
    return {child.type: child for child in tree.children if isinstance(child, Token)}


def _tokens_of_type(tree: Tree[Token], name: str) -> list[Token]:
    return [child for child in tree.children if isinstance(child, Token) and child.type == name]


class _Reader:
    def __init__(self, tree: Tree[Token]) -> None:
        self.statements = Statements()
        self.count = sum(1 for _ in tree.find_data("piece"))
        for child in tree.children:
            assert isinstance(child, Tree)
            (self._phrase if child.data == "phrase" else self._claim)(child)

    def _index(self, node: Token | Tree[Token], subject: int | None = None) -> int:
        """The piece that a number names, or the new piece that is written out here."""
        if isinstance(node, Tree):
            return self._new_piece(node)
        if not 1 <= int(node) <= self.count:
            remedy = f"pieces are numbered from 1 as written, up to {self.count}" if self.count else "write one first"
            raise _error_at(node, f"There is no piece {node}", remedy)
        if int(node) - 1 == subject:
            raise _error_at(node, f"Piece {node} is related to itself", "give another piece's number")
        return int(node) - 1

    def _new_piece(self, tree: Tree[Token]) -> int:
        words = _tokens(tree)
        lies = _tokens_of_type(tree, "LIE")
        if code := words.get("CODE"):
            kind = _INITIALS.get(code[:-1]) or Colour(code[:-1]), list(Size)[int(code[-1]) - 1]
        else:
            kind = Colour(words["COLOUR"]), Size(words["SIZE"])
        index = len(self.statements.kinds)
        self.statements.kinds.append(kind)
        self.statements.lies += [(Oriented(index, Orientation(lie)), _column(lie)) for lie in lies]
        return index

    def _phrase(self, tree: Tree[Token]) -> None:
        head, *clauses = tree.children
        subject = self._index(head)
        for clause in clauses:
            assert isinstance(clause, Tree)
            word, *objects = clause.children
            assert isinstance(word, Token)
            if word.type == "LIE":
                self.statements.lies.append((Oriented(subject, Orientation(word)), _column(word)))
                continue
            for node in objects:
                other = self._index(node, subject)
                if other == subject:
                    raise _error_at(word, f"Piece {other + 1} is related to itself", "name another")
                self.statements.links.append(Link(subject, _verb(word), other, _column(word)))
                subject = other if isinstance(node, Tree) else subject

    def _claim(self, tree: Tree[Token]) -> None:
        words = _tokens(tree)
        first, *numbers = _tokens_of_type(tree, "NUMBER")
        piece = self._index(first)
        holds = "NOT" not in words
        if "LIE" in words:
            self.statements.claims.append(Oriented(piece, Orientation(words["LIE"])))
        elif "GROUNDED" in words:
            self.statements.claims.append(Grounded(piece, holds))
        else:
            relation = _RELATIONS.get(_verb(words["VERB"]))
            column = _column(words["VERB"])
            if relation is None:
                choices = "stacked on, rests on, inside, points at or touches"
                raise NotationError(f"After 'but', state a single fact (character {column}): use {choices}.", column)
            if "ONE_WAY" in words and relation is not Relation.TOUCHES:
                raise _error_at(words["ONE_WAY"], "Only touching can be 'one way'", "leave it out")
            others = [self._index(number, piece) for number in numbers]
            self.statements.claims += [Related(piece, relation, j, holds, "ONE_WAY" in words) for j in others]
