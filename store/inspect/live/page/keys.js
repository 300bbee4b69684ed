import { step, stepMany, togglePause } from "./controls.js";
import { $ } from "./dom.js";
import { game } from "./game.js";
import { panel, rewind } from "./selection.js";

const look = (by) => rewind((panel.back ?? (panel.shown?.moments.length ?? 0) - 1) + by);

const reading = { "[": () => look(-1), "]": () => look(1), "/": () => $("search").focus() };
const steering = { p: togglePause, n: () => step(1), N: stepMany };

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=range])");
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr, which some layouts need for [ and ], counts as both
  const action = reading[event.key] ?? (game.world.editable && steering[event.key]);
  if (isTyping || isShortcut || !action) return;
  event.preventDefault();
  action();
});
