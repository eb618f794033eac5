// The server's token, as this tab holds it.

import { forThisBrowser, forThisTab } from "./storage.js";

// Lock changes this mark, and a token that was given under another mark is dead in every tab, even one that slept.
const lockMark = () => forThisBrowser.get("locked") ?? "";

let own = { token: forThisTab.get("token"), mark: forThisTab.get("locked") ?? "" };

export function currentToken() {
  if (own.token && own.mark !== lockMark()) dropToken(own.token);
  return own.token ?? forThisBrowser.get("token");
}

export function keepToken(token, remember) {
  own = { token, mark: lockMark() };
  if (remember) return forThisBrowser.set("token", token);
  forThisTab.set("token", token);
  forThisTab.set("locked", own.mark);
}

/** Only that token goes: another tab may have stored a newer one. */
export function dropToken(token) {
  if (own.token === token) own = {};
  for (const store of [forThisTab, forThisBrowser]) {
    if (store.get("token") === token) store.remove("token");
  }
}

export function lockEveryTab() {
  dropToken(currentToken());
  forThisBrowser.remove("token");
  forThisBrowser.set("locked", String(Math.random()));
  location.reload();
}

addEventListener("storage", (event) => event.key === "nightcap.locked" && location.reload());
