// Pausing and stepping.

import { link } from "./address.js";
import { write } from "./api.js";
import { $, el, say, show } from "./dom.js";
import { count } from "./format.js";
import { game, on } from "./game.js";

async function send(route, body, run) {
  say($("refusal"), "");
  await write(route, body, run).catch((error) => say($("refusal"), error.message));
}

export function togglePause() {
  game.world.paused = !game.world.paused; // at once, for the sake of a second press
  send("pause", { paused: game.world.paused });
}
export const step = (steps) => send("pause", { paused: true, steps });
export const stepMany = () => step(Math.max(1, Math.round($("step-count").valueAsNumber) || 1));

export const hasTrap = (id, key) => game.world.traps.some((trap) => trap.id === id && trap.key === key);
export const toggleTrap = (id, key, run, birth) => send("trap", { id, birth, key, on: !hasTrap(id, key) }, run);

// The game goes on once no page is open. A hidden tab makes hardly any requests, so while it matters the page keeps one open.
let stay;
function keepOpen(needed) {
  if (!needed) stay?.abort();
  if (!needed || stay) return;
  stay = new AbortController();
  fetch("api/stay", { method: "POST", signal: stay.signal }).then((response) => response.text()).catch(() => {}).finally(() => (stay = undefined));
}
addEventListener("pagehide", () => keepOpen(false));

on("world", () => {
  const { editable, paused, frame, reason, traps, run } = game.world;
  $("controls").hidden = !editable;
  say($("pause"), paused ? "Resume" : "Pause");
  $("pause").setAttribute("aria-pressed", paused);
  say($("frame"), `${paused ? "paused at " : ""}frame ${count(frame)}`);
  say($("reason"), reason ? `Paused because ${reason}.` : "");
  show($("traps"), traps.map(({ id, key }) => el("span", { class: "dim", "data-key": `${id} ${key}` },
    " Pause when ", key && `${key} of `, link({ id, run }, id), key ? " changes " : " dies ",
    el("button", { "data-id": id, "data-trap": key, "aria-label": "Remove" }, "×"))));
  keepOpen(paused || traps.length > 0);
});
on("responding", () => game.responding && say($("refusal"), ""));

$("pause").addEventListener("click", togglePause);
$("step").addEventListener("click", () => step(1));
$("steps").addEventListener("click", stepMany);
$("traps").addEventListener("click", ({ target }) => target.dataset.id && toggleTrap(target.dataset.id, target.dataset.trap, game.world.run));
