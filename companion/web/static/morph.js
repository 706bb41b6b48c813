// Updates an element's contents in place, so that focus, a finger's hold, typing, scrolling and open dialogs survive.

import { Idiomorph } from "./vendor/idiomorph.js";

// The person or a script sets these, so an update never removes them.
const KEPT = ["open", "aria-expanded", "data-near"];
// Idiomorph would overwrite what the person has entered in a field. Only the field's default may follow an update.
const FIELD_STATE = ["value", "checked", "selected"];
// An element is not reused for one that differs in these. An old picture would stay beside the new verdict until the
// new one loaded, a tick would pass to someone else, and a press that is under way would make another move.
const IDENTITY = ["id", "src", "value", "data-move"];
const PROPERTIES = ["onclick", "onchange", "oninput", "onkeydown", "value"];

/** Gives `parent` the contents that `wanted` describes in HTML. */
export function morph(parent, wanted) {
  const replacements = new Map();
  const callbacks = {
    beforeNodeMorphed(node, model) {
      if (node.isEqualNode(model)) return false;
      if (!IDENTITY.every((name) => node.getAttribute?.(name) === model.getAttribute?.(name))) replacements.set(node, model);
      return !replacements.has(node);
    },
    afterNodeMorphed(node, model) {
      for (const name of ["checked", "selected"]) node.toggleAttribute?.(name, model.hasAttribute(name));
    },
    beforeAttributeUpdated: (name, _, change) => !FIELD_STATE.includes(name) && !(change === "remove" && KEPT.includes(name)),
    // The message is put in whichever dialog is open.
    beforeNodeRemoved: (node) => node.id !== "message",
  };
  Idiomorph.morph(parent, wanted, { morphStyle: "innerHTML", callbacks });
  for (const [node, model] of replacements) node.replaceWith(document.importNode(model, true));
}

/** Gives `element` children like `models`, with their handlers and values, which a copy of an element lacks. */
export function morphToElements(element, models) {
  const descendants = models.flatMap((model) => [model, ...model.querySelectorAll("*")]);
  morph(element, models);
  element.querySelectorAll("*").forEach((node, index) => {
    for (const name of PROPERTIES) if (node[name] !== descendants[index][name]) node[name] = descendants[index][name];
  });
}
