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
let hovered; // the dot that the label names, and that a click picks, wherever it has moved since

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
});
on("panel", draw);

function refit() {
  fit();
  refresh();
}
on("restart", refit);

let naming;
async function hover({ offsetX, offsetY }) {
  const project = projection(canvas);
  let [nearest, least] = [undefined, 12];
  for (const dot of sample.dots) {
    const [x, y] = project(dot.x, dot.y);
    const distance = Math.hypot(x - offsetX, y - offsetY);
    if (distance < least) [nearest, least] = [dot, distance];
  }
  if (nearest?.id === hovered?.id) return;
  hovered = nearest;
  say($("label"), nearest ? `${nearest.type} ${nearest.id}` : "");
  draw();
  naming?.abort();
  if (!nearest) return;
  const entity = await read("entity", { id: nearest.id }, (naming = new AbortController()).signal).catch(() => undefined);
  if (entity?.alive && entity.run === nearest.run && hovered === nearest) say($("label"), entity.title);
}

let drag;
canvas.addEventListener("pointerdown", (event) => {
  if (!hovered) hover(event); // a finger does not hover
  drag = { x: event.clientX, y: event.clientY, moved: false };
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("pointermove", (event) => {
  if (!drag) return hover(event);
  const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.moved && Math.hypot(right, down) < 4) return;
  drag = { x: event.clientX, y: event.clientY, moved: true };
  pan(canvas, right, down);
  draw();
});
canvas.addEventListener("pointerup", () => {
  if (drag && !drag.moved && hovered) go({ id: hovered.id, run: hovered.run });
  drag = undefined;
});
canvas.addEventListener("pointercancel", () => (drag = undefined));
canvas.addEventListener("pointerleave", () => hover({ offsetX: -Infinity, offsetY: -Infinity }));

function zoomBy(...how) {
  zoom(canvas, ...how);
  draw();
}
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 120) / 400), event.offsetX, event.offsetY);
}, { passive: false });
$("zoom-in").addEventListener("click", () => zoomBy(2));
$("zoom-out").addEventListener("click", () => zoomBy(0.5));
$("zoom-fit").addEventListener("click", refit);
