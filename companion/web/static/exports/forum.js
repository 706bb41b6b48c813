// Copying a post, and drawing all koans into one picture, which is the kind of upload that every forum takes.

import { attempt, on } from "../actions.js";
import { say } from "../messages.js";

const [WIDTH, HEIGHT, CAPTION, GAP] = [320, 180, 36, 12];
// Phones refuse to draw a canvas much larger than this many koans make.
const MOST = 120;

async function sheet() {
  const koans = [...document.querySelectorAll("#sheet li")].slice(-MOST);
  const columns = Math.min(koans.length, koans.length > 30 ? 6 : 3);
  const canvas = document.createElement("canvas");
  canvas.width = GAP + columns * (WIDTH + GAP);
  canvas.height = GAP + Math.ceil(koans.length / columns) * (HEIGHT + CAPTION + GAP);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.font = "18px system-ui, sans-serif";
  for (const [index, koan] of koans.entries()) {
    const left = GAP + (index % columns) * (WIDTH + GAP);
    const top = GAP + Math.floor(index / columns) * (HEIGHT + CAPTION + GAP);
    pen.fillStyle = "#efece5";
    pen.fillRect(left, top, WIDTH, HEIGHT);
    const source = koan.querySelector(".drawing") ?? koan.querySelector(".photo");
    if (source) {
      const image = Object.assign(new Image(), { src: source.src });
      await image.decode();
      const scale = Math.min(WIDTH / image.width, HEIGHT / image.height);
      const [width, height] = [image.width * scale, image.height * scale];
      pen.drawImage(image, left + (WIDTH - width) / 2, top + (HEIGHT - height) / 2, width, height);
    }
    const { stone, caption } = koan.dataset;
    if (stone) {
      pen.beginPath();
      pen.arc(left + 10, top + HEIGHT + 18, 8, 0, 2 * Math.PI);
      pen.fillStyle = stone;
      pen.fill();
      pen.stroke();
    }
    pen.fillStyle = "#22201c";
    pen.fillText(caption, left + (stone ? 26 : 0), top + HEIGHT + 24);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}

on("click", "[data-sheet]", (button) =>
  attempt(async () => {
    const href = URL.createObjectURL(await sheet());
    Object.assign(document.createElement("a"), { href, download: button.dataset.sheet }).click();
    say();
  }, "Drawing the picture…"),
);

on("click", "[data-copy-post]", async () => {
  const post = document.getElementById("post");
  post.select();
  // A server on the local network is not a secure context, and there the clipboard can be had only the old way.
  const copied = (await navigator.clipboard?.writeText(post.value).then(() => true, () => false)) || document.execCommand("copy");
  say(copied ? "Copied." : "The text is selected; copy it from the browser’s menu.", 3000);
});
