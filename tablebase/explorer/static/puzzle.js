// What a puzzle asks, and what it says about the user's moves.

import { colourName } from "./fen.js";
import { plies } from "./page.js";
import { endsInCapture, rewinding, turnIn } from "./state.js";

const isOwn = (state, move) => turnIn(move.from) === state.side;
const firstSlip = (state) => state.trail.findIndex((move) => isOwn(state, move) && move.dtq !== move.best);

// Back to where the user left the solution, or to the start if it has been played out.
export function revealing(state) {
  const slip = firstSlip(state);
  return { ...rewinding(state, slip >= 0 ? slip : endsInCapture(state) ? 0 : state.trail.length), revealed: true };
}

function judge({ san, dtq, best }) {
  if (dtq === null || best === null) return { headline: `${san} is not settled`, detail: "The search ran out of time." };
  if (best <= 0) return { headline: "There is no win left", detail: "Step back to try again.", kind: "loss" };
  if (dtq === best) return { headline: `${san} keeps the fastest win`, detail: `${plies(dtq - 1)} to go after it.`, kind: "win" };
  if (dtq > 0) return { headline: `${san} keeps a slower win`, detail: `It takes ${plies(dtq)}, where ${best} would do.` };
  const detail = `It ${dtq ? `loses in ${plies(-dtq)}` : "only draws"}. Step back to try again.`;
  return { headline: `${san} throws the win away`, detail, kind: "loss" };
}

// Null where the plain verdict says it better.
export function puzzleStatus(state, analysis) {
  const last = state.trail.findLast((move) => isOwn(state, move));
  const hasWon = last?.san.endsWith("#") || (last?.dtq > 0 && analysis?.moves.length === 0);
  if (hasWon && firstSlip(state) < 0) return { headline: "Solved", detail: "Every move kept the fastest win.", kind: "win" };
  if (hasWon) return { headline: "Won, but not by best play", detail: "The solution shows where there was better." };
  if (state.revealed || endsInCapture(state)) return null;
  if (last) return judge(last);
  if (!(analysis?.dtq > 0)) return null;
  return { headline: `${colourName(turnIn(state.fen))} to play and win in ${plies(analysis.dtq)}`, detail: "Make your move on the board." };
}
