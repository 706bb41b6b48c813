"""The pages of the manual, taken apart."""

import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).parents[2]
_FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)


@dataclass(frozen=True)
class Page:
    """`name` is its path from the project's folder."""

    name: str

    @property
    def path(self) -> Path:
        return ROOT / self.name

    @cached_property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @cached_property
    def prose(self) -> str:
        return _FENCED.sub("", self.text)

    def blocks(self, *languages: str) -> list[str]:
        return [textwrap.dedent(body) for _, language, body in _FENCED.findall(self.text) if language in languages]

    @property
    def languages(self) -> set[str]:
        return {language for _, language, _ in _FENCED.findall(self.text)}

    @property
    def spans(self) -> list[str]:
        """What is between backticks in the prose."""
        return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    @property
    def links(self) -> list[str]:
        """The targets of its links and images."""
        return re.findall(r"\]\(([^)\s]+)\)", self.prose)

    @property
    def anchors(self) -> set[str]:
        """As GitHub makes them."""
        headings = re.findall(r"^#+ (.+)$", self.prose, re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def rows(self, heading: str) -> list[list[str]]:
        """The cells of every table whose first column has that heading."""
        tables = re.findall(rf"^\| {re.escape(heading)} \|.*\n\|[-|]+\n((?:\|.*\n)+)", self.prose, re.M)
        assert tables, f"{self.name} has no table headed {heading}."
        return [line[2:-2].split(" | ") for table in tables for line in table.splitlines()]

    def follow(self, link: str) -> "Page":
        target = link.partition("#")[0]
        return Page(str((self.path.parent / target).resolve().relative_to(ROOT.resolve()))) if target else self


PAGES = [Page(name) for name in ("README.md", "models/README.md", "benchmarks/tables/README.md")]
PAGES += [Page(path.relative_to(ROOT).as_posix()) for path in sorted((ROOT / "docs").rglob("*.md"))]
