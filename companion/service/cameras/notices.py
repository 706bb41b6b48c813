"""Where the table differs from the log, in words for the master."""

from companion.game import identity
from companion.game.sighting import Sighting
from companion.game.state import Round
from companion.game.state.koans import MarkedKoan
from companion.service.cameras.followed import last_reading
from companion.service.cameras.status import Notice
from vision.watching.corrections import with_corrected_kinds
from vision.watching.restoring import restoring_steps
from vision.watching.tracking.columns import columns_of
from vision.watching.tracking.tracks import Track


def notice_about(round: Round, koan: MarkedKoan, track: Track | None) -> Notice | None:
    """What is wrong with a koan of the log, if anything. It has no `track` if the camera has not found it."""
    name = f"koan {koan.number}"
    if not track:
        text = f"The camera cannot find {name}. If it has been broken down, say so."
        is_missing = last_reading(koan) and not identity.lookalikes(round, koan)
        return Notice(f"{koan.id}-missing", "missing", koan.id, text) if is_missing else None
    if track.logged and track.disturbed and track.gone_s is None:
        alert = f"{koan.id}-disturbed-{track.disturbances}"
        steps = _restoring(koan.sighting, track)
        return Notice(alert, "disturbed", koan.id, f"{name.capitalize()} was disturbed.", tuple(steps))
    if (tracked := track.tracked_stone) and tracked.plain and tracked.stone is not koan.stone:
        text = f"The stone beside {name} looks {tracked.stone}, but the log says {koan.stone}."
        return Notice(f"{koan.id}-table-{tracked.stone}", "stone", koan.id, text, stone=tracked.stone)
    return None


def _restoring(logged: Sighting, track: Track) -> list[str]:
    """The pieces go by the names that the master gave them, where the camera's were wrong."""
    assert track.logged
    readings = [track.logged[0].reading, track.reading]
    if logged.reading and logged.first_reading:
        readings = [with_corrected_kinds(logged.first_reading, logged.reading, each) for each in readings]
    return restoring_steps(*map(columns_of, readings))
