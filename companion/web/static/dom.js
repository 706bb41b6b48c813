// Building elements, and updating them in place: a control that is replaced would lose a press that is under way, the
// focus, and a screen reader's position.

const HANDLERS = ["onclick", "onchange", "oninput", "onkeydown"];

export function h(name, attributes = {}, ...children) {
  const node = document.createElement(name);
  node.append(...children.flat().filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(key) || key === "disabled" || key === "value") node[key] = value;
    else node.setAttribute(key, value);
  }
  return node;
}

/** Gives `parent` children like `wanted`, reusing those that have the same name and `data-key`. */
export function reconcile(parent, wanted) {
  const spare = [...parent.childNodes];
  const nodes = wanted.map((model) => {
    const at = spare.findIndex((node) => node.nodeName === model.nodeName && node.dataset?.key === model.dataset?.key);
    return at < 0 ? model : update(spare.splice(at, 1)[0], model);
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function update(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  const { value } = model;
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const name of model.getAttributeNames()) {
    if (node.getAttribute(name) !== model.getAttribute(name)) node.setAttribute(name, model.getAttribute(name));
  }
  for (const name of HANDLERS) node[name] = model[name];
  reconcile(node, [...model.childNodes]);
  if (node.value !== value) node.value = value;
  return node;
}
