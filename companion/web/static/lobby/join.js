// The page on which one joins a table. A seat's link has its key after the #, where no server or log sees it.

import "../actions.js";
import { sleep } from "../api.js";

const RETRY_MS = 2000;
const returning = document.getElementById("return");
if (returning && location.hash.length > 1) {
  const form = returning.querySelector("form");
  form.elements.key.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  returning.open = true;
  form.querySelector("button").focus();
}

/** Waits at the table until this device has its seat again, as it does when the master undoes "Has left". */
async function returnWhenSeated(api) {
  let tag = "";
  for (;;) {
    const change = await fetch(`${api}/screen?after=${tag}`).catch(() => null);
    if (change?.status === 404) return;
    if (change?.status !== 200) {
      await sleep(RETRY_MS);
      continue;
    }
    ({ tag } = await change.json());
    const seat = await fetch(`${api}/student`).catch(() => null);
    if (seat?.ok) return location.replace(`${location.pathname}/student`);
    if (!seat) tag = "";
  }
}

const watched = document.querySelector("[data-watch-seat]");
if (watched) returnWhenSeated(watched.dataset.watchSeat);
