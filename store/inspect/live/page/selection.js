// The entity on display, and its history. That is the one which the address names, once the game has answered about it.

import { address, go, isOfAnotherRun } from "./address.js";
import { keepFresh, read } from "./api.js";
import { emit, game, on } from "./game.js";

const keptFrames = 300;

export const panel = {
  shown: undefined, // { id, run, birth, alive, replaced, unissued, lost, lastSeen, moments }
  back: undefined, // the index of the moment on display, unless that is the latest
  problem: "",
};

export const moment = () => panel.shown?.moments.at(panel.back ?? -1);

export const isShown = () => panel.shown?.id === address().id && panel.shown.run === address().run;

// isLive reports whether what is on display can be acted on.
export const isLive = () => Boolean(panel.shown?.alive && panel.shown.run === game.run && panel.back === undefined && game.world.editable);

export function rewind(index) {
  const last = (panel.shown?.moments.length ?? 0) - 1;
  panel.back = index === undefined || index >= last || last < 1 ? undefined : Math.max(0, index);
  emit("panel");
}

function replace(shown, problem = "") {
  if (shown === panel.shown && problem === panel.problem) return;
  Object.assign(panel, { shown, back: undefined, problem });
  emit("panel");
}

const refresh = keepFresh(100, async (signal) => {
  const { id } = address();
  if (!id) return panel.shown || panel.problem ? replace(undefined) : undefined;
  if (!game.run) return;
  if (isOfAnotherRun()) return replace(panel.shown?.id === id ? panel.shown : undefined, `${id} is from before the game was restarted. Select an entity again.`);
  if (!address().run) return go({ run: game.run }, { replace: true });

  const known = isShown() ? panel.shown : undefined;
  const from = panel.back === undefined ? known?.moments.at(-1)?.frame : known?.lastSeen;
  const { moments: news, ...answer } = await read("history", { id, birth: known && String(known.birth), from }, signal);
  if (answer.run !== address().run) return;
  const moments = news ?? [];
  const lastSeen = moments.at(-1)?.frame ?? known?.lastSeen;
  if (!known) return replace({ id, ...answer, lastSeen, moments });
  Object.assign(known, answer, { lastSeen });
  if (panel.back === undefined && from === known.moments.at(-1)?.frame && moments.length > 0) { // while the user looks back, the history stands still
    known.moments = [...known.moments.filter((old) => old.frame < moments[0].frame), ...moments].slice(-keptFrames);
  }
  emit("panel");
}, (message) => replace(undefined, message));

// showNewcomer goes from an entity that is gone to the one that has its ID now.
export function showNewcomer() {
  replace(undefined);
  refresh();
}

on("address", () => {
  emit("panel");
  refresh();
});
on("written", refresh);
