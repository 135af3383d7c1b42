// The text box, which takes a FEN, an address of this page or a game file.

import { $, setText } from "./page.js";
import { pastedFile, saveInTab } from "./pasted.js";

const MOST_ROWS = 5;
// A FEN, an address, or a count of games and the start of the first. None can be a part of another text.
const WHOLE_TEXT = /\/.*\/|^[^\w\n]*(\d+\W+){4}[a-z]/im;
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
  if (!setText("#paste-error", error) || !error) return;
  const line = error.match(/\bline (\d+)/)?.[1];
  if (line) goToLine(line);
  $("#paste-error").scrollIntoView({ block: "nearest" });
}

// A box scrolls to its caret only as it gains the focus.
function goToLine(number) {
  const start = box.value.split("\n", number - 1).reduce((length, line) => length + line.length + 1, 0);
  box.blur();
  box.setSelectionRange(start, start);
  box.focus();
}

// Call this once a text has been read, so that it no longer counts as a draft.
export function acceptText(text) {
  box.defaultValue = text;
}

export function watchText({ load, onEdit }) {
  box.value = JSON.parse(sessionStorage.draft ?? '""');
  addEventListener("pagehide", () => saveInTab("draft", draft()));
  box.onfocus = () => canSelect() && box.select();
  box.onmousedown = (event) => {
    if (hasFocus() || !canSelect()) return;
    event.preventDefault(); // otherwise WebKit would replace the selection with a caret
    box.focus();
  };
  box.oninput = () => {
    fitRows();
    onEdit();
  };
  // Editing the selection could be undone, but Chromium takes seconds to delete a thousand games that way.
  const replaceText = (text) => {
    box.value = text;
    box.focus();
    box.oninput();
  };
  $("#clear-text").onclick = () => replaceText("");
  box.onpaste = (event) => {
    const text = event.clipboardData.getData("text");
    if (!WHOLE_TEXT.test(text.replace(/#.*/g, "").slice(0, 4000))) return;
    event.preventDefault();
    replaceText(text);
  };
  box.onkeydown = (event) => {
    // A game takes several lines, so Enter alone loads only what looks like a whole FEN.
    const isOneFen = !event.shiftKey && !box.value.includes("\n") && box.value.split("/").length > 3;
    if (event.key !== "Enter" || !(isOneFen || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    load();
  };
}
