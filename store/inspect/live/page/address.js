// What is listed and selected lives in the address, so that links, reloading and the back button work.

import { el } from "./dom.js";
import { emit, game } from "./game.js";

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// isOfAnotherRun reports whether the IDs in the address are from before a restart.
export const isOfAnotherRun = () => Boolean(address().run && game.run && address().run !== game.run);

export const idIn = (text) => text?.match(/\b\d+v\d+\b/)?.[0];

export function hashWith(changes) {
  const next = { ...address(), ...changes };
  const withIDs = ["id", "refers", "filter"].filter((name) => idIn(next[name]));
  if (changes.run && address().run && changes.run !== address().run) for (const name of withIDs) next[name] = changes[name];
  if (withIDs.length === 0 && !next.id) delete next.run;
  return "#" + new URLSearchParams(Object.entries(next).filter(([, value]) => value));
}

export const link = (changes, ...children) => el("a", { href: hashWith(changes) }, ...children);

export function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hashWith(changes));
  emit("address");
}

addEventListener("hashchange", () => emit("address"));
