// Operations that left the queue with no verdict are announced until the reader has seen that.

import { el } from "./dom.js";
import { overview } from "./overview.js";
import { linked, words } from "./parts.js";
import { forThisBrowser } from "./storage.js";
import { secondThoughts } from "./undo.js";

let seenUpTo = Number(forThisBrowser.get("withdrawn"));

export function withdrawals() {
  const unseen = overview.withdrawn.filter((operation) => Date.parse(operation.decided_at) > seenUpTo);
  if (!unseen.length) return null;
  const dismiss = () => {
    seenUpTo = Math.max(...unseen.map((operation) => Date.parse(operation.decided_at)));
    forThisBrowser.set("withdrawn", seenUpTo);
    notice.remove();
  };
  const line = (operation) =>
    el("li", words(operation.content), el("p.reason", linked(operation.note ?? ""), secondThoughts(operation)));
  const notice = el(
    "section.warning.withdrawn",
    el("h3", "Withdrawn"),
    el("ul", unseen.map(line)),
    el("button", { type: "button", onclick: dismiss }, "Dismiss"),
  );
  return notice;
}
