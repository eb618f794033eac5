// The morning's queue: one operation at a time, one key a verdict.

import { bulkNews, confirmApproval, whatIsRisked } from "./bulk.js";
import { caseCard, warningsOf } from "./case.js";
import { confirmed } from "./dialogs.js";
import { el, fill } from "./dom.js";
import { isNarrowed, queueFilters } from "./filters.js";
import { critiqueForm, editForm, isFinal, unsent } from "./forms.js";
import { turn } from "./keys.js";
import { noteKeyed } from "./mistyped.js";
import { toast } from "./notices.js";
import { overview, refreshOverview } from "./overview.js";
import { once, words } from "./parts.js";
import { address, here } from "./place.js";
import { drawList, emptyDesk, welcome } from "./queue.js";
import { get, post } from "./server.js";
import { isBusy, KeyRefused, noteTyping, perform, refuseWaiting, settle } from "./typeahead.js";
import { undo } from "./undo.js";

const SAFE = "Each is at least 80% sure, has no warning or conflict, and takes nothing out of memory.";

class Review {
  top = el("div.welcome");
  list = el("nav.queue", { "aria-label": "Queue" });
  stage = el("div.stage");
  foot = el("footer.case-foot");
  // A verdict outdates any answer that was asked for before it.
  verdicts = 0;
  openedAt = performance.now();

  constructor(queue, filters) {
    this.queue = queue;
    this.filters = filters;
  }

  get index() {
    return this.queue.items.findIndex((shown) => shown.id === this.current?.id);
  }

  /** What may be done to the operation on show, by key. */
  get offers() {
    if (!this.current) return {};
    const harm = this.current.objection;
    const approval = (label, restate) => ({ label, run: (at) => this.approve(at, restate) });
    return {
      ...(!harm && { a: approval("Approve") }),
      ...(this.current.operation.restated && { w: approval("Attach only", false) }),
      ...(harm && { f: approval("Force", true) }),
      e: { label: "Edit", run: () => this.ask("edit"), takesText: true },
      d: { label: "Deny", run: () => this.ask("critique"), takesText: true },
      r: { label: "Reject", run: () => this.reject() },
    };
  }

  commandFor(key) {
    const always = {
      j: () => this.step(1),
      k: () => this.step(-1),
      u: () => this.undoLast(),
      S: () => this.approveSafe(),
      A: () => this.approveListed(),
      a: () => this.refuseApproval(),
    };
    return this.offers[key] ?? (always[key] && { run: always[key] });
  }

  button(key, label, selector = "button") {
    const onclick = once(() => {
      // A Space or an Enter that comes later must not press it again.
      document.activeElement.blur();
      perform(() => this.commandFor(key).run());
    });
    const hint = el("kbd", { "aria-hidden": "true" }, key);
    return el(selector, { type: "button", "aria-keyshortcuts": key, onclick }, label, hint);
  }

  step(by) {
    const next = this.queue.items[this.index < 0 ? 0 : this.index + by];
    if (next) return this.select(next);
    refuseWaiting("The list ends here.");
    turn(by > 0 ? "next" : "prev");
  }

  select(shown) {
    this.current = shown;
    this.shownAt = performance.now();
    fill(this.stage, shown ? caseCard(shown, this.foot) : emptyDesk(this.queue.total, isNarrowed(this.filters)));
    this.offerVerdicts();
    if (unsent.has(shown?.id)) this.ask(unsent.get(shown.id).purpose);
    this.drawQueue();
    // So that Back, after a look at a source, returns to this operation.
    if (this.stage.isConnected && here().name === "review") {
      history.replaceState(history.state, "", address("review", { ...this.filters, id: shown?.id }));
    }
    if (this.stage.getBoundingClientRect().top < 0) this.stage.scrollIntoView();
  }

  offerVerdicts() {
    const button = ([key, { label }], place) => this.button(key, label, place ? "button" : "button.primary");
    this.form = null;
    fill(this.foot, el("div.buttons", Object.entries(this.offers).map(button)));
  }

  ask(purpose) {
    const cancel = () => this.select(this.queue.items[this.index]);
    if (purpose === "edit") this.form = editForm(this.current, (edit) => this.edit(edit), cancel);
    else this.form = critiqueForm(this.current, (critique) => this.deny(critique), cancel);
    fill(this.foot, this.form.node);
    this.form.focus();
  }

  drawQueue() {
    drawList(this.list, this.queue, this.current, (shown) => perform(() => this.select(shown)));
    const { items, total, safe } = this.queue;
    const shortcuts = [
      overview.can_undo && this.button("u", "Undo", "button.quiet"),
      items.length > 1 && this.button("A", `Approve ${items.length === total ? "all" : "this page"}`, "button.quiet"),
      safe > 0 && this.button("S", `Approve the safe ones (${safe})`),
    ];
    const refresh = () => this.refresh();
    fill(this.top, welcome(total, shortcuts, refresh));
  }

  /** The page of the queue that holds this operation now, wherever verdicts elsewhere have moved it. */
  fetch(id) {
    return get("queue", { ...this.filters, page: this.queue.page, id });
  }

  /** Take in what changed elsewhere. It never puts another operation under the reader's finger. */
  async refresh() {
    const [before, watched] = [this.verdicts, this.current];
    const queue = await this.fetch(watched?.id);
    if (!isBusy() && before === this.verdicts && watched === this.current) this.takeIn(queue);
  }

  takeIn(queue) {
    const state = JSON.stringify([queue, overview]);
    if (state === this.drawn) return;
    const wasEmpty = !this.queue.total;
    [this.queue, this.drawn] = [queue, state];
    if (this.index < 0 && this.form) this.form.expire();
    else if (wasEmpty) this.select(queue.items[0]);
    else if (this.index < 0) this.select(undefined);
    this.drawQueue();
  }

  async moveOn() {
    const following = this.queue.items.slice(this.index + 1).map((shown) => shown.id);
    const place = Math.max(0, this.index);
    // In this order, a redraft that ends meanwhile is either in the queue or still counted as awaited.
    await refreshOverview();
    this.queue = await this.fetch(following[0]);
    const { items } = this.queue;
    this.select(items.find((shown) => following.includes(shown.id)) ?? items[place] ?? items[0]);
    if (!following.length || this.current?.id !== following[0]) refuseWaiting("The list went on differently.");
  }

  /** Give a verdict and move on. `news` makes a toast's arguments of the answer. */
  async decide(path, body, news) {
    this.verdicts += 1;
    this.stage.ariaBusy = "true";
    try {
      toast(...news(await post(path, body)));
      unsent.delete(body.id);
      await this.moveOn();
    } catch (error) {
      await this.fetch(this.current?.id).then((queue) => this.takeIn(queue), noteTyping);
      throw error;
    } finally {
      this.stage.ariaBusy = null;
    }
  }

  /** `at` is when its key was pressed; a click has none. */
  async approve(at, restate) {
    const shown = this.current;
    if (at < this.openedAt) throw new KeyRefused("Keys pressed before this list was shown did nothing.");
    if (at < this.shownAt && warningsOf(shown).length) {
      throw new KeyRefused("This one has a warning, so keys pressed before it was shown did nothing.");
    }
    if (at) {
      this.stage.classList.add("settling");
      await settle(at).finally(() => this.stage.classList.remove("settling"));
    }
    const approval = at ? noteKeyed(shown.id, at) : {};
    await this.decide("approve", { ids: [shown.id], restate }, () => {
      approval.applied = true;
      return ["Approved."];
    });
  }

  refuseApproval() {
    const choice = "This rewording needs a choice: w keeps the core's words, f forces it.";
    toast(this.current ? choice : "No operation is on show.", "refused");
    refuseWaiting(this.current ? choice : "No operation is on show.");
  }

  edit(changes) {
    return this.decide("edit", { id: this.current.id, ...changes }, () => ["Approved as edited."]);
  }

  deny(critique) {
    const said = isFinal(this.current.operation) ? "Denied for good." : "Denied, and sent back with your critique.";
    return this.decide("deny", { id: this.current.id, critique }, () => [said]);
  }

  async reject() {
    const { id, content } = this.current.operation;
    const body = [words(content), el("p.reason", "It is thrown away with no redraft.")];
    if (await confirmed("Reject this operation?", body, "Reject")) {
      await this.decide("reject", { id }, () => ["Rejected."]);
    }
  }

  async approveSeveral(cases, remark) {
    if (!cases.length) throw new KeyRefused("There is none to approve.");
    const ids = cases.map(({ operation }) => operation.id);
    if (await confirmApproval(cases, remark)) await this.decide("approve", { ids }, bulkNews);
  }

  async approveSafe() {
    const { items } = await get("safe", this.filters);
    const cases = items.map((operation) => ({ operation, safe: true }));
    await this.approveSeveral(cases, SAFE);
  }

  approveListed() {
    return this.approveSeveral(this.queue.items, whatIsRisked(this.queue.items));
  }

  async undoLast() {
    const undone = await undo();
    if (!undone) return;
    this.verdicts += 1;
    await refreshOverview();
    this.queue = await this.fetch(undone[0].id);
    const find = (id) => this.queue.items.find((shown) => shown.id === id);
    this.select(find(undone[0].id) ?? find(this.current?.id) ?? this.queue.items[0]);
    refuseWaiting("The list has changed.");
  }
}

export async function reviewPage({ page, id, ...filters }) {
  const queue = await get("queue", { ...filters, page, id });
  const review = new Review(queue, filters);
  const narrowing = (overview.review > 1 || isNarrowed(filters)) && queueFilters();
  return {
    wide: true,
    body: [review.top, narrowing, el("div.review", review.list, review.stage)],
    placed: () => review.select(queue.items.find((shown) => shown.id === id) ?? queue.items[0]),
    commandFor: (key) => review.commandFor(key),
    refresh: () => review.refresh(),
  };
}
