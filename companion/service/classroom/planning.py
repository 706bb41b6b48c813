"""From a teacher's request to a lesson, with every rule checked before the class is waiting on it."""

from dataclasses import replace

from companion.game import referee
from companion.game.state import Game
from companion.game.words import Mode, Settings, Statement, new_id
from companion.rules import RuleError, review
from companion.rules.decks.rule_files import rule_lines
from companion.service.classroom.lessons import classroom
from companion.service.guess_jobs import countdown
from companion.store.records import now
from companion.store.secret import new_code
from companion.teaching.lessons import seating
from companion.teaching.lessons.model import CODE_LENGTH, MAX_RULES, MAX_TABLES, Format, Lesson, PlannedRule
from companion.teaching.lessons.roster import NAME_LENGTH, Roster, read_roster
from companion.teaching.plans import Plan, PlanRule, plans
from companion.web.context import services
from companion.web.http.bodies import WORDING_LENGTH, Fields
from companion.web.routes.play.lobby import settings_from
from koan.errors import InputError
from koan.notation import parse_koan


def lesson_from(fields: Fields) -> Lesson:
    name, plan, roster = fields.text("name", NAME_LENGTH), _plan(fields), roster_from(fields)
    chosen = fields.word("format", Format, plan.format if plan else Format.APP)
    whole = chosen is Format.CLASS
    mode = Mode.FREE if whole else fields.word("mode", Mode, plan.mode if plan else Mode.TURNS)
    if mode not in (Mode.TURNS, Mode.FREE):
        raise InputError("Choose the mode: turns or free.")
    settings = replace(settings_from(fields, Settings(graphs=fields.flag("graphs"))), hands=whole)
    if not settings.judged and chosen is not Format.PUPILS:
        raise InputError("The app can be master only of pyramids or graphs; choose those, or let pupils be masters.")
    count = 1 if whole else fields.number("tables", max((each.table or 1 for each in roster.pupils), default=1))
    if not 1 <= count <= MAX_TABLES:
        raise InputError(f"Give the lesson from 1 to {MAX_TABLES} tables.")
    lesson = Lesson(
        code=new_code(CODE_LENGTH, services().store.lessons.codes()),
        name=name,
        title=fields.text("title", NAME_LENGTH, plan.title if plan else "Zendo"),
        opened_at=now(),
        format=chosen,
        mode=mode,
        tables=classroom().new_tables(count),
        settings=settings,
        plan=plan.key if plan else None,
        swapped=not whole and settings.pyramids and fields.flag("swapped", plan.swapped if plan else True),
        self_paced=whole or fields.flag("self_paced", default=True),
    )
    lesson = seating.enrol(lesson, roster.pupils, fields.number("team_size", 1))
    if chosen is Format.PUPILS and any(len(lesson.seats_at(number)) == 1 for number in lesson.numbers):
        raise InputError("A table needs a master and a student; use fewer tables or smaller teams.")
    if plan and not settings.pyramids:
        raise InputError("The lesson plans are for pyramids; choose those, or use only your own rules.")
    wanted = [*(plan.rules if plan else ()), *rules_from(fields)]
    if not wanted:
        raise InputError("Choose a lesson plan, or type at least one rule.")
    return replace(lesson, rules=checked(lesson, wanted))


def roster_from(fields: Fields) -> Roster:
    return read_roster(_lines(fields, "roster"))


def rules_from(fields: Fields) -> list[PlanRule]:
    texts = (Fields({"rule": text}).text("rule", WORDING_LENGTH) for _, text in rule_lines(_lines(fields, "rules")))
    return [PlanRule(text, note="") for text in texts]


def checked(lesson: Lesson, wanted: list[PlanRule]) -> tuple[PlannedRule, ...]:
    """Rules to follow those that the lesson has. Raises `InputError`, naming the first that cannot be played."""
    if len(lesson.rules) + len(wanted) > MAX_RULES:
        raise InputError(f"A lesson has at most {MAX_RULES} rules; keep the rest for another.")
    return tuple(_planned(each, lesson.settings) for each in wanted)


def _planned(wanted: PlanRule, settings: Settings) -> PlannedRule:
    game = Game(settings)
    try:
        statement = referee.state(wanted.text, game) if settings.judged else Statement(wanted.text)
    except RuleError as error:
        choices = f" Write one of: {' / '.join(error.readings)}" if error.readings else ""
        raise InputError(f"The rule “{wanted.text}” cannot be played. {error}{choices}") from None
    rule = referee.rule_of(statement, game)
    if rule and (refusal := review(rule, seconds_left=countdown()).refusal):
        raise InputError(f"The rule “{wanted.text}” cannot be played. {refusal}")
    buildable = all(settings.stash.can_build(parse_koan(each, posed=False)) for each in wanted.openers)
    return PlannedRule(new_id(), statement, wanted.note, wanted.openers if buildable else ())


def _plan(fields: Fields) -> Plan | None:
    key = fields.optional("plan")
    if key and key not in plans():
        raise InputError(f"Choose the plan: {' or '.join(plans())}.")
    return plans()[key] if key else None


def _lines(fields: Fields, name: str) -> str:
    """Text of several lines, which may also be sent as a list of them."""
    value = fields.raw(name)
    return value if isinstance(value, str) else "\n".join(fields.texts(name))
