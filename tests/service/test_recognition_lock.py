import io
import threading
import time
from contextlib import ExitStack

import pytest

from companion.service import recognition_lock
from companion.service.limits import Limits
from tests.game.playing import reading
from tests.web.devices import Device
from tests.web.scripted import picture


@pytest.mark.parametrize("move", ["picture", "second-look"])
def test_a_picture_that_waits_too_long_is_refused_and_the_next_is_read(make_app, reader, move):
    app = make_app(limits=Limits(reading_wait_s=0.01))
    master, services = Device(app).open(mode="aid"), app.services
    reader.will_see(reading("r1", "b1"))
    master.send_picture()
    form = {"koan": master.current["id"], "picture": (io.BytesIO(picture()), "side.jpg")}
    with services.recognition_lock.held():
        response = master.post(f"{master.api}/master/{move}", data=form)
    assert (response.status_code, response.json["error"][:35]) == (503, "Other pictures are still being read")
    reader.will_see("g1")
    assert master.send_picture().status_code == 200


def test_the_camera_waits_past_the_limit_and_shows_that_it_is_alive(monkeypatch):
    monkeypatch.setattr(recognition_lock, "_SIGN_OF_LIFE_S", 0.001)
    lock, signs = recognition_lock.RecognitionLock(timeout_s=0), []
    with ExitStack() as other:
        other.enter_context(lock.held())

        def keep_waiting():
            signs.append("alive")
            if len(signs) == 3:
                other.close()

        with lock.held(keep_waiting):
            assert len(signs) == 3


def test_turns_go_in_the_order_of_asking_and_what_can_wait_gives_way():
    lock, order, threads = recognition_lock.RecognitionLock(timeout_s=60), [], []

    def read(name):
        with lock.held(can_wait=name == "improving"):
            order.append(name)

    with lock.held():
        for name in ("improving", "first", "second", "third"):
            threads.append(threading.Thread(target=read, args=[name]))
            threads[-1].start()
            while len(lock._waiting) < len(threads):
                time.sleep(0.001)
    read("the busy camera again")
    for thread in threads:
        thread.join()
    assert order[:3] == ["first", "second", "third"] and len(order) == 5
