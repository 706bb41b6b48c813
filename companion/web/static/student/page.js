// A student's page: taking a koan from the editor or the camera, and the seat's key.

import { runExclusive, announceMove, on, openDialog } from "../actions.js";
import { get, post, roleApi, tableApi } from "../api.js";
import { editKoan, sendPicture, takePhoto } from "../play/koan-input.js";
import { follow } from "../live.js";
import "./menus.js";
import "../play/rule-input.js";

// What these bring about is shown at the top of the page.
const SHOWN_ABOVE = new Set(["build", "picture", "demo-picture", "call", "guess", "choose", "next-round"]);

/** Changes the student's own koan `id`, or else builds a new one, starting from the public koan `like` if it is given. */
async function edit(id, like) {
  const { seat, settings } = await get(roleApi);
  const own = [...seat.bench, seat.called, seat.fixable].find((each) => each?.id === id);
  if (id && !own) throw new Error("That koan is no longer there; build another.");
  const koan = like ? (await get(`${tableApi}/koans/${like}/facts`)).koan : (own?.koan ?? null);
  await editKoan(koan, settings.colours, async (koans) => {
    await post(`${roleApi}/build`, { koan: id, facts: koans[0] });
    announceMove("build");
  }, { copies: settings.copies, maySplit: false });
}

async function showKey() {
  const { key, link } = await post(`${roleApi}/key`);
  const dialog = openDialog("key");
  dialog.querySelector("[data-shows=key]").textContent = key;
  dialog.querySelector("[data-shows=link]").value = link;
}

on("click", "[data-edit]", (button) => runExclusive(() => edit(button.dataset.edit)));
on("click", "[data-copy]", (button) => {
  const dialog = button.closest("dialog");
  dialog.close();
  runExclusive(() => edit("", dialog.dataset.koan));
});
on("click", "[data-camera]", () => takePhoto((photo) => sendPicture("picture", photo)));
on("click", "[data-seat-key]", () => runExclusive(showKey));
on("click", "[data-shows=link]", (box) => box.select());

// The page has other controls while the app is master.
const byApp = () => Boolean(document.querySelector("[data-by-app]"));
const wasByApp = byApp();
document.addEventListener("updated", () => byApp() === wasByApp || document.body.classList.contains("busy") || location.reload());
document.addEventListener("moved", ({ detail }) => SHOWN_ABOVE.has(detail) && scrollTo(0, 0));
follow();
