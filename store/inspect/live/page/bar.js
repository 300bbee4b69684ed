// The controls above the table. They always show what the address says, but for a filter that is being typed, which is marked.

import { address, go, link } from "./address.js";
import { $, el, show } from "./dom.js";
import { game, on } from "./game.js";

function fill(select, none, names, chosen = "") {
  show(select, el("option", { value: "" }, none), [...new Set([...names, chosen])].filter(Boolean).map((name) => el("option", { value: name }, name)));
  if (select.value !== chosen) select.value = chosen;
}

function drawChoices() {
  const { type, has, refers } = address();
  const { types } = game.world;
  fill($("type"), "All types", types.map((t) => t.name), type);
  fill($("has"), "Any fragment", types.flatMap((t) => t.layout.fragments).sort(), has);
  show($("scope"), refers && ["Only those that refer to ", refers, " ", link({ refers: "", page: "" }, "(show all)")]);
}

const markFilter = () => $("filter").classList.toggle("draft", $("filter").value !== (address().filter ?? ""));

let applied;
function follow() {
  const { q = "", filter = "" } = address();
  if ($("search").value !== q) $("search").value = q;
  if (filter !== applied) $("filter").value = applied = filter;
  markFilter();
  drawChoices();
}
on("address", follow);
on("world", drawChoices);
follow();

function applyFilter() {
  if ($("filter").value !== (address().filter ?? "")) go({ filter: $("filter").value, run: game.run, page: "" });
}

$("type").addEventListener("change", () => go({ type: $("type").value, sort: "", page: "" }));
$("has").addEventListener("change", () => go({ has: $("has").value, page: "" }));
$("search").addEventListener("input", () => go({ q: $("search").value, page: "" }, { replace: true }));
$("filter").addEventListener("input", markFilter);
$("filter").addEventListener("change", applyFilter);
$("filter").addEventListener("search", applyFilter); // which its × sends too
