"""What only the master sees: the rule, verdicts, reasons, doubts and alerts. Not even the master sees open votes."""

from dataclasses import asdict, replace
from typing import Any, TypedDict

from companion.game import identity, journal, referee
from companion.game.advice import Advice, koans_to_break_down
from companion.game.history import History
from companion.game.identity.matching import looks_like
from companion.game.public import Names, look, statement
from companion.game.sighting import Sighting
from companion.game.state import Game, Round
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
    """A koan with no stone yet. Its `verdict` is null unless it is certain.

    It keeps its id when the camera sees its pieces change; its `drawing` and `photo_version` then change.
    """

    origin: Origin
    box_px: list[int] | None
    picture: str | None
    marker: Stone | None
    marker_in_doubt: bool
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
    """The draft most likely wanted, or the koan given as `?koan=ID`. `rivals` could as well be the one just built.

    It also has `groups`, the smallest parts that it can be parted into. Where it is unclear where it ends, it has a
    `grouping`, with the `other` draft that may be part of it, or the `keys` of the pieces that may not be. With
    neither, `keep-whole` settles it.
    """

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


class UnfoundView(NumberedView):
    """A koan that was logged without the camera, with the `drafts` that it may be."""

    stone: Stone
    drafts: list[str]


class MasterView(TypedDict):
    """`which` has the drafts to choose from where the app cannot know the student's koan."""

    rule: StatementView | None
    judged_by_app: bool
    current: CurrentView | None
    which: list[str]
    unfound: list[UnfoundView]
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
    """Answers the open guess. `finding` is `pending`, `table`, `counterexample`, `same` or `undecided`.

    `doubts` are koans to look at first. `?style=` chooses a `helpful`, `smallest` or `unhelpful` counterexample.
    """

    finding: str
    text: str
    koan: NumberedView | None
    doubts: list[DoubtView]
    counterexample: dict[str, Any] | None
    break_down: list[NumberedView]


@shared_budget()
def master_view(history: History, names: Names, chosen: str | None = None, is_seen: bool = False) -> MasterView:
    """The master's own view. `current` is the koan `chosen`, or if that has gone, the one most likely wanted.

    Unless the master has chosen, `which` has the drafts to ask about where the app cannot know the student's koan.
    The table `is_seen` while a camera can see it.
    """
    game = history.game
    round = game.round
    step = history.last_undoable
    picked = round.find(chosen or "")
    current = picked or _likeliest(round, is_seen)
    voted_on = next((koan for koan in reversed([*round.koans.values()]) if koan.mondo), None)
    told = next((each for each in step.events if journal.is_told(each, game)), step.events[-1]) if step else None
    overview = round.unmarked.overview
    return {
        "rule": statement(round.rule),
        "judged_by_app": referee.rule_of(round.rule, game) is not None,
        "current": _in_full(game, current) if current else None,
        "which": [] if picked else [each.id for each in _to_ask_about(round, current, is_seen)],
        "unfound": [
            {**_numbered(koan), "stone": koan.stone, "drafts": [each.id for each in found]}
            for koan in round.on_table
            if not round.over and (found := identity.lookalikes(round, koan))
        ],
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


def _likeliest(round: Round, is_seen: bool) -> Sighting | None:
    """The koan that is put before the master, who has chosen none."""
    if round.called_koan:
        return round.called_koan
    unlogged = [draft for draft in round.drafts.values() if not draft.twin]
    plans = [draft for draft in unlogged if draft.origin is Origin.PLAN]
    recent = [each for each in _recent(round) if not (round.owed and plans and _is_anothers(round, each, plans))]
    asked = [each.sighting for each in round.unmarked.queue if not round.over]
    if round.mode is Mode.AID or not round.opened:
        return next(iter([*recent, *unlogged, *asked]), None)
    # A koan left over from a picture taken by hand may have gone, or may not be all there is.
    standing = identity.waiting(round) if is_seen and round.unmarked.is_watched and not round.owed else []
    newest = [each for each in unlogged if each in recent or (each in plans and not (round.call or round.owed))]
    return next(iter([*newest, *plans, *asked, *standing]), None)


def _recent(round: Round) -> list[Sighting]:
    """The drafts that may just have been built, on the table or on the master's screen, newest first."""
    built = {each.id for each in identity.waiting(round)}
    drafts = (each for each in round.drafts.values() if each.id in built or each.origin is Origin.EDITOR)
    return [each for each in drafts if each.id in round.unmarked.recent]


def _is_anothers(round: Round, draft: Sighting, plans: list[Sighting]) -> bool:
    """Whether the camera saw it come unlike what the master is building, so that it may be a waiting student's."""
    is_cameras = round.unmarked.is_watched and draft.origin is Origin.PICTURE
    return is_cameras and not any(looks_like(draft, plan) for plan in plans)


def _to_ask_about(round: Round, current: Sighting | None, is_seen: bool) -> list[Sighting]:
    if round.called_koan or round.mode is Mode.AID or not round.opened or round.over:
        return []
    waiting = identity.waiting(round)
    if round.call:
        return [*waiting, *(each for each in round.drafts.values() if each.origin is Origin.EDITOR)]
    if not current or current not in waiting:
        return []
    is_out_of_date = round.unmarked.is_watched and not is_seen
    return [current, *rivals] if (rivals := _rivals(round, current)) or is_out_of_date else []


def _rivals(round: Round, sighting: Sighting) -> list[Sighting]:
    """The other drafts that could as well be the koan that was just built."""
    waiting = identity.waiting(round)
    if round.mode is Mode.AID or not round.opened or round.called_koan or sighting not in waiting:
        return []
    others = [each for each in waiting if each is not sighting]
    if not round.owed:
        return others
    plans = [each for each in round.drafts.values() if each.origin is Origin.PLAN]
    return [each for each in others if each in _recent(round) and not (plans and _is_anothers(round, each, plans))]


def _draft(game: Game, sighting: Sighting) -> DraftView:
    """A koan with the rule's verdict. That is null unless it is certain, so no page can show a guess as known."""
    reason = referee.reason(game, sighting)
    ruling = referee.ruling(game, sighting)
    twin = game.round.koans.get(sighting.twin or "")
    to_check = checks(sighting.reading) if sighting.reading else []
    return {
        **look(replace(sighting, trusted=True)),
        "origin": sighting.origin,
        "box_px": list(sighting.place.box_px) if sighting.place else None,
        "picture": sighting.place.picture if sighting.place else None,
        "marker": sighting.marker,
        "marker_in_doubt": sighting.marker_in_doubt,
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
    is_callable = bool(round.call and round.call.koan not in round.unmarked.submissions and sighting.id in round.drafts)
    return {
        **entry,
        "number": round.koans[sighting.id].number if sighting.id in round.koans else None,
        "koan": any_to_json(facts.koan) if facts else None,
        "notation": facts.notation if facts else None,
        "brought": sighting.id in round.unmarked.submissions,
        "may_be_called": is_callable and sighting is not round.called_koan,
        # By the doubt as it was first read, so that neither the offer nor its going can depend on the rule.
        "second_look": bool(reading and sighting.photo and not sighting.trusted),
        "steps": building_steps(plan) if plan else [],
        "break_down": [_numbered(koan) for koan in koans_to_break_down(game, plan)] if plan else [],
        "rivals": len(_rivals(round, sighting)),
        "counters": splits.verdict if splits and splits.certain else None,
        "question": entry["question"] or question_view(splits.question if splits else None),
    }
