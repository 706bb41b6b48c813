"""The koans that the master has before them: adding, correcting and regrouping. Students are told none of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from companion.game import events, identity
from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.fold import apply_all
from companion.game.identity.matching import find_twins, is_changed, is_fixed, seen_before
from companion.game.moves import calls, marking
from companion.game.moves.piece_set import require_in_set
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.state import Game
from companion.game.state.koans import MarkedKoan
from companion.game.words import Origin, new_id
from koan.errors import InputError
from koan.reading import Answer, Fact, Reading
from koan.variants import AnyKoan
from koan.words import Stone

MAX_DRAFTS = 100
_TOO_MANY = f"At most {MAX_DRAFTS} koans can wait for a stone; mark or discard some first."


def add_picture(game: Game, overview: Overview, seen: Sequence[Sighting], carried: Collection[str] = ()) -> list[Event]:
    """A picture's koans take the place of the last picture's unmarked ones. The one called stays unless they have it.

    One that the master has corrected goes only if its corrections have been `carried` over to the new picture.
    """
    _require_open(game)
    round = game.round
    called = round.called_koan
    added = find_twins(seen[:MAX_DRAFTS], round.on_table)
    again = _called_again(game, added, carried)
    earlier = [
        each for each in round.drafts.values() if each.origin is Origin.PICTURE and (again or each is not called)
    ]
    kept = [draft.id for draft in earlier if draft.is_corrected and draft.id not in carried][:MAX_DRAFTS]
    stale = tuple(draft.id for draft in earlier if draft.id not in kept)
    made: list[Event] = [events.DraftsChanged(tuple(added), stale, overview, (*_left_over(game, added), *kept))]
    if round.call and called and again:
        made += calls.named(game, again.id, is_void=is_changed(again, called))
    return calls.with_only_koan(game, made)


def _called_again(game: Game, seen: Sequence[Sighting], carried: Collection[str]) -> Sighting | None:
    """The called koan in a new picture: the only one like it, or the only one that waits in both pictures."""
    called = game.round.called_koan
    if not called or called not in identity.pictured(game.round) or (called.is_corrected and called.id not in carried):
        return None
    unlogged = [each for each in seen if each.may_be_new]
    alike = [each for each in unlogged if seen_before(each, called)]
    found = alike or (unlogged if identity.waiting(game.round) == [called] else [])
    return found[0] if len(found) == 1 else None


def _left_over(game: Game, seen: Sequence[Sighting]) -> tuple[str, ...]:
    """The koans that are only pictured again, unless they are all that a picture taken for a call has to show."""
    round = game.round
    old = [draft for draft in identity.pictured(round) if draft.id not in round.unmarked.recent]
    unlogged = [each for each in seen if each.may_be_new]
    again = tuple(each.id for each in unlogged if any(seen_before(each, draft) for draft in old))
    return () if round.call and len(again) == len(unlogged) else again


def add(game: Game, koans: Sequence[AnyKoan], origin: Origin = Origin.EDITOR) -> list[Event]:
    """Adds koans that were stated. One that the master builds for a call that has no koan is the koan called."""
    _require_open(game)
    if len(game.round.drafts) + len(koans) > MAX_DRAFTS:
        raise IllegalMoveError(_TOO_MANY)
    for koan in koans if origin is Origin.EDITOR else ():
        require_in_set(game, koan)
    added = tuple(Sighting.stated(koan, origin) for koan in koans)
    is_called = origin is Origin.EDITOR and len(added) == 1 and game.round.call and not game.round.called_koan
    return [events.DraftsChanged(added), *(calls.aim_at(game, added[0].id) if is_called else ())]


def plan_openers(game: Game, koans: Sequence[AnyKoan]) -> list[Event]:
    if game.round.opened or any(draft.origin is Origin.PLAN for draft in game.round.drafts.values()):
        raise IllegalMoveError("The opening koans are already there; build and mark those.")
    return add(game, koans, Origin.PLAN)


def require_hints(game: Game) -> None:
    if game.round.over:
        raise IllegalMoveError("This round is over; open its debrief instead.")
    if not (game.round.rule and game.round.opened):
        raise IllegalMoveError("Hints begin once the rule is set and the opening koans are marked.")


def plan_hint(game: Game, round_id: str, koans: Sequence[AnyKoan]) -> list[Event]:
    """Puts the koans that a round's hints suggest before the master, in the place of any earlier plan."""
    if game.round.call or game.round.open_guesses:
        raise IllegalMoveError("Answer the call or the guess first; then add your koan.")
    if not koans or game.round.id != round_id:
        raise IllegalMoveError("The app has no koan to suggest just now; build one of your own.")
    stale = (draft.id for draft in game.round.drafts.values() if draft.origin is Origin.PLAN)
    return [*(events.DraftsChanged(removed=(each,)) for each in stale), *add(game, koans, Origin.PLAN)]


def discard(game: Game, koan: str) -> list[Event]:
    if game.round.unmarked.in_queue(koan):
        return [events.KoanTakenBack(koan)]
    draft = own_draft(game, koan)
    return [events.DraftsChanged(removed=(koan,), discarded=game.round.unmarked.is_watched and is_fixed(draft))]


def require_pieces(game: Game) -> None:
    if game.settings.graphs:
        raise InputError("Graphs are not merged or split; edit one, and discard the other.")


def regroup(
    game: Game, old: Sequence[str], new: Sequence[Sighting], neighbours: Sequence[Sighting] = ()
) -> list[Event]:
    """Puts joined or parted koans in the place of the drafts that they came from, and renews their `neighbours`.

    What was not there to be called before is not now. If the koan called is among them, the votes on it are void,
    unless nobody had been shown it.
    """
    round = game.round
    gone = [own_draft(game, koan).id for koan in old]
    if len(round.drafts) - len(gone) + len(new) > MAX_DRAFTS and len(new) > len(gone):
        raise IllegalMoveError(_TOO_MANY)
    added = find_twins(new, _untwinned(game, gone))
    called = round.called_koan.id if round.called_koan else None
    is_recent = called in gone or any(each in round.unmarked.recent for each in gone)
    left_over = () if is_recent else tuple(each.id for each in added)
    removed = (*gone, *(each.id for each in neighbours))
    made: list[Event] = [events.DraftsChanged((*added, *neighbours), removed, left_over=left_over)]
    for koan in round.on_table:
        others = [each for each in koan.may_be or () if each not in gone]
        if len(others) < len(koan.may_be or ()):
            made.append(events.KoanSought(koan.id, (*others, *(each.id for each in added))))
    if round.call and called and called in gone:
        # Of two parts, neither is shown until it is plain which was called.
        is_void = bool((round.call.votes or round.call.closed) and round.shown_koan)
        made += calls.named(game, added[0].id if len(added) == 1 else None, is_void)
    return made


def renew(game: Game, changed: Sequence[Sighting]) -> list[Event]:
    """Puts drafts in the place of those with the same ids."""
    return [events.DraftsChanged(tuple(changed), tuple(own_draft(game, each.id).id for each in changed))]


def pair(game: Game, named: Sequence[str]) -> tuple[Sighting, Sighting]:
    if len(named) != 2 or named[0] == named[1]:
        raise InputError("Give koans as a list of two different koans.")
    return own_draft(game, named[0]), own_draft(game, named[1])


def keep_apart(game: Game, named: Sequence[str], settled: Callable[[Sighting, Sighting], Sighting]) -> list[Event]:
    """Says that two drafts which may be one koan are two. `settled` gives one without its doubt about the other."""
    a, b = pair(game, named)
    if b.id not in a.may_join and a.id not in b.may_join:
        raise IllegalMoveError("Those are two koans already; carry on.")
    return renew(game, [settled(a, b), settled(b, a)])


def keep_whole(game: Game, koan: str, settled: Callable[[Sighting], Sighting | None]) -> list[Event]:
    """Says that a koan which may be two is one. `settled` gives it without that doubt, or None if it has none."""
    whole = settled(game.round.require_koan(koan))
    if not (whole and whole.facts):
        raise IllegalMoveError("That question has been answered; see how the koan stands now.")
    return renew(game, [whole]) if koan in game.round.drafts else [events.KoanRevised(koan, whole.facts, False)]


def spare(game: Game, koan: str) -> Sighting:
    """A group of the last picture's supply."""
    supply = game.round.unmarked.overview.supply if game.round.unmarked.overview else ()
    if not (found := next((each for each in supply if each.id == koan), None)):
        raise IllegalMoveError("Those spare pieces are no longer there; choose from the picture as it is now.")
    return found


def take_spare(game: Game, koan: Sighting) -> list[Event]:
    """Makes a draft of what was taken for the supply."""
    _require_open(game)
    round = game.round
    taken = spare(game, koan.id)
    if len(round.drafts) >= MAX_DRAFTS:
        raise IllegalMoveError(_TOO_MANY)
    overview = round.unmarked.overview
    assert overview
    overview = replace(overview, supply=tuple(each for each in overview.supply if each is not taken))
    return [events.DraftsChanged(overview=overview), events.DraftsChanged(tuple(find_twins([koan], _untwinned(game))))]


def treat_as_new(game: Game, koan: str) -> list[Event]:
    """Overrules the match of a draft with a koan of the log."""
    draft = replace(own_draft(game, koan), id=new_id(), twin=None)
    call = game.round.call
    neighbours = tuple(
        replace(each, may_join=tuple(draft.id if other == koan else other for other in each.may_join))
        for each in game.round.drafts.values()
        if koan in each.may_join
    )
    made: list[Event] = [events.DraftsChanged((draft, *neighbours), (koan, *(each.id for each in neighbours)))]
    if call and call.koan == koan:
        return [*made, *calls.named(game, draft.id, is_void=False)]
    return calls.with_only_koan(game, made)


def identify(game: Game, koan: str, draft: str | None) -> list[Event]:
    """Says which draft a koan is that was logged unseen, or with no `draft` that it is none of them."""
    possible = [each.id for each in identity.lookalikes(game.round, game.round.require_marked(koan))]
    if not possible or draft not in (None, *possible):
        raise IllegalMoveError("That question has been answered; see how the game stands now.")
    if draft:
        marking.require_clear(game, game.round.drafts[draft])
    return [events.KoanFound(koan, draft) if draft else events.KoanSought(koan)]


def stones_to_log(game: Game, is_unclear: Callable[[Sighting], bool]) -> dict[str, Stone]:
    """The stone beside each draft that is not in the log, if it is plain which pieces the stone marks."""
    round = game.round
    return {
        each.id: each.plain_marker
        for each in (() if round.call or round.owed else round.drafts.values())
        if each.plain_marker and not each.twin and not is_unclear(each) and not identity.may_be_logged(round, each.id)
    }


def log_by_stones(game: Game, is_unclear: Callable[[Sighting], bool]) -> list[Event]:
    """Logs drafts with the stones that lie beside them, as one step that takes nobody's turn.

    The stone on the table is the master's word. One that goes against the rule is logged too, and raises an alert.
    """
    if game.round.call or game.round.owed:
        raise IllegalMoveError("A koan is waiting for its stone; mark that one first.")
    if not (stones := stones_to_log(game, is_unclear)):
        raise IllegalMoveError("No koan that has a stone beside it is waiting; mark koans one at a time.")
    made: list[Event] = []
    for koan, stone in stones.items():
        step = marking.mark_as_placed(game, own_draft(game, koan), stone, override=True, extra=True)
        made += step
        game = apply_all(step, game)
    return made


def answer(game: Game, koan: str, fact: Fact, value: Answer) -> list[Event]:
    return calls.revise(game, koan, Facts.of(_reading(game, koan).given(fact, value)), confirmed=False)


def require_doubted(koan: Sighting) -> Reading:
    if koan.trusted or not koan.reading:
        raise IllegalMoveError("That koan has no doubtful reading to settle; if it is wrong, correct it in the editor.")
    return koan.reading


def look_again(game: Game, before: Sighting, reading: Reading) -> list[Event]:
    """Saves a second look's reading. Like an answer, it confirms nothing, so no drawing appears for the students."""
    if game.round.require_koan(before.id).facts != before.facts:
        raise IllegalMoveError("That koan changed while the photo was being read; take another if it is needed.")
    return [events.KoanRevised(before.id, Facts.of(reading), confirmed=False)]


def confirm(game: Game, koan: str) -> list[Event]:
    """Records that the likeliest reading is right in every detail."""
    return restate(game, koan, _reading(game, koan).koan)


def restate(game: Game, koan: str, facts: AnyKoan) -> list[Event]:
    require_in_set(game, facts, game.round.require_koan(koan))
    return calls.revise(game, koan, Facts.stated(facts), confirmed=True)


def _untwinned(game: Game, leaving: Collection[str] = ()) -> list[MarkedKoan]:
    twinned = {draft.twin for draft in game.round.drafts.values() if draft.id not in leaving}
    return [koan for koan in game.round.on_table if koan.id not in twinned]


def own_draft(game: Game, koan: str) -> Sighting:
    if koan in game.round.unmarked.submissions:
        raise IllegalMoveError("That koan is a student’s; give it a stone, or cancel their call.")
    return game.round.require_unmarked(koan)


def _reading(game: Game, koan: str) -> Reading:
    reading = game.round.require_koan(koan).reading
    if not reading:
        raise IllegalMoveError("That koan’s pieces are not recorded; enter them in the editor.")
    return reading


def _require_open(game: Game) -> None:
    if game.round.over:
        raise IllegalMoveError("This round is over; start the next one to add koans.")
