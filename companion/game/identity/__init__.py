"""Which koan on the table was called, and which is one that was logged unseen.

Each answer is certain, or is a list for the master to choose from. None of it depends on the rule.
"""

from companion.game.identity.matching import looks_like
from companion.game.sighting import Sighting
from companion.game.state import Round
from companion.game.state.koans import MarkedKoan
from companion.game.words import Origin


def pictured(round: Round) -> list[Sighting]:
    """The drafts that the last picture of the table shows."""
    overview = round.unmarked.overview
    drafts = (each for each in round.drafts.values() if each.origin is Origin.PICTURE)
    return [each for each in drafts if overview and (overview.shows(each) if each.place else not overview.watched)]


def waiting(round: Round) -> list[Sighting]:
    """The koans on the table that are not in the log and have no stone plainly theirs, newest first."""
    return [each for each in pictured(round) if each.may_be_new]


def only_koan(round: Round, player: str | None, is_read: bool = False) -> Sighting | None:
    """The koan that a student calls on the table, if it can be no other.

    It must be the only one that waits, in a picture that is sure to show the student's. The camera's is, while the
    whole table `is_read`. One taken by hand is, if the koan came in it since the student might have begun to build.
    """
    found = waiting(round)
    if len(found) != 1 or may_be_logged(round, found[0].id):
        return None
    if round.unmarked.is_watched:
        return found[0] if is_read else None
    return found[0] if round.unmarked.recent.get(found[0].id, "") in (None, player) else None


def lookalikes(round: Round, koan: MarkedKoan) -> list[Sighting]:
    """The drafts that a koan logged unseen may be. Those with its stone rule out the others, if there are enough."""
    called = round.call and round.call.koan
    drafts = [round.drafts[key] for key in koan.may_be or () if key in round.drafts and key != called]
    stoned = [each for each in drafts if each.marker is koan.stone]
    bare = [each for each in drafts if not each.marker]
    alike = [each for each in (*stoned, *bare) if looks_like(each, koan.sighting)]
    are_enough = len(stoned) >= sum(each.stone is koan.stone for each in round.on_table if each.may_be)
    return (alike or (stoned if are_enough else [*stoned, *bare])) if koan.on_table else []


def may_be_logged(round: Round, draft: str) -> list[MarkedKoan]:
    """The koans of the log that a draft may be."""
    sought = (koan for koan in round.on_table if draft in (koan.may_be or ()))
    return [koan for koan in sought if any(each.id == draft for each in lookalikes(round, koan))]
