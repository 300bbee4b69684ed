import { prepare } from "./canvas.js";
import { brief, colorOf, count } from "./format.js";

let past = [];

// drawCounts adds the types' counts to those before, and draws up to the last minute of them.
export function drawCounts(canvas, { types, run }) {
  const now = performance.now();
  past = [...past.filter((then) => then.run === run && now - then.time < 60_000), { time: now, run, counts: new Map(types.map((t) => [t.name, t.len])) }];
  const { pen, width, height, ink } = prepare(canvas);
  const span = Math.max(5000, now - past[0].time);
  const top = past.reduce((most, then) => Math.max(most, ...then.counts.values()), 1);
  pen.lineWidth = 1.5;
  for (const type of types) {
    pen.strokeStyle = colorOf(type);
    pen.beginPath();
    for (const { time, counts } of past) pen.lineTo(width * (1 - (now - time) / span), height - 3 - ((counts.get(type.name) ?? 0) / top) * (height - 22));
    pen.stroke();
  }
  pen.fillStyle = ink;
  pen.fillText(`0 to ${count(top)}, last ${Math.round(span / 1000)} s`, 4, 12);
}

// drawSpark draws a number over frames, from pairs of those, and marks one pair.
export function drawSpark(canvas, name, points, marked) {
  const { pen, width, height, ink } = prepare(canvas);
  const values = points.map(([, value]) => value).filter(Number.isFinite);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const x = (frame) => 2 + ((frame - points[0][0]) / (points.at(-1)[0] - points[0][0] || 1)) * (width - 4);
  const y = (value) => height - 3 - (high > low ? (value - low) / (high - low) : 0.5) * (height - 18);
  pen.strokeStyle = colorOf();
  pen.lineWidth = 1.5;
  pen.beginPath();
  points.forEach(([frame, value], i) => Number.isFinite(value) && pen[Number.isFinite(points[i - 1]?.[1]) ? "lineTo" : "moveTo"](x(frame), y(value)));
  pen.stroke();
  pen.fillStyle = ink;
  pen.fillRect(x(points[marked][0]), 14, 1, height);
  const caption = values.length > 0 ? `${name}: ${brief(String(low))} to ${brief(String(high))}` : "Click the name of a number to plot it";
  pen.fillText(caption, 4, 11);
  canvas.dataset.caption = caption;
}
