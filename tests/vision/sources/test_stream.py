"""Network cameras, played by servers on this computer's loopback address."""

import base64
import itertools
import socketserver
import struct
import threading
import time
from contextlib import closing, contextmanager, suppress

import av
import cv2
import numpy as np
import pytest

from koan.errors import InputError
from vision.sources import CameraError, open_source, stream

PASSWORD = "open-sesame"
_CREDENTIAL = b"Basic " + base64.b64encode(f"host:{PASSWORD}".encode())
_SDP = b"v=0\r\ns=table\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"


class Camera(socketserver.StreamRequestHandler):
    """Shows a plain picture whose red is the server's `red`: as MJPEG to a GET, and otherwise as H.264 by RTSP."""

    def handle(self):
        with suppress(OSError):
            while request := list(itertools.takewhile(bytes.strip, self.rfile)):
                self.answer(request[0].split()[0], dict(line.strip().split(b": ", 1) for line in request[1:]))

    def answer(self, method, headers):
        def reply(status, header, body=b""):
            first = (
                b"HTTP/1.0 %s" % status if method == b"GET" else b"RTSP/1.0 %s\r\nCSeq: %s" % (status, headers[b"CSeq"])
            )
            self.wfile.write(b"%s\r\n%s\r\n\r\n%s" % (first, header, body))

        if headers.get(b"Authorization") != _CREDENTIAL or self.server.state == "off":
            reply(b"401 Unauthorized", b'WWW-Authenticate: Basic realm="table"\r\nContent-Length: 0')
        elif method == b"GET":
            reply(b"200 OK", b"Content-Type: multipart/x-mixed-replace; boundary=frame")
            for rgb in self.pictures():
                jpeg = cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                self.wfile.write(head + jpeg + b"\r\n")
        elif method == b"DESCRIBE":
            reply(b"200 OK", b"Content-Type: application/sdp\r\nContent-Length: %d" % len(_SDP), _SDP)
        elif method == b"SETUP" and b"/TCP" not in headers[b"Transport"]:
            reply(b"461 Unsupported Transport", b"Content-Length: 0")
        else:
            reply(b"200 OK", b"Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1")
            if method == b"PLAY":
                self.send_h264()

    def send_h264(self):
        encoder, numbers = av.CodecContext.create("libx264", "w"), itertools.count()
        encoder.width, encoder.height, encoder.pix_fmt = 320, 240, "yuv420p"
        encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "g": "5", "threads": "1"}
        for index, rgb in enumerate(self.pictures()):
            for packet in encoder.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")):
                for unit in bytes(packet).split(b"\0\0\1")[1:]:
                    rtp = struct.pack("!BBHII", 0x80, 96, next(numbers), 3600 * index, 1) + unit.rstrip(b"\0")
                    self.wfile.write(struct.pack("!cBH", b"$", 0, len(rtp)) + rtp)

    def pictures(self):
        while self.server.state != "off":
            time.sleep(0.01)
            if self.server.state == "on":
                yield np.full((240, 320, 3), (self.server.red, 60, 40), np.uint8)
        raise OSError("The camera has been switched off.")


@contextmanager
def camera_at(scheme, password=PASSWORD):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Camera) as server:
        server.state, server.red = "on", 200
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"{scheme}://host:{password}@127.0.0.1:{server.server_address[1]}/video?key={password}"
        try:
            with closing(open_source(address)) as source:
                yield server, source
        finally:
            server.state = "off"
            server.shutdown()


def shows(source, red):
    return any(abs(source.read().small[..., 0].mean() - red) < 5 for _ in range(200))


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_stream_is_followed_and_joined_again_after_a_failure_and_its_password_is_never_shown(scheme, capfd):
    with camera_at(scheme) as (server, source):
        assert source.read().picture().rgb[9, 9].tolist() == pytest.approx([200, 60, 40], abs=4)
        assert (source.live, source.device.name) == (True, f"127.0.0.1:{server.server_address[1]}")
        server.red = 90
        assert shows(source, 90)
        server.state, said = "off", []
        for remedy in ("stopped sending", "its address and password"):
            with pytest.raises(CameraError, match=remedy) as raised:
                shows(source, 0)
            said.append(str(raised.value))
        server.state, server.red = "on", 150
        assert shows(source, 150)
    assert PASSWORD not in f"{said} {source.device} {capfd.readouterr()}"


def test_a_stream_that_stalls_is_given_up(monkeypatch):
    monkeypatch.setattr(stream, "FRAME_WAIT_S", 1.0)
    with camera_at("http") as (server, source):
        source.read()
        server.state = "stalled"
        with pytest.raises(CameraError, match="stopped sending"):
            shows(source, 0)


@pytest.mark.parametrize(
    "start", ["rstp://me:{}@", "rtsp:/me:{}@", "me:{}@", "http://{0}/{0}@", "http://me:{}#@", "rtsp://[{}"]
)
def test_a_mistyped_address_is_refused_without_being_repeated(start):
    with pytest.raises(InputError, match="rtsp://") as raised:
        open_source(f"{start.format(PASSWORD)}127.0.0.1/video")
    assert PASSWORD not in str(raised.value)
