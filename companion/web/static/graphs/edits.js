// Changes to a sketch: `{nodes, arrows, places}`, which is graph JSON with an [x, y] for each node. Each returns a new one.

export const SHAPES = ["triangle", "circle", "square"];
export const BLANK = { nodes: [], arrows: [], places: [] };

export const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

// The server numbers arrows in this order.
const withArrows = (sketch, arrows) => ({ ...sketch, arrows: [...arrows].sort((p, q) => p[0] - q[0] || p[1] - q[1]) });
const replaced = (list, index, value) => list.map((each, at) => (at === index ? value : each));
const dropped = (list, index) => list.filter((_, at) => at !== index);

export const addNode = (sketch, shape, place) => ({
  ...sketch,
  nodes: [...sketch.nodes, shape],
  places: [...sketch.places, place],
});
export const moveNode = (sketch, node, place) => ({ ...sketch, places: replaced(sketch.places, node, place) });
export const reshape = (sketch, node, shape) => ({ ...sketch, nodes: replaced(sketch.nodes, node, shape) });
export const removeNode = (sketch, node) => ({
  nodes: dropped(sketch.nodes, node),
  places: dropped(sketch.places, node),
  arrows: sketch.arrows.filter((ends) => !ends.includes(node)).map((ends) => ends.map((end) => end - (end > node))),
});
export const addArrow = (sketch, from, to) => withArrows(sketch, [...sketch.arrows, [from, to]]);
export const removeArrow = (sketch, arrow) => withArrows(sketch, dropped(sketch.arrows, arrow));
export const reverseArrow = (sketch, arrow) =>
  withArrows(sketch, replaced(sketch.arrows, arrow, [...sketch.arrows[arrow]].reverse()));

/** Where a new node has most room, within a frame `{x, y, width, height}`, and not further off than it need be. */
export function freePlace({ places, arrows }, frame) {
  const centre = [frame.x + frame.width / 2, frame.y + frame.height / 2];
  const middles = arrows.map(([a, b]) => places[a].map((value, axis) => (value + places[b][axis]) / 2));
  let best = { score: -Infinity };
  for (let y = frame.y + 44; y <= frame.y + frame.height - 44; y += 8) {
    for (let x = frame.x + 44; x <= frame.x + frame.width - 44; x += 8) {
      const room = Math.min(100, ...places.map((p) => distance(p, [x, y])), ...middles.map((p) => 1.6 * distance(p, [x, y])));
      const score = room - distance([centre[0] - 50, centre[1] - 40], [x, y]) / 40 - distance(centre, [x, y]) / 20;
      if (score > best.score) best = { score, place: [x, y] };
    }
  }
  return best.place ?? centre;
}
