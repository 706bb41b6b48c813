"""What only the master sees: the rule, verdicts, reasons, doubts and alerts. Not even the master sees open votes."""

from dataclasses import asdict

from companion.game import journal, referee
from companion.game.advice import Advice, in_the_way
from companion.game.history import History
from companion.game.public import Json, Names, question_view, statement
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.words import Mode, Origin, stone_for
from companion.rules.budget import shared_budget
from koan.questions import checks
from koan.steps import building_steps
from koan.variants import any_to_json


@shared_budget()
def master_view(history: History, names: Names, chosen: str | None = None) -> Json:
    """`chosen` is the koan that the master has opened. If it has gone, the one most likely wanted is `current`."""
    game = history.game
    now, step = game.round, history.last_undoable
    current = _current(game, chosen)
    mondo = next((koan for koan in reversed([*now.koans.values()]) if koan.quiz), None)
    told = step and next((each for each in step.events if journal.is_public(each)), step.events[-1])
    return {
        "rule": statement(now.rule),
        "judged_by_app": referee.rule_of(now.rule, game) is not None,
        "current": current and _in_full(game, current),
        "drafts": [_weighed(game, draft) for draft in now.drafts.values()],
        "overview": now.overview and {"id": now.overview.id, "size_px": list(now.overview.size_px)},
        "alerts": [asdict(alert) for alert in referee.alerts(game)],
        "overrides": [
            *(koan.id for koan in now.koans.values() if koan.override),
            *(guess.id for guess in now.guesses.values() if guess.override),
        ],
        "unvouched": [player for player in game.students if player in now.unvouched],
        "votes_to_enter": mondo.id if mondo and mondo.quiz and not mondo.quiz.entered else None,
        "undo": {"step": step.number, "text": journal.tell(told, game, names)} if step and told else None,
    }


def advice_view(advice: Advice) -> Json:
    return {
        "finding": advice.finding,
        "text": advice.text,
        "koan": advice.disproof and {"id": advice.disproof.id, "number": advice.disproof.number},
        "doubts": [
            {
                "id": doubt.koan.id,
                "number": doubt.koan.number,
                "why": doubt.why,
                "question": question_view(doubt.question),
            }
            for doubt in advice.doubts
        ],
        "counterexample": advice.counterexample and any_to_json(advice.counterexample),
        "break_down": [{"id": koan.id, "number": koan.number} for koan in advice.break_down],
    }


def _current(game: Game, chosen: str | None) -> Sighting | None:
    now = game.round
    if found := now.find(chosen or ""):
        return found
    waiting = [draft for draft in now.drafts.values() if not draft.twin]
    plans = [draft for draft in waiting if draft.origin is Origin.PLAN]
    # Mid-game, a koan left over from an earlier picture is not what was just built, so its verdict is not offered.
    if now.mode is not Mode.AID and now.opened:
        waiting = plans
    asked = [each.sighting for each in now.asked if not now.over]
    return next(iter([*filter(None, [now.called_koan]), *now.newcomers, *waiting, *asked]), None)


def _rivals(game: Game, sighting: Sighting) -> int:
    """How many other drafts could as well be the koan that was just built."""
    now = game.round
    newcomers = [draft.id for draft in now.newcomers]
    if now.mode is Mode.AID or not now.opened or now.called_koan or sighting.id not in newcomers:
        return 0
    return len(newcomers) - 1


def _weighed(game: Game, sighting: Sighting) -> Json:
    """`verdict` is null unless it is certain, so that no page can show a guess at it as though it were known."""
    facts, reason = sighting.facts, referee.reason(game, sighting)
    ruling, twin = referee.ruling(game, sighting), game.round.koans.get(sighting.twin or "")
    to_check = checks(sighting.reading) if sighting.reading else []
    return {
        "id": sighting.id,
        "origin": sighting.origin,
        "photo": sighting.photo is not None,
        "drawing": facts and facts.digest,
        "pieces": facts and facts.summary,
        "box_px": sighting.place and list(sighting.place.box_px),
        "picture": sighting.place and sighting.place.picture,
        "marker": sighting.marker,
        "twin": twin and twin.number,
        "trusted": sighting.trusted,
        "flaws": list(sighting.reading.flaws) if sighting.reading else [],
        "judged": ruling is not None,
        "verdict": stone_for(ruling.verdict) if ruling and ruling.certain else None,
        "reason": reason and reason.text,
        "highlight": sorted(reason.pieces) if reason else [],
        "checks": len(to_check),
        "question": question_view(to_check[0] if to_check else ruling.question if ruling else None),
    }


def _in_full(game: Game, sighting: Sighting) -> Json:
    now, facts, reading = game.round, sighting.facts, sighting.reading
    entry = _weighed(game, sighting)
    splits = referee.splits(game, now.owed, sighting) if now.owed and sighting.id in now.drafts else None
    plan = reading.koan if reading and sighting.origin is Origin.PLAN and sighting.id in now.drafts else None
    return {
        **entry,
        "number": now.koans[sighting.id].number if sighting.id in now.koans else None,
        "koan": facts and any_to_json(facts.koan),
        "notation": facts and facts.notation,
        "brought": sighting.id in now.brought,
        "may_be_called": bool(now.call and not now.called_koan and sighting.id in now.drafts),
        # By the doubt as it was first read, so that neither the offer nor its going can depend on the rule.
        "second_look": bool(reading and sighting.photo and not sighting.trusted),
        "steps": building_steps(plan) if plan else [],
        "break_down": [{"id": koan.id, "number": koan.number} for koan in in_the_way(game, plan)] if plan else [],
        "rivals": _rivals(game, sighting),
        "counters": splits.verdict if splits and splits.certain else None,
        "question": entry["question"] or question_view(splits.question if splits else None),
    }
