"""How fast the pages are: `python benchmarks/web.py`. It starts its own server, on 127.0.0.1 and a temporary folder.

An update is timed from just before a move is sent until a page has it. Opening is timed on a game of 500 koans.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import product
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import Browser, sync_playwright
from web_tabs import Tab

from companion.game.moves import drafts, marking, rounds, seating
from companion.game.referee import state
from companion.game.sighting import Facts, Overview, Sighting
from companion.game.table import Attachments, Change, Player
from companion.game.words import Mode, Origin, Settings, new_id, stone_for
from companion.service.tables import Tables
from companion.store.records import Store
from companion.web.http.access import COOKIE, new_token
from koan.notation import parse_koan
from koan.reading import Alternative, Reading

RULE = "it has a red piece"
#: Players' pace is slower still; this leaves the time to tell one update from the next.
PAUSE_S = 0.7
#: An update that takes longer than this has starved, and the run fails.
STARVED_S = 30
#: When each update was in the page, and when the page had laid it out and painted it.
_STOPWATCH = """arrivals = [], paints = [];
document.addEventListener("updated", () => {
    arrivals.push(Date.now() / 1e3);
    requestAnimationFrame(() => setTimeout(() => paints.push(Date.now() / 1e3)));
})"""


@dataclass
class Phone:
    port: int
    code: str
    role: str
    token: str = field(default_factory=new_token)

    def ask(self, path: str, body: object = None) -> Any:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            headers = {"Authorization": f"Bearer {self.token}"}
            connection.request(
                "GET" if body is None else "POST", path, None if body is None else json.dumps(body), headers
            )
            response = connection.getresponse()
            content = response.read()
        if response.status >= 300:
            raise click.ClickException(f"{path} gave {response.status}: {content.decode()}")
        return json.loads(content) if response.headers["Content-Type"] == "application/json" else content

    def api(self, path: str = "", body: object = None) -> Any:
        return self.ask(f"/api/tables/{self.code}/{self.role}{path}", body)

    def open_in(self, browser: Browser, undisturbed_s: float = 0) -> Tab:
        site = f"http://127.0.0.1:{self.port}"
        tab = Tab(browser, {"name": COOKIE, "value": self.token, "url": site}, _STOPWATCH)
        time.sleep(undisturbed_s)
        tab.open(f"{site}/t/{self.code}/{self.role}", undisturbed_s)
        return tab

    def follow(self, arrivals: list[float], stream: bool) -> None:
        """Asks as a page does, until the server goes."""
        tag, headers = "", {"Authorization": f"Bearer {self.token}", "Accept": "text/event-stream" if stream else "*/*"}
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection, suppress(OSError, HTTPException):
            while True:
                connection.request("GET", f"/api/tables/{self.code}/{self.role}/parts?after={tag}", headers=headers)
                with connection.getresponse() as response:
                    for line in filter(lambda line: b'"tag"' in line, response):
                        tag = json.loads(line.removeprefix(b"data: "))["tag"]
                        arrivals.append(time.time())


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    command = [sys.executable, "-c", "from companion.cli import main; main()", "serve", "--port", "0", "--data"]
    with subprocess.Popen([*command, str(folder)], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield int(re.findall(r":(\d+)/", process.stdout.readline())[0])
        finally:
            process.kill()


def saved_game(folder: Path, koans: int, master: str, student: str) -> str:
    """A game in which each koan has four pieces and three alternatives, as a reading does. Gives its code."""
    lines = [[f"{a}3/{b}2, flat {c}1, y{size}" for size in (1, 2, 3)] for a, b, c in product("rb", "gy", "gb")]
    weights, keys = (0.99, 0.005, 0.002), (0, 1, 2, 3)
    facts = [
        Facts.of(Reading.of(Alternative(parse_koan(line), p, keys) for line, p in zip(each, weights, strict=True)))
        for each in lines
    ]
    with closing(Store(folder)) as store:
        table = Tables(store, 10).open("Zendo", Settings(), Mode.TURNS, "Master", store.secret.sign("device", master))

        def play(move: Callable[..., Any], *arguments: object, **attached: Any) -> None:
            table.act("master", None, lambda now: Change(move(now.game, *arguments), Attachments(**attached)))

        play(seating.join, "first", players={"first": Player("Student 1", store.secret.sign("device", student))})
        play(rounds.set_rule, state(RULE, table.snapshot.game))
        for number in range(koans):
            seen = Sighting(new_id(), Origin.PICTURE, facts[number % 8], trusted=True)
            play(drafts.add_picture, Overview(new_id(), (2304, 1296)), [seen])
            play(marking.mark, seen.id, stone_for(number % 8 < 4))
    return table.code


def mondos(master: Phone, students: Sequence[Phone], count: int) -> Iterator[Callable[[], object]]:
    """Moves that every page shows: Mondos called, voted on and revealed."""
    for _ in range(count):
        master.api("/build", {"notation": "r3/b2, flat g1"})
        koan = master.api()["master"]["current"]["id"]
        yield partial(master.api, "/open-mondo", {"koan": koan})
        vote = {"call": master.api()["call"]["id"], "stone": "white"}
        for student in students[:3]:
            yield partial(student.api, "/vote", vote)
        yield partial(master.api, "/mark", {"koan": koan, "stone": "white"})


def delay(times: Callable[[], list[float]], sent: float) -> float:
    while time.time() < sent + STARVED_S:
        if later := [at for at in times() if at > sent]:
            return later[0] - sent
        time.sleep(0.05)
    raise click.ClickException(f"An update had not reached a page after {STARVED_S} s.")


def spread(delays: Sequence[float]) -> str:
    median, most, slowest = (sorted(delays)[(len(delays) - 1) * share // 100] * 1e3 for share in (50, 95, 100))
    return f"median {median:.0f} ms, 95% within {most:.0f} ms, slowest {slowest:.0f} ms"


def time_updates(folder: Path, browser: Browser | None, pages: int, count: int, stream: bool) -> None:
    tokens = new_token(), new_token()
    code = saved_game(folder, 20, *tokens)
    with serving(folder) as port:
        master = Phone(port, code, "master", tokens[0])
        students = [Phone(port, code, "student") for _ in range(pages - 2)]
        for number, student in enumerate(students, 2):
            student.ask(f"/api/tables/{code}/join", {"name": f"Student {number}"})
        phones = [master, replace(master, role="screen"), *students]
        tabs = [phone.open_in(browser) for phone in phones] if browser else []
        arrivals = [partial(tab.evaluate, "arrivals") for tab in tabs]
        for phone in phones[len(tabs) :]:
            threading.Thread(target=phone.follow, args=[times := [], stream], daemon=True).start()
            arrivals.append(times.copy)
        delays, painted, replies = [], [], []
        for move in mondos(master, students, count):
            time.sleep(PAUSE_S)
            sent = time.time()
            move()
            replies.append(time.time() - sent)
            time.sleep(PAUSE_S)
            # Every page has this update before the next move is made, so that a late one is never taken for the next.
            delays += [delay(times, sent) for times in arrivals]
            painted += [delay(partial(tab.evaluate, "paints"), sent) for tab in tabs]
        for tab in tabs:
            tab.close()
    click.echo(f"{len(delays)} updates to {pages} {'Chromium pages' if browser else 'HTTP clients'}: {spread(delays)}")
    if painted:
        click.echo(f"Painted too, in software: {spread(painted)}")
    click.echo(f"Slowest reply to a move: {max(replies) * 1e3:.0f} ms")


def ready_ms(phone: Phone, browser: Browser) -> float:
    """From the start of the navigation until the page's scripts have run, in a browser that has finished starting."""
    with closing(phone.open_in(browser, undisturbed_s=1)) as tab:
        return tab.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd")


def time_opening(folder: Path, browser: Browser | None) -> None:
    tokens = new_token(), new_token()
    code = saved_game(folder, 500, *tokens)
    for role, token in zip(("master", "student"), tokens, strict=True):
        with serving(folder) as port:
            phone, times = Phone(port, code, role, token), []
            for _ in range(6):
                began = time.perf_counter()
                phone.ask(f"/t/{code}/{role}")
                times.append((time.perf_counter() - began) * 1e3)
            cold, warm = times[0], statistics.median(times[1:])
            line = f"500 koans, {role}'s page: {cold:.0f} ms after a restart, then {warm:.0f} ms"
            if browser:
                ready = sorted(ready_ms(phone, browser) for _ in range(5))
                line += f"; ready in Chromium, with an empty cache, at {ready[2]:.0f} ms (slowest of 5: {ready[4]:.0f})"
            click.echo(line)


@click.command(help=__doc__)
@click.option("--pages", type=click.IntRange(5, 60), default=40, show_default=True, help="Pages that follow the game.")
@click.option("--mondos", "count", type=click.IntRange(1, 50), default=5, show_default=True, help="Five moves each.")
@click.option("--chromium/--http", default=True, help="Real pages, or clients that only make a page's requests.")
@click.option(
    "--stream/--poll", default=True, help="With --http, whether clients take a stream or ask for each update."
)
def main(pages: int, count: int, chromium: bool, stream: bool) -> None:
    with ExitStack() as stack:
        folder, browser = Path(stack.enter_context(tempfile.TemporaryDirectory())), None
        if chromium:
            browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=shutil.which("chromium"))
        time_updates(folder / "updates", browser, pages, count, stream)
        time_opening(folder / "opening", browser)


if __name__ == "__main__":
    main()
