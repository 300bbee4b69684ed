// What is typed into a field is a draft until the game has taken it, or Escape is pressed. Nothing else ends one.

import { write } from "./api.js";
import { $, classes, el } from "./dom.js";
import { emit, game, on } from "./game.js";
import { isLive, moment, panel } from "./selection.js";

const drafts = new Map(); // by run, ID, birth and path: { path, text, quoted, refusal }

const prefix = () => `${panel.shown.run} ${panel.shown.id} ${panel.shown.birth} `;

// box returns the box in which a value is edited, and the reason for which its draft was refused.
export function box(node) {
  const key = prefix() + node.path;
  const draft = panel.back === undefined ? drafts.get(key) : undefined; // a past frame shows what was recorded
  const input = el(node.isString ? "textarea" : "input", {
    text: draft?.text ?? (node.text === "none" ? "none" : node.input) ?? "", "data-key": key, "data-path": node.path, "data-quoted": (draft ?? node).quoted ? "" : undefined,
    class: classes({ draft, short: !node.isString && !node.number }), readonly: isLive() ? undefined : "", rows: node.isString ? 1 : undefined, spellcheck: false,
    "aria-label": node.path, "aria-invalid": Boolean(draft?.refusal), placeholder: node.tooLong ? "too long to edit; type to replace it" : undefined,
    title: draft ? "Not saved: press Enter to save, or Escape to drop it" : node.quoted ? "Written as in Go, since a box cannot hold all of its bytes" : undefined,
  });
  return [input, draft?.refusal && el("span", { class: "alert", role: "alert" }, draft.refusal)];
}

// strayDrafts returns those whose fields the entity no longer has.
export function strayDrafts(paths) {
  const strays = [...drafts].filter(([key, draft]) => panel.back === undefined && key.startsWith(prefix()) && !paths.has(draft.path));
  return strays.length > 0 && [el("h3", {}, "Typed for fields that are gone"), strays.map(([, { path }]) => el("div", { class: "value" }, `${path} `, box({ path, number: true })))];
}

function noteDraft(input) {
  drafts.set(input.dataset.key, { path: input.dataset.path, text: input.value, quoted: "quoted" in input.dataset });
}

// keepingFocus calls draw. If that takes away the box with the caret, as when a sidecar detaches, the typing goes on in the
// box that takes its place.
export function keepingFocus(draw) {
  const before = document.activeElement;
  const { key, path } = before?.dataset ?? {};
  const selection = [before?.selectionStart, before?.selectionEnd];
  draw();
  if (!path || before.isConnected || !key.startsWith(prefix()) || panel.back !== undefined) return;
  const successor = () => [...$("entity").querySelectorAll("[data-path]")].find((other) => other.dataset.key === key);
  if (!successor()) {
    noteDraft(before);
    draw();
  }
  successor()?.focus();
  successor()?.setSelectionRange(...selection);
}

// A refusal for want of an answer no longer holds once the game is back.
on("responding", () => {
  for (const draft of drafts.values()) if (game.responding && /not responding|did not answer/.test(draft.refusal)) draft.refusal = `${draft.path}: not saved yet; press Enter again`;
});

async function save(input) {
  const { key } = input.dataset;
  const draft = drafts.get(key);
  if (!draft) return; // the box has only what the game had a moment ago
  const { id, run, birth, alive } = panel.shown;
  try {
    if (!isLive()) throw new Error(alive ? "this is not the entity as it is now" : `${id} is dead`);
    await write("set", { id, birth, type: moment().type, path: draft.path, value: draft.text, quoted: draft.quoted }, run);
    if (drafts.get(key) !== draft) return; // more has been typed meanwhile
    drafts.delete(key);
    if (input === document.activeElement) input.select();
  } catch (error) {
    draft.refusal = error.message.includes(draft.path) ? error.message : `${draft.path}: ${error.message}`;
  }
  emit("panel");
  if (input === document.activeElement) input.parentNode.querySelector(".alert")?.scrollIntoView({ block: "nearest" });
}

$("entity").addEventListener("input", ({ target }) => {
  noteDraft(target);
  target.classList.add("draft");
});
// A first click selects all of a number, so that it goes on following the game until something is typed.
$("entity").addEventListener("mousedown", (event) => {
  if (!event.target.matches("input:not(:focus, .draft)")) return;
  event.preventDefault();
  event.target.focus();
  event.target.select();
});
$("entity").addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!target.dataset.path || event.isComposing || event.keyCode === 229) return; // 229: Safari's Enter that ends a composition
  if (key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    save(target);
  } else if (key === "Escape") {
    drafts.delete(target.dataset.key);
    target.blur();
    emit("panel");
  }
});
