// The moves played, the main line and the ranked moves.

import { colourName } from "./fen.js";
import { $, element, fill, say } from "./page.js";
import { hidesAnswer, isOpponentsTurn, startOf, turnIn } from "./state.js";

const link = (text, onclick) => element("button", { class: "link", onclick }, text);

// Numbers each of White's moves, as chess does. `choose` gets how many of the moves are meant.
function numbered(firstPly, moves, choose) {
  return moves.flatMap((move, place) => {
    const ply = firstPly + place;
    const number = Math.floor(ply / 2) + 1;
    const prefix = ply % 2 === 0 ? `${number}. ` : place ? "" : `${number}… `;
    return [link(prefix + move.san, () => choose(place + 1)), " "];
  });
}

function rankedMove(move, play) {
  const outcome = element("span", { class: `outcome ${move.category}` }, move.outcome);
  const attributes = { "data-uci": move.uci, onclick: () => play([move]) };
  return element("li", {}, element("button", attributes, element("b", {}, move.san), outcome));
}

// `play` takes moves to be made one after another, and `rewind` how many played ones to keep.
export function drawResult(state, found, { play, rewind }) {
  const { trail } = state;
  const analysis = hidesAnswer(state) ? undefined : found;
  const { main_line: line = [], moves = [] } = analysis ?? {};
  const firstPly = turnIn(startOf(state)) === "w" ? 0 : 1;

  $("#trail").hidden = !trail.length;
  fill("#trail", [trail], () => [element("b", {}, "Played: "), link("Start", () => rewind(0)), " ", ...numbered(firstPly, trail, rewind)]);

  $("#line").hidden = !line.length;
  fill("#line", [analysis, trail, state.mode], () => {
    if (!line.length) return [];
    const steps = numbered(firstPly + trail.length, line, (count) => play(line.slice(0, count)));
    const ending = analysis.ends_with_no_legal_move ? `(${colourName(turnIn(line.at(-1).fen))} has no legal move)` : "";
    return [element("b", {}, state.mode === "puzzle" ? "Solution: " : "Main line: "), ...steps, ending];
  });

  fill("#moves", [analysis], () => moves.map((move) => rankedMove(move, play)));
  $("#moves").ariaDisabled = isOpponentsTurn(state);
  say("#advice", analysis?.advice);
  $("#copy-pgn").hidden = !trail.length && !line.length;
}
