// Keeps the page up to date. Each request waits at the server until something differs from what the page has.

import { on, openDialog } from "./actions.js";
import { roleApi, sleep } from "./api.js";
import { morph } from "./morph.js";

// The server answers within 25 s, so a request older than this died unnoticed.
const DEAD_MS = 35_000;
const offline = document.getElementById("offline");
const choices = Object.fromEntries(new URLSearchParams(location.search));
let tag = document.body.dataset.tag;
let waiting = new AbortController();

/** Changes what the page is looking at, such as {koan: id}. */
export function choose(changes) {
  if (Object.entries(changes).every(([name, value]) => (choices[name] ?? "") === value)) return;
  Object.assign(choices, changes);
  waiting.abort("woken");
}

async function refresh(signal) {
  const query = new URLSearchParams({ ...Object.fromEntries(Object.entries(choices).filter(([, value]) => value)) });
  // After a break, ask for everything at once: that proves the connection without a wait.
  query.set("after", offline.hidden ? tag : "");
  const response = await fetch(`${roleApi}/parts?${query}`, { signal });
  if (response.status === 403 || response.status === 404) {
    location.replace(`/t/${roleApi.split("/")[3]}`);
    return sleep(DEAD_MS);
  }
  if (!response.ok) throw new Error(response.statusText);
  if (response.status === 200) {
    const reply = await response.json();
    for (const [id, html] of Object.entries(reply.parts)) morph(document.getElementById(id), html);
    if (reply.parts.koans || reply.parts.log) watchTiles();
    tag = reply.tag;
    document.dispatchEvent(new Event("updated"));
  }
  offline.hidden = true;
  if (response.headers.has("Retry-After")) await Promise.race([sleep(1000 * response.headers.get("Retry-After")), aborted(signal)]);
}

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      target.toggleAttribute("data-near", true);
      nearing.unobserve(target);
    }
  },
  { rootMargin: "150px" },
);

function watchTiles() {
  nearing.disconnect();
  for (const tile of document.querySelectorAll(".sorted li:not([data-near])")) nearing.observe(tile);
}

const aborted = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));

export async function follow() {
  watchTiles();
  for (;;) {
    const mine = (waiting = new AbortController());
    // A browser allows only six connections to a server, so a hidden page gives its own up.
    if (document.hidden) {
      await aborted(mine.signal);
      continue;
    }
    const timer = setTimeout(() => mine.abort("dead"), DEAD_MS);
    try {
      await refresh(mine.signal);
    } catch {
      if (mine.signal.reason !== "woken") {
        offline.hidden = false;
        await Promise.race([sleep(1500), aborted(mine.signal)]);
      }
    }
    clearTimeout(timer);
  }
}

const wake = () => waiting.abort("woken");
document.addEventListener("visibilitychange", wake);
addEventListener("online", wake);
addEventListener("pageshow", (event) => event.persisted && wake());

on("click", "[data-whole]", () => choose({ whole: "yes" }));
on("click", "[data-zoom]", (tile) => {
  const dialog = openDialog("zoom");
  dialog.querySelector("h2").textContent = tile.querySelector(".caption").textContent;
  dialog.dataset.koan = tile.dataset.zoom;
  const copy = dialog.querySelector("[data-copy]");
  if (copy) copy.hidden = !tile.querySelector(".drawing") || !document.querySelector("[data-edit='']");
  const looks = tile.querySelector(".looks").cloneNode(true);
  for (const image of looks.querySelectorAll("img")) image.src = image.src.replace("&compact", "");
  dialog.querySelector(".zoomed").replaceChildren(looks);
});
