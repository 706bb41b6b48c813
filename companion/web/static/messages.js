// Shows messages and asks for confirmation, with no sound.

const box = document.getElementById("message");
const confirmation = document.getElementById("confirm");
const dock = document.querySelector(".dock");
let timer;

/** Shows a sentence until it is tapped or replaced, or for `ms`. No text clears it. */
export function showMessage(text = "", ms = 0) {
  // An open dialog hides and disables all that is outside it.
  const parent = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (box.parentNode !== parent) parent.append(box);
  box.textContent = text;
  clearTimeout(timer);
  if (ms) timer = setTimeout(showMessage, ms);
}

/** Replaces a message, unless another has taken its place or it has been put away. */
export function replaceMessage(old, text, ms) {
  if (box.textContent === old) showMessage(text, ms);
}

box.addEventListener("click", () => showMessage());
document.addEventListener("close", (event) => event.target.contains(box) && showMessage(), true);

// The page ends above the dock and the message, however tall they are, so that they hide nothing.
const covers = new ResizeObserver((changed) => {
  const { style } = document.documentElement;
  style.setProperty("--dock", `${dock?.offsetHeight ?? 0}px`);
  style.setProperty("--message", `${box.parentNode === document.body ? box.offsetHeight : 0}px`);
  const inUse = document.activeElement.closest("main *");
  if (box.textContent && changed.some(({ target }) => target === box)) inUse?.scrollIntoView({ block: "nearest" });
});
for (const cover of [box, dock]) if (cover) covers.observe(cover);

export function askToConfirm(text, yes = "Yes") {
  confirmation.querySelector("p").textContent = text;
  confirmation.querySelector(".primary").textContent = yes;
  confirmation.returnValue = "";
  confirmation.showModal();
  return new Promise((resolve) => {
    confirmation.addEventListener("close", () => resolve(confirmation.returnValue === "yes"), { once: true });
  });
}
