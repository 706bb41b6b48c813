// A roster's preview. The teacher ticks its columns and rows, and the form then sends exactly the pupils that it shows.

import { on } from "../actions.js";
import { formOf, post } from "../api.js";
import { make } from "../dom.js";

const TYPING_MS = 400;
const AT_A_TABLE = 5;
const KINDS = { name: "Name", given: "First name", family: "Last name", table: "Table", team: "Team" };

let source = "";
let latestRequest = 0;
let typing;
// The number of tables follows the roster until the teacher sets it, or has it from an earlier lesson.
let tablesChosen = new URLSearchParams(location.search).has("like");

const box = () => document.getElementById("roster");
const ticks = (selector) => [...document.querySelectorAll(`#roster-ticks ${selector}`)];

function tick(attributes, checked) {
  return make("input", { type: "checkbox", ...attributes, ...(checked && { checked: "" }) });
}

function menu(attributes, options, chosen) {
  const items = options.map(([value, text]) => make("option", { value, ...(value === chosen && { selected: "" }) }, text));
  return make("select", attributes, items);
}

function grid({ columns, rows, sheets, sheet, spellings }) {
  const headings = columns.map((kind, at) => {
    const holds = menu({ id: `holds-${at}`, "aria-label": `Column ${at + 1} holds`, disabled: !kind }, Object.entries(KINDS), kind);
    holds.hidden = !kind;
    const label = make("label", { class: "tick" }, tick({ id: `column-${at}`, "aria-label": `Column ${at + 1}` }, kind), !kind && "Use");
    return make("th", { scope: "col" }, make("span", { class: "row nowrap" }, label, holds));
  });
  const lines = rows.map(({ line, cells, ticked }, at) => {
    const label = make("label", { class: "tick" }, tick({ id: `row-${at}`, "aria-label": `Line ${line}: ${cells.join(" ")}` }, ticked));
    const shown = columns.map((kind, column) => make("td", { class: kind && ticked ? "used" : "" }, cells[column]));
    return make("tr", { class: ticked ? "" : "unticked" }, make("th", { scope: "row" }, label), shown);
  });
  const table = make("table", {}, make("thead", {}, make("tr", {}, make("th"), headings)), make("tbody", {}, lines));
  const choices = sheets.map((name) => [name, name]);
  return [
    sheets.length > 1 && make("label", {}, "Sheet", menu({ id: "roster-sheet" }, choices, sheet)),
    spellings.length > 1 && make("label", {}, "Which is spelt right?", menu({ id: "roster-encoding" }, spellings, spellings[0][0])),
    rows.length && make("p", {}, "Tick the columns and the rows that have your pupils."),
    rows.length && make("div", { class: "ticks-grid" }, table),
  ].filter(Boolean);
}

function showGrid(reply) {
  const focused = document.activeElement?.closest("#roster-ticks [id]")?.id;
  const { scrollLeft = 0, scrollTop = 0 } = ticks(".ticks-grid")[0] ?? {};
  document.getElementById("roster-ticks").replaceChildren(...(reply.rows ? grid(reply) : []));
  ticks(".ticks-grid")[0]?.scrollTo(scrollLeft, scrollTop);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function showPupils({ pupils = [], notes = [], error }) {
  const shown = [
    error && make("p", { class: "problem" }, error),
    pupils.length && make("b", {}, `Read as ${pupils.length} pupil${pupils.length > 1 ? "s" : ""}`),
    ...notes.map((note) => make("p", {}, note)),
    make("ol", { class: "names" }, pupils.map(({ name }) => make("li", {}, name))),
  ];
  document.getElementById("roster-read").replaceChildren(...shown.filter(Boolean));
  box().setCustomValidity(error ?? "");
  box().form.dataset.body = JSON.stringify({ pupils });
  const tables = document.querySelector("[name=tables]");
  if (tables && pupils.some(({ table }) => table)) tables.value = Math.max(...pupils.map(({ table }) => table));
  else if (tables && pupils.length && !tablesChosen) tables.value = Math.min(Math.ceil(pupils.length / AT_A_TABLE), tables.max);
}

/** Has the server read the pasted text or the chosen file, with the likely ticks unless others are `chosen`. */
async function preview(chosen = {}) {
  const request = ++latestRequest;
  const fields = { roster: source, ...chosen };
  const body = source instanceof File ? formOf(fields) : fields;
  // Until the answer comes, the form would send pupils who are no longer the ticked ones.
  box().setCustomValidity("The list is still being read; try again in a moment.");
  const reply = await post("/api/lessons/roster", body).catch((error) => ({ ...error.reply, error: error.message }));
  if (request !== latestRequest) return;
  showGrid(reply);
  showPupils(reply);
}

on("input", "[name=tables]", () => (tablesChosen = true));
on("input", "#roster", () => {
  source = box().value;
  latestRequest++;
  box().setCustomValidity("");
  delete box().form.dataset.body;
  document.getElementById("roster-file").value = "";
  clearTimeout(typing);
  typing = setTimeout(preview, TYPING_MS);
});
// A browser tells of no change if the same file is chosen again, as it is once it has been mended.
on("click", "#roster-file", (chooser) => (chooser.value = ""));
on("change", "#roster-file", (chooser) => {
  if (!chooser.files.length) return;
  clearTimeout(typing);
  source = chooser.files[0];
  box().value = "";
  preview();
});
on("change", "#roster-ticks :is(input, select)", (changed) => {
  const sheet = document.getElementById("roster-sheet")?.value ?? "";
  const encoding = document.getElementById("roster-encoding")?.value ?? "";
  if (["roster-sheet", "roster-encoding"].includes(changed.id)) return preview({ sheet, encoding });
  const columns = ticks("thead input").map((each, at) => (each.checked ? document.getElementById(`holds-${at}`).value : ""));
  const unticked = ticks("tbody input").flatMap((each, at) => (each.checked ? [] : [at]));
  return preview({ sheet, encoding, columns: columns.join(), unticked: unticked.join() });
});
