// The story of one record: a core's evidence and history, or what became of an entry.

import { coreButtons, entryButtons, intentButtons } from "./acts.js";
import { el } from "./dom.js";
import { decidedCard, draftPage } from "./drafts.js";
import { badge, diff, facts, heading, kindBadge, linked, moment, pager, recordLink, rows } from "./parts.js";
import { section, shortId, words } from "./parts.js";
import { address } from "./place.js";
import { attemptName, coreFacts, coreRow, entryFacts, entryRow, intentFacts } from "./rows.js";
import { get } from "./server.js";
import { secondThoughts } from "./undo.js";

const KINDS = {
  core: { title: "Core", facts: coreFacts, buttons: coreButtons, cores: "What it outdates" },
  entry: { title: "Entry", facts: entryFacts, buttons: entryButtons, cores: "What it supports" },
  intent: { title: "Intent", facts: intentFacts, buttons: intentButtons },
};

const operationRow = (operation) =>
  el(
    "div.row",
    facts(
      kindBadge(operation.kind),
      badge(operation.status),
      operation.decided_by && `by ${operation.decided_by}`,
      operation.decided_at && moment(operation.decided_at),
      operation.draft_id && el("a", { href: address("draft", { id: operation.draft_id }) }, attemptName(operation)),
      recordLink(operation.id),
      secondThoughts(operation),
    ),
    words(operation.restated ?? operation.content),
    el("p.reason", linked(operation.rationale)),
    operation.critique && words(operation.critique, "blockquote"),
  );

function citationRow({ literal, kind, path, line, commit_id: commit, doubt }) {
  const place = el("bdi.id", line ? `${path}:${line}` : path);
  return el(
    "div.row",
    el("p.words", el("code", { dir: "ltr" }, literal)),
    doubt && el("p.warning", words(doubt, "span")),
    facts(doubt ? badge("doubtful", "stale") : badge("found", "done"), kind, place, `at ${commit.slice(0, 8)}`),
  );
}

const wordingRow = (wording) => el("div.row", diff(wording.diff), facts(moment(wording.replaced_at)));

export async function recordPage(values) {
  const story = await get("record", values);
  if (story.kind === "draft") return draftPage(values);
  if (story.kind === "operation") return { body: [heading(`Operation ${shortId(story.id)}`), decidedCard(story)] };
  const { record } = story;
  const kind = KINDS[story.kind];
  const listed = (title, items, row) => items.length > 0 && section(title, rows(items, row));
  return {
    body: [
      heading(`${kind.title} ${shortId(record.id)}`),
      el(
        "article.card.story",
        words(record.content, "p.statement"),
        kind.facts(record),
        story.summary && el("p.reason", linked(story.summary)),
        story.origin?.summary && words(story.origin.summary, "p.reason"),
        record.superseded_by && el("p.reason", "It was superseded by ", recordLink(record.superseded_by), "."),
        el("div.buttons", kind.buttons(record)),
      ),
      listed("In the repository", story.citations, citationRow),
      listed("Evidence", story.evidence.items, entryRow),
      pager(story.evidence),
      listed("Rewordings", story.wordings.toReversed(), wordingRow),
      listed(kind.cores, story.cores.toReversed(), coreRow),
      listed("History", story.operations.toReversed(), operationRow),
    ],
  };
}
