// The keyboard, and the sheet that explains it.

import { dialog } from "./dialogs.js";
import { el } from "./dom.js";
import { address, go, here } from "./place.js";
import { switchTheme } from "./theme.js";
import { isBusy, isTyping, noteEscape, noteIntent, press } from "./typeahead.js";

const SHEET = {
  Review: {
    a: "Approve",
    "a Enter": "Approve without the short wait",
    e: "Edit, and approve",
    d: "Deny with a critique",
    r: "Reject",
    w: "Attach, and keep the core's words",
    f: "Force a rewording",
    u: "Undo the last approval or batch",
    S: "Approve the safe ones",
    A: "Approve everything listed",
  },
  Anywhere: {
    "j k": "Next, previous",
    "[ ]": "Turn the page",
    "1–9": "Go to a page in the margin",
    "/": "Search",
    t: "Light or dark",
    "?": "This sheet",
    "Tab Enter": "Say yes to a question",
  },
};

export function showKeys() {
  const line = ([keys, meaning]) => [
    el(
      "dt",
      keys.split(" ").map((key) => el("kbd", key)),
    ),
    el("dd", meaning),
  ];
  const group = ([title, keys]) => el("section", el("h3", title), el("dl", Object.entries(keys).map(line)));
  return dialog("Keys", el("div.sheet", Object.entries(SHEET).map(group)));
}

function stepThroughRows(by) {
  const rows = [...document.querySelectorAll("main a.row")];
  const place = rows.indexOf(document.activeElement);
  rows[place < 0 ? 0 : place + by]?.focus();
}

const follow = (link) => link && go(link.hash);
export const turn = (rel) => follow(document.querySelector(`main a[rel=${rel}]`));

async function search() {
  if (here().name === "search") document.getElementById("query")?.select();
  else await go(address("search"));
}

const ANYWHERE = {
  j: { run: () => stepThroughRows(1) },
  k: { run: () => stepThroughRows(-1) },
  "[": { run: () => turn("prev") },
  "]": { run: () => turn("next") },
  "/": { run: search, takesText: true },
  t: { run: switchTheme },
  "?": { run: showKeys },
};

export function commandAnywhere(key) {
  const link = /^[1-9]$/.test(key) && document.querySelectorAll("#pages a")[key - 1];
  return link ? { run: () => follow(link) } : ANYWHERE[key];
}

function isOurs(event) {
  // These keep their usual jobs, of scrolling and of following links, unless they are part of a run of typing.
  if ([" ", "Enter", "Backspace"].includes(event.key)) return isBusy() || isTyping();
  return [...event.key].length === 1;
}

export function listen() {
  addEventListener("pointerdown", noteIntent);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") noteEscape();
    const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (chord || event.defaultPrevented || document.querySelector("dialog[open], form.sign-in")) return;
    if (event.target.closest("dialog, form.verdict")) return;
    if (event.target.matches("textarea, select, input:not([type=checkbox])")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (!isOurs(event)) return;
    event.preventDefault();
    // A key held down may move, but must never give a run of verdicts.
    if (!event.repeat || (["j", "k"].includes(event.key) && !isBusy())) press(event.key);
  });
}
