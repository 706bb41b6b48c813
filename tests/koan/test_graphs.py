"""The graph itself: notation, JSON, words, layout and drawing."""

from itertools import combinations
from xml.etree import ElementTree

import pytest

from koan.errors import InputError
from koan.graphs import describe_graph, draw_graph, graph_from_json, graph_notation, graph_to_json, parse_graph
from koan.graphs.drawing import places_for
from koan.graphs.routing import RADIUS, point_on, routes
from koan.notation import parse_koan
from koan.variants import any_from_json, any_to_json
from tests.rules.graphs.samples import graphs


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("c", "c1"),
        ("c>c", "c1>c1"),
        ("c1>c2", "c1>c2"),
        ("s2 < c1", "c1>s2"),
        ("c<>s", "c1>s2>c1"),
        ("c>s, c>s", "c1>s2, c1>s2"),
        ("Circle 1 -> Square 1 --> Circle 2;\r\ntriangle", "c1>s2>c3, t4"),
        ("○→□←△", "c1>s2, t3>s2"),
        ("\ufefft7>t9,", "t1>t2"),
    ],
)
def test_notation_is_read_as_people_write_it(text, notation):
    assert graph_notation(parse_graph(text)) == notation


def test_notation_and_json_round_trip():
    for graph in graphs():
        assert parse_graph(graph_notation(graph)) == graph == graph_from_json(graph_to_json(graph))
    for koan in (parse_graph("c>s"), parse_koan("r1")):
        assert any_to_json(any_from_json(any_to_json(koan))) == any_to_json(koan)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "at least one node"),
        ("c1>", "a node at each end"),
        ("c1>>s2", "a node at each end"),
        (">c1", "a node at each end"),
        ("c1-s2", "not a node"),
        ("h1>c2", "not a node"),
        ("c, c", "Number the circles"),
        (",".join(f"c{n}" for n in range(13)), "at most 12 nodes"),
        ("c" + ">c" * 25, "at most 24 arrows"),
        ("c," * 1_000_000, "at most 1,000 characters"),
        ([], "Write a graph as"),
        ({"nodes": []}, "at least one node"),
        ({"nodes": ["hexagon"]}, "one of triangle"),
        ({"nodes": [["circle"]]}, "one of triangle"),
        ({"nodes": ["circle"], "arrows": [[0, 1]]}, "a node of the same graph"),
        ({"nodes": ["circle"], "arrows": [[-1, 0]]}, "a node of the same graph"),
        ({"nodes": ["circle"], "arrows": [[0, False]]}, "indices"),
        ({"nodes": ["circle"], "arrows": "0>0"}, "indices"),
        ({"nodes": ["circle"], "edges": [[0, 0]]}, 'under "arrows"'),
        ({"nodes": ["circle"] * 1_000_000}, "at most 12 nodes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_graph_is_refused_with_the_remedy(data, words):
    with pytest.raises(InputError, match=words):
        graph_from_json(data)


def test_a_graph_in_words():
    assert describe_graph(parse_graph("t1, t2")) == "2 triangles, with no arrows."
    assert describe_graph(parse_graph("c1>c1>s2, c1>s2, s3")) == (
        "1 circle and 2 squares. The circle points at itself and square 2 (twice). Square 3 has no arrows."
    )


def test_nodes_keep_apart_and_no_arrow_runs_through_one():
    for graph in graphs()[:120]:
        places = places_for(graph)
        assert all(abs(a - b) > 3.5 * RADIUS for a, b in combinations(places, 2))
        curves = routes(graph, places)
        assert len({tuple(curve) for curve in curves}) == len(graph.arrows)
        for arrow, curve in zip(graph.arrows, curves, strict=True):
            assert abs(curve[0] - places[arrow[0]]) < 2 * RADIUS > abs(curve[-1] - places[arrow[1]])
            others = [place for node, place in enumerate(places) if node not in arrow]
            assert all(abs(point_on(curve, step / 10) - place) > RADIUS for step in range(11) for place in others)


def test_a_chain_runs_from_left_to_right():
    first, second, third = places_for(parse_graph("t3>c1>s2"))
    assert third.real < first.real < second.real
    assert abs(third.imag - second.imag) < 1


def test_a_drawing_is_well_formed_and_its_caption_stays_text():
    root = ElementTree.fromstring(draw_graph(parse_graph("c1>s2>s2, t3"), {1}, caption="<b>7 & 🎯"))
    assert len(root.findall(".//*[@data-node]")) == 3
    assert len(root.findall(".//*[@data-arrow]")) == 2
    assert "<b>7 & 🎯" in root.itertext()
    assert root.get("aria-label").endswith("Highlighted: the square.")
