// Keeps the camera's panel up to date. It changes far more often than the game does, so it waits on its own.

import { on, openDialog, runExclusive } from "../actions.js";
import { post, sleep, tableApi } from "../api.js";
import { morph } from "../morph.js";

const DEAD_MS = 35_000;
// A table with no camera is asked about this often, or that often once this page has shown a phone's code.
const SELDOM_MS = 20_000;
const PAIRING_MS = 1000;
const panel = document.getElementById("watching");
const dialog = document.getElementById("phone-dialog");
const visibilityChange = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
let awaitsPhone = false;
let isPhoneSending = false;

async function waitForCamera() {
  panel.hidden = true;
  isPhoneSending = false;
  for (let waited = 0; waited < (awaitsPhone ? PAIRING_MS : SELDOM_MS); waited += PAIRING_MS) await sleep(PAIRING_MS);
  return "";
}

async function refresh(tag) {
  const response = await fetch(`${tableApi}/camera?after=${tag}`, { signal: AbortSignal.timeout?.(DEAD_MS) });
  if (response.status === 403 || response.status === 404) return waitForCamera();
  if (!response.ok) throw new Error(response.statusText);
  if (response.headers.has("Retry-After")) await sleep(1000 * response.headers.get("Retry-After"));
  if (response.status !== 200) return tag;
  const reply = await response.json();
  morph(panel, reply.html);
  panel.hidden = false;
  const isSending = reply.phone && reply.state !== "failed";
  if (isSending && !isPhoneSending) dialog.close();
  isPhoneSending = isSending;
  return reply.tag;
}

async function follow() {
  for (let tag = panel.hidden ? await waitForCamera() : ""; ; ) {
    if (document.hidden) await visibilityChange();
    // The rest of the page says when the server is out of reach.
    tag = await refresh(tag).catch(() => sleep(3000).then(() => ""));
  }
}

on("click", "[data-pair]", () =>
  runExclusive(async () => {
    morph(document.getElementById("pairing"), (await post(`${tableApi}/camera/phone`)).html);
    openDialog("phone");
    awaitsPhone = true;
  }),
);

follow();
