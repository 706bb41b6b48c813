// The teacher's pages: the board keeps itself up to date, and a roster is read back before it is used.

import { on } from "../actions.js";
import { get, post, sleep } from "../api.js";
import { make } from "../dom.js";
import { morph } from "../morph.js";

// A table becomes stuck by the clock as well as by its moves, so the board asks and does not wait to be told.
const BOARD_MS = 2000;
const TYPING_MS = 400;
const AT_A_TABLE = 5;

let latestRequest = 0;
async function refreshBoard() {
  const request = ++latestRequest;
  try {
    const parts = await get(document.body.dataset.parts);
    if (request === latestRequest) for (const [id, html] of Object.entries(parts)) morph(document.getElementById(id), html);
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

// The number of tables follows the roster until the teacher sets it, or has it from an earlier lesson.
let tablesChosen = new URLSearchParams(location.search).has("like");
on("input", "[name=tables]", () => (tablesChosen = true));

/** Shows the names as the server reads them. A file's names are put in the box, where they can be mended. */
async function readRoster(body) {
  const request = ++latestRequest;
  const shown = [];
  try {
    const { pupils, notes, text } = await post("/api/lessons/roster", body);
    if (request !== latestRequest) return;
    if (body instanceof FormData) document.getElementById("roster").value = text;
    const tables = document.querySelector("[name=tables]");
    if (tables && pupils.some(({ table }) => table)) tables.value = Math.max(...pupils.map(({ table }) => table));
    else if (tables && pupils.length && !tablesChosen) tables.value = Math.min(Math.ceil(pupils.length / AT_A_TABLE), tables.max);
    const names = make("ol", { class: "names" }, pupils.map(({ name }) => make("li", {}, name)));
    if (pupils.length) shown.push(make("b", {}, `Read as ${pupils.length} pupil${pupils.length > 1 ? "s" : ""}`));
    shown.push(...notes.map((note) => make("p", {}, note)), names);
  } catch (error) {
    shown.push(make("p", { class: "problem" }, error.message));
  }
  if (request === latestRequest) document.getElementById("roster-read").replaceChildren(...shown);
}

let typing;
on("input", "#roster", (box) => {
  clearTimeout(typing);
  typing = setTimeout(() => readRoster({ roster: box.value }), TYPING_MS);
});
on("change", "#roster-file", (chooser) => {
  const form = new FormData();
  form.set("roster", chooser.files[0]);
  if (chooser.files.length) readRoster(form).then(() => (chooser.value = ""));
});
on("change", "[name=plan][data-mode]", (plan) => (plan.form.elements.mode.value = plan.dataset.mode));
on("change", "[name=graphs]", (tick) => tick.checked && tick.form.querySelector("[name=plan][value='']").click());

if (document.body.dataset.parts) followBoard();
