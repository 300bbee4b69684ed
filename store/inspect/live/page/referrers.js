// Lists who refers to the entity on display.

import { link } from "./address.js";
import { keepFresh, read } from "./api.js";
import { $, el, isPointedAt, show } from "./dom.js";
import { count } from "./format.js";
import { game, on } from "./game.js";
import { panel } from "./selection.js";

const listed = 10;
let of;

const refresh = keepFresh(1000, async (signal) => {
  const { shown } = panel;
  if (!shown || shown.run !== game.run) return;
  const { id, run } = shown;
  const found = await read("find", { refers: id }, signal);
  const { columns, rows } = await read("table", { refers: id, ids: found.ids.slice(0, listed).join(" ") }, signal);
  if (found.run !== run || ($("referrers").querySelector("a") && isPointedAt($("referrers")))) return;
  const cell = (row, column) => row.cells[columns.indexOf(column)]?.text ?? "";
  show($("referrers"), el("h3", {}, found.total > 0 ? `Referred to by ${count(found.total)}` : "Nothing refers to it"),
    found.total === 0 && el("div", { class: "dim" }, "Pointers and interfaces are searched only if they are tagged own."),
    rows.filter((row) => row.cells).map((row) => el("div", { class: "value", "data-key": row.id },
      link({ id: row.id, run }, `${cell(row, "(type)")} ${row.id} ${cell(row, "(name)")}`.trim()), el("span", { class: "dim" }, ` in ${cell(row, "(through)")}`))),
    found.total > listed && link({ id, refers: id, run, type: "", has: "", q: "", filter: "", sort: "", page: "" }, "List them all"));
});

on("panel", () => {
  if (of === panel.shown) return;
  of = panel.shown;
  show($("referrers"));
  refresh();
});
