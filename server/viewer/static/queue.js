// What surrounds the operation on show: the greeting, the list of those that wait, and the empty desk.

import { warningsOf } from "./case.js";
import { el, fill } from "./dom.js";
import { unsent } from "./forms.js";
import { sleepLine } from "./night.js";
import { report, toast } from "./notices.js";
import { overview, refreshOverview } from "./overview.js";
import { badge, counted, heading, kindBadge, nothing, pager, percent, reveal, scopeOf, words } from "./parts.js";
import { address } from "./place.js";
import { post } from "./server.js";
import { withdrawals } from "./withdrawn.js";

function greeting() {
  const hour = new Date().getHours();
  return `Good ${hour >= 4 && hour < 12 ? "morning" : hour >= 12 && hour < 18 ? "afternoon" : "evening"}`;
}

function redrafting({ awaiting_redraft: waiting, redraft_failure: failure }, refresh) {
  const start = () =>
    post("redraft")
      .then(refreshOverview)
      .then(refresh)
      .then(() => toast("Redrafting."), report);
  return (
    waiting > 0 &&
    el(
      "p.redrafting",
      `${counted(waiting, "operation")} will come back here once redrafted.`,
      failure && el("span.trouble", `The last try failed. ${failure}`),
      el("button.quiet", { type: "button", onclick: start }, "Redraft now"),
    )
  );
}

export function welcome(total, controls, refresh) {
  const share = total < overview.review ? `${total} of ` : "";
  const line = [
    overview.review > 0 && el("strong", `${share}${counted(overview.review, "operation")} to review. `),
    sleepLine(overview.last_sleep),
  ];
  return [heading(greeting(), line, controls), redrafting(overview, refresh), withdrawals()];
}

export function drawList(list, queue, current, select) {
  const row = (shown) => {
    const { kind, confidence, content } = shown.operation;
    const sureness = confidence !== null && el("span", percent(confidence));
    const warnings = warningsOf(shown).length;
    return el(
      "button.waiting",
      { type: "button", "aria-current": shown.id === current?.id && "true", onclick: () => select(shown) },
      el("span.facts", kindBadge(kind), scopeOf(shown.operation), sureness),
      words(content, "span"),
      el(
        "span.facts.cautions",
        warnings > 0 && badge(counted(warnings, "warning"), "due"),
        shown.losses.length > 0 && badge(`drops ${shown.losses.length}`, "failed"),
        unsent.has(shown.id) && badge("unsent words"),
      ),
    );
  };
  const { scrollTop = 0, scrollLeft = 0 } = list.firstChild ?? {};
  const rows = el(
    "ol",
    queue.items.map((shown) => el("li", row(shown))),
  );
  fill(list, rows, pager(queue)).hidden = !queue.total;
  rows.scrollTo(scrollLeft, scrollTop);
  reveal(rows);
}

export function emptyDesk(total, narrowed) {
  if (total) return nothing("That one was settled elsewhere", "Pick another, or press ", el("kbd", "j"), ".");
  const everything = el("a", { href: address("review") }, "Show the whole queue");
  if (narrowed && overview.review) return nothing("None is like that", everything);
  const conflicts = el("a", { href: address("conflicts") }, counted(overview.conflicts, "possible conflict"));
  return nothing(
    "Nothing waits for review",
    overview.conflicts ? ["You could still settle ", conflicts, "."] : "What the next sleep drafts will appear here.",
  );
}
