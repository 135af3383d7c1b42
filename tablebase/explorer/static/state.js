// The board page's state, and what follows from it. Nothing here touches the page or the server.

import { readFen } from "./fen.js";

const FIRST = {
  fen: "1q2/4/1p1N/Q3 w",
  trail: [], // the moves that led here: { from, uci, san }, with their `dtq` and the `best` there was
  mode: "play", // or "puzzle", or "set-up"
  side: "w", // the user's, against the defence and in a puzzle
  defence: false,
  flipped: false,
  pasted: "", // the text of a game file
  game: null, // { number, m }, if the trail starts from a game
  length: 5, // of the next puzzle
  revealed: false, // the puzzle's solution
};

export const turnIn = (fen) => readFen(fen).turn;
export const startOf = ({ fen, trail }) => trail[0]?.from ?? fen;
export const endsInCapture = ({ trail }) => trail.at(-1)?.san.endsWith("#");
export const hidesAnswer = ({ mode, revealed }) => mode === "puzzle" && !revealed;
export const hasOpponent = ({ mode, defence }) => mode === "puzzle" || (mode === "play" && defence);
export const isOpponentsTurn = (state) => hasOpponent(state) && turnIn(state.fen) !== state.side;

export function fromParameters(parameters) {
  const fen = (parameters.get("fen") || FIRST.fen).replaceAll("_", " ");
  const oneOf = (name, choices) => choices.find((choice) => choice === parameters.get(name));
  const m = Number(parameters.get("m"));
  return {
    ...FIRST,
    fen,
    mode: oneOf("mode", ["puzzle", "set-up"]) ?? "play",
    side: oneOf("side", ["w", "b"]) ?? turnIn(fen),
    defence: parameters.has("side"),
    game: Number.isInteger(m) && m > 0 && turnIn(fen) === "w" ? { number: null, m } : null,
  };
}

export const toParameters = (state) => ({
  fen: state.fen.replace(" ", "_"),
  m: !state.trail.length && state.game?.m,
  mode: state.mode !== "play" && state.mode,
  side: hasOpponent(state) && state.side,
});

// The functions below give changes to the state.

export const startingAt = (fen) => ({ fen, trail: [], side: turnIn(fen), game: null, revealed: false });

export function startingGame(games, number) {
  const { fen, m } = games[number - 1];
  return { ...startingAt(fen), mode: "play", game: { number, m } };
}

export function playing({ fen, trail }, moves, best) {
  for (const { uci, san, dtq, fen: next } of moves) [fen, trail] = [next, [...trail, { from: fen, uci, san, dtq, best }]];
  return { fen, trail };
}

export const rewinding = ({ fen, trail }, count) => ({ fen: trail[count]?.from ?? fen, trail: trail.slice(0, count) });

// Against an opponent, to the user's last turn. Null if there is nowhere to go.
export function steppingBack(state) {
  const count = state.trail.findLastIndex(({ from }) => !hasOpponent(state) || turnIn(from) === state.side);
  return count < 0 ? null : rewinding(state, count);
}
