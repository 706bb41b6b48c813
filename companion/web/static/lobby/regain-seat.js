// On a page where one joins: takes a device back to its table as soon as it has its seat again.

import { sleep } from "../api.js";

const RETRY_MS = 2000;

/** The seat returns when the master undoes "Has left". */
async function returnWhenSeated(code) {
  const api = `/api/tables/${code}`;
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
    if (seat?.ok) return location.replace(`/t/${code}/student`);
    if (!seat) tag = "";
  }
}

returnWhenSeated(document.querySelector("[data-watch-seat]").dataset.watchSeat);
