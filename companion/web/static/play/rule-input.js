// The box for a rule or a guess: completions, the read-back, and for the master the review and the deck.

import { runExclusive } from "../actions.js";
import { post, roleApi, tableApi } from "../api.js";
import { make } from "../dom.js";
import { showMessage } from "../messages.js";

const PAUSE_MS = 200;
const REVIEW_PAUSE_MS = 700;

function mount(form) {
  const box = form.elements.text;
  const chips = form.querySelector("[data-completions]");
  const readBack = form.querySelector("[data-read-back]");
  const findings = form.querySelector("[data-findings]");
  const submit = form.querySelector(".primary");
  let timer;
  let revision = 0;
  let reading = null;

  // Nothing can be sent until its read-back has been shown, or it is left to the master.
  function updateSubmit() {
    form.dataset.body = JSON.stringify({ reading });
    submit.disabled = Boolean(readBack) && !reading && !form.elements.as_words.checked;
  }

  function clear() {
    revision += 1;
    reading = null;
    clearTimeout(timer);
    findings?.replaceChildren();
    updateSubmit();
  }

  function changed(pause = PAUSE_MS) {
    clear();
    if (readBack) timer = setTimeout(check, pause);
  }

  function fill(text) {
    box.value = text;
    box.focus();
    changed(0);
  }

  const offer = (label, text) => make("button", { type: "button", onclick: () => fill(text) }, label);

  /** The reply, unless the text has changed meanwhile. */
  async function postText(url) {
    const asked = revision;
    const reply = await post(url, { text: box.value }).catch((error) => (asked === revision ? showMessage(error.message) : undefined));
    return asked === revision ? reply : undefined;
  }

  async function check() {
    const reply = await postText(`${tableApi}/read-back`);
    if (!reply) return;
    chips.replaceChildren(...reply.completions.map((text) => offer(text.trim().split(" ").at(-1), `${text.trim()} `)));
    readBack.replaceChildren(...(reply.reading ? understood(reply) : reply.text ? misunderstood(reply) : []));
    reading = reply.reading;
    updateSubmit();
    if (reading && "review" in form.dataset) timer = setTimeout(review, REVIEW_PAUSE_MS);
  }

  const understood = (reply) => [make("p", { class: "eyebrow" }, "Read as"), make("p", { class: "rule" }, reply.reading)];

  function misunderstood({ text, problem, position, readings, suggestion }) {
    const lines = [make("p", { class: "small" }, problem)];
    if (position !== null && position < text.length) {
      const [, word, rest] = text.slice(position).match(/^(\s*\S*)(.*)$/);
      lines.push(make("p", { class: "small muted" }, text.slice(0, position), make("mark", {}, word), rest));
    }
    const choices = readings.length ? readings : suggestion ? [suggestion] : [];
    return [...lines, make("div", { class: "menu" }, ...choices.map((each) => offer(each, each)))];
  }

  async function review() {
    const found = await postText(`${roleApi}/review`);
    if (!found) return;
    if (found.refusal) return findings.replaceChildren(make("p", { class: "notice" }, found.refusal));
    const picture = (svg) => {
      const alt = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement.getAttribute("aria-label");
      return make("img", { class: "drawing", alt, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    };
    findings.replaceChildren(
      make("p", {}, "Difficulty: ", make("b", {}, found.level)),
      ...found.warnings.map((warning) => make("p", { class: "notice small" }, warning)),
      ...["white", "black"].flatMap((stone) => [
        make("p", { class: "eyebrow" }, `These would be ${"graphs" in document.body.dataset ? stone === "white" : stone}`),
        make("div", { class: "examples" }, ...found[stone].map(picture)),
      ]),
    );
  }

  function deal() {
    const body = new FormData();
    body.set("level", form.querySelector("[data-level]").value);
    const [deck] = form.querySelector("[data-own-deck]").files;
    if (deck) body.set("deck", deck);
    runExclusive(async () => {
      const dealt = await post(`${roleApi}/deal`, body);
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
