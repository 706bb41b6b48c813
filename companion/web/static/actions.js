// What buttons and forms do, as their attributes say:
//   data-move or data-post   the role's move, or the address, to post to
//   data-body                JSON to send, with a form's fields added; a multipart form is sent as it is
//   data-confirm, data-busy  what to ask first, and to say meanwhile
//   data-done, data-then     what to say, or where to go, afterwards; {name} is filled from the reply
//   data-open, data-close    opens the dialog of that name, or closes this one
//   data-text                what to put in that dialog's box
//   data-print               prints the page

import { post, roleApi, sleep } from "./api.js";
import { askToConfirm, showMessage } from "./messages.js";

// The page may have changed under the finger by the time that the second half of a double tap lands.
const DOUBLE_TAP_MS = 400;
// The old page still takes taps while the next one loads.
const LEAVING_MS = 3000;
let busy = false;
let lastTap = { at: -Infinity, x: 0, y: 0 };

export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

export function openDialog(name) {
  for (const open of document.querySelectorAll("dialog[open]")) open.close();
  const dialog = document.getElementById(`${name}-dialog`);
  for (const form of dialog.querySelectorAll("form")) form.reset();
  dialog.showModal();
  return dialog;
}

/** Runs one piece of work at a time, and shows why if it fails. */
export async function runExclusive(work, busyText) {
  if (busy) return showMessage("Still working on the last step; wait a moment.", 2000);
  busy = true;
  document.body.classList.add("busy");
  showMessage(busyText);
  try {
    await work();
  } catch (error) {
    showMessage(error.message);
  } finally {
    busy = false;
    document.body.classList.remove("busy");
  }
}

export function announceMove(move) {
  showMessage();
  document.dispatchEvent(new CustomEvent("moved", { detail: move }));
}

function fieldsOf(form) {
  const fields = {};
  for (const { name, type, value, checked } of form.elements) {
    if (!name || (type === "radio" && !checked)) continue;
    const list = name.endsWith("[]") && name.slice(0, -2);
    if (list) fields[list] = [...(fields[list] ?? []), ...(checked ? [value] : [])];
    else if (type === "checkbox") fields[name] = checked;
    else fields[name] = type === "number" ? (value === "" ? null : Number(value)) : value;
  }
  return fields;
}

async function postOrOverrule(url, body) {
  try {
    return await post(url, body);
  } catch (error) {
    if (!error.reply?.may_override) throw error;
    return (await askToConfirm(error.message, "Overrule")) ? post(url, { ...body, override: true }) : null;
  }
}

function runAction(element, fields) {
  const { move, post: address, body, confirm, busy: busyText, done, into, then } = element.dataset;
  const values = element.enctype === "multipart/form-data" ? new FormData(element) : { ...JSON.parse(body ?? "{}"), ...fields };
  // The move's own update may remove the element before its reply comes.
  const dialog = element.closest("dialog");
  return runExclusive(async () => {
    if (confirm && !(await askToConfirm(confirm))) return;
    const reply = await postOrOverrule(address ?? `${roleApi}/${move}`, values);
    if (!reply) return showMessage();
    const filled = (text) => text.replace(/{(\w+)}/g, (_, name) => reply[name]);
    if (then !== undefined) {
      if (then) location.assign(filled(then));
      else location.reload();
      return sleep(LEAVING_MS);
    }
    if (move) element.reset?.();
    dialog?.close();
    announceMove(move);
    if (into) document.getElementById(into).textContent = filled(done);
    else if (done) showMessage(filled(done), 3000);
  }, busyText);
}

on("click", "button[data-move], button[data-post]", (button, event) => {
  const tap = { at: event.timeStamp, x: event.clientX, y: event.clientY };
  const again = event.detail > 0 && tap.at - lastTap.at < DOUBLE_TAP_MS && Math.hypot(tap.x - lastTap.x, tap.y - lastTap.y) < 24;
  lastTap = tap;
  if (!again) runAction(button, {});
});

on("submit", "form[data-move], form[data-post]", (form, event) => {
  event.preventDefault();
  runAction(form, fieldsOf(form));
});

on("click", "[data-open]", ({ dataset: { open, text } }) => {
  const box = openDialog(open).querySelector("textarea");
  if (!text) return;
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
});
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-print]", () => print());
