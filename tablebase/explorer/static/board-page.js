// The board page. Every action changes the state, and `draw` alone turns the state into the page.

import { Board } from "./board.js";
import { canPlayTopMove, drawControls, drawPromotion, keepingFocus } from "./controls.js";
import { colourName, isStandard, lacksQueen, movesBetween, readFen, writeFen } from "./fen.js";
import { drawEmptyFolder, getFolder, repairAdvice, watchFolder } from "./folder.js";
import { drawGames, gameToOpen, gatherGames, noteMistake, watchGames } from "./games.js";
import { drawHistogram } from "./histogram.js";
import { loadState, saveState } from "./history.js";
import { holdHeights } from "./layout.js";
import { $, setText } from "./page.js";
import { storePasted } from "./pasted.js";
import { helpSoFar, nextLength, noteHelpAndMistakes, restarting, showingSolution } from "./puzzle.js";
import { Replies, ask } from "./replies.js";
import { drawResult } from "./result.js";
import {
  editing, endsInCapture, fromParameters, hidesAnswer, isOpponentsTurn, playing, respelling, revisiting,
  rewinding, settingsOf, startOf, startingAt, startingGame, startingPuzzle, steppingBack, toParameters, turnIn,
} from "./state.js";
import { drawStatus } from "./status.js";
import { acceptText, drawText, watchText } from "./text-box.js";

const PAUSE_MS = 600;
const CHOICE_MS = 400; // arrow keys pass through a list's options, so a choice waits this long for the next
const KEYS = { ArrowLeft: "#back", ArrowRight: "#best", f: "#flip", F: "#flip" };

let state = loadState(fromParameters);

// What is in progress. Unlike the state, it is not saved, and it ends when the position changes.
//   attempt      the squares of a move that waits to be checked, or for a choice of promotion
//   request      { route, parameters, body, delay, waitingFor, then }; `then` is called with the reply
//   topMoves     how many presses of "Best move" still wait for their position's analysis
//   playingLine  true while the main line is being played automatically
//   copied       "FEN" or "PGN", after that has been copied
//   copyError    why the PGN could not be fetched
//   textError    why the text in the box could not be loaded
let pending = {};

let facts; // what `gather` last returned
let timer;
// The damaged tables met so far, by material. They stay up, so the page does not shift at each move.
const damage = new Map();
let enteredAt; // when the state last changed; the pause before the computer's move starts then
const replies = new Replies(draw);
const board = new Board({
  onMove: (attempt) => setPending({ attempt }),
  onEdit: (pieces) => edit({ pieces }),
});

// Changes the state, and adds an entry to the history unless `replace` is set.
function changeState(changes, { replace = false, nextPending = {} } = {}) {
  const before = JSON.stringify(state);
  state = { ...state, ...(!replace && { isPaused: false, notice: "" }), ...changes };
  noteHelpAndMistakes(state);
  enteredAt = performance.now();
  saveState(state, toParameters(state), { replace: replace || JSON.stringify(state) === before });
  setPending(nextPending);
}

// Changes the state without a new entry in the history, and lets what is in progress go on.
const amendState = (changes) => changeState(changes, { replace: true, nextPending: pending });

function setPending(nextPending) {
  pending = nextPending;
  draw();
}

const always = () => true;
const isComplete = ({ dtq, missing_tables, damaged_tables }) => dtq !== null && !missing_tables.length && !damaged_tables.length;
const PROBE_OPTIONS = { isCacheable: isComplete, mayChange: (analysis) => analysis.source !== "table" || !isComplete(analysis) };

// Returns the legal moves that match an attempt, or undefined until they are known. There is no need to
// wait for a search, since the route for PGN checks and spells a move. Only a puzzle needs its result.
function legalMoves(attempt, analysis) {
  if (analysis) return analysis.moves.filter(({ uci }) => uci.startsWith(attempt));
  if (state.mode === "puzzle") return undefined;
  const moves = movesBetween(state.fen, attempt);
  const checks = moves.map(({ uci }) => replies.get("pgn", { fen: state.fen, moves: uci }));
  if (checks.some(({ value }) => !value)) return checks[0].refused ? [] : undefined;
  return moves.map((move, place) => ({ ...move, san: checks[place].value.pgn.match(/^1\.+ (\S+)/m)[1] }));
}

// Collects the replies that this state needs, and sends the requests for those that are missing.
function gather() {
  const { fen, mode } = state;
  const { request, attempt } = pending;
  const folder = getFolder(replies);
  let probe = endsInCapture(state) ? {} : replies.get("probe", { fen, keep_going: 1 }, PROBE_OPTIONS);
  // The server takes a missing queen for a captured one, but in set-up it has yet to be placed.
  if (mode === "set-up" && probe.value && lacksQueen(fen)) probe = { refused: true, error: `${colourName(turnIn(fen))} has no queen` };
  const analysis = probe.value;
  const isOver = Boolean(endsInCapture(state) || (analysis && lacksQueen(fen)));
  const hasHistogram = analysis?.source === "table" && !isOver && mode !== "puzzle";
  const distribution = hasHistogram
    ? replies.get("distribution", { material: analysis.material, turn: turnIn(fen) }, { isCacheable: always })
    : {};
  const choices = attempt && !probe.error ? legalMoves(attempt, analysis) : [];
  const listing = gatherGames(state, analysis, folder, replies);
  const outcome = request ? replies.get(request.route, request.parameters, request) : {};
  const textError = pending.textError ?? (request?.route === "read" && outcome.refused && outcome.error);
  if (textError && request) noteMistake(request.body, textError);
  const failures = [!probe.refused && probe, !textError && outcome, distribution, listing.reply, folder].filter(({ error }) => error);
  for (const table of [...(analysis?.damaged_tables ?? []), ...(listing.damaged ?? [])]) damage.set(table.material, table);
  return {
    probe, analysis, isOver, listing, textError, outcome,
    folder: folder.value,
    distribution: distribution.value,
    choices: choices ?? [],
    attempt: choices?.length === 0 ? "" : attempt,
    waitingFor: outcome.error ? undefined : request?.waitingFor,
    dealing: outcome.error ? undefined : request?.parameters.plies,
    problem: failures[0]?.error ?? pending.copyError,
    canRetry: analysis?.busy || failures.some(({ canRetry }) => canRetry),
    isLoading: !isOver && [probe, ...(hasHistogram ? [distribution] : [])].some(({ value, error }) => !value && !error),
  };
}

function draw() {
  facts = replies.keepOnlyUsedBy(gather);
  const { analysis, attempt, isOver, isLoading } = facts;
  holdHeights(isLoading);
  $("main").ariaBusy = isLoading;
  keepingFocus(() => {
    board.show({
      fen: state.fen,
      flipped: state.flipped,
      editing: state.mode === "set-up",
      attempt,
      lastMove: attempt || (state.played.at(-1)?.uci ?? ""),
      canMove: isStandard(state.fen) && !isOver && !attempt && !isOpponentsTurn(state),
      moves: analysis?.moves.map(({ uci }) => uci),
    });
    drawStatus(state, facts);
    drawControls(state, facts, pending);
    drawResult(state, analysis, { play: playOwn, rewind: (count) => changeState(revisiting(state, rewinding(state, count))) });
    drawHistogram(facts, loadRandom);
    drawGames(state, facts.listing);
    drawText(state, facts.textError);
    drawPromotion(state, facts.choices, playOwn);
    drawEmptyFolder(facts.folder);
    // An error with another remedy, such as a newer format, shows once nothing is left to repair.
    const damaged = [...damage.values()];
    if (setText("#damage", repairAdvice(damaged) || damaged[0]?.error)) $("#damage").scrollIntoView({ block: "nearest" });
  });
  takeAutomaticStep();
}

// Does whatever follows without the user's help, such as using a reply or playing the defence's move.
function takeAutomaticStep() {
  const { probe, analysis, choices, outcome, isOver } = facts;
  const { request, playingLine, topMoves } = pending;
  clearTimeout(timer);
  if (outcome.value) return request.then(outcome.value);
  if (probe.refused && state.mode !== "set-up") return amendState({ mode: "set-up" });
  if (playingLine && (isOver || probe.error || analysis?.main_line.length === 0)) return setPending({});
  if (topMoves && !canPlayTopMove(state, facts)) return setPending({});
  if (choices.length === 1 && !analysis) return play(choices);
  if (!analysis || (request && !outcome.error)) return;
  if (analysis.fen !== state.fen) return amendState(respelling(state, analysis.fen));
  if (state.mode === "puzzle" && state.puzzle.plies === null && !isOpponentsTurn(state)) {
    // A puzzle that was opened by its address gets its length from the analysis.
    return amendState({ puzzle: { ...state.puzzle, fen: startOf(state), plies: analysis.dtq ?? 0 } });
  }
  if (choices.length === 1) return play(choices);
  if (topMoves) return play([analysis.moves[0]], { nextPending: { topMoves: topMoves - 1 } });
  const pause = enteredAt + PAUSE_MS - performance.now();
  if (playingLine) {
    timer = setTimeout(play, pause, [analysis.main_line[0]], { nextPending: { playingLine } });
  } else if (isOpponentsTurn(state) && analysis.moves.length) {
    // The defence's move replaces this history entry. Otherwise Back would only make it move again.
    timer = setTimeout(play, pause, [analysis.moves[0]], { replace: true });
  }
}

function play(moves, options) {
  const mode = state.mode === "set-up" ? "play" : state.mode;
  changeState({ ...playing(state, moves, facts.analysis?.dtq ?? null, mode === "puzzle" && helpSoFar(state)), mode }, options);
}

function playOwn(moves) {
  if (!isOpponentsTurn(state)) play(moves);
}

function edit(changes) {
  const fen = writeFen({ ...readFen(state.fen), ...changes });
  if (fen !== state.fen) changeState(editing(state, fen));
}

function send(route, parameters, request) {
  setPending({}); // drops the reply to any earlier request like this one
  setPending({ request: { route, parameters, ...request } });
}

function loadRandom(dtq, delay) {
  const parameters = { material: facts.analysis.material, turn: turnIn(state.fen), dtq };
  // Asking again ends, since every position has a mirror image of the same length.
  const then = ({ fen }) => (fen === state.fen ? loadRandom(dtq) : changeState(editing(state, fen)));
  send("find", parameters, { delay, waitingFor: "Finding a position…", then });
}

function deal(plies = nextLength(state), delay = 0) {
  const then = ({ fen, dtq }) => changeState(startingPuzzle(fen, dtq));
  send("puzzle", { plies, keep_going: 1 }, { delay, waitingFor: "Finding a puzzle…", then });
}

function loadText() {
  const body = $("#text").value;
  const parameters = new URLSearchParams(body.trim().match(/^[^?\s]*\?([^#\s]*)(#\S*)?$/)?.[1]);
  if (parameters.has("fen")) {
    const opened = fromParameters(parameters);
    acceptText(body);
    return changeState({ ...opened, puzzle: opened.puzzle ?? state.puzzle, flipped: state.flipped });
  }
  const then = ({ games }) => {
    const [first] = games;
    if (!first) return setPending({ textError: "The text holds no games." });
    acceptText(body);
    if (first.m === null) {
      changeState({ ...(first.fen !== state.fen && startingAt(first.fen)), mode: "play", pasted: "", game: null });
    } else {
      const number = gameToOpen(body, games, state.game?.number ?? 1, facts.listing.games);
      changeState({ ...startingGame(games, number), pasted: storePasted(body) });
    }
    // The text box may be far below the results, so scroll up to them, or to a warning.
    scrollTo(0, 0);
    $("#panel").scrollTop += $("#damage:not([hidden]), #results").getBoundingClientRect().top - $("#panel").getBoundingClientRect().top;
  };
  send("read", {}, { body, waitingFor: "Reading…", then });
}

// Copying changes nothing, so it lets what is in progress go on.
const noteCopy = (copied, copyError) => setPending({ ...pending, copied, copyError });

async function copy(name, text) {
  try {
    await navigator.clipboard.writeText(text);
    noteCopy(name);
  } catch {
    // Browsers deny the clipboard to a page from another machine, so let the user copy the text.
    noteCopy();
    $("#copy textarea").value = text;
    $("#copy").showModal();
    $("#copy textarea").select();
  }
}

async function copyPgn() {
  const line = (!hidesAnswer(state) && facts.analysis?.main_line) || [];
  const moves = [...state.played, ...line].map(({ uci }) => uci).join(",");
  const { value, error } = await ask(`api/pgn?${new URLSearchParams({ fen: startOf(state), moves })}`);
  if (value) copy("PGN", value.pgn);
  else noteCopy(null, error);
}

const clicks = {
  "mode-play": () => changeState({ mode: "play" }),
  "mode-puzzle": () => state.mode === "puzzle" || deal(),
  "mode-set-up": () => changeState({ mode: "set-up" }),
  "turn-w": () => edit({ turn: "w" }),
  "turn-b": () => edit({ turn: "b" }),
  clear: () => edit({ pieces: {} }),
  flip: () => amendState({ flipped: !state.flipped }),
  back: () => (pending.topMoves ? setPending({ topMoves: pending.topMoves - 1 }) : changeState(steppingBack(state))),
  best: () => setPending({ topMoves: (pending.topMoves ?? 0) + 1 }),
  "play-line": () => (pending.playingLine ? setPending({}) : play([facts.analysis.main_line[0]], { nextPending: { playingLine: true } })),
  deal,
  reveal: () => {
    changeState(showingSolution(state));
    $("#line").scrollIntoView({ block: "nearest" });
  },
  restart: () => changeState(restarting(state)),
  "load-random": () => loadRandom($("#distance").value),
  "go-to-text": () => {
    $("#paste").scrollIntoView({ block: "nearest" });
    $("#text").focus();
  },
  load: loadText,
  "close-games": () => changeState({ pasted: "", game: null, beforeEdits: [] }, { nextPending: pending }),
  "copy-fen": () => copy("FEN", state.fen),
  "copy-pgn": copyPgn,
  "cancel-promotion": () => setPending({}),
  retry: () => replies.retry(),
};
const changes = {
  defence: ({ checked }) => amendState({ defence: checked, side: null, isPaused: false }),
  side: ({ value }) => amendState({ side: value, isPaused: false }),
  length: ({ value }) => deal(Number(value), CHOICE_MS),
  distance: ({ value }) => loadRandom(value, CHOICE_MS),
};
for (const [id, act] of Object.entries(clicks)) $(`#${id}`).onclick = () => $(`#${id}`).ariaDisabled === "true" || act();
for (const [id, act] of Object.entries(changes)) $(`#${id}`).onchange = (event) => act(event.target);

addEventListener("keydown", (event) => {
  const isTaken = event.defaultPrevented || event.target.matches("textarea, select, #game-number") || $("dialog[open]");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down must not store up moves, which would go on after it is released.
  if (event.repeat && pending.topMoves) return;
  if (event.key in KEYS) $(KEYS[event.key]).click();
});
$("#promotion").oncancel = () => setPending({});
// Back and Forward change the position, but not the user's settings.
addEventListener("popstate", () => changeState(revisiting(loadState(fromParameters), settingsOf(state)), { replace: true }));
watchText({ load: loadText, onEdit: () => facts.textError && setPending({}) });
watchGames((number) => changeState(startingGame(facts.listing.games, number)));

amendState({});
watchFolder(replies, async () => {
  await replies.refresh();
  damage.clear();
  draw();
});
