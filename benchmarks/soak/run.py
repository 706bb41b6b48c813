"""Plays random games while the server is killed over and over, and checks every step: `python benchmarks/soak/run.py`.

It starts its own servers, on 127.0.0.1 and a temporary folder. The seed fixes each player's choices and each server's
life; the order in which moves arrive, and the app's rules, differ from run to run. It needs Linux or macOS.
"""

import random
import shutil
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import click
from ledger import Ledger, audit
from lessons import Pupil, Teacher
from players import Phone
from server import Server, SoakError

from companion.store.secret import Secret

TABLES = (
    {"mode": "turns"},
    {"mode": "free", "pyramids": False},
    {"mode": "async"},
    {"mode": "turns", "by_app": True},
    {"mode": "async", "by_app": True},
    {"mode": "free", "graphs": True},
    {"mode": "turns", "graphs": True, "by_app": True},
)
#: Each with how many pupils play in it. Those whom the teacher enrols later never come.
LESSONS = (({"format": "app", "mode": "turns", "tables": 2}, 2), ({"format": "pupils", "mode": "free", "tables": 1}, 3))
STUDENTS = 2
#: A table at which nobody can move for this long has not come back from a kill.
STUCK_S = 180
_TALLIED = {
    "KoanMarked": "stones",
    "Voted": "votes",
    "GuessMade": "guesses",
    "Undone": "undos",
    "RoundStarted": "rounds",
}


def seated(server: Server, ledger: Ledger, seed: int, host_code: str) -> list[Phone]:
    phones = []
    for number, settings in enumerate(TABLES):
        phones.append(first := Phone(server, ledger, f"{seed} {number}"))
        first.open(**settings)
        for seat in range(1 + (first.role == "student"), STUDENTS + 1):
            phones.append(student := Phone(server, ledger, f"{seed} {number} {seat}", first.code))
            student.join(f"Student {seat}")
    for number, (settings, pupils) in enumerate(LESSONS):
        phones.append(teacher := Teacher(server, ledger, f"{seed} lesson {number}"))
        teacher.plan(host_code, **settings)
        for seat in range(1, pupils + 1):
            phones.append(pupil := Pupil(server, ledger, f"{seed} lesson {number} {seat}"))
            pupil.walk_in(teacher.code, f"Pupil {seat}")
    return phones


def await_moves(ledger: Ledger, code: str, count: int) -> None:
    with ledger.changed:
        wanted = ledger.saved_at[code] + count
        if not ledger.changed.wait_for(lambda: ledger.faults or ledger.saved_at[code] >= wanted, STUCK_S):
            ledger.fault(f"Table {code}: no move was saved for {STUCK_S} s.")


def soak(folder: Path, kills: int, seed: int) -> tuple[Ledger, int]:
    """The ledger, and how many more servers were killed before they listened."""
    rng, ledger, early = random.Random(seed), Ledger(), 0
    with closing(Server(folder)) as server:
        began = time.monotonic()
        with server.alive():
            start_s = time.monotonic() - began
            phones = seated(server, ledger, seed, Secret.at(folder / "secret").code("host"))
        codes = list(dict.fromkeys(phone.code for phone in phones))
        threads = [threading.Thread(target=phone.play, daemon=True) for phone in phones]
        for thread in threads:
            thread.start()
        for number in range(kills):
            if rng.random() < 0.1:
                server.kill_while_starting(rng.uniform(0, start_s))
                early += 1
            with server.alive():
                # Each table and teacher in turn must move, so none can be left stuck unnoticed.
                await_moves(ledger, codes[number % len(codes)], rng.randint(1, 2))
                time.sleep(rng.uniform(0, 0.05))
            if ledger.faults:
                break
    for thread in threads:
        thread.join()
    return ledger, early


def summary(ledger: Ledger, kinds: Counter[str]) -> str:
    saved = [move for move in ledger.moves if move.saved]
    tally = ", ".join(f"{kinds[kind]:,} {word}" for kind, word in _TALLIED.items())
    return (
        f"{len(saved):,} moves were acknowledged, {sum(move.lost > 0 for move in saved):,} of them when sent again "
        f"after a kill: {tally}, {sum(move.path.endswith('/picture') for move in saved):,} pictures and "
        f"{sum(move.steers for move in saved):,} that steered a lesson."
    )


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(1), default=200, show_default=True, help="Servers killed in mid-play.")
@click.option("--seed", type=int, default=1, show_default=True)
def main(kills: int, seed: int) -> None:
    folder = Path(tempfile.mkdtemp(prefix="zendo-soak-"))
    ledger, early = soak(folder, kills, seed)
    faults, kinds = audit(folder, ledger)
    click.echo(summary(ledger, kinds))
    if faults:
        raise SoakError("\n".join([f"The data is kept in {folder}.", *faults]))
    shutil.rmtree(folder)
    click.echo(f"None was lost or doubled in {kills} kills during play, and {early} more while starting.")


if __name__ == "__main__":
    main()
