// Draws the entity on display, and what can be done to it. Every action is on that one, whatever the address has come to say.

import { address } from "./address.js";
import { write } from "./api.js";
import { hasTrap, toggleTrap } from "./controls.js";
import { $, el, say, show } from "./dom.js";
import { drawFields, findNode, firstChanging } from "./fields.js";
import { count } from "./format.js";
import { game, on } from "./game.js";
import { drawSpark } from "./plots.js";
import { isLive, isShown, moment, panel, rewind, showNewcomer } from "./selection.js";

let view = {}; // what the user has chosen about the entity on display

function state() {
  if (panel.shown.run !== game.run) return " (from an earlier run)";
  if (panel.shown.replaced) return " (gone)";
  return panel.shown.alive || (panel.shown.unissued && !moment()) ? "" : " (dead)";
}

function message() {
  const { shown, problem } = panel;
  if (problem || view.refusal) return problem || view.refusal;
  if (address().id && !isShown()) return `Waiting for ${address().id}…`;
  if (!shown || shown.alive) return "";
  if (shown.replaced) return `This entity is gone: a load or a rollback has given ${shown.id} to another.`;
  if (shown.unissued && !moment()) return `No entity has had the ID ${shown.id}.`;
  return moment() ? `Last seen at frame ${count(shown.lastSeen)}.` : "It is dead, and the game has no record of it. Pause the game to catch one.";
}

function actions() {
  const { id } = panel.shown;
  const button = (name, text, pressed) => el("button", { id: name, "data-key": name, "aria-pressed": pressed, "aria-disabled": !isLive(), title: text }, text);
  if (view.confirming && isLive()) {
    return [button("keep", "Keep"), button("confirm", `Despawn ${id}${moment().children ? " and its descendants" : ""}`)];
  }
  return [
    button("despawn", "Despawn…"), button("trap-death", "Pause at death", hasTrap(id, "")),
    view.key ? button("trap-change", `Pause when ${view.key} changes`, hasTrap(id, view.key)) : el("span", { class: "dim" }, "Click a field's name."),
  ];
}

function drawHistory() {
  const { moments } = panel.shown;
  const index = panel.back ?? moments.length - 1;
  view.plotted ??= firstChanging(moments);
  drawSpark($("spark"), view.plotted, moments.map((m) => [m.frame, parseFloat(findNode(m.fields, view.plotted)?.text)]), index);
  Object.assign($("scrub"), { max: moments.length - 1, value: index });
  say($("when"), `frame ${count(moment().frame)}`);
  $("now").setAttribute("aria-disabled", panel.back === undefined);
}

function draw() {
  const { shown } = panel;
  if (view.of !== shown) {
    view = { of: shown };
    $("details").scrollTop = 0;
  }
  const title = shown ? (moment()?.title ?? shown.id) : "Select an entity in the table or on the map.";
  show($("heading"), el("h2", { class: shown ? undefined : "dim" }, el("span", { title }, title), shown && state()));
  say($("message"), message());
  show($("actions"), shown?.replaced
    ? el("button", { id: "newcomer", "data-key": "newcomer" }, `Show the new ${shown.id}`)
    : Boolean(moment() && game.world.editable) && actions());
  $("history").hidden = !moment();
  if (moment()) drawHistory();
  drawFields(view.key);
}
on("panel", draw);
on("world", draw);
on("responding", () => game.responding && (view.refusal = ""));

function choose(key) {
  view.key = key;
  if (findNode(moment().fields, key)?.number) view.plotted = key;
  draw();
}
$("entity").addEventListener("click", ({ target }) => target.dataset.choose && choose(target.dataset.choose));
$("entity").addEventListener("focusin", ({ target }) => target.dataset.path && choose(target.dataset.path));
$("scrub").addEventListener("input", () => rewind($("scrub").valueAsNumber));
$("now").addEventListener("click", () => rewind());

// Escape cancels a despawn, and otherwise leads back to the table. In a box it is for the draft.
$("panel").addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || target.dataset.path) return;
  if (!view.confirming) return $("rows").querySelector("tr.selected a")?.focus();
  view.confirming = false;
  draw();
  $("despawn").focus();
});

$("actions").addEventListener("click", async ({ target }) => {
  if (target.id === "newcomer") return showNewcomer();
  if (!isLive() || !target.matches("button")) return;
  const [acting, { id, run, birth }] = [view, panel.shown];
  Object.assign(acting, { confirming: target.id === "despawn", refusal: "" });
  draw();
  if (target.id === "despawn") $("keep").focus(); // which is also under the pointer, so a double click despawns nothing
  if (target.id === "keep") $("despawn").focus();
  if (target.id.startsWith("trap")) toggleTrap(id, target.id === "trap-death" ? "" : acting.key, run, birth);
  if (target.id === "confirm") {
    await write("despawn", { id, birth, type: moment().type }, run).catch((error) => (acting.refusal = `${id}: ${error.message}`));
    draw();
  }
});
