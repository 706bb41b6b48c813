// The master's hints. They are fetched only while their dialog is open, and leave the page when it closes.

import { runExclusive, announceMove, on } from "../actions.js";
import { get, post, roleApi } from "../api.js";

const dialog = document.getElementById("hints-dialog");
const hinted = document.getElementById("hinted");
let fetching = false;
let stale = false;

async function refresh() {
  stale = true;
  if (fetching) return;
  fetching = true;
  while (stale && dialog.open) {
    stale = false;
    try {
      const { html } = await get(`${roleApi}/hints`);
      if (dialog.open) hinted.innerHTML = html;
    } catch (error) {
      hinted.textContent = error.message;
    }
  }
  fetching = false;
}

on("click", "[data-open=hints]", () => {
  hinted.textContent = "Working them out…";
  queueMicrotask(refresh);
});
on("click", "[data-add-hinted]", () =>
  runExclusive(async () => {
    await post(`${roleApi}/hints/add?all`).finally(() => dialog.close());
    announceMove("new-koan");
  }),
);
dialog.addEventListener("close", () => hinted.replaceChildren());
document.addEventListener("updated", refresh);
