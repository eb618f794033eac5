// One operation, with all that a reviewer needs beside it.

import { el } from "./dom.js";
import {
  badge,
  diff,
  endOf,
  facts,
  kindBadge,
  linked,
  markedAt,
  moment,
  percent,
  recordLink,
  scopeOf,
  section,
  shortId,
  topicOf,
  words,
} from "./parts.js";
import { attemptName } from "./rows.js";

const EFFECTS = {
  new_core: "Remember this",
  attach: "Add this as evidence for a core",
  supersede: "Replace a core with this",
  verbatim: "Remember this word for word",
  reword: "Reword a core as",
  merge: "Merge cores into",
  retire: "Retire this core",
};

export function warningsOf(shown) {
  const harm = shown.objection;
  const all = new Set([...shown.operation.warnings, harm && `The rewording would ${harm}.`]);
  if (shown.rivals.length && !shown.operation.warnings.length) all.add("It may contradict another memory.");
  return [...all].filter(Boolean);
}

function losses({ losses: lost }) {
  const lines = lost.map((phrase) => el("li", words(phrase, "span")));
  return lost.length > 0 && el("section.losses", el("h3", "Dropped, or sent to history"), el("ul", lines));
}

function rivals({ rivals: others }) {
  return others.map((other) => section(["It may contradict ", recordLink(other.id)], words(other.content, "p.target")));
}

function change({ operation, targets, diff: changes }) {
  if (!targets.length) return null;
  const links = targets.map((core) => [" ", recordLink(core.id)]);
  if (!changes.length)
    return section(
      ["The core", links],
      targets.map((core) => words(core.content, "p.target")),
    );
  const side = (label, only) => el(`div.side.${only}`, el("span", label), diff(changes, only));
  return section(
    [operation.restated ? "Rewording of" : "Change to", links],
    el("div.sides", side("Before", "removed"), operation.kind !== "retire" && side("After", "added")),
  );
}

function sources({ operation, sources: entries }) {
  const source = (entry) => {
    const cited = operation.sources.filter((each) => each.entry_id === entry.id);
    // Where the operation rests on one part of a longer entry, that part stands out.
    const { quote } = cited[0];
    const start = quote === entry.content ? -1 : entry.content.indexOf(quote);
    const marked = markedAt(entry.content, start, quote.length, "mark");
    return el(
      "li",
      words(start < 0 ? entry.content : marked),
      facts(
        cited.every((each) => each.value !== 0) && badge("history"),
        moment(entry.observed_at),
        recordLink(entry.id),
      ),
    );
  };
  return entries.length > 0 && section("From the notes", el("ul.sources", entries.map(source)));
}

function attempts({ earlier }) {
  const attempt = (tried) =>
    el(
      "li",
      facts(`Attempt ${tried.attempt}`, kindBadge(tried.kind), tried.target_id && recordLink(tried.target_id)),
      words(tried.restated ?? tried.content),
      words(tried.critique ?? tried.note, "blockquote"),
    );
  return earlier.length > 0 && section("Earlier attempts", el("ol.attempts", earlier.map(attempt)));
}

export function caseCard(shown, ...foot) {
  const { operation } = shown;
  return el(
    "article.card.case",
    { "data-id": operation.id },
    el(
      "div.case-body",
      facts(
        kindBadge(operation.kind),
        operation.status !== "pending" && badge(operation.status),
        operation.decided_by === "auto" && "automatically",
        operation.confidence !== null && `${percent(operation.confidence)} sure`,
        operation.terminal ? badge(attemptName(operation), "terminal") : attemptName(operation),
        topicOf(operation),
        endOf(operation),
        scopeOf(operation),
        el("span.id", shortId(operation.id)),
      ),
      section(EFFECTS[operation.kind], words(operation.content, "p.statement")),
      losses(shown),
      warningsOf(shown).map((warning) => el("p.warning", linked(warning))),
      rivals(shown),
      change(shown),
      attempts(shown),
      sources(shown),
      operation.rationale && section("Why", el("p.rationale", linked(operation.rationale))),
      operation.before_edit.content && section("As drafted, before the edit", words(operation.before_edit.content)),
      operation.critique && section("Critique", words(operation.critique, "blockquote")),
      operation.note && section("Note", el("p.rationale", operation.note)),
    ),
    foot,
  );
}
