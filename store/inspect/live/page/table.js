import { address, go, link } from "./address.js";
import { keepFresh, read } from "./api.js";
import { $, isPointedAt, say, show } from "./dom.js";
import { count } from "./format.js";
import { game, isStopped, on } from "./game.js";
import { criteria, isFor, list, pagesOf, perPage } from "./listing.js";
import { drawRows } from "./rows.js";

let newest; // the last list that the game has given
let shown; // { listing, page, table, unseen }

const askedPage = () => (/^\d+$/.test(address().page ?? "") ? Number(address().page) : 0);
const isUsable = (listing) => isFor(listing, criteria()) && listing.run === game.run;

// A list from before the game stopped is made anew, since it can now be exact.
const isOutdated = (listing) => isStopped() && listing.frame < game.world.frame;
const isPicking = () => shown.page === 0 && shown.table.rows.length > 0 && isPointedAt($("rows").tBodies[0]);
const isHeld = () => isUsable(shown?.listing) && !isOutdated(shown.listing) && (askedPage() > 0 || isPicking());

function refuse(message) {
  show($("problem"), message, " ", link({ type: "", has: "", filter: "", sort: "", refers: "", page: "" }, "List everything"));
  $("rows").classList.add("outdated");
  say($("pager"), "");
}

function draw() {
  if (!shown) return;
  const { listing, page, table } = shown;
  shown.unseen = drawRows(table, listing);
  for (const id of ["first", "previous"]) $(id).setAttribute("aria-disabled", page === 0);
  $("next").setAttribute("aria-disabled", page + 1 >= pagesOf(listing));
}

function describePage() {
  const { listing, page, unseen } = shown;
  const { total, ids, missed } = listing;
  if (missed) return ["0 found: ", link({ id: missed.id, run: missed.run }, missed.title), ` ${missed.reason}`];
  return [
    `${count(total)} found, page ${count(page + 1)} of ${count(pagesOf(listing))}`,
    isHeld() && `as listed at frame ${count(listing.frame)}${page > 0 ? "" : " while you point at them"}`,
    unseen > 0 && `without ${unseen} that have died since (pause the game to see them all)`,
    total > ids.length && `only the first ${count(ids.length)} are listed (click a column to reverse the order)`,
  ].filter(Boolean).join(", ");
}

function present(listing, page, table) {
  if (page !== shown?.page || !isFor(shown.listing, listing.asked)) $("rows").parentNode.scrollTop = 0;
  shown = { listing, page, table };
  draw();
  say($("problem"), "");
  $("rows").classList.remove("outdated");
  show($("pager"), describePage());
}

const refreshRows = keepFresh(250, async (signal) => {
  const [listing, hash] = [isHeld() ? shown.listing : newest, location.hash];
  if (!isUsable(listing)) return;
  const page = Math.min(askedPage(), pagesOf(listing) - 1);
  const table = await read("table", { ...listing.asked, ids: listing.ids.slice(page * perPage, (page + 1) * perPage).join(" ") }, signal);
  if (hash !== location.hash || table.run !== listing.run || (isHeld() && listing !== shown.listing)) return;
  present(listing, page, table);
  if (String(page || "") !== (address().page ?? "")) go({ page }, { replace: true });
}, refuse);

const refreshList = keepFresh(400, async (signal) => {
  if (isHeld()) return;
  newest = await list(signal);
  if (askedPage() === 0 && isUsable(newest) && !isHeld()) present(newest, 0, newest.table);
  refreshRows();
}, refuse);

on("address", () => {
  draw();
  refreshRows();
  refreshList();
});
on("restart", refreshList);

function turnTo(page) {
  if (shown && page >= 0 && page < pagesOf(shown.listing)) go({ page });
}
$("first").addEventListener("click", () => turnTo(0));
$("previous").addEventListener("click", () => turnTo(askedPage() - 1));
$("next").addEventListener("click", () => turnTo(askedPage() + 1));

// An entity that is opened by keys takes the focus to the panel, which would otherwise lie behind every row.
$("rows").addEventListener("click", ({ target, detail }) => detail === 0 && target.closest("tbody a") && $("heading").focus());

$("search").addEventListener("keydown", async ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  const found = await list().catch(() => undefined); // the table says why that fails
  if (found?.total !== 1 || !isUsable(found)) return;
  go({ id: found.ids[0], run: found.run });
  $("heading").focus();
});
