// Finds out whether the game is running. A stopped process answers nothing, so silence has to count.

import { keepFresh, pulse } from "./api.js";
import { $, say } from "./dom.js";
import { emit, game, patience } from "./game.js";

let answeredAt = performance.now();
let refused = false;

keepFresh(150, async (signal) => {
  refused = await pulse(signal).then(() => false, () => true);
  if (!refused) answeredAt = performance.now();
  check();
});

function check() {
  const now = performance.now();
  if (document.hidden) game.heardAt = now;
  const responding = now - game.heardAt < patience;
  const why = refused ? "it has ended, or closed the inspector" : now - answeredAt < patience / 2 ? "it does not call Poll" : "its process is stopped, as at a breakpoint";
  say($("offline"), responding ? "" : `The game is not responding: ${why}. These are its last values.`);
  if (responding !== game.responding) {
    game.responding = responding;
    emit("responding");
  }
}
setInterval(check, 100);
document.addEventListener("visibilitychange", () => (game.heardAt = performance.now()));
