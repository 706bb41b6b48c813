// The touch editor for koans. The server does all geometry and drawing; this keeps the koan, its history and the
// selection. See docs/reference/http-api.md.

import { make } from "../dom.js";
import { render } from "./view.js";

const API = "/api/editor";
const CLASSIC = ["red", "yellow", "green", "blue"];

/**
 * Fills `element` with an editor, and returns `{destroy()}`.
 *
 * `koan` is koan JSON, or null to build from nothing. `post(url, body)` resolves to the server's JSON, or rejects
 * with an Error that holds its sentence. `onSave(koans)` gets one koan, or two after a split; if it throws or rejects,
 * the editor shows the message and carries on. With a `bearing` the koan is always drawn from that side, as its photo is.
 */
export function mountEditor(element, { koan = null, colours = CLASSIC, bearing = null, post, onSave, onCancel }) {
  const state = {
    shown: { koan: null }, // the server's latest answer
    history: [],
    loaded: koan === null,
    selected: 0,
    tab: "piece",
    relation: "touches",
    pairEdit: null, // the edit that is waiting for its second piece
    splitOff: null, // while splitting, the set of pieces for the second koan
    typed: null, // notation that is in the box and not yet used
    error: "",
    colours,
  };
  const root = make("div", { class: "koan-editor" });
  let queue = Promise.resolve();
  let waiting = 0;
  let saving = false;

  // Taps run in order, each on the result of the last, so a quick hand on a slow network loses none.
  const queued = (action) => (...args) => {
    waiting += 1;
    root.setAttribute("aria-busy", "true");
    queue = queue.then(async () => {
      state.error = "";
      try {
        await action(...args);
      } catch (error) {
        state.error = error.message;
      }
      waiting -= 1;
      root.setAttribute("aria-busy", String(waiting > 0));
      render(root, state, actions);
    });
    return queue;
  };

  const pieces = () => state.shown.koan?.pieces ?? [];

  function show(answer) {
    state.shown = answer;
    state.selected = Math.max(0, Math.min(state.selected, pieces().length - 1));
    state.typed = null;
  }

  async function send(edit, { keepView = true } = {}) {
    const { koan: current, bearing_deg: last } = state.shown;
    const answer = await post(`${API}/edit`, { koan: current, edit, bearing_deg: keepView ? last : bearing });
    if (JSON.stringify(answer.koan) !== JSON.stringify(current)) {
      state.history.push({ shown: state.shown, selected: state.selected });
    }
    show(answer);
  }

  function back() {
    Object.assign(state, { pairEdit: null, splitOff: null });
  }

  async function useTyped() {
    if (state.typed !== null) await send({ op: "type", text: state.typed }, { keepView: false });
  }

  async function save() {
    // Notation that is typed and not yet used is what the person means to save.
    await useTyped();
    if (!state.shown.koan) throw new Error("A koan needs at least one piece; add one.");
    const body = { koan: state.shown.koan, pieces: [...(state.splitOff ?? [])] };
    await onSave(state.splitOff ? (await post(`${API}/split`, body)).koans : [state.shown.koan]);
  }

  const actions = {
    load: queued(async () => {
      show(await post(`${API}/edit`, { koan, bearing_deg: bearing }));
      state.loaded = true;
    }),
    tapPiece: queued(async (index) => {
      if (index >= pieces().length) return;
      if (state.splitOff) {
        if (!state.splitOff.delete(index)) state.splitOff.add(index);
      } else if (state.pairEdit) {
        const op = state.pairEdit;
        back();
        if (index !== state.selected) await send({ op, piece: state.selected, other: index }, { keepView: false });
      } else {
        state.selected = index;
      }
    }),
    edit: queued((edit) => send({ piece: state.selected, ...edit })),
    add: queued(async () => {
      const { colour, size } = pieces()[state.selected] ?? { colour: colours[0], size: "medium" };
      await send({ op: "add", colour, size }, { keepView: false });
      Object.assign(state, { selected: pieces().length - 1, tab: "piece" });
    }),
    // `right` and `up` are as the plan is drawn.
    slide: queued((right, up) => {
      const angle = (state.shown.bearing_deg * Math.PI) / 180;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      return send({ op: "slide", piece: state.selected, x_mm: right * cos - up * sin, y_mm: right * sin + up * cos });
    }),
    toggle: queued((other) => {
      const { relation, selected } = state;
      const holds = ![pieces()[selected][relation]].flat().includes(other);
      return send({ op: "overrule", piece: selected, relation, other, holds });
    }),
    toggleGrounded: queued(() =>
      send({ op: "overrule", piece: state.selected, grounded: !pieces()[state.selected].grounded }),
    ),
    typing: (text) => {
      state.typed = text;
    },
    type: queued(useTyped),
    set: queued((changes) => Object.assign(state, changes)),
    back: queued(back),
    undo: queued(() => {
      const last = state.history.pop();
      if (!last) return;
      state.selected = last.selected;
      show(last.shown);
    }),
    save: () => {
      if (saving) return;
      saving = true;
      // If a tap that is still on its way is refused, the person must see that before anything is saved.
      const failedBefore = waiting > 0 ? queue.then(() => state.error) : Promise.resolve("");
      queued(async () => {
        const refusal = await failedBefore;
        if (refusal) throw new Error(refusal);
        await save();
      })().then(() => {
        saving = false;
      });
    },
    cancel: () => onCancel?.(),
  };

  root.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !(state.pairEdit || state.splitOff)) return;
    event.preventDefault(); // or a dialog around the editor would close
    event.stopPropagation();
    actions.back();
  });
  element.replaceChildren(root);
  render(root, state, actions);
  if (!state.loaded) actions.load();
  return { destroy: () => root.remove() };
}
