"""The state of play as Markdown, for a forum. It is made from the public view, so it holds nothing else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from companion.game.view_types import AskedView, GuessView, PublicView
from companion.game.words import Terms, terms_for
from koan.words import Stone

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#@!$]|:(?=//)")
_STONES = {Stone.WHITE: "⚪", Stone.BLACK: "⚫"}
_OUTCOMES = {"open": "awaits its answer", "withdrawn": "withdrawn", "undecided": "undecided", "right": "right"}


class Figure(NamedTuple):
    """How a koan is shown: where its picture is, and its notation. It may have neither."""

    address: str | None
    notation: str | None


def as_markdown(title: str, view: PublicView, figures: Mapping[str, Figure]) -> str:
    """The post, with `figures` by each koan's id. The join code is left out, since anyone may read a forum."""
    terms = terms_for(view["settings"]["graphs"])
    sections = (_heading(title, view), _koans(view, figures, terms), _guesses(view, terms))
    return "\n\n".join(block for section in sections for block in section) + "\n"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _heading(title: str, view: PublicView) -> Iterator[str]:
    round = view["round"]
    yield f"## {_plain(title)}: round {round['number']}"
    master = "the app" if round["by_app"] else round["master"] and _plain(round["master"]["name"])
    facts = [f"Master: {master}."] if master else []
    if round["solvers"]:
        facts.append(f"Solved by {', '.join(_plain(each['name']) for each in round['solvers'] if each)}.")
    if round["rule"]:
        facts.append(f"The rule was: **{_plain(round['rule']['text'])}**")
    else:
        facts.append("The round is over." if round["phase"] == "over" else "The round is open, and the rule is secret.")
    yield " ".join(facts)


def _koans(view: PublicView, figures: Mapping[str, Figure], terms: Terms) -> Iterator[str]:
    words = view["settings"]["vocabulary"]
    groups: list[tuple[str, Sequence[AskedView]]] = [
        (f"{terms.sign(stone) or _STONES[stone]} {meaning}", [each for each in view["koans"] if each["stone"] == stone])
        for stone, meaning in ((Stone.WHITE, words.white), (Stone.BLACK, words.black))
    ]
    for title, koans in (*groups, ("● Waiting for a ruling", view["asked"])):
        if koans:
            yield f"### {title}"
        for koan in sorted(koans, key=lambda each: each["number"] or 0):
            name = terms.numbered(koan["number"])
            figure = figures[koan["id"]]
            builder = f", by {_plain(koan['builder']['name'])}" if koan["builder"] else ""
            yield f"**{name}**{builder}" + (f": `{figure.notation}`" if figure.notation else "")
            if figure.address:
                yield f"![{_plain(koan['pieces'] or name)}]({figure.address})"


def _guesses(view: PublicView, terms: Terms) -> Iterator[str]:
    """The list of guesses. A lesson's are left out, since they would give its rule away to the other tables."""
    if not view["guesses"] or view["round"]["withheld"]:
        return
    yield "### Guesses"
    yield "\n".join(f"- {_guess(guess, terms)}" for guess in view["guesses"])


def _guess(guess: GuessView, terms: Terms) -> str:
    name = _plain(guess["player"]["name"]) if guess["player"] else "a student"
    if guess["text"] is None:
        weather = guess["weather"]
        assert weather
        return f"{weather.sign} {name}: {weather.meaning}"
    disproof = f"disproved by {terms.koan} {guess['koan']}" if guess["koan"] else "wrong"
    return f"“{_plain(guess['text'])}” ({name}): {_OUTCOMES.get(guess['outcome'] or '', disproof)}"
