// Undo and redo for the text box. A browser can undo only the edits that it made itself, and Chromium
// takes seconds to delete a thousand games that way.

import { $ } from "./page.js";

const MOST_STEPS = 100;
const box = $("#text");
const steps = { historyUndo: [], historyRedo: [] };
let lastEdit; // its kind, and where it left the caret

const snapshot = () => [box.value, box.selectionStart, box.selectionEnd, box.scrollTop];
const editAtCaret = ({ inputType }) => [inputType, box.selectionStart, box.selectionEnd].join();
export const isAllSelected = () => box.selectionEnd - box.selectionStart === box.value.length;

// Call this before the text changes.
export function saveUndoStep() {
  steps.historyUndo = [...steps.historyUndo, snapshot()].slice(-MOST_STEPS);
  steps.historyRedo = [];
  $("#undo-text").ariaDisabled = false;
}

export function replaceText(text, inputType) {
  box.value = text;
  box.dispatchEvent(new InputEvent("input", { inputType }));
}

function travel(way) {
  if (!steps[way].length) return;
  steps[way === "historyUndo" ? "historyRedo" : "historyUndo"].push(snapshot());
  const [text, start, end, scrollTop] = steps[way].pop();
  box.focus();
  replaceText(text, way);
  box.setSelectionRange(start, end);
  box.scrollTop = scrollTop;
  $("#undo-text").ariaDisabled = !steps.historyUndo.length;
}

box.addEventListener("beforeinput", (event) => {
  const { inputType, data } = event;
  if (inputType in steps) {
    event.preventDefault();
    return travel(inputType);
  }
  // A run of typed or deleted characters is one step.
  if (editAtCaret(event) !== lastEdit || inputType === "insertFromPaste") saveUndoStep();
  if (!isAllSelected() || !/^(insertText|insertFromPaste|deleteContent|deleteByCut)/.test(inputType)) return;
  event.preventDefault();
  replaceText(data ?? "", inputType);
});
box.addEventListener("input", (event) => (lastEdit = editAtCaret(event)));
box.addEventListener("keydown", (event) => {
  // Unlike `key`, `keyCode` gives the Latin letter on a keyboard for another script too.
  const isRedo = (event.keyCode === 90 && event.shiftKey) || (event.keyCode === 89 && event.ctrlKey);
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !(isRedo || event.keyCode === 90)) return;
  event.preventDefault();
  travel(isRedo ? "historyRedo" : "historyUndo");
});
$("#undo-text").onclick = () => travel("historyUndo");
