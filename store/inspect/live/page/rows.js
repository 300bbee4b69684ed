// Draws the table.

import { address, hashWith, link } from "./address.js";
import { $, classes, el, show } from "./dom.js";
import { brief } from "./format.js";

// inline returns a value on one line, with its references as links.
function inline(node, run) {
  if (node.link) return el("a", { href: hashWith({ id: node.link, run }), title: node.text }, node.link);
  if (!node.parts) return node.number ? brief(node.text) : node.text || (node.list ? "[]" : "{}");
  const parts = node.parts.map((part, i) => [i > 0 && ", ", !node.list && part.name && `${part.name}: `, inline(part, run)]);
  return [node.text, node.list ? "[" : "{", parts, node.list ? "]" : "}"];
}

function split(column) {
  const dot = column.indexOf(".", 1);
  return dot < 0 ? ["", column] : [column.slice(0, dot), column.slice(dot + 1)];
}

// A column only grows while the same ones are shown, so that nothing moves sideways. The row of an entity that has died keeps its last cells.
let layout = {};

function heading(columns, starts) {
  const { q, sort = q?.trim() ? "" : "ID" } = address(); // a search lists the best matches first
  const groups = [];
  columns.forEach((column, i) => (i > 0 && split(column)[0] && !starts[i] ? groups.at(-1).span++ : groups.push({ name: split(column)[0], span: 1, starts: starts[i] })));
  const sorter = (column, i) => {
    const order = sort === column ? "ascending" : sort === `-${column}` ? "descending" : undefined;
    const name = split(column)[1].replace(/^\((.*)\)$/, "$1");
    const next = { sort: order === "ascending" ? `-${column}` : column, page: "" };
    return el("th", { "aria-sort": order, "data-column": column, class: classes({ starts: starts[i] }), style: { minWidth: `${layout.widths[i] ?? 0}px` } },
      column === "(through)" ? name : link(next, name, { ascending: "▴", descending: "▾" }[order]));
  };
  return el("thead", {},
    el("tr", {}, groups.map(({ name, span, starts }) => el("th", { colspan: span, class: classes({ starts }) }, name)), el("th", {})),
    el("tr", {}, columns.map(sorter), el("th", {})));
}

// drawRows returns how many rows it has left out.
export function drawRows(table, { run }) {
  const columns = ["ID", ...table.columns];
  if (layout.of !== `${run} ${columns}`) layout = { of: `${run} ${columns}`, widths: [], cells: new Map() };
  const starts = columns.map((column, i) => i > 0 && (!split(column)[0] || split(column)[0] !== split(columns[i - 1])[0]));
  layout.cells = new Map(table.rows.map(({ id, cells }) => [id, cells ?? layout.cells.get(id)]));
  const rows = table.rows.filter(({ id }) => layout.cells.get(id)); // one that died unseen has nothing to show
  const isName = (column) => ["(name)", "Name"].includes(column);
  show($("rows"), heading(columns, starts), el("tbody", {}, rows.map(({ id, cells, off, stale }) =>
    el("tr", { "data-key": id, class: classes({ selected: id === address().id && run === address().run, dead: !cells, off, stale }), title: cells ? undefined : "dead" },
      el("td", {}, link({ id, run }, id), off && " (off)", stale && " (no longer matches)"),
      table.columns.map((column, i) => {
        const cell = layout.cells.get(id)[i];
        return el("td", { class: classes({ starts: starts[i + 1] }), title: cell?.parts ? undefined : cell?.text }, cell && (isName(column) && !cell.link ? link({ id, run }, inline(cell, run)) : inline(cell, run)));
      }),
      el("td", {})))));
  layout.widths = [...$("rows").querySelectorAll("th[data-column]")].map((th) => Math.floor(th.getBoundingClientRect().width));
  return table.rows.length - rows.length;
}
