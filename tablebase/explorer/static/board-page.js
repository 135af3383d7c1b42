// The board page. Every action changes the state, and `draw` alone turns the state into the page.

import { Board } from "./board.js";
import { drawControls, drawPromotion, drawText, keepingFocus } from "./controls.js";
import { lacksQueen, readFen, writeFen } from "./fen.js";
import { drawGames, gatherGames } from "./games.js";
import { drawHistogram } from "./histogram.js";
import { recall, record } from "./history.js";
import { $, plies, say } from "./page.js";
import { revealing } from "./puzzle.js";
import { Replies } from "./replies.js";
import { drawResult } from "./result.js";
import {
  endsInCapture, fromParameters, hidesAnswer, isOpponentsTurn, playing, rewinding,
  startOf, startingAt, startingGame, steppingBack, toParameters, turnIn,
} from "./state.js";
import { drawStatus } from "./status.js";

const PAUSE_MS = 600;
const LONGEST_PUZZLE = 21;
const KEYS = { ArrowLeft: "#back", ArrowRight: "#best", f: "#flip", F: "#flip" };

let state = recall(fromParameters);

// What is under way in this state, and ends when it is left:
//   attempt      the squares of a move that awaits the legal moves, or the choice of a promotion
//   errand       { route, parameters, body, waitingFor, then }: a request whose reply is acted on
//   playingLine  the main line plays itself
//   copied       "FEN" or "PGN"
//   textError    why the text in the box gave nothing to load
let underWay = { attempt: new URLSearchParams(location.search).get("move") };

let facts; // what the server has said about this state so far
let timer;
let enteredAt; // the pause before the computer's move counts from here
const replies = new Replies(draw);
const board = new Board({
  onMove: (attempt) => begin({ attempt }),
  onEdit: (pieces) => edit({ pieces }),
});

function go(changes, { replace = false, next = {} } = {}) {
  const before = JSON.stringify(state);
  state = { ...state, ...changes };
  enteredAt = performance.now();
  record(state, toParameters(state), { replace: replace || JSON.stringify(state) === before });
  begin(next);
}

const adjust = (changes) => go(changes, { replace: true, next: underWay });

function begin(next) {
  underWay = next;
  draw();
}

function gather() {
  const { fen, mode } = state;
  const { errand, attempt } = underWay;
  const lasts = ({ dtq, missing_tables }) => dtq !== null && !missing_tables.length;
  const probe = endsInCapture(state) ? {} : replies.get("probe", { fen, advice: 1 }, { lasts });
  const analysis = probe.value;
  const isOver = Boolean(endsInCapture(state) || (analysis && lacksQueen(fen)));
  const hasHistogram = analysis?.source === "table" && !isOver && mode !== "puzzle";
  const distribution = hasHistogram
    ? replies.get("distribution", { material: analysis.material, turn: turnIn(fen) }, { lasts: () => true })
    : {};
  const folder = replies.get("folder");
  const listing = gatherGames(state, analysis, replies);
  const outcome = errand ? replies.get(errand.route, errand.parameters, errand) : {};
  const textError = underWay.textError ?? (errand?.route === "read" && outcome.refused && outcome.error);
  return {
    probe, analysis, isOver, listing, textError, outcome,
    folder: folder.value,
    distribution: distribution.value,
    choices: (attempt && analysis?.moves.filter(({ uci }) => uci.startsWith(attempt))) || [],
    waitingFor: outcome.error ? undefined : errand?.waitingFor,
    problem: (!textError && outcome.error) || distribution.error || listing.error || folder.error,
    isAwaited: !isOver && [probe, ...(hasHistogram ? [distribution] : [])].some(({ value, error }) => !value && !error),
  };
}

function draw() {
  replies.during(() => (facts = gather()));
  const { analysis, folder, isOver, isAwaited } = facts;
  // Holding its height keeps the page from jumping while the column is empty.
  $("#results").style.minHeight = isAwaited ? `${$("#results").offsetHeight}px` : "";
  $("main").ariaBusy = isAwaited;
  keepingFocus(() => {
    board.show({
      fen: state.fen,
      flipped: state.flipped,
      editing: state.mode === "set-up",
      lastMove: state.trail.at(-1)?.uci ?? "",
      canMove: !isOver && !isOpponentsTurn(state),
      moves: analysis?.moves.map(({ uci }) => uci),
    });
    drawStatus(state, facts);
    drawControls(state, facts, underWay);
    drawResult(state, analysis, { play: playOwn, rewind: (count) => go(rewinding(state, count)) });
    drawHistogram(analysis, facts.distribution, loadRandom);
    drawGames(state, facts.listing);
    drawText(state, facts.textError);
    drawPromotion(state, facts.choices, playOwn);
    const hasNoTables = folder?.materials.length === 0;
    say("#no-tables", hasNoTables && `No tables are built yet, so every answer comes from a search. To build them, run \`${folder.build_command}\``);
  });
  proceed();
}

// Takes the step, if any, that the state calls for by itself.
function proceed() {
  const { probe, analysis, choices, outcome, isOver } = facts;
  const { errand, playingLine } = underWay;
  clearTimeout(timer);
  if (outcome.value) return errand.then(outcome.value);
  if (probe.refused && state.mode !== "set-up") return adjust({ mode: "set-up" });
  if (playingLine && (isOver || probe.error || analysis?.main_line.length === 0)) return begin({});
  if (!analysis || (errand && !outcome.error)) return;
  if (analysis.fen !== state.fen) return adjust({ fen: analysis.fen }); // in its plain spelling
  if (choices.length === 1) return play(choices);
  const pause = enteredAt + PAUSE_MS - performance.now();
  if (playingLine) {
    timer = setTimeout(play, pause, [analysis.main_line[0]], { next: { playingLine } });
  } else if (isOpponentsTurn(state) && analysis.moves.length) {
    // The reply takes the place of this entry in the history, or Back could never get past it.
    timer = setTimeout(play, pause, [analysis.moves[0]], { replace: true });
  }
}

function play(moves, options) {
  const mode = state.mode === "set-up" ? "play" : state.mode;
  // A move of the main line comes without a distance, but keeps the best there is.
  const { dtq } = facts.analysis;
  go({ ...playing(state, moves.map((move) => ({ dtq, ...move })), dtq), mode }, options);
}

function playOwn(moves) {
  if (!isOpponentsTurn(state)) play(moves);
}

function edit(changes) {
  const fen = writeFen({ ...readFen(state.fen), ...changes });
  if (fen !== state.fen) go(startingAt(fen));
}

function send(route, parameters, errand) {
  begin({}); // forgets an earlier try at the same request
  begin({ errand: { route, parameters, ...errand } });
}

function loadRandom(dtq) {
  const parameters = { material: facts.analysis.material, turn: turnIn(state.fen), dtq };
  send("find", parameters, { waitingFor: "Finding a position…", then: ({ fen }) => go(startingAt(fen)) });
}

function deal() {
  const then = ({ fen }) => go({ ...startingAt(fen), mode: "puzzle" });
  send("puzzle", { plies: state.length }, { waitingFor: "Finding a puzzle…", then });
}

function loadText() {
  const body = $("#text").value;
  const then = ({ games }) => {
    const [first] = games;
    if (!first) return begin({ textError: "The text holds no games." });
    $("#text").value = $("#text").defaultValue;
    if (first.m === null) go({ ...(first.fen !== state.fen && startingAt(first.fen)), mode: "play", pasted: "", game: null });
    else go({ ...startingGame(games, (body === state.pasted && state.game?.number) || 1), pasted: body });
  };
  send("read", {}, { body, waitingFor: "Reading…", then });
}

async function copy(name, text) {
  try {
    begin({ copied: name });
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers keep the clipboard from a page that another machine serves.
    begin({});
    $("#copy textarea").value = text;
    $("#copy").showModal();
    $("#copy textarea").select();
  }
}

function copyPgn() {
  const line = (!hidesAnswer(state) && facts.analysis?.main_line) || [];
  const moves = [...state.trail, ...line].map(({ uci }) => uci).join(",");
  send("pgn", { fen: startOf(state), moves }, { then: ({ pgn }) => copy("PGN", pgn) });
}

const clicks = {
  "mode-play": () => go({ mode: "play" }),
  "mode-puzzle": () => state.mode === "puzzle" || deal(),
  "mode-set-up": () => go({ mode: "set-up" }),
  "turn-w": () => edit({ turn: "w" }),
  "turn-b": () => edit({ turn: "b" }),
  clear: () => edit({ pieces: {} }),
  flip: () => adjust({ flipped: !state.flipped }),
  back: () => go(steppingBack(state)),
  best: () => play([facts.analysis.moves[0]]),
  "play-line": () => (underWay.playingLine ? begin({}) : play([facts.analysis.main_line[0]], { next: { playingLine: true } })),
  deal,
  reveal: () => {
    go(revealing(state));
    $("#result").scrollIntoView({ block: "nearest" });
  },
  "load-random": () => loadRandom($("#distance").value),
  load: loadText,
  "copy-fen": () => copy("FEN", state.fen),
  "copy-pgn": copyPgn,
  "cancel-promotion": () => begin({}),
  retry: () => replies.retry(),
};
const changes = {
  defence: ({ checked }) => adjust({ defence: checked }),
  side: ({ value }) => adjust({ side: value }),
  length: ({ value }) => {
    adjust({ length: Number(value) });
    deal();
  },
  games: ({ selectedIndex }) => go(startingGame(facts.listing.games, selectedIndex + 1)),
};
for (const [id, act] of Object.entries(clicks)) $(`#${id}`).onclick = () => $(`#${id}`).ariaDisabled === "true" || act();
for (const [id, act] of Object.entries(changes)) $(`#${id}`).onchange = (event) => act(event.target);

addEventListener("keydown", (event) => {
  const isTaken = event.defaultPrevented || event.target.matches("textarea, select") || $("dialog[open]");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in KEYS) $(KEYS[event.key]).click();
});
$("#promotion").oncancel = () => begin({});
$("#text").onpaste = () => $("#text").select();
$("#text").onfocus = ({ target }) => target.value === target.defaultValue && target.select();
$("#text").onkeydown = (event) => {
  // A game takes several lines, so Enter alone loads only what looks like a whole FEN.
  const isOneFen = /^[^\n]*(\/[^\n]*){3}$/.test(event.target.value) && !event.shiftKey;
  if (event.key !== "Enter" || !(isOneFen || event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  loadText();
};
// Back and Forward change the position, but not how the user has chosen to play.
addEventListener("popstate", () => {
  const { defence, flipped, length } = state;
  $("#text").value = $("#text").defaultValue;
  go({ ...recall(fromParameters), defence, flipped, length }, { replace: true });
});

for (let length = 3; length <= LONGEST_PUZZLE; length += 2) $("#length").append(new Option(`Win in ${plies(length)}`, length));
adjust({});
