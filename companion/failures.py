"""Logs unforeseen failures. The host reads the log, and an exception's message might quote a secret rule."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


def log_failure(work: str, error: BaseException) -> None:
    """Logs the kind and traceback of an error and of its causes, without their messages, notes or values."""
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.__cause__ or cause.__context__
    places = (f"{type(each).__name__}:\n{''.join(traceback.format_tb(each.__traceback__))}" for each in chain)
    logging.getLogger(__name__).error("%s failed with %s", work, "That came from ".join(places))


@contextmanager
def failures_logged(work: str) -> Iterator[None]:
    """Logs any error in the block as `log_failure` does, and carries on after it."""
    try:
        yield
    except Exception as error:
        log_failure(work, error)
