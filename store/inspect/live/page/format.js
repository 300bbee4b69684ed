export const count = (n) => n.toLocaleString("en");

export const bytes = (n) => (n < 1e4 ? `${n} B` : n < 1e7 ? `${Math.round(n / 1e3)} kB` : `${Math.round(n / 1e6)} MB`);

// brief rounds a fraction to four digits, or more if that would make it look whole. The entity's own panel has all of them.
export function brief(text) {
  const n = Number(text);
  if (!/[.e]/.test(text) || !Number.isFinite(n)) return text;
  const looksWhole = (rounded) => Number.isInteger(rounded) && Math.abs(n) < 1e15;
  for (let digits = 4; digits < 17; digits++) {
    const rounded = Number(n.toPrecision(digits));
    if (!looksWhole(rounded) || rounded === n) return Math.abs(n) < 1e-3 ? rounded.toExponential() : String(rounded);
  }
  return text;
}

export const colorOf = (type) => `hsl(${(205 + (type?.color ?? 0) * 137.5) % 360} 70% 50%)`;
