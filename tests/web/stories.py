"""Each kind of round, played phase by phase. What happens in the open is the same whatever its `Secrets` are."""

from dataclasses import dataclass
from unittest import mock

from companion.game import referee
from companion.game.moves.rule_choice import Opening
from companion.service.cameras.setups import Setups
from koan.notation import parse_koan
from koan.words import Colour
from tests.game.playing import reading
from tests.service.cameras.tabletop import SETUP, Recogniser, Tabletop, mistaking, up
from tests.service.classroom.classes import Teacher
from tests.web.devices import Device, against_the_app

OPENING, DRAFT, MONDO, GUESS = "opening", "a waiting draft", "an open Mondo", "an open guess"
SOLVED, WITHHELD, OVER = "a first winner", "over and withheld", "over"


@dataclass(frozen=True)
class Secrets:
    """Every `rule` makes r1 white and b1 black, and every `graph_rule` c1>c1 true and s1 false."""

    rule: str
    graph_rule: str
    next_rule: str
    seen: tuple[str, ...]
    #: What the camera may take yellow for.
    mistaken: Colour
    unsent: str
    guess: str
    vote: str


class Story:
    """Its `phases` pause at each one's name. What is private to a student is the `rival`'s."""

    koans, mode = ("r1", "b1", "y2"), "turns"
    #: The phase that holds the most secrets.
    fullest = GUESS

    def __init__(self, app, reader, secrets: Secrets) -> None:
        self.app, self.reader, self.secrets = app, reader, secrets
        self.rule, self.lesson, self.master = secrets.rule, None, None
        self.student, self.rival = self.seat()
        self.roles = {
            "student": self.student,
            "rival": self.rival,
            "screen": Device(app),
            "host": Device(app).as_host(),
            "stranger": self.stranger(),
            **({"master": self.master} if self.master else {}),
            **({"teacher": self.lesson} if self.lesson else {}),
        }

    def seat(self, **settings) -> tuple[Device, Device]:
        self.master = Device(self.app).open(mode=self.mode, **settings)
        self.master.do("rule", text=self.rule)
        return Device(self.app).join(self.master.code, "Student"), Device(self.app).join(self.master.code, "Rival")

    def stranger(self) -> Device:
        """The master of another table, who has overheard this one's code."""
        return Device(self.app).open()

    def phases(self):
        yield from self.open()
        yield from self.draft()
        yield from self.mondo()
        yield from self.guess()
        yield from self.end()

    def open(self):
        self.master.mark(self.koans[0], "white")
        self.master.do("suggest-openers")
        yield OPENING
        self.master.mark(self.koans[1], "black")

    def draft(self):
        self.reader.will_see(reading(*self.secrets.seen))
        self.master.send_picture()
        if question := self.master.current["question"]:
            self.master.do("answer", koan=self.master.current["id"], fact=question["fact"], answer="yellow")
        self.reader.will_see(self.secrets.unsent)
        self.rival.send_picture()
        yield DRAFT

    def call(self) -> None:
        self.student.do("call", kind="mondo")

    def mondo(self):
        """The rival has second thoughts, so their first vote is never shown."""
        self.call()
        self.rival.vote(self.secrets.vote)
        yield MONDO
        self.rival.vote("white")
        self.student.vote("white")
        if self.master:
            self.master.do("mark", koan=self.master.current["id"], stone="white", override=True)

    def guess(self):
        self.student.do("guess", text="it has no blue piece")
        yield GUESS
        self.student.do("withdraw", guess=self.student.view()["seat"]["guess"])

    def end(self):
        self.master.do("intervention", choice="resign")
        yield OVER


class OfGraphs(Story):
    koans, mode = ("c1>c1", "s1", "c1>s2"), "free"

    def seat(self):
        self.rule = self.secrets.graph_rule
        return super().seat(graphs=True)

    def draft(self):
        self.student.do("call", kind="master", notation=self.koans[2])
        yield DRAFT
        self.master.do("mark", koan=self.master.current["id"], stone="white", override=True)

    def call(self):
        self.student.do("call", kind="mondo", notation="t1>t1")

    def guess(self):
        self.student.do("guess", text="there is a circle")
        yield GUESS


class ByTheApp(Story):
    def seat(self):
        student = against_the_app(self.app, self.rule, mode=self.mode)
        return student, Device(self.app).join(student.code, "Rival")

    def open(self):
        """The app sets its rule and marks both koans in one step."""
        yield from ()

    def draft(self):
        self.reader.will_see(reading(*self.secrets.seen))
        self.rival.send_picture()
        self.student.do("build", notation=self.koans[2])
        yield DRAFT

    def mondo(self):
        """The app would rule differently on the first koan, so that call is taken back."""
        self.student.do("call", kind="mondo", notation=self.koans[2])
        self.rival.vote(self.secrets.vote)
        yield MONDO
        self.student.do("cancel-call", call=self.student.view()["call"]["id"])
        self.student.do("call", kind="mondo", notation="r2")
        for voter, stone in ((self.rival, self.secrets.vote), (self.rival, "white"), (self.student, "white")):
            voter.vote(stone)

    def guess(self):
        with mock.patch("companion.game.moves.app_master.next_guess", return_value=None):
            yield from super().guess()

    def end(self):
        for each in (self.student, self.rival):
            each.do("give-up")
        yield OVER


class UnderACamera(Story):
    """The same pieces are on the table, for all to see. The camera's doubts about them differ."""

    def watch(self, keeper: Device) -> None:
        services, self.top = self.app.services, Tabletop()
        services.reader, self.top.misread = Recogniser(self.top), mistaking(Colour.YELLOW, self.secrets.mistaken, 0.4)
        (setups := Setups(services.store.folder)).use(SETUP)
        self.camera = services.cameras.attach(self.top, setups, services.reader)
        assert keeper.post(f"{keeper.api}/camera/use").status_code == 200
        self.put()

    def put(self, **things) -> None:
        self.top.things |= things
        end_s = self.top.time_s + 1
        while self.top.time_s < end_s:
            self.camera.process_frame()
        assert len(self.student.table.snapshot.game.round.drafts) >= len(self.top.things)

    def open(self):
        """A koan that is never called is corrected only if its doubt matters, which would make it an example."""
        self.watch(self.master)
        self.put(stray=[up("y3", 150, 60)])
        if (stray := self.master.current)["question"]:
            self.master.do("confirm", koan=stray["id"])
        yield from super().open()

    def draft(self):
        self.put(built=[up("y2", -150, 60)])
        assert (self.master.current["verdict"] is None) == (self.secrets.mistaken is Colour.RED)
        yield DRAFT


class ByTheAppUnderACamera(ByTheApp, UnderACamera):
    mode, fullest = "free", MONDO

    def phases(self):
        """The rival is asked about the koan once they have called it, and nobody is before that."""
        self.watch(self.student)
        self.put(built=[up("y2", -150, 60)])
        yield DRAFT
        self.rival.do("call", kind="mondo")
        assert self.secrets.mistaken in self.rival.view()["seat"]["called"]["question"]["answers"]
        yield MONDO


class Asynchronous(Story):
    mode, fullest = "async", SOLVED

    def mondo(self):
        """There is none: a koan waits in the queue instead."""
        self.student.do("call", kind="master", notation=self.koans[2])
        yield from ()

    def guess(self):
        self.rival.do("guess", text=self.secrets.guess)
        yield GUESS
        self.rival.do("withdraw", guess=self.rival.view()["seat"]["guess"])
        self.rival.do("guess", text=self.rule)
        self.master.do("enlighten", guess=self.rival.view()["seat"]["guess"])
        yield SOLVED


class AsynchronousByTheApp(ByTheApp):
    mode, fullest = "async", SOLVED

    def phases(self):
        """The rival's wrong guesses are disproved by different koans. Until then it is like any round of the app's."""
        for text in (self.secrets.guess, self.rule):
            self.rival.do("guess", text=text)
            self.rival.answered()
        yield SOLVED


class LessonOfPupils(Story):
    """Table 2 plays the same rule in other colours."""

    format, names = "pupils", ("Student", "Rival", "Neighbour", "Partner")

    def seat(self):
        roster = ["Name,Table", "Master,1", *(f"{name},{1 + index // 2}" for index, name in enumerate(self.names))]
        rules = [self.rule, self.secrets.next_rule]
        self.lesson = Teacher(self.app).make(format=self.format, mode=self.mode, roster=roster, rules=rules)
        if self.format == "pupils":
            self.master = self.lesson.admit("Master")
            self.master.role = "master"
        seated = self.lesson.admit("Student"), self.lesson.admit("Rival")
        self.lesson.register()
        self.start()
        return seated

    def start(self) -> None:
        self.lesson.start(1, table=1)

    def stranger(self):
        return self.lesson.admit("Neighbour")

    def win(self) -> None:
        self.student.do("guess", text=self.rule)
        self.master.do("enlighten", guess=self.student.view()["seat"]["guess"])

    def end(self):
        self.win()
        yield WITHHELD
        self.lesson.do("release", rule=self.lesson.rule_id(1))
        yield OVER


class LessonByTheApp(ByTheApp, LessonOfPupils):
    format = "app"
    seat, end = LessonOfPupils.seat, LessonOfPupils.end

    def start(self):
        def opening(game, *_):
            return Opening(referee.state(self.rule, game), [*map(parse_koan, self.koans[:2])])

        with mock.patch("companion.service.app_master.opening", opening):
            super().start()

    def win(self):
        self.student.do("guess", text=self.rule)
        assert self.student.answered()["round"]["phase"] == "over"
