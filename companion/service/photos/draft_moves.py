"""The moves on a picture's koans: adding, joining, parting, and settling a doubt about where one ends."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from companion.game.errors import IllegalMoveError
from companion.game.events import Event
from companion.game.moves import drafts, submissions
from companion.game.moves.piece_set import require_in_set
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.state import student_permissions
from companion.game.table import Attachments, Change
from companion.game.words import Origin, new_id
from companion.service.photos import regrouping
from companion.service.photos.cropped_koans import CroppedKoans
from companion.service.photos.crops import opened, with_photos
from companion.service.photos.kept_corrections import with_corrections
from companion.service.photos.outlines import bearing_deg, camera_of
from companion.service.photos.regrouping import Question
from companion.service.tables import Snapshot, Student
from companion.store.records import Store
from koan.core import Koan
from koan.posing.layout import with_unsure
from vision.table import outline_px, overlap


def _photographed(
    store: Store, snapshot: Snapshot, koans: Sequence[Sighting], replaced: Sequence[str]
) -> tuple[list[Sighting], Attachments]:
    """The koans with photos cut from the last picture, as far as it shows them."""
    played = snapshot.game.round
    overview = snapshot.game.round.unmarked.overview
    jpeg = store.photo(snapshot.record.code, overview.id) if overview else None
    if not overview or not jpeg:
        return list(koans), Attachments()
    beside = [
        each
        for each in (*played.drafts.values(), *(koan.sighting for koan in played.on_table))
        if each.id not in replaced
    ]
    pictured, photos = with_photos(koans, beside, overview, opened(jpeg))
    return pictured, Attachments(photos=photos)


def _regrouped(store: Store, snapshot: Snapshot, old: Sequence[str], new: Sequence[Sighting]) -> Change:
    pictured, photos = _photographed(store, snapshot, new, old)
    return Change(
        drafts.regroup(snapshot.game, old, pictured, regrouping.relinked(snapshot.game.round.drafts, old, new)), photos
    )


def join(store: Store, snapshot: Snapshot, koans: Sequence[str]) -> Change:
    a, b = drafts.pair(snapshot.game, koans)
    return _regrouped(store, snapshot, [a.id, b.id], [regrouping.joined(a, b, snapshot.game.round.drafts)])


def part(store: Store, snapshot: Snapshot, koan_id: str, keys: Collection[int]) -> Change:
    koan = drafts.own_draft(snapshot.game, koan_id)
    played = snapshot.game.round
    return _regrouped(
        store, snapshot, [koan.id], regrouping.parted(koan, set(keys), played.drafts, played.unmarked.overview)
    )


def keep_apart(snapshot: Snapshot, koans: Sequence[str]) -> list[Event]:
    known = snapshot.game.round.drafts
    return drafts.keep_apart(
        snapshot.game, koans, lambda own, other: regrouping.settled(own, known, Question(other.id))
    )


def keep_whole(snapshot: Snapshot, koan_id: str, keys: Collection[int]) -> list[Event]:
    known = snapshot.game.round.drafts
    asked = Question(keys=frozenset(keys))

    def settled(koan: Sighting) -> Sighting | None:
        if regrouping.question_about(koan, known) != asked:
            return None
        if koan.id not in known:
            return regrouping.whole(koan)
        # The camera asks about the widest gap first, so a koan that spans that spans the others too.
        is_watched = snapshot.game.round.unmarked.is_watched
        return regrouping.settled(replace(koan, may_part=()) if is_watched else koan, known, asked)

    return drafts.keep_whole(snapshot.game, koan_id, settled)


def say_one_or_two(store: Store, student: Student, koan_id: str, asked: Question, is_one: bool) -> Change:
    """The caller's answer where the app is master. They may regroup only what they have been asked about."""
    snapshot = student.snapshot
    student.game.require_play()
    koan = student_permissions.to_group(student.game, student.player)
    if not koan or koan.id != koan_id or regrouping.question_about(koan, student.game.round.drafts) != asked:
        raise IllegalMoveError("That question is not yours, or has been answered; see how the koan stands now.")
    if asked.other:
        pair = [koan.id, asked.other]
        return join(store, snapshot, pair) if is_one else Change(keep_apart(snapshot, pair))
    return Change(keep_whole(snapshot, koan.id, asked.keys)) if is_one else part(store, snapshot, koan.id, asked.keys)


def take_supply(store: Store, snapshot: Snapshot, koan_id: str) -> Change:
    [koan], photos = _photographed(store, snapshot, [regrouping.as_koan(drafts.spare(snapshot.game, koan_id))], ())
    return Change(drafts.take_spare(snapshot.game, koan), photos)


def with_picture(snapshot: Snapshot, cropped: CroppedKoans) -> Change:
    cropped, carried = with_corrections(snapshot.game.round, cropped)
    made = drafts.add_picture(snapshot.game, cropped.overview, cropped.sightings, carried)
    return Change(made, Attachments(photos=cropped.photos))


def bring_picture(student: Student, cropped: CroppedKoans) -> Change:
    """Puts a picture's koans on a student's bench, those with no stone first.

    Only their own crops are kept, and not the rest of the student's room.
    """
    seen = sorted(cropped.sightings, key=lambda each: each.marker is not None)
    koans = [replace(each, place=None, marker=None) for each in seen]
    photos = Attachments(photos={each.photo: cropped.photos[each.photo] for each in koans if each.photo})
    return Change(submissions.submit(student.game, student.player, koans), photos)


def replace_drafts(store: Store, snapshot: Snapshot, replaced: Sequence[str], koans: Sequence[Koan]) -> Change:
    """Puts koans that the master confirmed in the editor in the place of some drafts."""
    old = [snapshot.game.round.require_unmarked(koan) for koan in replaced]
    for koan in koans:
        require_in_set(snapshot.game, koan, *old)
    return _regrouped(
        store, snapshot, replaced, [_placed(snapshot.game.round.unmarked.overview, koan, old) for koan in koans]
    )


def _placed(overview: Overview | None, koan: Koan, old: Sequence[Sighting]) -> Sighting:
    """The koan with its place, if it lies where those replaced lay in the last picture."""
    camera = camera_of(overview) if overview else None
    places = [each.place for each in old if overview and each.place and overview.shows(each)]
    box = outline_px(koan.solids, camera) if camera and koan.solids else None
    if not camera or not box or not any(overlap(box, place.box_px) for place in places):
        # A stated koan's poses count as exact, which those from a picture are not.
        is_pictured = any(each.origin is Origin.PICTURE for each in old)
        return Sighting.stated(with_unsure(koan, set(range(len(koan)))) if is_pictured else koan)
    facts = Facts.stated(koan).seen_from(bearing_deg(camera, box))
    place = replace(places[0], box_px=box)
    return Sighting(new_id(), Origin.PICTURE, facts, trusted=True, place=place, as_read=facts, regrouped=True)
