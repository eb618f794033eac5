// Asking before several operations are approved at once. The question lists every one.

import { confirmed } from "./dialogs.js";
import { el } from "./dom.js";
import { counted, kindBadge, words } from "./parts.js";

export function confirmApproval(operations, remark) {
  const line = (operation) => el("li", kindBadge(operation.kind), words(operation.content, "span"));
  const list = el("ul.listing", { tabindex: 0 }, operations.map(line));
  return confirmed(`Approve ${counted(operations.length, "operation")}?`, [el("p", remark), list], "Approve");
}

export function whatIsRisked(cases) {
  const risky = cases.filter((shown) => !shown.safe).length;
  const caution = risky ? ` ${risky} of them may be wrong or may take something out of memory.` : "";
  return `Everything listed in the queue is applied as drafted.${caution}`;
}

export function bulkNews({ decided, stale, refused }) {
  const news = `${counted(decided.length, "operation")} approved.`;
  const skipped = stale.length + refused.length;
  if (!skipped) return [news, "done"];
  const reasons = [...refused, ...stale.map((operation) => operation.note)];
  return [`${news} ${skipped} skipped. ${reasons.slice(0, 3).join(" ")}`, "failed"];
}
