"""What the app's koans tell beyond their stones: `python benchmarks/leaks.py [TRIALS]`.

The student knows the code and the rules in play, and is even told the koans that were drawn, so no real one guesses
better. For each draw, the chance that they name the rule is worked out exactly.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from companion.rules import Level, Rule, builtin_deck, generate
from companion.rules.balancing import Bools, Pool, Weights, balanced, suspects
from companion.rules.counterexample_pool import pooled, weighted
from companion.rules.koan_search import DrawnKoan
from companion.rules.openings import MOST_TRIED, koans_to_try, opening_from, split_pair
from companion.rules.pyramids.setting_out import has_close_call
from companion.teaching.analysis.rule_space import space_for
from koan.graphs import GRAPHS
from koan.stash import CLASSIC
from koan.variants import AnySet


def told(fits: Bools, weights: Weights) -> dict[str, float]:
    """How often the rule is named, by the best guesser and by the stones alone, and the bits that are told by each.

    Rule `r` can show choice `i` if `fits[r, i]`, and does so by `weights[r, i]`. One that has no choice is left out.
    """
    fits, weights = (each[(fits * weights).any(axis=1)] for each in np.broadcast_arrays(fits, weights))
    shown = fits * weights / (fits * weights).sum(axis=1, keepdims=True) / len(fits)
    fitting = np.maximum(fits.sum(axis=0), 1)
    beyond = np.maximum(shown * fitting / np.maximum(shown.sum(axis=0), 1e-300), 1e-300)
    return {
        "named": shown.max(axis=0, initial=0).sum(),
        "by stones": (shown / fitting).sum(),
        "stones' bits": (shown * np.log2(max(len(fits), 1) / fitting)).sum(),
        "bits beyond": (shown * np.log2(beyond)).sum(),
    }


def openings(rules: Sequence[Rule], stash: AnySet, rng: random.Random) -> Iterator[dict[str, float]]:
    """What is `told` by the opening for a fixed rule, with the shares that are a pair and that need a search."""
    while True:
        tried = list(islice(koans_to_try(stash, rng), MOST_TRIED))
        small = islice(rules[0].vocabulary.small_koans(rng), 150)
        white = Pool([*map(DrawnKoan.ready, tried), *small], stash).verdicts(rules)
        choices: dict[tuple[tuple[int, bool], ...], list[int]] = {}
        pairs = searches = 0
        for number, rule in enumerate(rules):
            stones = tuple((tried.index(koan), rule.holds(koan)) for koan in opening_from(tried, rule))
            searches += (is_short := stones[0][1] == stones[-1][1])
            pairs += len(stones) == 2
            others = map(int, np.flatnonzero(white[number] != stones[0][1]))
            for each in [(*stones, (other, not stones[0][1])) for other in others] if is_short else [stones]:
                choices.setdefault(each, []).append(number)
        fits = np.array([np.all([white[:, koan] == stone for koan, stone in each], axis=0) for each in choices]).T
        weights = np.array([np.bincount(each, minlength=len(rules)) for each in choices.values()], np.float64).T
        yield told(fits, weights) | {"pairs": pairs / len(rules), "searched": searches / len(rules)}


def counterexamples(rules: Sequence[Rule], stash: AnySet, rng: random.Random) -> Iterator[dict[str, float]]:
    """What is `told` by the counterexample to a guess that fits the app's own opening, and the share that are near.

    The floor is the bits beyond of a master who is told the very rules, and does not care whether a koan is near.
    What is told by a close call is not counted, but their share is, in five counterexamples to each guess.
    """
    while True:
        if not (pair := split_pair(rng.choice(rules), rng)):
            continue
        fitting = [rule for rule in rules if rule.holds(pair[0]) and not rule.holds(pair[1])]
        guess = fitting.pop(rng.randrange(len(fitting)))
        if fitting:
            pool = Pool([*pooled(guess, pair, rng), *pooled(guess, (), rng)], stash)
            suits = pool.verdicts(fitting) != pool.verdicts([guess])
            weights = weighted(pool, guess, [(pair[0], True), (pair[1], False)])
            near = np.array([each.based_on is not None for each in pool.candidates])
            unbalanced = told(suits, np.where(near, 0.85, 0.15))
            yield told(suits, weights) | {
                "floor": told(suits, balanced(np.ones(len(near)), np.ones(len(suits)), suits))["bits beyond"],
                "near": np.mean(suits @ (weights * near) / np.maximum(suits @ weights, 1e-30)),
                "close calls": close_share(pool, suits * weights),
                "gain if unbalanced": unbalanced["named"] - unbalanced["by stones"],
            }


def close_share(pool: Pool, weights: Weights) -> float:
    """How often the koan is a close call for some rule, if rule `r` chooses koan `i` by `weights[r, i]`."""
    chances = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)).sum(axis=0)
    chosen = random.Random(len(weights)).choices(pool.candidates, (chances + 1e-30).tolist(), k=5)
    built = [koan for each in chosen if (koan := each.build())]
    return sum(map(has_close_call, built)) / max(len(built), 1)


def main(trials: int) -> None:
    rng = random.Random(0)
    for kind, stash in (("pyramids", CLASSIC), ("graphs", GRAPHS)):
        made = dict.fromkeys(generate(level, rng, stash) for level in Level for _ in range(20))
        families = {
            "deck": builtin_deck(stash).rules,
            "other rules": [rule for rule in made if rule not in suspects(stash)],
            "simplest rules": [Rule("", space_for(stash).formula(number), stash) for number in range(1000)],
        }
        for name, rules in families.items():
            for game, count in ((openings, trials // 2), (counterexamples, trials)):
                found = list(islice(game(rules, stash, rng), count))
                figures = ", ".join(f"{key} {np.mean([each[key] for each in found]):.3f}" for key in found[0])
                print(f"{kind}, {name} ({len(rules)}), {game.__name__}: {figures}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 16)
