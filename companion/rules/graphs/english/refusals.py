"""Words that show a rule to be about a graph's drawing, or about what the language cannot see."""

#: Each refusal, with the words and pairs of words that call for it.
BANNED = {
    "A rule may not use the layout, which is no part of a graph; say what the nodes are and how arrows join them.": (
        "left, right, leftmost, rightmost, top, bottom, topmost, bottommost, middle, centre, center, corner, beside,"
        " next to, above a, above the, above every, above all, below a, below the, below every, below all, under a,"
        " under the, underneath, beneath, higher up, lower down, highest node, lowest node, upwards, upward,"
        " downwards, downward, points up, point up, pointing up, points down, point down, pointing down, goes up,"
        " go up, goes down, go down, upside, horizontal, horizontally, vertical, vertically, diagonal, clockwise,"
        " anticlockwise, counterclockwise, cross, crosses, crossing, crossings, crossed, intersect, intersects,"
        " overlap, overlaps, overlapping, near, nearest, close to, closer, closest, far, furthest, farthest, row,"
        " column, aligned, layout, laid, drawn, drawing, position, positions, arranged, angle, angles, long arrow,"
        " long arrows, short arrow, short arrows, longest arrow, shortest arrow, north, south, east, west, inside a,"
        " same way, same direction"
    ),
    "A rule may not use how an arrow is drawn: a bent arrow is the same as a straight one. Say which nodes it joins.": (
        "bent, bend, bends, bending, curved, curve, curves, curvy, straight, wavy, wiggly, squiggly, zigzag, dashed,"
        " dotted, thick, thin"
    ),
    "A rule may not use a graph's number, which is only its name; make it about the nodes and arrows.": (
        "graph number, graph numbers, 's number, its number, numbered, index, id, label, labelled, labeled"
    ),
    "Nodes and arrows have no colour or size; use the shapes: triangle, circle and square.": (
        "red, blue, green, yellow, orange, cyan, purple, colour, color, colours, colors, coloured, colored, large,"
        " small, tiny, big circle, big square, big triangle, filled, hollow"
    ),
    "A rule may not use other graphs; make it about the graph alone.": (
        "last graph, other graph, other graphs, another graph, next graph, first graph, previous graph"
    ),
}
#: Topics that a rule may be about, but that the language has no words for.
UNSAID = {
    "that property of a graph": "planar, bipartite, eulerian, euler, isomorphic, symmetric, symmetrical, symmetry,"
    " diameter, colourable, colorable, chromatic, bridge, bridges",
    "distances along the arrows": "distance, shortest path, steps away, hops away",
    "the sides of shapes": "side, sides, corners",
}
