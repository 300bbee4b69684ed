// Draws the fields of the entity on display.

import { link } from "./address.js";
import { $, classes, el, show } from "./dom.js";
import { box, keepingFocus, strayDrafts } from "./editing.js";
import { emit, game } from "./game.js";
import { moment, panel } from "./selection.js";

const flatten = (nodes) => (nodes ?? []).flatMap((node) => [node, ...flatten(node.parts)]);

export function findNode(nodes, key) {
  for (const node of nodes ?? []) {
    const found = node.key === key ? node : key?.startsWith(node.key) && findNode(node.parts, key);
    if (found) return found;
  }
}

// firstChanging returns the key of a number that is worth plotting, if there is one.
export const firstChanging = (moments) => flatten(moments.at(-1).fields).find((node) => node.number && findNode(moments[0].fields, node.key)?.text !== node.text)?.key;

function reference({ link: id, text }) {
  if (panel.shown.lost?.includes(id)) return `${text} (has died unrecorded)`;
  return id ? link({ id, run: panel.shown.run }, text) : text;
}

// What is behind a plain pointer is not the entity's, and may be large.
const unfolded = new Set();
const isFolded = (node) => node.shared && !unfolded.has(node.key);

$("entity").addEventListener("click", ({ target }) => {
  const { fold } = target.dataset;
  if (!fold) return;
  if (!unfolded.delete(fold)) unfolded.add(fold);
  sizes = {};
  emit("panel");
});

function value(node, chosen) {
  const editable = game.world.editable && node.path;
  const saysMore = !editable || node.tooLong || (!node.isString && node.text !== node.input && node.text !== "none");
  const rest = editable && node.number ? node.text.slice(node.input.length) : reference(node);
  const [input, refusal] = editable ? box(node) : [];
  return el("div", { class: "value" },
    input, saysMore && (rest || (node.parts ? "" : node.list ? "[]" : "{}")), refusal,
    node.shared && node.parts && el("button", { class: "fold", "data-fold": node.key, "aria-expanded": !isFolded(node) }, isFolded(node) ? "show" : "hide"),
    node.parts && !isFolded(node) && el("div", { class: "parts", "data-key": "parts" }, node.parts.map((part) => field(part, chosen))));
}

function field(node, chosen, minHeight) {
  if (!node.key) return el("div", { class: "dim" }, node.text);
  const wide = node.parts || node.isString || (node.path && !node.number);
  return el("div", { class: classes({ field: true, wide }), "data-key": node.key, style: { minHeight } },
    el("span", { class: classes({ name: true, chosen: node.key === chosen }), "data-choose": node.key, title: node.note ? `${node.key} (${node.note})` : node.key }, node.name),
    value(node, chosen));
}

// A field only grows while one entity is on display, so that those below it do not jump when a sidecar or an element comes and goes.
let sizes = {};

export function drawFields(chosen) {
  const now = moment();
  if (!now) return show($("entity"));
  if (sizes.of !== panel.shown || sizes.width !== $("entity").clientWidth) sizes = { of: panel.shown, width: $("entity").clientWidth, heights: new Map() };
  const section = (title, nodes) => nodes && [el("h3", {}, title), nodes.map((node) => el("div", { class: "value" }, reference(node)))];
  keepingFocus(() => show($("entity"),
    el("div", { "data-key": `${panel.shown.run} ${panel.shown.id}` }, now.fields.map((node) => field(node, chosen, `${sizes.heights.get(node.key) ?? 0}px`))),
    now.off && el("p", { class: "off" }, `Off: ${now.off}. Loops leave it out.`),
    strayDrafts(new Set(flatten(now.fields).map((node) => node.path))),
    section("Parent", now.parent && [now.parent]), section("Children", now.children)));
  for (const row of $("entity").firstChild.children) if (!row.querySelector(".alert")) sizes.heights.set(row.dataset.key, row.offsetHeight);
}
