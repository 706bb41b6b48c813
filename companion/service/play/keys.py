"""The keys with which a student takes their seat, and a master their role, to another device."""

from collections.abc import Callable
from typing import Any, TypeAlias

from companion.game.moves import devices
from companion.game.table import Change
from companion.service.errors import ForbiddenError
from companion.service.tables import Snapshot
from companion.store.secret import Secret

#: Runs a check of a typed key, and counts a false result against whoever typed it.
TryCode: TypeAlias = Callable[[Callable[[], Any]], Any]


def come_back(snapshot: Snapshot, device: str, key: str, secret: Secret, try_code: TryCode) -> Change:
    def holder() -> str:
        holders = (each for each in snapshot.players if secret.accepts(key, *_key_parts(snapshot, each)))
        if not (player := try_code(lambda: next(holders, None))):
            raise ForbiddenError(
                "That is not the key of a seat at this table; check it, or ask the master to free yours."
            )
        return str(player)

    return devices.come_back(snapshot, device, holder)


def recover_master(snapshot: Snapshot, device: str, key: str, secret: Secret, try_code: TryCode) -> Change:
    if not try_code(lambda: secret.accepts(key, "master", snapshot.record.code, snapshot.game.round.master.tenure)):
        raise ForbiddenError("That is not this round’s key; check it, or ask the host to hand the role over.")
    return devices.recover_master(snapshot, device)


def seat_key(snapshot: Snapshot, player: str, secret: Secret) -> str:
    return secret.code(*_key_parts(snapshot, player))


def _key_parts(snapshot: Snapshot, player: str) -> list[str]:
    """What a seat's key is made from. It changes when the seat is taken by name, so the last holder cannot return."""
    times_taken = snapshot.game.times_taken.get(player)
    return ["seat", snapshot.record.code, player, *([str(times_taken)] if times_taken else [])]
