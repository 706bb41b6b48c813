"""Why the service refuses a request that is well formed. Each message names the remedy."""


class ServiceError(Exception):
    """The base of these errors. It is no `InputError`, so code that copes with bad input does not swallow it."""


class NotFoundError(ServiceError):
    """There is no such table, lesson, round or camera."""


class ForbiddenError(ServiceError):
    """The device lacks the role or the key."""


class ConflictError(ServiceError):
    """The server's state does not allow it now."""


class BusyError(ServiceError):
    """The work waited too long for its turn, and may be asked for again."""
