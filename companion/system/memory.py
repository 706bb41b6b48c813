"""Gives freed memory back to the system.

A reading's arrays are freed at once, but the GNU C library keeps their pages for reuse. What outlives the reading lies
scattered among them, so the next one needs a few more: left alone, the server holds over 100 MB that it does not use.
"""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def trim_heap() -> None:
    """Returns freed pages to the system, in about a millisecond. With any other C library it does nothing."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))


def share_one_heap() -> None:
    """Has threads that start from now on use the same heap, and keeps whole pictures out of it.

    Otherwise each camera's heap keeps a whole reading's memory, and the holes that its frames leave add up to 60 MB.
    """
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_ARENA_MAX, 1)
        set_option(_M_MMAP_THRESHOLD, 3 * 2**19)  # Just over what comparing two small frames takes.
        set_option(_M_TRIM_THRESHOLD, 8 * 2**20)
