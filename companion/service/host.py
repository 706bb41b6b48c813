"""The host's changes to tables. Nothing here reads a rule, a draft or a vote."""

from collections.abc import Collection
from contextlib import suppress

from companion.game import events
from companion.game.moves import devices, rounds
from companion.game.table import Attachments, Change
from companion.service.errors import NotFoundError
from companion.service.play.settings import SettingsRequest
from companion.service.tables import NO_TABLE, LiveTable, Snapshot, Tables
from companion.store.errors import UnreadableError
from companion.store.records import Store, TableRecord

ANYONE_OPENS = "anyone_opens_tables"
_PROXIES = "proxies"
_MOST_PROXIES = 100
#: The host is asked to go this far below the allowance, so as not to be asked again at the next picture.
_SHARE_LEFT = 0.8


class Host:
    def __init__(self, store: Store, tables: Tables) -> None:
        self._store = store
        self._tables = tables

    @property
    def lets_anyone_open_tables(self) -> bool:
        return self._store.value(ANYONE_OPENS) in (None, True)

    @property
    def proxies(self) -> list[str]:
        """The addresses from which a page has been seen to come through a proxy, on a server with no public one."""
        return list(self._store.value(_PROXIES) or ())

    def note_proxy(self, address: str) -> bool:
        """Adds to `proxies`, and says whether that is news. The first stay, so that no flood pushes one out."""
        known = self.proxies
        if is_new := address not in known and len(known) < _MOST_PROXIES:
            self._store.set_value(_PROXIES, [*known, address])
        return is_new

    def forget_proxies(self) -> None:
        self._store.set_value(_PROXIES, None)

    def set_table(self, table: LiveTable, name: str | None, settings: SettingsRequest, key: str | None) -> None:
        table.act("host", key, lambda it: Change(rounds.set_table(it.game, settings.applied_to(it.game.settings))))
        table.rename(name or table.snapshot.record.name)

    def rename_player(self, table: LiveTable, player: str, name: str) -> None:
        """Renames a player and erases the old name, since the log holds only ids."""
        table.act("host", None, lambda snapshot: devices.rename(snapshot, player, name))
        self._store.erasures.purge()

    def hand_over(self, table: LiveTable) -> str:
        """Returns a new key to the role of a master who has lost phone and key. The rule must be typed again."""
        keys = []

        def change(snapshot: Snapshot) -> Change:
            moved = rounds.move_master(snapshot.game, by_host=True)
            keys.append(self._store.secret.master_key(table.code, moved.tenure))
            return Change([moved])

        table.act("host", None, change)
        return keys[0]

    def erase_photos(self, table: LiveTable) -> None:
        _erase_photos(table)
        self._store.erasures.purge()
        self._tables.run_erasure_listeners()

    def erase_photos_of(self, codes: Collection[str]) -> None:
        """Erases several tables' photos. One that is deleted or cannot be read does not hold up the rest."""
        try:
            for code in self._store.photo_bytes().keys() & codes:
                with suppress(NotFoundError, UnreadableError):
                    if table := self._tables.find(code):
                        _erase_photos(table)
        finally:
            self._store.erasures.purge()
        self._tables.run_erasure_listeners()

    def photos_to_erase(self) -> list[tuple[TableRecord, int]]:
        """What to ask the host when the photos have outgrown their allowance.

        That is the tables played longest ago whose photos would have to go, with their bytes. Never the last played.
        """
        sizes = self._store.photo_bytes()
        most = self._store.photos.allowance
        if most is None or (left := sum(sizes.values())) <= most:
            return []
        chosen = []
        for code in list(sizes)[:-1]:
            if left > _SHARE_LEFT * most and (record := self._store.table(code)):
                chosen.append((record, sizes[code]))
                left -= sizes[code]
        return chosen

    def delete(self, code: str) -> None:
        if not self._store.table(code):
            raise NotFoundError(NO_TABLE)
        self._tables.delete(code)


def _erase_photos(table: LiveTable) -> None:
    table.act("host", None, lambda _: Change([events.PhotosErased()], Attachments(erase_photos=True)))
