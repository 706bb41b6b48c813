// Putting a guess together from menus. They only write in the box, so the guess is read back like any that is typed.

import { make } from "../dom.js";

const menu = (label, choices, onchange) =>
  make("select", { "aria-label": label, onchange }, choices.map(([text, value]) => new Option(text, value)));

/** One sentence: a menu of its forms, and the chosen form's words. `filled` is the form and words to start with. */
function sentence(forms, label, changed, filled) {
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
  if (filled) kind.value = forms.findIndex(([title]) => title === filled.title);
  showWords();
  for (const [place, word] of filled?.words.entries() ?? []) {
    const part = words.children[place];
    if (part.options) part.value = word.startsWith("(") ? "" : word;
  }
  const element = make("div", { class: "stack tight" }, kind, words);
  return { element, text: () => [...words.children].map((part) => part.value ?? part.textContent).filter(Boolean).join(" ") };
}

/** Menus that write in a form's box when they are changed. */
function menusFor(form, { forms, joins, filled }) {
  const write = () => {
    second.element.hidden = !join.value;
    const texts = [first.text(), second.text()];
    form.elements.text.value = (join.value || "{}").replaceAll("{}", () => texts.shift());
    form.elements.text.dispatchEvent(new Event("input"));
  };
  const first = sentence(forms, "Kind of rule", write, filled);
  const second = sentence(forms, "Second part", write);
  const join = menu("Join with another part", [["and nothing more", ""], ...joins], write);
  second.element.hidden = true;
  return { element: make("div", { class: "stack" }, first.element, join, second.element), write };
}

/** Opens filled menus under a read-back. The player may still be typing, so the box is left alone until they are used. */
export function openMenus(readBack, menus) {
  const form = readBack.closest("form");
  const { element, write } = menusFor(form, menus);
  const use = make("button", { type: "button", onclick: write }, "Use this");
  const heading = make("p", { class: "eyebrow" }, "Choose your meaning from these menus");
  const offered = make("div", { class: "stack tight", "data-offered-menus": "" }, heading, element, use);
  const open = new AbortController();
  const close = () => {
    open.abort();
    offered.remove();
  };
  form.querySelector("[data-offered-menus]")?.remove();
  form.querySelector("[data-menus]")?.removeAttribute("open");
  readBack.after(offered);
  form.addEventListener("reset", close, open);
  form.elements.text.addEventListener("input", (event) => (event.isTrusted ? close() : use.remove()), open);
}

for (const holder of document.querySelectorAll("[data-menus]")) {
  const form = holder.closest("form");
  holder.addEventListener("toggle", () => {
    holder.querySelector(".stack")?.remove();
    if (!holder.open) return;
    const { element, write } = menusFor(form, JSON.parse(holder.dataset.menus));
    form.querySelector("[data-offered-menus]")?.remove();
    holder.append(element);
    if (!form.elements.text.value.trim()) write();
  });
  form.addEventListener("reset", () => holder.removeAttribute("open"));
}
