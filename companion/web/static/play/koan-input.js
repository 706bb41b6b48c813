// Gets a koan into the game, for master and student alike: from an editor, or from the phone's camera.
// Most pages never open an editor, so each is fetched only when it is first wanted.

import { runExclusive, announceMove, openDialog } from "../actions.js";
import { formOf, post, roleApi } from "../api.js";
import { loadStyles } from "../dom.js";

const camera = document.getElementById("camera");
let whenTaken;

/** Opens the table's kind of editor on `koan`, which may be null. `save` gets one koan, or two after a split.
 * `coaching` is a line to show above it, and the other `options` are `mountEditor`'s. */
export async function editKoan(koan, colours, save, { coaching = "", ...options } = {}) {
  if ("graphs" in document.body.dataset) {
    const { editGraph } = await import("../graphs/editor.js");
    // Not awaited, so that the page does not count as busy for as long as the editor is open.
    editGraph({ graph: koan, title: koan ? "Change the graph" : "Build a graph", action: options.saveLabel ?? "Save" }).then(
      (graph) => graph && runExclusive(() => save([graph])),
    );
    return;
  }
  const [{ mountEditor }] = await Promise.all([import("../editor/editor.js"), loadStyles(new URL("../editor/editor.css", import.meta.url))]);
  const dialog = openDialog("editor");
  const line = dialog.querySelector(".coaching");
  line.textContent = coaching;
  line.hidden = !coaching;
  const onSave = async (koans) => {
    await save(koans);
    dialog.close();
  };
  const editor = mountEditor(line.nextElementSibling, { koan, colours, ...options, post, onSave, onCancel: () => dialog.close() });
  dialog.addEventListener("close", () => editor.destroy(), { once: true });
}

export function takePhoto(use) {
  whenTaken = use;
  camera.click();
}

/** Posts a picture as the role's `move`, with any other `fields` that have a value. */
export function sendPicture(move, picture, fields = {}) {
  return runExclusive(async () => {
    const most = Number(camera.dataset.mostBytes);
    if (picture.size > most) throw new Error(`That is too large; send a picture of at most ${most / 2 ** 20} MB.`);
    await post(`${roleApi}/${move}`, formOf({ picture, ...fields }));
    announceMove(move);
  }, "Reading the picture…");
}

camera.addEventListener("change", () => {
  if (camera.files.length) whenTaken?.(camera.files[0]);
  camera.value = "";
});
