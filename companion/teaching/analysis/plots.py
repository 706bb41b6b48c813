"""The debrief's plots as inline SVG. They need no script, take their colours from the page, and print in black.

Each has a label that says what it shows. Its figures also stand in a table, and no mark differs by colour alone.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from companion.teaching.analysis.debrief import Debrief, Finding

# At a phone's width, one unit is about one pixel.
_WIDTH, _HEIGHT = 360, 196
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 352, 16, 156
_MOST_LABELS = 12


def _tag(name: str, *children: str, **attributes: object) -> Markup:
    """Text and values are escaped. In an attribute's name an underscore is a hyphen, and `kind` is its class."""
    pairs = (
        Markup(' {}="{}"').format(
            "class" if key == "kind" else key.replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else value
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, Markup().join(pairs), Markup().join(children))


@dataclass(frozen=True)
class _Frame:
    """One slot for each label along the bottom. `ticks` name heights, from 0 at the bottom to 1 at the top."""

    labels: Sequence[str]
    axis: str
    ticks: Mapping[float, str]

    @property
    def slot(self) -> float:
        return (_RIGHT - _LEFT) / max(len(self.labels), 1)

    @property
    def radius(self) -> float:
        return min(4.5, max(1.5, self.slot / 2.6))

    def x(self, index: int) -> float:
        return _LEFT + self.slot * (index + 0.5)

    def y(self, height: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * float(height)

    def line(self, heights: Mapping[int, float]) -> Markup:
        """A line through the heights, which are by the index of their slot."""
        points = " ".join(f"{self.x(index):.1f},{self.y(height):.1f}" for index, height in heights.items())
        return _tag("polyline", points=points, kind="trace")

    def bar(self, index: int, height: float, kind: str, title: str) -> Markup:
        width = min(0.7 * self.slot, 26.0)
        top = min(self.y(height), _BOTTOM - 1.0)
        left = self.x(index) - width / 2
        return _tag("rect", _tag("title", title), x=left, y=top, width=width, height=_BOTTOM - top, kind=kind)

    def plot(self, description: str, *marks: Markup) -> Markup:
        drawn = _tag("g", *self._axes(), *marks, aria_hidden="true")
        return _tag("svg", drawn, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", kind="plot", role="img", aria_label=description)

    def _axes(self) -> Iterator[Markup]:
        for height, text in self.ticks.items():
            y = self.y(height)
            yield _tag("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, kind="grid" if height else "axis")
            yield _tag("text", text, x=_LEFT - 6, y=y + 4, text_anchor="end")
        widest = max(map(len, self.labels), default=1)
        every = math.ceil(max(len(self.labels) / _MOST_LABELS, 6.5 * widest / self.slot))
        for index in range(0, len(self.labels), every):
            yield _tag("text", self.labels[index], x=self.x(index), y=_BOTTOM + 17, text_anchor="middle")
        yield _tag("text", self.axis, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 4, text_anchor="middle")


_PERCENT = {0.0: "0%", 0.25: "25%", 0.5: "50%", 0.75: "75%", 1.0: "100%"}


def rules_plot(debrief: Debrief) -> Markup:
    """How many simple rules were left after each koan. Each step up is ten times as many, and the lowest is none."""
    terms = debrief.record.settings.terms
    counts = [debrief.rules or 0, *(finding.left or 0 for finding in debrief.findings)]
    top = math.log10(max(counts[0], 1)) + 1

    def height(count: int) -> float:
        return (math.log10(count) + 1) / top if count else 0.0

    ticks = {height(count): f"{count:,}" for count in (0, *(10**power for power in range(int(top))))}
    frame = _Frame(["", *(str(finding.koan.number) for finding in debrief.findings)], f"After {terms.koan}", ticks)
    stones = (
        _tag(
            "circle",
            _tag("title", f"{terms.numbered(finding.koan.number)}, {terms.stone(finding.koan.stone)}: {count:,} left"),
            cx=frame.x(index),
            cy=frame.y(height(count)),
            r=frame.radius,
            kind=f"marked-{finding.koan.stone}",
        )
        for index, (finding, count) in enumerate(zip(debrief.findings, counts[1:], strict=True), 1)
    )
    description = (
        f"Simple rules that still fitted: {counts[0]:,} at first, and {counts[-1]:,} after the last {terms.koan}."
    )
    return frame.plot(description, frame.line(dict(enumerate(map(height, counts)))), *stones)


def lessons_plot(debrief: Debrief) -> Markup:
    """How much each koan ruled out. Those that taught the most have a star, and those that could not count, a query."""
    terms = debrief.record.settings.terms
    frame = _Frame([str(finding.koan.number) for finding in debrief.findings], terms.koan.capitalize(), _PERCENT)

    def marks(index: int, finding: Finding) -> Iterator[Markup]:
        share = finding.ruled_out
        if share is not None:
            title = f"{terms.numbered(finding.koan.number)}: {share:.0%}"
            yield frame.bar(index, share, "rod strong" if finding.taught_most else "rod", title)
        if finding.gap or finding.taught_most:
            sign = "?" if finding.gap else "★"
            yield _tag("text", sign, x=frame.x(index), y=frame.y(share or 0) - 4, text_anchor="middle", kind="sign")

    best = [f"{terms.koan} {each.koan.number}, {each.ruled_out:.0%}" for each in debrief.findings if each.taught_most]
    description = f"How much of what was still likely each {terms.koan} ruled out. Most: {'; '.join(best) or 'none'}."
    return frame.plot(description, *(mark for each in enumerate(debrief.findings) for mark in marks(*each)))


def accuracy_plot(votes: Sequence[tuple[object, int, int]], axis: str = "Koan") -> Markup:
    """For each label, how many votes were right and how many there were: bars, and a line for all the votes so far."""
    return shares_plot([each for each in votes if each[2]], axis, "Right votes", by_chance=0.5)


def shares_plot(
    counts: Sequence[tuple[object, int, int]], axis: str, what: str, by_chance: float | None = None
) -> Markup:
    """For each label, a part of a whole: bars, and a line for all so far. A label with no whole keeps an empty slot."""
    frame = _Frame([str(label) for label, _, _ in counts], axis, _PERCENT)
    bars = []
    so_far = {}
    parts = wholes = 0
    for index, (label, part, whole) in enumerate(counts):
        if whole:
            parts, wholes = parts + part, wholes + whole
            so_far[index] = parts / wholes
            bars.append(frame.bar(index, part / whole, "rod", f"{axis} {label}: {part} of {whole}"))
    if by_chance:
        bars.append(_tag("line", x1=_LEFT, x2=_RIGHT, y1=frame.y(by_chance), y2=frame.y(by_chance), kind="chance"))
    dots = [_tag("circle", cx=frame.x(i), cy=frame.y(so_far[i]), r=frame.radius / 1.6, kind="dot") for i in so_far]
    each = "; ".join(f"{axis.lower()} {label}, {part} of {whole}" for label, part, whole in counts if whole)
    description = f"{what}, {parts} of {wholes} in all: {each}." if wholes else f"{what}: none."
    return frame.plot(description, *bars, frame.line(so_far), *dots)
