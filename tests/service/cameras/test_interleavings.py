"""Seeded random games, checked after every action against a simple model of the real table."""

import random
from collections import Counter
from dataclasses import dataclass
from itertools import product

import pytest

from koan.words import Colour, Stone
from tests.service.cameras.conftest import SEATS_DEG
from tests.service.cameras.tabletop import mistaking, up
from tests.web.devices import Device

PLACES = list(product((-230, -115, 115, 230), (-95, 5, 105)))
SECOND_PIECES = [colour + size for colour in "gb" for size in "123"]


@dataclass(eq=False)
class RealKoan:
    """Two pieces. The camera takes a yellow first one for red, and no two koans are alike even then."""

    first: str
    second: str
    place: tuple[int, int]
    builder: Device
    shift_mm: int = 0
    bend_mm: int = 0
    #: As the camera last saw it unmarked. If that is what got the stone, the koan on the table differs from the log.
    seen_bend_mm: int | None = None
    is_marked: bool = False
    is_corrected: bool = False
    #: The game's id for it, from when the camera first saw it.
    id: str | None = None
    #: Its number in the log, if the master tapped its stone.
    number: int | None = None

    @property
    def stone(self):
        return Stone.WHITE if self.first[0] == "r" else Stone.BLACK

    @property
    def things(self):
        x, y = self.place[0] + self.shift_mm, self.place[1]
        pieces = {(self, "pieces"): [up(self.first, x - 14, y), up(self.second, x + 14, y + self.bend_mm)]}
        return pieces | ({(self, "stone"): (self.stone, x, y - 32)} if self.is_marked else {})

    def is_(self, sighting):
        codes = (piece.colour[0] + str(piece.size.pips) for piece in sighting.reading.koan)
        return {code.replace("y", "r") for code in codes} == {self.first.replace("y", "r"), self.second}


class RealGame:
    """The players act on the real table and tap truthfully. Each action does nothing unless it makes sense."""

    is_off = False

    def __init__(self, room, rng, mode):
        room.top.misread = mistaking(Colour.YELLOW, Colour.RED)
        self.room, self.rng = room, rng
        self.students = self.sit_down(mode)
        self.unused = rng.sample(list(product("123", SECOND_PIECES)), 18)
        self.standing, self.log, self.won = [], [], Counter()
        self.called, self.votes, self.has_turns = None, {}, mode == "turns"

    def sit_down(self, mode):
        party = self.room.party(mode=mode)
        students = [party.first, party.second, Device(self.room.app).join(self.room.master.code, "Student 3")]
        self.seats = {each: each.view()["seat"]["id"] for each in students}
        return students

    @property
    def is_seen(self):
        return not (self.room.top.failure or self.is_off)

    @property
    def waiting(self):
        return [each for each in self.standing if not each.is_marked]

    def draft_of(self, koan):
        return next((draft for draft in self.room.round.drafts.values() if koan.is_(draft)), None)

    def lay_out(self, koan):
        """Its builder's arm, or now and then two people's, makes the table as the model has it."""
        top, pieces = self.room.top, koan.things[koan, "pieces"]
        top.things = {name: thing for each in self.standing for name, thing in each.things.items()}
        if not self.is_off:
            seats = [self.students.index(koan.builder), *[3] * (self.rng.random() < 0.2)]
            top.arms = tuple((pieces, SEATS_DEG[seat]) for seat in seats)
            self.room.wait(0.1)
            top.arms = ()
            self.room.wait(0.6)

    def pick(self, koans):
        return self.rng.choice([each for each in koans if each is not self.called] or [None])

    def build(self):
        idle = [each for each in self.students if all(koan.builder is not each for koan in self.waiting)]
        free = [place for place in PLACES if all(koan.place != place for koan in self.standing)]
        if idle and free and self.unused:
            size, second = self.unused.pop()
            first = self.rng.choice("ry") + size
            self.standing.append(RealKoan(first, second, self.rng.choice(free), self.rng.choice(idle)))
            self.lay_out(self.standing[-1])

    def bend(self):
        if koan := self.pick(self.waiting):
            koan.bend_mm = 26 - koan.bend_mm
            self.lay_out(koan)

    def slide(self):
        if koan := self.pick(self.standing):
            koan.shift_mm = 14 - koan.shift_mm
            self.lay_out(koan)

    def break_down(self):
        if self.is_seen and (koan := self.pick([each for each in self.standing if each.is_marked])):
            self.standing.remove(koan)
            self.lay_out(koan)

    def correct(self):
        koan = self.pick([each for each in self.waiting if each.first[0] == "y" and not each.is_corrected])
        if koan and (draft := self.draft_of(koan)):
            facts = self.room.master.view(koan=draft.id)["master"]["current"]["koan"]
            next(each for each in facts["pieces"] if each["colour"] == "red")["colour"] = "yellow"
            self.room.master.do("build", koan=draft.id, facts=facts)
            koan.is_corrected = True

    def call(self):
        next_student = self.students[len(self.log) % 3]
        koan = self.pick([each for each in self.waiting if not self.has_turns or each.builder is next_student])
        if koan and not self.called:
            kind = self.rng.choice(["master", "mondo"])
            koan.builder.do("call", kind=kind)
            self.called = koan
            self.votes = {each: self.rng.choice(list(Stone)) for each in self.students if kind == "mondo"}
            for student, stone in self.votes.items():
                student.vote(stone)
            if self.is_seen and len(self.waiting) == 1:
                assert self.room.round.call.koan

    def mark(self):
        if not (koan := self.called):
            return
        master, draft = self.room.master, self.draft_of(koan)
        if draft and draft.id in master.view()["master"]["which"]:
            master.do("aim", call=self.room.round.call.id, koan=draft.id)
        if draft:
            master.do("mark", koan=master.current["id"], stone=koan.stone, override=True)
        else:
            assert not self.is_seen
            master.do("mark", number=len(self.log) + 3, stone=koan.stone)
        self.won.update(self.seats[each] for each, vote in self.votes.items() if vote is koan.stone and self.has_turns)
        self.log.append(koan)
        koan.is_marked, koan.number, self.called = True, len(self.room.log), None
        self.lay_out(koan)

    def switch_camera(self):
        self.room.top.failure = "The camera has stopped; check its cable." if self.is_seen else None
        self.room.wait(0.8)

    def restart(self):
        self.room.restart()
        self.room.wait(0.8)

    def answer_questions(self):
        for draft in self.room.master.view()["master"]["drafts"] if self.is_seen else ():
            if draft["grouping"]:
                assert self.room.round.shown_koan is not self.room.round.drafts[draft["id"]]
                self.room.master.do("keep-whole", koan=draft["id"], keys=draft["grouping"]["keys"])
        self.room.wait(0.2 * self.is_seen)
        while self.is_seen and (unfound := self.room.master.view()["master"]["unfound"]):
            koan = next(each for each in self.log if each.number == unfound[0]["number"])
            self.room.master.do("identify", koan=unfound[0]["id"], draft=self.draft_of(koan).id)
            self.room.wait(0.2)

    def check(self):
        round = self.room.round
        logged = [*round.koans.values()][2:]
        assert not round.called_koan or self.called.is_(round.called_koan)
        assert Counter(round.turns.stones) == self.won
        assert [(each.builder, each.stone, each.on_table) for each in logged] == [
            (self.seats[each.builder], each.stone, each in self.standing) for each in self.log
        ]
        for real, koan in zip(self.log, logged, strict=True):
            assert real.id in (None, koan.id)
            assert real.is_(koan.sighting) if koan.sighting.facts else not self.is_seen
        if self.is_seen:
            self.check_table()

    def check_table(self):
        differing = [
            each.id for each in self.log if each in self.standing and each.seen_bend_mm not in (None, each.bend_mm)
        ]
        alerts = [(each["kind"], each["koan"]) for each in self.room.panel["alerts"]]
        assert sorted(alerts) == sorted(("disturbed", each) for each in differing)
        assert len(self.room.round.drafts) == len(self.waiting)
        for real in self.waiting:
            draft = self.draft_of(real)
            real.id, real.seen_bend_mm = real.id or draft.id, real.bend_mm
            assert (draft.id, "yellow" in draft.facts.summary) == (real.id, real.is_corrected)


class AidGame(RealGame):
    """Nobody calls. The master puts stones down, also while the server is off, and only sometimes taps them too."""

    def sit_down(self, mode):
        self.room.aid()
        return ["first", "second", "third"]

    def correct(self):
        if not self.is_off:
            super().correct()

    def call(self):
        pass

    def mark(self):
        if not (koan := self.pick(self.waiting)):
            return
        if self.is_off or self.rng.random() < 0.6:
            koan.seen_bend_mm = None
        else:
            draft, koan.number = self.draft_of(koan), len(self.room.log) + 1
            which = {"koan": draft.id, "override": True} if draft else {"number": koan.number}
            self.room.master.do("mark", stone=koan.stone, **which)
        self.log.append(koan)
        koan.is_marked = True
        self.lay_out(koan)

    def switch_camera(self):
        if not self.is_off:
            super().switch_camera()

    def restart(self):
        self.is_off = not self.is_off
        if not self.is_off:
            super().restart()

    def answer_questions(self):
        """A stone that lies almost as near to the koan in front marks neither, so the master taps it."""
        super().answer_questions()
        crowded = [(each.place[0], each.place[1] + 100) for each in self.standing if each.bend_mm]
        for koan in self.standing if self.is_seen else ():
            if koan.is_marked and koan.place in crowded and (draft := self.draft_of(koan)):
                self.room.master.do("mark", koan=draft.id, stone=koan.stone, override=True)
                self.room.wait(0.2)

    def check(self):
        if not self.is_seen:
            return
        logged = self.room.round.koans.values()
        assert len(logged) == len(self.log)
        for real in self.log:
            [koan] = [each for each in logged if real.is_(each.sighting)]
            assert (koan.stone, koan.on_table) == (real.stone, real in self.standing)
            assert real.id in (None, koan.id) and real.number in (None, koan.number)
            assert ("yellow" in koan.sighting.facts.summary) == real.is_corrected
        self.check_table()


@pytest.mark.parametrize(
    ("mode", "seed"), [*zip(("free", "turns") * 2, range(1, 5), strict=True), ("aid", 1), ("aid", 2), ("aid", 3)]
)
def test_the_log_agrees_with_the_real_table_whatever_happens(room, mode, seed):
    rng = random.Random(seed)
    game = (AidGame if mode == "aid" else RealGame)(room, rng, mode)
    often = [game.build, game.call, game.mark]
    seldom = [game.bend, game.slide, game.break_down, game.correct, game.switch_camera, game.restart]
    while len(game.log) < 7:
        rng.choice(often * (1 if mode == "aid" else 3) + seldom)()
        game.answer_questions()
        game.check()
    room.top.failure = None
    while not game.is_seen:
        game.restart()
    room.wait(0.8)
    game.answer_questions()
    game.check()
