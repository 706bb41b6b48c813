"""Refuses the keys that a JSON object should not have. One that was passed over could change a verdict unnoticed."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from koan.errors import InputError

#: For people's own remarks, as is any key that starts with an underscore. They are not read.
_REMARKS = frozenset(
    {"id", "number", "name", "title", "label", "description", "source"}
    | {"comment", "comments", "note", "notes", "remark", "remarks"}
)


def check_keys(data: Mapping[Any, Any], known: Collection[str], what: str) -> None:
    """Raises `InputError`, naming the first unknown key of `what`, such as "A piece", and any that it resembles."""
    for key in data:
        name = str(key)[:40]
        if key in known or key in _REMARKS or name.startswith("_"):
            continue
        meant = get_close_matches(name.lower(), [*known, *_REMARKS], n=1, cutoff=0.7)
        remedy = f'write "{meant[0]}"' if meant else "remove it"
        raise InputError(
            f"{what} has the unknown key {name!r}; {remedy}, or start it with an underscore to have it passed over."
        )
