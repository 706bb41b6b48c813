// Keeps the camera's panel up to date. It changes far more often than the game does, so it waits on its own.

import { sleep, tableApi } from "../api.js";
import { morph } from "../morph.js";

const DEAD_MS = 35_000;
const panel = document.getElementById("watching");
const visibilityChange = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

async function refresh(tag) {
  const response = await fetch(`${tableApi}/camera?after=${tag}`, { signal: AbortSignal.timeout?.(DEAD_MS) });
  if (!response.ok) throw new Error(response.statusText);
  if (response.headers.has("Retry-After")) await sleep(1000 * response.headers.get("Retry-After"));
  if (response.status !== 200) return tag;
  const reply = await response.json();
  morph(panel, reply.html);
  return reply.tag;
}

async function follow() {
  for (let tag = ""; ; ) {
    if (document.hidden) await visibilityChange();
    // The rest of the page says when the server is out of reach, or this device has lost its role.
    tag = await refresh(tag).catch(() => sleep(3000).then(() => ""));
  }
}

follow();
