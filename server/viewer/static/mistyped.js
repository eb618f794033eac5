// Approvals given by key, which may yet prove to be letters of a slowly typed word.

import { toast } from "./notices.js";
import { counted } from "./parts.js";
import { address, go, here } from "./place.js";
import { post } from "./server.js";

const RECENT_MILLISECONDS = 5000;

let keyed = [];

/** `at` is when its key was pressed. The caller sets `applied` once the server has taken it. */
export function noteKeyed(id, at) {
  keyed.push({ id, at, applied: false });
  return keyed.at(-1);
}

export const justKeyed = () => keyed.filter(({ at }) => performance.now() - at < RECENT_MILLISECONDS);

export function letStand() {
  keyed = [];
}

export async function takeBack(approvals) {
  const ids = approvals.filter(({ applied }) => applied).map(({ id }) => id);
  if (!ids.length) return;
  await post("undo", { ids, requeue: true });
  toast(`${counted(ids.length, "approval")} seemed to be part of a word, and went back to the queue.`, "failed");
  const { name, values } = here();
  go(address("review", { ...(name === "review" && values), id: ids[0] }));
}
