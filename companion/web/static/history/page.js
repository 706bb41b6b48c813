// Steps through the replay of a round.

import { on } from "../actions.js";

on("change", "[data-step]", (slider) => location.replace(`?step=${slider.value}`));

addEventListener("keydown", (event) => {
  const way = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (way && !modified && !event.target.matches("input")) document.querySelector(`.stepper [rel=${way}]`)?.click();
});
