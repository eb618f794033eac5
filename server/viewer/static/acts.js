// Acting on a record: the buttons, and the questions that they ask.

import { dialog } from "./dialogs.js";
import { el } from "./dom.js";
import { field } from "./fields.js";
import { toast } from "./notices.js";
import { overview, scopeName } from "./overview.js";
import { once, words } from "./parts.js";
import { address, go, here, redraw } from "./place.js";
import { post } from "./server.js";
import { perform } from "./typeahead.js";

const line = (id, value) => el("input", { id, type: "text", value, dir: "auto", autocomplete: "off" });
const text = (id) => el("textarea", { id, rows: 2, dir: "auto", required: true });

function scopePicker(chosen) {
  const option = ([value, name]) => el("option", { value, selected: value === chosen }, name);
  return el("select", { id: "to-scope" }, overview.scopes.map(option));
}

function done(news) {
  toast(news);
  redraw();
}

async function correct({ id, content }) {
  const box = text("corrected");
  box.value = content;
  const body = [field("What is true now", box), el("p.reason", "The old words stay as history.")];
  const act = () => post("correct", { id, content: box.value });
  const core = await dialog("Correct this core", body, { verb: "Correct", act, focus: box });
  if (!core) return;
  toast("Corrected.");
  go(address("record", { id: core.id }));
}

async function retire({ id, content }) {
  const reason = line("reason");
  const body = [words(content), el("p.reason", "It leaves recall and stays as history."), field("Reason", reason)];
  const act = () => post("retire", { id, reason: reason.value });
  if (await dialog("Retire this core?", body, { verb: "Retire", act })) done("Retired.");
}

async function move({ id, scope, paths }) {
  const [to, glob] = [scopePicker(scope), line("paths", paths)];
  const body = [field("Scope", to), field("Only for these files (a glob)", glob)];
  const act = () => post("move", { id, scope: to.value, paths: glob.value });
  if (await dialog("Move this core", body, { verb: "Move", act })) done(`Moved to ${scopeName(to.value)}.`);
}

async function pin({ id, pinned }) {
  await post(pinned ? "unpin" : "pin", { id });
  done(pinned ? "Unpinned." : "Pinned.");
}

async function forget({ id, content }, tier) {
  const now = el("input", { type: "checkbox" });
  const consequence = "It is erased for good, with all that quotes it. This cannot be undone.";
  const body = [words(content), el("p.warning", consequence), el("label.check", now, "Erase it now, not tonight")];
  const act = () => post("forget", { id, now: now.checked });
  const report = await dialog("Forget this?", body, { verb: "Forget", act });
  if (!report) return;
  go(address(tier));
  toast("Forgotten.");
  const alike = report.resembling.map((like) => el("a", { href: address("record", { id: like.id }) }, like.content));
  const left = [...alike, ...report.out_of_reach].map((each) => el("li", each));
  if (left.length) await dialog("Forgotten, but these remain", el("ul.listing", left));
}

async function keep({ id }) {
  await post("promote", { id });
  done("Kept, in its own words.");
}

async function complete({ id }) {
  await post("complete", { id });
  done("Completed.");
}

async function addNote() {
  const [note, topic, scope] = [text("note"), line("topic"), scopePicker(here().values.scope ?? "global")];
  const body = [field("Note", note), field("Topic", topic), field("Scope", scope)];
  const act = () => post("add", { content: note.value, topic: topic.value || null, scope: scope.value });
  if (await dialog("Add a note", body, { verb: "Add", act, focus: note })) done("Noted, for the next sleep.");
}

const button = (label, act) => el("button", { type: "button", onclick: once(() => perform(act)) }, label);

export const addButton = () => button("Add a note", addNote);

export const keepButton = (entry) =>
  entry.status === "short" && entry.outcome !== "drafted" && button("Keep", () => keep(entry));

export const completeButton = (intent) => intent.status === "open" && button("Complete", () => complete(intent));

export const coreButtons = (core) => [
  core.status === "current" && [
    button("Correct", () => correct(core)),
    button("Retire", () => retire(core)),
    button("Move", () => move(core)),
    button(core.pinned ? "Unpin" : "Pin", () => pin(core)),
  ],
  button("Forget", () => forget(core, "long")),
];

export const briefButton = ({ id, summary }) => button("Forget", () => forget({ id, content: summary }, "briefs"));
export const entryButtons = (entry) => [keepButton(entry), button("Forget", () => forget(entry, "short"))];
export const intentButtons = (intent) => [completeButton(intent), button("Forget", () => forget(intent, "near"))];
