// The frame: the margin, and whichever page the address names.

import { conflictsPage } from "./conflicts.js";
import { el, fill } from "./dom.js";
import { draftPage, draftsPage } from "./drafts.js";
import { signInPage } from "./sign-in.js";
import { commandAnywhere, listen, showKeys } from "./keys.js";
import { nightPage } from "./night.js";
import { toast } from "./notices.js";
import { overview, refreshOverview } from "./overview.js";
import { nothing, number, reveal } from "./parts.js";
import { address, arrive, here, leave, redraw, stop } from "./place.js";
import { recordPage } from "./record.js";
import { reviewPage } from "./review.js";
import { searchPage } from "./search.js";
import { Locked } from "./server.js";
import { briefsPage, tierPage } from "./shelves.js";
import { switchTheme } from "./theme.js";
import { currentToken, lockEveryTab } from "./token.js";
import { topicsPage } from "./topics.js";
import { obey } from "./typeahead.js";

const PAGES = new Map(
  Object.entries({
    review: { title: "Review", group: "Morning", open: reviewPage, urgent: true },
    night: { title: "Last night", group: "Morning", open: nightPage },
    conflicts: { title: "Conflicts", group: "Morning", open: conflictsPage, urgent: true },
    topics: { title: "Topics", group: "Morning", open: topicsPage },
    long: { title: "Long-term", group: "Memory", open: tierPage("long") },
    near: { title: "Near-term", group: "Memory", open: tierPage("near") },
    short: { title: "Short-term", group: "Memory", open: tierPage("short") },
    briefs: { title: "Briefs", group: "Memory", open: briefsPage },
    drafts: { title: "Drafts", group: "Memory", open: draftsPage },
    search: { title: "Search", group: "Memory", open: searchPage },
    draft: { title: "Draft", open: draftPage },
    record: { title: "Record", open: recordPage },
  }),
);
const POLL_MILLISECONDS = { redrafting: 1500, resting: 20_000 };

const main = document.getElementById("main");
let page = {};
let visits = 0;
let polling;
let loading;
let drawnStop;
let byKeyboard = false;

const links = new Map(
  [...PAGES].filter(([, { group }]) => group).map(([name]) => [name, el("a", { href: address(name) })]),
);

function drawMargin() {
  for (const [name, link] of links) {
    const { title, urgent } = PAGES.get(name);
    fill(link, title, overview[name] > 0 && el(urgent ? "span.count.urgent" : "span.count", number(overview[name])));
    link.ariaCurrent = name === here().name ? "page" : null;
  }
  const waiting = overview.review > 0 && !page.locked ? `(${overview.review}) ` : "";
  document.title = `${waiting}${PAGES.get(here().name)?.title ?? "Not found"} · Nightcap`;
}

async function opened({ name, values }) {
  try {
    await refreshOverview();
    if (!PAGES.has(name)) return { body: nothing("No such page", "Pick one from the margin.") };
    return await PAGES.get(name).open(values);
  } catch (error) {
    if (error instanceof Locked) return signInPage();
    const again = el("button", { type: "button", onclick: redraw }, "Try again");
    return { body: nothing("That did not work", el("span", { role: "alert" }, error.message), el("br"), again) };
  }
}

async function show() {
  const visit = ++visits;
  const reached = stop();
  leave(drawnStop);
  page = {};
  main.ariaBusy = "true";
  const next = await opened(here());
  if (visit !== visits) return;
  page = next;
  drawnStop = reached;
  if (page.locked) toast(null);
  const focused = document.activeElement.id;
  document.body.classList.toggle("locked", Boolean(page.locked));
  document.getElementById("lock").hidden = !currentToken();
  fill(main, el(page.wide ? "div.page.wide" : "div.page", page.body)).ariaBusy = null;
  drawMargin();
  reveal(document.getElementById("pages"));
  page.placed?.();
  arrive(reached);
  // A list that was chosen from with the mouse gives the keys back to the page.
  const chooser = focused.startsWith("choose-") && byKeyboard && document.getElementById(focused);
  (page.focus || chooser || main).focus({ preventScroll: true });
}

function load() {
  loading = show();
}

async function poll() {
  if (document.hidden || page.locked) return;
  try {
    await refreshOverview();
    await page.refresh?.();
  } catch (error) {
    // A server that is restarting is no news until the reader asks for something.
    if (error instanceof Locked) redraw();
    else pollLater();
  }
}

function pollLater() {
  clearTimeout(polling);
  polling = setTimeout(
    poll,
    POLL_MILLISECONDS[overview.awaiting_redraft && !overview.redraft_failure ? "redrafting" : "resting"],
  );
}

const groups = Map.groupBy(links.keys(), (name) => PAGES.get(name).group);
fill(
  document.getElementById("pages"),
  [...groups].map(([group, names]) => [el("h3", group), names.map((name) => links.get(name))]),
);
document.getElementById("theme").addEventListener("click", switchTheme);
document.getElementById("help").addEventListener("click", showKeys);
document.getElementById("lock").addEventListener("click", lockEveryTab);
addEventListener("overview", drawMargin);
addEventListener("overview", pollLater);
addEventListener("hashchange", load);
addEventListener("keydown", () => (byKeyboard = true));
addEventListener("pointerdown", () => (byKeyboard = false));
document.addEventListener("visibilitychange", poll);
obey({ ready: () => loading, commandFor: (key) => page.commandFor?.(key) ?? commandAnywhere(key) });
listen();
drawMargin();
load();
