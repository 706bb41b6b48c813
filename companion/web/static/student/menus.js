// Putting a guess together from menus. They only write in the box, so the guess is read back like any that is typed.

function menu(label, choices, onchange) {
  const select = Object.assign(document.createElement("select"), { onchange });
  select.setAttribute("aria-label", label);
  select.append(...choices.map(([text, value]) => new Option(text, value)));
  return select;
}

/** One sentence: a menu of its forms, and the chosen form's words. */
function sentence(forms, label, changed) {
  const element = Object.assign(document.createElement("div"), { className: "stack tight" });
  const words = Object.assign(document.createElement("p"), { className: "sentence" });
  const lay = () => {
    const part = (each, place) =>
      Array.isArray(each)
        ? menu(`${label}, word ${place + 1}`, each.map((word) => [word, word.startsWith("(") ? "" : word]), changed)
        : Object.assign(document.createElement("span"), { textContent: each });
    words.replaceChildren(...forms[kind.value][1].map(part));
  };
  const kind = menu(label, forms.map(([title], index) => [title, index]), () => (lay(), changed()));
  lay();
  element.append(kind, words);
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
  const body = Object.assign(document.createElement("div"), { className: "stack" });
  body.append(first.element, join, second.element);
  second.element.hidden = true;
  holder.append(body);
  if (!box.value.trim()) write();
}

for (const holder of document.querySelectorAll("[data-menus]")) {
  const clear = () => holder.querySelector(".stack")?.remove();
  holder.addEventListener("toggle", () => (clear(), holder.open && mount(holder)));
  holder.closest("form").addEventListener("reset", () => (holder.open = false));
}
