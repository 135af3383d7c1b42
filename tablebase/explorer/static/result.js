// The verdict, the moves played, the main line and the ranked moves.

import { colourName, readFen } from "./fen.js";
import { $, element } from "./shared.js";

export function showMessage(verdict, detail = "", kind = "") {
  Object.assign($("#verdict"), { textContent: verdict, className: kind });
  $("#source").textContent = detail;
  $("#line").hidden = true;
  $("#moves").replaceChildren();
}

// Numbers each of White's moves, as chess does.
function numbered(turn, moves, render) {
  const start = turn === "w" ? 0 : 1;
  return moves.flatMap((move, place) => {
    const ply = start + place;
    const number = ply % 2 === 0 ? `${ply / 2 + 1}. ` : place ? "" : "1… ";
    return [render(number + move.san, place), " "];
  });
}

export function showTrail(trail) {
  $("#trail").hidden = !trail.length;
  if (!trail.length) return;
  const moves = numbered(readFen(trail[0].from).turn, trail, (text) => element("span", {}, text));
  $("#trail").replaceChildren(element("b", {}, "Played: "), ...moves);
}

function origin(analysis) {
  if (analysis.source === "table") return `From the table of ${analysis.material}.`;
  const busy = analysis.busy ? " The server is busy with other searches, so this one was short." : "";
  return `From a search, since ${analysis.material} has no table.${busy}`;
}

function answer({ dtq, searched_plies }, m) {
  if (!m || (dtq === null && searched_plies < m)) return "";
  return ` For m = ${m} the answer is ${dtq > 0 && dtq <= m ? "YES" : "NO"}.`;
}

// `play` takes a list of moves, to be made one after another.
export function showAnalysis(analysis, m, play) {
  const { turn } = readFen(analysis.fen);
  showMessage(analysis.verdict, origin(analysis) + answer(analysis, m));

  const line = analysis.main_line;
  const steps = numbered(turn, line, (text, place) =>
    element("button", { class: "link", onclick: () => play(line.slice(0, place + 1)) }, text),
  );
  const stuck = colourName(readFen(line.at(-1)?.fen ?? analysis.fen).turn);
  const ending = analysis.ends_with_no_legal_move ? `(${stuck} has no legal move)` : "";
  $("#line").replaceChildren(element("b", {}, "Main line: "), ...steps, ending);
  $("#line").hidden = !line.length;

  $("#moves").replaceChildren(
    ...analysis.moves.map((move) => {
      const outcome = element("span", { class: `outcome ${move.category}` }, move.outcome);
      const attributes = { "data-uci": move.uci, onclick: () => play([move]) };
      return element("li", {}, element("button", attributes, element("b", {}, move.san), outcome));
    }),
  );
}
