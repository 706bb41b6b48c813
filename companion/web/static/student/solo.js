// Playing the app alone: the hint, and the score at the end. Each is worked out only when it is wanted.

import { on } from "../actions.js";
import { get, roleApi } from "../api.js";
import { make } from "../dom.js";

async function fill(element, name, meanwhile) {
  element.replaceChildren(make("p", { class: "muted" }, meanwhile));
  try {
    element.innerHTML = (await get(`${roleApi}/${name}`)).html;
  } catch (error) {
    element.replaceChildren(make("p", {}, error.message));
  }
}

function showScore() {
  const card = document.querySelector("[data-score]:empty");
  if (card) fill(card, "score", "A careful player is trying your round…");
}

on("click", "[data-open=hint]", () => fill(document.querySelector("[data-hint]"), "hint", "Thinking…"));
document.addEventListener("updated", showScore);
showScore();
