// Copying a post, and drawing all koans into one picture, which is the kind of upload that every forum takes.

import { runExclusive, on } from "../actions.js";
import { showMessage } from "../messages.js";

const [WIDTH, HEIGHT] = [320, 180];
const CAPTION = 36;
const GAP = 12;
// Phones refuse to draw a canvas much larger than this many koans make.
const MOST_KOANS = 120;

async function drawSheet() {
  const koans = [...document.querySelectorAll("#sheet li")].slice(-MOST_KOANS);
  const columns = Math.min(koans.length, koans.length > 30 ? 6 : 3);
  const canvas = document.createElement("canvas");
  canvas.width = GAP + columns * (WIDTH + GAP);
  canvas.height = GAP + Math.ceil(koans.length / columns) * (HEIGHT + CAPTION + GAP);
  const context = canvas.getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.font = "18px system-ui, sans-serif";
  for (const [index, koan] of koans.entries()) {
    const left = GAP + (index % columns) * (WIDTH + GAP);
    const top = GAP + Math.floor(index / columns) * (HEIGHT + CAPTION + GAP);
    context.fillStyle = "#efece5";
    context.fillRect(left, top, WIDTH, HEIGHT);
    const source = koan.querySelector(".drawing") ?? koan.querySelector(".photo");
    if (source) {
      const image = Object.assign(new Image(), { src: source.src });
      await image.decode();
      const scale = Math.min(WIDTH / image.width, HEIGHT / image.height);
      const [width, height] = [image.width * scale, image.height * scale];
      context.drawImage(image, left + (WIDTH - width) / 2, top + (HEIGHT - height) / 2, width, height);
    }
    const { stone, caption } = koan.dataset;
    if (stone) {
      context.beginPath();
      context.arc(left + 10, top + HEIGHT + 18, 8, 0, 2 * Math.PI);
      context.fillStyle = stone;
      context.fill();
      context.stroke();
    }
    context.fillStyle = "#22201c";
    context.fillText(caption, left + (stone ? 26 : 0), top + HEIGHT + 24);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}

on("click", "[data-sheet]", (button) =>
  runExclusive(async () => {
    const href = URL.createObjectURL(await drawSheet());
    Object.assign(document.createElement("a"), { href, download: button.dataset.sheet }).click();
    showMessage();
  }, "Drawing the picture…"),
);

on("click", "[data-copy-post]", async () => {
  const post = document.getElementById("post");
  post.select();
  // A server on the local network is not a secure context, and there the clipboard can be had only the old way.
  const copied = (await navigator.clipboard?.writeText(post.value).then(() => true, () => false)) || document.execCommand("copy");
  showMessage(copied ? "Copied." : "The text is selected; copy it from the browser’s menu.", 3000);
});
