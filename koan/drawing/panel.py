"""One view within a drawing: pieces, letters, rays, touches and numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from koan.core import Koan
from koan.drawing import shapes
from koan.drawing.projection import Box, View, back_to_front, badge_spots, convex_hull, letter_spots
from koan.drawing.scene import Arrow, Contact
from koan.drawing.shapes import INK, tag
from koan.solid import Floats, Solid

_DIMMED = 0.4
#: A letter is this tall on its piece, within these limits on the page. The least is 7 px in a thumbnail.
_LETTER_MM, _LETTER_LIMITS = 7.6, (19.0, 28.0)


@dataclass(frozen=True)
class Panel:
    """Shows the pieces at `indices` as `solids`. Marks are scaled by `size`.

    The pieces that are `numbered` get a label, which stays in `box`.
    """

    koan: Koan
    indices: Sequence[int]
    solids: Sequence[Solid]
    highlight: frozenset[int]
    numbered: frozenset[int]
    view: View
    box: Box
    size: float
    arrows: Sequence[Arrow] = ()
    contacts: Sequence[Contact] = ()

    @cached_property
    def _order(self) -> list[int]:
        return back_to_front(self.solids, self.view)

    @cached_property
    def _inner(self) -> list[int]:
        """What is inside a nest, largest first. It is painted again, so that its own colour shows and not a mixture."""
        inner = [place for place in self._order if self.koan.pieces[self.indices[place]].inside]
        return sorted(inner, key=lambda place: -self.solids[place].size.pips)

    @property
    def _letter_size(self) -> float:
        return float(np.clip(_LETTER_MM * self.view.scale, *_LETTER_LIMITS)) * max(self.size, 0.85)

    @cached_property
    def _letter_spots(self) -> Floats:
        order = [place for place in self._order if place not in self._inner] + self._inner
        touches = np.array([self.view(touch.ends).mean(0) for touch in self.contacts]).reshape(-1, 2)
        return letter_spots(self.solids, self.view, order, touches, self._letter_size * 0.42)

    def side_view(self) -> str:
        shadows = [shapes.shadow(solid, self.view) for solid in self.solids]
        ground = tag("g", *shadows, fill=INK, stroke=INK, stroke_width=2.3 * self.view.scale, opacity=0.11)
        marks, avoid = self._marks()
        return ground + self._pieces(self._order, pips=True) + marks + self._badges(avoid)

    def plan_view(self) -> str:
        """The SVG from above. Only the topmost piece at each spot has its letter."""
        spots = [solid.centre[:2] for solid in self.solids]
        order = self._order
        topmost = [
            i for rank, i in enumerate(order) if all(np.linalg.norm(spots[i] - spots[j]) > 3 for j in order[rank + 1 :])
        ]
        return self._pieces(topmost, pips=False) + self._marks()[0]

    def _pieces(self, lettered: Sequence[int], *, pips: bool) -> str:
        covers = {cover for piece in self.koan for cover in piece.inside}

        def painted(place: int, *, again: bool) -> str:
            index = self.indices[place]
            holds = index in covers
            body = shapes.pyramid(
                self.solids[place], self.view, see_through=holds and not again, pips=pips and not holds
            )
            if place in lettered and again == (place in self._inner):
                body += shapes.letter(self.solids[place].colour, self._letter_spots[place], self._letter_size)
            opacity = _DIMMED if self.highlight and index not in self.highlight else 0.85 if again else 1
            return tag("g", body, data_piece=str(index), opacity=opacity)

        parts = [painted(place, again=False) for place in self._order]
        parts += [painted(place, again=True) for place in self._inner]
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

    def _badges(self, avoid: Floats) -> str:
        shown = [place for place in self._order if self.indices[place] in self.numbered]
        if not shown:
            return ""
        radius = 13 * self.size
        pinned = self._letter_spots[shown]
        rest = [place for place in self._order if place not in shown]
        hulls = [convex_hull(self.view(self.solids[place].vertices)) for place in shown + rest]
        spots = badge_spots(pinned, hulls, avoid, self.box.shrunk(3, 3), radius)
        leaders, badges = [], []
        for place, start, spot in zip(shown, pinned, spots, strict=True):
            index = self.indices[place]
            past_letter = min(self._letter_size * 0.5 / max(float(np.linalg.norm(spot - start)), 1e-6), 1)
            leaders.append(tag("path", d=shapes.svg_path(np.array([start + (spot - start) * past_letter, spot]))))
            badges.append(tag("g", shapes.badge(index, spot, radius), data_piece=str(index)))
        return tag("g", *leaders, stroke=INK, stroke_width=radius / 9, opacity=0.8) + "".join(badges)
