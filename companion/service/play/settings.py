"""A table's settings, as a request gives them."""

from dataclasses import replace

from companion.game.words import Settings, WordStyle
from companion.service.fields import Number, RequestBody, Texts
from koan.stash import Stash
from koan.words import parse_colours


class SettingsRequest(RequestBody):
    colours: Texts | None = None
    copies: Number | None = None
    vocabulary: WordStyle | None = None
    pyramids: bool | None = None

    def applied_to(self, before: Settings) -> Settings:
        """The settings, with whatever the request leaves out as it was."""
        colours = before.colours if self.colours is None else parse_colours(" ".join(self.colours))
        stash = Stash(colours, before.copies if self.copies is None else self.copies)
        pyramids = (before.pyramids if self.pyramids is None else self.pyramids) and not before.graphs
        vocabulary = self.vocabulary or before.vocabulary
        return replace(before, vocabulary=vocabulary, pyramids=pyramids, colours=stash.colours, copies=stash.copies)
