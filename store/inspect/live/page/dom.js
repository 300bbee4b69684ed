// Everything from the game reaches the page as text nodes and attribute values, never as markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "color") node.style.background = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== undefined && child !== false));
  return node;
}

// show updates a node's children in place, so that focus, selections and clicks survive a refresh.
export function show(node, ...children) {
  morph(node, el("div", {}, ...children));
}

function morph(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
  wanted.forEach((child, i) => {
    const current = old.childNodes[i];
    if (!current) old.append(child);
    else if (current.nodeName !== child.nodeName || current.dataset?.key !== child.dataset?.key) current.replaceWith(child);
    else if (child.nodeType !== Node.TEXT_NODE) update(current, child);
    else if (current.data !== child.data) current.data = child.data;
  });
}

function update(current, fresh) {
  if (current.nodeName === "INPUT" && current === document.activeElement) return;
  for (const name of new Set([...current.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "style") current.style.cssText = fresh.style.cssText;
    else if (value === null) current.removeAttribute(name);
    else if (value !== current.getAttribute(name)) current.setAttribute(name, value);
  }
  if (current.nodeName === "INPUT") current.value = fresh.value;
  morph(current, fresh);
}
