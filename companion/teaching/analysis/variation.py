"""Whether one koan is another with a single thing changed, however the pieces of each are numbered."""

from collections import Counter

from companion.teaching.analysis.vocabularies import analysis_vocabulary
from koan.variants import AnyKoan

#: Matchings tried before two koans count as far apart. Only large koans of many like pieces come near it.
_MOST_MATCHINGS = 2000


def single_change(before: AnyKoan, after: AnyKoan) -> tuple[str, ...] | None:
    """The one change, such as "a colour changed"; no changes if the koans are alike; None if it takes more."""
    vocabulary = analysis_vocabulary(before)
    if vocabulary is not analysis_vocabulary(after):
        return None
    small, large = sorted((before, after), key=len)
    few, many = vocabulary.things(small), vocabulary.things(large)
    least = len(large) - len(small) + (Counter(few) - Counter(many)).total()
    if least > 1:
        return None
    grown = "added" if len(after) > len(before) else "taken away"
    choices = [sorted(range(len(many)), key=lambda j: (many[j] == kind, -j)) for kind in few]
    best: tuple[str, ...] | None = None
    # A matching has, for the first few things of the smaller koan, the thing of the larger that each is taken to be.
    # They are tried depth first. More matches never mend a difference, so a second ends the branch.
    waiting: list[tuple[int, ...]] = [()]
    for _ in range(_MOST_MATCHINGS):
        if not waiting or (best is not None and len(best) == least):
            break
        matching = waiting.pop()
        found = vocabulary.differences(small, large, grown, matching)
        if len(found) > (1 if best is None else 0):
            continue
        if len(matching) == len(choices):
            best = tuple(found)
        else:
            waiting += [(*matching, other) for other in choices[len(matching)] if other not in matching]
    return best
