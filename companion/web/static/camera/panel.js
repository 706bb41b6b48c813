// Keeps the camera's panel up to date. It changes far more often than the game does, so it waits on its own.

import { on, openDialog, runExclusive } from "../actions.js";
import { post, sleep, tableApi } from "../api.js";
import { morph } from "../morph.js";

const DEAD_MS = 35_000;
// A table with no camera is asked about this often, or that often while this page shows a phone's code and for a
// while after, since the phone still has its warnings to get past.
const SELDOM_MS = 20_000;
const PAIRING_MS = 1000;
const PAIRING_LASTS_MS = 120_000;
const panel = document.getElementById("watching");
const dialog = document.getElementById("phone-dialog");
const next = (event) => new Promise((resolve) => document.addEventListener(event, resolve, { once: true }));
// A student's page stays in place when a person takes over from the app as master.
const mayUseCamera = () => !document.querySelector(".student:not(.screen, :has([data-by-app]))");
const awaitsPhone = () => dialog.open || Date.now() < pairingEndsAt;
let pairingEndsAt = 0;
let isPhoneSending = false;

async function waitForCamera() {
  panel.hidden = true;
  isPhoneSending = false;
  for (let waited = 0; waited < (awaitsPhone() ? PAIRING_MS : SELDOM_MS); waited += PAIRING_MS) await sleep(PAIRING_MS);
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
    if (document.hidden) await next("visibilitychange");
    while (!mayUseCamera()) await next("updated");
    // The rest of the page says when the server is out of reach.
    tag = await refresh(tag).catch(() => sleep(3000).then(() => ""));
  }
}

on("click", "[data-pair]", () =>
  runExclusive(async () => {
    morph(document.getElementById("pairing"), (await post(`${tableApi}/camera/phone`)).html);
    openDialog("phone");
  }),
);
dialog.addEventListener("close", () => (pairingEndsAt = Date.now() + PAIRING_LASTS_MS));
document.addEventListener("updated", () => mayUseCamera() || dialog.close());

follow();
