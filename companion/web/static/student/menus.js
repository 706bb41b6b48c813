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

function mount(holder, { forms, joins, filled }) {
  const box = holder.closest("form").elements.text;
  const write = () => {
    second.element.hidden = !join.value;
    const texts = [first.text(), second.text()];
    box.value = (join.value || "{}").replaceAll("{}", () => texts.shift());
    box.dispatchEvent(new Event("input"));
  };
  const first = sentence(forms, "Kind of rule", write, filled);
  const second = sentence(forms, "Second part", write);
  const join = menu("Join with another part", [["and nothing more", ""], ...joins], write);
  second.element.hidden = true;
  holder.querySelector(".stack")?.remove();
  holder.append(make("div", { class: "stack" }, first.element, join, second.element));
  if (filled || !box.value.trim()) write();
}

function watch(holder) {
  holder.addEventListener("toggle", () => {
    if (!holder.open) holder.querySelector(".stack")?.remove();
    else if (!holder.querySelector(".stack")) mount(holder, JSON.parse(holder.dataset.menus));
  });
  holder.closest("form").addEventListener("reset", () => holder.removeAttribute("open"));
}

/** Opens a form's menus with the choices in `filled`. A form that has no menus is given them. */
export function openMenus(form, { filled, ...menus }) {
  let holder = form.querySelector("[data-menus]");
  if (!holder) {
    holder = make("details", { "data-menus": JSON.stringify(menus) }, make("summary", {}, "Put it together from menus"));
    form.prepend(holder);
    watch(holder);
  }
  mount(holder, { ...menus, filled });
  holder.open = true;
  holder.querySelector("select").focus();
}

for (const holder of document.querySelectorAll("[data-menus]")) watch(holder);
