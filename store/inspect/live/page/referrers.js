// Lists who refers to the entity on display.

import { link } from "./address.js";
import { keepFresh, read } from "./api.js";
import { $, el, isPointedAt, show } from "./dom.js";
import { count } from "./format.js";
import { emit, game, isStopped, on } from "./game.js";
import { panel } from "./selection.js";
import { drawSigns } from "./signs.js";

const listed = 10;
let of;
let found; // { total, frame, columns, rows }

const isHeld = () => found?.rows.length > 0 && isPointedAt($("referrers"));

// The game can say only who refers to an entity now, which is not so of a past frame, or of the last one of a dead entity.
const isOfOtherFrame = () => panel.back !== undefined || !panel.shown.alive;
const isBehind = () => isStopped() && found.frame < (panel.shown.lastSeen ?? 0);

function draw() {
  if (!found) return show($("referrers"));
  const { id, run } = of;
  const { total, frame, columns, rows } = found;
  const cell = (row, column) => row.cells[columns.indexOf(column)]?.text ?? "";
  const when = isHeld() ? `, as of frame ${count(frame)} while you point at them` : isOfOtherFrame() ? `, at present (frame ${count(frame)})` : `, at frame ${count(frame)}`;
  show($("referrers"), el("h3", {}, total > 0 ? `Referred to by ${count(total)}` : "Nothing refers to it", when),
    total === 0 && el("div", { class: "dim" }, "Pointers and interfaces are searched only if they are tagged own."),
    rows.map((row) => el("div", { class: "value", "data-key": row.id },
      link({ id: row.id, run }, `${cell(row, "(type)")} ${row.id} ${cell(row, "(name)")}`.trim()), el("span", { class: "dim" }, ` in ${cell(row, "(through)")}`))),
    total > rows.length && link({ id, refers: id, run, type: "", has: "", q: "", filter: "", sort: "", page: "" }, "List them all"));
}

const refresh = keepFresh(1000, async (signal) => {
  const { shown } = panel;
  if (!shown || shown.run !== game.run) return;
  if (isHeld()) { // asking about them keeps their last values with the game
    await read("table", { ids: found.rows.map((row) => row.id).join(" ") }, signal);
    return;
  }
  const { total, frame, table, run } = await read("find", { refers: shown.id }, signal);
  if (run !== shown.run || of !== shown || isHeld()) return;
  const rows = table.rows.filter((row) => row.cells && !row.stale);
  found = { total: total - (table.rows.length - rows.length), frame, columns: table.columns, rows: rows.slice(0, listed) };
  emit("panel");
});

on("panel", () => {
  if (of !== panel.shown || (found && isBehind() && !isHeld())) {
    [of, found] = [panel.shown, undefined];
    refresh();
  }
  draw();
  drawSigns(found ? `${count(found.total)} referring${isOfOtherFrame() ? " at present" : ""}` : "referring");
});
