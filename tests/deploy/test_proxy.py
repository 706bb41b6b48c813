"""A hosted server behind nginx and Caddy, over HTTPS."""

import json
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection, HTTPSConnection

import pytest

from companion.service.limits import Limits, Rate
from companion.web.http.access import new_token
from tests.deploy.proxies import bare_nginx, behind, caddy, nginx, unmarked_caddy, unmarked_nginx
from tests.web.devices import Device
from tests.web.scripted import picture

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has many loopback addresses.")


class Client:
    def __init__(self, connect, **headers):
        self.connect, self.headers = connect, {"Authorization": f"Bearer {new_token()}", **headers}

    def ask(self, path, body=None, **headers):
        content = json.dumps(body) if isinstance(body, dict) else body
        with closing(self.connect()) as connection:
            connection.request("GET" if body is None else "POST", path, content, {**self.headers, **headers})
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def json(self, path, body=None, **headers):
        response = self.ask(path, body, **headers)
        assert response.status < 300, response.text
        return json.loads(response.text)


@pytest.fixture(params=[nginx, caddy])
def site(request, make_app, tmp_path):
    app = make_app(limits=Limits(wait_s=2, wrong_codes_by_address=Rate(2, 1e-6)))
    with behind(request.param, app, tmp_path / "proxy") as (hosting, port, upstream):
        trust = ssl.create_default_context(cafile=tmp_path / "proxy" / "fullchain.pem")

        def client(source, invited=False, direct=False):
            def connect():
                if direct:
                    return HTTPConnection("127.0.0.1", upstream, source_address=(source, 0), timeout=60)
                return HTTPSConnection("127.0.0.1", port, source_address=(source, 0), timeout=60, context=trust)

            return Client(connect, **({"X-Invitation": hosting.invitation} if invited else {}))

        yield hosting, client


def test_invited_players_play_through_the_proxy_and_strangers_do_not(site):
    hosting, client = site
    master, student, stranger = client("127.0.0.2", True), client("127.0.0.3", True), client("127.0.0.4")
    code = master.json("/api/tables", {"pyramids": False})["code"]
    api = f"/api/tables/{code}"
    assert hosting.link(f"/t/{code}") in master.ask(f"/t/{code}/master").text
    cookie = stranger.ask("/", Authorization="").headers["Set-Cookie"]
    assert {"Secure", "HttpOnly"} <= set(cookie.split("; "))
    tries = [("/api/tables", {}), ("/start", None), ("/api/host", None), (f"{api}/join", {"name": "A stranger"})]
    assert [stranger.ask(*each).status for each in tries] == [403] * 4

    tag = master.json(f"{api}/master")["tag"]
    assert master.ask(f"{api}/master?after={tag}").status == 204
    with ThreadPoolExecutor() as pool:
        news = pool.submit(master.json, f"{api}/master?after={tag}")
        student.json(f"{api}/join", {"name": "Student 1"})
        assert [player["name"] for player in news.result()["players"]] == ["Master", "Student 1"]

    large = picture() + bytes(3 * 2**20)
    upload = b'--x\r\nContent-Disposition: form-data; name="picture"; filename="a"\r\n\r\n' + large + b"\r\n--x--"
    assert master.json(f"{api}/master/picture", upload, **{"Content-Type": "multipart/form-data; boundary=x"})["saved"]


@pytest.mark.parametrize("proxy", [bare_nginx, unmarked_nginx, caddy, unmarked_caddy])
def test_with_no_public_address_a_program_is_refused_through_the_proxy_and_served_beside_it(app, tmp_path, proxy):
    with behind(proxy, app, tmp_path / "proxy", declared=False) as (_, port, upstream):
        trust = ssl.create_default_context(cafile=tmp_path / "proxy" / "fullchain.pem")
        stranger = Client(lambda: HTTPSConnection("127.0.0.1", port, timeout=60, context=trust))
        for refusal in (stranger.ask("/"), stranger.ask("/api/token"), stranger.ask("/api/tables", {})):
            assert (refusal.status, "--public-url" in refusal.text) == (421, True)
        assert Client(lambda: HTTPConnection("127.0.0.1", upstream, timeout=60)).ask("/api/tables", {}).status == 201


@pytest.mark.parametrize("proxy", [unmarked_nginx, unmarked_caddy])
@pytest.mark.parametrize(
    ("host", "headers"),
    [("zendo.example.org", {}), ("192.168.1.5:8000", {"Sec-Fetch-Site": "none"})],
    ids=["anyone, by the public name", "a browser, by the server's own"],
)
def test_through_an_unmarked_proxy_on_another_computer_a_code_is_needed(app, tmp_path, proxy, host, headers):
    code, serve = Device(app).open().code, app.wsgi_app
    app.wsgi_app = lambda asked, start: serve(asked | {"REMOTE_ADDR": "192.168.1.9", "REMOTE_PORT": ""}, start)
    with behind(partial(proxy, host=host), app, tmp_path / "proxy", declared=False) as (_, port, _):
        trust = ssl.create_default_context(cafile=tmp_path / "proxy" / "fullchain.pem")
        visitor = Client(lambda: HTTPSConnection("127.0.0.1", port, timeout=60, context=trust), **headers)
        assert (visitor.ask("/").status, visitor.ask("/api/tables", {}).status) == (421, 421)
        assert visitor.ask(f"/api/tables/{code}/join", {"name": "Student 1"}).status == 200


def test_each_address_has_its_own_limit_and_only_the_proxy_is_believed(site):
    _, client = site
    wrong = ("/api/host/sign-in", {"code": "wrong"})
    claims = [{"X-Forwarded-For": f"127.0.1.{number}"} for number in range(3)]
    assert [client("127.0.0.2").ask(*wrong, **claim).status for claim in claims] == [403, 403, 429]
    assert client("127.0.0.3").ask(*wrong).status == 403
    around = client("127.0.0.4", invited=True, direct=True)
    assert around.ask("/start", **claims[0], **{"X-Forwarded-Proto": "https"}).status == 421
