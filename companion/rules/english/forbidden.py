"""Words that show a rule to be about something other than the koan, or about what the language cannot see."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from companion.rules.english.chart import Token
from companion.rules.errors import ForbiddenRuleError, RuleError

_FORBIDDEN = {
    "compass directions or places in the room": (
        "north, south, east, west, northeast, northwest, southeast, southwest, northward, northwards, southward,"
        " southwards, eastward, eastwards, westward, westwards, compass, window, door, wall, room, ceiling, camera,"
        " leftmost, rightmost, the left, the right, to left, to right, table edge, edge of"
    ),
    "players": (
        "player, players, student, students, master, builder, builders, me, myself, someone, somebody, anyone, person,"
        " people, he, she, his, her, handed, hand, hands, built by, made by, placed by, at you, teacher, name"
    ),
    "time or the order of play": (
        "today, yesterday, tomorrow, minute, minutes, seconds, hour, hours, clock, noon, midnight, morning, afternoon,"
        " evening, night, monday, tuesday, wednesday, thursday, friday, saturday, sunday, recently, earlier, later,"
        " before, quickly, slowly, round, turns, a turn, placed first, placed last, first piece, last piece"
    ),
    "other koans": "previous, preceding, last koan, other koan, other koans, another koan, next koan, first koan",
    "stones": "stone, stones, marker, markers",
}
_UNSTATED = {
    "distances": "near, close, far, distance, inch, inches, cm, mm, adjacent, beside, next to",
    "shapes": "circle, ring, triangle, symmetric, symmetrical, symmetry, corner, corners, edge, edges, upside,"
    " inverted",
}


def _by_phrase(table: Mapping[str, str]) -> dict[str, str]:
    return {phrase.strip(): topic for topic, phrases in table.items() for phrase in phrases.split(",")}


def off_limits(
    tokens: Sequence[Token],
    banned: Mapping[str, str] | None = None,
    unsaid: Mapping[str, str] = _UNSTATED,
    instead: str = "touching, pointing, closest or between",
) -> RuleError | None:
    """The refusal for a rule that did not parse, if its words show that none like it could.

    `banned` has a vocabulary's own refusals, and `unsaid` the topics that it has no words for, each with its phrases.
    """
    phrases = [(token.key, token) for token in tokens] + [(f"{a.key} {b.key}", a) for a, b in pairwise(tokens)]
    forbidden = _by_phrase(_FORBIDDEN)
    unstated = _by_phrase(unsaid)
    refusals = _by_phrase(banned or {})
    for phrase, token in phrases:
        if refusal := refusals.get(phrase):
            return ForbiddenRuleError(refusal, position=token.start)
    for phrase, token in phrases:
        if topic := forbidden.get(phrase):
            message = f"A rule may not use {topic}; make it about the koan alone."
            return ForbiddenRuleError(message, position=token.start)
    for phrase, token in phrases:
        if (topic := unstated.get(phrase)) and "apart from" not in dict(phrases):
            message = f"The language has no words for {topic} (“{phrase}”); use {instead}, or judge by hand."
            return RuleError(message, position=token.start)
    return None
