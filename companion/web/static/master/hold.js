// Secrets show only while the master holds a button. To answer a question with the same hand, slide onto the answer and
// let go; or, holding Space, press the answer's number. A screen reader cannot hold, so its press is a switch.

import { on } from "../actions.js";

const body = document.body;
const peek = document.getElementById("peek");
const pin = document.getElementById("pin");
let lastHeld = -Infinity;

const isHeld = () => body.classList.contains("held");
const answerAt = (event) => document.elementFromPoint(event.clientX, event.clientY)?.closest("#peek button");

function hold(held) {
  if (held || isHeld()) lastHeld = performance.now();
  body.classList.toggle("held", held);
  peek.querySelector(".aimed")?.classList.remove("aimed");
}

function setPinned(pinned) {
  body.classList.toggle("pinned", pinned);
  document.getElementById("hold").setAttribute("aria-expanded", pinned);
  if (pin) pin.checked = pinned;
}

on("pointerdown", ".hold", (button, event) => {
  button.setPointerCapture(event.pointerId);
  hold(true);
});
on("pointermove", ".hold", (_, event) => {
  if (!isHeld()) return;
  const aimed = answerAt(event);
  for (const button of peek.querySelectorAll("button")) button.classList.toggle("aimed", button === aimed);
});
on("pointerup", ".hold", (_, event) => {
  const answer = isHeld() && answerAt(event);
  if (answer) answer.click();
  hold(false);
});
on("pointercancel", ".hold", () => hold(false));
on("lostpointercapture", ".hold", () => hold(false));
on("contextmenu", ".hold", (_, event) => event.preventDefault());
// A browser makes no click of a second finger's tap.
on("pointerup", "#peek button", (button, event) => isHeld() && !event.isPrimary && button.click());

on("keydown", ".hold", (_, event) => {
  if (event.key === " " || event.key === "Enter") {
    event.preventDefault();
    hold(true);
  } else if (isHeld() && !event.repeat) {
    peek.querySelectorAll("button")[Number(event.key) - 1]?.click();
  }
});
on("keyup", ".hold", (_, event) => (event.key === " " || event.key === "Enter") && hold(false));
on("focusout", ".hold", () => hold(false));

on("click", ".hold", (_, event) => {
  if (event.detail > 0 || performance.now() - lastHeld < 500) return;
  setPinned(!body.classList.contains("pinned"));
  if (body.classList.contains("pinned") && !document.querySelector("dialog[open]")) peek.focus();
});
on("click", "[data-pin]", () => setPinned(!body.classList.contains("pinned")));

addEventListener("blur", () => hold(false));
document.addEventListener("visibilitychange", () => {
  hold(false);
  if (!pin) setPinned(false);
});
pin?.addEventListener("change", () => setPinned(pin.checked));
setPinned(Boolean(pin?.checked));
