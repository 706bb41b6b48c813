"""What to ask the host when the photos have outgrown their allowance. Nothing is erased until the host agrees."""

from companion.store.records import Store, TableRecord

#: The host is asked to go this far below the allowance, so as not to be asked again at the next picture.
_SHARE_LEFT = 0.8


def to_erase(store: Store) -> list[tuple[TableRecord, int]]:
    """The tables played longest ago whose photos would have to go, with their bytes. Never the one played last."""
    sizes = store.photo_bytes()
    most = store.photos.allowance
    if most is None or (left := sum(sizes.values())) <= most:
        return []
    records = {record.code: record for record in store.tables()}
    chosen = []
    for code in list(sizes)[:-1]:
        if left > _SHARE_LEFT * most and code in records:
            chosen.append((records[code], sizes[code]))
            left -= sizes[code]
    return chosen
