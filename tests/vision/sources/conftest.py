import pytest

from vision.sources.frames import Clock


@pytest.fixture
def clock():
    """Time that passes only when someone sleeps."""
    moment = [100.0]
    return Clock(lambda: moment[0], lambda seconds: moment.__setitem__(0, moment[0] + seconds))
