// The graph editor's canvas: the server's drawing, with targets over it for fingers, mice and keyboards.

import { distance } from "./edits.js";

const SVG = "http://www.w3.org/2000/svg";
// In the drawing's units: how near a node a press may land, how far it may slip and still be a tap, and the least frame.
const REACH = 30;
const SLIP = 10;
const LEAST_FRAME = 330;

function svgElement(name, attributes = {}) {
  const node = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  return node;
}

/** `on` has `tapNode(node)`, `tapArrow(arrow)`, `tapSpace(place)`, `join(from, to)` and `move(node, place)`. */
export function createCanvas(on) {
  const element = svgElement("svg", { class: "graph-canvas", role: "group", "aria-label": "Graph" });
  const picture = svgElement("g", { "aria-hidden": "true" });
  const targets = svgElement("g");
  const band = svgElement("line", { class: "graph-band" });
  element.append(picture, targets, band);
  let places = [];
  let contents = { x: -LEAST_FRAME / 2, y: -LEAST_FRAME / 2, width: 0, height: 0 };
  let drag = null;

  // The frame fills the element, so that every place that can be tapped is a place in the drawing.
  function frame() {
    const { width, height } = element.getBoundingClientRect();
    const [across, down] = [Math.max(width, 1), Math.max(height, 1)];
    const scale = Math.max(LEAST_FRAME / Math.max(across, down), contents.width / across, contents.height / down, 0.8);
    const [x, y] = [contents.x + contents.width / 2, contents.y + contents.height / 2];
    return { x: x - (across * scale) / 2, y: y - (down * scale) / 2, width: across * scale, height: down * scale };
  }
  const reframe = () => element.setAttribute("viewBox", Object.values(frame()).join(" "));
  new ResizeObserver(reframe).observe(element);

  function placeOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
    return [Math.round(x), Math.round(y)];
  }

  function inFrame([x, y]) {
    const box = frame();
    const clamp = (value, low, length) => Math.round(Math.min(Math.max(value, low + REACH), low + length - REACH));
    return [clamp(x, box.x, box.width), clamp(y, box.y, box.height)];
  }

  function nodeAt(place, reach = REACH) {
    const distances = places.map((each) => distance(each, place));
    return Math.min(...distances) <= reach ? distances.indexOf(Math.min(...distances)) : null;
  }

  element.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    const start = placeOf(event);
    const arrow = event.target.dataset.arrow;
    // An arrow is short, so its ends are not given to its nodes.
    drag = { start, node: nodeAt(start, arrow === undefined ? REACH : 0.7 * REACH), arrow, far: 0 };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!drag || !event.isPrimary) return;
    const [x2, y2] = placeOf(event);
    drag.far = Math.max(drag.far, distance(drag.start, [x2, y2]));
    if (drag.node === null || drag.far < SLIP) return;
    const [x1, y1] = places[drag.node];
    for (const [key, value] of Object.entries({ x1, y1, x2, y2, "data-on": "" })) band.setAttribute(key, value);
  });
  const release = () => {
    drag = null;
    band.removeAttribute("data-on");
  };
  element.addEventListener("pointercancel", release);
  element.addEventListener("pointerup", (event) => {
    if (!drag || !event.isPrimary) return;
    const { node, arrow, far } = drag;
    const end = placeOf(event);
    const target = nodeAt(end);
    release();
    if (node === null) {
      if (far < 2 * SLIP) arrow === undefined ? on.tapSpace(inFrame(end)) : on.tapArrow(Number(arrow));
    } else if (target === null) {
      on.move(node, inFrame(end));
    } else if (target === node && far < 1.5 * REACH) {
      on.tapNode(node);
    } else {
      on.join(node, target);
    }
  });

  function target(name, attributes, label, pressed, tap) {
    const node = svgElement(name, { ...attributes, role: "button", tabindex: 0, "aria-label": label, "aria-pressed": pressed });
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      tap();
    });
    // A screen reader's click comes with no pointer.
    node.addEventListener("click", (event) => event.detail === 0 && !event.pointerType && tap());
    return node;
  }

  return {
    element,
    frame,
    /** Puts in the server's drawing, or none. With `refit`, the frame is set around it. */
    draw(svg, refit) {
      const drawing = svg && new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
      picture.replaceChildren(...(drawing ? drawing.children : []));
      if (!refit || !drawing) return;
      const [x, y, width, height] = drawing.getAttribute("viewBox").split(" ").map(Number);
      contents = { x: x - REACH / 2, y: y - REACH / 2, width: width + REACH, height: height + REACH };
      reframe();
    },
    /** Puts a button over each node and arrow. Arrows get one only while the drawing is `current`. */
    setTargets(sketch, picked, current) {
      places = sketch.places;
      const focused = [...targets.children].indexOf(document.activeElement);
      const name = (node) => `${sketch.nodes[node]} ${node + 1}`;
      const nodes = places.map(([cx, cy], node) =>
        target("circle", { cx, cy, r: 27 }, name(node), picked?.node === node, () => on.tapNode(node)),
      );
      const arrows = [...(current ? picture.querySelectorAll("[data-arrow] path") : [])].map((path, arrow) => {
        const [from, to] = sketch.arrows[arrow];
        const label = `arrow from ${name(from)} to ${from === to ? "itself" : name(to)}`;
        const attributes = { d: path.getAttribute("d"), "data-arrow": arrow };
        return target("path", attributes, label, picked?.arrow === arrow, () => on.tapArrow(arrow));
      });
      targets.replaceChildren(...nodes, ...arrows);
      if (focused >= 0) (targets.children[focused] ?? targets.lastChild)?.focus();
    },
  };
}
