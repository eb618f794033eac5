// The search page.

import { el } from "./dom.js";
import { badge, choice, counted, facts, heading, historyChoice, nothing, rows, scopeChoice, section } from "./parts.js";
import { address, changed, go } from "./place.js";
import { post } from "./server.js";
import { TIERS } from "./shelves.js";

const FILTERS = [
  ["since", "Since", "date"],
  ["until", "Until", "date"],
  ["as_of", "As of", "date"],
  ["topic", "Topic", "text"],
];

const hitFacts = (hit) =>
  [
    hit.age_days ? `${counted(hit.age_days, "day")} old` : "today",
    hit.conflicts_with.length > 0 && badge("in conflict", "failed"),
    hit.doubt && badge("doubtful", "stale"),
    hit.unreviewed && hit.tier !== "near" && badge("unreviewed", "pending"),
  ].filter(Boolean);

function tierRow({ tier, record }) {
  const drawn = TIERS[tier].row(record);
  drawn[0].querySelector(".facts").prepend(el("span", badge(`${tier}-term`, tier)));
  return drawn;
}

function hitRow(hit) {
  const [link, button] = tierRow(hit);
  link.querySelector(".facts").lastChild.before(...hitFacts(hit).map((fact) => el("span", fact)));
  if (hit.doubt) link.append(el("p.reason", hit.doubt));
  return [link, button];
}

const namedRow = ({ kind, id }) =>
  el("a.row", { href: address("record", { id }) }, facts(badge(kind), el("span.id", id)));

function hitList({ items, named, more }) {
  if (!items.length && !named.length) return nothing("Nothing found", "No record is like that, by meaning or by word.");
  return [
    named.length > 0 && section("With that id", rows(named, (found) => (found.tier ? tierRow : namedRow)(found))),
    items.length > 0 && section(more ? `The best ${items.length} matches` : "Best match first", rows(items, hitRow)),
  ];
}

export async function searchPage(values) {
  const { q = "", tier, scope, history, since, until, as_of, topic } = values;
  const asked = { query: q, tier, scope, history: Boolean(history), since, until, as_of, topic };
  const found = q.trim() && (await post("search", asked));
  const fields = FILTERS.map(([name, , type]) => el("input", { id: `only-${name}`, name, type, value: values[name] }));
  const labelled = FILTERS.map(([, label], place) => el("label", label, fields[place]));
  const box = el("input", { id: "query", type: "search", value: q, autocomplete: "off", "aria-label": "Search for" });
  box.placeholder = "A question, a phrase, an exact identifier or a record's id";
  const onsubmit = (event) => {
    event.preventDefault();
    go(changed({ q: box.value, ...Object.fromEntries(fields.map((field) => [field.name, field.value])) }));
  };
  const tiers = [["", "Every tier"], ...Object.entries(TIERS).map(([name, { title }]) => [name, title])];
  return {
    focus: !found && box,
    body: [
      heading("Search", null, historyChoice("History too"), choice("Tier", "tier", tiers), scopeChoice()),
      el("form.search", { role: "search", onsubmit }, box, el("button.primary", "Search"), el("div.filters", labelled)),
      found && hitList(found),
    ],
  };
}
