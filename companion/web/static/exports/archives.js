// Importing an archive.

import { runExclusive, on } from "../actions.js";
import { post } from "../api.js";
import { make } from "../dom.js";
import { showMessage } from "../messages.js";

const line = (text, href) => make("li", {}, href ? make("a", { href }, text) : text);

on("submit", "#import", (form, event) => {
  event.preventDefault();
  runExclusive(async () => {
    const list = document.getElementById("imported");
    list.replaceChildren();
    if (form.elements.archive.files[0].size > form.dataset.mostBytes) {
      throw new Error(`That archive is over ${(form.dataset.mostBytes / 2 ** 20).toLocaleString("en")} MB; export it in parts.`);
    }
    const { lessons, tables, notes } = await post("/api/host/archive", new FormData(form));
    list.replaceChildren(
      ...lessons.map(({ code, name }) => line(`Imported the lesson ${name}`, `/lessons/${code}`)),
      ...tables.map(({ code, name }) => line(`Imported the table ${name}`, `/t/${code}`)),
      ...notes.map((note) => line(note)),
    );
    showMessage(list.children.length ? "" : "That archive has no tables or lessons.");
    form.reset();
  }, "Checking the archive…");
});
