import { prepare } from "./canvas.js";
import { brief, colorOf, count } from "./format.js";

// trace draws a line through points of a time, an x and a y. It leaves a gap where two are more than a step apart, and returns how many.
function trace(pen, points, step) {
  let gaps = 0;
  pen.lineCap = "round"; // so that a lone point shows
  pen.beginPath();
  points.forEach(([time, x, y], i) => {
    const isGap = i > 0 && time - points[i - 1][0] > step;
    if (isGap) gaps++;
    if (isGap || i === 0) pen.moveTo(x, y);
    pen.lineTo(x + 0.01, y);
  });
  pen.stroke();
  return gaps;
}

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
    trace(pen, past.map(({ time, counts }) => [time, width * (1 - (now - time) / span), height - 3 - ((counts.get(type.name) ?? 0) / top) * (height - 22)]), 3000);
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
  canvas.dataset.gaps = trace(pen, points.filter(([, value]) => Number.isFinite(value)).map(([frame, value]) => [frame, x(frame), y(value)]), 1);
  pen.fillStyle = ink;
  pen.fillRect(x(points[marked][0]), 14, 1, height);
  const caption = values.length > 0 ? `${name}: ${brief(String(low))} to ${brief(String(high))}` : "Click the name of a number to plot it";
  pen.fillText(caption, 4, 11);
  canvas.dataset.caption = caption;
}
