const colors = new Map();

export function colorOf(type) {
  if (!colors.has(type)) colors.set(type, `hsl(${(205 + colors.size * 137.5) % 360} 75% 62%)`);
  return colors.get(type);
}

function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

const history = [];

// drawPlot adds the types' counts to the history, and draws up to the last minute of it.
export function drawPlot(canvas, types) {
  const now = performance.now();
  history.push({ time: now, counts: new Map(types.map((t) => [t.name, t.len])) });
  while (now - history[0].time > 60_000) history.shift();
  const { pen, width, height } = prepare(canvas);
  const span = Math.max(5000, now - history[0].time);
  const top = history.reduce((most, h) => Math.max(most, ...h.counts.values()), 1);
  pen.lineWidth = 1.5;
  for (const { name } of types) {
    pen.strokeStyle = colorOf(name);
    pen.beginPath();
    for (const { time, counts } of history) {
      pen.lineTo(width * (1 - (now - time) / span), height - 3 - ((counts.get(name) ?? 0) / top) * (height - 22));
    }
    pen.stroke();
  }
  pen.fillStyle = "#929bb0";
  pen.fillText(`0 to ${top.toLocaleString("en")}, last ${Math.round(span / 1000)} s`, 4, 12);
}

let dots = [];

export function drawMap(canvas, layers, selected) {
  const { pen, width, height } = prepare(canvas);
  dots = layers.flatMap(({ type, ids, xy }) => (ids ?? []).map((id, i) => ({ id, type, x: xy[2 * i], y: xy[2 * i + 1] })));
  const range = (axis) => dots.reduce(([low, high], dot) => [Math.min(low, dot[axis]), Math.max(high, dot[axis])], [Infinity, -Infinity]);
  const [[left, right], [top, bottom]] = [range("x"), range("y")];
  const scale = (Math.min(width, height) - 20) / (Math.max(right - left, bottom - top) || 1);
  const size = dots.length > 1000 ? 2 : 5;
  for (const dot of dots) {
    dot.x = width / 2 + (dot.x - (left + right) / 2) * scale;
    dot.y = height / 2 + (dot.y - (top + bottom) / 2) * scale;
    pen.fillStyle = colorOf(dot.type);
    pen.fillRect(dot.x - size / 2, dot.y - size / 2, size, size);
  }
  const chosen = dots.find((dot) => dot.id === selected);
  if (chosen) {
    pen.strokeStyle = "white";
    pen.lineWidth = 2;
    pen.strokeRect(chosen.x - 6, chosen.y - 6, 12, 12);
  }
  return dots.length;
}

export function dotNear(x, y) {
  const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
  return dots.filter((dot) => distance(dot) < 15).sort((a, b) => distance(a) - distance(b))[0];
}
