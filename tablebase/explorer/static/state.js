// The board page's state, and what follows from it. Nothing here touches the page or the server.

import { isStandard, readFen } from "./fen.js";

const MOST_EDITS = 50; // every history entry holds this list

const PARAMETER_RULES = {
  m: "it needs a whole number of plies, White to move, and no puzzle",
  mode: "it must be puzzle or set-up",
  side: "it must be w or b",
};

const INITIAL_STATE = {
  fen: "1q2/4/1p1N/Q3 w",
  // The moves that led here. Each has `uci`, `san`, the FEN that it was played `from`, its `dtq`,
  // the `best` distance that any move had there, and in a puzzle `hadHelp` and `isRetry`: see puzzle.js.
  played: [],
  // What each edit replaced, so that it can be undone: `fen`, `played`, `game`, and the `mode` it was made in.
  beforeEdits: [],
  mode: "play", // or "puzzle", or "set-up"
  defence: false, // whether the computer plays the other side
  side: null, // the user's side against the defence; null means the side that moved first
  isPaused: false, // the defence waits, because the user went back to its turn
  query: "", // the address's parameters, while the server has yet to read their FEN
  notice: "", // what was ignored in the address; it shows until the user's next step
  flipped: false,
  pasted: "", // the key of a pasted game file: see pasted.js
  game: null, // { number, m }, if the moves start from a game
  puzzle: null, // the latest one: { fen, solver, plies, showsSolution }; plies is null until known
};

export const turnIn = (fen) => readFen(fen).turn;
export const startOf = ({ fen, played }) => played[0]?.from ?? fen;
export const endsInCapture = ({ played }) => played.at(-1)?.san.endsWith("#");
export const hidesAnswer = ({ mode, puzzle }) => mode === "puzzle" && !puzzle.showsSolution;
export const hasOpponent = ({ mode, defence }) => mode === "puzzle" || (mode === "play" && defence);
export const userSide = (state) => (state.mode === "puzzle" ? state.puzzle.solver : (state.side ?? turnIn(startOf(state))));
export const isOpponentsTurn = (state) => hasOpponent(state) && !state.isPaused && turnIn(state.fen) !== userSide(state);

// The part of the state that belongs to the user, and not to a position. Back and Forward keep it.
export const settingsOf = ({ defence, side, flipped }) => ({ defence, side, flipped });

export function fromParameters(parameters) {
  const fen = (parameters.get("fen") || INITIAL_STATE.fen).replaceAll("_", " ");
  const oneOf = (name, choices) => choices.find((choice) => choice === parameters.get(name));
  const [mode, side] = [oneOf("mode", ["play", "puzzle", "set-up"]), oneOf("side", ["w", "b"])];
  const m = Number(parameters.get("m"));
  const game = Number.isInteger(m) && m > 0 && turnIn(fen) === "w" && mode !== "puzzle" ? { number: null, m } : null;
  const ignored = Object.entries({ m: game, mode, side }).filter(([name, value]) => parameters.has(name) && !value);
  const notice = ignored.map(([name]) => `The address's ${name} was ignored: ${PARAMETER_RULES[name]}.`).join(" ");
  const opened = { ...INITIAL_STATE, ...(isStandard(fen) ? { notice } : { query: String(parameters) }) };
  if (mode === "puzzle") return { ...opened, ...startingPuzzle(fen, null, side) };
  return { ...opened, fen, mode: mode ?? "play", game, defence: Boolean(side), side: side ?? null };
}

// A puzzle's address is that of its first position, whatever has been played since.
export function toParameters(state) {
  const { mode, puzzle } = state;
  if (mode === "puzzle") {
    return { fen: puzzle.fen.replace(" ", "_"), mode, side: puzzle.solver !== turnIn(puzzle.fen) && puzzle.solver };
  }
  return {
    fen: state.fen.replace(" ", "_"),
    m: !state.played.length && state.game?.m,
    mode: mode !== "play" && mode,
    side: hasOpponent(state) && userSide(state),
  };
}

// Each function below returns changes to the state.

export const startingAt = (fen) => ({ fen, played: [], game: null, beforeEdits: [] });

// Reads the address again with the server's spelling of its FEN, since the side to move may differ.
export function respelling(state, fen) {
  const parameters = new URLSearchParams(state.query);
  parameters.set("fen", fen);
  const { query, notice, game, puzzle } = fromParameters(parameters);
  return { fen, query, notice, game, puzzle: puzzle ?? state.puzzle };
}

const undoingEdit = ({ beforeEdits, mode }) => ({ ...beforeEdits.at(-1), mode, beforeEdits: beforeEdits.slice(0, -1) });

// An edit that reverses the last one brings back the moves that were played before it.
export function editing(state, edited) {
  const { fen, played, game, mode, beforeEdits } = state;
  if (!played.length && edited === beforeEdits.at(-1)?.fen) return undoingEdit(state);
  return { ...startingAt(edited), beforeEdits: [...beforeEdits, { fen, played, game, mode }].slice(-MOST_EDITS) };
}

export function startingGame(games, number) {
  const { fen, m } = games[number - 1];
  return { ...startingAt(fen), mode: "play", game: { number, m } };
}

export function startingPuzzle(fen, plies, solver = turnIn(fen)) {
  return { ...startingAt(fen), mode: "puzzle", puzzle: { fen, solver, plies, showsSolution: false } };
}

// `best` is the distance before the first move. Moves of the main line come without a distance of
// their own: each is a best move, and leaves the other side one ply less.
export function playing({ fen, played }, moves, best, help) {
  for (const { uci, san, dtq = best, fen: next } of moves) {
    played = [...played, { from: fen, uci, san, dtq, best, ...help }];
    fen = next;
    best = Math.sign(best) - best;
  }
  return { fen, played };
}

// Keeps the first `count` moves.
export const rewinding = ({ fen, played }, count) => ({ fen: played[count]?.from ?? fen, played: played.slice(0, count) });

// Returns to an earlier position. If it is the defence's turn there, it waits, since its reply would undo that.
export function revisiting(state, changes) {
  const arrived = { ...state, ...changes, isPaused: false };
  return { ...arrived, isPaused: arrived.mode === "play" && isOpponentsTurn(arrived) };
}

// Takes back a move or an edit. Against an opponent, it goes back to the user's last turn. Returns null
// if there is nothing to take back.
export function steppingBack(state) {
  const count = state.played.findLastIndex(({ from }) => !hasOpponent(state) || turnIn(from) === userSide(state));
  if (count >= 0) return rewinding(state, count);
  const lastEdit = state.beforeEdits.at(-1);
  // Stepping back through a game must not go on to take apart the position that was set up for it.
  return lastEdit && (state.mode === "set-up" || lastEdit.mode === "play" || lastEdit.played.length) ? undoingEdit(state) : null;
}
