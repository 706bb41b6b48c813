// Locks exposure, colour and focus where the browser allows it, so that a passing hand does not change them.

import { changedShare, measure } from "./samples.js";

const MODES = { exposureMode: "exposure", whiteBalanceMode: "colour", focusMode: "focus" };
const SETTLE_MS = 2500;
const APPLY_MS = 700;
// Many cameras jump to an old manual value when they are locked. A change this large shows that.
const JUMP = 0.12;
const BLURRED = 0.7;
// When this much of the picture has changed and come to rest, the phone has been moved or the light has.
const NEW_VIEW = 0.5;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function isSpoilt(before, after) {
  const hasJumped = before.levels.some((level, channel) => Math.abs(after.levels[channel] / level - 1) > JUMP);
  return hasJumped || after.sharpness < BLURRED * before.sharpness;
}

/** The locks of one video track. `locked` names those that hold. */
export class Locks {
  locked = [];
  #view = null;
  #wanted = {};
  #isBusy = false;

  constructor(track, video) {
    const offered = track.getCapabilities?.() ?? {};
    this.modes = Object.keys(MODES).filter((mode) => ["manual", "continuous"].every((value) => offered[mode]?.includes(value)));
    this.track = track;
    this.video = video;
  }

  /** Has them measured and locked again, once the picture is at rest. */
  renew() {
    this.#view = null;
  }

  /** Takes a sample of the picture, and how long that has been at rest. */
  async see(now, stillMs) {
    if (this.#isBusy || !this.modes.length || stillMs < SETTLE_MS || changedShare(now, this.#view) < NEW_VIEW) return;
    this.#isBusy = true;
    try {
      if (this.locked.length) return await this.#free();
      for (const mode of this.modes) await this.#lock(mode);
      this.#view = now;
    } finally {
      this.#isBusy = false;
    }
  }

  async #free() {
    for (const mode of this.modes) await this.#set(mode, "continuous");
    this.locked = [];
    this.#view = null;
    await sleep(SETTLE_MS);
  }

  async #lock(mode) {
    const before = measure(this.video);
    if (!(await this.#set(mode, "manual"))) return;
    await sleep(APPLY_MS);
    if (!isSpoilt(before, measure(this.video))) return this.locked.push(MODES[mode]);
    await this.#set(mode, "continuous");
    await sleep(SETTLE_MS);
  }

  async #set(mode, value) {
    // Each call takes the place of the last, so it names every mode.
    const wanted = { ...this.#wanted, [mode]: value };
    const isSet = await this.track.applyConstraints({ advanced: [wanted] }).then(() => true, () => false);
    if (isSet) this.#wanted = wanted;
    return isSet;
  }
}
