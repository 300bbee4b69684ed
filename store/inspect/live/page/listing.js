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
  return { ...(await read("find", { ...asked, rows: "1" }, signal)), asked };
}

export const isFor = (listing, asked) => JSON.stringify(listing?.asked) === JSON.stringify(asked);

// extend fetches more of a list, if that is needed to fill a page. An address can ask for any page, so it stops after a hundred tries.
export async function extend(listing, page, signal) {
  for (let tries = 0; listing.after && listing.ids.length < (page + 1) * perPage && tries < 100; tries++) {
    const more = await read("find", { ...listing.asked, after: listing.after }, signal);
    if (more.run !== listing.run) return;
    [listing.ids, listing.after] = [[...new Set([...listing.ids, ...more.ids])], more.after];
  }
}

export const pagesOf = (listing) => Math.max(1, Math.ceil((listing.after ? Math.max(listing.total, listing.ids.length + 1) : listing.ids.length) / perPage));
