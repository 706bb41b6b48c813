// The editor in which a koan is built by hand. The browser draws it and moves its pieces, and the server says what
// the facts are. See docs/reference/http-api.md.

import { make, setText } from "../dom.js";
import { createActions } from "./actions.js";
import { hintOf, renderControls, statusOf } from "./controls.js";
import { createDraft } from "./draft.js";
import { KEYS, followKeys, followPointer } from "./gestures.js";
import { DEGREE } from "./solids.js";
import { createStage } from "./stage.js";

const API = "/api/editor";
const CLASSIC = ["red", "yellow", "green", "blue"];

/**
 * Fills `element` with an editor, and returns `{destroy()}`.
 *
 * `koan` is koan JSON, or null to build from nothing. The set has `copies` of each size in each of `colours`.
 * `post(url, body)` resolves to the server's JSON, or rejects with an Error that holds its sentence, and has its JSON
 * as `reply` if it answered. `onSave(koans)` gets one koan, or two after a split, which `maySplit` allows; if it
 * throws or rejects, the editor shows the message and carries on. `onCancel()` is called once the person has agreed
 * to drop their work. With a `bearing` the koan is first seen from that side, as in its photo.
 */
export function mountEditor(element, { koan = null, colours = CLASSIC, copies, bearing = null, maySplit = true, saveLabel = "Save", post, onSave, onCancel }) {
  const state = {
    colours, copies, maySplit, saveLabel,
    isChosenByDefault: koan !== null, // nobody has chosen the selected piece yet
    loaded: koan === null,
    selected: koan === null ? null : 0,
    tab: koan === null ? "add" : "change",
    flat: false, // pieces leave the tray lying down
    relation: "touches",
    space: null, // while directions and distances are listed, {of, sentences}, for an answer of the server
    choosing: null, // {how, chosen}, while a placing or a split waits for its pieces
    drag: null,
    typed: null, // notation that is in the box and not yet used
    isLeaving: false,
    isWorking: false, // loading or saving
    error: "",
  };
  const ask = (body) => post(`${API}/edit`, { ...body, svg: false });
  const send = (current, edit) =>
    ask({ koan: current, edit, colours, copies, bearing_deg: edit.op === "type" ? null : 0 });
  const draft = createDraft(send, render);

  const [hint, lost, error, status] = [
    make("p", { class: "editor-hint" }),
    make("p", { class: "editor-lost", "aria-live": "polite" }),
    make("p", { class: "editor-error", role: "alert" }),
    make("p", { class: "editor-status", id: "editor-status", role: "status" }),
  ];
  const [bar, controls] = ["bar", "controls"].map((name) => make("div", { class: `editor-${name}` }));
  const stage = createStage(() => ({
    draft,
    drag: state.drag,
    ringed: state.drag ? [] : [state.selected, ...(state.choosing?.chosen ?? [])],
    handled: state.choosing ? null : state.selected,
    numbered: numbersMentioned(),
  }));
  stage.element.append(hint);
  const words = make("div", { class: "editor-words" }, status, make("div", { class: "editor-messages" }, lost, error));
  const root = make("div", { class: "koan-editor" }, bar, stage.element, words, controls, make("p", { id: "editor-keys", class: "visually-hidden" }, KEYS));

  /** The pieces that some text in sight gives by number. */
  function numbersMentioned() {
    if (["facts", "text"].includes(state.tab) && !state.choosing) return [...draft.solids.keys()];
    const said = [hint, lost, error, status].map((line) => line.textContent).join(" ");
    return [...said.matchAll(/\d+/g)].map(([number]) => number - 1);
  }

  function renderStage() {
    setText(hint, hintOf(state, draft));
    hint.toggleAttribute("data-dragging", Boolean(state.drag));
    stage.draw();
  }

  function render() {
    if (state.selected >= draft.solids.length && state.loaded) state.selected = draft.solids.length ? draft.solids.length - 1 : null;
    root.setAttribute("aria-busy", String(draft.isBusy() || state.isWorking));
    setText(status, statusOf(state, draft));
    setText(lost, draft.lost.slice(0, 2).join(" ") + (draft.lost.length > 2 ? " Other touches or rays have ended too." : ""));
    setText(error, state.error || draft.error);
    renderControls(bar, controls, state, draft, actions, stage.element);
    renderStage();
    stage.keepInView();
    if (state.space && state.tab === "facts" && state.space.of !== draft.shown) actions.listSpace();
  }

  const actions = createActions(state, draft, stage, {
    render,
    renderStage,
    onCancel,
    async load() {
      draft.start(await ask({ koan, bearing_deg: bearing }));
      state.loaded = true;
      stage.frame(draft.shown.bearing_deg * DEGREE, true);
    },
    spaceOf: async (current) => (await ask({ koan: current, bearing_deg: 0, space: true })).space,
    async save(splitOff) {
      const { koan: built } = draft.shown;
      await onSave(splitOff ? (await post(`${API}/split`, { koan: built, pieces: splitOff })).koans : [built]);
    },
  });
  const pointer = followPointer(root, stage, draft, state, actions);
  followKeys(root, actions);

  function goBack(event) {
    event.preventDefault(); // or a dialog around the editor would close
    if (state.drag) pointer.cancel();
    else actions.back();
  }

  const listening = new AbortController();
  const dialog = element.closest("dialog");
  const isOnTop = (event) => (event.target.closest?.("dialog") ?? dialog) === dialog;
  document.addEventListener("keydown", (event) => event.key === "Escape" && root.isConnected && isOnTop(event) && goBack(event), { signal: listening.signal });
  // A phone's Back button closes a dialog with no key.
  dialog?.addEventListener("cancel", goBack, { signal: listening.signal });

  element.replaceChildren(root);
  render();
  stage.element.focus({ preventScroll: true, focusVisible: false });
  if (!state.loaded) actions.load();
  return {
    destroy() {
      listening.abort();
      stage.destroy();
      root.remove();
    },
  };
}
