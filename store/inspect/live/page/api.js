import { emit, game, on, patience } from "./game.js";

// A Refusal is the game's answer to a request that makes no sense, and Silence is the lack of an answer.
export class Refusal extends Error {}
class Silence extends Error {}

function silence() {
  throw new Silence("the game did not answer; the change will not be made later");
}

export async function request(path, options) {
  const response = await fetch("api/" + path, options).catch(silence);
  const run = response.headers.get("Entities-Run");
  if (run && run !== game.run) {
    const restarted = game.run !== "";
    game.run = run;
    if (restarted) emit("restart");
  }
  if (response.ok) return Object.assign(await response.json().catch(silence), { run });
  throw new (response.status === 503 ? Silence : Refusal)((await response.text().catch(silence)).trim());
}

// A browser opens six connections to a host. Reads take turns in three lanes, so that a slow game leaves room for the pulse and for writes.
const lanes = { find: Promise.resolve(), map: Promise.resolve(), quick: Promise.resolve() };

export function read(route, parameters, signal) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const lane = route in lanes ? route : "quick";
  const answer = lanes[lane].then(() => request(`${route}?${query}`, { signal }));
  lanes[lane] = answer.catch(() => {});
  return answer;
}

let writes = new AbortController();
on("responding", () => {
  if (game.responding) return;
  writes.abort();
  writes = new AbortController();
});

// pulse asks how often the game has polled, which its server answers by itself.
export async function pulse(signal) {
  const { polls, clock } = await request("pulse", { signal });
  if (polls !== game.polls) Object.assign(game, { polls, heardAt: performance.now(), deadline: clock + patience - 100 });
}

let turn = Promise.resolve(); // keeps writes in order

// write makes a change in the given run of the game, or throws. The game drops one that reaches it after the page has given up.
export async function write(route, body, run = game.run) {
  if (!game.responding) throw new Error("the game is not responding, so nothing was changed");
  const { signal } = writes;
  async function send() {
    await pulse(signal); // or in a slow game the deadline could be that of the frame before
    await request(route, { method: "POST", body: JSON.stringify({ ...body, run, deadline: game.deadline }), signal });
  }
  try {
    await (turn = turn.then(send, send));
  } finally {
    emit("written");
  }
}

// keepFresh calls refresh again and again, one call at a time. It returns a function that starts over at once.
export function keepFresh(pause, refresh, refused = () => {}) {
  let timer, controller;
  async function run() {
    clearTimeout(timer);
    controller?.abort();
    const { signal } = (controller = new AbortController());
    try {
      if (!document.hidden) await refresh(signal);
    } catch (error) {
      if (error instanceof Refusal && !signal.aborted) refused(error.message);
      if (!(error instanceof Refusal || error instanceof Silence)) reportError(error);
    }
    if (!signal.aborted) timer = setTimeout(run, pause);
  }
  timer = setTimeout(run);
  return run;
}
