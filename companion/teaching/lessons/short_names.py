"""The names that pupils see of each other. Anyone with a lesson's code can see them, so they have no surname."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count

from companion.game.names import name_key

#: What tells namesakes apart.
_NUMBERED = re.compile(r"(.+?)( \(\d+\))?")
#: Scripts in which the family name comes first, with no space after it.
_UNSPACED = ("CJK", "HANGUL")


def short_names(listed: Sequence[str], typed: Sequence[str] = ()) -> list[str]:
    """Each name in the shortest form that no other has, such as “Zoë M”, or “Sam Le” beside “Sam Lo”.

    Those that pupils have `typed` come last and change no other, or typing names would spell out a surname.
    """
    forms = [_forms(name) for name in listed]
    users = Counter(key for own in forms for key in set(map(name_key, own)))
    found = [next((form for form in own if users[name_key(form)] == 1), own[-1]) for own in forms]
    taken = set(map(name_key, found))
    for name in typed:
        own = chain(_forms(name), (f"{name} ({number})" for number in count(2)))
        found.append(next(form for form in own if name_key(form) not in taken))
        taken.add(name_key(found[-1]))
    return found


def _forms(name: str) -> list[str]:
    """From the shortest to the whole name."""
    parts = _NUMBERED.fullmatch(name)
    bare, number = (parts[1], parts[2] or "") if parts else (name, "")
    return [*(form + number for form in _shortened(bare)), name]


def _shortened(name: str) -> list[str]:
    family, comma, given = name.partition(",")
    words = family.split()
    if comma and words and given.split():
        words = [given.split()[0], *words]
    if words and unicodedata.name(name[0], "").startswith(_UNSPACED):
        given = " ".join(name.split()[1:]) or name[1:]
        return [f"…{given}"] if given else []
    if len(words) < 2 or not words[-1][0].isalpha():
        return []
    first, last = words[0], words[-1]
    initials = " ".join(word[0] for word in words[1:])
    return [f"{first} {last[0]}", f"{first} {initials}", *(f"{first} {last[:size]}" for size in range(2, len(last)))]
