"""The state of play as Markdown, for a forum. It is made from the public view, so it holds nothing else."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from companion.game.public import Json
from companion.game.words import Terms, Vocabulary, Weather
from koan.words import Stone

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#@!$]|:(?=//)")
_STONES = {Stone.WHITE: "⚪", Stone.BLACK: "⚫"}
_OUTCOMES = {"open": "awaits its answer", "withdrawn": "withdrawn", "undecided": "undecided", "right": "right"}


class Figure(NamedTuple):
    """How a koan is shown: where its picture is, and its notation. It may have neither."""

    address: str | None
    notation: str | None


def as_markdown(view: Json, figures: Mapping[str, Figure]) -> str:
    """`figures` are by the koan's id. The join code is left out, since anyone may read a forum."""
    sections = (_heading(view), _koans(view, figures), _guesses(view))
    return "\n\n".join(block for section in sections for block in section) + "\n"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _heading(view: Json) -> Iterator[str]:
    now = view["round"]
    yield f"## {_plain(view['table']['name'])}: round {now['number']}"
    master = "the app" if now["by_app"] else now["master"] and _plain(now["master"]["name"])
    facts = [f"Master: {master}."] if master else []
    if now["solvers"]:
        facts.append(f"Solved by {', '.join(_plain(each['name']) for each in now['solvers'])}.")
    if now["rule"]:
        facts.append(f"The rule was: **{_plain(now['rule']['text'])}**")
    else:
        facts.append("The round is over." if now["phase"] == "over" else "The round is open, and the rule is secret.")
    yield " ".join(facts)


def _koans(view: Json, figures: Mapping[str, Figure]) -> Iterator[str]:
    terms, words = Terms(view["settings"]["graphs"]), Vocabulary(view["settings"]["vocabulary"])
    groups = [
        (f"{terms.sign(stone) or _STONES[stone]} {meaning}", [each for each in view["koans"] if each["stone"] == stone])
        for stone, meaning in ((Stone.WHITE, words.white), (Stone.BLACK, words.black))
    ]
    for title, koans in (*groups, ("● Waiting for a ruling", view["asked"])):
        if koans:
            yield f"### {title}"
        for koan in sorted(koans, key=lambda each: each["number"]):
            name, figure = terms.numbered(koan["number"]), figures[koan["id"]]
            builder = f", by {_plain(koan['builder']['name'])}" if koan["builder"] else ""
            yield f"**{name}**{builder}" + (f": `{figure.notation}`" if figure.notation else "")
            if figure.address:
                yield f"![{_plain(koan['pieces'] or name)}]({figure.address})"


def _guesses(view: Json) -> Iterator[str]:
    """A lesson's guesses would give its rule away to the other tables."""
    if not view["guesses"] or view["round"]["withheld"]:
        return
    terms = Terms(view["settings"]["graphs"])
    yield "### Guesses"
    yield "\n".join(f"- {_guess(guess, terms)}" for guess in view["guesses"])


def _guess(guess: Json, terms: Terms) -> str:
    name = _plain(guess["player"]["name"]) if guess["player"] else "a student"
    if guess["text"] is None:
        weather = Weather(guess["weather"])
        return f"{weather.sign} {name}: {weather.meaning}"
    disproof = f"disproved by {terms.koan} {guess['koan']}" if guess["koan"] else "wrong"
    return f"“{_plain(guess['text'])}” ({name}): {_OUTCOMES.get(guess['outcome'], disproof)}"
