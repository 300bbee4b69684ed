// Points to what may lie below the fold of the panel: sidecars, and referrers.

import { $, el, show } from "./dom.js";
import { moment } from "./selection.js";

export function drawSigns(referrers) {
  const sign = (key, text) => el("button", { "data-key": `sign ${key}`, "data-sign": key }, `${text} ↓`);
  const sidecars = moment()?.fields.filter((node) => node.note?.includes("sidecar")) ?? [];
  show($("signs"), sidecars.map((node) => sign(node.key, node.text === "nil" ? `no ${node.name}` : node.name)),
    moment() && sign("", referrers));
}

$("signs").addEventListener("click", ({ target }) => {
  const { sign } = target.dataset;
  if (sign === undefined) return;
  const field = [...$("entity").firstChild.children].find((row) => row.dataset.key === sign);
  (field ?? $("referrers")).scrollIntoView();
});
