// Keeps pieces out of one another, and brings near ones into contact. Pieces count as filled here.

import { along, distance, dot, footOf, least, mean, minus, moved, plus, scaled } from "./solids.js";

const EDGES = [[2, 3], [3, 0], [0, 4], [1, 4], [2, 4], [3, 4]];
const DIRECTIONS = Array.from({ length: 36 }, (_, i) => along((i * Math.PI) / 18));
// A gap under this closes, so that none is left near the 2 mm within which pieces touch.
const SNAP_MM = 4.5;
// Pieces read from a picture may overlap by about this much.
const SLACK_MM = 0.3;

const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const edgesOf = ({ vertices }) => EDGES.map(([from, to]) => minus(vertices[to], vertices[from]));

/** For each direction that could part two pieces, how far `moving` must go that way to be clear of `fixed`. */
function escapes(moving, fixed) {
  const crossed = edgesOf(moving).flatMap((a) => edgesOf(fixed).map((b) => cross(a, b)));
  return [...moving.normals, ...fixed.normals, ...crossed].flatMap((raw) => {
    const length = Math.hypot(...raw);
    if (length < 1e-3) return [];
    const axis = scaled(raw, 1 / length);
    const [own, other] = [moving, fixed].map(({ vertices }) => vertices.map((vertex) => dot(vertex, axis)));
    return [[axis, Math.max(...other) - Math.min(...own)], [scaled(axis, -1), Math.max(...own) - Math.min(...other)]];
  });
}

const mayMeet = (a, b, within) => distance(a.centre, b.centre) < 60 + within;
const pairsOf = (group, others, within) => group.flatMap((a) => others.filter((b) => mayMeet(a, b, within)).map((b) => escapes(a, b)));

/** How deep two pieces reach into each other. Negative when they are apart. */
export const overlap = (a, b) => (mayMeet(a, b, 10) ? Math.min(...escapes(a, b).map(([, depth]) => depth)) : -10);
export const collides = (group, others, depth = SLACK_MM) => group.some((a) => others.some((b) => overlap(a, b) > depth));

/** The stretches along `direction` over which some pair would overlap, nearest first. */
function blocked(pairs, direction) {
  const stretches = pairs.map((pair) => {
    let [from, to] = [-Infinity, Infinity];
    for (const [axis, depth] of pair) {
      const speed = axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2];
      if (speed > 1e-9) to = Math.min(to, depth / speed);
      else if (speed < -1e-9) from = Math.max(from, depth / speed);
      else if (depth <= 0) to = -Infinity;
    }
    return [from, to];
  });
  return stretches.filter(([from, to]) => from < to).sort((a, b) => a[0] - b[0]);
}

/** How far along `direction` a group must go to have just passed `others`. Minus infinity if they are not on that line. */
export const passing = (group, others, direction) => Math.max(...blocked(pairsOf(group, others, Infinity), direction).map(([, to]) => to));

/** The shortest move along the table that gets a group out of `others`. */
export function wayOut(group, others) {
  if (!collides(group, others, 0.02)) return [0, 0, 0];
  const pairs = pairsOf(group, others, 80);
  const firstFree = (direction) => blocked(pairs, direction).reduce((at, [from, to]) => (from < at && at < to ? to : at), 0);
  const direction = least(DIRECTIONS, firstFree);
  return scaled(direction, firstFree(direction) + 0.01);
}

/** The shortest move that brings a group against one of `others`, if that is a short one. */
function wayIn(group, others) {
  const pairs = pairsOf(group, others, SNAP_MM);
  const reach = (direction) => blocked(pairs, direction).find(([, to]) => to > 0)?.[0] ?? Infinity;
  const direction = least(DIRECTIONS, reach);
  return reach(direction) < SNAP_MM ? scaled(direction, Math.max(reach(direction) - 0.01, 0)) : null;
}

/** The move that leaves a group out of `others`, and against one or two of them that it is close to. */
export function snap(group, others) {
  const at = (shift) => group.map((solid) => moved(solid, shift));
  const touched = (shift) => others.filter((other) => collides(at(shift), [other], -1));
  const cleared = (shift) => plus(shift, wayOut(at(shift), others));
  const out = cleared([0, 0, 0]);
  const first = plus(out, wayIn(at(out), others) ?? [0, 0, 0]);
  const met = touched(first);
  if (!met.length) return first;
  const rest = others.filter((other) => !met.some((each) => distance(footOf(each.tip), footOf(other.tip)) < 3));
  let second = first;
  for (const side of [rest, met, rest, met]) second = cleared(plus(second, wayIn(at(second), side) ?? [0, 0, 0]));
  return touched(second).length > met.length ? second : first;
}

/** Whether a tilted piece points along the table at, or close to, another. */
export function aimsNear(pointer, target) {
  if (pointer.axis[2] >= 0) return false;
  const ahead = scaled(footOf(pointer.axis), 1 / Math.hypot(...footOf(pointer.axis)));
  const sides = target.vertices.map((vertex) => cross(ahead, minus(vertex, pointer.tip))[2]);
  return dot(ahead, minus(mean(target.vertices), pointer.tip)) > -10 && Math.min(...sides) < 3 && Math.max(...sides) > -3;
}
