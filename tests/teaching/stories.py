"""Rounds told in a few lines, with each koan given the stone that the rule gives it."""

from companion.game import events, referee
from companion.game.history import History
from companion.game.sighting import Facts, Sighting
from companion.game.words import (
    CallKind,
    Choice,
    Mode,
    Origin,
    Outcome,
    Purpose,
    Settings,
    Statement,
    new_id,
    stone_for,
)
from companion.teaching.records import masters_record, records_of
from koan.graphs import parse_graph
from koan.notation import parse_koan
from koan.words import Stone

NAMES = {"m": "Master", "a": "Zoë", "b": "Student 2"}
GRAPHS = Settings(pyramids=False, graphs=True)
OTHER_THINGS = Settings(pyramids=False)
PYRAMIDS = Settings()


class Story:
    def __init__(self, rule, settings=PYRAMIDS, mode=Mode.FREE, stated=True):
        """Unless the rule is `stated`, the app is not told what it means."""
        self.history = History()
        self.tell(events.TableSet(settings), *map(events.PlayerJoined, NAMES))
        self.begin(rule, mode, stated)

    def begin(self, rule, mode=Mode.FREE, stated=True):
        self.tell(events.RoundStarted(new_id(), mode, "m"))
        said = referee.state(rule, self.game) if self.game.settings.judged else None
        self.rule = referee.rule_of(said, self.game)
        return self.tell(events.RuleSet(said if said and stated else Statement(rule)))

    @property
    def game(self):
        return self.history.game

    @property
    def record(self):
        return records_of(self.history, NAMES)[-1]

    @property
    def masters(self):
        return masters_record(self.history, NAMES)

    def tell(self, *happened):
        self.history = self.history.then(happened)
        return self

    def marked(self, sighting, stone, by="a", votes=None, purpose=None):
        purpose = purpose or (Purpose.TURN if self.game.round.opened else Purpose.OPENING)
        self.tell(events.DraftsChanged((sighting,)))
        if votes:
            self.tell(events.Called(call := new_id(), CallKind.MONDO, by, sighting.id))
            self.tell(*(events.Voted(call, voter, Stone(vote)) for voter, vote in votes.items()))
        builder = by if purpose is Purpose.TURN else None
        return self.tell(events.KoanMarked(sighting.id, Stone(stone), purpose, builder, quiz=bool(votes)))

    def koans(self, *notations, stone=None, **options):
        for notation in notations:
            koan = parse_graph(notation) if self.game.settings.graphs else parse_koan(notation, posed=False)
            self.marked(Sighting.stated(koan), stone or stone_for(self.rule.holds(koan)), **options)
        return self

    def photo(self, stone, reading=None, marker=None, **options):
        """A koan that has a photo, and facts only if the camera's unconfirmed `reading` is given."""
        facts = Facts.of(reading) if reading else None
        return self.marked(Sighting(new_id(), Origin.PICTURE, facts, photo=new_id(), marker=marker), stone, **options)

    def guess(self, text, outcome=Outcome.COUNTERED, by="a"):
        said = referee.state(text, self.game) if self.game.settings.judged else Statement(text)
        return self.tell(events.GuessMade(guess := new_id(), by, said), events.GuessAnswered(guess, outcome))

    def resign(self):
        return self.tell(events.InterventionSettled(Choice.RESIGN))
