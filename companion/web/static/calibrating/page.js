// The host's page for the camera: keeps the live view going, and turns taps and drags on it into values.

import { runExclusive, on } from "../actions.js";
import { post, sleep } from "../api.js";
import { showMessage } from "../messages.js";
import { morph } from "../morph.js";

const API = "/api/host/camera";
const mode = document.body.dataset.mode;
const REFRESH_MS = mode === "ready" ? 900 : 400;
const RETRY_MS = 3000;
const [view, picture, marked, caption, area] = ["view", "picture", "marked", "caption", "area"].map((id) => document.getElementById(id));
const usualCaption = caption?.textContent;
let tapping = null;
let dragFrom = null;

async function refreshView() {
  const reply = await post(`${API}/look${location.search}`);
  // Another device may have started or ended a calibration. If this one did, it is about to reload anyway.
  if (reply.mode !== mode) return document.body.classList.contains("busy") || location.reload();
  morph(document.getElementById("panel"), reply.panel);
  view.classList.toggle("stale", !reply.picture);
  if (!reply.picture) return sleep(RETRY_MS);
  picture.src = reply.picture;
  picture.hidden = false;
  document.getElementById("waiting").hidden = true;
  morph(document.getElementById("overlay"), reply.overlay);
}

async function keepRefreshing() {
  for (;;) {
    try {
      if (!document.hidden) await refreshView();
    } catch (error) {
      view.classList.add("stale");
      showMessage(error.message, RETRY_MS);
      await sleep(RETRY_MS);
    }
    await sleep(REFRESH_MS);
  }
}

/** Sets what the picture is for: nothing, "area", or the meaning of the stone to tap. */
function setPurpose(purpose) {
  const marking = purpose === "area";
  tapping = marking ? null : purpose;
  area.hidden = marked.hidden = !marking;
  document.getElementById("mark").setAttribute("aria-expanded", marking);
  for (const button of document.querySelectorAll("[data-tap]")) button.setAttribute("aria-pressed", button.dataset.tap === tapping);
  view.classList.toggle("pointing", Boolean(purpose));
  caption.textContent = marking ? "Drag over the area to ignore." : tapping ? `Tap a stone that stands for ${tapping}.` : usualCaption;
  if (purpose) view.scrollIntoView({ block: "nearest" });
  drawMarked();
}

function drawMarked() {
  const { left, top, right, bottom } = area.elements;
  marked.style.inset = `${top.value}% ${100 - right.value}% ${100 - bottom.value}% ${left.value}%`;
}

function percentAt(event) {
  const box = picture.getBoundingClientRect();
  const percent = (offset, side) => Math.round(Math.min(Math.max(offset / side, 0), 1) * 1000) / 10;
  return { x: percent(event.clientX - box.left, box.width), y: percent(event.clientY - box.top, box.height) };
}

async function takeColour(meaning, place) {
  const { colour } = await post(`${API}/stone-colour${location.search}`, place);
  const select = document.querySelector(`select[name=${meaning}]`);
  const option = select.querySelector("[data-tapped]") ?? select.appendChild(new Option("as tapped"));
  Object.assign(option, { value: colour, selected: true }).dataset.tapped = "";
  setPurpose(null);
  select.focus();
  showMessage("The colour was taken. Save the stones when both are right.", 4000);
}

on("click", "#mark", () => setPurpose(area.hidden ? "area" : null));
on("click", "[data-tap]", (button) => setPurpose(tapping === button.dataset.tap ? null : button.dataset.tap));
on("click", "#give-height", () => document.querySelector("[name=height]").focus());
on("input", "#area", drawMarked);

on("pointerdown", "#view.pointing", (_, event) => {
  if (picture.hidden) return;
  if (tapping) return runExclusive(() => takeColour(tapping, percentAt(event)));
  dragFrom = percentAt(event);
  view.setPointerCapture(event.pointerId);
});

on("pointermove", "#view", (_, event) => {
  if (!dragFrom) return;
  const { x, y } = percentAt(event);
  const { left, top, right, bottom } = area.elements;
  [left.value, right.value] = [Math.min(x, dragFrom.x), Math.max(x, dragFrom.x)];
  [top.value, bottom.value] = [Math.min(y, dragFrom.y), Math.max(y, dragFrom.y)];
  drawMarked();
});

on("lostpointercapture", "#view", () => {
  dragFrom = null;
  area.querySelector("button").focus();
});

// A first guess, for the person to correct. The south of South America has 50 Hz.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";
const has60Hz = /^America\/(?!Argentina|Buenos|Santiago|Montevideo|Asuncion|La_Paz)|Honolulu|Seoul|Taipei|Manila|Riyadh/.test(zone);
for (const select of document.querySelectorAll("[data-guess]")) select.value = has60Hz ? "60" : "50";

// On a phone the forms lie far below the live view, which is where the result of each one shows.
history.scrollRestoration = "manual";

if (view) keepRefreshing();
