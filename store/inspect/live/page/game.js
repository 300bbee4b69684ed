// What all parts of the page know of the game.

export const patience = 1500; // milliseconds without a Poll

export const game = {
  run: "", // changes when the game is restarted, and then every ID may name another entity
  responding: true,
  polls: undefined,
  heardAt: performance.now(), // when that last changed
  deadline: 0, // on the game's clock: when it will count as not responding, if nothing more is heard
  world: { types: [], pools: [], traps: [] },
};

const events = new EventTarget();

// The events are "restart", "world", "responding", "written", "address" and "panel".
export const on = (name, listener) => events.addEventListener(name, () => listener());
export const emit = (name) => events.dispatchEvent(new Event(name));

export const typeNamed = (name) => game.world.types.find((type) => type.name === name);

// isStopped is false while a paused game has steps to play.
export const isStopped = () => Boolean(game.world.paused) && !game.world.steps;
