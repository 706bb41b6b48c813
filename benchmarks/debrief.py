"""How fast the debrief is: `python benchmarks/debrief.py`.

An update is one koan's stone applied to every rule of the space, with none yet ruled out: the slowest case. The rounds
are 30 of the probe koans, marked by a rule of the built-in deck.
"""

import random
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial

from companion.game import events
from companion.game.history import History
from companion.game.sighting import Sighting
from companion.game.words import Choice, Mode, Purpose, Settings, Statement, stone_for
from companion.rules import Rule, builtin_deck
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.debrief import debrief
from companion.teaching.analysis.evidence import FittingRules, number_in_space
from companion.teaching.analysis.hints import hints
from companion.teaching.analysis.progress import progress
from companion.teaching.analysis.rule_space import RuleSpace, space_for
from companion.teaching.analysis.vocabularies import analysis_vocabulary
from companion.teaching.quizzes import quiz
from companion.teaching.records import masters_record, records_of
from koan.graphs import GRAPHS
from koan.stash import ARCADE, CLASSIC
from koan.variants import AnyKoan, AnySet

SETS: dict[str, tuple[AnySet, Settings]] = {
    "classic": (CLASSIC, Settings()),
    "arcade": (ARCADE, Settings(colours=ARCADE.colours, copies=ARCADE.copies)),
    "graphs": (GRAPHS, Settings(pyramids=False, graphs=True)),
}
ROUNDS, KOANS, UPDATES = 6, 30, 100


def report(name: str, jobs: Iterable[Callable[[], object]], target: str = "") -> None:
    times_ms = []
    for job in jobs:
        start = time.perf_counter()
        job()
        times_ms.append(1000 * (time.perf_counter() - start))
    median, worst = statistics.median(times_ms), max(times_ms)
    print(f"  {name:<16}median {median:8.1f} ms   worst {worst:8.1f} ms   of {len(times_ms):<4}{target}")


def played(rule: Rule, settings: Settings, rng: random.Random) -> History:
    told: list[events.Event] = [events.TableSet(settings), events.RoundStarted(f"{rng.random()}", Mode.FREE)]
    told.append(events.RuleSet(Statement(rule.text, rule.reading)))
    for world in rng.sample(
        [world for world in vocabulary_of(rule.stash).language.probes if len(world.koan) <= 6], KOANS
    ):
        seen = Sighting.stated(world.koan)
        told += [
            events.DraftsChanged((seen,)),
            events.KoanMarked(seen.id, stone_for(rule.holds(world.koan)), Purpose.TURN),
        ]
    return History().then(told)


def update(space: RuleSpace, stash: AnySet, koan: AnyKoan) -> float:
    return FittingRules.at_first(space).after([vocabulary_of(stash).world(koan)], white=True).weight


def measure(stash: AnySet, settings: Settings) -> None:
    report("make the space", [partial(space_for, stash)])
    space, deck, rng = space_for(stash), builtin_deck(stash).rules, random.Random(0)
    report("update", (partial(update, space, stash, world.koan) for world in space.probes[:UPDATES]), "target 200 ms")
    rounds = [played(rule, settings, rng) for rule in rng.sample(deck, ROUNDS)]
    report("hints", (partial(hints, masters_record(each, {}), progress(each.game.round)) for each in rounds))
    records = [records_of(each.then([events.InterventionSettled(Choice.RESIGN)]), {})[0] for each in rounds]
    report("whole debrief", (partial(debrief, record) for record in records))
    report("quiz", (partial(quiz, record) for record in records))

    tracemalloc.start()
    another = RuleSpace(analysis_vocabulary(stash).lexicon(stash), space.probes)
    kept_mb, peak_mb = (size / 2**20 for size in tracemalloc.get_traced_memory())
    tracemalloc.stop()
    among = sum(number_in_space(rule, space) is not None for rule in deck)
    print(f"  {another.enumerated:,} rules merge into {len(another):,}, with {among} of the deck's {len(deck)}")
    print(f"  the space keeps {kept_mb:.0f} MB, and takes {peak_mb:.0f} MB to make")


if __name__ == "__main__":
    for name, (stash, settings) in SETS.items():
        print(name)
        measure(stash, settings)
