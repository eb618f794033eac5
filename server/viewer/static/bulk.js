// Asking before several operations are approved at once. The question lists every one.

import { warningsOf } from "./case.js";
import { confirmed } from "./dialogs.js";
import { el } from "./dom.js";
import { counted, kindBadge, percent, words } from "./parts.js";

function risks(shown) {
  const { confidence, restated } = shown.operation;
  return [
    confidence !== null && el("p.reason", `${percent(confidence)} sure`),
    restated && words(`Rewords its core: ${restated}`, "p.reason"),
    shown.losses.map((phrase) => words(`Drops: ${phrase}`, "p.trouble")),
    warningsOf(shown).map((warning) => words(warning, "p.trouble")),
  ];
}

/** Those that are not safe come first, each with what is at risk. */
export function confirmApproval(cases, remark) {
  const line = (shown) =>
    el("li", kindBadge(shown.operation.kind), el("div", words(shown.operation.content), !shown.safe && risks(shown)));
  const list = el("ul.listing", { tabindex: 0 }, cases.toSorted((one, other) => one.safe - other.safe).map(line));
  return confirmed(`Approve ${counted(cases.length, "operation")}?`, [el("p", remark), list], "Approve");
}

export function whatIsRisked(cases) {
  const risky = cases.filter((shown) => !shown.safe).length;
  const caution = risky ? ` ${risky} of them, listed first, may be wrong or take something out of memory.` : "";
  return `Everything listed in the queue is applied as drafted.${caution}`;
}

export function bulkNews({ decided, stale, refused }) {
  const news = `${counted(decided.length, "operation")} approved.`;
  const skipped = stale.length + refused.length;
  if (!skipped) return [news, "done"];
  const reasons = [...refused, ...stale.map((operation) => operation.note)];
  return [`${news} ${skipped} skipped. ${reasons.slice(0, 3).join(" ")}`, "failed"];
}
