// Sends the video's picture whenever it has changed, and otherwise a sign of life.

import { changedShare } from "./samples.js";

const LONGEST_SIDE_PX = 2048;
const JPEG_QUALITY = 0.88;
const FRAME_GAP_MS = 190;
const ALIVE_MS = 2000;
const RETRY_MS = 2000;
const TIMEOUT_MS = 8000;

/** `report` is given each reply's status and content. The status is 0 if there was no reply. */
export class Sender {
  #canvas = document.createElement("canvas");
  #sent = null;
  #wasMoving = false;
  #isBusy = false;
  #sentAt = -Infinity;
  #notBefore = 0;

  constructor(video, key, report) {
    // The server takes one page's frames at a time. A reloaded page is the same one.
    sessionStorage.sender ??= crypto.randomUUID();
    this.video = video;
    this.key = key;
    this.report = report;
  }

  /** Takes a sample of the picture, and whether it differs from the one before. */
  async see(now, isMoving) {
    const time = performance.now();
    if (this.#isBusy || time < this.#notBefore) return;
    // The first picture at rest is always sent, and at once: it is the one that will be read.
    const hasSettled = this.#wasMoving && !isMoving;
    const isWanted = hasSettled || changedShare(now, this.#sent) > 0;
    if (!hasSettled && time - this.#sentAt < (isWanted ? FRAME_GAP_MS : ALIVE_MS)) return;
    this.#isBusy = true;
    this.#sentAt = time;
    if (isWanted) [this.#sent, this.#wasMoving] = [now, isMoving];
    const { status, reply } = await this.#post(isWanted, isWanted && isMoving).catch(() => ({ status: 0, reply: {} }));
    if (status !== 200 || reply.wants_frame) this.#sent = null;
    if (status !== 200) this.#notBefore = performance.now() + (status === 429 ? FRAME_GAP_MS : RETRY_MS);
    this.#isBusy = false;
    if (status !== 429) this.report(status, reply);
  }

  async #post(withFrame, isMoving) {
    const response = await fetch(`frame?sender=${sessionStorage.sender}${isMoving ? "&moving" : ""}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.key}` },
      body: withFrame ? await this.#jpeg() : null,
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    return { status: response.status, reply: await response.json() };
  }

  #jpeg() {
    const { videoWidth, videoHeight } = this.video;
    const zoom = Math.min(1, LONGEST_SIDE_PX / Math.max(videoWidth, videoHeight));
    Object.assign(this.#canvas, { width: Math.round(videoWidth * zoom), height: Math.round(videoHeight * zoom) });
    this.#canvas.getContext("2d").drawImage(this.video, 0, 0, this.#canvas.width, this.#canvas.height);
    return new Promise((resolve) => this.#canvas.toBlob(resolve, "image/jpeg", JPEG_QUALITY));
  }
}
