// Turns what a finger, a mouse or the keys do on the table and the tray into the editor's actions.

import { aiming, carrying, tipAction } from "./dragging.js";
import { columnOf, groupOf, liftedOut } from "./groups.js";
import { pieceAt } from "./projection.js";
import { distance, minus } from "./solids.js";
import { freshPiece } from "./tapping.js";

// A press that moves less than this is a tap.
const DRAG_PX = 9;
const HANDLE_REACH_PX = 20;
const TIP_REACH_PX = 12;
const PIECE_REACH_PX = 14;
const TURN_RAD_PER_PX = 0.012;

/** Listens on `root`. While a piece is dragged, `state.drag` is `{moves, words, spots, isOff}`. */
export function followPointer(root, stage, draft, state, actions) {
  let press = null; // {id, from, start(), tap(), drag}
  let justDragged = false;

  function pointOf(event) {
    const { left, top } = stage.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** A drag that moves pieces. Off the table, a carried one follows the finger, and is removed if it is let go. */
  function moving(way, index, isNew) {
    if (!isNew) actions.select(index);
    return {
      move(finger) {
        const isOff = Boolean(way.follow) && finger.some((value, i) => value < 0 || value > stage.view.size[i]);
        const landing = isOff ? { moves: way.follow(finger), words: isNew ? "" : "Let go to remove it" } : way.at(finger);
        actions.drag({ ...landing, spots: way.spots, isOff, index });
      },
      end() {
        const { moves, isOff } = state.drag;
        actions.drag(null);
        if (!isOff && moves.size) actions.place(moves, index);
        else if (isOff && !isNew) actions.remove([...moves.keys()]);
      },
    };
  }

  function pressOnTray({ dataset: { colour, size } }) {
    const start = () => {
      const index = draft.solids.length;
      const group = groupOf([index], [freshPiece({ colour, size }, state.flat, stage.view.bearing)]);
      return actions.mayAdd({ colour, size }) && draft.isExact() && moving(carrying(draft.solids, group, index, [0, 0], stage.view), index, true);
    };
    return { start };
  }

  function pressOnTable(from) {
    const { solids } = draft;
    const { view } = stage;
    const handle = state.selected !== null && !state.choosing && stage.handleOf(solids, state.selected);
    const onHandle = handle && distance(handle, from) < HANDLE_REACH_PX;
    const under = pieceAt(solids, view, from, PIECE_REACH_PX);
    const index = onHandle ? state.selected : under;
    const tap = () => actions.tapPiece(under ?? index);
    if (index === null || state.choosing) {
      return { tap, start: () => ({ move: ([x]) => stage.turnTo(view.bearing - (x - from[0]) * TURN_RAD_PER_PX), end: stage.keepInView }) };
    }
    const isOutermost = columnOf(solids, index).at(-1) === index;
    const onTip = onHandle || (isOutermost && tipAction(solids, index) && distance(view.project(solids[index].tip), from) < TIP_REACH_PX);
    const way = () =>
      onTip ? aiming(draft.solids, index, view) : carrying(draft.solids, liftedOut(draft.solids, index), index, minus(view.project(solids[index].centre), from), view);
    return { tap, start: () => draft.isExact() && index < draft.solids.length && moving(way(), index, false) };
  }

  function cancel() {
    press = null;
    if (state.drag) actions.drag(null);
  }

  root.addEventListener("pointerdown", (event) => {
    justDragged = false;
    if (!event.isPrimary || event.button !== 0 || !state.loaded || state.isLeaving) return;
    const source = event.target.closest(".editor-tray [data-colour]");
    if (!source && !stage.element.contains(event.target)) return;
    const from = pointOf(event);
    stage.stopGliding();
    press = { id: event.pointerId, from, ...(source ? pressOnTray(source) : pressOnTable(from)) };
    // What was pressed in the drawing is about to be drawn again.
    if (!source) stage.element.setPointerCapture(event.pointerId);
  });
  root.addEventListener("pointermove", (event) => {
    if (press?.id !== event.pointerId) return;
    if (!event.buttons) return cancel();
    const finger = pointOf(event);
    if (!press.drag && distance(finger, press.from) > DRAG_PX) {
      press.tap = null;
      press.drag = press.start();
      if (press.drag) stage.element.setPointerCapture(event.pointerId);
    }
    if (press.drag) press.drag.move(finger);
  });
  root.addEventListener("pointerup", (event) => {
    if (press?.id !== event.pointerId) return;
    const { drag, tap } = press;
    press = null;
    justDragged = Boolean(drag);
    if (drag) drag.end();
    else tap?.();
    stage.keepInView();
  });
  root.addEventListener("pointercancel", (event) => press?.id === event.pointerId && cancel());
  // A short drag from the tray still ends in a click, which would add a second piece.
  root.addEventListener("click", (event) => justDragged && event.detail > 0 && event.stopPropagation(), true);
  return { cancel };
}

export const KEYS = "Arrows slide the chosen piece, [ and ] turn it, T tips it over, N chooses the next, and Delete removes it.";

/** Keys act on the chosen piece wherever the focus is, but in a field. */
export function followKeys(root, actions) {
  const keys = {
    ArrowLeft: () => actions.slide(-1, 0),
    ArrowRight: () => actions.slide(1, 0),
    ArrowUp: () => actions.slide(0, 1),
    ArrowDown: () => actions.slide(0, -1),
    "[": () => actions.turn(15),
    "]": () => actions.turn(-15),
    t: actions.tip,
    n: actions.selectNext,
    Delete: () => actions.remove(),
    Backspace: () => actions.remove(),
  };
  root.addEventListener("keydown", (event) => {
    if (event.target.matches("input, select")) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const withControl = (event.ctrlKey && !event.altKey) || event.metaKey;
    const action = withControl ? key === "z" && actions.undo : keys[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
