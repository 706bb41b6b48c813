"""What a finished round has to teach about testing ideas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nlargest

from companion.game.words import Mode, Outcome, Purpose, Statement, stone_for
from companion.rules import TooCostlyError
from companion.rules.budget import shared_budget
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.evidence import Gap, Update, number_in_space, updates
from companion.teaching.analysis.rivals import Rival, Split, rivals_and_splits
from companion.teaching.analysis.rule_space import space_for
from companion.teaching.analysis.variation import single_change
from companion.teaching.records import LoggedGuess, LoggedKoan, RoundRecord
from koan.space.outcomes import hangs_on_space
from koan.words import Stone

#: A koan that ruled out less than this share of the weight taught next to nothing.
NOTHING = 0.05
#: Up to this many koans taught the most, if they ruled out at least this share.
_BEST = 3
_GOOD = 0.3
#: A guess was at risk if rules with this share of the weight disagreed with it about the koan.
AT_RISK = 0.1
#: A koan is compared with this many before it.
_REMEMBERED = 100


@dataclass(frozen=True)
class Variation:
    """A koan beside the nearest earlier one, numbered `base`. With no base, more than one thing differs from each.

    With a base and no `change`, it is that koan again.
    """

    base: int | None = None
    change: str | None = None


@dataclass(frozen=True)
class Trial:
    """A koan as a test of its builder's last guess before it was built, which `predicted` a stone.

    `risk` is the share of the weight, among the rules that fitted then, that predicted the other stone.
    """

    guess: LoggedGuess
    predicted: Stone
    risk: float
    refuted: bool

    @property
    def could_refute(self) -> bool:
        return self.refuted or self.risk >= AT_RISK


@dataclass(frozen=True)
class Finding:
    """What a koan taught: it `ruled_out` that share of the weight, and `left` that many simple rules.

    Whatever cannot be known of a koan is None.
    """

    koan: LoggedKoan
    gap: Gap | None = None
    left: int | None = None
    ruled_out: float | None = None
    variation: Variation | None = None
    trial: Trial | None = None
    taught_most: bool = False

    @property
    def taught_nothing(self) -> bool:
        return self.ruled_out is not None and self.ruled_out < NOTHING


@dataclass(frozen=True)
class Debrief:
    """What a round taught. `rules` is how many simple rules there were at first, if any koan could test them.

    `among_them` says whether the round's rule is one of those, if the engine knows the rule.
    """

    record: RoundRecord
    findings: tuple[Finding, ...]
    rules: int | None = None
    among_them: bool | None = None
    rivals: tuple[Rival, ...] = ()
    splits: tuple[Split, ...] = ()

    @property
    def left(self) -> int | None:
        return self.findings[-1].left if self.findings else None

    @property
    def experiments(self) -> list[Finding]:
        """The students' koans that can be compared with earlier ones."""
        return [each for each in self.findings if each.variation and is_students(each.koan, self.record)]

    @property
    def trials(self) -> list[Trial]:
        return [each.trial for each in self.findings if each.trial]

    @property
    def mondos(self) -> list[LoggedKoan]:
        return [koan for koan in self.record.koans if koan.voters]


def is_students(koan: LoggedKoan, record: RoundRecord) -> bool:
    """Whether a student built a koan. An aid-only table's are taken to be theirs, but for the first two."""
    if record.mode is Mode.AID:
        return koan.purpose is not Purpose.COUNTEREXAMPLE and koan not in record.koans[:2]
    return koan.purpose is Purpose.TURN


def debrief(record: RoundRecord) -> Debrief:
    """A round's debrief. Raises `InputError` unless the round is revealed, since every part of it is a clue.

    A rule that is too costly to judge is treated as one that the engine does not know.
    """
    record.require_revealed("debrief")
    try:
        return _debrief(record)
    except TooCostlyError:
        in_words = record.rule and Statement(record.rule.text, None)
        return replace(_debrief(replace(record, rule=in_words)), record=record)


def experiments(record: RoundRecord) -> list[Finding]:
    """The students' koans, each with only its variation and its trial: the debrief's figures, at less cost.

    Until the round is revealed there are no trials, since the guesses' words are secret.
    """
    own = [koan for koan in record.koans if is_students(koan, record) and koan.readings]
    if not (record.revealed and any(_last_guess(record, koan) for koan in own)):
        counted = [koan for koan in record.koans if koan.readings and _agrees(record, koan)]
        return [Finding(koan, variation=_variation(koan, counted)) for koan in own if koan in counted]
    try:
        with shared_budget():
            steps = updates(record, space_for(record.stash))
            return [_finding(record, steps, index) for index, step in enumerate(steps) if step.koan in own]
    except TooCostlyError:
        return experiments(replace(record, rule=None)) if record.rule else []


def _agrees(record: RoundRecord, koan: LoggedKoan) -> bool:
    rule = record.known_rule
    try:
        return not rule or any(stone_for(rule.holds(each)) is koan.stone for each in koan.readings)
    except TooCostlyError:
        return True


@shared_budget()
def _debrief(record: RoundRecord) -> Debrief:
    if not any(koan.readings for koan in record.koans):
        return Debrief(record, tuple(Finding(koan, "unrecorded") for koan in record.koans))
    space = space_for(record.stash)
    steps = updates(record, space)
    findings = [_finding(record, steps, index) for index in range(len(steps))]
    shares = {each.koan.id: each.ruled_out or 0.0 for each in findings if each.koan.purpose is not Purpose.OPENING}
    best = {koan for koan in nlargest(_BEST, shares, key=shares.__getitem__) if shares[koan] >= _GOOD}
    rule = record.known_rule
    own = number_in_space(rule, space)
    rivals, splits = rivals_and_splits(record, steps[-1].after, own)
    marked = tuple(replace(each, taught_most=each.koan.id in best) for each in findings)
    return Debrief(record, marked, len(space), own is not None if rule else None, rivals, splits)


def _finding(record: RoundRecord, steps: Sequence[Update], index: int) -> Finding:
    step = steps[index]
    if step.gap:
        return Finding(step.koan, step.gap, len(step.after))
    variation = _variation(step.koan, [each.koan for each in steps if not each.gap])
    return Finding(step.koan, None, len(step.after), step.ruled_out, variation, _trial(record, steps, index))


def _variation(koan: LoggedKoan, counted: Sequence[LoggedKoan]) -> Variation | None:
    """Compares a koan with those that the table had seen before it, whether or not they had their stones yet."""
    earlier = sorted((each for each in counted if each.shown < koan.shown), key=lambda each: -each.shown)
    nearest = Variation() if earlier else None
    for old in earlier[:_REMEMBERED]:
        changes = single_change(old.readings[0], koan.readings[0])
        if changes == ():
            return Variation(old.number)
        if changes and nearest == Variation():
            nearest = Variation(old.number, changes[0])
    return nearest


def _last_guess(record: RoundRecord, koan: LoggedKoan) -> LoggedGuess | None:
    """The builder's last guess before they built a koan, or in aid-only mode the table's."""

    def is_theirs(guess: LoggedGuess) -> bool:
        return guess.player.overlaps(koan.builder) if guess.player and koan.builder else guess.player == koan.builder

    made = reversed(record.guesses[: koan.guesses_before])
    return next((guess for guess in made if is_theirs(guess) and guess.outcome is not Outcome.WITHDRAWN), None)


def _trial(record: RoundRecord, steps: Sequence[Update], index: int) -> Trial | None:
    """A koan as a test of a guess, by the stones that had been given when it was built."""
    koan = steps[index].koan
    guess = _last_guess(record, koan)
    guessed = record.rule_of(guess.statement) if guess and is_students(koan, record) else None
    if not guess or not guessed:
        return None
    step = steps[index]
    if koan.stones_before < index:
        known = steps[koan.stones_before].before
        worlds = [vocabulary_of(record.stash).world(each) for each in koan.readings]
        step = Update(koan, None, known, known.after(worlds, koan.stone is Stone.WHITE))
    try:
        predictions = {stone_for(guessed.holds(each)) for each in koan.readings}
        doubtful = any(hangs_on_space(each, guessed.holds) for each in koan.readings)
    except TooCostlyError:
        return None
    if len(predictions) > 1 or doubtful or step.gap:
        return None
    predicted = predictions.pop()
    refuted = predicted is not koan.stone
    if (ruled_out := step.ruled_out) is None:
        # No simple rule is left, but the master's still is.
        return Trial(guess, predicted, float(refuted), refuted)
    return Trial(guess, predicted, 1 - ruled_out if refuted else ruled_out, refuted)
