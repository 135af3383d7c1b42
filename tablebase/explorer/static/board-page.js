// The analysis page. The browser's history holds each position and the moves that led to it.

import { Board, picture } from "./board.js";
import { colourName, pieceName, readFen, writeFen } from "./fen.js";
import { drawHistogram } from "./histogram.js";
import { showAnalysis, showMessage, showTrail } from "./result.js";
import { $, addressOf, ask, element, startPage } from "./shared.js";

const FIRST_POSITION = "1q2/4/1p1N/Q3 w";
const PAUSE_MS = 600;

let current; // { fen, trail: [{ from, uci, san }], m }
let analysis = null; // of the current position, once it has come
let playingLine = false;
let timer;
let playerSide = "w"; // against the defence

const board = new Board({ onMove: chooseMove, onEdit: (pieces) => edit({ pieces }) });
const isOver = () => current.trail.at(-1)?.san.endsWith("#");

function go(state, { replace = false, afterwards } = {}) {
  current = { trail: [], ...state };
  // A board without a queen is no position, so its address is the last one and the capture.
  const last = current.trail.at(-1);
  const address = isOver() ? `${addressOf(last.from)}&move=${last.uci}` : addressOf(current.fen);
  history[replace ? "replaceState" : "pushState"](current, "", address);
  refresh(afterwards);
}

async function refresh(afterwards) {
  const state = current;
  const { pieces, turn } = readFen(state.fen);
  const movesHadFocus = $("#result").contains(document.activeElement);
  clearTimeout(timer);
  analysis = null;
  playingLine = afterwards === continueLine;
  board.show({ pieces, turn, moves: [], lastMove: state.trail.at(-1)?.uci ?? "" });
  $("#text").value = state.fen;
  $("#paste-error").textContent = "";
  showTrail(state.trail);
  if (isOver()) {
    playingLine = false;
    $("#distribution").hidden = true;
    showMessage(`${colourName(turn === "w" ? "b" : "w")} has captured the queen`, "The game is over.");
    return updateControls();
  }
  updateControls();
  $("#result").ariaBusy = true;
  timer = setTimeout(() => showMessage("Searching…"), 150);
  const found = await ask("probe", { fen: state.fen }).catch((error) => error);
  if (state !== current) return;
  clearTimeout(timer);
  if (found instanceof Error) return showFailure(found);

  analysis = found;
  board.show({ moves: found.moves.map((move) => move.uci) });
  showAnalysis(found, state.m, (moves) => state === current && playOwn(moves));
  if (movesHadFocus) $("#moves button")?.focus({ preventScroll: true });
  afterwards?.();
  if (state !== current) return;
  updateControls();
  showDistribution(state, turn);
}

function showFailure(error) {
  $("#distribution").hidden = true;
  playingLine = false;
  if (error.status === 400) {
    showMessage("This is not a legal position", error.message.replace(/^FEN '[^']*': /, ""), "error");
    board.show({ editing: true });
  } else {
    showMessage("No answer", error.message, "error");
  }
  updateControls();
}

async function showDistribution(state, turn) {
  const { material, dtq, source } = analysis;
  const found = source === "table" && (await ask("distribution", { material, turn }).catch(() => null));
  if (state !== current) return;
  $("#distribution").hidden = !found;
  if (!found) return;
  drawHistogram({ material, turn, dtq }, found, (wanted) =>
    ask("find", { material, turn, dtq: wanted }).then(({ fen }) => go({ fen }), showFailure),
  );
}

function updateControls() {
  const { editing, turn } = board.view;
  const pressed = { "mode-play": !editing, "mode-set-up": editing, "turn-w": turn === "w", "turn-b": turn === "b" };
  for (const [id, on] of Object.entries(pressed)) $(`#${id}`).setAttribute("aria-pressed", on);
  for (const id of ["set-up", "clear"]) $(`#${id}`).hidden = !editing;
  for (const id of ["back", "best", "play-line", "defence-label"]) $(`#${id}`).hidden = editing;
  // Not `disabled`, which would take the keyboard's focus away at every move.
  $("#back").ariaDisabled = !current.trail.length;
  $("#best").ariaDisabled = !analysis?.moves.length;
  $("#play-line").ariaDisabled = !playingLine && !analysis?.main_line.length;
  $("#play-line").textContent = playingLine ? "Pause" : "Play line";
  $("#result").ariaBusy = false;
}

function play(moves, afterwards) {
  let { fen, trail } = current;
  for (const { uci, san, fen: next } of moves) [fen, trail] = [next, [...trail, { from: fen, uci, san }]];
  board.show({ editing: false });
  go({ fen, trail }, { afterwards });
}

function playOwn(moves) {
  playerSide = board.view.turn;
  play(moves, $("#defence").checked && moves.length % 2 ? reply : undefined);
}

function reply() {
  board.show({ moves: [] });
  if (analysis.moves.length) timer = setTimeout(() => play([analysis.moves[0]]), PAUSE_MS);
}

function continueLine() {
  playingLine = analysis.main_line.length > 0;
  if (playingLine) timer = setTimeout(() => play([analysis.main_line[0]], continueLine), PAUSE_MS);
}

function chooseMove(from, to) {
  const choices = analysis.moves.filter((move) => move.uci.startsWith(from + to));
  if (choices.length === 1) return playOwn(choices);
  const buttons = choices.map((move) => {
    const symbol = board.view.turn === "w" ? move.uci[4].toUpperCase() : move.uci[4];
    return element("button", { "aria-label": pieceName(symbol), onclick: () => playOwn([move]) }, picture(symbol));
  });
  $("#promotion form").replaceChildren(...buttons, element("button", {}, "Cancel"));
  $("#promotion").showModal();
}

function stepBack() {
  const { trail } = current;
  if (!trail.length) return;
  // Against the defence, go back to the player's own turn.
  const steps = $("#defence").checked && board.view.turn === playerSide && trail.length > 1 ? 2 : 1;
  go({ fen: trail.at(-steps).from, trail: trail.slice(0, -steps) });
}

function edit(changes) {
  go({ fen: writeFen({ ...readFen(current.fen), ...changes }) });
}

async function loadText(event) {
  event.preventDefault();
  try {
    const { games } = await ask("read", {}, { method: "POST", body: $("#text").value });
    if (!games.length) throw new Error("The text holds no games.");
    $("#games").replaceChildren(...games.map((game, place) => new Option(`Game ${place + 1}: ${game.fen}`)));
    $("#games").hidden = games.length < 2;
    $("#games").onchange = () => go(games[$("#games").selectedIndex]);
    board.show({ editing: false });
    go(games[0]);
  } catch (error) {
    $("#paste-error").textContent = error.message;
  }
}

function openAddress() {
  if (history.state) return go(history.state, { replace: true });
  const parameters = new URLSearchParams(location.search);
  const afterwards = () => {
    const move = analysis.moves.find(({ uci }) => uci === parameters.get("move"));
    if (move) go({ fen: move.fen, trail: [{ from: analysis.fen, ...move }] }, { replace: true });
    else if (analysis.fen !== current.fen) go({ fen: analysis.fen }, { replace: true });
  };
  go({ fen: (parameters.get("fen") || FIRST_POSITION).replaceAll("_", " ") }, { replace: true, afterwards });
}

const actions = {
  "mode-play": () => board.show({ editing: false }),
  "mode-set-up": () => board.show({ editing: true }),
  "turn-w": () => edit({ turn: "w" }),
  "turn-b": () => edit({ turn: "b" }),
  clear: () => edit({ pieces: {} }),
  flip: () => board.show({ flipped: !board.view.flipped }),
  back: stepBack,
  best: () => analysis?.moves.length && playOwn([analysis.moves[0]]),
  "play-line": () => {
    if (playingLine) refresh();
    else if (analysis?.main_line.length) play([analysis.main_line[0]], continueLine);
  },
};
for (const [id, action] of Object.entries(actions)) {
  $(`#${id}`).addEventListener("click", () => {
    action();
    if (id.startsWith("mode")) updateControls();
  });
}
addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select") || $("#promotion").open;
  if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  actions[{ ArrowLeft: "back", ArrowRight: "best", f: "flip" }[event.key]]?.();
});
$("#paste").onsubmit = loadText;
$("#text").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey) loadText(event);
};
addEventListener("popstate", openAddress);
openAddress();
startPage();
