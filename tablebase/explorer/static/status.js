// The headline beside the board: a verdict, a game's answer, the judgement of a puzzle move, or an error.

import { colourName, isStandard, swappedMaterial } from "./fen.js";
import { answerFrom, answerWord } from "./games.js";
import { $, plies, setText, withCommas } from "./page.js";
import { puzzleStatus } from "./puzzle.js";
import { turnIn } from "./state.js";

const isAmong = (tables, material) => tables.some((table) => [table.material, swappedMaterial(table.material)].includes(material));

function origin({ source, material, busy, damaged_tables }) {
  if (source === "table") return `From the table of ${material}.`;
  if (busy) return "From a short search, as the server is busy with others.";
  return `From a search, since ${material} has ${isAmong(damaged_tables, material) ? "a damaged" : "no"} table.`;
}

function positionStatus(state, { probe, analysis, isOver }) {
  if (probe.refused && !isStandard(state.fen)) return { headline: "The address holds no legal position", detail: probe.error, kind: "error" };
  if (probe.refused) return { headline: "This is not a legal position", detail: probe.error.replace(/^FEN '[^']*': /, ""), kind: "error" };
  if (probe.error) return { headline: "No answer", kind: "error" };
  const puzzle = state.mode === "puzzle" && puzzleStatus(state, analysis);
  if (puzzle) return puzzle;
  if (isOver) {
    const [loser, winner] = (turnIn(state.fen) === "w" ? ["w", "b"] : ["b", "w"]).map(colourName);
    return { headline: `${winner} has captured the queen`, detail: `${loser} has none, so the game is over.` };
  }
  return analysis ? { headline: analysis.verdict, detail: origin(analysis) } : { headline: "Searching…", kind: "waiting" };
}

function gameStatus({ m }, answer, analysis, { headline, detail, kind }) {
  let reason = kind === "waiting" ? headline : `${headline}. ${detail}`;
  // The list's search asks only about a win within m, so it may succeed where the analysis did not.
  if (answer !== null && analysis && answerFrom(analysis, m) === null) {
    reason = `A search has proved that White ${answer ? "can" : "cannot"} force the capture within ${plies(m)}.`;
  }
  const word = answer === null ? "Unknown" : answerWord(answer);
  return { headline: `${word} for m = ${m}`, detail: reason, kind: answer === null ? "" : answer ? "win" : "loss" };
}

function gameLabel({ game, played }, { games, answer }) {
  if (!game) return "";
  const name = game.number ? `Game ${game.number}${games ? ` of ${withCommas(games.length)}` : ""}` : "The game";
  if (!played.length) return game.number && name;
  const result = answer === undefined ? "" : `${answerWord(answer)} for `;
  return `${name} (${result}m = ${game.m}), after ${plies(played.length)}`;
}

function hint({ notice, isPaused, played, beforeEdits }, { analysis, textError }) {
  if (textError) return "The text was not loaded, so the board is as it was.";
  if (notice) return notice;
  if (isPaused && analysis?.moves.length) return "The defence waits here. Play its move to go on.";
  return !played.length && beforeEdits.at(-1)?.played.length && "Back undoes this change, and brings back the moves played.";
}

export function drawStatus(state, facts) {
  const { probe, analysis, listing, problem, canRetry, waitingFor } = facts;
  let status = positionStatus(state, facts);
  if (state.game && !state.played.length && listing.answer !== undefined && !probe.error) {
    status = gameStatus(state.game, listing.answer, analysis, status);
  }
  setText("#game", gameLabel(state, listing));
  setText("#verdict", status.headline);
  $("#verdict").className = status.kind ?? "";
  setText("#source", !problem && (waitingFor || (!probe.error && hint(state, facts)) || status.detail));
  setText("#problem", problem);
  $("#retry").hidden = !canRetry;
}
