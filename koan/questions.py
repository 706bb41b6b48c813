"""Where doubt meets the rule: whether a verdict is certain, and what to ask the master if it is not.

Students watch the master, and that a detail was worth checking is a clue. So there are two kinds of prompt.
`checks` are those that take a visible act (lifting a piece, peering at a gap), and are never told the rule.
`weigh` may add one question that the rule makes relevant, which is either answered at a glance or one of those checks.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from koan.core import Koan, Piece, Relation, SpaceFact
from koan.reading import Alternative, Answer, Fact, Reading
from koan.space import Poses, Space
from koan.space.describing import space_question
from koan.space.outcomes import outcomes
from koan.words import Orientation

_ATTRIBUTES = ("colour", "size", "orientation")
# Among questions that settle as much, the earlier kinds are the easier to answer.
_EASIEST_FIRST = ("present", *_ATTRIBUTES, "stacked_on", "inside", "touches", "points_at", "rests_on", "grounded")
_VERBS = {
    "stacked_on": "Is {} stacked on {}?",
    "rests_on": "Does {} rest on {}?",
    "inside": "Is {} inside {}?",
    "points_at": "Does {} point at {}?",
    "touches": "Does {} touch {}?",
}


@dataclass(frozen=True)
class Question:
    """Something to ask the master. Pass `fact` and one of `answers` (likeliest first) to `Reading.given`."""

    fact: Fact
    text: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class Ruling:
    """The likeliest alternative's verdict, which is `certain` when every plausible one agrees, and no
    doubt about a direction or distance could change it.

    An uncertain ruling has no `question` when the picture itself is at fault: show the reading's flaws.
    """

    verdict: bool
    certain: bool
    question: Question | None = None


def weigh(reading: Reading, follows_rule: Callable[[Koan], bool], poses: Poses | None = None) -> Ruling:
    """The ruling on a reading, with the one question that best settles it if it is in doubt.

    Unless `poses` says otherwise, those of a stated koan are exact, and those from a picture rough.
    """
    plausible = reading.plausible
    poses = poses or (Poses.EXACT if reading.is_stated else Poses.ROUGH)
    found = [outcomes(each.koan, follows_rule, poses) for each in plausible]
    verdicts = [
        follows_rule(each.koan) if fact else bool(sure) for each, (sure, fact) in zip(plausible, found, strict=True)
    ]
    if len(set(verdicts)) == 1:
        for each, (_, fact) in zip(plausible, found, strict=True):
            if fact:
                return Ruling(verdicts[0], certain=False, question=_space_question(fact, each, plausible))
        return Ruling(verdicts[0], certain=not reading.flaws)
    best = min(
        _disputed_facts(plausible), key=lambda fact: round(_doubt_left(fact, plausible, verdicts), 9), default=None
    )
    return Ruling(verdicts[0], certain=False, question=best and _question(best, plausible))


def doubts(reading: Reading) -> list[Question]:
    """A question for each separate way in which the plausible alternatives differ."""
    plausible = reading.plausible
    questions: dict[tuple[int, ...], Question] = {}
    for fact in _disputed_facts(plausible):
        answers = [each.answer(fact) for each in plausible]
        questions.setdefault(tuple(map(answers.index, answers)), _question(fact, plausible))
    return list(questions.values())


def checks(reading: Reading) -> list[Question]:
    """The doubts that take a visible act to settle. Put them to the master whatever the rule is."""
    return [question for question in doubts(reading) if not _at_a_glance(question.fact, reading.plausible)]


def _disputed_facts(alternatives: Sequence[Alternative]) -> list[Fact]:
    facts = {fact for each in alternatives for fact in each.facts}
    disputed = (fact for fact in facts if len({each.answer(fact) for each in alternatives} - {None}) > 1)
    return sorted(disputed, key=lambda fact: (_EASIEST_FIRST.index(fact.name), fact.piece, fact.other or 0))


def _doubt_left(fact: Fact, alternatives: Sequence[Alternative], verdicts: Sequence[bool]) -> float:
    """The entropy that the verdict is expected to keep once the fact is known."""
    weights: dict[Answer | None, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for each, verdict in zip(alternatives, verdicts, strict=True):
        weights[each.answer(fact)][verdict] += each.probability
    return -sum(weight * math.log(weight / sum(pair)) for pair in weights.values() for weight in pair if weight)


def _versions(key: int, alternatives: Sequence[Alternative]) -> list[Piece]:
    return [each.koan.pieces[each.keys.index(key)] for each in alternatives if key in each.keys]


def _at_a_glance(fact: Fact, alternatives: Sequence[Alternative]) -> bool:
    if fact.name in (Relation.TOUCHES, Relation.POINTS_AT, Relation.RESTS_ON, "grounded"):
        return False
    return not any(piece.inside for piece in _versions(fact.piece, alternatives))


def _question(fact: Fact, alternatives: Sequence[Alternative]) -> Question:
    answers = tuple(dict.fromkeys(answer for each in alternatives if (answer := each.answer(fact)) is not None))
    piece = _name(fact.piece, alternatives)
    if fact.other is not None:
        text = _VERBS[fact.name].format(piece, _name(fact.other, alternatives))
    elif fact.name == "present":
        text = f"Is there {_extra_piece(fact.piece, alternatives)}?"
    elif fact.name == "grounded":
        text = f"Does {piece} touch the table?"
    else:
        text = f"Is {piece} {', '.join(map(str, answers[:-1]))} or {answers[-1]}?"
    return Question(fact, text, answers)


def _space_question(fact: SpaceFact, alternative: Alternative, alternatives: Sequence[Alternative]) -> Question:
    keyed = fact._replace(pieces=tuple(alternative.keys[index] for index in fact.pieces))
    text = space_question(keyed, lambda key: _name(key, alternatives))
    likelier = Space(alternative.koan).find(fact).holds
    return Question(Fact(keyed.code, keyed.pieces[0]), text, (likelier, not likelier))


def _description(key: int, alternatives: Sequence[Alternative]) -> str:
    """A piece's description, such as "small red piece", in only those words that hold in every alternative."""
    forms = _versions(key, alternatives)
    agreed = [
        values.pop()
        for name in ("size", "orientation", "colour")
        if len(values := {getattr(form, name) for form in forms}) == 1
    ]
    return " ".join([*(word for word in agreed if word is not Orientation.UPRIGHT), "piece"])


def _name(key: int, alternatives: Sequence[Alternative]) -> str:
    """A piece's name, such as "the small red piece", with its number if the words alone could mean another."""
    description = _description(key, alternatives)
    first = alternatives[0]
    words = set(description.split()) - {"piece"}
    matches = sum(words <= {piece.colour, piece.size, piece.orientation} for piece in first.koan)
    return f"the {description}" + (f" (no. {first.keys.index(key) + 1})" if matches > 1 and key in first.keys else "")


def _extra_piece(key: int, alternatives: Sequence[Alternative]) -> str:
    """A phrase for a piece that may not be there, such as "a small red piece inside the large blue piece"."""
    first = next(each for each in alternatives if key in each.keys)
    index = first.keys.index(key)
    piece = first.koan.pieces[index]
    description = _description(key, alternatives)
    covers = [other for other, cover in enumerate(first.koan) if cover.stacked_on == index]
    ways = {"inside": piece.inside, "under": covers, "on": piece.rests_on}
    places = [(word, other) for word, others in ways.items() for other in others]
    where = f" {places[0][0]} {_name(first.keys[places[0][1]], alternatives)}" if places else " here"
    return f"{'an' if description[0] in 'aeiou' else 'a'} {description}{where}"
