// A lesson's pages: the board and the teacher's page keep themselves up to date, and a pupil's looks again while it waits.

import { on } from "../actions.js";
import { get, sleep } from "../api.js";
import { morph } from "../morph.js";
import "./roster.js";

// A table becomes stuck by the clock as well as by its moves, so the board asks and does not wait to be told.
const BOARD_MS = 2000;
const WAITING_MS = 3000;

let latestRequest = 0;
let refreshedAt = performance.now();
async function refreshBoard() {
  const request = ++latestRequest;
  try {
    const parts = await get(document.body.dataset.parts);
    if (request === latestRequest) for (const [id, html] of Object.entries(parts)) morph(document.getElementById(id), html);
    refreshedAt = performance.now();
    document.getElementById("offline").hidden = true;
  } catch (error) {
    document.getElementById("offline").hidden = false;
    if (error.reply?.error?.startsWith("No lesson")) location.replace("/lessons");
  }
}

async function followBoard() {
  document.addEventListener("moved", refreshBoard);
  for (;;) {
    await sleep(BOARD_MS);
    if (!document.hidden) await Promise.race([refreshBoard(), sleep(5 * BOARD_MS)]);
  }
}

/** Moves the clock on between the server's answers. */
function tick() {
  const clock = document.querySelector("[data-seconds][data-counts='1']");
  if (!clock) return;
  const seconds = Number(clock.dataset.seconds) + Math.floor((performance.now() - refreshedAt) / 1000);
  clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** Reloads a pupil's page once the teacher has changed what it waits for. */
async function reloadOnChange() {
  const textOf = (page) => page.querySelector("[data-reloads]")?.textContent;
  for (;;) {
    await sleep(WAITING_MS);
    const response = document.hidden ? null : await fetch(location.href).catch(() => null);
    const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
    if (page && textOf(page) !== textOf(document)) return location.reload();
  }
}

on("change", "[name=plan][data-mode]", (plan) => (plan.form.elements.mode.value = plan.dataset.mode));
on("change", "[name=graphs]", (tick) => tick.checked && tick.form.querySelector("[name=plan][value='']").click());

if (document.body.dataset.parts) followBoard();
if (document.querySelector("[data-seconds]")) setInterval(tick, 250);
if (document.querySelector("[data-reloads]")) reloadOnChange();
