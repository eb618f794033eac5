// A sleep's report: what it read, what it drafted, and why it left the rest.

import { el } from "./dom.js";
import { badge, counted, facts, heading, moment, nothing, number, pager, rows, section } from "./parts.js";
import { address, changed } from "./place.js";
import { decisionRow, draftRow, intentRow } from "./rows.js";
import { get } from "./server.js";

const TILES = { gathered: "read", drafted: "drafted", left: "left", failed: "failed" };
const COSTS = ["seconds", "calls", "opinions", "tokens_read", "tokens_written"];
const TROUBLE = {
  running: "is still running, or was killed; the next one resumes it.",
  interrupted: "was interrupted; the next one resumes it.",
  stopped: "ran out of time; the rest waits for the next one.",
  failed: "failed.",
};

const duration = (seconds) =>
  seconds < 90 ? `${Math.max(1, Math.round(seconds))} s` : `${Math.round(seconds / 60)} min`;

/** The latest sleep in one sentence. */
export function sleepLine(sleep) {
  if (!sleep) return ["No sleep has run yet: try ", el("code", "nightcap sleep"), "."];
  const link = el("a", { href: address("night") }, "The last sleep");
  if (sleep.status !== "done") return el("span.trouble", link, ` ${TROUBLE[sleep.status]}`);
  const { gathered = 0, left = 0, failed = 0 } = sleep.counts;
  if (!gathered) return [link, " found no new notes."];
  const failures = failed > 0 && el("span.trouble", ` It failed on ${number(failed)}.`);
  return [link, ` read ${counted(gathered, "note")}${left ? ` and left ${number(left)}` : ""}.`, failures];
}

function tiles(counts, chosen = "gathered") {
  const tile = ([name, label]) =>
    el(
      "a.tile",
      { href: changed({ outcome: name !== "gathered" && name }), "aria-current": name === chosen && "true" },
      el(name === "failed" && counts.failed ? "strong.trouble" : "strong", number(counts[name] ?? 0)),
      label,
    );
  return el("div.tiles", Object.entries(TILES).map(tile));
}

function otherCounts(counts) {
  const others = Object.entries(counts).filter(([name, value]) => value && !(name in TILES) && !COSTS.includes(name));
  return facts(others.map(([name, value]) => `${name.replaceAll("_", " ")}: ${number(value)}`));
}

function today({ notices, unslept, due }) {
  return [
    notices.map((notice) => el("p.warning", notice)),
    unslept > 0 && el("p.reason", `Waiting for the next sleep: ${counted(unslept, "note")}.`),
    due.length > 0 && section("Due now", rows(due, intentRow)),
  ];
}

export async function nightPage(values) {
  const report = await get("night", values);
  const { sleep, nights, drafts, decisions } = report;
  if (!sleep) {
    const advice = ["Run ", el("code", "nightcap sleep"), " to draft memories from the day's notes."];
    return { body: [heading("Last night"), today(report), nothing("No sleep has run yet", advice)] };
  }
  const other = (label, night) =>
    night >= 1 && night <= nights.pages && el("a.tab", { href: address("night", { night }) }, label);
  const line = [
    moment(sleep.started_at),
    sleep.model !== "unavailable" && `, with ${sleep.model === "none" ? "no model" : sleep.model}`,
    "seconds" in sleep.counts && `, in ${duration(sleep.counts.seconds)}`,
    " ",
    badge(sleep.status),
  ];
  const latest = nights.page === 1;
  return {
    body: [
      heading(
        latest ? "Last night" : "An earlier night",
        line,
        other("Earlier", nights.page + 1),
        other("Later", nights.page - 1),
      ),
      sleep.status !== "done" && el("p.warning", `This sleep ${TROUBLE[sleep.status]} `, sleep.error),
      "gathered" in sleep.counts && tiles(sleep.counts, values.outcome),
      otherCounts(sleep.counts),
      latest && today(report),
      drafts.length > 0 && section("Drafts", rows(drafts, draftRow)),
      decisions.total > 0 && section("What became of each note", rows(decisions.items, decisionRow)),
      pager(decisions),
    ],
  };
}
