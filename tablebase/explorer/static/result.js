// The moves played, the main line and the ranked moves.

import { colourName } from "./fen.js";
import { $, element, setChildren, setText } from "./page.js";
import { hidesAnswer, isOpponentsTurn, startOf, turnIn } from "./state.js";

const link = (text, onclick, isTabStop) => element("button", { class: "link", onclick, tabindex: isTabStop ? 0 : -1 }, text);
const note = (text) => element("span", { class: "muted" }, text);

// Makes a link of each move, numbered as in chess. A click on the nth move calls `choose(n)`.
function numbered(firstPly, moves, tabStop, choose) {
  return moves.flatMap((move, place) => {
    const ply = firstPly + place;
    const number = Math.floor(ply / 2) + 1;
    const prefix = ply % 2 === 0 ? `${number}. ` : place ? "" : `${number}… `;
    return [link(prefix + move.san, () => choose(place + 1), move === tabStop), " "];
  });
}

function rankedMove(move, play) {
  const outcome = element("span", { class: `outcome ${move.category}` }, move.outcome);
  const attributes = { "data-uci": move.uci, onclick: () => play([move]) };
  return element("li", {}, element("button", attributes, element("b", {}, move.san), outcome));
}

// `play(moves)` makes several moves in a row. `rewind(count)` keeps only the first moves played.
export function drawResult(state, found, { play, rewind }) {
  const { played } = state;
  const analysis = hidesAnswer(state) ? undefined : found;
  const { main_line: line = [], moves = [] } = analysis ?? {};
  const firstPly = turnIn(startOf(state)) === "w" ? 0 : 1;

  const hasNewMoves = setChildren("#played", [played], () => {
    const steps = played.length ? [link("Start", () => rewind(0)), " ", ...numbered(firstPly, played, played.at(-1), rewind)] : [note("nothing yet")];
    return [element("b", {}, "Played: "), ...steps];
  });
  if (hasNewMoves) $("#played").scrollLeft = $("#played").scrollWidth;

  $("#line").hidden = hidesAnswer(state);
  setChildren("#line", [analysis, played, state.mode], () => {
    const label = element("b", {}, state.mode === "puzzle" ? "Solution: " : "Main line: ");
    const reason = analysis?.dtq === 0 ? "the position is a draw" : "no win is known";
    if (!line.length) return moves.length ? [label, note(`none, as ${reason}`)] : [];
    const steps = numbered(firstPly + played.length, line, line[0], (count) => play(line.slice(0, count)));
    const ending = analysis.ends_with_no_legal_move ? `(${colourName(turnIn(line.at(-1).fen))} has no legal move)` : "";
    return [label, ...steps, ending];
  });

  setChildren("#moves", [analysis], () => moves.map((move) => rankedMove(move, play)));
  $("#moves").ariaDisabled = isOpponentsTurn(state);
  setText("#advice", analysis?.advice);
  $("#copy-pgn").hidden = !played.length && !line.length;
}
