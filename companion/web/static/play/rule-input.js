// The box for a rule or a guess: completions, the read-back or the offers, and for the master the review and the deck.

import { runExclusive } from "../actions.js";
import { formOf, post, roleApi, tableApi } from "../api.js";
import { make } from "../dom.js";
import { showMessage } from "../messages.js";
import { drawingOf, offersOf } from "./offers.js";

const PAUSE_MS = 200;
// Offers and reviews are slow to make, so they wait until the typing has stopped.
const LONG_PAUSE_MS = 700;

function mount(form) {
  const box = form.elements.text;
  const chips = form.querySelector("[data-completions]");
  const readBack = form.querySelector("[data-read-back]");
  const findings = form.querySelector("[data-findings]");
  const submit = form.querySelector(".primary");
  const isGuess = form.dataset.move === "guess";
  let timer;
  let revision = 0;
  let reading = null;

  // Nothing can be sent until its read-back has been shown and any caution answered, or it is left to the master.
  function updateSubmit() {
    form.dataset.body = JSON.stringify({ reading, anyway: true });
    submit.disabled = Boolean(readBack) && !reading && !form.elements.as_words.checked;
  }

  function clear() {
    revision += 1;
    reading = null;
    clearTimeout(timer);
    findings?.replaceChildren();
    readBack?.querySelector("[data-offers]")?.remove();
    updateSubmit();
  }

  function changed(pause = PAUSE_MS, typing = true) {
    clear();
    if (readBack) timer = setTimeout(check, pause, typing);
  }

  function fill(text, typing = false) {
    box.value = text;
    box.focus();
    changed(0, typing);
  }

  const offer = (label, text) => make("button", { type: "button", onclick: () => fill(text, true) }, label);

  /** The reply, unless the text has changed meanwhile. */
  async function postText(url, more = {}) {
    const asked = revision;
    const failed = (error) => (asked === revision ? showMessage(error.message) : undefined);
    const reply = await post(url, { text: box.value, ...more }).catch(failed);
    return asked === revision ? reply : undefined;
  }

  async function check(typing) {
    const reply = await postText(`${tableApi}/read-back`, { typing, guess: isGuess });
    if (!reply) return;
    // Once the text is understood, its last word needs no finishing: "it" is not the start of "items".
    const completions = reply.reading && /\S$/.test(box.value) ? [] : reply.completions;
    chips.replaceChildren(...completions.map((text) => offer(text.trim().split(" ").at(-1), `${text.trim()} `)));
    const unfinished = !reply.reading && (typing || !reply.text);
    readBack.replaceChildren(...(unfinished ? [] : reply.reading ? understood(reply) : misunderstood(reply)));
    reading = reply.caution ? null : reply.reading;
    updateSubmit();
    if (unfinished && reply.text) timer = setTimeout(check, LONG_PAUSE_MS, false);
    if (reading && "review" in form.dataset) timer = setTimeout(review, LONG_PAUSE_MS);
  }

  function understood(reply) {
    const lines = [make("p", { class: "eyebrow" }, "Read as"), make("p", { class: "rule" }, reply.plain ?? reply.reading)];
    if (reply.plain && reply.reading.includes("(if any)")) lines.push(make("p", { class: "small muted" }, "“Every” is also true when there are none."));
    if (!reply.caution) return lines;
    const shown = revision;
    const onchange = ({ target }) => {
      reading = target.checked && shown === revision ? reply.reading : null;
      updateSubmit();
    };
    const anyway = make("label", { class: "tick" }, make("input", { type: "checkbox", onchange }), " Guess it anyway");
    return [...lines, make("p", { class: "notice" }, reply.caution), anyway];
  }

  function misunderstood({ text, problem, position, readings }) {
    const lines = [make("p", { class: "small" }, problem)];
    if (!readings.length && position !== null && position < text.length) {
      const [, word, rest] = text.slice(position).match(/^(\s*\S*)(.*)$/);
      lines.push(make("p", { class: "small muted" }, text.slice(0, position), make("mark", {}, word), rest));
    }
    const reject = () => {
      if (readings.length) readBack.replaceChildren();
      useMenus();
    };
    return [...lines, offersOf(readings, fill, reject)];
  }

  async function useMenus() {
    const [menus, { openMenus }] = await Promise.all([postText(`${tableApi}/read-back/menus`), import("../student/menus.js")]);
    if (menus) openMenus(readBack, menus);
  }

  async function review() {
    const found = await postText(`${roleApi}/review`);
    if (!found) return;
    if (found.refusal) return findings.replaceChildren(make("p", { class: "notice" }, found.refusal));
    findings.replaceChildren(
      make("p", {}, "Difficulty: ", make("b", {}, found.level)),
      ...found.warnings.map((warning) => make("p", { class: "notice small" }, warning)),
      ...["white", "black"].flatMap((stone) => [
        make("p", { class: "eyebrow" }, `These would be ${"graphs" in document.body.dataset ? stone === "white" : stone}`),
        make("div", { class: "examples" }, ...found[stone].map(drawingOf)),
      ]),
    );
  }

  function deal() {
    const level = form.querySelector("[data-level]").value;
    const [deck] = form.querySelector("[data-own-deck]").files;
    runExclusive(async () => {
      const dealt = await post(`${roleApi}/deal`, formOf({ level, deck }));
      box.value = dealt.text;
      changed(0);
      showMessage(dealt.problems.length ? `Some lines of your deck were left out. ${dealt.problems[0]}` : "");
    });
  }

  box.addEventListener("input", () => changed());
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (!submit.disabled) form.requestSubmit(submit);
  });
  form.elements.as_words?.addEventListener("change", updateSubmit);
  form.querySelector("[data-deal]")?.addEventListener("click", deal);
  form.addEventListener("reset", () => {
    clear();
    for (const element of [chips, readBack]) element?.replaceChildren();
    queueMicrotask(updateSubmit);
  });
  // A rule must not linger in a closed box, for whoever picks the phone up next.
  form.closest("dialog").addEventListener("close", (event) => event.target.open || form.reset());
  updateSubmit();
}

for (const form of document.querySelectorAll("form[data-wording]")) mount(form);
