// The pages that list memory: the three tiers, briefs and search.

import { el } from "./dom.js";
import { badge, choice, counted, facts, heading, historyChoice, moment, nothing } from "./parts.js";
import { pager, rows, scopeChoice, scopeOf, section, words } from "./parts.js";
import { changed, go } from "./place.js";
import { coreRow, entryRow, intentRow } from "./rows.js";
import { get, post } from "./server.js";

const TIERS = {
  long: {
    title: "Long-term",
    line: "The facts that were approved, newest first. Open one for its evidence and history.",
    history: "Superseded too",
    row: coreRow,
    advice: () => ["A fact arrives here when you approve it, or with ", el("code", "nightcap remember"), "."],
  },
  near: {
    title: "Near-term",
    line: "Things to do later.",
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
      heading(tier.title, tier.line, historyChoice(tier.history), scopeChoice()),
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
      rows(listed.items, briefRow) ||
        nothing("No briefs", "Your assistant writes these, or you do with ", el("code", "nightcap brief"), "."),
      pager(listed),
    ],
  };
}

const hitFacts = (hit) =>
  [
    hit.age_days ? `${counted(hit.age_days, "day")} old` : "today",
    hit.conflicts_with.length > 0 && badge("in conflict", "failed"),
    hit.doubt && badge("doubtful", "stale"),
    hit.unreviewed && hit.tier !== "near" && badge("unreviewed", "pending"),
  ].filter(Boolean);

const FILTERS = [
  ["since", "Since", "date"],
  ["until", "Until", "date"],
  ["as_of", "As of", "date"],
  ["topic", "Topic", "text"],
];

function hitList(found) {
  const row = (hit) => {
    const drawn = TIERS[hit.tier].row(hit.record);
    drawn.querySelector(".facts").prepend(el("span", badge(`${hit.tier}-term`, hit.tier)));
    drawn.querySelector(".facts").append(...hitFacts(hit).map((fact) => el("span", fact)));
    if (hit.doubt) drawn.append(el("p.reason", hit.doubt));
    return drawn;
  };
  const title = found.more ? `The best ${found.items.length} matches` : "Best match first";
  return found.items.length
    ? section(title, rows(found.items, row))
    : nothing("Nothing found", "No record is like that, by meaning or by word.");
}

export async function searchPage(values) {
  const { q = "", tier, scope, history, since, until, as_of, topic } = values;
  const asked = { query: q, tier, scope, history: Boolean(history), since, until, as_of, topic };
  const found = q.trim() && (await post("search", asked));
  const fields = FILTERS.map(([name, , type]) => el("input", { id: `only-${name}`, name, type, value: values[name] }));
  const box = el("input", { id: "query", type: "search", value: q, autocomplete: "off", "aria-label": "Search for" });
  box.placeholder = "A question, a phrase or an exact identifier";
  const onsubmit = (event) => {
    event.preventDefault();
    go(changed({ q: box.value, ...Object.fromEntries(fields.map((field) => [field.name, field.value])) }));
  };
  const tiers = [["", "Every tier"], ...Object.entries(TIERS).map(([name, { title }]) => [name, title])];
  return {
    focus: !found && box,
    body: [
      heading("Search", null, historyChoice("Superseded too"), choice("Tier", "tier", tiers), scopeChoice()),
      el(
        "form.search",
        { role: "search", onsubmit },
        box,
        el("button.primary", "Search"),
        el(
          "div.filters",
          FILTERS.map(([, label], place) => el("label", label, fields[place])),
        ),
      ),
      found && hitList(found),
    ],
  };
}
