// Sends requests to the server.

import { replaceMessage, showMessage } from "./messages.js";

export const tableApi = document.body.dataset.api;
export const roleApi = `${tableApi}/${document.body.dataset.role}`;
const csrf = document.querySelector("meta[name=csrf]").content;
const RETRY_MS = [500, 1500, 3000];
const KNOCK_MS = 1500;
const NO_ANSWER = "The server did not answer; check the Wi-Fi.";
let isKnocking = false;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An error whose message is the server's sentence; `reply` is the rest of what it said. */
const requestError = (message, reply = {}) => Object.assign(new Error(message), { reply });

/** The error for a server that is out of reach. Its message is taken down once the server answers again. */
function noAnswer() {
  if (!isKnocking) knock();
  return requestError(NO_ANSWER);
}

async function knock() {
  isKnocking = true;
  const { href } = document.querySelector("link[rel=icon]");
  do await sleep(KNOCK_MS);
  while (!(await fetch(href, { method: "HEAD", cache: "no-store" }).catch(() => null))?.ok);
  isKnocking = false;
  replaceMessage(NO_ANSWER, "Back in touch. If the page does not show your last step, make it again.", 6000);
}

async function readReply(response) {
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw requestError(reply.error ?? "The server could not do that; try again.", reply);
  return reply;
}

export async function get(url) {
  const response = await fetch(url).catch(() => {
    throw noAnswer();
  });
  return readReply(response);
}

/** A form of the fields that have a value, for a request with a file in it. */
export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) form.set(name, value);
  return form;
}

/** Sends JSON or a form. If the connection drops it is sent again under the same key, so it cannot count twice. */
export async function post(url, body = {}) {
  const isForm = body instanceof FormData;
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = { "X-CSRF-Token": csrf, "Idempotency-Key": key, ...(isForm ? {} : { "Content-Type": "application/json" }) };
  for (const pause of [0, ...RETRY_MS]) {
    if (pause) await sleep(pause);
    const response = await fetch(url, { method: "POST", headers, body: isForm ? body : JSON.stringify(body) }).catch(() => null);
    if (response) return readReply(response);
  }
  throw noAnswer();
}

// A page that is not at the address that the server was asked at came through a proxy. Any POST tells the server so.
const askedAt = document.querySelector("meta[name=origin]").content;
if (askedAt && askedAt !== location.origin) post("/api/token").catch((error) => showMessage(error.message));
