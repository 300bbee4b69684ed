// Finds out whether the game is running. A stopped process answers nothing, so silence has to count.

import { keepFresh, request } from "./api.js";
import { $, say } from "./dom.js";
import { emit, game } from "./game.js";

const patience = 1500; // milliseconds without a Poll

let polls;
let heardAt = performance.now();
let answeredAt = heardAt;
let refused = false;

keepFresh(150, async (signal) => {
  const pulse = await request("pulse", { signal }).catch(() => undefined);
  if (!(refused = !pulse)) answeredAt = performance.now();
  if (pulse && pulse.polls !== polls) {
    [polls, heardAt, game.deadline] = [pulse.polls, answeredAt, pulse.clock + patience - 100];
    check();
  }
});

function check() {
  const now = performance.now();
  if (document.hidden) heardAt = now;
  const responding = now - heardAt < patience;
  const why = refused ? "it has ended, or closed the inspector" : now - answeredAt < patience / 2 ? "it does not call Poll" : "its process is stopped, as at a breakpoint";
  say($("offline"), responding ? "" : `The game is not responding: ${why}. These are its last values.`);
  if (responding !== game.responding) {
    game.responding = responding;
    emit("responding");
  }
}
setInterval(check, 100);
document.addEventListener("visibilitychange", () => (heardAt = performance.now()));
