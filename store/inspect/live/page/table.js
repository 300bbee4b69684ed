import { address, go, link } from "./address.js";
import { keepFresh, read } from "./api.js";
import { $, isPointedAt, say, show } from "./dom.js";
import { count } from "./format.js";
import { game, on } from "./game.js";
import { criteria, extend, isFor, list, pagesOf, perPage } from "./listing.js";
import { drawRows } from "./rows.js";

let newest; // the last list that the game has given
let shown; // { listing, page, table }

const askedPage = () => (/^\d+$/.test(address().page ?? "") ? Number(address().page) : 0);
const isUsable = (listing) => isFor(listing, criteria()) && listing.run === game.run;
const isHeld = () => isUsable(shown?.listing) && (askedPage() > 0 || (shown.page === 0 && shown.table.rows.length > 0 && isPointedAt($("rows").tBodies[0])));

function refuse(message) {
  show($("problem"), message, " ", link({ type: "", has: "", filter: "", sort: "", refers: "", page: "" }, "List everything"));
  $("rows").classList.add("outdated");
  say($("pager"), "");
}

function draw() {
  if (!shown) return;
  const { listing, page, table } = shown;
  drawRows(table, listing);
  $("previous").setAttribute("aria-disabled", page === 0);
  $("next").setAttribute("aria-disabled", page + 1 >= pagesOf(listing));
}

const refreshRows = keepFresh(250, async (signal) => {
  const listing = isHeld() ? shown.listing : newest;
  if (!isUsable(listing)) return;
  await extend(listing, askedPage(), signal);
  const page = Math.min(askedPage(), Math.max(0, Math.ceil(listing.ids.length / perPage) - 1));
  const table = await read("table", { ...listing.asked, ids: listing.ids.slice(page * perPage, (page + 1) * perPage).join(" ") }, signal);
  if (table.run !== listing.run || (isHeld() && listing !== shown.listing)) return;
  shown = { listing, page, table };
  draw();
  say($("problem"), "");
  $("rows").classList.remove("outdated");
  say($("pager"), `${count(listing.total)} found, page ${count(page + 1)} of ${count(pagesOf(listing))}${isHeld() ? `, as listed at frame ${count(listing.frame)}${page > 0 ? "" : " while you point at them"}` : ""}`);
  if (String(page || "") !== (address().page ?? "")) go({ page }, { replace: true });
}, refuse);

const refreshList = keepFresh(400, async (signal) => {
  if (isHeld()) return;
  newest = await list(signal);
  refreshRows();
}, refuse);

on("address", () => {
  draw();
  refreshRows();
  refreshList();
});
on("restart", refreshList);

function turn(by) {
  const page = askedPage() + by;
  if (shown && page >= 0 && page < pagesOf(shown.listing)) go({ page });
}
$("previous").addEventListener("click", () => turn(-1));
$("next").addEventListener("click", () => turn(1));
