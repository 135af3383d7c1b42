// The buttons, the text box and the promotion dialog.

import { picture } from "./board.js";
import { pieceName } from "./fen.js";
import { $, element, fill, say } from "./page.js";
import { hidesAnswer, isOpponentsTurn, steppingBack, turnIn } from "./state.js";

export function drawControls(state, { probe, analysis, isOver }, { playingLine, copied }) {
  const { mode, fen } = state;
  for (const button of document.querySelectorAll(".switch button")) {
    button.ariaPressed = [`mode-${mode}`, `turn-${turnIn(fen)}`].includes(button.id);
  }
  for (const part of document.querySelectorAll("[data-modes]")) part.hidden = !part.dataset.modes.includes(mode);
  const usable = {
    "mode-play": !probe.refused,
    back: mode !== "set-up" && steppingBack(state),
    best: mode !== "set-up" && !hidesAnswer(state) && !isOpponentsTurn(state) && analysis?.moves.length,
    "play-line": playingLine || analysis?.main_line.length,
    reveal: !state.revealed,
  };
  // Not `disabled`, which would take the keyboard's focus away at every move.
  for (const [id, isUsable] of Object.entries(usable)) $(`#${id}`).ariaDisabled = !isUsable;
  say("#play-line", playingLine ? "Pause" : "Play line");
  for (const name of ["FEN", "PGN"]) $(`#copy-${name.toLowerCase()}`).textContent = `${copied === name ? "Copied" : "Copy"} ${name}`;

  $("#defence").checked = state.defence;
  $("#side").hidden = !state.defence;
  $("#side").value = state.side;
  $("#length").value = state.length;
  if (analysis && !isOver) {
    const isSettled = analysis.dtq !== null && (isOpponentsTurn(state) || analysis.moves.every(({ dtq }) => dtq !== null));
    say("#defence-name", isSettled ? "perfect defence" : "the best defence found");
  }
}

// The box holds the pasted games, or else the position. What is being typed is left alone.
export function drawText({ pasted, fen }, error) {
  const box = $("#text");
  const text = pasted || fen;
  const isTyping = document.activeElement === box && box.value !== box.defaultValue;
  if (text !== box.defaultValue) {
    box.defaultValue = text;
    if (!isTyping) box.value = text;
  }
  const isNew = error && $("#paste-error").hidden;
  say("#paste-error", error);
  if (isNew) $("#paste-error").scrollIntoView({ block: "nearest" });
}

export function drawPromotion({ fen }, choices, play) {
  const dialog = $("#promotion");
  if (choices.length < 2) return dialog.close();
  fill("#promotions", choices, () =>
    choices.map((move) => {
      const symbol = turnIn(fen) === "w" ? move.uci[4].toUpperCase() : move.uci[4];
      return element("button", { "aria-label": pieceName(symbol), onclick: () => play([move]) }, picture(symbol));
    }),
  );
  if (!dialog.open) dialog.showModal();
}

let focusedGroup;

// Lists are emptied while their reply is awaited. The keyboard's focus returns to them afterwards.
export function keepingFocus(draw) {
  if (document.activeElement !== document.body) focusedGroup = document.activeElement.closest("#moves, #line, #trail, #bars, #pick");
  draw();
  if (!focusedGroup || document.activeElement !== document.body) return;
  (focusedGroup.querySelector("[aria-current=true]") ?? focusedGroup.querySelector("button"))?.focus({ preventScroll: true });
}
addEventListener("pointerdown", () => (focusedGroup = null));
