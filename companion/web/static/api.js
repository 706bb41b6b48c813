// Sends requests to the server.

export const tableApi = document.body.dataset.api;
export const roleApi = `${tableApi}/${document.body.dataset.role}`;
const csrf = document.querySelector("meta[name=csrf]").content;
const RETRY_MS = [500, 1500, 3000];

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An error whose message is the server's sentence; `reply` is the rest of what it said. */
class RequestError extends Error {
  constructor(message, reply = {}) {
    super(message);
    this.reply = reply;
  }
}

async function readReply(response) {
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new RequestError(reply.error ?? "The server could not do that; try again.", reply);
  return reply;
}

export async function get(url) {
  const response = await fetch(url).catch(() => {
    throw new RequestError("The server cannot be reached; check the Wi-Fi, and try again.");
  });
  return readReply(response);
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
  throw new RequestError("The server did not answer; check the Wi-Fi, see whether the page shows the step, and if not, try again.");
}
