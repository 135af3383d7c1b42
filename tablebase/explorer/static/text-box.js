// The text box, which takes a FEN, an address of this page or a game file.

import { $, selectByClick, setText } from "./page.js";
import { pastedFile, saveInTab } from "./pasted.js";
import { isAllSelected, replaceText, saveUndoStep } from "./undo.js";

const MOST_ROWS = 5;
const box = $("#text"); // its default value is the loaded text
let drawnFen;
let isInUse = false; // whether the user has clicked or typed in the box since entering or loading it

const hasFocus = () => document.activeElement === box;
const fitRows = () => (box.rows = box.value.split("\n", MOST_ROWS).length);
const draft = () => (box.value === box.defaultValue ? "" : box.value.trim() && box.value);

// As in a browser's address bar, loaded text is selected on entry, so that a paste replaces it.
const canSelect = () => !isInUse && !draft();

// The box shows the pasted games, or else the position. A draft stays until it is loaded or deleted.
export function drawText({ pasted, fen }, error) {
  const text = pastedFile(pasted)?.text ?? fen;
  if (text !== box.defaultValue) {
    const shown = draft() || text;
    if (![shown, drawnFen, ""].includes(box.value)) saveUndoStep();
    box.defaultValue = text;
    if (box.value !== shown) box.value = shown;
    fitRows();
    if (hasFocus() && !draft()) box.select();
  }
  drawnFen = fen;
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
  isInUse = false;
  if (hasFocus() && canSelect()) box.select();
}

export function watchText({ load, onEdit }) {
  box.value = JSON.parse(sessionStorage.draft ?? '""');
  addEventListener("pagehide", () => saveInTab("draft", draft()));
  // WebKit drops a selection that is made as Tab enters the box, so it is made again when the key comes up.
  box.onfocus = box.onkeyup = () => canSelect() && box.select();
  // The box keeps the focus while the user fetches a line from another window, and so keeps its caret.
  box.onblur = () => (isInUse &&= hasFocus() && !isAllSelected());
  box.onmousedown = (event) => {
    if (canSelect()) selectByClick(event);
    // Chromium answers a tap on a selection with a menu, and not with a caret.
    else if (event.sourceCapabilities?.firesTouchEvents && isAllSelected()) box.setSelectionRange(0, 0);
    isInUse = true;
  };
  box.oninput = () => {
    fitRows();
    onEdit();
  };
  $("#clear-text").onclick = () => {
    box.focus();
    box.select();
    if (box.value) saveUndoStep();
    replaceText("");
  };
  $("#formats").ontoggle = ({ target }) => target.scrollIntoView({ block: "nearest" });
  box.onkeydown = (event) => {
    isInUse = true;
    // A game takes several lines, so Enter alone loads only what looks like a whole FEN.
    const isOneFen = !event.shiftKey && !box.value.includes("\n") && box.value.split("/").length > 3;
    if (event.key !== "Enter" || !(isOneFen || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    load();
  };
}
