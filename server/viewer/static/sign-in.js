// Asking for the token.

import { el, fill } from "./dom.js";
import { redraw } from "./place.js";
import { unlock } from "./server.js";

export function signInPage() {
  const token = el("input", { id: "token", type: "password", autocomplete: "off", required: true });
  const remember = el("input", { type: "checkbox" });
  const problem = el("p.warning", { role: "alert", hidden: true });
  const onsubmit = (event) => {
    event.preventDefault();
    unlock(token.value.trim(), remember.checked).then(redraw, (error) => {
      fill(problem, error.message).hidden = false;
      token.select();
    });
  };
  const form = el(
    "form.card.sign-in",
    { onsubmit },
    el("img", { src: "/viewer/static/moon.svg", alt: "", width: 44, height: 44 }),
    el("h1", "Nightcap is locked"),
    el("p.reason", "Enter the token that this server was started with."),
    el("div.field", el("label", { for: "token" }, "Token"), token),
    el("label.check", remember, "Remember it in this browser"),
    problem,
    el("button.primary", "Unlock"),
  );
  return { body: form, focus: token, locked: true };
}
