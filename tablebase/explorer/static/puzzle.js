// What a puzzle asks, and how it judges the user's moves.

import { colourName } from "./fen.js";
import { plies } from "./page.js";
import { endsInCapture, hidesAnswer, isOpponentsTurn, rewinding, startOf, startingPuzzle, turnIn } from "./state.js";

const MOST_REMEMBERED = 2000;
const USUAL_PLIES = 5;

const isSolvers = ({ puzzle }, move) => turnIn(move.from) === puzzle.solver;
const isJudged = ({ dtq, best }) => dtq !== null && best !== null;
const hasMistake = (state) => state.played.some((move) => isSolvers(state, move) && isJudged(move) && move.dtq !== move.best);
const firstMistake = (state) => state.played.findIndex((move) => isSolvers(state, move) && move.dtq !== move.best);

// The next puzzle is as long as the latest, unless the user chooses another length.
export const nextLength = ({ puzzle }) => (puzzle?.plies >= 3 ? puzzle.plies : USUAL_PLIES);

// These lists of FENs are kept in the browser, since a puzzle may be opened again in any tab.
const remembered = (list) => JSON.parse(localStorage[list] ?? "[]");

function remember(list, ...fens) {
  localStorage[list] = JSON.stringify([...new Set([...remembered(list), ...fens])].slice(-MOST_REMEMBERED));
}

// A solution is seen whenever the page shows the best moves of a position, whatever led there.
export function noteHelpAndMistakes(state) {
  if (!hidesAnswer(state)) remember("solutionsSeen", startOf(state), state.fen);
  else if (hasMistake(state)) remember("puzzlesFailed", startOf(state));
}

// What counts against a move that is played now. The solution of any position on the way is a help.
export function helpSoFar(state) {
  const seen = new Set(remembered("solutionsSeen"));
  const hadHelp = seen.has(state.fen) || state.played.some(({ from }) => seen.has(from));
  return { hadHelp, isRetry: remembered("puzzlesFailed").includes(startOf(state)) };
}

// Shows the solution from the first mistake on, or from the start if it has been played to its end.
export function showingSolution(state) {
  const mistake = firstMistake(state);
  const movesKept = mistake >= 0 ? mistake : endsInCapture(state) ? 0 : state.played.length;
  return { ...rewinding(state, movesKept), puzzle: { ...state.puzzle, showsSolution: true } };
}

export const restarting = ({ puzzle }) => startingPuzzle(puzzle.fen, puzzle.plies, puzzle.solver);

function judgeMove({ san, dtq, best }, isCaptured) {
  const advice = `${isCaptured ? "Your queen is captured. " : ""}Step back, or start again.`;
  if (!isJudged({ dtq, best })) return { headline: `The result of ${san} is unknown`, detail: "The search ran out of time." };
  if (best <= 0) return { headline: "There is no win left", detail: advice, kind: "loss" };
  if (dtq === best) return { headline: `${san} keeps the fastest win`, detail: `${plies(dtq - 1)} to go after it.`, kind: "win" };
  if (dtq > 0) return { headline: `${san} keeps a slower win`, detail: `It takes ${plies(dtq)}, and the fastest takes ${best}.` };
  return { headline: `${san} throws the win away`, detail: `It ${dtq ? `loses in ${plies(-dtq)}` : "only draws"}. ${advice}`, kind: "loss" };
}

function judgeWin(state) {
  const moves = state.played.filter((move) => isSolvers(state, move));
  if (hasMistake(state)) return { headline: "Won, but not by best play", detail: "The solution shows a faster way." };
  if (moves.some(({ hadHelp }) => hadHelp)) return { headline: "Won, with help from the solution", detail: "Try a new puzzle." };
  if (!moves.every(isJudged)) return { headline: "Won", detail: "Whether every move was the fastest is unknown." };
  if (moves.some(({ isRetry }) => isRetry)) return { headline: "Solved after a mistake", detail: "An earlier try missed the fastest win." };
  return { headline: "Solved", detail: "Every move kept the fastest win.", kind: "win" };
}

// Returns null where the position's ordinary verdict should show.
export function puzzleStatus(state, analysis) {
  const last = state.played.findLast((move) => isSolvers(state, move));
  const hasWon = last?.san.endsWith("#") || (last?.dtq > 0 && analysis?.moves.length === 0);
  if (hasWon) return judgeWin(state);
  if (last) return judgeMove(last, endsInCapture(state));
  if (state.puzzle.showsSolution || !analysis || isOpponentsTurn(state)) return null;
  const solver = colourName(state.puzzle.solver);
  const win = analysis.category === "unknown" ? "known win" : "win";
  if (!(analysis.dtq > 0)) return { headline: "This position is no puzzle", detail: `${solver} has no ${win}. ${analysis.verdict}.` };
  return { headline: `${solver} to play and win in ${plies(analysis.dtq)}`, detail: "Make your move on the board." };
}
