// A control with its label.

import { mixesDirections } from "./code.js";
import { el, fill } from "./dom.js";
import { words } from "./parts.js";

/**
 * A field cannot give code a direction of its own, and one that runs right to left swaps the ends of a path.
 * So with both in it the field runs left to right, and the text is shown below as it will read.
 */
function reading(box) {
  const shown = el("div.reading");
  const orient = () => {
    const mixed = mixesDirections(box.value);
    box.dir = mixed ? "ltr" : "auto";
    fill(shown, mixed && words(box.value)).hidden = !mixed;
  };
  box.addEventListener("input", orient);
  box.addEventListener("change", orient);
  orient();
  return shown;
}

export const field = (label, control) =>
  el("div.field", el("label", { for: control.id }, label), control, control.dir === "auto" && reading(control));
