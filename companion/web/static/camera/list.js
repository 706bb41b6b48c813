// Keeps the host's page of cameras up to date.

import "../actions.js";
import { get } from "../api.js";
import { morph } from "../morph.js";

const REFRESH_MS = 3000;

setInterval(async () => {
  const reply = !document.hidden && (await get("/api/host/cameras").catch(() => null));
  if (reply) morph(document.getElementById("cameras"), reply.html);
}, REFRESH_MS);
