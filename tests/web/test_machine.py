"""The host's controls for the computer. The helper is the real one, and the programs that it calls are not."""

import json
import re
import time
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.store.photo_files import SPARE_BYTES
from companion.system import addresses
from companion.system.machine import Hotspot, Machine
from companion.web.http import access
from tests.deploy.fakes import helper_socket, linux_only, system
from tests.web.devices import Device, Party

CLOCK, SHUTDOWN = "/api/host/machine/clock", "/api/host/machine/shutdown"
ERASE = "/api/host/machine/erase-photos"


@pytest.fixture
def two_networks(monkeypatch):
    ips = [("127.0.0.1", 8), ("10.42.0.1", 24), ("192.168.1.9", 24), (("fe80::1", 0, 2), 64)]
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip, network_prefix=prefix) for ip, prefix in ips])
    monkeypatch.setattr(addresses.ifaddr, "get_adapters", lambda: [adapter])


@linux_only
def test_only_the_host_shuts_down_or_sets_the_clock(app, tmp_path):
    programs, host, later = system(tmp_path / "bin"), Device(app).as_host(), int(time.time()) + 86_400
    master = Device(app).open()
    with helper_socket(programs) as socket:
        app.services.machine = Machine(socket)
        assert [master.post(path, {"now": later}).status_code for path in (CLOCK, SHUTDOWN)] == [403, 403]
        assert [host.post(CLOCK, {"now": now}).status_code for now in (None, "today", 0, 1000 * later)] == [400] * 4
        assert host.post(CLOCK, {"now": int(time.time())}).json == {"set": False}
        assert programs.calls("") == []
        assert host.post(CLOCK, {"now": later}).json == {"set": True}
        assert host.post(SHUTDOWN).json == {"stopping": True}
    assert programs.calls("date", "systemctl") == [f"date --utc --set @{later}", "systemctl poweroff"]


@linux_only
def test_the_networks_time_outranks_the_browsers(app, tmp_path):
    programs = system(tmp_path / "bin", synchronised="yes")
    with helper_socket(programs) as socket:
        app.services.machine = Machine(socket)
        assert Device(app).as_host().post(CLOCK, {"now": int(time.time()) + 86_400}).json == {"set": False}
    assert programs.calls("date") == []


@linux_only
def test_a_helper_that_fails_or_is_gone_is_reported(app, tmp_path):
    host = Device(app).as_host()
    with helper_socket(system(tmp_path / "bin", date="false")) as socket:
        app.services.machine = Machine(socket)
        assert "could not set its clock" in host.post(CLOCK, {"now": int(time.time()) + 86_400}).json["error"]
    assert "run the installer again" in host.post(SHUTDOWN).json["error"]


def test_an_ordinary_computer_offers_neither(app):
    host = Device(app).as_host()
    assert [host.post(path).status_code for path in (CLOCK, SHUTDOWN)] == [404, 404]
    assert "Shut down" not in host.get("/host").text


def test_every_link_on_the_hosts_page_leads_somewhere(app):
    host = Device(app).as_host()
    links = re.findall(r'<a [^>]*href="(/[^"]*)"', host.get("/host").text)
    assert len(links) >= 7
    assert {link: host.get(link).status_code for link in links} == dict.fromkeys(links, 200)


@pytest.fixture
def photographed(app, reader):
    """Three tables with a photo each. The second was played at longest ago, and the first last."""
    parties = [Party.at(app) for _ in range(3)]
    for party in parties:
        reader.will_see("r3")
        party.master.send_picture()
    for party in (parties[1], parties[2], parties[0]):
        party.master.do("mark", koan=party.master.current["id"], stone="white")
    return parties


def test_past_the_allowance_the_host_is_asked_and_only_what_was_agreed_to_is_erased(app, store, photographed):
    host, sizes, codes = Device(app).as_host(), store.photo_bytes(), [each.master.code for each in photographed]

    def offered(allowed):
        store.photos.allowance = allowed
        found = re.search(f"{ERASE}\" data-body='(.*?)'", host.get("/host").text)
        return json.loads(found[1])["tables"] if found else []

    total = sum(sizes.values())
    assert [offered(allowed) for allowed in (total, total - 1, 1)] == [[], codes[1:2], codes[1:]]
    assert photographed[0].master.post(ERASE, {"tables": codes}).status_code == 403
    assert [host.post(ERASE, {"tables": bad}).status_code for bad in (None, codes[1], [[]])] == [400] * 3
    assert store.photo_bytes() == sizes

    assert host.post(ERASE, {"tables": [codes[1], "GONE"]}).status_code == 200
    last = [party.screen.view()["koans"][-1] for party in photographed]
    assert [(bool(koan["photo"]), koan["pieces"]) for koan in last] == [(kept, "large red") for kept in (1, 0, 1)]
    assert {path.parent.name for path in store.folder.rglob("*.jpg")} == {codes[0], codes[2]}


def test_photos_past_the_allowance_never_take_the_room_that_games_need(app, store, reader, photographed, monkeypatch):
    master = photographed[0].master

    def sent(allowed, free):
        store.photos.allowance = allowed
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=free))
        reader.will_see("r2")
        return master.send_picture()

    assert [sent(*each).status_code for each in ((1, SPARE_BYTES), (10**9, SPARE_BYTES - 1))] == [200, 200]
    sizes, refusal = store.photo_bytes(), sent(1, SPARE_BYTES - 1)
    assert (refusal.status_code, "have the host erase" in refusal.json["error"]) == (507, True)
    assert "no more can be saved until you make room" in Device(app).as_host().get("/host").text
    master.mark("g1", "black")
    assert store.photo_bytes() == sizes


@pytest.mark.parametrize(
    ("opened", "client", "site"),
    [
        ("http://zendo.local:8000", "10.42.0.77", "http://10.42.0.1:8000"),
        ("http://Zendo.local.:8000", "192.168.1.4", "http://192.168.1.9:8000"),
        ("http://zendo.local", "fe80::2", "http://192.168.1.9"),
        ("http://10.42.0.1:8000", "10.42.0.77", "http://10.42.0.1:8000"),
    ],
)
def test_a_join_link_is_numeric_and_on_the_askers_network(app, two_networks, opened, client, site):
    with app.test_request_context(base_url=opened, environ_base={"REMOTE_ADDR": client}):
        assert access.join_url("/t/ABCDEF") == f"{site}/t/ABCDEF"


def test_the_card_has_the_addresses_and_the_wifi_but_not_the_host_code(make_app, store):
    app = make_app(address="http://192.168.1.9:8000")
    app.services.machine = Machine(hotspot=Hotspot("<Zendo>", "open sesame", "10.42.0.1"))
    card = Device(app).as_host().get("/host/card").text
    assert all(each in card for each in ("192.168.1.9:8000", "10.42.0.1:8000", "&lt;Zendo&gt;", "open sesame"))
    assert (card.count("data:image/svg+xml"), store.secret.code("host") in card) == (3, False)
    assert "open sesame" not in Device(app).get("/host/card").text


def test_the_command_prints_the_host_code_or_writes_the_card(store, two_networks, tmp_path):
    def card(*options):
        return CliRunner().invoke(main, ["card", "--data", str(store.folder), "--port", "8080", *options])

    assert all(each in card().output for each in ("http://192.168.1.9:8080/", store.secret.code("host")))
    assert card("--out", str(tmp_path / "card.html")).exit_code == 0
    assert "http://192.168.1.9:8080" in (tmp_path / "card.html").read_text(encoding="utf-8")
    assert "choose another place" in card("--out", str(tmp_path / "no" / "card.html")).output


@pytest.mark.parametrize(("report", "is_full"), [("19 19", True), ("18 19", False)])
def test_the_host_is_told_when_the_hotspot_is_full(app, tmp_path, report, is_full):
    (tmp_path / "devices").write_text(report)
    app.services.machine = Machine(hotspot=Hotspot("Zendo", "password", "10.42.0.1", tmp_path / "devices"))
    assert ("is full, with 19 devices" in Device(app).as_host().get("/host").text) is is_full
