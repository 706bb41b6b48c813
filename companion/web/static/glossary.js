// Makes the game's words, wherever a page's text uses them, into links that open the picture glossary.

import { make } from "./dom.js";
import { showMessage } from "./messages.js";

const dialog = document.getElementById("words-dialog");
const entries = dialog.querySelector(".glossary");
const words = Object.entries(JSON.parse(dialog.dataset.words));
// "Student 2" and "Koan 3" are names.
const WORD = new RegExp(`\\b(?:${words.map(([, forms]) => `(${forms})`).join("|")})\\b(?! \\d)`, "gi");
const PROSE = "p, h2, li, dd";
// Controls have taps of their own, and nothing about a verdict may look different from across the table.
const LEFT_ALONE = "a, button, label, summary, select, textarea, svg, .glossary, .koan-editor, .verdict, .hint, .peek, .secret, .code, .own-turn, .unbroken, [data-read-back] mark, [role=alert], #confirm";

/** Links the first use of each word in a paragraph. */
function link(block) {
  const linked = new Set([...block.querySelectorAll(".word")].map((each) => each.hash.slice(1)));
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    if (text.parentElement.closest(`${PROSE}, ${LEFT_ALONE}`) !== block) continue;
    const parts = [];
    let end = 0;
    for (const found of text.data.matchAll(WORD)) {
      const [slug] = words[found.slice(1).findIndex(Boolean)];
      if (linked.has(slug)) continue;
      linked.add(slug);
      parts.push(text.data.slice(end, found.index), make("a", { class: "word", href: `${dialog.dataset.address}#${slug}` }, found[0]));
      end = found.index + found[0].length;
    }
    // In one element, since a flex container would set each part apart.
    if (parts.length) text.replaceWith(make("span", {}, parts, text.data.slice(end)));
  }
}

function linkWithin(elements) {
  const blocks = new Set(elements.flatMap((element) => [element.closest(PROSE), ...element.querySelectorAll(PROSE)]));
  for (const block of blocks) if (block && !block.closest(LEFT_ALONE)) link(block);
  changes.takeRecords();
}

const changes = new MutationObserver((records) => {
  const nodes = records.flatMap((record) => (record.type === "childList" ? [...record.addedNodes] : [record.target]));
  linkWithin(nodes.map((node) => (node instanceof Element ? node : node.parentElement)).filter((each) => each?.isConnected));
});

async function show(slug) {
  if (!dialog.open) dialog.showModal();
  if (!entries.children.length) {
    const response = await fetch(dialog.dataset.address).catch(() => null);
    if (!response?.ok) return showMessage("The glossary could not be fetched; check the Wi-Fi, and try again.");
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    entries.replaceChildren(...page.querySelector("main .glossary").children);
    // Its ids are only for its own page.
    for (const entry of entries.querySelectorAll("[id]")) {
      entry.dataset.entry = entry.id;
      entry.removeAttribute("id");
    }
  }
  const entry = slug && entries.querySelector(`[data-entry="${slug}"]`);
  entries.scrollTop = 0;
  if (!entry) return;
  entry.focus({ preventScroll: true });
  entry.scrollIntoView({ block: "start" });
}

document.addEventListener("click", (event) => {
  const opener = event.target.closest?.("a.word, [data-open=words]");
  if (!opener) return;
  event.preventDefault();
  // After any other handler of the tap, which may close the dialogs that are open.
  setTimeout(show, 0, opener.hash?.slice(1));
});
changes.observe(document.body, { childList: true, characterData: true, subtree: true });
linkWithin([document.body]);
