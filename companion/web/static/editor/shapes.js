// SVG for pieces and their marks, in the look of koan/drawing/shapes.py. It holds no text that a person wrote.

import { isInside } from "./groups.js";
import { depthInOutline, outlineOf, paintingOrder } from "./projection.js";
import { FACES, SIZES, between, distance, dot, footOf, least, minus, plus, scaled } from "./solids.js";

const [DARK, LIGHT] = ["#16181d", "#ffffff"];
/** Each colour's body, its lettering and its letter. */
const PALETTE = {
  red: ["#d92d34", LIGHT, "R"],
  yellow: ["#f7ce2b", DARK, "Y"],
  green: ["#35b062", DARK, "G"],
  blue: ["#2a6ae0", LIGHT, "B"],
  orange: ["#f6882a", DARK, "O"],
  purple: ["#8c48cc", LIGHT, "P"],
  cyan: ["#45cde0", DARK, "C"],
  clear: ["#c9d6de", DARK, "Cl"],
  black: ["#2b2d33", LIGHT, "Bk"],
  white: ["#fbfaf5", DARK, "W"],
};
const LIGHT_DIRECTION = [-0.62, -0.6, 0.5];
const PIP_MM = 1.4;

export function tag(name, attributes, ...children) {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${typeof value === "number" ? +value.toFixed(2) : value}"`);
  return `<${name}${written.join("")}>${children.flat().join("")}</${name}>`;
}

export const pathOf = (points) => `M${points.map((point) => point.map((value) => value.toFixed(1)).join(" ")).join("L")}`;
export const circle = ([cx, cy], r, attributes) => tag("circle", { cx, cy, r, ...attributes });
const polygon = (points, attributes) => tag("path", { d: `${pathOf(points)}Z`, ...attributes });
const text = (words, [x, y], size, attributes) => tag("text", { x, y: y + size * 0.36, "font-size": size, "text-anchor": "middle", ...attributes }, words);

/** A colour made lighter by a share, or darker by a negative one. */
function shaded(colour, share) {
  const levels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${levels.map((level) => Math.round(level + share * (share > 0 ? 255 - level : level))).join(",")})`;
}

function pipSpots(solid, view, facing) {
  const face = least([0, 1, 2, 3], (each) => -facing[each]);
  const [left, right, tip] = FACES[face].map((corner) => solid.vertices[corner]);
  const { pips, width, height } = SIZES[solid.size];
  const middle = between(between(left, right), tip, 4 / height);
  return Array.from({ length: facing[face] > 0.2 ? pips : 0 }, (_, i) => view.project(plus(middle, minus(right, left), ((i - (pips - 1) / 2) * 4.2) / width)));
}

/** A spot on a piece for its letter, off its pips and clear of the outlines in front. */
function letterSpot(solid, view, facing, outline, inFront, radius) {
  const rims = FACES.filter((_, face) => facing[face] > 0).map(([from, to]) => [solid.vertices[from], solid.vertices[to]]);
  const feet = [solid.base, ...[0.5, 0.12, 0.88].flatMap((share) => rims.map(([from, to]) => between(from, to, share)))];
  const pips = pipSpots(solid, view, facing);
  const points = [0.4, 0.3, 0.5, 0.2, 0.62, 0.12, 0.75, 0.06].flatMap((share) => feet.map((foot) => view.project(between(foot, solid.tip, share))));
  const room = (point) =>
    Math.min(depthInOutline(point, outline) + radius / 4, ...pips.map((pip) => distance(point, pip) - PIP_MM * view.scale), ...inFront.map((each) => -depthInOutline(point, each)));
  return points.find((point) => room(point) >= radius) ?? least(points, (point) => -room(point));
}

function body(solid, view, facing, seeThrough) {
  const [colour, lettering] = PALETTE[solid.colour];
  const corners = solid.vertices.map(view.project);
  const parts = FACES.flatMap((face, i) => {
    const light = dot(view.axes.map((axis) => dot(axis, solid.normals[i])), LIGHT_DIRECTION) - 0.35;
    return facing[i] > 0.01 ? polygon(face.map((corner) => corners[corner]), { fill: shaded(colour, light * (light > 0 ? 0.4 : 0.3)) }) : [];
  });
  if (facing[4] > 0.01) {
    const rim = solid.vertices.slice(0, 4).map((corner) => view.project(between(corner, solid.base, 4 / SIZES[solid.size].width)));
    parts.push(polygon(corners.slice(0, 4), { fill: colour }), polygon(rim, { fill: shaded(colour, -0.42), stroke: "none" }));
  }
  if (!seeThrough) parts.push(...pipSpots(solid, view, facing).map((pip) => circle(pip, PIP_MM * view.scale, { fill: lettering, stroke: "none" })));
  const stroke = solid.colour === "black" ? "#9a9ea8" : shaded(colour, -0.5);
  return tag("g", { stroke, "stroke-width": 1.1, "fill-opacity": seeThrough ? 0.6 : solid.colour === "clear" ? 0.7 : 0.95 }, parts);
}

export function letter(colour, at, size) {
  const [fill, lettering, letters] = PALETTE[colour];
  return text(letters, at, size * (letters.length > 1 ? 0.85 : 1), { class: "editor-letter", fill: lettering, stroke: fill, "stroke-width": size / 6 });
}

/** A disc of a colour, with its letter. */
export const swatch = (colour) => circle([11, 11], 10.5, { fill: PALETTE[colour][0], stroke: "#857f72" }) + letter(colour, [11, 11], 14);

/** The pieces, back to front. Those that are `ringed` get an outline, and those that are `numbered` a label. */
export function pieces(solids, view, { ringed = [], numbered = [] } = {}) {
  const order = paintingOrder(solids, view);
  const outlines = solids.map((solid) => solid && outlineOf(solid.vertices.map(view.project)));
  const size = Math.max(11, Math.min(7 * view.scale, 30));
  const labels = [];
  const painted = order.map((index, rank) => {
    const solid = solids[index];
    const facing = solid.normals.map((normal) => dot(normal, view.axes[2]));
    const spot = letterSpot(solid, view, facing, outlines[index], order.slice(rank + 1).map((i) => outlines[i]), size * 0.42);
    if (numbered.includes(index)) labels.push(numberLabel(index, plus(spot, [size / 2 + 15, 0])));
    const holds = solids.some((other) => other && isInside(other, solid));
    const ring = ringed.includes(index) ? polygon(outlines[index], { class: "editor-ring" }) : "";
    return tag("g", { "data-piece": index }, body(solid, view, facing, holds), ring, letter(solid.colour, spot, size));
  });
  return [...painted, ...ringed.filter((i) => outlines[i]).map((i) => polygon(outlines[i], { class: "editor-ring editor-behind" })), ...labels].join("");
}

function numberLabel(index, at) {
  const paper = tag("rect", { x: at[0] - 14, y: at[1] - 10, width: 28, height: 20, rx: 4, fill: LIGHT, stroke: DARK });
  return tag("g", { class: "editor-number" }, paper, text(`#${index + 1}`, at, 13, { fill: DARK }));
}

export const shadows = (solids, view) =>
  tag("g", { class: "editor-shadows", "stroke-width": 2.3 * view.scale }, solids.map((solid) => polygon(outlineOf(solid.vertices.map(footOf).map(view.project)), {})));

/** A bullseye where two pieces touch, drawn out into a link if they are pictured apart. */
export function touchMark(ends) {
  const apart = distance(...ends) > 10;
  const bullseye = (at) => circle(at, 5, { fill: LIGHT, stroke: DARK, "stroke-width": 1.25 }) + circle(at, 2.1, { fill: DARK });
  return apart ? tag("path", { d: pathOf(ends), class: "editor-link" }) + ends.map(bullseye).join("") : bullseye(between(...ends));
}

/** A dashed line with a head at its last point. */
export function rayMark(points) {
  const last = minus(points.at(-1), points.at(-2));
  const [x, y] = scaled(last, 13 / (Math.hypot(...last) || 1));
  const head = [[0, 0], [-0.48 * y - x, 0.48 * x - y], [-0.75 * x, -0.75 * y], [0.48 * y - x, -0.48 * x - y]].map((corner) => plus(points.at(-1), corner));
  return tag("path", { d: pathOf(points), class: "editor-ray" }) + polygon(head, { fill: DARK, stroke: LIGHT, "stroke-width": 1.3 });
}
