// Looks at the table from one side, as in koan/drawing/projection.py: where pieces are pictured, and what hides what.

import { indicesOf, isInside, shareAxis } from "./groups.js";
import { DEGREE, depthIn, distance, dot, least, minus, plus, scaled } from "./solids.js";

// High enough to put one piece behind another, and low enough to tell a stack's layers apart.
const ELEVATION = 36 * DEGREE;
// The table that is shown is at least this wide and tall, in millimetres, when building and when looking at a koan.
const ROOM_TO_BUILD = [112, 96];
const ROOM_TO_LOOK = [80, 70];
const MARGIN_MM = 11;
// The hint takes this much of the top, with a tip's handle under it.
const HINT_PX = 28;

/** A parallel projection onto a box of `size` pixels, with the table's point `middle` at its centre. */
export function viewOf({ bearing, scale, middle }, size, elevation = ELEVATION) {
  const [sin, cos] = [Math.sin(elevation), Math.cos(elevation)];
  const right = [Math.cos(bearing), Math.sin(bearing), 0];
  const away = [-right[1], right[0], 0];
  const axes = [right, plus([0, 0, -cos], away, -sin), plus([0, 0, sin], away, -cos)];
  return {
    bearing, scale, middle, size, axes,
    project: (point) => [0, 1].map((i) => size[i] / 2 + dot(minus(point, middle), axes[i]) * scale),
    /** The point at height `z` that is pictured at a pixel. */
    unproject([x, y], z) {
      const [across, down] = [(x - size[0] / 2) / scale, (y - size[1] / 2) / scale];
      return plus(plus([middle[0], middle[1], z], right, across), away, -(down + z * cos) / sin);
    },
  };
}

/** The view from the same side that has every piece in the middle of the box, with a margin. */
export function fitted(view, solids, roomy) {
  const points = solids.length ? solids.flatMap((solid) => solid.vertices.map(view.project)) : [view.project([0, 0, 0])];
  const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((i) => end(...points.map((point) => point[i]))));
  const spans = [0, 1].map((i) => Math.max((high[i] - low[i]) / view.scale + 2.5 * MARGIN_MM, (roomy ? ROOM_TO_BUILD : ROOM_TO_LOOK)[i]));
  const scale = Math.min(view.size[0] / spans[0], Math.max(view.size[1] - HINT_PX, 1) / spans[1]);
  const centre = plus(scaled(plus(low, high), 0.5), [0, -HINT_PX / 2], view.scale / scale);
  return viewOf({ bearing: view.bearing, scale, middle: view.unproject(centre, 0) }, view.size);
}

export function showsAll(view, solids) {
  const within = (point) => point.every((value, i) => Math.min(value - i * HINT_PX, view.size[i] - value) > (MARGIN_MM / 2) * view.scale);
  return solids.every((solid) => solid.vertices.map(view.project).every(within));
}

/** The convex outline of a pictured piece. */
export function outlineOf(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [sorted, [...sorted].reverse()].flatMap((sweep) => {
    const half = [];
    for (const point of sweep) {
      while (half.length > 1 && sideOf(point, half.at(-2), half.at(-1)) <= 1e-6) half.pop();
      half.push(point);
    }
    return half.slice(0, -1);
  });
}

const sideOf = ([x, y], [ax, ay], [bx, by]) => ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / (Math.hypot(bx - ax, by - ay) || 1);

/** How many pixels a point is inside an outline. Negative outside. */
export const depthInOutline = (point, outline) => Math.min(...outline.map((corner, i) => sideOf(point, corner, outline[(i + 1) % outline.length])));

function isBehind(a, b, view) {
  if (shareAxis(a, b)) return dot(minus(b.tip, a.tip), a.axis) > 0;
  if (depthIn(a.tip, b) > 0.5 || depthIn(b.tip, a) > 0.5) return depthIn(a.tip, b) > 0.5;
  const normals = [...a.normals, ...b.normals.map((normal) => scaled(normal, -1)), scaled(minus(b.centre, a.centre), 1 / (distance(a.centre, b.centre) || 1))];
  const reach = (solid, normal) => solid.vertices.map((vertex) => dot(vertex, normal));
  return dot(least(normals, (normal) => Math.max(...reach(a, normal)) - Math.min(...reach(b, normal))), view.axes[2]) > 0;
}

/** The order in which to paint the pieces. What is in a nest comes after its cover, so that it shows. */
export function paintingOrder(solids, view) {
  const waiting = indicesOf(solids).sort((i, j) => dot(minus(solids[i].centre, solids[j].centre), view.axes[2]));
  const across = solids.map((solid) => solid?.vertices.map((vertex) => view.project(vertex)[0]));
  const meet = (i, j) => Math.min(...across[i]) < Math.max(...across[j]) && Math.min(...across[j]) < Math.max(...across[i]);
  const before = solids.map(() => []);
  for (const i of waiting) {
    for (const j of waiting.filter((each) => each > i && meet(i, each))) {
      const nested = isInside(solids[i], solids[j]) || isInside(solids[j], solids[i]);
      if (isBehind(solids[i], solids[j], view) !== nested) before[j].push(i);
      else before[i].push(j);
    }
  }
  const order = [];
  while (waiting.length) {
    order.push(least(waiting, (i) => before[i].filter((j) => waiting.includes(j)).length));
    waiting.splice(waiting.indexOf(order.at(-1)), 1);
  }
  return order;
}

/** The index of the foremost piece at a pixel, or else of the nearest within `slack` pixels, or null. */
export function pieceAt(solids, view, point, slack = 0) {
  const depth = (i) => Math.min(0, depthInOutline(point, outlineOf(solids[i].vertices.map(view.project))));
  const near = indicesOf(solids).filter((i) => depth(i) >= -slack);
  return (near.length > 1 ? least(paintingOrder(solids, view).filter((i) => near.includes(i)).reverse(), (i) => -depth(i)) : near[0]) ?? null;
}
