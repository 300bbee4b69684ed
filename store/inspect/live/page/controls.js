// Pausing and stepping.

import { link } from "./address.js";
import { write } from "./api.js";
import { $, el, say, show } from "./dom.js";
import { count } from "./format.js";
import { game, isStopped, on } from "./game.js";

async function send(route, body, run) {
  say($("refusal"), "");
  await write(route, body, run).catch((error) => say($("refusal"), error.message));
}

// What the game has last said may be older than a press that is still on its way.
let asked;

export async function togglePause() {
  const press = (asked = { paused: !(asked?.paused ?? isStopped()) });
  await send("pause", press);
  if (asked !== press) return;
  Object.assign(game.world, press, { steps: 0 });
  asked = undefined;
}

export const step = (steps) => send("pause", { paused: true, steps });

export function stepMany() {
  const box = $("step-count");
  if (box.validity.valid) return step(box.valueAsNumber);
  say($("refusal"), `Give a whole number of frames from ${box.min} to ${count(Number(box.max))}.`);
}

export const hasTrap = (id, key) => game.world.traps.some((trap) => trap.id === id && trap.key === key);
export const toggleTrap = (id, key, run, birth) => send("trap", { id, birth, key, on: !hasTrap(id, key) }, run);

// The game goes on once no page is open. A hidden tab makes hardly any requests, so while it matters the page keeps one open.
// A browser has only six connections to a host, so its tabs take turns with one.
let stay;
function keepOpen(needed) {
  if (!needed) stay?.abort();
  if (!needed || stay) return;
  stay = new AbortController();
  const { signal } = stay;
  const hold = () => fetch("api/stay", { method: "POST", signal }).then((response) => response.text());
  navigator.locks.request(`stay ${location.pathname}`, { signal }, hold).catch(() => {}).finally(() => (stay = undefined));
}
addEventListener("pagehide", () => keepOpen(false));

on("world", () => {
  const { editable, paused, steps, frame, reason, traps, run } = game.world;
  $("controls").hidden = !editable;
  say($("pause"), isStopped() ? "Resume" : "Pause");
  $("pause").setAttribute("aria-pressed", isStopped());
  say($("frame"), steps > 0 ? `stepping, ${count(steps)} left` : `${paused ? "paused at " : ""}frame ${count(frame)}`);
  show($("reason"), reason && ["Paused because ", reason.split(/\b(\d+v\d+)\b/).map((part, i) => (i % 2 ? link({ id: part, run }, part) : part)), "."]);
  show($("traps"), traps.map(({ id, key }) => el("span", { class: "dim", "data-key": `${id} ${key}` },
    " Pause when ", key && `${key} of `, link({ id, run }, id), key ? " changes " : " dies ",
    el("button", { "data-id": id, "data-trap": key, "aria-label": "Remove" }, "×"))));
  keepOpen(paused || traps.length > 0);
});
on("responding", () => game.responding && say($("refusal"), ""));
on("restart", () => {
  say($("restarted"), "The game has been restarted.");
  setTimeout(() => say($("restarted"), ""), 10000);
});

$("pause").addEventListener("click", togglePause);
$("step").addEventListener("click", () => step(1));
$("steps").addEventListener("click", stepMany);
$("step-count").addEventListener("keydown", ({ key }) => key === "Enter" && stepMany());
$("traps").addEventListener("click", ({ target }) => target.dataset.id && toggleTrap(target.dataset.id, target.dataset.trap, game.world.run));
