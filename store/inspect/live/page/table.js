import { address, go, link } from "./address.js";
import { keepFresh, read } from "./api.js";
import { $, isPointedAt, say, show } from "./dom.js";
import { count } from "./format.js";
import { game, isStopped, on } from "./game.js";
import { criteria, extend, isFor, list, pagesOf, perPage } from "./listing.js";
import { drawRows } from "./rows.js";

let newest; // the last list that the game has given
let shown; // { listing, page, table, unseen }
let overshot; // a page that was asked for, but is not there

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
  for (const id of ["next", "last"]) $(id).setAttribute("aria-disabled", page + 1 >= pagesOf(listing));
}

function describePage() {
  const { listing, page, unseen } = shown;
  return [
    `${count(listing.total)} found, page ${count(page + 1)} of ${count(pagesOf(listing))}`,
    isHeld() && `as listed at frame ${count(listing.frame)}${page > 0 ? "" : " while you point at them"}`,
    unseen > 0 && `without ${unseen} that have died since`,
    overshot?.landed === page && `since page ${count(overshot.asked + 1)} is out of reach`,
  ].filter(Boolean).join(", ");
}

function present(listing, page, table) {
  if (page !== shown?.page || !isFor(shown.listing, listing.asked)) $("rows").parentNode.scrollTop = 0;
  shown = { listing, page, table };
  draw();
  say($("problem"), "");
  $("rows").classList.remove("outdated");
  say($("pager"), describePage());
}

const refreshRows = keepFresh(250, async (signal) => {
  const [listing, hash] = [isHeld() ? shown.listing : newest, location.hash];
  if (!isUsable(listing)) return;
  await extend(listing, askedPage(), signal);
  const page = Math.min(askedPage(), Math.max(0, Math.ceil(listing.ids.length / perPage) - 1));
  const table = await read("table", { ...listing.asked, ids: listing.ids.slice(page * perPage, (page + 1) * perPage).join(" ") }, signal);
  if (hash !== location.hash || table.run !== listing.run || (isHeld() && listing !== shown.listing)) return;
  if (page < askedPage()) overshot = { asked: askedPage(), landed: page };
  else if (page !== overshot?.landed) overshot = undefined;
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
$("last").addEventListener("click", () => shown && turnTo(pagesOf(shown.listing) - 1));
