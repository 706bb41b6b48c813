"""One view within a drawing: pieces, rays, touches and numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from koan.core import Koan
from koan.drawing import shapes
from koan.drawing.projection import Box, View, back_to_front, badge_anchors, badge_spots, convex_hull
from koan.drawing.scene import Arrow, Contact
from koan.drawing.shapes import INK, tag
from koan.solid import Floats, Solid

_DIMMED = 0.4


@dataclass(frozen=True)
class Panel:
    """Shows the pieces at `indices` as `solids`. Numbers stay in `box`; they and other marks are scaled by `size`."""

    koan: Koan
    indices: Sequence[int]
    solids: Sequence[Solid]
    highlight: frozenset[int]
    view: View
    box: Box
    size: float
    arrows: Sequence[Arrow] = ()
    contacts: Sequence[Contact] = ()

    @cached_property
    def _order(self) -> list[int]:
        return back_to_front(self.solids, self.view)

    def side_view(self) -> str:
        shadows = [shapes.shadow(solid, self.view) for solid in self.solids]
        ground = tag("g", *shadows, fill=INK, stroke=INK, stroke_width=2.3 * self.view.scale, opacity=0.11)
        marks, avoid = self._marks()
        return ground + self._pieces(pips=True) + marks + self._badges(self._order, avoid)

    def plan_view(self) -> str:
        """The SVG from above. Only the topmost piece at each spot is numbered, and none in a crowd."""
        tips = [solid.tip[:2] for solid in self.solids]
        order = self._order
        topmost = [
            i for rank, i in enumerate(order) if all(np.linalg.norm(tips[i] - tips[j]) > 3 for j in order[rank + 1 :])
        ]
        marks, avoid = self._marks()
        return self._pieces(pips=False) + marks + (self._badges(topmost, avoid) if len(topmost) <= 16 else "")

    def _pieces(self, *, pips: bool) -> str:
        covers = {cover for piece in self.koan for cover in piece.inside}

        def painted(place: int, *, again: bool) -> str:
            index = self.indices[place]
            holds = index in covers
            body = shapes.pyramid(
                self.solids[place], self.view, see_through=holds and not again, pips=pips and not holds
            )
            opacity = _DIMMED if self.highlight and index not in self.highlight else 0.85 if again else 1
            return tag("g", body, data_piece=str(index), opacity=opacity)

        parts = [painted(place, again=False) for place in self._order]
        # What is inside a nest is painted again, so that its own colour shows and not a mixture.
        inner = [place for place in self._order if self.koan.pieces[self.indices[place]].inside]
        parts += [painted(place, again=True) for place in sorted(inner, key=lambda i: -self.solids[i].size.pips)]
        parts += [
            shapes.silhouette(solid, self.view, fill="none", stroke=INK, stroke_width=2.8 * self.size)
            for index, solid in zip(self.indices, self.solids, strict=True)
            if index in self.highlight
        ]
        return "".join(parts)

    def _marks(self) -> tuple[str, Floats]:
        """Rays and touches, and points on them that the numbers should keep off."""
        parts, avoid = [], [np.zeros((0, 2))]
        for arrow in self.arrows:
            points = self.view(arrow.path)
            if not arrow.along_axis:
                share = np.linspace(0, 1, 12)[:, None]
                bow = (points[1] - points[0])[::-1] * (0.8, -0.8)
                points = points[0] + share * (points[1] - points[0]) + share * (1 - share) * bow
            parts.append(tag("g", shapes.arrow(points, 13 * self.size), data_ray=f"{arrow.pointer} {arrow.target}"))
            avoid.append(np.linspace(points[0], points[-1], 5))
        for touch in self.contacts:
            ends = self.view(touch.ends)
            parts.append(tag("g", shapes.contact(ends, 5 * self.size), data_touch=f"{touch.first} {touch.second}"))
            avoid.append(ends)
        return "".join(parts), np.vstack(avoid)

    def _badges(self, shown: list[int], avoid: Floats) -> str:
        radius = 12 * self.size
        pinned = badge_anchors(self.solids, self.view, self._order)[shown]
        rest = [place for place in self._order if place not in shown]
        hulls = [convex_hull(self.view(self.solids[place].vertices)) for place in shown + rest]
        spots = badge_spots(pinned, hulls, avoid, self.box.shrunk(3, 3), radius)
        leaders, badges = [], []
        for place, start, spot in zip(shown, pinned, spots, strict=True):
            index = self.indices[place]
            leaders.append(tag("path", d=shapes.svg_path(np.array([start, spot]))))
            badge = shapes.badge(index, self.solids[place].colour, spot, radius, ringed=index in self.highlight)
            badges.append(tag("g", badge, data_piece=str(index)))
        return tag("g", *leaders, stroke=INK, stroke_width=radius / 9, opacity=0.8) + "".join(badges)
