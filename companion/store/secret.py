"""The install's secret, from which every code and token check is derived."""

import hmac
import secrets
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from koan.files import write_atomically

#: No 0, 1, I, L, O or U, which are misread and mistyped.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
_BYTES = 32


def new_code(length: int, taken: Container[str]) -> str:
    while (code := "".join(secrets.choice(ALPHABET) for _ in range(length))) in taken:
        pass
    return code


def tidy_code(typed: str) -> str:
    """A code as it is compared: in capitals, without spaces or dashes."""
    return "".join(filter(str.isalnum, typed.upper()))


@dataclass(frozen=True)
class Secret:
    value: bytes = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> Self:
        """The secret in a file that only its owner can read, made if there is none. Raises `OSError`."""
        if not path.exists() or path.stat().st_size != _BYTES:
            write_atomically(path, secrets.token_bytes(_BYTES), mode=0o600)
        return cls(path.read_bytes())

    def sign(self, *parts: str) -> str:
        return hmac.new(self.value, "\0".join(parts).encode(errors="replace"), "sha256").hexdigest()

    def code(self, *parts: str) -> str:
        """Sixteen characters for a person to copy, in fours: 78 bits."""
        number = int(self.sign(*parts), 16)
        letters = ""
        for _ in range(16):
            number, index = divmod(number, len(ALPHABET))
            letters += ALPHABET[index]
        return "-".join(letters[start : start + 4] for start in range(0, 16, 4))

    def master_key(self, table: str, tenure: str) -> str:
        return self.code("master", table, tenure)

    def teacher_key(self, lesson: str) -> str:
        return self.code("teacher", lesson)

    def accepts(self, typed: str, *parts: str) -> bool:
        return hmac.compare_digest(tidy_code(typed).encode(), tidy_code(self.code(*parts)).encode())
