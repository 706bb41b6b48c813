// Makes elements for the scripts that draw their own controls.

/** A new element. Handlers, `disabled` and `value` are set as properties, and children that are falsy are left out. */
export function make(name, attributes = {}, ...children) {
  const node = document.createElement(name);
  node.append(...children.flat().filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on") || key === "disabled" || key === "value") node[key] = value;
    else node.setAttribute(key, value);
  }
  return node;
}

/** Sets an element's text only if it differs, since a screen reader reads a live region out whenever it is written. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Links a style sheet unless the page has it, and resolves when it has loaded. */
export function loadStyles({ href }) {
  if ([...document.querySelectorAll("link")].some((link) => link.href === href)) return Promise.resolve();
  return new Promise((resolve) => document.head.append(make("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve })));
}
