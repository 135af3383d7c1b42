// The headline beside the board: a verdict, a game's answer, a puzzle's state or an error.

import { colourName } from "./fen.js";
import { answerWord } from "./games.js";
import { $, grouped, plies, say } from "./page.js";
import { puzzleStatus } from "./puzzle.js";
import { turnIn } from "./state.js";

function origin({ source, material, busy }) {
  if (source === "table") return `From the table of ${material}.`;
  return busy ? "From a short search, as the server is busy with others." : `From a search, since ${material} has no table.`;
}

function positionStatus(state, { probe, analysis, isOver }) {
  if (probe.refused) return { headline: "This is not a legal position", detail: probe.error.replace(/^FEN '[^']*': /, ""), kind: "error" };
  if (probe.error) return { headline: "No answer", detail: probe.error, kind: "error" };
  const puzzle = state.mode === "puzzle" && puzzleStatus(state, analysis);
  if (puzzle) return puzzle;
  if (isOver) {
    const [loser, winner] = (turnIn(state.fen) === "w" ? ["w", "b"] : ["b", "w"]).map(colourName);
    return { headline: `${winner} has captured the queen`, detail: `${loser} has none, so the game is over.` };
  }
  return analysis ? { headline: analysis.verdict, detail: origin(analysis) } : { headline: "Searching…", kind: "waiting" };
}

function gameStatus({ m }, answer, { headline, detail, kind }) {
  const reason = kind === "waiting" ? headline : `${headline}. ${detail}`;
  const word = answer === null ? "Unknown" : answerWord(answer);
  return { headline: `${word} for m = ${m}`, detail: reason, kind: answer === null ? "" : answer ? "win" : "loss" };
}

function gameLabel({ game, trail }, { games, answer }) {
  if (!game) return "";
  const name = game.number ? `Game ${game.number}${games ? ` of ${grouped(games.length)}` : ""}` : "The game";
  if (!trail.length) return game.number && name;
  const result = answer === undefined ? "" : `${answerWord(answer)} for `;
  return `${name} (${result}m = ${game.m}), after ${plies(trail.length)}`;
}

export function drawStatus(state, facts) {
  const { probe, analysis, listing, problem, waitingFor } = facts;
  let status = positionStatus(state, facts);
  if (state.game && !state.trail.length && listing.answer !== undefined && !probe.error) {
    status = gameStatus(state.game, listing.answer, status);
  }
  say("#game", gameLabel(state, listing));
  say("#verdict", status.headline);
  $("#verdict").className = status.kind ?? "";
  say("#source", waitingFor ?? status.detail);
  say("#problem", problem !== probe.error && problem);
  $("#retry").hidden = !(problem || (probe.error && !probe.refused) || analysis?.busy);
}
