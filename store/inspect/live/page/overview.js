// The world as a whole: its types and pools, and their counts.

import { address, link } from "./address.js";
import { keepFresh, read } from "./api.js";
import { $, classes, el, say, show } from "./dom.js";
import { bytes, colorOf, count } from "./format.js";
import { emit, game, on, typeNamed } from "./game.js";
import { drawCounts } from "./plots.js";

const row = (tag, cells, attributes = {}) => el("tr", attributes, cells.map((cell) => el(tag, {}, cell)));
const figures = (t) => [count(t.len), bytes(t.size), bytes(t.bytes)];
const anew = { page: "", q: "", filter: "", sort: "", refers: "", has: "", type: "" };

function draw() {
  const { world } = game;
  const { type, has } = address();
  say($("warning"), world.warning ?? "");
  say($("totals"), world.entities === undefined ? "" : `${count(world.entities)} entities in ${bytes(world.bytes)}`);
  say($("mode"), world.editable ? "editable" : "read-only");
  say($("layout"), typeNamed(type)?.layout.table ?? "Pick a type.");
  show($("types"), row("th", [link(anew, "All types"), "count", "each", "memory"]), world.types.map((t) =>
    row("td", [link({ ...anew, type: t.name }, el("span", { class: "swatch", style: { background: colorOf(t) } }), t.name), ...figures(t)],
      { class: classes({ selected: t.name === type, faded: has && !t.layout.fragments.includes(has) }), title: `${t.name}: room for ${count(t.cap)}` })));
  show($("pools"), world.pools.map((p) => row("td", [link({ ...anew, has: p.name }, p.name), ...figures(p)], { class: classes({ selected: p.name === has }) })));
}

const refresh = keepFresh(250, async (signal) => {
  const world = await read("world", {}, signal);
  game.world = { ...world, types: world.types ?? [], pools: world.pools ?? [], traps: world.traps ?? [] };
  drawCounts($("plot"), game.world);
  emit("world");
});
on("written", refresh);
on("world", draw);
on("address", draw);
