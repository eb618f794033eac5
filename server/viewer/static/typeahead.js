// Keys take effect one at a time and in order, however slow the server is. None is dropped without a word.

import { justKeyed, letStand, takeBack } from "./mistyped.js";
import { report, toast } from "./notices.js";

// Once keys look like words, none is a command until the hands have rested this long.
const REST_MILLISECONDS = 3000;
// An approval waits this long, in case its key is the first letter of a word.
const SETTLE_MILLISECONDS = 600;
// What may follow it meanwhile: moves and approvals, and then a form's key with the capital that opens a sentence.
const COMMANDS = /^[ajk]*(?:$|[de]\p{Lu})/u;
// After these, letters are meant for a field that is not there yet.
const FIELD = /^[ajk]*[de/]/;
const TYPING = "That looked like typing, so it did nothing. Keys work again after Escape or a pause; ? lists them.";

const waiting = [];
let page = { ready: () => null, commandFor: () => null };
let running = false;
let typingUntil = 0;
let mistyped = [];
// Ends the wait of an approval, with whether it is to go ahead.
let endSettling = null;

export class KeyRefused extends Error {}

export const isTyping = () => performance.now() < typingUntil;
export const isBusy = () => running;
const waitingKeys = () => waiting.map(({ key }) => key).join("");
const fieldIsComing = () => FIELD.test(waitingKeys());

export function noteTyping() {
  typingUntil = performance.now() + REST_MILLISECONDS;
}

/** A letter that is no command. Gives whether approvals led up to it, which are then taken back. */
export function noteWord() {
  const approvals = justKeyed();
  letStand();
  mistyped.push(...approvals);
  endSettling?.(false);
  noteTyping();
  return approvals.length > 0;
}

/** A click, or a yes to a question, is no part of a word. */
export function noteIntent() {
  typingUntil = 0;
  letStand();
}

export function noteEscape() {
  endSettling?.(false);
  noteIntent();
}

/** `ready` gives a promise while a page loads. `commandFor` gives a key's `{run, takesText}`, if it has one. */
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
  if (waiting[0]?.key === "Enter") return void waiting.shift();
  const { promise, resolve } = Promise.withResolvers();
  endSettling = resolve;
  setTimeout(resolve, at + SETTLE_MILLISECONDS - performance.now(), true);
  const goesAhead = await promise;
  endSettling = null;
  if (!goesAhead && !isTyping()) throw new KeyRefused("Not approved.");
  if (!goesAhead || !COMMANDS.test(waitingKeys())) throw new KeyRefused(TYPING);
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
  if (command.takesText) letStand();
  await command.run(at);
}

function fail(error) {
  if (error instanceof KeyRefused) {
    if (waiting.splice(0).length || error.message === TYPING) noteTyping();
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
  goOn();
}

function goOn() {
  if (running) return;
  if (mistyped.length) perform(() => takeBack(mistyped.splice(0)));
  else if (waiting.length) perform(next);
}

export function press(key) {
  if (isTyping() && !openField()) return fail(new KeyRefused(TYPING));
  // Enter hurries the approval that waits, and is too late for one that has just been sent.
  if (key === "Enter" && !waiting.length && endSettling) return endSettling(true);
  if (key === "Enter" && !waiting.length && justKeyed().length) return;
  if (!page.commandFor(key) && key !== "Enter" && !fieldIsComing() && justKeyed().length) {
    noteWord();
    fail(new KeyRefused(TYPING));
  } else {
    waiting.push({ key, at: performance.now() });
  }
  goOn();
}
