// Where the reader is. It all lives after the # of the address, so Back, reload and bookmarks work.

import { queryString } from "./server.js";

export function here() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  return { name: name || "review", values: Object.fromEntries(new URLSearchParams(query)) };
}

export const address = (name, values = {}) => `#/${name}?${queryString(values)}`.replace(/\?$/, "");

/** This page with some values changed. Any change but a turn of the page starts again at the first. */
export function changed(values) {
  const { name, values: given } = here();
  // The queue's id names a row, which would pull the list back to its own page.
  const id = name !== "review" && given.id;
  return address(name, { ...given, id, page: null, ...values });
}

/** The page starts to load at once, so a key that comes next waits for it. */
export function go(to) {
  if (location.hash !== to) history.pushState(null, "", to);
  redraw();
}

export const redraw = () => dispatchEvent(new Event("hashchange"));

// How far each page of the tab's history was scrolled. A page is drawn after the browser would have restored that.
const depths = new Map();
history.scrollRestoration = "manual";

/** Gives the name of this stop in the tab's history, which is the same after Back. */
export function stop() {
  if (!history.state) history.replaceState(Math.random(), "");
  return history.state;
}

export const leave = (left) => depths.set(left, scrollY);
export const arrive = (reached) => scrollTo(0, depths.get(reached) ?? 0);
