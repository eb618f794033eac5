// Keys take effect one at a time and in order, however slow the server is. None is dropped without a word.

import { report, toast } from "./notices.js";

// Once keys look like words, none is a command until the hands have rested this long.
const REST_MILLISECONDS = 1000;
// A verdict waits this long, in case its key is the first letter of a word.
const SETTLE_MILLISECONDS = 250;
const TYPING = "That looked like typing, so it did nothing. Keys work again after a pause; ? lists them.";

const waiting = [];
let page = { ready: () => null, commandFor: () => null };
let running = false;
let typingUntil = 0;

export class KeyRefused extends Error {}

export const isTyping = () => performance.now() < typingUntil;
export const isBusy = () => running;

export function noteTyping() {
  typingUntil = performance.now() + REST_MILLISECONDS;
}

/** `ready` gives a promise while a page loads. `commandFor` gives a key's `{run, takesText, asks}`, if it has one. */
export function obey(commands) {
  page = commands;
}

/** Keys that were pressed for another state of the page must not reach this one. */
export function refuseWaiting(why) {
  const keys = waiting.splice(0).map(({ key }) => key);
  if (!keys.length) return;
  noteTyping();
  toast(`${why} These keys did nothing: ${keys.join("")}`, "refused");
}

/** Wait to see whether the key pressed `at` that time was a command or the start of a word. */
export async function settle(at) {
  await new Promise((resolve) => setTimeout(resolve, at + SETTLE_MILLISECONDS - performance.now()));
  let asked = false;
  for (const { key } of waiting) {
    const command = page.commandFor(key);
    if (!command || asked) throw new KeyRefused(TYPING);
    if (command.takesText) return;
    asked = command.asks;
  }
}

const openField = () => document.querySelector("form.verdict:not([inert]) textarea, #query:focus");

/** What was typed before the field appeared. Enter sends a search, but never a verdict that nobody has read. */
function typeInto(field) {
  field.focus();
  while (waiting.length && waiting[0].key !== "Enter") {
    const { key } = waiting.shift();
    const end = field.selectionEnd;
    if (key === "Backspace") field.setRangeText("", Math.max(0, end - 1), end, "end");
    else field.setRangeText(key, field.selectionStart, end, "end");
  }
  field.dispatchEvent(new Event("input", { bubbles: true }));
  if (field.id !== "query") return refuseWaiting("Check what you typed, then press Enter.");
  if (waiting.shift()) field.form.requestSubmit();
}

async function next() {
  await page.ready();
  if (!waiting.length) return;
  const field = openField();
  if (field) return typeInto(field);
  const { key, at } = waiting.shift();
  const command = page.commandFor(key);
  if (!command) throw new KeyRefused(TYPING);
  await command.run(at);
}

function fail(error) {
  if (error instanceof KeyRefused) {
    waiting.length = 0;
    noteTyping();
    toast(error.message, "refused");
  } else {
    report(error);
    refuseWaiting("What came before them failed.");
  }
}

/** Do something that a click or a form began. Keys pressed meanwhile wait for it. */
export async function perform(act) {
  if (running) return toast("Nightcap is still busy with the last step, so that did nothing.", "refused");
  running = true;
  try {
    await act();
  } catch (error) {
    fail(error);
  }
  running = false;
  if (waiting.length) perform(next);
}

export function press(key) {
  if (isTyping() && !openField()) return fail(new KeyRefused(TYPING));
  waiting.push({ key, at: performance.now() });
  if (!running) perform(next);
}
