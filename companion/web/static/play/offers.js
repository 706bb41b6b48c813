// What a wording may have meant, each one tap away, with a drawn koan that tells the meanings apart.

import { post, tableApi } from "../api.js";
import { make } from "../dom.js";

export function drawingOf(svg) {
  const alt = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement.getAttribute("aria-label");
  return make("img", { class: "drawing", alt, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
}

const button = (label, onclick, attributes = {}) => make("button", { type: "button", onclick, ...attributes }, label);

/** The offers. `choose` is given the one that is tapped, or that the answers leave; `reject` is called if none is left. */
export function offersOf(readings, choose, reject) {
  const element = make("div", { class: "stack tight", "data-offers": "" });

  function show(left) {
    if (!left.length) {
      element.replaceChildren();
      return reject();
    }
    const question = make("div");
    const none = button(left.length > 1 ? "None of these" : "Not this", () => show([]), { class: "quiet" });
    element.replaceChildren(make("div", { class: "menu" }, ...left.map((each) => button(each, () => choose(each))), none), question);
    if (left.length > 1) ask(left, question);
  }

  async function ask(left, question) {
    // The offers serve without the koan, so a busy server is not worth a message.
    const found = await post(`${tableApi}/read-back/koan`, { readings: left }).catch(() => null);
    if (!found?.drawing) return;
    const answer = (verdict) => () => {
      const agreeing = left.filter((_, index) => found.verdicts[index] === verdict);
      if (agreeing.length === 1) choose(agreeing[0]);
      else show(agreeing);
    };
    const answers = make("div", { class: "row" }, button("Yes", answer(true)), button("No", answer(false)));
    const asking = make("div", { class: "stack tight" }, make("p", {}, found.question), answers);
    question.append(make("div", { class: "telling-apart", role: "group", "aria-label": found.question }, drawingOf(found.drawing), asking));
  }

  show(readings);
  return element;
}
