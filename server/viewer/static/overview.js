// The counts and scope names that every page shares.

import { get } from "./server.js";

export const overview = { scopes: [], withdrawn: [] };

export async function refreshOverview() {
  Object.assign(overview, await get("overview"));
  dispatchEvent(new Event("overview"));
}

export const scopeName = (scope) => new Map(overview.scopes).get(scope) ?? scope;
