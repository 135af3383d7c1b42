// What every page uses: making elements, moving the focus, and wording.

export const $ = (selector) => document.querySelector(selector);

// Children that are strings become text, never markup.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const drawnFrom = new WeakMap();

// Replaces an element's children if `sources` have changed since the last call, and says whether it
// did. Replacing them needlessly would lose a click that is half done.
export function setChildren(selector, sources, makeChildren) {
  const node = $(selector);
  if (drawnFrom.get(node)?.every((source, place) => source === sources[place])) return false;
  drawnFrom.set(node, sources);
  node.replaceChildren(...makeChildren());
  node.scrollTo(0, 0);
  return true;
}

// A command that can be run as it stands comes with a button that copies it. Unlike
// navigator.clipboard, execCommand also works on a page from another machine.
function code(text) {
  const node = element("code", {}, ...text.split(/(--\w+)/).map((part, place) => (place % 2 ? element("span", {}, part) : part)));
  const onclick = ({ target }) => {
    getSelection().selectAllChildren(node);
    if (document.execCommand("copy")) target.textContent = "Copied";
  };
  return /^tb (build|verify)/.test(text) ? [node, element("button", { class: "copy", onclick }, "Copy")] : node;
}

// Turns the parts of a text that are in backquotes into code. A last full stop would follow the button.
export const withCode = (text) => text.replace(/`\.$/, "`").split("`").flatMap((part, place) => (place % 2 ? code(part) : part));

// Shows a text in an element, or hides the element if there is none.
export function setText(selector, text) {
  $(selector).hidden = !text;
  return setChildren(selector, [text], () => withCode(text || ""));
}

// A click that leaves nothing focused lets the arrow keys go on stepping through the game.
export function clickWithoutFocus(event) {
  event.preventDefault();
  document.activeElement.blur();
}

// Lets a press of the mouse select a field's text, where it would place a caret. The text stays where it is.
export function selectByClick(event) {
  const field = event.target;
  const { scrollTop } = field;
  event.preventDefault();
  field.focus({ preventScroll: true });
  field.select();
  requestAnimationFrame(() => (field.scrollTop = scrollTop)); // Firefox scrolls to the selection's end
}

// Focuses `next`, if there is one, and makes it the only tab stop among the buttons.
export function moveTabStop(buttons, next) {
  if (!next) return;
  for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
  next.focus();
}

export const plies = (count) => `${count} ${count === 1 ? "ply" : "plies"}`;
export const withCommas = (number) => number.toLocaleString("en");

// A share is never rounded up to 100% or down to 0%.
export function percent(part, whole) {
  const rounded = ((100 * part) / whole).toFixed(1);
  if (rounded === "100.0" && part < whole) return ">99.9%";
  return rounded === "0.0" && part > 0 ? "<0.1%" : `${rounded}%`;
}
