// The page on which one joins a table. A seat's link has its key after the #, where no server or log sees it.

import "../actions.js";

const returning = document.getElementById("return");
if (returning && location.hash.length > 1) {
  const form = returning.querySelector("form");
  form.elements.key.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  returning.open = true;
  form.querySelector("button").focus();
}
