// The buttons and the promotion dialog.

import { picture } from "./board.js";
import { pieceName } from "./fen.js";
import { $, clickWithoutFocus, element, moveTabStop, plies, setChildren, setText } from "./page.js";
import { nextLength, showingSolution } from "./puzzle.js";
import { hidesAnswer, isOpponentsTurn, steppingBack, turnIn, userSide } from "./state.js";

const PUZZLE_LENGTHS = [3, 5, 7, 9, 11, 13, 15, 17, 19, 21];

// The analysis need not have arrived, since a press of the button waits for it.
export function canPlayTopMove(state, { probe, analysis, isOver, attempt }) {
  const isAllowed = state.mode !== "set-up" && !hidesAnswer(state) && !isOpponentsTurn(state);
  return isAllowed && !isOver && !attempt && !probe.error && analysis?.moves.length !== 0;
}

export function drawControls(state, facts, { topMoves, playingLine, copied }) {
  const { probe, analysis, isOver, dealing } = facts;
  const { mode, fen } = state;
  for (const button of document.querySelectorAll(".switch button")) {
    button.ariaPressed = [`mode-${mode}`, `turn-${turnIn(fen)}`].includes(button.id);
  }
  for (const part of document.querySelectorAll("[data-modes]")) part.hidden = !part.dataset.modes.includes(mode);
  const usable = {
    "mode-play": !probe.refused,
    back: topMoves || steppingBack(state),
    best: canPlayTopMove(state, facts),
    "play-line": playingLine || analysis?.main_line.length,
    reveal: mode === "puzzle" && (hidesAnswer(state) || showingSolution(state).played.length < state.played.length),
    restart: mode === "puzzle" && (state.puzzle.showsSolution || steppingBack(state)),
  };
  // A button that is `disabled` loses the keyboard's focus, which would happen at every move.
  for (const [id, isUsable] of Object.entries(usable)) $(`#${id}`).ariaDisabled = !isUsable;
  setText("#play-line", playingLine ? "Pause" : "Play line");
  for (const name of ["FEN", "PGN"]) $(`#copy-${name.toLowerCase()}`).textContent = `${copied === name ? "Copied" : "Copy"} ${name}`;

  $("#defence").checked = state.defence;
  $("#side").hidden = !state.defence;
  $("#side").value = userSide(state);
  drawLength(state, dealing);
  if (analysis && !isOver) {
    const isSettled = analysis.dtq !== null && (isOpponentsTurn(state) || analysis.moves.every(({ dtq }) => dtq !== null));
    setText("#defence-name", isSettled ? "perfect defence" : "the best defence found");
  }
}

// Shows the length of the puzzle on the board, or of the one that is being dealt.
function drawLength(state, dealing) {
  const length = dealing ?? state.puzzle?.plies;
  const shown = length === null ? "" : length > 0 ? length : nextLength(state);
  const lengths = [...new Set([...PUZZLE_LENGTHS, shown])].filter(Boolean).sort((a, b) => a - b);
  setChildren("#length", [String(lengths)], () => lengths.map((each) => new Option(`Win in ${plies(each)}`, each)));
  $("#length").value = shown;
}

// The pieces always come in the same order. Best first would give a puzzle's answer away.
export function drawPromotion({ fen }, choices, play) {
  const dialog = $("#promotion");
  if (choices.length < 2) return dialog.close();
  // The buttons must outlast the choices, which are replaced when a search ends.
  const symbols = turnIn(fen) === "w" ? "RBN" : "rbn";
  setChildren("#promotions", [symbols], () => [...symbols].map((symbol) => element("button", { "aria-label": pieceName(symbol) }, picture(symbol))));
  [...$("#promotions").children].forEach((button, place) => {
    button.onclick = () => play(choices.filter(({ uci }) => uci[4] === symbols[place].toLowerCase()));
  });
  if (!dialog.open) dialog.showModal();
}

let focused, focusedGroup;

// Drawing empties a list until its new contents arrive. This gives the focus back to it afterwards.
export function keepingFocus(draw) {
  if (document.activeElement !== document.body) {
    focused = document.activeElement;
    focusedGroup = focused.closest("#moves, #line, #played, #bars, #pick");
  }
  draw();
  if (!focusedGroup || document.activeElement !== document.body) return;
  const next = focused.isConnected ? focused : focusedGroup.querySelector("button:not([tabindex='-1'])");
  next?.focus({ preventScroll: true });
  // The page may scroll for the keyboard, but not under the pointer.
  if (next?.matches(":focus-visible")) next.scrollIntoView({ block: "nearest" });
}
addEventListener("pointerdown", () => (focusedGroup = null));

// Each of these rows of buttons is one tab stop, and the arrow keys move along it.
for (const row of document.querySelectorAll("#line, #played, #bars")) {
  row.onmousedown = (event) => event.target !== row && clickWithoutFocus(event);
  row.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    const buttons = [...row.querySelectorAll("button:enabled")];
    moveTabStop(buttons, buttons[buttons.indexOf(event.target) + step]);
    event.preventDefault();
  };
}
