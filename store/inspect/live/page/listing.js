// Which entities the table lists. The first page follows the game. The others are cut from the
// list that the first was, so that paging skips and repeats nothing, however the world changes.

import { address, idIn, isOfAnotherRun } from "./address.js";
import { read, Refusal } from "./api.js";

export const perPage = 25;

export function criteria() {
  const { type, q, has, filter, sort, refers } = address();
  const id = idIn(refers) ?? idIn(filter);
  if (id && isOfAnotherRun()) throw new Refusal(`${id} is from before the game was restarted`);
  return { type, q, has, filter, sort, refers };
}

export async function list(signal) {
  const asked = criteria();
  const found = await read("find", asked, signal);
  const sought = found.total === 0 && idIn(asked.q?.toLowerCase());
  return { ...found, asked, missed: sought && (await whyNone(sought, signal)) };
}

export const isFor = (listing, asked) => JSON.stringify(listing?.asked) === JSON.stringify(asked);

export const pagesOf = (listing) => Math.max(1, Math.ceil(listing.ids.length / perPage));

// whyNone says why a search for an ID has found nothing.
async function whyNone(id, signal) {
  const { title, alive, run } = await read("entity", { id }, signal);
  return { id, run, title, reason: alive ? "does not meet the other choices" : "is not in the world" };
}
