// Putting a guess together from menus. They only write in the box, so the guess is read back like any that is typed.

import { make } from "../dom.js";

const menu = (label, choices, onchange) =>
  make("select", { "aria-label": label, onchange }, choices.map(([text, value]) => new Option(text, value)));

/** One sentence: a menu of its forms, and the chosen form's words. */
function sentence(forms, label, changed) {
  const words = make("p", { class: "sentence" });
  const showWords = () => {
    const part = (each, place) =>
      Array.isArray(each)
        ? menu(`${label}, word ${place + 1}`, each.map((word) => [word, word.startsWith("(") ? "" : word]), changed)
        : make("span", {}, each);
    words.replaceChildren(...forms[kind.value][1].map(part));
  };
  const kind = menu(label, forms.map(([title], index) => [title, index]), () => {
    showWords();
    changed();
  });
  showWords();
  const element = make("div", { class: "stack tight" }, kind, words);
  return { element, text: () => [...words.children].map((part) => part.value ?? part.textContent).filter(Boolean).join(" ") };
}

function mount(holder) {
  const { forms, joins } = JSON.parse(holder.dataset.menus);
  const box = holder.closest("form").elements.text;
  const write = () => {
    second.element.hidden = !join.value;
    const texts = [first.text(), second.text()];
    box.value = (join.value || "{}").replaceAll("{}", () => texts.shift());
    box.dispatchEvent(new Event("input"));
  };
  const [first, second] = ["Kind of rule", "Second part"].map((label) => sentence(forms, label, write));
  const join = menu("Join with another part", [["and nothing more", ""], ...joins], write);
  second.element.hidden = true;
  holder.append(make("div", { class: "stack" }, first.element, join, second.element));
  if (!box.value.trim()) write();
}

for (const holder of document.querySelectorAll("[data-menus]")) {
  holder.addEventListener("toggle", () => {
    holder.querySelector(".stack")?.remove();
    if (holder.open) mount(holder);
  });
  holder.closest("form").addEventListener("reset", () => holder.removeAttribute("open"));
}
