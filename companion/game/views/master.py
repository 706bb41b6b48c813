"""What only the master sees: the rule, verdicts, reasons, doubts and alerts. Not even the master sees open votes."""

from dataclasses import asdict
from typing import Any, TypedDict

from companion.game import journal, referee
from companion.game.advice import Advice, koans_to_break_down
from companion.game.history import History
from companion.game.public import Names, statement
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.state.koans import MarkedKoan
from companion.game.view_types import LookView, StatementView
from companion.game.views.seat import QuestionView, question_view
from companion.game.words import Mode, Origin, stone_for
from companion.rules.budget import shared_budget
from koan.questions import checks
from koan.steps import building_steps
from koan.variants import any_to_json
from koan.words import Stone


class NumberedView(TypedDict):
    id: str
    number: int


class DraftView(LookView):
    origin: Origin
    box_px: list[int] | None
    picture: str | None
    marker: Stone | None
    twin: int | None
    trusted: bool
    flaws: list[str]
    judged: bool
    verdict: Stone | None
    reason: str | None
    highlight: list[int]
    checks: int
    question: QuestionView | None


class CurrentView(DraftView):
    number: int | None
    koan: dict[str, Any] | None
    notation: str | None
    brought: bool
    may_be_called: bool
    second_look: bool
    steps: list[str]
    break_down: list[NumberedView]
    rivals: int
    counters: bool | None


class MasterView(TypedDict):
    rule: StatementView | None
    judged_by_app: bool
    current: CurrentView | None
    drafts: list[DraftView]
    overview: dict[str, str | list[int]] | None
    alerts: list[dict[str, str]]
    overrides: list[str]
    unvouched: list[str]
    votes_to_enter: str | None
    undo: dict[str, int | str] | None


class DoubtView(NumberedView):
    why: str
    question: QuestionView | None


class AdviceView(TypedDict):
    finding: str
    text: str
    koan: NumberedView | None
    doubts: list[DoubtView]
    counterexample: dict[str, Any] | None
    break_down: list[NumberedView]


@shared_budget()
def master_view(history: History, names: Names, chosen: str | None = None) -> MasterView:
    """The master's own view. `current` is the koan `chosen`, or if that has gone, the one most likely wanted."""
    game = history.game
    round = game.round
    step = history.last_undoable
    current = _current(game, chosen)
    voted_on = next((koan for koan in reversed([*round.koans.values()]) if koan.mondo), None)
    told = next((each for each in step.events if journal.is_told(each, game)), step.events[-1]) if step else None
    overview = round.unmarked.overview
    return {
        "rule": statement(round.rule),
        "judged_by_app": referee.rule_of(round.rule, game) is not None,
        "current": _in_full(game, current) if current else None,
        "drafts": [_draft(game, draft) for draft in round.drafts.values()],
        "overview": {"id": overview.id, "size_px": list(overview.size_px)} if overview else None,
        "alerts": [asdict(alert) for alert in referee.alerts(game)],
        "overrides": [
            *(koan.id for koan in round.koans.values() if koan.override),
            *(guess.id for guess in round.guesses.values() if guess.override),
        ],
        "unvouched": [player for player in game.students if player in round.unvouched],
        "votes_to_enter": voted_on.id if voted_on and voted_on.mondo and not voted_on.mondo.entered else None,
        "undo": {"step": step.number, "text": journal.tell(told, game, names)} if step and told else None,
    }


def advice_view(advice: Advice) -> AdviceView:
    return {
        "finding": advice.finding,
        "text": advice.text,
        "koan": _numbered(advice.disproof) if advice.disproof else None,
        "doubts": [
            {**_numbered(doubt.koan), "why": doubt.why, "question": question_view(doubt.question)}
            for doubt in advice.doubts
        ],
        "counterexample": any_to_json(advice.counterexample) if advice.counterexample else None,
        "break_down": [_numbered(koan) for koan in advice.break_down],
    }


def _numbered(koan: MarkedKoan) -> NumberedView:
    return {"id": koan.id, "number": koan.number}


def _current(game: Game, chosen: str | None) -> Sighting | None:
    round = game.round
    if found := round.find(chosen or ""):
        return found
    waiting = [draft for draft in round.drafts.values() if not draft.twin]
    plans = [draft for draft in waiting if draft.origin is Origin.PLAN]
    # Mid-game, a koan left over from an earlier picture is not what was just built, so its verdict is not offered.
    if round.mode is not Mode.AID and round.opened:
        waiting = plans
    asked = [each.sighting for each in round.unmarked.queue if not round.over]
    return next(iter([*filter(None, [round.called_koan]), *round.unmarked.new_drafts, *waiting, *asked]), None)


def _rivals(game: Game, sighting: Sighting) -> int:
    """How many other drafts could as well be the koan that was just built."""
    round = game.round
    new_drafts = [draft.id for draft in round.unmarked.new_drafts]
    if round.mode is Mode.AID or not round.opened or round.called_koan or sighting.id not in new_drafts:
        return 0
    return len(new_drafts) - 1


def _draft(game: Game, sighting: Sighting) -> DraftView:
    """A koan with the rule's verdict. That is null unless it is certain, so no page can show a guess as known."""
    facts = sighting.facts
    reason = referee.reason(game, sighting)
    ruling = referee.ruling(game, sighting)
    twin = game.round.koans.get(sighting.twin or "")
    to_check = checks(sighting.reading) if sighting.reading else []
    return {
        "id": sighting.id,
        "origin": sighting.origin,
        "photo": sighting.photo is not None,
        "drawing": facts.digest if facts else None,
        "pieces": facts.summary if facts else None,
        "box_px": list(sighting.place.box_px) if sighting.place else None,
        "picture": sighting.place.picture if sighting.place else None,
        "marker": sighting.marker,
        "twin": twin.number if twin else None,
        "trusted": sighting.trusted,
        "flaws": list(sighting.reading.flaws) if sighting.reading else [],
        "judged": ruling is not None,
        "verdict": stone_for(ruling.verdict) if ruling and ruling.certain else None,
        "reason": reason.text if reason else None,
        "highlight": sorted(reason.pieces) if reason else [],
        "checks": len(to_check),
        "question": question_view(to_check[0] if to_check else ruling.question if ruling else None),
    }


def _in_full(game: Game, sighting: Sighting) -> CurrentView:
    round = game.round
    facts = sighting.facts
    reading = sighting.reading
    entry = _draft(game, sighting)
    splits = referee.splits(game, round.owed, sighting) if round.owed and sighting.id in round.drafts else None
    plan = reading.koan if reading and sighting.origin is Origin.PLAN and sighting.id in round.drafts else None
    return {
        **entry,
        "number": round.koans[sighting.id].number if sighting.id in round.koans else None,
        "koan": any_to_json(facts.koan) if facts else None,
        "notation": facts.notation if facts else None,
        "brought": sighting.id in round.unmarked.submissions,
        "may_be_called": bool(round.call and not round.called_koan and sighting.id in round.drafts),
        # By the doubt as it was first read, so that neither the offer nor its going can depend on the rule.
        "second_look": bool(reading and sighting.photo and not sighting.trusted),
        "steps": building_steps(plan) if plan else [],
        "break_down": [_numbered(koan) for koan in koans_to_break_down(game, plan)] if plan else [],
        "rivals": _rivals(game, sighting),
        "counters": splits.verdict if splits and splits.certain else None,
        "question": entry["question"] or question_view(splits.question if splits else None),
    }
