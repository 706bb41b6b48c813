"""How careless wordings fare, and their processor time: `python benchmarks/wordings.py [FILE]`.

A file has one wording a line, then "=>" and its meaning. It is about graphs if its name says so.
"""

import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from companion.rules import Rule, RuleError, parse_rule
from koan.graphs import GRAPHS
from koan.stash import CLASSIC


def verdicts(rule: Rule) -> list[bool]:
    return [rule.truth(world, {}) for world in rule.vocabulary.language.probes]


def measure(path: Path) -> None:
    stash = GRAPHS if "graph" in path.name else CLASSIC
    outcomes: Counter[str] = Counter()
    times_ms = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        text, meaning = re.split(r" [=~!]> ", line)
        meant = verdicts(parse_rule(meaning, stash))
        start = time.process_time()
        try:
            rule = parse_rule(text, stash)
        except RuleError as error:
            times_ms.append(1000 * (time.process_time() - start))
            offered = (verdicts(parse_rule(reading, stash)) for reading in error.readings)
            outcomes["one tap away" if meant in offered else "missed"] += 1
        else:
            times_ms.append(1000 * (time.process_time() - start))
            outcomes["as typed" if verdicts(rule) == meant else "misread"] += 1
    print(f"{path.name}: {dict(outcomes)}; median {statistics.median(times_ms):.0f} ms, worst {max(times_ms):.0f} ms")


if __name__ == "__main__":
    for each in map(Path, sys.argv[1:] or sorted((Path(__file__).parents[1] / "tests/rules/wording").glob("*.txt"))):
        measure(each)
