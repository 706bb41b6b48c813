import numpy as np
import pytest

from tests.service.cameras.tabletop import SETUP, Recogniser, Tabletop, up
from vision.pictures import Picture
from vision.sources import CameraError
from vision.sources.handed import HandedSource
from vision.watching.watcher import Watcher


def grey(level):
    return Picture(np.full((90, 160, 3), level, np.uint8))


def test_one_picture_is_enough_for_the_watcher_to_find_the_table_still(clock):
    top, source = Tabletop(), HandedSource(clock=clock)
    watcher = Watcher(SETUP, lambda picture, setup, *_: Recogniser(top).read(picture, setup.camera))
    for count, x in enumerate((-100, 100), 1):
        top.things[x] = [up("r2", x, 50)]
        source.hand(top.read().picture())
        assert [watcher.see(source.read(0.1)) for _ in range(6)].count(True) == 1
        assert len(watcher.tracker.tracks) == count


def test_only_the_newest_picture_is_given(clock):
    source = HandedSource(clock=clock)
    source.hand(grey(10))
    source.hand(grey(20))
    frame = source.read()
    assert (frame.small.max(), frame.picture().rgb.max(), source.device.size_px) == (20, 20, (160, 90))


def test_a_quiet_sender_is_reported_and_may_come_back(clock):
    source = HandedSource(clock=clock)
    with pytest.raises(CameraError, match="no picture yet; open"):
        source.read()
    source.hand(grey(10))
    for _ in range(3):
        source.keep_alive()
        source.read(8)
    with pytest.raises(CameraError, match="stopped sending pictures; wake it"):
        source.read(8)
    source.keep_alive()
    assert source.read().small.max() == 10


def test_a_moving_picture_is_not_repeated_while_the_next_may_be_on_its_way(clock):
    source = HandedSource(clock=clock)
    source.hand(grey(10), is_moving=True)
    first = source.read()
    assert source.read().time_s - first.time_s > 1.5
    source.hand(grey(20))
    first = source.read()
    assert source.read().time_s - first.time_s < 0.1
