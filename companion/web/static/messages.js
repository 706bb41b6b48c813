// Telling and asking the person. Both are silent.

const box = document.getElementById("message");
const confirmation = document.getElementById("confirm");
let timer;

/** Shows a sentence until it is tapped or replaced, or for `ms`. No text clears it. */
export function say(text = "", ms = 0) {
  // An open dialog hides and disables all that is outside it.
  const home = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (box.parentNode !== home) home.append(box);
  box.textContent = text;
  clearTimeout(timer);
  if (ms) timer = setTimeout(say, ms);
}

box.addEventListener("click", () => say());
document.addEventListener("close", (event) => event.target.contains(box) && say(), true);

export function ask(text, yes = "Yes") {
  confirmation.querySelector("p").textContent = text;
  confirmation.querySelector(".primary").textContent = yes;
  confirmation.returnValue = "";
  confirmation.showModal();
  return new Promise((resolve) => {
    confirmation.addEventListener("close", () => resolve(confirmation.returnValue === "yes"), { once: true });
  });
}
