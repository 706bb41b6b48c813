// The page “Learn my set”: sends each step's picture, and starts the learning.

import { runExclusive, on } from "../actions.js";
import { post } from "../api.js";

on("submit", "#look", (form, event) => {
  event.preventDefault();
  runExclusive(async () => {
    await post(`/api/host/learn/look${location.search}`, new FormData(form));
    location.assign(form.dataset.found);
  }, "Looking at the table…");
});

on("click", "[data-learn]", (button) =>
  runExclusive(async () => {
    const { kept } = await post(`/api/host/learn/refit${location.search}`);
    location.assign(button.dataset.learn + (kept ? "" : "&unchanged=1"));
  }, "Learning…"),
);
