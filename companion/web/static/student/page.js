// A student's page: taking a koan from the editor or the camera, and the seat's key.

import { runExclusive, announceMove, on, openDialog } from "../actions.js";
import { get, post, roleApi, tableApi } from "../api.js";
import { editKoan, sendPicture, takePhoto } from "../play/koan-input.js";
import { follow } from "../live.js";
import { playOnce } from "../play/reveal.js";
import "./menus.js";
import "./solo.js";
import "../play/rule-input.js";

// What these bring about is shown at the top of the page.
const SHOWN_ABOVE = new Set(["build", "picture", "demo-picture", "call", "guess", "choose", "next-round"]);
const HOW_TO_BUILD = "Step 2 of 7: build. Tap a piece or two, or drag them onto the table. Then tap “Test it”.";

/** Changes the student's own koan `id`, or else builds a new one, starting from the public koan `like` if it is given. */
async function edit(id, like) {
  const { seat, settings, coach } = await get(roleApi);
  const own = [...seat.bench, seat.called, seat.fixable].find((each) => each?.id === id);
  if (id && !own) throw new Error("That koan is no longer there; build another.");
  const koan = like ? (await get(`${tableApi}/koans/${like}/facts`)).koan : (own?.koan ?? null);
  const atOnce = !id && Boolean(document.querySelector("[data-test-at-once]"));
  const save = async ([facts]) => {
    await (atOnce ? post(`${roleApi}/call`, { kind: "master", facts }) : post(`${roleApi}/build`, { koan: id, facts }));
    announceMove("build");
  };
  const coaching = coach?.step === "look" ? HOW_TO_BUILD : "";
  await editKoan(koan, settings.colours, save, { copies: settings.copies, maySplit: false, saveLabel: atOnce ? "Test it" : "Save", coaching });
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

// The camera is a student's to use only while the app is master, or a whole class plays on this page.
const followCamera = () => document.querySelector(":is(.screen, body:has([data-by-app])) #watching") && import("../camera/panel.js");
document.addEventListener("updated", followCamera);
followCamera();
document.addEventListener("moved", ({ detail }) => SHOWN_ABOVE.has(detail) && scrollTo(0, 0));

// What this student must see now, such as their turn or the answer to their guess, is at the top of the page.
const news = () => [...document.querySelectorAll("[data-news]")].map((each) => each.dataset.news);
let known = news();
document.addEventListener("updated", () => {
  if (news().some((each) => !known.includes(each))) scrollTo(0, 0);
  known = news();
});
playOnce(document.getElementById("mondo"), { replays: false });
follow();
