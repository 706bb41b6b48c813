// Shows messages and asks for confirmation, with no sound.

const box = document.getElementById("message");
const confirmation = document.getElementById("confirm");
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

box.addEventListener("click", () => showMessage());
document.addEventListener("close", (event) => event.target.contains(box) && showMessage(), true);

export function askToConfirm(text, yes = "Yes") {
  confirmation.querySelector("p").textContent = text;
  confirmation.querySelector(".primary").textContent = yes;
  confirmation.returnValue = "";
  confirmation.showModal();
  return new Promise((resolve) => {
    confirmation.addEventListener("close", () => resolve(confirmation.returnValue === "yes"), { once: true });
  });
}
