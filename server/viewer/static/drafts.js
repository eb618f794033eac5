// Every draft there has been, and one draft in full.

import { caseCard } from "./case.js";
import { el } from "./dom.js";
import { heading, nothing, pager, rows, shortId, words } from "./parts.js";
import { address } from "./place.js";
import { draftFacts, draftRow } from "./rows.js";
import { get } from "./server.js";
import { secondThoughts } from "./undo.js";

export async function draftsPage(values) {
  const listed = await get("drafts", values);
  return {
    body: [
      heading("Drafts", "Every attempt and the verdicts on it, newest first."),
      rows(listed.items, draftRow) || nothing("No drafts", "Each sleep that finds something to keep writes one."),
      pager(listed),
    ],
  };
}

export function decidedCard(shown) {
  const action = secondThoughts(shown.operation);
  return caseCard(shown, action && el("footer.case-link", action));
}

export async function draftPage(values) {
  const listed = await get("draft", values);
  const { draft } = listed;
  const attempt = ({ id, attempt }) =>
    el("a.tab", { href: address("draft", { id }), "aria-current": id === draft.id && "true" }, `Attempt ${attempt}`);
  return {
    body: [
      heading(`Draft ${shortId(draft.id)}`, null, draft.chain.length > 1 && draft.chain.map(attempt)),
      draftFacts(draft),
      draft.summary && words(draft.summary),
      listed.items.map(decidedCard),
      pager(listed),
    ],
  };
}
