"""How fast the rule engine is: `python benchmarks/rules.py`, on the reference rules, koans and guesses in tests/.

Parsing and judging are timed by the processor's clock. A guess is timed by the wall, as its solver is another process.
"""

import gzip
import json
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from companion.rules import Outcome, parse_rule, settle
from koan.serial import koan_from_json

TESTS = Path(__file__).parents[1] / "tests"
DEADLINE_S = 5.0
#: True of every koan, since each contact has two ends, but slow to prove case by case.
HARD_GUESS = (
    "an even number of pieces touch an odd number of pieces, or there are at least 14 flats",
    "at least one piece",
)


def load(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def report(name: str, times_s: Sequence[float], target: str) -> None:
    median, worst = statistics.median(times_s) * 1000, max(times_s) * 1000
    print(f"{name:<16}median {median:9.3f} ms   worst {worst:9.3f} ms   of {len(times_s):<4} target {target}")


def timed_guess(rule: str, guess: str) -> tuple[float, Outcome]:
    pair = parse_rule(rule), parse_rule(guess)
    start = time.monotonic()
    outcome = settle(*pair, seconds_left=lambda: start + DEADLINE_S - time.monotonic()).outcome
    return time.monotonic() - start, outcome


def main() -> None:
    reference = load(TESTS / "rules" / "reference.json.gz")
    koans = [koan_from_json(each) for each in load(TESTS / "data" / "reference-koans.json.gz")["koans"]]
    parsing, judging = [], []
    for case in reference["rules"]:
        start = time.process_time()
        rule = parse_rule(case["text"])
        parsed = time.process_time()
        for koan in koans:
            rule.holds(koan)
        parsing.append(parsed - start)
        judging.append((time.process_time() - parsed) / len(koans))
    report("parse a rule", parsing, "50 ms")
    report("judge a koan", judging, "0.2 ms")
    guesses = [timed_guess(case["rule"], case["guess"]) for case in reference["guesses"]]
    report("settle a guess", [seconds for seconds, _ in guesses], "500 ms")
    print("outcomes:", ", ".join(f"{n} {outcome}" for outcome, n in Counter(o for _, o in guesses).items()))
    seconds, outcome = timed_guess(*HARD_GUESS)
    print(f"a guess that is too hard: {outcome} after {seconds:.2f} s, target {DEADLINE_S:.0f} s")


if __name__ == "__main__":
    main()
