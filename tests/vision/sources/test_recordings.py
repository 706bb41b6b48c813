from contextlib import closing

import cv2
import numpy as np
import pytest

from koan.errors import InputError
from vision.sources import CameraError, open_source, probe
from vision.sources.folder import HOLD_S, FolderSource
from vision.sources.video import VideoSource


def bgr(number):
    """Its number can be read back from its red."""
    return np.full((480, 800, 3), (200, 90, 10 * number + 20), np.uint8)


def number_of(rgb):
    return round((rgb[..., 0].mean() - 20) / 10)


def write_video(path, codec):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 10, (800, 480))
    for number in range(20):
        writer.write(bgr(number))
    writer.release()
    return path


@pytest.fixture(params=[("MJPG", "a game.avi"), ("mp4v", "game.mp4")], ids=lambda pair: pair[0])
def video(request, tmp_path):
    return write_video(tmp_path / request.param[1], request.param[0])


def test_a_video_played_fast_gives_each_frame_asked_for_with_its_own_time(video):
    with closing(open_source(str(video), fast=True)) as source:
        frames = [
            (f.time_s, number_of(f.small), number_of(f.picture().rgb)) for f in iter(lambda: source.read(0.3), None)
        ]
        assert frames == [(pytest.approx(number / 10), number, number) for number in range(0, 20, 3)]
        assert (source.device.size_px, source.live, source.read()) == ((800, 480), False, None)


def test_at_its_own_speed_a_video_waits_for_its_frames_and_drops_those_overdue(video, clock):
    with closing(VideoSource(video, clock=clock)) as source:
        began = clock.now()
        assert [number_of(source.read().small) for _ in range(4)] == [0, 1, 2, 3]
        assert clock.now() - began == pytest.approx(0.3)
        clock.sleep(1.05)
        assert number_of(source.read().small) == 13


def test_a_video_that_is_cut_short_plays_as_far_as_it_goes(tmp_path):
    path = write_video(tmp_path / "game.avi", "MJPG")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with closing(VideoSource(path, fast=True)) as source:
        numbers = [number_of(frame.small) for frame in iter(source.read, None)]
    assert numbers[:8] == list(range(8))
    assert len(numbers) < 12


@pytest.mark.parametrize("content", [b"", b"not a video at all" * 100])
def test_a_file_that_is_no_video_is_refused(tmp_path, content):
    (tmp_path / "game.mp4").write_bytes(content)
    with pytest.raises(CameraError, match=r"game\.mp4 is not a video"):
        probe(str(tmp_path / "game.mp4"))


@pytest.mark.parametrize("spec", ["", "webcam", "pi:x", "missing.mp4", "x" * 5000, "nul\0"])
def test_what_is_neither_camera_nor_file_is_refused_at_once(spec):
    with pytest.raises(InputError, match="give auto, pi, usb"):
        open_source(spec)


def test_a_folder_shows_each_picture_for_a_while_in_natural_order(tmp_path):
    for number, name in enumerate(["shot 2.png", "Shot 9.JPG", "shot 10.jpg"]):
        (tmp_path / name).write_bytes(cv2.imencode(".png", bgr(number))[1])
    (tmp_path / "._shot 2.png").write_text("a Mac's sidecar")
    (tmp_path / "notes.txt").write_text("not a picture")
    source = open_source(str(tmp_path), fast=True)
    shown = [(frame.time_s, number_of(frame.picture().rgb)) for frame in iter(lambda: source.read(HOLD_S / 2), None)]
    assert shown == [(step * HOLD_S / 2, step // 2) for step in range(6)]


def test_at_its_own_speed_a_folder_waits_for_more_and_gets_over_a_bad_file(tmp_path, clock):
    source = FolderSource(tmp_path, clock=clock)
    with pytest.raises(CameraError, match="no pictures"):
        source.read()
    cv2.imwrite(str(tmp_path / "1.png"), bgr(1))
    assert [number_of(source.read(HOLD_S).small) for _ in range(3)] == [1, 1, 1]
    (tmp_path / "2.png").write_bytes(cv2.imencode(".png", bgr(2))[1][:200])
    with pytest.raises(CameraError, match=r"2\.png: The picture is damaged"):
        source.read()
    assert number_of(source.read().small) == 1
    cv2.imwrite(str(tmp_path / "2.png"), bgr(2))
    assert number_of(source.read().small) == 2
