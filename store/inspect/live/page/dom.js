// Everything from the game reaches the page as text nodes and attribute values, never as markup.

export const $ = (id) => document.getElementById(id);

// el makes an element. The attribute "style" is an object, since the page's policy allows no style in markup.
export function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name === "text") node.value = value;
    else if (value !== undefined && value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const classes = (set) => Object.keys(set).filter((name) => set[name]).join(" ") || undefined;

// show updates a node's children in place, so that focus, selections and clicks survive a refresh.
export function show(node, ...children) {
  morph(node, el("div", {}, ...children));
}

const keyOf = (node) => node.dataset?.key;

// morph keeps each child that has the data-key of a new one, or that has none and is in the same place.
function morph(old, fresh) {
  const wanted = [...fresh.childNodes];
  const keys = new Set(wanted.map(keyOf));
  for (const child of [...old.childNodes]) if (keyOf(child) && !keys.has(keyOf(child))) child.remove();
  const keyed = new Map([...old.children].map((child) => [keyOf(child), child]));
  wanted.forEach((child, i) => {
    const there = old.childNodes[i] ?? null;
    const current = keyOf(child) ? keyed.get(keyOf(child)) : there && !keyOf(there) && there;
    if (!current || current.nodeName !== child.nodeName) {
      old.insertBefore(child, there);
      if (current) current.remove();
      return;
    }
    if (!keyOf(child)) return update(current, child);
    while (old.childNodes[i] !== current && !keyOf(old.childNodes[i])) old.childNodes[i].remove(); // rather than move a node, which would lose its focus
    if (old.childNodes[i] !== current) old.insertBefore(current, old.childNodes[i]);
    keyed.delete(keyOf(child));
    update(current, child);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function update(current, fresh) {
  if (current.nodeType === Node.TEXT_NODE) {
    if (current.data !== fresh.data) current.data = fresh.data;
    return;
  }
  for (const name of new Set([...current.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "style") current.style.cssText = fresh.style.cssText;
    else if (value === null) current.removeAttribute(name);
    else if (value !== current.getAttribute(name)) current.setAttribute(name, value);
  }
  if (current.matches("input, textarea")) updateBox(current, fresh.value);
  else morph(current, fresh);
}

// updateBox leaves a box alone while the caret is in it, and marks it as behind. One that is selected as a whole, as after Tab, goes on following the game.
function updateBox(box, value) {
  if (box.value === value) return;
  const focused = box === document.activeElement;
  if (focused && !box.readOnly && (box.selectionStart > 0 || box.selectionEnd < box.value.length)) return box.classList.add("held");
  box.value = value;
  if (focused) box.select();
}

// A link that was clicked keeps the focus long after the user has turned away, so only one that was reached by keys counts.
let reachedByKeys;
addEventListener("focusin", ({ target }) => (reachedByKeys = target.matches?.(":focus-visible") ? target : undefined));
addEventListener("focusout", () => (reachedByKeys = undefined));

// isPointedAt reports whether the user may be about to pick something in a node, so that nothing in it should move.
export const isPointedAt = (node) => node.matches(":hover") || node.contains(reachedByKeys ?? null);

export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
