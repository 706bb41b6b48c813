"""The gate of a hosted server. tests/deploy/test_proxy.py puts real proxies in front of it."""

import re
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
from werkzeug.routing import AnyConverter, IntegerConverter

from companion.service.limits import Limits, Rate
from companion.web.http import access, invitations
from companion.web.http.hosting import Hosting
from companion.web.server import Server, listen
from koan.errors import InputError

SITE = "https://zendo.example.org"


@pytest.fixture
def hosted(make_app, store):
    def make(**options):
        app = make_app(demo=True, **options)
        app.hosting = Hosting(SITE, store.folder)
        return app

    return make


class Visitor:
    """A program behind the proxy, which keeps cookies as a browser does."""

    def __init__(self, app):
        self.app, self.client = app, app.test_client()
        self.headers = {"Authorization": f"Bearer {access.new_token()}", "X-Forwarded-For": "127.0.0.2"}

    def ask(self, path, body=None, method=None):
        method = method or ("GET" if body is None else "POST")
        return self.client.open(path.removeprefix(SITE), base_url=SITE, method=method, json=body, headers=self.headers)

    def as_host(self):
        code = self.app.services.store.secret.code("host")
        assert self.ask("/api/host/sign-in", {"code": code}).status_code == 200
        return self

    def invited_by(self, host):
        assert self.ask(host.ask("/api/host").json["invitation"]).status_code == 303
        return self


def every_request(app, code):
    def example(name, converter):
        if isinstance(converter, AnyConverter):
            return min(converter.items)
        return 1 if isinstance(converter, IntegerConverter) else code

    addresses = app.url_map.bind("")
    for rule in app.url_map.iter_rules():
        values = {name: example(name, converter) for name, converter in rule._converters.items()}
        for method in rule.methods:
            yield rule.endpoint, method, addresses.build(rule.endpoint, values, method)


def test_a_stranger_who_even_knows_a_tables_code_gets_only_the_way_in(hosted, store):
    app = hosted(limits=Limits(moves_by_device=Rate(10_000, 1), moves_by_address=Rate(10_000, 1)))
    app.add_url_rule("/added-later", "later", lambda: "A secret", methods=["GET", "POST"])
    code = Visitor(app).as_host().ask("/api/tables", {"name": "Thursday club"}).json["code"]
    stranger, answered, asked = Visitor(app), set(), 0
    for endpoint, method, path in every_request(app, code):
        response, asked = stranger.ask(path, {} if method == "POST" else None, method), asked + 1
        assert "Thursday club" not in response.text
        assert code not in response.text
        if response.status_code != 403 and endpoint != "static":
            answered.add(path)
    assert asked > 150
    assert answered == {"/host", "/api/host/sign-in", "/api/token", "/api/health"}
    assert [each.code for each in store.tables()] == [code]
    assert stranger.ask(f"/t/{code}").text == stranger.ask("/t/AAAAAA").text == stranger.ask("/nothing").text


def test_a_tables_own_link_lets_a_player_in_and_leaves_the_address_bar(hosted):
    app = hosted()
    host, player = Visitor(app).as_host(), Visitor(app)
    code = host.ask("/api/tables", {}).json["code"]
    link = re.search(rf"{SITE}/t/{code}\?invite=[\w-]+", host.ask(f"/t/{code}/master").text)[0]
    response = player.ask(f"{link}&as=screen")
    assert response.location == f"{SITE}/t/{code}?as=screen"
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(response.headers["Set-Cookie"].split("; "))
    assert player.ask(f"/api/tables/{code}/join", {"name": "Student 1"}).status_code == 200
    assert player.ask("/api/host").status_code == 403


def test_a_new_invitation_shuts_everyone_out_but_keeps_their_seats(hosted):
    app = hosted()
    host = Visitor(app).as_host()
    player, old = Visitor(app).invited_by(host), host.ask("/api/host").json["invitation"]
    api = "/api/tables/" + host.ask("/api/tables", {}).json["code"]
    player.ask(f"{api}/join", {"name": "Student 1"})
    assert player.ask("/api/host/invitation", {}).status_code == 403
    assert host.ask("/api/host/invitation", {}).json["invitation"] != old
    assert player.ask(f"{api}/student").status_code == 403
    assert "has been replaced" in player.ask(old).text
    assert player.invited_by(host).ask(f"{api}/student").json["seat"]["name"] == "Student 1"


def test_the_invitation_outlasts_a_restart_and_may_be_typed_or_sent_as_a_header(hosted, store):
    invitation, app = Hosting(SITE, store.folder).invitation, hosted()
    assert Visitor(app).ask(f"/start?invite={invitation.lower().replace('-', '+')}").status_code == 303
    program = Visitor(app)
    program.headers[invitations.HEADER] = invitation
    assert program.ask("/api/tables", {}).status_code == 201
    assert program.ask("/api/host/sign-in", {"code": invitation}).status_code == 403


def test_wrong_invitations_are_slowed_without_shutting_the_right_one_out(hosted, store):
    visitor = Visitor(hosted(limits=Limits(wrong_codes_by_address=Rate(2, 1e-6))))
    assert [visitor.ask(f"/start?invite={typed}").status_code for typed in ("", "é", "x")] == [403, 403, 429]
    assert visitor.ask(Hosting(SITE, store.folder).link("/start")).status_code == 303


def test_a_request_that_did_not_come_by_https_and_the_proxy_is_sent_there(hosted):
    client = hosted().test_client()
    for options in ({"base_url": SITE}, {"headers": {"X-Forwarded-For": "127.0.0.2"}}):
        response = client.get("/api/token", **options)
        assert (response.status_code, SITE in response.json["error"]) == (421, True)
    assert client.get("/api/health").json == {"ok": True}


@pytest.mark.parametrize(
    ("typed", "site"),
    [
        (" HTTPS://Zendo.Example.org:443/ ", SITE),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("https://[::1]:8443", "https://[::1]:8443"),
    ],
)
def test_the_public_address_is_tidied(typed, site, tmp_path):
    hosting = Hosting(typed, tmp_path)
    assert hosting.link("/a?b=c#d") == f"{site}/a?b=c&invite={hosting.invitation}#d"


@pytest.mark.parametrize(
    "typed",
    ["", "zendo.example.org", "http://zendo.example.org", "https://", "https://a b", "https://a:99999", "https://["],
)
def test_a_public_address_must_be_https(typed, tmp_path):
    with pytest.raises(InputError, match="the HTTPS address"):
        Hosting(typed, tmp_path)


def test_a_path_or_a_named_proxy_is_refused(tmp_path):
    with pytest.raises(InputError, match="under a path"):
        Hosting(f"{SITE}/zendo", tmp_path)
    with pytest.raises(InputError, match="numeric address"):
        Hosting(SITE, tmp_path, "*")


@pytest.mark.parametrize(
    ("peer", "forwarded", "counted"),
    [
        ("192.0.2.1", "192.0.2.2", "192.0.2.1"),
        ("2001:db8:0:1:2:3:4:5", "", "2001:db8:0:1::/64"),
        ("::ffff", "::ffff:192.0.2.2", "192.0.2.2"),
    ],
)
def test_limits_are_counted_against_a_household(app, peer, forwarded, counted):
    with app.test_request_context(environ_base={"REMOTE_ADDR": peer}, headers={"X-Forwarded-For": forwarded}):
        assert access.address() == counted


def test_no_page_that_is_made_to_be_shown_has_the_invitation(hosted, store):
    host, invitation = Visitor(hosted()).as_host(), Hosting(SITE, store.folder).invitation
    table = host.ask("/api/tables", {}).json["code"]
    host.ask(f"/api/tables/{table}/master/rule", {"text": "it has a red piece"})
    for notation, stone in (("r1", "white"), ("b1", "black")):
        host.ask(f"/api/tables/{table}/master/build", {"notation": notation})
        koan = host.ask(f"/api/tables/{table}/master").json["master"]["current"]["id"]
        host.ask(f"/api/tables/{table}/master/mark", {"koan": koan, "stone": stone})
    host.ask(f"/api/tables/{table}/master/intervention", {"choice": "resign"})
    lesson, whole = (
        host.ask("/api/lessons", {"name": "8B", "plan": "first-game", "format": each}).json["code"]
        for each in ("app", "class")
    )
    projected = host.ask(f"/api/lessons/{whole}/project", {}).json["table"]
    for path in (f"/t/{table}/screen", f"/t/{table}/rounds/1/quiz", f"/lessons/{lesson}", f"/t/{projected}/student"):
        page = host.ask(path)
        assert (page.status_code, SITE in page.text, invitation in page.text) == (200, True, False), path
    assert f"{SITE}/l/{lesson}?invite={invitation}" in host.ask(f"/lessons/{lesson}/desk").text


@pytest.mark.parametrize(
    ("peer", "host", "headers", "status"),
    [
        ("127.0.0.1", "localhost:8000", {}, 200),
        ("127.0.0.1", "127.0.0.1:8000", {"Origin": "http://127.0.0.1:8000"}, 200),
        ("127.0.1.1", "laptop:8000", {}, 200),
        ("192.168.1.9", "zendo.local", {}, 200),
        ("10.0.0.9", "zendo.school.example", {}, 200),
        ("10.0.0.1", "10.0.0.5:8000", {"Via": "1.1 filter", "X-Forwarded-For": "10.0.0.9"}, 200),
        ("127.0.0.1", "127.0.0.1:8000", {"X-Forwarded-For": "10.0.0.9"}, 421),
        ("127.0.0.1", "127.0.0.1:8000", {"Forwarded": "for=10.0.0.9"}, 421),
        ("127.0.0.1", "127.0.0.1:8000", {"X-Real-IP": "10.0.0.9"}, 421),
        ("127.0.0.1", "127.0.0.1:8000", {"Origin": SITE}, 421),
        ("127.0.0.1", "zendo.example.org", {}, 421),
        ("127.0.0.1", "127.0.0.1:8000", {"Origin": "http://127.0.0.1:8080"}, 421),
        ("172.17.0.2", "172.17.0.1:8000", {"Origin": SITE}, 421),
        ("172.17.0.2", "zendo.example.org", {"Origin": SITE}, 421),
        ("172.17.0.2", "zendo.example.org", {"X-Forwarded-For": "10.0.0.9"}, 421),
        ("10.0.0.1", "10.0.0.5:8000", {"X-Forwarded-Proto": "https"}, 421),
        ("10.0.0.1", "10.0.0.5:8000", {"X-Forwarded-For": "2600::1"}, 421),
    ],
)
def test_with_no_public_address_a_proxys_requests_are_refused_and_a_networks_are_not(app, peer, host, headers, status):
    asked = {"base_url": f"http://{host}", "headers": headers, "environ_base": {"REMOTE_ADDR": peer}}
    response = app.test_client().get("/api/token", **asked)
    assert (response.status_code, "--public-url" in response.text) == (status, status == 421)
    assert app.test_client().get("/api/health", **asked).status_code == 200


class Nearby:
    """A device that reaches a server with no public address, from `peer`."""

    def __init__(self, app, peer, host="192.168.1.5:8000"):
        self.client, self.asked = app.test_client(), {"base_url": f"http://{host}"}
        self.client.environ_base["REMOTE_ADDR"] = peer
        page = self.client.get("/host", **self.asked).text
        self.csrf = re.search(r'name="csrf" content="(\w+)"', page)[1]

    def get(self, path, **headers):
        return self.client.get(path, headers=headers, **self.asked)

    def post(self, path, body=None, **headers):
        return self.client.post(path, json=body or {}, headers={"X-CSRF-Token": self.csrf, **headers}, **self.asked)


def test_a_proxy_that_a_page_has_shown_up_lets_no_stranger_in_even_after_a_restart(app, make_app, store):
    code = Nearby(app, "192.168.1.2").post("/api/tables").json["code"]
    assert Nearby(app, "192.168.1.9").post("/api/tables", Origin=SITE).status_code == 421
    later = make_app(demo=True, limits=Limits(moves_by_device=Rate(10_000, 1), wrong_codes_by_address=Rate(10_000, 1)))
    stranger, answered = Nearby(later, "192.168.1.9"), set()
    for endpoint, method, path in every_request(later, "AAAAAA"):
        response = stranger.post(path) if method == "POST" else stranger.get(path)
        if response.status_code < 400 and endpoint != "static":
            answered.add(path)
    assert answered == {"/host", "/host/AAAAAA", "/api/token", "/api/health"}
    assert [each.code for each in store.tables()] == [code]
    assert Nearby(later, "192.168.1.3").get("/start").status_code == 200


def test_a_student_who_plays_the_proxy_locks_nobody_out_at_the_same_address(app, store):
    master, rogue, student, host = (Nearby(app, "192.168.1.9") for _ in range(4))
    code = master.post("/api/tables").json["code"]
    rogue.post("/api/tables", Origin=SITE)
    assert (master.get("/start").status_code, student.get("/start").status_code) == (200, 421)
    assert student.get(f"/join?code={code}").location == f"/t/{code}"
    assert student.post(f"/api/tables/{code}/join", {"name": "Student 1"}).status_code == 200
    assert student.post("/api/host/forget-proxies").status_code == 403
    assert host.post("/api/host/sign-in", {"code": store.secret.code("host")}).status_code == 200
    assert host.get("/api/host").json["proxies"] == ["192.168.1.9"]
    host.post("/api/host/forget-proxies")
    assert Nearby(app, "192.168.1.9").get("/start").status_code == 200


def test_another_sites_page_cannot_have_its_visitors_address_taken_for_a_proxy(app):
    visitor = Nearby(app, "127.0.0.1", "127.0.0.1:8000")
    visitor.get("/start", Origin=SITE, Referer=SITE)
    visitor.client.post("/api/tables", headers={"Origin": SITE}, **visitor.asked)
    # With a name of its own that it has pointed at this computer, it can send any header but Origin and Host.
    forged = {"Authorization": f"Bearer {access.new_token()}", "X-CSRF-Token": "x", "X-Real-IP": "10.0.0.9"}
    rebound = "http://other.example.org:8000"
    assert (
        visitor.client.post("/api/tables", base_url=rebound, headers={"Origin": rebound, **forged}).status_code == 421
    )
    assert visitor.get("/start").status_code == 200


@pytest.mark.parametrize(
    ("peer", "host", "headers", "status"),
    [
        ("192.168.1.9", "192.168.1.5:8000", {"Sec-Fetch-Site": "none"}, 421),
        ("192.168.1.9", "zendo.local", {"Sec-Fetch-Site": "same-origin"}, 421),
        ("192.168.1.9", "zendo.local", {}, 200),
        ("192.168.1.9", "192.168.1.5:8000", {"Sec-Fetch-Mode": "cors"}, 200),
        ("127.0.0.1", "localhost:8000", {"Sec-Fetch-Site": "none"}, 200),
        ("127.0.0.1", "zendo.localhost:8000", {"Sec-Fetch-Site": "none"}, 200),
        ("::1", "[::1]:8000", {"Sec-Fetch-Site": "none"}, 200),
        ("172.17.0.1", "127.0.0.1:8000", {"Sec-Fetch-Site": "none"}, 200),
    ],
)
def test_a_browser_that_spoke_https_to_something_else_needs_a_code_at_its_first_page(app, peer, host, headers, status):
    assert Nearby(app, peer, host).get("/start", **headers).status_code == status


@pytest.mark.parametrize(
    "name",
    [
        *("zendo", "Zendo.local.", "zendo.lan", "zendo.home", "zendo.home.arpa", "zendo.school.internal"),
        *("zendo.fritz.box", "zendo.speedport.ip", "zendo.attlocal.net", "zendo.school.intranet", "zendo.corp"),
        *("10.42.0.1", "172.20.10.2", "169.254.3.4", "100.64.0.5", "[fd00::5]"),
    ],
)
def test_a_phone_on_a_home_or_school_network_needs_no_code(app, name):
    phone = Nearby(app, "10.1.2.3", f"{name}:8000")
    assert phone.get("/start").status_code == 200
    assert phone.post("/api/tables", Origin=f"http://{name.lower()}:8000").json["code"]


@pytest.mark.parametrize(
    ("peer", "host"),
    [("2600::1", "192.168.1.5:8000"), ("192.168.1.1", "[2600::2]:8000"), ("192.168.1.9", "zendo.example.org")],
)
def test_through_a_forwarded_port_or_by_a_public_name_only_a_code_lets_anyone_in(app, peer, host):
    code, distant = Nearby(app, "192.168.1.2").post("/api/tables").json["code"], Nearby(app, peer, host)
    assert (distant.get("/").status_code, distant.post("/api/tables").status_code) == (421, 421)
    assert distant.post(f"/api/tables/{code}/join", {"name": "Student 1"}).status_code == 200


def test_the_real_server_hides_neither_a_proxys_headers_nor_its_protocol(app):
    def status(version=11, **headers):
        with closing(HTTPConnection(*listening.getsockname(), timeout=60)) as connection:
            connection._http_vsn_str = f"HTTP/{version / 10}"
            connection.request("GET", "/api/token", headers=headers)
            with connection.getresponse() as response:
                return response.status

    with closing(listen("127.0.0.1", 0)) as listening:
        server = Server(app, listening)
        (running := threading.Thread(target=server.run)).start()
        try:
            assert [status(), status(**{"X-Forwarded-For": "10.0.0.9"}), status(version=10)] == [200, 421, 421]
        finally:
            server.stop()
            running.join()
