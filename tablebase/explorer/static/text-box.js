// The text box, which takes a FEN, an address of this page or a game file.

import { $, setWarning } from "./page.js";
import { pastedFile, saveInTab } from "./pasted.js";

const MOST_ROWS = 5;
const box = $("#text");
let holdsPosition; // whether the page's own text, the box's default value, is a FEN

const hasFocus = () => document.activeElement === box;
const fitRows = () => (box.rows = box.value.split("\n", MOST_ROWS).length);
const draft = () => (box.value === box.defaultValue ? "" : box.value.trim() && box.value);

// The position's FEN is selected, so that a paste replaces it. The user's own text never is.
const canSelect = () => holdsPosition && !draft();

// The box shows the pasted games, or else the position. A draft stays until it is loaded or deleted.
export function drawText({ pasted, fen }, error) {
  const text = pastedFile(pasted)?.text ?? fen;
  holdsPosition = text === fen;
  if (text !== box.defaultValue) {
    const shown = draft() || text;
    box.defaultValue = text;
    if (box.value !== shown) box.value = shown;
    fitRows();
    if (hasFocus() && canSelect()) box.select();
  }
  setWarning("#paste-error", error);
}

// Call this once a text has been read, so that it no longer counts as a draft.
export function acceptText(text) {
  box.defaultValue = text;
}

export function watchText(load) {
  box.value = JSON.parse(sessionStorage.draft ?? '""');
  addEventListener("pagehide", () => saveInTab("draft", draft()));
  box.onfocus = () => canSelect() && box.select();
  box.onmousedown = (event) => {
    if (hasFocus() || !canSelect()) return;
    event.preventDefault(); // otherwise WebKit would replace the selection with a caret
    box.focus();
  };
  box.onblur = () => hasFocus() || (box.value ||= box.defaultValue);
  box.oninput = fitRows;
  box.onkeydown = (event) => {
    // A game takes several lines, so Enter alone loads only what looks like a whole FEN.
    const isOneFen = !event.shiftKey && !box.value.includes("\n") && box.value.split("/").length > 3;
    if (event.key !== "Enter" || !(isOneFen || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    load();
  };
}
