// What the koan editor looks like in each state. `editor.js` owns the state and the actions.

import { make, setText } from "../dom.js";
import { morphToElements } from "../morph.js";

const SIZES = ["small", "medium", "large"];
const TABS = { piece: "Piece", place: "Place", move: "Move", facts: "Facts", text: "Text" };
const PAIR_EDITS = {
  stack: "Stack on",
  nest: "Nest with",
  hook: "Hook on",
  lean: "Lean on",
  touch: "Touch",
  point: "Point at",
};
const RELATIONS = {
  touches: "touches",
  points_at: "points at",
  stacked_on: "is stacked on",
  rests_on: "rests on",
  inside: "is inside",
};
const TURN_DEG = 15;
const SLIDE_MM = 4;

// `key` names a control from one rendering to the next, so that it stays the same element.
const idOf = (key) => `editor-${key.replaceAll(" ", "-")}`;
const button = (key, onclick, attributes, ...children) =>
  make("button", { type: "button", id: idOf(key), onclick: () => onclick(), ...attributes }, ...children);
const group = (label, kind, ...children) =>
  make("div", { role: "group", "aria-label": label, id: idOf(label), class: `editor-row ${kind}` }, ...children);
const icon = (kind, text = "", attributes = {}) =>
  make("span", { class: `editor-${kind}`, "aria-hidden": "true", ...attributes }, text);
const pips = (size) => icon("pips", "●".repeat(SIZES.indexOf(size) + 1));

function chip(key, piece, pressed, onclick, label = `Piece ${piece.id + 1}: ${piece.size} ${piece.colour}`) {
  return button(
    `${key}-${piece.id}`,
    onclick,
    { class: "editor-chip", "aria-label": label, "aria-pressed": pressed },
    make("span", {}, icon("swatch", String(piece.id + 1), { "data-colour": piece.colour }), pips(piece.size)),
    make("span", {}, piece.colour),
  );
}

function piecePanel({ colours, shown }, actions, piece) {
  const choice = (op, value, ...children) =>
    button(`${op}-${value}`, () => actions.edit({ op, [op]: value }), { "aria-pressed": piece[op] === value }, ...children);
  const offered = [...new Set([...colours, ...shown.koan.pieces.map((each) => each.colour)])];
  const swatch = (colour) => icon("swatch", "", { "data-colour": colour });
  const shape = (orientation) => icon("shape", "", { "data-orientation": orientation });
  return [
    group("Colour", "editor-colours", offered.map((colour) => choice("colour", colour, swatch(colour), colour))),
    group("Size", "", SIZES.map((size) => choice("size", size, pips(size), size))),
    group("Pose", "", ["upright", "flat", "weird"].map((each) => choice("orientation", each, shape(each), each))),
  ];
}

function placePanel({ shown }, actions, piece) {
  const disabled = shown.koan.pieces.length < 2;
  const aim = ([op, words]) => button(`aim-${op}`, () => actions.set({ pairEdit: op }), { disabled }, `${words}…`);
  return group(
    `Place piece ${piece.id + 1}`,
    "editor-thirds",
    Object.entries(PAIR_EDITS).map(aim),
    button("apart", () => actions.edit({ op: "apart" }), { disabled }, "Set apart"),
    button("split", () => actions.set({ splitOff: new Set() }), { disabled }, "Split koan…"),
    button("remove", () => actions.edit({ op: "remove" }), { class: "danger" }, "Remove"),
  );
}

function movePanel(_state, actions) {
  const turn = (label, sign, degrees) =>
    button(`turn-${degrees}`, () => actions.edit({ op: "turn", degrees }), { "aria-label": label }, `${sign} ${Math.abs(degrees)}°`);
  const slide = (way, sign, right, up) =>
    button(`slide-${way}`, () => actions.slide(right * SLIDE_MM, up * SLIDE_MM), { "aria-label": `Slide ${way}` }, sign);
  return [
    group(
      "Turn",
      "",
      turn("Turn 90° anticlockwise", "↺", 90),
      turn(`Turn ${TURN_DEG}° anticlockwise`, "↺", TURN_DEG),
      turn(`Turn ${TURN_DEG}° clockwise`, "↻", -TURN_DEG),
      turn("Turn 90° clockwise", "↻", -90),
    ),
    group(
      "Slide",
      "",
      slide("left", "←", -1, 0),
      slide("away", "↑", 0, 1),
      slide("nearer", "↓", 0, -1),
      slide("right", "→", 1, 0),
    ),
    make("p", { class: "editor-hint" }, "A piece takes its stack along, and stops when it meets another."),
  ];
}

function factsPanel({ shown, relation }, actions, piece) {
  const subject = `Piece ${piece.id + 1}`;
  const related = [piece[relation]].flat();
  const option = ([value, words]) => make("option", { value }, `${subject} ${words}…`);
  const toggle = (other) =>
    chip("fact", other, related.includes(other.id), () => actions.toggle(other.id), `${subject} ${RELATIONS[relation]} piece ${other.id + 1}`);
  const onchange = (event) => actions.set({ relation: event.target.value });
  return [
    make("select", { id: idOf("relation"), "aria-label": "Fact to overrule", value: relation, onchange }, Object.entries(RELATIONS).map(option)),
    group("Other pieces", "editor-chips", shown.koan.pieces.filter((other) => other !== piece).map(toggle)),
    group(
      "Other facts",
      "",
      button("grounded", actions.toggleGrounded, { "aria-pressed": piece.grounded }, "On the table"),
      button("clear", () => actions.edit({ op: "clear" }), { disabled: !shown.overruled.length }, "Clear overrules"),
    ),
  ];
}

function textPanel({ shown, typed }, actions) {
  const input = make("input", {
    id: idOf("notation"),
    value: typed ?? shown.notation ?? "",
    "aria-label": "Koan notation",
    autocapitalize: "none",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "g3/y2, flat r1",
    enterkeyhint: "go",
    oninput: (event) => actions.typing(event.target.value),
    onkeydown: (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // the editor may be inside a form
      actions.type();
    },
  });
  const examples = "g3/y2/r1 is a stack, bottom first. r1/b3 is a nest. r3^b1 is hooked. flat r1 points at b2.";
  return [
    group("Notation", "editor-typing", input, button("type", actions.type, {}, "Build")),
    make("p", { class: "editor-hint" }, examples),
  ];
}

const PANELS = { piece: piecePanel, place: placePanel, move: movePanel, facts: factsPanel, text: textPanel };

function status({ loaded, shown, selected, pairEdit, splitOff, error }) {
  if (!loaded) return error ? "" : "Loading the koan…";
  if (!shown.koan) return "No pieces yet. Add one, or type the koan.";
  if (pairEdit) return `Piece ${selected + 1}: ${PAIR_EDITS[pairEdit].toLowerCase()} which piece?`;
  if (splitOff) return "Choose the pieces that form the second koan.";
  return shown.pieces[selected] + (shown.overruled.length ? ` Overruled: ${shown.overruled.join("; ")}.` : "");
}

function controls(state, actions) {
  const { loaded, shown, selected, pairEdit, splitOff } = state;
  const cancel = button("cancel", actions.cancel, {}, "Cancel");
  if (!loaded) {
    return [group("Finish", "", cancel, state.error && button("load", actions.load, { class: "primary" }, "Try again"))];
  }
  const pieces = shown.koan?.pieces ?? [];
  const pressed = (piece) => (splitOff ? splitOff.has(piece.id) : piece.id === selected);
  const chips = pieces.map((piece) => chip("piece", piece, pressed(piece), () => actions.tapPiece(piece.id)));
  if (pairEdit || splitOff) {
    const disabled = !splitOff?.size || splitOff.size === pieces.length;
    const save = splitOff && button("save", actions.save, { class: "primary", disabled }, "Save as two koans");
    return [group("Pieces", "editor-chips", chips), group("Finish", "", button("back", actions.back, {}, "Back"), save)];
  }
  const add = button("add", actions.add, { "aria-label": "Add a piece", class: "editor-add" }, pieces.length ? "+" : "Add a piece");
  const tab = ([name, words]) =>
    button(`tab-${name}`, () => actions.set({ tab: name, typed: null }), { "aria-pressed": name === state.tab }, words);
  return [
    group("Pieces", "editor-chips", chips, add),
    pieces.length > 0 && group("Tools", "editor-tabs", Object.entries(TABS).map(tab)),
    make("div", { class: "editor-panel", id: idOf("panel") }, PANELS[pieces.length ? state.tab : "text"](state, actions, pieces[selected])),
    group(
      "Finish",
      "",
      cancel,
      button("undo", actions.undo, { disabled: !state.history.length }, "Undo"),
      button("save", actions.save, { class: "primary" }, "Save"),
    ),
  ].filter(Boolean);
}

function drawPicture(picture, { shown, selected, splitOff }) {
  if (picture.drawn !== shown.svg) {
    picture.drawn = shown.svg;
    picture.innerHTML = shown.svg ?? ""; // the server's drawing holds no text that a person wrote
  }
  for (const node of picture.querySelectorAll("[data-piece]")) {
    const index = Number(node.dataset.piece);
    node.classList.toggle("editor-selected", splitOff ? splitOff.has(index) : index === selected);
  }
}

export function render(root, state, actions) {
  if (!root.firstChild) {
    const onclick = (event) => {
      const piece = event.target.closest("[data-piece]");
      if (piece) actions.tapPiece(Number(piece.dataset.piece));
    };
    root.append(
      make("div", { class: "editor-picture", onclick }),
      make("p", { class: "editor-status", role: "status" }),
      make("p", { class: "editor-error", role: "alert" }),
      make("div", { class: "editor-controls" }),
    );
  }
  const [picture, statusLine, error, holder] = root.children;
  drawPicture(picture, state);
  setText(statusLine, status(state));
  setText(error, state.error);

  const hadFocus = holder.contains(document.activeElement);
  morphToElements(holder, controls(state, actions));
  if (hadFocus && !holder.querySelector(":focus:enabled")) {
    const fallbacks = [`piece-${state.selected}`, "add", "cancel"];
    const next = fallbacks.map((key) => holder.querySelector(`#${idOf(key)}`)).find(Boolean);
    next.focus({ preventScroll: true });
  }
}
