"""Graphs on the command line and over HTTP."""

import json

import pytest
from click.testing import CliRunner

from companion.cli import main
from koan.graphs import graph_from_json, parse_graph
from tests.web.devices import Device


def zendo(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_judge_takes_graphs_as_notation_or_json(tmp_path):
    assert "Graph 1: false  [c1>s2, c3]" in zendo("judge", "every circle points at a square", "c1>s2, c3").output
    (rules := tmp_path / "rules.txt").write_text(
        "at least 2 pieces point at each other\nno self-loops\nno arrows cross\n"
    )
    (koans := tmp_path / "graphs.json").write_text(
        json.dumps({"koans": [{"nodes": ["circle"], "arrows": [[0, 0]]}, {"nodes": ["square"]}]}), encoding="utf-16"
    )
    entries = json.loads(zendo("judge", "--rules", rules, koans, "--json").output)
    assert [entry.get("verdicts") for entry in entries] == [[False, False], [False, True], None]
    assert "layout" in entries[2]["error"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("judge", "no cycles", ",".join(f"c{n}>s{n}" for n in range(7))), "at most 12 nodes"),
        (("judge", "no cycles", "c1>x2"), "not a node"),
        (("judge", "--set", "classic", "no reds", '{"nodes": ["circle"]}'), "cannot be mixed"),
        (("judge", "no cycles", "r3/b1"), "cycles"),
        (("rule", "deal", "--set", "graphs", "--copies", "3"), "never run out"),
        (("disprove", "no cycles", "no reds"), "In the guess"),
        (("disprove", "no reds", "there is a cycle"), "In the guess"),
    ],
)
def test_a_mistake_is_explained(arguments, words):
    result = zendo(*arguments)
    assert result.exit_code == 1
    assert words in result.output


def test_disprove_gives_a_graph_or_a_proof(tmp_path):
    answer = json.loads(zendo("disprove", "no cycles", "no self-loops", "--draw", tmp_path / "g.svg", "--json").output)
    assert (answer["outcome"], answer["follows_rule"], answer["koan"]["arrows"]) == (
        "different",
        False,
        [[0, 1], [1, 0]],
    )
    assert graph_from_json(answer["koan"]) == parse_graph(answer["notation"])
    assert (tmp_path / "g.svg").read_text(encoding="utf-8").count("data-arrow") == 2
    answer = json.loads(zendo("disprove", "it is acyclic", "no cycles", "--json").output)
    assert (answer["outcome"], answer["up_to"]) == ("same", 12)
    assert "It is graph 1 with one change" in zendo("disprove", "no cycles", "no self-loops", "--table", "c>s").output


def test_rules_are_checked_dealt_and_explained():
    assert "Read as: Every node has an outgoing arrow." in zendo("rule", "check", "no sinks").output
    dealt = json.loads(zendo("rule", "deal", "--set", "graphs", "--level", "hard", "--seed", 1, "--json").output)
    assert dealt["level"] == "hard"
    opening = {(each["verdict"], *sorted(each["koan"])) for each in dealt["opening"]}
    assert opening == {(True, "arrows", "nodes"), (False, "arrows", "nodes")}
    assert "self-loop" in zendo("rule", "words", "--set", "graphs").output


def test_the_editors_api_lays_out_a_graph_or_keeps_its_places(app):
    post = Device(app).post
    tidy = post("/api/graphs/draw", {"graph": "circle -> square"}).json
    assert (tidy["notation"], tidy["graph"]["arrows"], len(tidy["places"])) == ("c1>s2", [[0, 1]], 2)
    assert post("/api/graphs/draw", {"graph": tidy["graph"], "places": [[5, 5], [5, 5]]}).json["places"] == [[5, 5]] * 2
    for body in (
        [],
        {},
        {"graph": "c", "places": []},
        {"graph": "c", "places": [[0, "1"]]},
        {"graph": "c" + ">c" * 25},
    ):
        refusal = post("/api/graphs/draw", body)
        assert (refusal.status_code, bool(refusal.json["error"])) == (400, True)


def test_a_graph_is_served_as_an_svg_file(app):
    client = app.test_client()
    found = client.get("/graphs/svg", query_string={"g": "c>s", "caption": "<7> ❌"})
    assert (found.mimetype, "&lt;7&gt; ❌" in found.text) == ("image/svg+xml", True)
    assert client.get("/graphs/svg", query_string={"g": "c>"}).status_code == 400
    assert client.get("/graphs/svg", query_string={"g": "c", "caption": "\0"}).status_code == 400
