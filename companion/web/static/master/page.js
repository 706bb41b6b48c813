// The master's page: choosing a koan, sending pictures, and the editor.

import { runExclusive, announceMove, on, openDialog } from "../actions.js";
import { get, post, roleApi } from "../api.js";
import { editKoan, sendPicture, takePhoto } from "../play/koan-input.js";
import "./hold.js";
import { choose, follow } from "../live.js";
import "./regrouping.js";
import "../play/rule-input.js";

// After these, the koan before the master is the one that the game suggests, and no longer one that was picked.
const MOVING_ON = new Set(["mark", "mark-mondo", "mark-all", "log-by-stones", "picture", "demo-picture", "new-koan", "counter", "point-to", "guess", "aim"]);
const upload = document.getElementById("upload");
let askedForRule = false;
let awaited = null;
const openCall = () => document.querySelector("[data-call]")?.dataset.call;
let lastCall = openCall();

/** A call brings its own koan before the master, in the place of one that was picked earlier. */
function followCall() {
  const call = openCall();
  if (call && call !== lastCall) choose({ koan: "" });
  lastCall = call;
}

function bringIntoView() {
  const card = document.querySelector("#current [data-koan]");
  if (awaited === null || (awaited && card?.dataset.koan !== awaited)) return;
  card?.focus({ preventScroll: true });
  if (awaited) card.scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
  awaited = null;
}

function askForRule() {
  const needed = Boolean(document.querySelector("[data-needs-rule]"));
  if (needed && !askedForRule) openDialog("rule");
  askedForRule = needed;
}

const sendTable = (picture) => sendPicture("picture", picture, { calibration: upload.elements.calibration?.files[0] });

async function edit(id, otherId) {
  const view = await get(`${roleApi}?koan=${id}`);
  const factsIn = (found, wanted) => {
    if (found.master.current?.id !== wanted) throw new Error("That koan is no longer there; choose another.");
    return found.master.current.koan;
  };
  let koan = id ? factsIn(view, id) : null;
  // Its pieces are really on the table, so they are not counted against the set.
  const isPhotographed = id && view.master.current.origin === "picture";
  if (otherId) {
    const other = factsIn(await get(`${roleApi}?koan=${otherId}`), otherId);
    ({ koan } = await post("/api/editor/merge", { koans: [koan, other] }));
  }
  await editKoan(koan, view.settings.colours, async (koans) => {
    const replaced = [id, otherId].filter(Boolean);
    const regrouped = otherId || koans.length > 1;
    if (regrouped) await post(`${roleApi}/regroup`, { replaced, koans });
    else await post(`${roleApi}/build`, { koan: id, facts: koans[0] });
    announceMove(id && !regrouped ? "build" : "new-koan");
  }, { bearing: id ? view.master.current.bearing_deg : null, copies: isPhotographed ? undefined : view.settings.copies });
}

on("click", "[data-choose]", (element) => {
  awaited = element.dataset.choose;
  choose({ koan: awaited });
  if (awaited) bringIntoView();
});
on("click", "[data-style]", (button) => choose({ style: button.dataset.style }));
on("click", "[data-unfold]", (button) => document.getElementById(button.dataset.unfold).toggleAttribute("open", true));
on("click", "[data-edit]", (button) => runExclusive(() => edit(button.dataset.edit, button.dataset.merge)));
on("click", "[data-camera]", () => takePhoto(sendTable));
on("click", "[data-second-look]", ({ dataset }) => takePhoto((photo) => sendPicture("second-look", photo, { koan: dataset.secondLook })));

upload.addEventListener("submit", (event) => {
  event.preventDefault();
  sendTable(upload.elements.picture.files[0]);
});

document.addEventListener("moved", ({ detail }) => {
  if (detail === "picture") upload.elements.picture.value = "";
  if (!MOVING_ON.has(detail)) return;
  choose({ koan: "" });
  scrollTo(0, 0);
});
document.addEventListener("updated", () => {
  askForRule();
  followCall();
  bringIntoView();
});
askForRule();
if (location.hash === "#new-key") {
  history.replaceState(null, "", location.pathname);
  document.getElementById("new-key-dialog").showModal();
}
follow();
