import { $, el, show } from "./dom.js";
import { colorOf, dotNear, drawMap, drawPlot } from "./charts.js";

// What is selected lives in the address, so that links, reloading and the back button work.
const selection = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const hashWith = (changes) => "#" + new URLSearchParams(Object.entries({ ...selection(), ...changes }).filter(([, v]) => v));
const link = (changes, ...children) => el("a", { href: hashWith(changes) }, ...children);
const count = (n) => n.toLocaleString("en");
const bytes = (n) => (n < 1e4 ? `${n} B` : n < 1e7 ? `${Math.round(n / 1e3)} kB` : `${Math.round(n / 1e6)} MB`);
const row = (tag, cells, attributes = {}) => el("tr", attributes, cells.map((cell) => el(tag, {}, cell)));

let world = { types: [] };

async function api(path, options) {
  const response = await fetch("api/" + path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("the game is not responding: it has ended, or closed the inspector");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// keepFresh calls refresh again and again, one call at a time. It returns a function that starts over at once.
function keepFresh(pause, refresh, report = () => {}) {
  let timer, controller;
  async function run() {
    clearTimeout(timer);
    controller?.abort();
    const { signal } = (controller = new AbortController());
    try {
      if (!document.hidden) await refresh({ signal });
    } catch (error) {
      if (!signal.aborted) report(error.message);
    }
    if (!signal.aborted) timer = setTimeout(run, pause);
  }
  run();
  return run;
}

const hasFragment = (type) => !selection().has || type.layout.fragments.includes(selection().has);

function shownType() {
  const candidates = world.types.filter(hasFragment);
  return world.types.find((t) => t.name === selection().type) ?? candidates.find((t) => t.len > 0) ?? candidates[0];
}

async function refreshWorld(options) {
  const isFirst = world.types.length === 0;
  world = await api("world", options);
  world.types ??= [];
  $("offline").textContent = "";
  $("warning").textContent = world.warning;
  $("totals").textContent = `${count(world.entities)} entities in ${bytes(world.bytes)}`;
  $("mode").textContent = world.editable ? "editable" : "read-only";
  const head = row("th", ["", "count", "each", "memory"]);
  const figures = (t) => [count(t.len), bytes(t.size), bytes(t.bytes)];
  show($("types"), head, world.types.map((t) =>
    row("td", [link({ type: t.name, page: "" }, el("span", { class: "swatch", color: colorOf(t.name) }), t.name), ...figures(t)],
      { class: t === shownType() ? "selected" : hasFragment(t) ? "" : "faded", title: `${t.name}: room for ${count(t.cap)}` })));
  show($("pools"), (world.pools ?? []).map((p) => row("td", [link({ has: p.name, type: "", page: "" }, p.name), ...figures(p)])));
  const fragments = [...new Set(world.types.flatMap((t) => t.layout.fragments))].sort();
  show($("has"), el("option", { value: "" }, "Any fragment"), fragments.map((name) => el("option", { value: name }, name)));
  if (document.activeElement !== $("has")) $("has").value = selection().has ?? "";
  drawPlot($("plot"), world.types);
  if (isFirst) restartRows();
}

async function refreshRows(options) {
  const type = shownType();
  if (!type) return;
  const { q = "", has = "", id } = selection();
  const page = Number(selection().page) || 0;
  const found = await api("rows?" + new URLSearchParams({ type: type.name, q, has, page }), options);
  const pages = Math.max(1, Math.ceil(found.total / found.perPage));
  show($("type-name"), type.name);
  show($("layout"), type.layout.table);
  show($("pager"),
    page > 0 && link({ page: Math.min(page, pages) - 1 }, "‹ previous"),
    ` ${count(found.total)} found, page ${count(page + 1)} of ${count(pages)} `,
    page + 1 < pages && link({ page: page + 1 }, "next ›"));
  // Whole numbers stay whole; long fractions are for the entity's own panel.
  const brief = (text) => text.replace(/("(?:[^"\\]|\\.)*")|(\d\.\d\d)\d+(?![\de])/g, "$1$2");
  show($("rows"), row("th", ["ID", ...(found.columns ?? [])]), found.rows.map((r) =>
    row("td", [link({ id: r.id }, r.id), ...(r.cells ?? []).map((text) => el("span", { title: text }, brief(text)))],
      { class: r.id === id ? "selected" : "" })));
}

function value(node, id) {
  const text = node.link ? link({ id: node.link }, node.text) : node.text;
  const input = world.editable && node.path &&
    el("input", { value: node.input ?? "", "aria-label": node.path, "data-path": node.path, "data-key": `${id} ${node.path}` });
  const saysMore = !input || (node.text !== node.input && !node.text.startsWith('"'));
  return el("li", {},
    node.name ? el("span", { class: "dim" }, node.name + ": ") : undefined,
    input || undefined,
    saysMore && (text || (node.parts ? "" : node.list ? "[]" : "{}")),
    node.note && el("small", {}, ` (${node.note})`),
    node.parts && el("ul", {}, node.parts.map((part) => value(part, id))));
}

async function refreshEntity(options) {
  const { id } = selection();
  if (!id) return show($("entity"), el("p", { class: "dim" }, "Select an entity in the table or on the map."));
  const entity = await api("entity?" + new URLSearchParams({ id }), options);
  const section = (title, nodes) => (nodes ? [el("h2", {}, title), el("ul", {}, nodes.map((node) => value(node, id)))] : []);
  show($("entity"),
    section(entity.title, entity.fields ?? []), section("Parent", entity.parent && [entity.parent]), section("Children", entity.children),
    Boolean(world.editable && entity.alive) && el("button", { id: "despawn" }, "Despawn"));
}

async function refreshMap(options) {
  const { layers, total } = await api("map", options);
  const shown = drawMap($("map"), layers, selection().id);
  $("sample").textContent = total === 0 ? "nothing has a position" : shown < total ? `${count(shown)} of ${count(total)}` : "";
}

async function change(action, body) {
  try {
    await api(action, { method: "POST", body: JSON.stringify({ id: selection().id, ...body }) });
    $("message").textContent = "";
    document.activeElement.blur();
  } catch (error) {
    $("message").textContent = error.message;
  }
  restartEntity();
}

const restartRows = keepFresh(500, refreshRows);
const restartEntity = keepFresh(100, refreshEntity, (message) => show($("entity"), el("p", { class: "dim" }, message)));
keepFresh(250, refreshMap);
keepFresh(250, refreshWorld, (message) => ($("offline").textContent = message));

function select() {
  if (document.activeElement !== $("search")) $("search").value = selection().q ?? "";
  $("message").textContent = "";
  restartRows();
  restartEntity();
}
addEventListener("hashchange", select);
select();

$("search").addEventListener("input", () => location.replace(hashWith({ q: $("search").value, page: "" })));
$("has").addEventListener("change", () => (location.hash = hashWith({ has: $("has").value, page: "" })));
$("map").addEventListener("click", (event) => {
  const dot = dotNear(event.offsetX, event.offsetY);
  if (dot) location.hash = hashWith({ id: dot.id });
});
$("entity").addEventListener("click", (event) => event.target.id === "despawn" && change("despawn"));
$("entity").addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.dataset.path) change("set", { path: target.dataset.path, value: target.value });
  if (key === "Escape") target.blur();
});
