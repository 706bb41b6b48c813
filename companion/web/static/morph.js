// Changes an element to match new HTML in place, so that focus, a finger's hold, typing and open dialogs all survive.

const KEPT = new Set(["open", "aria-expanded", "data-near"]);

export function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(element, template.content);
}

function morphChildren(parent, wanted) {
  const named = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));
  const staying = new Set([...wanted.children].map((child) => child.id));
  for (const [id, child] of named) if (!staying.has(id) && id !== "message") child.remove();
  let next = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    const match = node.id ? named.get(node.id) : next && !next.id && isAlike(next, node) ? next : null;
    if (match && match === next) next = next.nextSibling;
    else parent.insertBefore(match ?? node, next);
    if (match) morphNode(match, node);
    // What could not be reused goes now, unless it is named, so that it does not block what follows.
    else if (next && !next.id && !node.id) next = removed(next);
  }
  while (next) next = next.id === "message" ? next.nextSibling : removed(next);
}

function removed(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

// A picture is never reused for another: the old one would stay in view, beside the new verdict, until it loaded.
// Nor is a ticked box, whose tick would pass to someone else.
function isAlike(a, b) {
  const same = (name) => a.getAttribute?.(name) === b.getAttribute?.(name);
  return a.nodeName === b.nodeName && same("src") && same("value") && same("data-move");
}

function morphNode(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !KEPT.has(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, wanted);
}
