// Narrowing and ordering the queue.

import { el } from "./dom.js";
import { overview } from "./overview.js";
import { choice } from "./parts.js";

const KINDS = ["new_core", "attach", "supersede", "verbatim", "reword", "merge", "retire"];
const CONFIDENCES = { "": "Any confidence", sure: "80% sure or more", unsure: "Less sure, or unknown" };
const WARNINGS = { "": "Warned or not", warned: "With warnings", unwarned: "Without warnings", safe: "The safe ones" };
const ORDERS = {
  "": "Oldest first",
  least_sure: "Least sure first",
  most_sure: "Surest first",
  warnings: "Warnings first",
  kind: "By kind",
  scope: "By project",
};

export const isNarrowed = ({ scope, kind, confidence, warnings }) => Boolean(scope || kind || confidence || warnings);

export function queueFilters() {
  const kinds = KINDS.map((kind) => [kind, kind.replace("_", " ")]);
  return el(
    "div.narrowing",
    choice("Project", "scope", [["", "Every project"], ...overview.scopes]),
    choice("Kind of operation", "kind", [["", "Every kind"], ...kinds]),
    choice("Confidence", "confidence", Object.entries(CONFIDENCES)),
    choice("Warnings", "warnings", Object.entries(WARNINGS)),
    choice("Order", "order", Object.entries(ORDERS)),
  );
}
