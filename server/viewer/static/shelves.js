// The pages that list memory: the three tiers, and briefs.

import { addButton, briefButton } from "./acts.js";
import { el } from "./dom.js";
import { badge, facts, heading, historyChoice, moment, nothing } from "./parts.js";
import { pager, rows, scopeChoice, scopeOf, words } from "./parts.js";
import { coreRow, entryRow, intentRow } from "./rows.js";
import { get } from "./server.js";

export const TIERS = {
  long: {
    title: "Long-term",
    line: "The facts that were approved, newest first. Open one for its evidence and history.",
    history: "History too",
    row: coreRow,
    advice: () => ["A fact arrives here when you approve it, or with ", el("code", "nightcap remember"), "."],
  },
  near: {
    title: "Near-term",
    line: "Things to do later, due ones first.",
    history: "Finished too",
    row: intentRow,
    advice: () => ["Your assistant writes these, or you do with ", el("code", "nightcap intent"), "."],
  },
  short: {
    title: "Short-term",
    line: "The day's notes, and what the sleep made of each.",
    history: "Evidence too",
    row: entryRow,
    advice: () => ["Your assistant writes these, or you do with ", el("code", "nightcap add"), "."],
  },
};

export const tierPage = (name) => async (values) => {
  const tier = TIERS[name];
  const listed = await get(name, values);
  return {
    body: [
      heading(tier.title, tier.line, historyChoice(tier.history), scopeChoice(), name === "short" && addButton()),
      rows(listed.items, tier.row) || nothing("Nothing here", tier.advice()),
      pager(listed),
    ],
  };
};

function briefRow(brief) {
  const hints = (label, texts) =>
    texts.length > 0 &&
    el(
      "div.hints",
      el("h3", label),
      texts.map((text) => el("bdi.hint", text)),
    );
  return el(
    "div.row",
    words(brief.summary),
    hints("Promote", brief.promote_hints),
    hints("Noise", brief.noise_hints),
    hints(
      "Completed",
      brief.completed.map((intent) => intent.content),
    ),
    facts(brief.consumed_at ? badge("used") : badge("steering", "pending"), scopeOf(brief), moment(brief.created_at)),
  );
}

export async function briefsPage(values) {
  const listed = await get("briefs", values);
  return {
    body: [
      heading("Briefs", "What mattered each day, as told to the sleep.", scopeChoice()),
      rows(listed.items, (brief) => [briefRow(brief), briefButton(brief)]) ||
        nothing("No briefs", "Your assistant writes these, or you do with ", el("code", "nightcap brief"), "."),
      pager(listed),
    ],
  };
}
