// The small pieces that pages are made of.

import { typeset } from "./code.js";
import { el } from "./dom.js";
import { overview, scopeName } from "./overview.js";
import { address, changed, go, here } from "./place.js";

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const shortId = (id) => (/^[0-9a-f]{16}$/.test(id) ? id.slice(0, 8) : id);

export function moment(time) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const shown = date.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  return el("time", { datetime: date.toISOString(), title: date.toString() }, shown);
}

/** Someone's own words, in their own writing direction, with their line breaks. For pieces, see `typeset`. */
export function words(text, selector = "p") {
  const pieces = Array.isArray(text) ? text : [[null, text ?? ""]];
  return el(`${selector}.words`, { dir: "auto" }, typeset(pieces));
}

/** `tone` picks the colour, and is always one of the viewer's own words. */
export const badge = (label, tone = label) => el("span.badge", { "data-tone": tone }, label);
export const kindBadge = (kind) => badge(kind.replace("_", " "), kind);
export const recordLink = (id) => el("a.id", { href: address("record", { id }) }, shortId(id));
export const facts = (...each) =>
  el(
    "div.facts",
    each
      .flat()
      .filter(Boolean)
      .map((fact) => el("span", fact)),
  );
export const scopeOf = (record) => el("bdi", scopeName(record.scope), record.paths && ` (${record.paths})`);
export const endOf = ({ ends_at: end }) =>
  end && badge([Date.parse(end) < Date.now() ? "ended " : "until ", moment(end)], "due");
export const topicOf = (record) => record.topic && el("bdi.topic", record.topic);

/** One of Nightcap's own sentences, with the records that it names as links. */
export function linked(text) {
  // A quotation or a command may hold a commit's hash, which looks like an id.
  const parts = text.split(/(`[^`]*`|"[^"]*"|(?<![\w/.-])(?<!commit |file in | at )[0-9a-f]{8}\b)/);
  return parts.map((part) => (/^[0-9a-f]{8}$/.test(part) ? recordLink(part) : typeset([[null, part]])));
}

export const markedAt = (text, start, length, tag) => [
  [null, text.slice(0, start)],
  [tag, text.slice(start, start + length)],
  [null, text.slice(start + length)],
];

/** A word diff; with `only`, one side of it. */
export function diff(changes, only) {
  const marked = ([tag, text]) => {
    if (tag === "same") return [[null, text]];
    const core = text.trim() || text;
    const start = text.indexOf(core);
    return markedAt(text, start, core.length, tag === "removed" ? "del" : "ins");
  };
  return words(changes.filter(([tag]) => !only || tag === "same" || tag === only).flatMap(marked), "p.diff");
}

export const heading = (title, line, ...controls) =>
  el("header.heading", el("div", el("h1", title), line && el("p", line)), el("div.controls", controls));

export const section = (title, ...body) => el("section", el("h3", title), body);

export const nothing = (title, ...advice) =>
  el(
    "div.nothing",
    el("img", { src: "/viewer/static/moon.svg", alt: "", width: 44, height: 44 }),
    el("h2", title),
    el("p", advice),
  );

export const rows = (items, row) =>
  items.length > 0 &&
  el(
    "ul.rows",
    items.map((item) => el("li", row(item))),
  );

/** A click handler that ignores the second click of a double click, which would land on the next item. */
export const once = (act) => (event) => event.detail > 1 || act();

/** Scroll a list to its current item. `scrollIntoView` would move the page as well. */
export function reveal(list) {
  const item = list.querySelector("[aria-current]")?.getBoundingClientRect();
  if (!item) return;
  const frame = list.getBoundingClientRect();
  const beyond = (start, end) => Math.min(0, item[start] - frame[start]) + Math.max(0, item[end] - frame[end]);
  list.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
}

export function pager({ page, pages, total }) {
  if (pages < 2) return null;
  const step = (label, to, rel) =>
    to === page || to < 1 || to > pages
      ? el("span.spent", label)
      : el("a", { href: changed({ page: to }), rel }, label);
  return el(
    "nav.pager",
    { "aria-label": "Pages of this list" },
    step("First", 1),
    step("Previous", page - 1, "prev"),
    el("span.where", `Page ${number(page)} of ${number(pages)}, ${number(total)} in all`),
    step("Next", page + 1, "next"),
    step("Last", pages),
  );
}

export function choice(label, name, options) {
  const chosen = here().values[name] ?? "";
  return el(
    "select",
    { id: `choose-${name}`, "aria-label": label, onchange: (event) => go(changed({ [name]: event.target.value })) },
    options.map(([value, text]) => el("option", { value: value || true, selected: value === chosen }, text)),
  );
}

export const scopeChoice = () => choice("Scope", "scope", [["", "Every scope"], ...overview.scopes]);

export function historyChoice(label) {
  const onchange = (event) => go(changed({ history: event.target.checked }));
  const checked = Boolean(here().values.history);
  return el("label.check", el("input", { id: "choose-history", type: "checkbox", checked, onchange }), label);
}
