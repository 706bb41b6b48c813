"""The disk, and a Pi's power supply and temperature."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from companion.system.doctor.findings import Finding, State

#: Below the first a step may soon fail to save. Below the second there may be no room for a backup.
_TOO_LITTLE_BYTES, _LITTLE_BYTES = 100 * 10**6, 10**9
#: In `vcgencmd get_throttled`, each condition has a bit for now and one for any time since the start.
_LOW_VOLTAGE, _SLOWED = 0x10001, 0xE000E
_MOUNTS = Path("/proc/mounts")


def disk(data: Path) -> list[Finding]:
    place = next(each for each in (data.absolute(), *data.absolute().parents) if os.path.lexists(each))
    try:
        free = shutil.disk_usage(place).free
        with tempfile.TemporaryFile(dir=place) as file:
            file.write(bytes(4096))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        remedy = "make room or mend its permissions, or choose another folder with --data"
        return [Finding(State.FAULT, f"Games cannot be saved in {data} ({error.strerror}); {remedy}.")]
    room = f"{data} has {free / 10**9:.1f} GB free" if free >= _LITTLE_BYTES else f"Only {free // 10**6} MB are free"
    if free < _LITTLE_BYTES:
        state = State.FAULT if free < _TOO_LITTLE_BYTES else State.NOTE
        return [Finding(state, f"{room}; delete old tables or their photos on the host’s page.")]
    if _is_in_memory(place.resolve()):
        remedy = "choose another folder with --data, or turn the overlay off in raspi-config"
        return [Finding(State.FAULT, f"{data} is in memory, so its games are lost at a restart; {remedy}.")]
    return [Finding(State.OK, f"{room}.")]


def _is_in_memory(place: Path) -> bool:
    """Whether the place is on tmpfs or raspi-config's overlay. A container's overlay is on a disk."""
    try:
        mounts = [line.split()[:3] for line in _MOUNTS.read_text(errors="replace").splitlines()]
    except OSError:
        return False
    under = [mount for mount in mounts if place.is_relative_to(mount[1])]
    source, _, kind = max(reversed(under), key=lambda mount: len(mount[1]), default=["", "", ""])
    return kind == "tmpfs" or source == "overlayroot"


def power() -> list[Finding]:
    """Checks a Pi's supply and temperature. It finds nothing on other computers."""
    try:
        printed = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    found = re.search(r"throttled=(0x[0-9a-fA-F]+)", printed)
    if not found:
        return []
    flags = int(found[1], 16)
    if flags & _LOW_VOLTAGE:
        return [Finding(State.FAULT, "The supply has run low, which stalls cameras; use the Pi’s official one.")]
    if flags & _SLOWED:
        return [Finding(State.NOTE, "The Pi has slowed itself down to keep cool; fit a fan.")]
    return [Finding(State.OK, "The supply and the temperature have been fine since the Pi started.")]
