// One record as a row of a list.

import { completeButton, keepButton } from "./acts.js";
import { el } from "./dom.js";
import { badge, counted, endOf, facts, moment, number, scopeOf, shortId, topicOf, words } from "./parts.js";
import { address } from "./place.js";

const marks = (record) => [record.verbatim && badge("verbatim"), record.pinned && badge("pinned")];
const id = (record) => el("span.id", shortId(record.id));

export const entryFacts = (entry, state = entry.status === "filed" ? "evidence" : (entry.outcome ?? "waiting")) =>
  facts(badge(state), marks(entry), topicOf(entry), scopeOf(entry), moment(entry.observed_at), id(entry));

function ending({ superseded_by: successor, superseded_at: at, ends_at: end }) {
  // One that ran out has its end date for a badge.
  const ranOut = end && Date.parse(end) <= Date.parse(at);
  return successor ? badge("superseded") : !ranOut && badge("retired");
}

export const coreFacts = (core) =>
  facts(
    core.status === "superseded" && ending(core),
    core.doubt && badge("doubtful", "stale"),
    endOf(core),
    marks(core),
    topicOf(core),
    scopeOf(core),
    core.source_ids.length > 0 && counted(core.source_ids.length, "entry", "entries"),
    moment(core.observed_at),
    id(core),
  );

export const intentFacts = (intent) =>
  facts(
    badge(intent.due ? "due" : intent.status),
    intent.trigger_type === "time" && el("span", "at ", moment(intent.trigger_value)),
    intent.trigger_type === "event" && el("bdi", `when ${intent.trigger_value}`),
    intent.expires_at && el("span", "expires ", moment(intent.expires_at)),
    topicOf(intent),
    scopeOf(intent),
    id(intent),
  );

const row = (record, ...rest) =>
  el(
    "a.row",
    { href: address("record", { id: record.id }), "data-status": record.status },
    record.content ? words(record.content) : el("p.reason", "Its words have aged out."),
    rest,
  );

const reason = (entry) => entry.outcome !== "drafted" && entry.reason && el("p.reason", entry.reason);

// Each is a link, and maybe a button beside it.
export const entryRow = (entry) => [
  row(entry, entry.status !== "filed" && reason(entry), entryFacts(entry)),
  keepButton(entry),
];
const holder = ({ fate, holder: text }) =>
  text && el("div.reason", fate === "absorbed" ? "Evidence for: " : "Outdated by: ", words(text, "span"));
export const decisionRow = (entry) => [
  row(entry, holder(entry) || el("p.reason", entry.reason), entryFacts(entry, entry.fate)),
  keepButton(entry),
];
export const coreRow = (core) => [row(core, core.doubt && el("p.reason", core.doubt), coreFacts(core))];
export const intentRow = (intent) => [row(intent, intentFacts(intent)), completeButton(intent)];

export const attemptName = (draft) => `attempt ${draft.attempt}${draft.terminal ? ", terminal" : ""}`;

export const draftFacts = (draft) =>
  facts(
    badge(draft.status),
    attemptName(draft),
    Object.entries(draft.tally).map(([status, many]) => `${number(many)} ${status}`),
    `from ${draft.source}`,
    moment(draft.created_at),
    id(draft),
  );

export function draftRow(draft) {
  const others = Object.values(draft.tally).reduce((sum, many) => sum + many, -1);
  return el(
    "a.row",
    { href: address("draft", { id: draft.id }) },
    draft.first ? words(draft.first) : el("p.reason", "What it held has been forgotten."),
    others > 0 && el("p.reason", `and ${counted(others, "more operation")}`),
    draftFacts(draft),
  );
}
