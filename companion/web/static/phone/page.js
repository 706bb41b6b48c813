// The page of a phone that is a camera. It needs no tap: it starts at once, and again after sleep or a lost connection.

import { setText } from "../dom.js";
import { Locks } from "./locking.js";
import { changedShare, sample } from "./samples.js";
import { Sender } from "./sender.js";

const SAMPLE_MS = 100;
const RETRY_MS = 3000;
// A certificate that has been renewed looks just like lost Wi-Fi, and only a reload shows its warning.
const OFFER_RELOAD_MS = 20_000;
const SIZE = { width: { ideal: 1920 }, height: { ideal: 1440 }, frameRate: { ideal: 15 } };
const CAMERA_TROUBLE = {
  NotAllowedError: "The browser may not use the camera; allow that in its settings for this page, and reload.",
  NotFoundError: "This device has no camera; plug one in, or use another device.",
};
const CAMERA_BUSY = "The camera cannot be opened; close any other app that is using it.";
const UNREACHABLE = "The server cannot be reached. Check the Wi-Fi; this page carries on as soon as it can.";

const [video, state, headline, text, notes, lens, reload] = ["view", "state", "headline", "text", "notes", "lens", "reload"].map((id) => document.getElementById(id));
const key = location.hash.slice(1);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let locks = null;
let wakeLock = null;
let relocks = 0;
let answeredAt = performance.now();
let isOver = false;

function show(tone, title, words, offersReload = false) {
  state.dataset.tone = tone;
  setText(headline, title);
  setText(text, words);
  reload.hidden = !offersReload;
}

function end(title, words, offersReload = false) {
  isOver = true;
  locks?.track.stop();
  wakeLock?.release();
  setText(notes, "");
  show("bad", title, words, offersReload);
}

function report(status, reply) {
  if (status === 403) return end("Not a camera now", reply.error);
  if (!status) return show("bad", "No connection", UNREACHABLE, performance.now() - answeredAt > OFFER_RELOAD_MS);
  answeredAt = performance.now();
  if (status !== 200) return show("bad", "Not watching", reply.error);
  if (reply.relocks !== relocks) locks.renew();
  relocks = reply.relocks;
  show(reply.tone, reply.headline, reply.text);
  const locked = locks.locked.length ? `Locked: ${locks.locked.join(", ")}.` : "";
  const awake = wakeLock?.released === false ? "The screen stays on." : "Set this device not to lock its screen.";
  setText(notes, `${locked} ${awake}`.trim());
}

async function stayAwake() {
  if (isOver || document.hidden || wakeLock?.released === false) return;
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

async function offerLenses(track) {
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter((each) => each.kind === "videoinput");
  const chosen = track.getSettings().deviceId;
  lens.replaceChildren(...cameras.map(({ label, deviceId }, index) => new Option(label || `Camera ${index + 1}`, deviceId, false, deviceId === chosen)));
  lens.parentElement.hidden = cameras.length < 2;
}

async function openCamera() {
  const which = localStorage.lens ? { deviceId: { exact: localStorage.lens } } : { facingMode: "environment" };
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { ...SIZE, ...which } });
  const [track] = video.srcObject.getVideoTracks();
  locks = new Locks(track, video);
  await offerLenses(track);
  return track;
}

/** Sends until the track ends. A sleeping phone's picture is frozen, so it sends nothing, and the master is told. */
async function watch(track, sender) {
  let before = null;
  let movedAt = performance.now();
  let runningAt = movedAt;
  while (track.readyState === "live") {
    const time = performance.now();
    if (video.paused) video.play().catch(() => null);
    if (!(track.muted || video.paused) && video.readyState >= video.HAVE_CURRENT_DATA) {
      const now = sample(video);
      const isMoving = changedShare(now, before) > 0;
      if (isMoving) movedAt = time;
      [before, runningAt] = [now, time];
      sender.see(now, isMoving);
      locks.see(now, time - movedAt);
    } else if (document.hidden) runningAt = time;
    // Some browsers leave the track silent after sleep, and only opening it again mends that.
    else if (time - runningAt > 2 * RETRY_MS) track.stop();
    await sleep(time + SAMPLE_MS - performance.now());
  }
}

async function run() {
  if (!key) return end("No table", "Scan the code that the master’s page shows under “Use a phone as the camera”.");
  if (!navigator.mediaDevices) return end("Not a secure page", "Browsers give a camera only to an https address; scan the master’s code again.");
  const sender = new Sender(video, key, report);
  while (!isOver) {
    try {
      if (document.hidden) await sleep(SAMPLE_MS);
      else await watch(await openCamera(), sender);
    } catch (error) {
      if (error.name === "NotAllowedError") return end("No camera", CAMERA_TROUBLE[error.name], true);
      if (error.name === "OverconstrainedError") localStorage.removeItem("lens");
      locks?.track.stop();
      show("bad", "No camera", CAMERA_TROUBLE[error.name] ?? CAMERA_BUSY);
      await sleep(RETRY_MS);
    }
  }
}

lens.addEventListener("change", () => {
  localStorage.lens = lens.value;
  locks.track.stop();
});
reload.addEventListener("click", () => location.reload());
addEventListener("hashchange", () => location.reload());
for (const type of ["visibilitychange", "click"]) document.addEventListener(type, stayAwake);
video.addEventListener("playing", stayAwake);
run();
