"""The real command, in its own process."""

import json
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.system.addresses import network_address, own_address
from companion.web.http.access import new_token
from tests.web.scripted import picture


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-c", "from companion.cli import main; main()", "serve", "--port", "0", "--data"]
    with subprocess.Popen([*command, str(folder), *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.kill()


def ask(port, token, path, body=None, content_type="application/json"):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type}
    content = json.dumps(body) if isinstance(body, dict) else body
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        content = response.read()
    assert response.status < 300, content
    return json.loads(content) if response.headers["Content-Type"] == "application/json" else content


def test_a_game_killed_in_mid_mondo_resumes_with_its_votes_and_photo(tmp_path):
    master, first, second = new_token(), new_token(), new_token()
    upload = b'--x\r\nContent-Disposition: form-data; name="picture"; filename="a"\r\n\r\n' + picture() + b"\r\n--x--"
    with serving(tmp_path) as (process, port):
        api = "/api/tables/" + ask(port, master, "/api/tables", {"pyramids": False})["code"]
        for token, name in [(first, "Student 1"), (second, "Student 2")]:
            ask(port, token, f"{api}/join", {"name": name})
        ask(port, master, f"{api}/master/rule", {"text": "They are all hearts"})
        for number, stone in enumerate(["white", "black"], 1):
            ask(port, master, f"{api}/master/mark", {"number": number, "stone": stone})
        ask(port, master, f"{api}/master/picture", upload, "multipart/form-data; boundary=x")
        ask(port, first, f"{api}/student/call", {"kind": "mondo"})
        call = ask(port, first, f"{api}/student")["call"]
        ask(port, first, f"{api}/student/vote", {"call": call["id"], "stone": "white"})
        process.kill()

    with serving(tmp_path) as (process, port):
        assert ask(port, first, f"{api}/student")["seat"]["vote"] == "white"
        assert ask(port, second, f"{api}/koans/{call['koan']['id']}/photo")[:2] == b"\xff\xd8"
        ask(port, second, f"{api}/student/vote", {"call": call["id"], "stone": "black"})
        ask(port, master, f"{api}/master/mark", {"koan": call["koan"]["id"], "stone": "white"})
        assert [player["stones"] for player in ask(port, first, f"{api}/student")["players"]] == [0, 1, 0]
        process.terminate()
        assert process.wait() == 0


def test_a_server_that_is_given_a_name_prints_its_numeric_address_which_needs_no_code(tmp_path):
    with serving(tmp_path, "--host", "localhost") as (_, port):
        assert ask(port, new_token(), "/api/tables", {})["code"]


def test_a_busy_port_gets_one_sentence(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["serve", "--port", str(port), "--data", str(tmp_path)])
    expected = f"Error: Port {port} is in use, perhaps by another Zendo Companion; choose another with --port.\n"
    assert (result.exit_code, result.output) == (1, expected)


@pytest.mark.parametrize(
    ("host", "own", "network"),
    [
        ("127.0.0.1", "http://127.0.0.1:80", None),
        ("::1", "http://[::1]:80", None),
        ("zendo.local", "http://zendo.local:80", "http://zendo.local:80"),
    ],
)
def test_the_addresses_that_are_printed(host, own, network):
    assert (own_address(host, 80), network_address(host, 80)) == (own, network)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--fast"], "name one with --camera"),
        (["--camera", "no such video.mp4"], "give auto, pi, usb"),
        (["--proxy", "127.0.0.1"], "goes with --public-url"),
        (["--public-url", ""], "the HTTPS address"),
    ],
)
def test_options_that_cannot_work_get_their_remedy(tmp_path, options, remedy):
    result = CliRunner().invoke(main, ["serve", "--port", "0", "--data", str(tmp_path), *options])
    assert (result.exit_code, remedy in result.output) == (1, True)


def test_the_server_starts_while_the_camera_is_missing_and_takes_it_up_when_it_comes(tmp_path):
    master, stick = new_token(), tmp_path / "stick"
    with serving(tmp_path / "data", "--camera", str(stick)) as (_, port):
        api = "/api/tables/" + ask(port, master, "/api/tables", {"mode": "aid"})["code"]
        ask(port, master, f"{api}/camera/use", {})

        def panel_once(state):
            panel = ask(port, master, f"{api}/camera")
            while panel["state"] != state:
                panel = ask(port, master, f"{api}/camera?after={panel['tag']}")
            return panel

        assert "There is no camera or file called" in panel_once("failed")["text"]
        stick.mkdir()
        (stick / "table.jpg").write_bytes(picture())
        assert "is not set up yet" in panel_once("unset")["text"]


def test_a_hosted_server_prints_its_invitation_and_admits_only_those_who_have_it(tmp_path):
    with serving(tmp_path, "--public-url", "https://zendo.example.org") as (process, port):
        page = re.search(r"https://zendo\.example\.org(/start\?invite=\S+)", process.stdout.readline())[1]
        statuses = []
        for path in ("/start", page):
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("GET", path, headers={"X-Forwarded-For": "127.0.0.2", "X-Forwarded-Proto": "https"})
                statuses.append(connection.getresponse().status)
    assert statuses == [403, 303]
