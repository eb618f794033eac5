// Telling the reader what happened.

import { el, fill } from "./dom.js";
import { linked } from "./parts.js";
import { redraw } from "./place.js";
import { Locked } from "./server.js";

const TOAST_MILLISECONDS = { done: 4000, failed: 12_000, refused: 6000 };
const fading = {};

/** A refused key has a shelf of its own, so that neither it nor the news of a verdict hides the other. */
export function toast(message, tone = "done") {
  const shelf = document.getElementById(tone === "refused" ? "refusal" : "toast");
  fill(shelf, message && el(`p.${tone}`, { onclick: () => fill(shelf) }, linked(message)));
  clearTimeout(fading[shelf.id]);
  fading[shelf.id] = setTimeout(() => fill(shelf), TOAST_MILLISECONDS[tone]);
}

export function report(error) {
  if (error instanceof Locked) redraw();
  else toast(error.message, "failed");
}
