// Gestures on the picture of the table: dragging one koan onto another joins them, a line through a koan parts it, and a
// tap on spare pieces takes them as a koan.

import { runExclusive, announceMove, on } from "../actions.js";
import { post, roleApi } from "../api.js";
import { showMessage } from "../messages.js";

// A press that moves less than this is a tap.
const LEAST_DRAG_PX = 12;
// A line may stop short of a koan's middle by this share of its own length, at either end.
const OVERRUN = 0.15;
let drag = null;
let lastDragAt = -Infinity;

const koanAt = ({ clientX, clientY }, part = ".pieces") => document.elementFromPoint(clientX, clientY)?.closest(`.overview ${part}`)?.dataset.choose;
const numbers = (text) => text.split(" ").map(Number);
const cross = (o, a, b) => (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);

function inPicture(svg, { clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
}

/** The groups of a koan that lie to one side of a line that passes between its groups, and how far that is from the line's middle. */
function cutOf(koan, from, to) {
  const groups = [...koan.querySelectorAll("[data-middle]")].map((element) => {
    const [x, y] = numbers(element.dataset.middle);
    return { element, x, y };
  });
  const left = groups.filter((group) => cross(from, to, group) < 0);
  const right = groups.filter((group) => !left.includes(group));
  const shares = left.flatMap((a) => right.map((b) => cross(a, b, from) / (cross(a, b, from) - cross(a, b, to))));
  const off = Math.min(...shares.map((share) => Math.abs(share - 0.5)));
  return off <= 0.5 + OVERRUN ? { koan, off, groups: (left.length < right.length ? left : right).map(({ element }) => element) } : null;
}

/** The move that letting go here would make, with the elements that it is about. */
function intendedMove(event) {
  const { svg, from, start } = drag;
  const joining = (end) => {
    if (!start || !end || end === start) return null;
    const shown = [end, start].map((id) => svg.querySelector(`[data-choose="${id}"]`));
    return { move: "join", body: { koans: [end, start] }, shown, done: "Joined." };
  };
  if (joining(koanAt(event))) return joining(koanAt(event));
  const to = inPicture(svg, event);
  const [cut] = [...svg.querySelectorAll(".pieces")].flatMap((koan) => cutOf(koan, from, to) ?? []).sort((a, b) => a.off - b.off);
  if (!cut) return joining(koanAt(event, ".box"));
  const keys = cut.groups.flatMap((group) => numbers(group.dataset.keys));
  return { move: "part", body: { koan: cut.koan.dataset.choose, keys }, shown: cut.groups, done: "Parted." };
}

function draw(to, shown = []) {
  const { svg, from } = drag;
  const line = svg.querySelector(".stroke");
  for (const [name, value] of Object.entries({ x1: from.x, y1: from.y, x2: to?.x, y2: to?.y })) {
    if (to) line.setAttribute(name, value);
    else line.removeAttribute(name);
  }
  for (const group of svg.querySelectorAll("g")) group.classList.toggle("meant", shown.includes(group));
}

function endDrag() {
  if (drag) draw(null);
  drag = null;
}

function sendMove({ move, body, done }) {
  return runExclusive(async () => {
    await post(`${roleApi}/${move}`, body);
    announceMove(move);
    showMessage(`${done} Undo takes it back.`, 2500);
  });
}

on("pointerdown", ".overview", (overview, event) => {
  endDrag();
  if (!event.isPrimary || event.button) return;
  const svg = overview.querySelector("svg");
  const { clientX, clientY, pointerId } = event;
  drag = { svg, from: inPicture(svg, event), start: koanAt(event), clientX, clientY, pointerId, begun: false };
});

document.addEventListener("pointermove", (event) => {
  if (drag?.pointerId !== event.pointerId) return;
  if (!drag.svg.isConnected) return endDrag();
  drag.begun ||= Math.hypot(event.clientX - drag.clientX, event.clientY - drag.clientY) >= LEAST_DRAG_PX;
  if (drag.begun) draw(inPicture(drag.svg, event), intendedMove(event)?.shown);
});

document.addEventListener("pointerup", (event) => {
  if (drag?.pointerId !== event.pointerId) return;
  if (drag.begun && drag.svg.isConnected) {
    lastDragAt = event.timeStamp;
    const meant = intendedMove(event);
    if (meant) sendMove(meant);
  }
  endDrag();
});

document.addEventListener("pointercancel", endDrag);
document.addEventListener("keydown", ({ key }) => key === "Escape" && endDrag());
// A mouse's drag ends in a click, which is not meant as one.
document.addEventListener("click", (event) => event.timeStamp - lastDragAt < 50 && event.stopImmediatePropagation(), true);

on("click", "[data-supply]", ({ dataset }) => sendMove({ move: "take-supply", body: { koan: dataset.supply }, done: "Taken as a koan." }));

on("submit", "form[data-part]", (form, event) => {
  event.preventDefault();
  const keys = [...form.querySelectorAll(":checked")].flatMap(({ value }) => numbers(value));
  const dialog = form.closest("dialog");
  runExclusive(async () => {
    await post(`${roleApi}/part`, { koan: form.dataset.part, keys });
    dialog.close();
    announceMove("part");
  });
});
