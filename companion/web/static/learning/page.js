// Learn my set.

import { attempt, on } from "../actions.js";
import { post } from "../api.js";

on("submit", "#look", (form, event) => {
  event.preventDefault();
  attempt(async () => {
    await post("/api/host/learn/look", new FormData(form));
    location.assign(form.dataset.found);
  }, "Looking at the table…");
});

on("click", "[data-learn]", (button) =>
  attempt(async () => {
    const { kept } = await post("/api/host/learn/refit");
    location.assign(button.dataset.learn + (kept ? "" : "&unchanged=1"));
  }, "Learning…"),
);
