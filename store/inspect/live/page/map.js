import { go } from "./address.js";
import { keepFresh, read } from "./api.js";
import { fit, include, pan, projection, viewOf, zoom } from "./camera.js";
import { prepare } from "./canvas.js";
import { $, say } from "./dom.js";
import { colorOf, count } from "./format.js";
import { on, typeNamed } from "./game.js";
import { moment, panel } from "./selection.js";

const canvas = $("map");
let sample = { dots: [] };
let drag;
let pointer; // where it is on the canvas, if it is
let hovered; // the dot under it, once the game has recorded that entity. The label names it, and a click picks it

function draw() {
  const { pen, width, height, ink } = prepare(canvas);
  const project = projection(canvas);
  const size = sample.dots.length > 1000 ? 2 : 5;
  for (const { color, x, y } of sample.dots) {
    if (pen.fillStyle !== color) pen.fillStyle = color;
    pen.fillRect(...project(x, y).map((n) => n - size / 2), size, size);
  }
  pen.strokeStyle = ink;
  const pointed = sample.dots.find((dot) => dot.id === hovered?.id);
  if (pointed) pen.strokeRect(...project(pointed.x, pointed.y).map((n) => n - 4), 8, 8);

  // The selected entity need not be in the sample. Out of view it is marked at the edge, and dead where it was last, in dashes.
  const at = moment()?.xy;
  canvas.dataset.marked = at ? panel.shown.id : "";
  if (!at) return;
  const [x, y] = project(...at);
  const [inX, inY] = [Math.min(Math.max(x, 4), width - 4), Math.min(Math.max(y, 4), height - 4)];
  pen.lineWidth = 2;
  pen.setLineDash(panel.shown.alive && x === inX && y === inY ? [] : [3, 2]);
  pen.beginPath();
  pen.arc(inX, inY, 8, 0, 2 * Math.PI);
  pen.stroke();
}

const refresh = keepFresh(200, async (signal) => {
  const view = viewOf(canvas);
  const { layers, total, run } = await read("map", view, signal);
  const dots = layers.flatMap(({ type, ids, xy }) => {
    const color = colorOf(typeNamed(type));
    return (ids ?? []).map((id, i) => ({ id, type, color, run, x: xy[2 * i], y: xy[2 * i + 1] }));
  });
  if (!view.view) for (const { x, y } of dots) include(x, y);
  sample = { dots };
  say($("sample"), total === 0 ? "nothing has a position" : dots.length < total ? `${count(dots.length)} of ${count(total)}` : "");
  draw();
  if (pointer && !drag) hover();
});
on("panel", draw);

function refit() {
  fit();
  refresh();
}
on("restart", refit);

function dotUnderPointer() {
  const project = projection(canvas);
  let [nearest, least] = [undefined, 12];
  for (const dot of pointer ? sample.dots : []) {
    const [x, y] = project(dot.x, dot.y);
    const distance = Math.hypot(x - pointer.x, y - pointer.y);
    if (distance < least) [nearest, least] = [dot, distance];
  }
  return nearest;
}

// name asks about the dot under the pointer, and again if that has died or the pointer has moved meanwhile.
async function name() {
  for (;;) {
    const [dot, askedAt] = [dotUnderPointer(), pointer];
    const entity = dot && (await read("entity", { id: dot.id }).catch(() => undefined));
    const isGone = entity && !(entity.alive && entity.run === dot.run);
    if (isGone) sample.dots = sample.dots.filter((other) => other !== dot);
    hovered = entity && !isGone ? dot : undefined;
    say($("label"), hovered ? entity.title : "");
    draw();
    if (!isGone && (!pointer || pointer === askedAt)) return hovered;
  }
}

let naming;
const hover = () => (naming ??= name().finally(() => (naming = undefined)));

function point({ offsetX: x, offsetY: y }) {
  pointer = { x, y };
  if (dotUnderPointer()?.id !== hovered?.id) hover();
}

canvas.addEventListener("pointerdown", (event) => {
  point(event); // a finger does not hover
  drag = { x: event.clientX, y: event.clientY, moved: false };
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("pointermove", (event) => {
  if (!drag) return point(event);
  const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.moved && Math.hypot(right, down) < 4) return;
  drag = { x: event.clientX, y: event.clientY, moved: true };
  pan(canvas, right, down);
  draw();
});
canvas.addEventListener("pointerup", async () => {
  const isClick = drag && !drag.moved;
  drag = undefined;
  const picked = isClick && (await (naming ?? hovered));
  if (picked) go({ id: picked.id, run: picked.run });
});
canvas.addEventListener("pointercancel", () => (drag = undefined));
canvas.addEventListener("pointerleave", async () => {
  pointer = undefined;
  await naming;
  hover();
});

function zoomBy(...how) {
  zoom(canvas, ...how);
  draw();
  hover();
}
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 120) / 400), event.offsetX, event.offsetY);
}, { passive: false });
$("zoom-in").addEventListener("click", () => zoomBy(2));
$("zoom-out").addEventListener("click", () => zoomBy(0.5));
$("zoom-fit").addEventListener("click", refit);
