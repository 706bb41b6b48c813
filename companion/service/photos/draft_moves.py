"""The master's moves on a picture's koans: joining, parting, settling a doubt about that, and logging them all."""

from collections.abc import Callable, Sequence

from companion.game.errors import IllegalMoveError
from companion.game.events import Event, KoanRevised
from companion.game.moves import drafts
from companion.game.sighting import Sighting
from companion.service.photos import regrouping
from companion.service.photos.crops import opened, with_photos
from companion.service.photos.regrouping import Question
from companion.service.tables import Change, Snapshot
from companion.store.records import Attachments
from companion.web.context import services
from companion.web.http.bodies import Fields
from companion.web.routes.play.picture_view import stones_to_log
from koan.errors import InputError


def photographed(
    now: Snapshot, koans: Sequence[Sighting], replaced: Sequence[str]
) -> tuple[list[Sighting], Attachments]:
    """The koans with photos cut from the last picture, as far as it shows them."""
    played, overview = now.game.round, now.game.round.overview
    jpeg = services().store.photo(now.record.code, overview.id) if overview else None
    if not overview or not jpeg:
        return list(koans), Attachments()
    beside = [
        each
        for each in (*played.drafts.values(), *(koan.sighting for koan in played.on_table))
        if each.id not in replaced
    ]
    pictured, photos = with_photos(koans, beside, overview, opened(jpeg))
    return pictured, Attachments(photos=photos)


def regrouped(now: Snapshot, old: Sequence[str], new: Sequence[Sighting]) -> Change:
    pictured, photos = photographed(now, new, old)
    return Change(drafts.regroup(now.game, old, pictured, regrouping.relinked(now.game.round.drafts, old, new)), photos)


def _pair(now: Snapshot, f: Fields) -> tuple[Sighting, Sighting]:
    named = f.texts("koans")
    if len(named) != 2 or named[0] == named[1]:
        raise InputError("Give koans as a list of two different koans.")
    return drafts.own_draft(now.game, named[0]), drafts.own_draft(now.game, named[1])


def _join(now: Snapshot, f: Fields) -> Change:
    a, b = _pair(now, f)
    return regrouped(now, [a.id, b.id], [regrouping.joined(a, b, now.game.round.drafts)])


def _part(now: Snapshot, f: Fields) -> Change:
    koan, played = drafts.own_draft(now.game, f.text("koan")), now.game.round
    return regrouped(now, [koan.id], regrouping.parted(koan, set(f.numbers("keys")), played.drafts, played.overview))


def _keep_apart(now: Snapshot, f: Fields) -> list[Event]:
    a, b = _pair(now, f)
    if b.id not in a.may_join and a.id not in b.may_join:
        raise IllegalMoveError("Those are two koans already; carry on.")
    kept = [regrouping.settled(own, now.game.round.drafts, Question(other.id)) for own, other in ((a, b), (b, a))]
    return drafts.renew(now.game, kept)


def _keep_whole(now: Snapshot, f: Fields) -> list[Event]:
    played = now.game.round
    koan = played.sighting(f.text("koan"))
    if regrouping.question_about(koan, played.drafts) != (asked := Question(keys=frozenset(f.numbers("keys")))):
        raise IllegalMoveError("That question has been answered; see how the koan stands now.")
    if koan.id in played.drafts:
        return drafts.renew(now.game, [regrouping.settled(koan, played.drafts, asked)])
    facts = regrouping.whole(koan).facts
    assert facts
    return [KoanRevised(koan.id, facts, confirmed=False)]


def _take_supply(now: Snapshot, f: Fields) -> Change:
    [koan], photos = photographed(now, [regrouping.as_koan(drafts.spare(now.game, f.text("koan")))], ())
    return Change(drafts.take_spare(now.game, koan), photos)


MOVES: dict[str, Callable[[Snapshot, Fields], Change | Sequence[Event]]] = {
    "join": _join,
    "part": _part,
    "keep-apart": _keep_apart,
    "keep-whole": _keep_whole,
    "take-supply": _take_supply,
    "log-by-stones": lambda now, f: drafts.log_by_stones(now.game, stones_to_log(now.game)),
}
