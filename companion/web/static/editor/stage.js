// The table on which the koan is built: its view, and the drawing of what is on it or in the hand.

import { make } from "../dom.js";
import { tipAction } from "./dragging.js";
import { columnOf, outside, solidsOf, withMoves, without } from "./groups.js";
import { fitted, showsAll, viewOf } from "./projection.js";
import { circle, pathOf, pieces, rayMark, shadows, tag, touchMark } from "./shapes.js";
import { along, between, footOf, headingOf, isLying, mean, minus, plus, scaled } from "./solids.js";

const GLIDE_MS = 180;
const HANDLE_PX = 17;
const ARROWS = "M-6 0H6M-3 -3L-6 0L-3 3M3 -3L6 0L3 3";

/** `contents()` gives what to draw: `{draft, ringed, numbered, handled, drag}`, where `handled` is a piece's index or null. */
export function createStage(contents) {
  const element = make("div", { class: "editor-stage", tabindex: "0", role: "application", "aria-label": "The table", "aria-describedby": "editor-status editor-keys" });
  element.innerHTML = tag("svg", { class: "editor-table", "aria-hidden": "true" }) + tag("svg", { class: "editor-hand", "aria-hidden": "true" });
  const [table, hand] = element.children;
  let gliding = 0;
  let roomy = true;
  const stage = { element, view: viewOf({ bearing: 0, scale: 3, middle: [0, 0, 0] }, [360, 300]) };

  /** Where the handle that aims a piece is: just beyond the tip of its column. Null if it cannot be aimed. */
  stage.handleOf = (solids, index) => {
    const action = solids[index] && tipAction(solids, index);
    if (!action) return null;
    const { tip, centre } = solids[action === "hook" ? index : columnOf(solids, index).at(-1)];
    const ahead = minus(stage.view.project(tip), stage.view.project(centre));
    return plus(stage.view.project(tip), scaled(ahead, HANDLE_PX / (Math.hypot(...ahead) || 1)));
  };

  function marks({ shown, confirmed }, solids) {
    const still = (mark) => mark.pieces.every((index) => solids[index] === confirmed[index]);
    const drawn = (name, list, shape) => (list ?? []).filter(still).map((mark) => tag("g", { [name]: mark.pieces.join(" ") }, shape(mark.path_mm.map(stage.view.project))));
    return [...drawn("data-ray", shown.rays, rayMark), ...drawn("data-touch", shown.touches, touchMark)].join("");
  }

  /** The line along which a piece in the hand would point. */
  function sightLine(moves) {
    const last = solidsOf(moves).at(-1);
    if (!last || !isLying(last) || last.lowest > 2) return "";
    return tag("path", { class: "editor-ray editor-sight", d: pathOf([last.tip, plus(last.tip, along(headingOf(last)), 400)].map(stage.view.project)) });
  }

  stage.draw = () => {
    const { draft, ringed, numbered, handled, drag } = contents();
    const { view } = stage;
    const solids = !drag ? draft.solids : (drag.isOff ? without : withMoves)(draft.solids, drag.moves);
    const handle = !drag && handled !== null && stage.handleOf(solids, handled);
    const spots = drag && !drag.isOff ? drag.spots : [];
    table.innerHTML = [
      shadows(outside(solids), view),
      drag && !drag.isOff ? sightLine(drag.moves) : "",
      pieces(solids, view, { ringed, numbered }),
      marks(draft, solids),
      ...spots.map(({ name, at }) => circle(view.project(at), 7, { class: "editor-spot", "data-spot": name })),
      handle ? tag("g", { class: "editor-handle", transform: `translate(${handle.join(" ")})` }, circle([0, 0], 11), tag("path", { d: ARROWS })) : "",
    ].join("");
    hand.innerHTML = drag?.isOff ? pieces(solidsOf(drag.moves), view) : "";
  };

  function lookFrom(camera) {
    stage.view = viewOf(camera, stage.view.size);
    stage.draw();
  }

  stage.stopGliding = () => {
    cancelAnimationFrame(gliding);
    element.removeAttribute("data-gliding");
  };

  /** Moves the view, smoothly, only if some piece is outside it. */
  stage.keepInView = () => {
    const { draft, drag } = contents();
    if (drag || showsAll(stage.view, draft.solids)) return;
    const [from, to, started] = [stage.view, fitted(stage.view, draft.solids, roomy), performance.now()];
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : GLIDE_MS;
    stage.stopGliding();
    element.setAttribute("data-gliding", "");
    const step = () => {
      const share = 1 - (1 - Math.min((performance.now() - started) / duration, 1)) ** 2;
      lookFrom({ bearing: to.bearing, scale: from.scale + (to.scale - from.scale) * share, middle: between(from.middle, to.middle, share) });
      if (share < 1) gliding = requestAnimationFrame(step);
      else stage.stopGliding();
    };
    gliding = requestAnimationFrame(step);
  };

  /** Fills the stage with the koan, seen from `bearing`. Unless it is `closeUp`, room is left to build in. */
  stage.frame = (bearing = stage.view.bearing, closeUp = !roomy) => {
    roomy = !closeUp;
    stage.stopGliding();
    lookFrom(fitted(viewOf({ ...stage.view, bearing }, stage.view.size), contents().draft.solids, roomy));
  };

  /** Turns the table about the koan's middle, which stays where it is pictured. */
  stage.turnTo = (bearing) => {
    const { solids } = contents().draft;
    if (!solids.length) return;
    const pivot = footOf(mean(solids.map((solid) => solid.centre)));
    const turnedView = viewOf({ ...stage.view, bearing }, stage.view.size);
    lookFrom({ ...turnedView, middle: plus(turnedView.middle, minus(pivot, turnedView.unproject(stage.view.project(pivot), 0))) });
  };

  const observer = new ResizeObserver(() => {
    if (!element.clientWidth || !element.clientHeight) return;
    stage.view = viewOf(stage.view, [element.clientWidth, element.clientHeight]);
    stage.frame();
  });
  observer.observe(element);
  stage.destroy = () => {
    observer.disconnect();
    stage.stopGliding();
  };
  return stage;
}
