"""Random parts of rules about pyramids, for the generator."""

import random
from collections.abc import Callable

from koan.stash import Stash
from koan.words import Size


class PyramidRuleParts:
    """Parts for one rule, in which no adjective comes twice."""

    def __init__(self, rng: random.Random, stash: Stash) -> None:
        self.pick = rng.choice
        self._unused = [*stash.colours, *Size, "upright", "flat", "ungrounded"]
        rng.shuffle(self._unused)

    def adjective(self) -> str:
        return str(self._unused.pop())

    def count(self) -> str:
        return self.pick(("at least 2", "exactly 1", "exactly 2", "at least 3", "at most 1"))

    def verb(self) -> str:
        return self.pick(("touches", "points at", "rests on", "is larger than", "is pointed at by"))

    def aspect(self) -> str:
        return self.pick(("colour", "size", "orientation"))

    def amount(self) -> str:
        return self.pick(("the number of {} pieces", "the pip total of the {} pieces")).format(self.adjective())

    def simple(self) -> str:
        forms: tuple[Callable[[], str], ...] = (
            lambda: f"there is {self.pick(('at least one', 'no'))} {self.adjective()} piece",
            lambda: f"there is at least one {self.adjective()} {self.adjective()} piece",
            lambda: f"there are {self.count()} {self.adjective()} pieces",
            lambda: f"every piece is {self.adjective()}",
            lambda: f"the number of {self.aspect()}s is {self.pick(('exactly 1', 'exactly 2', 'at least 3'))}",
            lambda: f"{self.pick(('some', 'no'))} piece {self.verb()} a piece",
        )
        return self.pick(forms)()

    def subtle(self) -> str:
        forms: tuple[Callable[[], str], ...] = (
            lambda: f"{self.amount()} is {self.pick(('odd', 'even', 'at least 4', 'exactly 3'))}",
            lambda: f"every {self.adjective()} piece is {self.adjective()}",
            lambda: f"some {self.adjective()} piece {self.verb()} a piece",
            lambda: f"some {self.adjective()} piece {self.verb()} some {self.adjective()} piece",
            lambda: f"every {self.adjective()} piece {self.verb()} a piece",
            lambda: f"some piece {self.pick(('touches', 'points at'))} a piece of the same {self.aspect()}",
            lambda: f"{self.amount()} is {self.pick(('prime', 'a multiple of 3'))}",
            lambda: f"all the {self.pick(('largest', 'smallest'))} pieces are {self.adjective()}",
        )
        return self.pick(forms)()
