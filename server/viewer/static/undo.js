// Taking approvals back, and putting an operation in the queue again.

import { dialog } from "./dialogs.js";
import { el } from "./dom.js";
import { toast } from "./notices.js";
import { counted, section, words } from "./parts.js";
import { address, go, here, redraw } from "./place.js";
import { get, post } from "./server.js";
import { perform } from "./typeahead.js";

function listing(title, texts) {
  const lines = texts.map((text) => el("li", words(text, "span")));
  return texts.length > 0 && section(title, el("ul.listing", { tabindex: 0 }, lines));
}

/** Ask, and undo one operation or else the last batch. Gives the operations undone, or null. */
export async function undo(id) {
  const { operations, removed, restored, detached } = await get("undoing", { id });
  const one = operations.length === 1;
  const requeue = el("input", { type: "checkbox", checked: true });
  const drafted = operations.every((operation) => operation.draft_id);
  const body = [
    listing("Leaves memory", removed),
    listing("Comes back", restored),
    listing("Is no longer evidence", detached),
    drafted && el("label.check", requeue, `Put ${one ? "it" : "them"} back in the queue`),
  ];
  const ids = operations.map((operation) => operation.id);
  const act = () => post("undo", { ids, requeue: drafted && requeue.checked });
  const question = one ? "Undo this?" : `Undo these ${counted(ids.length, "approval")}?`;
  const done = await dialog(question, body, { verb: "Undo", act });
  if (done) toast(drafted && requeue.checked ? "Undone, and back in the queue." : "Undone.");
  return done && operations;
}

async function undoOnPage(operation) {
  if (!(await undo(operation.id))) return;
  // The core on show may be the one that the undo removed.
  const removes = !["attach", "reword", "retire"].includes(operation.kind);
  if (removes && operation.core_id.startsWith(here().values.id)) go(address("long"));
  else redraw();
}

async function requeue({ id }) {
  await post("undo", { ids: [id], requeue: true });
  go(address("review", { id }));
}

/** What can still be done about an operation, if anything. */
export function secondThoughts(operation) {
  const button = (label, act) =>
    el("button.quiet", { type: "button", onclick: () => perform(() => act(operation)) }, label);
  if (operation.status === "pending") return el("a", { href: address("review", { id: operation.id }) }, "Review it");
  if (operation.status === "approved") return button("Undo", undoOnPage);
  const ended = ["undone", "rejected", "withdrawn"].includes(operation.status);
  return ended && operation.draft_id && button("Review it again", requeue);
}
