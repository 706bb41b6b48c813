// A Pi with no internet does not know the date, so the host's browser offers its own. The server decides.

import { post } from "../api.js";

const clock = document.getElementById("clock");
try {
  const reply = await post("/api/host/machine/clock", { now: Math.round(Date.now() / 1000) });
  const shown = new Date().toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" });
  clock.textContent = reply.set ? `It did not know the date, so it took this device’s: ${shown}.` : "Its clock is right.";
} catch (error) {
  clock.textContent = error.message;
}
