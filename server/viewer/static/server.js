// Talking to Nightcap, with the token if there is one.

import { currentToken, dropToken, keepToken } from "./token.js";

export class Locked extends Error {}

// A header holds bytes, so a token outside ASCII goes as its UTF-8.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

function complaint(status, body) {
  const detail = body?.detail ?? body?.error;
  if (Array.isArray(detail)) return detail.map((each) => each.msg).join(" ");
  // The page has its own buttons for the flags that a refusal names.
  if (typeof detail === "string") return detail.replace(/; approve it with --.*/, ".");
  return `Nightcap answered with status ${status}.`;
}

async function send(path, options, token) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${asBytes(token)}` }) };
  const response = await fetch(`/viewer/api/${path}`, { ...options, headers, cache: "no-store" }).catch(() => {
    throw new Error("Nightcap is not answering. Is `nightcap serve` still running?");
  });
  if (response.status === 401) throw new Locked("That token was not accepted.");
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) throw new Error(complaint(response.status, body));
  return body;
}

async function request(path, options = {}) {
  const token = currentToken();
  try {
    return await send(path, options, token);
  } catch (error) {
    if (!(error instanceof Locked)) throw error;
    dropToken(token);
    if (currentToken()) return request(path, options);
    throw error;
  }
}

/** Try a token, and keep it only if the server takes it. */
export async function unlock(token, remember) {
  await send("overview", {}, token);
  keepToken(token, remember);
}

export const queryString = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const get = (path, values = {}) => request(`${path}?${queryString(values)}`);

export const post = (path, body = {}) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
