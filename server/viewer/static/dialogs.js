// Asking before an act. A dialog opens on Cancel, so that no stray Space or Enter can say yes.

import { el, fill } from "./dom.js";
import { linked } from "./parts.js";
import { noteIntent, noteWord, refuseWaiting } from "./typeahead.js";

/**
 * Gives what `act` gave, or null if it was cancelled. If `act` fails, the dialog stays and says why.
 * With no verb it only informs. `focus` is for a dialog that is opened in order to type.
 */
export function dialog(title, body, { verb, act = () => true, focus } = {}) {
  refuseWaiting("A question came up first.");
  const { promise: answered, resolve: answer } = Promise.withResolvers();
  const problem = el("p.warning", { role: "alert", hidden: true });
  const cancel = el("button", { type: "button", onclick: () => close(null) }, verb ? "Cancel" : "Close");
  const confirm = verb && el("button.primary", verb);
  let acting = false;

  // Keys work again as soon as it closes and the close event comes later, so the answer cannot wait for that.
  function close(value) {
    if (acting) return;
    box.close();
    box.remove();
    answer(value);
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (acting) return;
    acting = cancel.disabled = true;
    noteIntent();
    try {
      const value = await act();
      acting = false;
      close(value);
    } catch (error) {
      acting = cancel.disabled = false;
      fill(problem, linked(error.message)).hidden = false;
      (focus ?? cancel).focus();
    }
  }

  function onkeydown(event) {
    const inField = event.target.matches("textarea, input[type=text], select");
    // The key that opened it may still be down.
    if (event.repeat && !inField) event.preventDefault();
    if (/^\S$/u.test(event.key) && !inField && noteWord()) close(null);
    if (event.key === "Enter" && event.target.matches("textarea") && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  }

  function oncancel(event) {
    event.preventDefault();
    close(null);
  }

  const onclick = (event) => event.target.closest("a") && close(null);
  const form = el("form", { onsubmit }, el("h2", title), body, problem, el("div.buttons", cancel, confirm));
  const box = el("dialog", { "aria-label": title, onkeydown, oncancel, onclick }, form);
  (focus ?? cancel).autofocus = true;
  document.body.append(box);
  box.showModal();
  return answered;
}

export const confirmed = (question, body, verb) => dialog(question, body, { verb });
