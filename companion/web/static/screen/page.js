// The table screen. Nobody scrolls a TV, so the koans shrink until they all fit.

import { follow } from "../live.js";

const LARGEST_REM = 11;
const SMALLEST_REM = 4;
const koans = document.getElementById("koans");

function fit() {
  for (let size = LARGEST_REM; size >= SMALLEST_REM; size -= 1) {
    koans.style.setProperty("--tile", `${size}rem`);
    if (innerWidth < 900 || koans.getBoundingClientRect().bottom + scrollY <= innerHeight) break;
  }
}

document.addEventListener("updated", fit);
addEventListener("resize", fit);
fit();
follow();
