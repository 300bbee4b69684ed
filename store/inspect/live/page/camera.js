// Which part of the world the map shows. It fits all that it has seen, until the user zooms or pans.

let bounds; // [left, top, right, bottom], which only grow, so that the map does not tremble
let chosen; // { x, y, scale }

export function include(x, y) {
  bounds = bounds ? [Math.min(bounds[0], x), Math.min(bounds[1], y), Math.max(bounds[2], x), Math.max(bounds[3], y)] : [x, y, x, y];
}

export function fit() {
  bounds = chosen = undefined;
}

function fitted({ clientWidth: width, clientHeight: height }) {
  const [left, top, right, bottom] = bounds ?? [0, 0, 0, 0];
  const scale = Math.min((width - 20) / (right - left), (height - 20) / (bottom - top));
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale: Number.isFinite(scale) && scale > 0 ? scale : 1 };
}

const current = (canvas) => chosen ?? fitted(canvas);

// projection returns the function from a place in the world to one on the canvas.
export function projection(canvas) {
  const [{ x, y, scale }, { clientWidth: width, clientHeight: height }] = [current(canvas), canvas];
  return (worldX, worldY) => [width / 2 + (worldX - x) * scale, height / 2 + (worldY - y) * scale];
}

export function pan(canvas, right, down) {
  const { x, y, scale } = current(canvas);
  chosen = { x: x - right / scale, y: y - down / scale, scale };
}

// zoom keeps one point of the canvas where it is.
export function zoom(canvas, factor, atX = canvas.clientWidth / 2, atY = canvas.clientHeight / 2) {
  const [right, down] = [atX - canvas.clientWidth / 2, atY - canvas.clientHeight / 2];
  const whole = fitted(canvas).scale;
  pan(canvas, -right, -down);
  chosen.scale = Math.min(Math.max(chosen.scale * factor, whole / 4), whole * 1e5);
  pan(canvas, right, down);
}

// viewOf returns what to ask the game for: what is in view and a margin, with a sample that is denser as the view is smaller.
export function viewOf(canvas) {
  if (!chosen) return {};
  const [reachX, reachY] = [(0.7 * canvas.clientWidth) / chosen.scale, (0.7 * canvas.clientHeight) / chosen.scale];
  const view = [chosen.x - reachX, chosen.y - reachY, chosen.x + reachX, chosen.y + reachY].map((n) => Math.max(-3e38, Math.min(n, 3e38)));
  return { view: view.join(), zoom: Math.max(1, (chosen.scale / fitted(canvas).scale) ** 2 / 2) };
}
