// What a reviewer writes: a critique, or an edit.

import { el, fill } from "./dom.js";
import { field } from "./fields.js";
import { linked, shortId, words } from "./parts.js";
import { post } from "./server.js";
import { perform, refuseWaiting } from "./typeahead.js";

const KINDS = ["new_core", "attach", "supersede", "verbatim"];
const TARGETED = ["attach", "supersede", "reword", "retire"];
const UPKEEP = ["reword", "merge", "retire"];
const MOST_TARGETS = 5;

export const isFinal = (operation) => operation.terminal || UPKEEP.includes(operation.kind);

/** What was typed about each operation and not sent, so that a look at another loses nothing. */
export const unsent = new Map();

const hint = (key) => el("kbd", { "aria-hidden": "true" }, key);

/** Enter sends it and Escape leaves it. If `send` fails, the reason is shown and nothing typed is lost. */
function form({ id, purpose, box, verb, fields, send, cancel }) {
  const problem = el("p.warning", { role: "alert", hidden: true });
  const submit = el("button.primary", verb, hint("Enter"));
  const complain = (message) => (fill(problem, linked(message)).hidden = false);

  function focus() {
    box.focus();
    box.selectionStart = box.value.length;
  }

  function leave() {
    unsent.delete(id);
    cancel();
  }

  // While the answer is awaited, keys are for the next operation.
  async function deliver() {
    document.activeElement.blur();
    node.inert = true;
    try {
      await send();
    } catch (error) {
      node.inert = false;
      refuseWaiting("That was not accepted.");
      complain(error.message);
      box.focus();
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    if (!submit.disabled) perform(deliver);
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") leave();
    if (event.key === "Enter" && !event.shiftKey && event.target === box) {
      event.preventDefault();
      if (!event.repeat) node.requestSubmit();
    }
  }

  // The field stays, so that the rest of a sentence lands in it and can be copied.
  function expire() {
    submit.disabled = true;
    complain("This operation was settled elsewhere, so it takes no verdict.");
  }

  box.addEventListener("input", () => unsent.set(id, { purpose, text: box.value }));
  const dismiss = el("button", { type: "button", onclick: leave }, "Cancel", hint("Esc"));
  const node = el("form.verdict", { onsubmit, onkeydown }, fields, problem, el("div.buttons", submit, dismiss));
  return { node, focus, expire };
}

export function critiqueForm({ id, operation }, deny, cancel) {
  const box = el("textarea", { id: "critique", rows: 2, dir: "auto" });
  box.placeholder = "Say what is wrong and what would be right: “Leave out the reason.” “These are two facts.”";
  box.value = unsent.get(id)?.text ?? "";
  const final = isFinal(operation) && el("p.reason", "There is no further attempt, so a denial drops it for good.");
  const verb = final ? "Deny for good" : "Deny and redraft";
  const fields = [field("Critique", box), final];
  return form({ id, purpose: "critique", box, verb, fields, send: () => deny(box.value), cancel });
}

function sourcePicker(entries) {
  const boxes = new Map(entries.map((entry) => [entry, el("input", { type: "checkbox", checked: true })]));
  const option = ([entry, box]) => el("label.check", box, words(entry.content, "span"));
  const options = el("div.options", { role: "group", "aria-label": "Sources" }, [...boxes].map(option));
  return {
    node: entries.length > 1 && el("div.field", el("strong", "It rests on"), options),
    unticked: () => entries.filter((entry) => !boxes.get(entry).checked).map((entry) => entry.id),
  };
}

function targetPicker(scope, first, onchange) {
  const picker = { core: first };
  const options = el("div.options", { role: "radiogroup", "aria-label": "Target core" });
  const offer = (cores, remark) => {
    const option = (core) => {
      const pick = () => {
        picker.core = core;
        onchange();
      };
      const radio = el("input", { type: "radio", name: "target", checked: core === picker.core, onchange: pick });
      return el("label.check", radio, words(core.content, "span"), el("span.id", shortId(core.id)));
    };
    const others = cores.filter((core) => core.id !== picker.core?.id).slice(0, MOST_TARGETS);
    fill(options, [picker.core, ...others].filter(Boolean).map(option), remark && el("p.reason", remark));
  };
  let latest;
  picker.find = async (query) => {
    latest = query;
    const asked = { query, tier: "long", scope, alone: true };
    const answer = await post("search", asked).catch((error) => ({ items: [], error }));
    const remark = answer.error?.message ?? (answer.items.length ? null : "No core is like that; try other words.");
    if (query === latest)
      offer(
        answer.items.map((hit) => hit.record),
        remark,
      );
  };
  const box = el("input", { id: "target", type: "search", autocomplete: "off", placeholder: "Type, then press Enter" });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    picker.find(box.value);
  });
  picker.node = el("div", field("Find the target core", box), options);
  offer([]);
  return picker;
}

export function editForm({ id, operation, sources, targets }, approve, cancel) {
  const content = el("textarea", { id: "content", rows: 2, dir: "auto", oninput: () => (typed = true) });
  const kinds = [...new Set([operation.kind, ...KINDS])].map((kind) =>
    el("option", { value: kind }, kind.replace("_", " ")),
  );
  const kind = el("select", { id: "kind", onchange: () => arrange() }, kinds);
  const target = targetPicker(operation.scope, targets[0], () => arrange());
  const force = el("input", { type: "checkbox" });
  const forcing = el("label.check", force, "Reword the core even if that changes what it says");
  const contentField = field("Words", content);
  const cited = sourcePicker(sources);
  let typed = unsent.has(id);
  let searched = false;

  // What memory would say if the reviewer typed nothing.
  function untouched() {
    const sameCore = target.core?.id === operation.target_id;
    if (kind.value === "attach") return (sameCore && operation.restated) || target.core?.content || "";
    const stating = sources.filter((entry) => operation.source_ids.includes(entry.id));
    const copies = kind.value === "verbatim" && !stating.some((entry) => entry.content.includes(operation.content));
    return (copies && stating.at(-1)?.content) || operation.content;
  }

  function arrange() {
    target.node.hidden = !TARGETED.includes(kind.value);
    forcing.hidden = kind.value !== "attach";
    fill(contentField.firstChild, kind.value === "attach" ? "The core's words" : "Words");
    if (!typed) content.value = untouched();
    content.dispatchEvent(new Event("change"));
    if (!target.node.hidden && !searched) {
      searched = true;
      target.find(operation.content);
    }
  }

  async function send() {
    if (!target.node.hidden && !target.core) throw new Error("Choose the core that it should aim at.");
    await approve({
      content: typed && content.value !== untouched() ? content.value : null,
      // Left as drafted, a verbatim core or a retirement takes the kind that its new words call for.
      kind: kind.value === operation.kind ? null : kind.value,
      without: cited.unticked(),
      target_id: target.node.hidden ? null : target.core.id,
      restate: !forcing.hidden && force.checked ? true : null,
    });
  }

  content.value = unsent.get(id)?.text ?? "";
  arrange();
  const fields = [contentField, field("Kind", kind), target.node, forcing, cited.node];
  return form({ id, purpose: "edit", box: content, verb: "Approve as edited", fields, send, cancel });
}
