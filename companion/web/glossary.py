"""The picture glossary: the game's own words, and those of its rules."""

import re
from dataclasses import dataclass
from functools import cache

from companion.game.words import Settings
from companion.rules import definitions_for
from companion.web.drawings import koan_uri
from koan.graphs import parse_graph
from koan.notation import parse_koan


@dataclass(frozen=True)
class Example:
    """A koan's notation, a caption, and its stone if it has one."""

    notation: str
    caption: str
    stone: str | None = None


@dataclass(frozen=True)
class Entry:
    """A word and its meaning. `forms` is a regular expression for the word as pages use it, in any case."""

    word: str
    meaning: str
    examples: tuple[Example, ...] = ()
    forms: str = ""

    @property
    def slug(self) -> str:
        return re.sub(r"\W+", "-", self.word.lower())


#: The game's words are explained with one rule, which no first game has, two koans, and a third that disproves a guess.
_RULES = {False: "it has a stack", True: "there is a circle"}
_KOANS = {False: ("g3/r2, b1", "flat g2, b1", "b2/y1"), True: ("c1>s2", "t1>s2", "c1, t2>t2")}
_WRONG_GUESSES = {False: "it has a large piece", True: "an arrow starts at a circle"}

#: For each defined word of the rules: how pages write it, and koans, each with a rule that it follows as its caption.
PYRAMID_EXAMPLES: dict[str, tuple[str, dict[str, str]]] = {
    "upright": ("upright", {"r3, b1": "Every piece is upright"}),
    "flat": ("flat", {"flat g3, y2": "A green piece is flat"}),
    "weird": ("weird", {"r3^b1": "A blue piece is weird", "flat r3, y2 leans on 1": "A yellow piece is weird"}),
    "grounded": ("(?:un)?grounded", {"g3/y2": "Exactly one piece is grounded"}),
    "touches": ("touch(?:es|ing)", {"r3 touches b2, g1": "A red piece touches a blue piece"}),
    "points at": (
        "points? at|pointed at|pointing at",
        {"flat y2, b3; 1 points at 2": "A yellow piece points at a blue piece"},
    ),
    "stacked on": ("stacked", {"b3/r2": "A red piece is stacked on a blue piece"}),
    "stack, tower": ("stacks?|towers?", {"y2/g2/r2, b1": "There is exactly one stack"}),
    "on top of, rests on": ("on top of|rests? on", {"g3^r1": "A red piece is on top of a green piece"}),
    "above, below": ("", {"b3/y2/r2": "A red piece is above a blue piece"}),
    "inside, covers": ("", {"r1/y3": "A red piece is inside a yellow piece"}),
    "partly inside": ("partly inside", {"b2/y2": "A blue piece is partly inside a yellow piece"}),
    "tree": ("trees?", {"g3/y2/r1": "There is a tree"}),
    "nest": ("nests?", {"r1/g2/y3": "There is a nest"}),
    "cluster": ("clusters?", {"r2 touches b2, g1": "There is exactly one cluster"}),
    "higher, highest": ("higher|highest", {"g2/r1, b2": "All the highest pieces are red"}),
    "tallest, shortest": ("tallest|shortest", {"r2/r2/r2, b3/b2": "Every tallest stack has exactly 3 pieces"}),
    "same way, opposite ways, at right angles": (
        "same way|opposite ways|at right angles",
        {"r2, b3": "Two pieces point the same way"},
    ),
    "parallel": ("parallel", {"g1, y3": "A green piece is parallel to a yellow piece"}),
    "tip to tip": (
        "tip to tip",
        {"flat r3, flat b3; 1 points at 2, 2 points at 1, 1 touches 2": "Two pieces are tip to tip"},
    ),
    "closer, closest, furthest": (
        "closer|closest|furthest",
        {"r2 touches b2, g2": "A blue piece is closer to a red piece than a green piece is"},
    ),
    "between": ("", {"r2, y2, b2": "A yellow piece is between a red piece and a blue piece"}),
    "in a line": ("in a line", {"r1, y1, g1": "All the pieces are in a line"}),
    "top, bottom of a stack": ("", {"b3/g2/r1": "The top piece of every stack is red"}),
    "smaller, larger going up": ("going up", {"y3/b2/g1": "Every stack gets smaller going up"}),
    "pips": ("pips?", {"r1, y2, b3": "There are exactly 6 pips"}),
    "largest, smallest": ("largest|smallest", {"g2, g2, r1": "All the largest pieces are green"}),
    "every, all": ("", {"b2, y1": "Every red piece is flat"}),
    "or": ("", {"r2, b2": "It has a red piece or a blue piece"}),
    "even": ("", {"y3, b1": "The number of red pieces is even"}),
}
GRAPH_EXAMPLES: dict[str, tuple[str, dict[str, str]]] = {
    "node": ("nodes?", {"t1, c2, s3": "There are exactly 3 nodes"}),
    "arrow, edge": ("arrows?", {"c1>s2": "There is exactly one arrow"}),
    "self-loop": ("self-loops?", {"c1>c1, s2": "There is a self-loop"}),
    "loop": ("", {"t1>t1": "There is a self-loop", "c1>s2>t3>c1": "There is a cycle"}),
    "points at": ("points? at|pointed at", {"c1>s2, t3": "A circle points at a square"}),
    "repeated arrow": ("repeated arrows?", {"c1>s2, c1>s2": "There is a repeated arrow"}),
    "two-way arrow": ("two-way arrows?", {"c1<>t2": "There is a two-way arrow"}),
    "in-, out-degree": ("(?:in-|out-)?degree", {"c1>s2, t3>s2": "A square has in-degree 2"}),
    "attached arrow": ("", {"c1>s2>t3": "A square has exactly 2 attached arrows"}),
    "adjacent, neighbour": ("adjacent|neighbours?", {"s1>t2, c3": "Every triangle has a square neighbour"}),
    "source, sink": ("sources?|sinks?", {"t1>s2>c3": "Every sink is a circle"}),
    "path": ("paths?", {"c1>t2>s3": "There is a path from a circle to a square"}),
    "reaches": ("reach(?:es)?", {"t1>c2>s3": "Every triangle can reach a square"}),
    "cycle": ("cycles?", {"c1>s2>t3>c1": "There is a cycle"}),
    "counting cycles": ("", {"c1<>s2, c1>s2": "There is exactly one cycle"}),
    "connected": ("connected", {"c1>s2<t3": "The graph is connected"}),
    "strongly connected": ("strongly connected", {"c1>s2>t3>c1": "The graph is strongly connected"}),
    "every, all": ("", {"s1>t2": "Every circle points at a square"}),
    "or": ("", {"c1>s2": "There is a circle or a square"}),
    "even": ("", {"c1, s2": "There is an even number of arrows"}),
}


@cache
def game_words(graphs: bool) -> tuple[Entry, ...]:
    terms = Settings(graphs=graphs).terms
    rule = _RULES[graphs]
    white, black, third = _KOANS[graphs]
    follows = Example(white, f"Follows a rule such as “{rule}”", "white")
    breaks = Example(black, "Does not follow it", "black")
    made_of = "A drawing of shapes and arrows" if graphs else "One or more pyramids, set apart from the rest"
    koan = terms.koan
    return (
        Entry(
            koan, f"{made_of}. Each is an experiment on the secret rule.", (Example(white, f"One {koan}"),), f"{koan}s?"
        ),
        Entry(
            "mark" if graphs else "stone",
            f"A {koan}’s mark: {terms.white} if it follows the rule, and {terms.black} if it does not.",
            (follows, breaks),
            "stones?",
        ),
        Entry("Buddha-nature", f"What a {koan} has if it follows the rule.", (follows,), "buddha-nature"),
        Entry(
            "master",
            f"The player who knows the rule. Call “Master”, or “Tell me”, to have your {koan} marked.",
            (Example(black, f"“Master?” “{terms.black.capitalize()}.”", "black"),),
            "master",
        ),
        Entry(
            "student",
            f"Anyone who is trying to find the rule, by building {koan}s and guessing.",
            (Example(black, "“What if I change one thing?”"),),
            "students?",
        ),
        Entry(
            "Mondo",
            f"Also “Quiz time”. Before a {koan} is marked, every student secretly votes on which mark it will get.",
            (Example(third, f"{terms.white.capitalize()} or {terms.black}?"),),
            "mondos?|quiz time",
        ),
        Entry(
            "guessing stone",
            "You win one for a right vote in a Mondo, and pay one to guess the rule. In free mode guesses are free.",
            (Example(third, f"You voted {terms.white}, and win a guessing stone", "white"),),
            "guessing stones?",
        ),
        Entry(
            "counterexample",
            f"A {koan} that proves a guess wrong, because the guess and the rule disagree about it.",
            (Example(third, f"It is {terms.white}, so “{_WRONG_GUESSES[graphs]}” is not the rule", "white"),),
            "counterexamples?",
        ),
        Entry(
            "enlightened",
            f"You have won: no {koan} can disprove your guess, even if your words are not the master’s.",
            (follows, breaks),
            "enlightened",
        ),
        *(() if graphs else (_BREAK_DOWN,)),
    )


_BREAK_DOWN = Entry(
    "break down",
    "Take a koan apart when pieces run out. It stays in the log.",
    (Example("g3/y2/r1", "Its three pieces can be used again"),),
    "(?:break|broken) down",
)


@cache
def rule_words(graphs: bool) -> tuple[Entry, ...]:
    examples = GRAPH_EXAMPLES if graphs else PYRAMID_EXAMPLES
    entries = []
    for word, meaning in definitions_for(Settings(graphs=graphs).components).items():
        forms, koans = examples.get(word, ("", {}))
        entries.append(Entry(word, meaning, tuple(Example(*each) for each in koans.items()), forms))
    return tuple(entries)


def linked_words(graphs: bool, of_rules: bool = True) -> dict[str, str]:
    """The forms of each word that a page links, by its entry's slug. Away from a game, “flat” is an everyday word."""
    entries = (*game_words(graphs), *(rule_words(graphs) if of_rules else ()))
    return {entry.slug: entry.forms for entry in entries if entry.forms}


@cache
def picture(notation: str, graphs: bool = False) -> str:
    """An `img` element's address for an example. They are kept, since posing the pieces takes a search."""
    return koan_uri(parse_graph(notation) if graphs else parse_koan(notation))
